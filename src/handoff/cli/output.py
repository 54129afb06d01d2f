"""Plain printing: results to stdout, remarks to stderr. Nothing is wrapped or restyled here."""

import sys
from collections.abc import Iterable

from handoff.documents.conflicts import conflict_line, conflict_warning
from handoff.documents.text import without_controls


def is_terminal() -> bool:
    return sys.stdout.isatty()


def say(text: str) -> None:
    print(without_controls(text))


def remark(text: str) -> None:
    print(f"handoff: {without_controls(text)}", file=sys.stderr)


def remark_all(texts: Iterable[str]) -> None:
    for text in texts:
        remark(text)


def say_json(value: object) -> None:
    import json

    text = json.dumps(value, ensure_ascii=False, indent=2 if is_terminal() else None)
    print(without_controls(text))


def remark_on_conflict(name: str, found: bytes | int) -> None:
    """`found` is a file's content, or the line of its conflict where that is known already."""
    if line := found if isinstance(found, int) else conflict_line(found):
        remark(conflict_warning(name, line))
