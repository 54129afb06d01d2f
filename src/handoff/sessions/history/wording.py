"""How work is worded in an entry and in a briefing."""

import re

from handoff.sessions.history.commits import Commit
from handoff.sessions.history.unrecorded import Unrecorded
from handoff.text import markdown
from handoff.text.secrets import displayed
from handoff.text.strings import count, listing

_LISTED_COMMITS = 10
_LISTED_FILES = 12


def in_brief(work: Unrecorded) -> str:
    """Return work in a few words, as in "2 commits and 1 uncommitted file"."""
    if work.undone:
        return f"edits to {count(work.undone, 'file')} that were undone"
    folders = sum(name.endswith("/") for name in work.files)
    parts = [
        (len(work.commits), "commit"),
        (len(work.files) - folders, "uncommitted file"),
        (folders, "changed folder"),
    ]
    return " and ".join(count(number, noun) for number, noun in parts if number)


def commit_line(commit: Commit) -> str:
    return f"`{commit.hash[:7]}` {markdown.escape_inline(displayed(commit.subject, 100))}"


def changes_lines(work: Unrecorded, existing: str = "") -> list[str]:
    """Return the lines to add to Changes, which may have some already. The section stays short."""
    listed = re.findall(r"(?m)^- `[0-9a-f]{7}`", existing)
    room = max(_LISTED_COMMITS - len(listed), 0)
    lines = [commit_line(commit) for commit in work.commits[:room]]
    if len(work.commits) > room:
        lines.append(f"…and {count(len(work.commits) - room, 'more commit')}")
    names = (markdown.code(displayed(path)) for path in work.paths)
    if files := [name for name in names if name not in existing]:
        label = "More files" if "Files: " in existing else "Files"
        lines.append(f"{label}: {listing(files, _LISTED_FILES)}")
    if work.others:
        lines.append(f"{count(work.others, 'commit')} by other authors")
    return [f"- {line}" for line in lines]


def title_from_git(work: Unrecorded) -> str:
    if work.commits:
        more = f" (+{count(len(work.commits) - 1, 'commit')})" if len(work.commits) > 1 else ""
        return displayed(work.commits[0].subject, 120) + more
    return "Changed " + listing([displayed(path, 50) for path in work.files], 2)
