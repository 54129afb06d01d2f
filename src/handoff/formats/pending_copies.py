"""Tells what a pending file is whose id another file, or an entry in the log, has too.

It may be that entry again, as after a squash, or a corrected version of it, or a new entry that was made from a copy.
"""

import re

from handoff.formats.metadata import ID_MARK, without_hidden
from handoff.formats.pending import Pending


def says_nothing_new(item: Pending, other: str) -> bool:
    """Return whether the other entry's text has every line of the file."""
    return not _missing_from(other, _lines(item.text))


def is_reworded_copy(item: Pending, other: str) -> bool:
    """Return whether the file is an entry of its own. Each write of ours changes the comment, and none the name."""
    has_same_comment = _comment(item.text) == _comment(other)
    said = [line for section in item.entry.sections[1:] for line in _lines(section.body)]
    new = _missing_from(other, said)
    if item.entry.id not in item.name:
        return has_same_comment or bool(new)
    has_new_title = _words(item.entry.title) not in _words(other.partition("\n")[0])
    return has_same_comment and has_new_title and len(new) * 2 > len(said)


def _missing_from(text: str, lines: list[str]) -> list[str]:
    """Only words and their order count, as a formatter may have wrapped the lines or changed their marks."""
    words = _words(without_hidden(text))
    return [line for line in lines if _words(line) not in words]


def _lines(text: str) -> list[str]:
    return [line for line in without_hidden(text).split("\n") if _words(line).strip()]


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text), ""])


def _comment(text: str) -> str:
    return text.partition(ID_MARK)[2].partition("-->")[0]
