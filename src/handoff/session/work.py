"""Which unrecorded work is a session's own, and how work is written in an entry."""

import re
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.secrets import displayed
from handoff.documents.text import count, listing
from handoff.history import accounts
from handoff.history.commits import Commit, made_here_since, reflog_position
from handoff.history.coverage import keep_unfolded
from handoff.history.unrecorded import Unrecorded, current_change, dirty_work
from handoff.session.sessions import Baseline
from handoff.workspace.files import stamp_of
from handoff.workspace.repository import Workspace

_MOST_READ = 500
_LISTED_COMMITS = 10
_LISTED_FILES = 12
_HASH_LENGTH = 12


class Split(NamedTuple):
    own: Unrecorded
    inherited: Unrecorded


def take_baseline(workspace: Workspace, unrecorded: Unrecorded) -> Baseline:
    files = unrecorded.files
    return Baseline(
        workspace.git.status.head,
        reflog_position(workspace.git),
        [commit.identity + accounts.content_key(commit.changes) for commit in unrecorded.commits],
        {path: stamp_of(workspace.root / path) for path in files},
        {path: current_change(workspace, path, "").new for path in files[:_MOST_READ]},
    )


def split_work(workspace: Workspace, unrecorded: Unrecorded, baseline: Baseline | None) -> Split:
    """With no baseline there was no `start`, and all of it is the writer's own."""
    if baseline is None:
        return Split(unrecorded, Unrecorded([], []))
    before = set(baseline.commits)
    own = [c for c in unrecorded.commits if c.identity + accounts.content_key(c.changes) not in before]
    own = [commit for commit in own if not _only_commits_old_dirt(commit, baseline)]
    # A pull or a switch of branch also brings commits that were not there at the start.
    made = made_here_since(workspace.git, baseline.reflog) if own else None
    own = [commit for commit in own if made is None or commit.identity in made]
    own_hashes = {commit.hash for commit in own}
    untouched = {path for path in unrecorded.files if _is_as_found(workspace, path, baseline)}
    return Split(
        Unrecorded(own, [path for path in unrecorded.files if path not in untouched], unrecorded.others),
        Unrecorded([c for c in unrecorded.commits if c.hash not in own_hashes], sorted(untouched)),
    )


def _only_commits_old_dirt(commit: Commit, baseline: Baseline) -> bool:
    return bool(commit.changes) and all(baseline.contents.get(path) == new for path, _, new in commit.changes)


def _is_as_found(workspace: Workspace, path: str, baseline: Baseline) -> bool:
    if path not in baseline.files:
        return False
    if stamp_of(workspace.root / path) == baseline.files[path]:
        return True
    return path in baseline.contents and current_change(workspace, path, "").new == baseline.contents[path]


def account_for(
    workspace: Workspace, work: Unrecorded, left_out: Unrecorded, earlier: dict[str, str]
) -> dict[str, str]:
    """The marks of an entry that records `work`, and all that was recorded before, but not `left_out`."""
    git = workspace.git
    skipped = set(left_out.files)
    dirty = [current_change(workspace, path, old) for path, old in dirty_work(workspace).items() if path not in skipped]
    marks = accounts.describe(work.commits, dirty, earlier)
    if marks["dirs"]:
        keep_unfolded(workspace, marks["dirs"], accounts.tokens_of(dirty))
    base = "".join(work.commits[-1].parents[:1]) if work.commits else ""
    frontier = {
        "head": git.status.head[:_HASH_LENGTH],
        "base": earlier.get("base") or base[:_HASH_LENGTH],
        "partial": "1" if left_out.commits else "",
    }
    return frontier | marks


def paths_of(work: Unrecorded) -> list[str]:
    committed = (change.path for commit in work.commits for change in commit.changes)
    return sorted({*committed, *work.files})


def in_brief(work: Unrecorded) -> str:
    """As in "2 commits and 1 uncommitted file"."""
    parts = [(len(work.commits), "commit"), (len(work.files), "uncommitted file")]
    return " and ".join(count(number, noun) for number, noun in parts if number)


def commit_line(commit: Commit) -> str:
    return f"`{commit.hash[:7]}` {markdown.escape_inline(displayed(commit.subject, 100))}"


def changes_lines(work: Unrecorded, existing: str = "") -> list[str]:
    """The lines to add to Changes, which may have some already. The section stays short."""
    room = max(_LISTED_COMMITS - len(re.findall(r"(?m)^- `[0-9a-f]{7}`", existing)), 0)
    lines = [commit_line(commit) for commit in work.commits[:room]]
    if len(work.commits) > room:
        lines.append(f"…and {count(len(work.commits) - room, 'more commit')}")
    names = (markdown.code(displayed(path)) for path in paths_of(work))
    if files := [name for name in names if name not in existing]:
        lines.append(f"{'More files' if 'Files: ' in existing else 'Files'}: {listing(files, _LISTED_FILES)}")
    if work.others:
        lines.append(f"{count(work.others, 'commit')} by other authors")
    return [f"- {line}" for line in lines]


def title_from_git(work: Unrecorded) -> str:
    if work.commits:
        more = f" (+{count(len(work.commits) - 1, 'commit')})" if len(work.commits) > 1 else ""
        return displayed(work.commits[0].subject, 120) + more
    return "Changed " + listing([displayed(path, 50) for path in work.files], 2)
