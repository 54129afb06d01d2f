"""What `recall` and `why` answer with."""

import re
from typing import NamedTuple

from handoff.facts.status import Checked
from handoff.text import markdown
from handoff.text.strings import clip, one_line, size

_EXCERPT_BYTES = 420


class Hit(NamedTuple):
    id: str
    date: str | None
    title: str
    path: str
    line: int
    excerpt: str


class Results(NamedTuple):
    entries: list[Hit]
    facts: list[Checked]
    mode: str = ""
    conflict: int = 0  # the line of conflict markers in the log


def fact_ids(lines: list[str]) -> set[str]:
    return {found[1] for line in lines if (found := re.search(r"<!-- handoff (?:fact|confirm|forget)=(\w+)", line))}


def excerpt(lines: list[str], statuses: dict[str, str], words: list[str]) -> str:
    """Return lines of an entry as one short text. A fact that is not live says so before anything else."""
    parts = []
    for line in filter(None, lines):
        text = one_line(markdown.unescape(markdown.without_hidden(line))).removeprefix("- ")
        budget = _EXCERPT_BYTES // len(lines)
        first_hit = min((at for word in words if (at := text.casefold().find(word)) >= 0), default=0)
        if size(text[:first_hit]) > budget * 2 // 3 and size(text) > budget:
            text = "…" + text[first_hit - budget // 12 :]
        labels = [f"[{statuses[name]}] " for name in fact_ids([line]) if name in statuses]
        parts.append("".join(labels) + clip(text, budget))
    return " / ".join(parts)
