"""The commits and uncommitted changes that no entry accounts for."""

import os
import stat
from functools import cache
from typing import NamedTuple

from handoff.formats.marks import Marks, WorkMarks
from handoff.history.commits import Change, Commit, commits_since, worktree_blob
from handoff.history.coverage import Coverage
from handoff.history.marking import author_key, mark_of, marks_for, names_path
from handoff.history.origin import origin
from handoff.memory.added import Added, added_by, saved_by_hand
from handoff.memory.memory import Memory
from handoff.project.cache import Cache
from handoff.project.project import Project

# Each look at what a commit did to the log reads the log twice.
_MOST_LOG_VERSIONS = 20


class Unrecorded(NamedTuple):
    commits: list[Commit]  # this author's, newest first, with only their unrecorded paths
    files: list[str]
    others: int = 0  # other authors' commits are only counted

    def __bool__(self) -> bool:
        return bool(self.commits or self.files)

    @property
    def paths(self) -> list[str]:
        return sorted({*(change.path for commit in self.commits for change in commit.changes), *self.files})


_COMMITS = Cache("unrecorded-commits", Unrecorded)


def dirty_work(memory: Memory) -> dict[str, str]:
    """Return the changed paths that are work, each with its blob at HEAD. A name ending in a slash is a worktree."""
    changed = ((path, old) for path, old in memory.project.git.status.dirty if not memory.owns(path))
    return {path: old for path, old in changed if path[-1] != "/" and (old or not _is_stub(memory.project, path))}


def _is_stub(project: Project, path: str) -> bool:
    """Return whether a new file is one of the empty, read-only dotfiles that an agent's sandbox leaves."""
    if not path.startswith(".") or not os.path.lexists(project.root / path):
        return False
    status = os.lstat(project.root / path)
    return status.st_size == 0 and (not status.st_mode & 0o222 or stat.S_ISCHR(status.st_mode))


def current_change(project: Project, path: str, old: str) -> Change:
    return Change(path, old, worktree_blob(project.root / path, len(project.git.status.head)))


def find_unrecorded(memory: Memory) -> Unrecorded:
    git, accounts = memory.project.git, memory.overview.accounts
    if not git.exists:
        return Unrecorded([], [])
    found = Unrecorded([], [])
    if git.status.head:
        key = repr((git.status.head, git.identity, accounts)) + "".join(git.shallow_commits)
        found = _COMMITS.get(memory.project.store, key, lambda: _unrecorded_commits(memory))
    # Others know nothing of a private memory.
    found = found._replace(others=0) if memory.project.private_folder else found
    # In the middle of a merge, the tree holds the other side's work.
    if dirty := {} if git.is_merging or git.status.unmerged else dirty_work(memory):
        change_of = cache(lambda path: current_change(memory.project, path, dirty[path]))
        found = found._replace(files=sorted(Coverage(git, accounts).uncovered_in_tree(list(dirty), change_of)))
    return _since_entry_by_hand(memory, found) if found else found


def _unrecorded_commits(memory: Memory) -> Unrecorded:
    """Return the unrecorded commits. A teammate's entry only counts mine, so mine are measured from my own entries."""
    git = memory.project.git
    email = git.identity[1]
    start = origin(memory)
    whole = [account.marks for account in memory.overview.accounts if not account.marks.work.is_partial]
    mine = [marks for marks in whole if not email or marks.author in (author_key(email), "")]

    def frontier(entries: list[Marks]) -> list[str]:
        return [*start, *(commit for marks in entries for commit in (marks.work.head, marks.work.base))]

    commits = commits_since(git, frontier(mine))
    if len(mine) < len(whole):
        uncounted = {commit.hash for commit in commits_since(git, frontier(whole))}
        commits = [c for c in commits if c.email == email or c.hash in uncounted or _log_changes(memory, c)]
    else:
        uncounted = {commit.hash for commit in commits}
    left = _uncovered(memory, commits)
    if left and (by_hand := _last_entry_by_hand(memory, commits, left)):
        later = {commit.hash for commit in commits_since(git, [*frontier(mine), *by_hand])}
        left = [commit for commit in left if commit.hash in later]
    own = [commit for commit in left if not email or commit.email == email]
    return Unrecorded(own, [], sum(commit.hash in uncounted and commit.email != email for commit in left if email))


def _log_changes(memory: Memory, commit: Commit) -> list[Change]:
    paths = memory.paths
    return [c for c in commit.changes if c.path == paths.log.git_name or (c.new and paths.is_waiting(c.path))]


def entries_added(memory: Memory, commit: Commit) -> Added:
    """Return the entries that a commit brings along."""
    parts = [added_by(memory, c.path, c.old, c.new) for c in _log_changes(memory, commit)[-_MOST_LOG_VERSIONS:]]
    return Added([name for part in parts for name in part.hand_written], [m for part in parts for m in part.ours])


def _uncovered(memory: Memory, commits: list[Commit]) -> list[Commit]:
    coverage = Coverage(memory.project.git, memory.overview.accounts)
    left = []
    for commit in reversed(commits):
        work = commit._replace(changes=[c for c in commit.changes if not memory.owns(c.path)])
        if (commit.changes and not work.changes) or coverage.is_copy(work):
            continue
        changes = coverage.uncovered_in_commit(work.changes)
        for marks in entries_added(memory, commit).ours if changes else ():
            changes = _not_brought_along(memory, commit, changes, marks.work, coverage)
        if changes or not commit.changes:
            left.append(work._replace(changes=changes))
    return left[::-1]


def _not_brought_along(
    memory: Memory, commit: Commit, changes: list[Change], work: WorkMarks, coverage: Coverage
) -> list[Change]:
    """Drop the changes that a commit's own entry names. Squashed onto files that changed, they match no content."""
    is_squash = (
        work.head and not _is_amendment(commit, work) and not memory.project.git.is_ancestor(work.head, of=commit.hash)
    )
    return [
        change
        for change in changes
        if not (names_path(work, change.path) and (is_squash or coverage.take_awaited(change.path)))
    ]


def _is_amendment(commit: Commit, work: WorkMarks) -> bool:
    mark = mark_of(commit)
    return any((other.identity, other.parent) == (mark.identity, mark.parent) for other in work.commits)


def _last_entry_by_hand(memory: Memory, commits: list[Commit], left: list[Commit]) -> list[str]:
    """Return the commits that add a hand-written entry. Such an entry covers everything before it."""
    oldest = next(index for index, commit in enumerate(commits) if commit.hash == left[-1].hash)
    versions = [commit for commit in commits[: oldest + 1] if _log_changes(memory, commit)]
    return [commit.hash for commit in versions[:_MOST_LOG_VERSIONS] if entries_added(memory, commit).hand_written]


def _since_entry_by_hand(memory: Memory, unrecorded: Unrecorded) -> Unrecorded:
    """Drop what an uncommitted entry by hand covers, which is all that is older than the log's last save."""
    root, saved = memory.project.root, saved_by_hand(memory)
    if not saved:
        return unrecorded
    files = [
        path for path in unrecorded.files if not os.path.lexists(root / path) or (root / path).lstat().st_mtime > saved
    ]
    return unrecorded._replace(
        commits=[commit for commit in unrecorded.commits if commit.committed > saved], files=files
    )


def account_for(memory: Memory, work: Unrecorded, left_out: Unrecorded, earlier: Marks) -> WorkMarks:
    """Return the marks of an entry that records `work`, and all that was recorded before, but not `left_out`."""
    project, skipped = memory.project, set(left_out.files)
    dirty = [current_change(project, path, old) for path, old in dirty_work(memory).items() if path not in skipped]
    marks = marks_for(work.commits, dirty, project.git.status.head, earlier.work)
    return marks._replace(is_partial=bool(left_out.commits))
