"""What `end` puts under Last session, and what it must save from the old handoff first."""

import re

from handoff.documents import entry as entries
from handoff.documents import markdown
from handoff.documents.handoff_file import Handoff
from handoff.documents.text import clip

FROM_GIT = "Recorded from git: "
_MOST_FROM_GIT = 3
_NOTE_BYTES = 600


def last_session(title: str, sources: list[str], changes: bool) -> str:
    """From all of a session's entries, oldest first. With `changes`, git's lines stand in for a summary."""
    bodies = [entries.section_bodies(source) for source in sources]
    titles = [source.partition("\n")[0].partition(" — ")[2] for source in sources if " kind=end" in source]
    lines = [text for text in titles[:-1] if text != title]
    for name, lead in entries.LEADS.items():
        lines += [lead + item for body in bodies for item in markdown.bullets(body.get(name, ""))]
    lines += [_excerpt(body[entries.NOTES]) for body in bodies if entries.NOTES in body]
    if changes:
        lines += [item for body in bodies for item in markdown.bullets(body.get(entries.CHANGES, ""))]
    shown = [markdown.bullet(line) for line in dict.fromkeys(lines) if line != title]
    return "\n".join([f"**{title}**", *shown])


def _excerpt(notes: str) -> str:
    return clip(re.split(r"\n *(?:```|~~~)", "\n" + notes)[0].strip(), _NOTE_BYTES) or "…"


def with_line_from_git(last: str, line: str) -> str:
    """An automatic entry adds a line to a real summary, and never replaces it."""
    lines = last.split("\n")
    automatic = [number for number, text in enumerate(lines) if text.startswith(f"- {FROM_GIT}")]
    dropped = automatic[: max(len(automatic) - _MOST_FROM_GIT + 1, 0)]
    return "\n".join([*(text for n, text in enumerate(lines) if n not in dropped), f"- {FROM_GIT}{line}"])


def is_in_log(text: str, log: bytes) -> bool:
    """True if every line of a section of the handoff came from the log, and so is safe to drop."""
    decoration = rf"^\s*(?:- )?(?:{'|'.join(filter(None, entries.LEADS.values()))}|\*\*[^*]+ \(.*?\):\*\*)?"
    for line in dict.fromkeys(text.split("\n")):
        if line.startswith((f"- {FROM_GIT}", "- …the rest: ")):
            continue
        core = re.sub(decoration, "", line).strip().removesuffix("…")
        if core.removeprefix("**").removesuffix("**").encode() not in log:
            return False
    return True


def about_to_be_lost(handoff: Handoff, new_last: str, new_state: str, log: bytes) -> list[str]:
    """The hand-written parts of one of our handoffs that the rewrite does not carry over."""
    lost = list(handoff.other)
    if handoff.last not in new_last and not is_in_log(handoff.last, log):
        lost.append(f"## Last session\n{handoff.last}")
    if handoff.state != new_state and not is_in_log(handoff.state, log):
        lost.append(f"## Current state\n{handoff.state}")
    return lost
