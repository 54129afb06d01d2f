"""The Last session that `end` leaves in the handoff."""

import re

from handoff.formats.entry import LEADS, Entry, Section
from handoff.formats.marks import Kind
from handoff.history.unrecorded import Unrecorded
from handoff.history.wording import title_from_git
from handoff.recording.redaction import safe
from handoff.recording.writer import Writer
from handoff.text import markdown
from handoff.text.strings import clip

_FROM_GIT = "- Recorded from git: "
_MOST_FROM_GIT = 3
_NOTE_BYTES = 600


def last_session(writer: Writer, entry: Entry, tells_of_work: bool, from_git: Unrecorded) -> str:
    """Return the new text. A write that only keeps the books leaves the old one, and adds what git alone knows."""
    handoff = writer.memory.handoff
    old = handoff.last if handoff.is_ours else ""
    if tells_of_work or not old:
        return safe(_digest_of([*writer.earlier, entry], with_changes=not tells_of_work))
    if not from_git:
        return old
    lines = old.split("\n")
    dropped = [line for line in lines if line.startswith(_FROM_GIT)][: 1 - _MOST_FROM_GIT]
    added = f"{_FROM_GIT}{markdown.escape_inline(title_from_git(from_git))} (`handoff show {entry.id}`)"
    return "\n".join([*(line for line in lines if line not in dropped), *[""] * (len(lines) == 1), added])


def _digest_of(entries: list[Entry], with_changes: bool) -> str:
    """Return all of a session's entries, oldest first, under the title of the last."""
    *earlier, title = (markdown.escape_inline(entry.title) for entry in entries if entry.kind != Kind.FACTS)
    lines = [markdown.escape(text) for text in earlier]
    for name, lead in (LEADS | ({Section.CHANGES: ""} if with_changes else {})).items():
        lines += [lead + item for entry in entries for item in entry.items(name)]
    lines += filter(None, (_excerpt(entry.body(Section.NOTES)) for entry in entries))
    bullets = "\n".join(markdown.bullet(line) for line in dict.fromkeys(lines) if line != title)
    return f"**{title}**\n\n{bullets}".rstrip()


def _excerpt(notes: str) -> str:
    """Return notes up to the first fence, without labels that are one word and have nothing under them."""
    text = re.split(r"\n *(?:```|~~~)", "\n" + notes)[0]
    return clip(re.sub(r"(?m)^\*\*\w+\*\*(?:\n\n|\Z)", "", text).strip(), _NOTE_BYTES)
