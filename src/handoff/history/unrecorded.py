"""The commits and uncommitted changes that no entry accounts for."""

import os
from functools import cache
from typing import NamedTuple

from handoff.history import accounts
from handoff.history.carried import carried_by
from handoff.history.commits import Change, Commit, commits_since, worktree_blob
from handoff.history.coverage import Account, Coverage, names_path
from handoff.history.origin import origin
from handoff.workspace.files import stamp_of
from handoff.workspace.repository import Workspace

# Each look at what a commit did to the log reads the log twice.
_MOST_LOG_VERSIONS = 20


class Unrecorded(NamedTuple):
    commits: list[Commit]  # this author's, newest first, with only their unrecorded paths
    files: list[str]
    others: int = 0  # other authors' commits are only counted

    def __bool__(self) -> bool:
        return bool(self.commits or self.files)


def dirty_work(workspace: Workspace) -> dict[str, str]:
    """The changed paths that are work, each with its blob at HEAD. A name with a slash at its end is a worktree."""
    return {path: old for path, old in workspace.git.status.dirty if not workspace.is_own(path) and path[-1] != "/"}


def current_change(workspace: Workspace, path: str, old: str) -> Change:
    return Change(path, old, worktree_blob(workspace.root / path, len(workspace.git.status.head)))


def find_unrecorded(workspace: Workspace, known: list[Account]) -> Unrecorded:
    git = workspace.git
    if not git.exists:
        return Unrecorded([], [])
    commits, others = [], 0
    if git.status.head:
        key = repr((git.status.head, git.identity, known, git.shallow_commits))
        found, others = workspace.store.cached("commits", key, lambda: _unrecorded_commits(workspace, known))
        commits = [Commit.from_json(fields) for fields in found]
    # In the middle of a merge, the tree holds the other side's work.
    dirty = {} if git.is_merging or git.status.unmerged else dirty_work(workspace)
    read_blob = cache(lambda path: current_change(workspace, path, "").new)
    files = Coverage(workspace, known).uncovered_in_tree(dirty, read_blob) if dirty else []
    unrecorded = Unrecorded(commits, sorted(files), others)
    return _since_entry_by_hand(workspace, unrecorded) if unrecorded else unrecorded


def _unrecorded_commits(workspace: Workspace, known: list[Account]) -> tuple[list[Commit], int]:
    """A teammate's entry only counts my commits, so mine are measured from my own entries."""
    git = workspace.git
    email = git.identity[1]
    start = origin(workspace, has_entries=bool(known))
    whole = [account.marks for account in known if "partial" not in account.marks]
    mine = [marks for marks in whole if not email or marks.get("by") in (accounts.author_key(email), None)]

    def frontier(entries: list[dict[str, str]]) -> list[str]:
        return [*start, *(marks.get(name, "") for marks in entries for name in ("head", "base"))]

    commits = commits_since(git, frontier(mine))
    if len(mine) < len(whole):
        uncounted = {commit.hash for commit in commits_since(git, frontier(whole))}
        commits = [c for c in commits if c.email == email or c.hash in uncounted or _log_change(workspace, c)]
    else:
        uncounted = {commit.hash for commit in commits}
    left = _uncovered(workspace, commits, known)
    if left and (by_hand := _last_entry_by_hand(workspace, commits, left)):
        later = {commit.hash for commit in commits_since(git, [*frontier(mine), *by_hand])}
        left = [commit for commit in left if commit.hash in later]
    own = [commit for commit in left if not email or commit.email == email]
    return own, sum(commit.hash in uncounted and commit.email != email for commit in left) if email else 0


def _log_change(workspace: Workspace, commit: Commit) -> Change | None:
    return next((change for change in commit.changes if change.path == workspace.log_name), None)


def _uncovered(workspace: Workspace, commits: list[Commit], known: list[Account]) -> list[Commit]:
    coverage = Coverage(workspace, known)
    left = []
    for commit in reversed(commits):
        work = commit._replace(changes=[c for c in commit.changes if not workspace.is_own(c.path)])
        if (commit.changes and not work.changes) or coverage.is_copy(work):
            continue
        changes = coverage.uncovered_in_commit(work.changes)
        if changes and (log := _log_change(workspace, commit)):
            for marks in carried_by(workspace, log.old, log.new).ours:
                changes = _not_brought_along(workspace, commit, changes, marks, coverage)
        if changes or not commit.changes:
            left.append(work._replace(changes=changes))
    return left[::-1]


def _not_brought_along(
    workspace: Workspace, commit: Commit, changes: list[Change], marks: dict[str, str], coverage: Coverage
) -> list[Change]:
    """Work squashed or autostashed onto files that changed meanwhile matches no content, but has its entry."""
    head = marks.get("head", "")
    is_squash = head and not _is_amendment(commit, marks) and not workspace.git.is_ancestor(head, of=commit.hash)
    return [
        change
        for change in changes
        if not (names_path(marks, change.path) and (is_squash or coverage.take_awaited(change.path)))
    ]


def _is_amendment(commit: Commit, marks: dict[str, str]) -> bool:
    return accounts.commit_token(commit)[:8] in (token[:8] for token in accounts.listed(marks, "commits"))


def _last_entry_by_hand(workspace: Workspace, commits: list[Commit], left: list[Commit]) -> list[str]:
    """The commits that add a hand-written entry. Such an entry covers everything before it."""
    oldest = next(index for index, commit in enumerate(commits) if commit.hash == left[-1].hash)
    versions = [(c.hash, log) for c in commits[: oldest + 1] if (log := _log_change(workspace, c))]
    return [
        commit for commit, log in versions[:_MOST_LOG_VERSIONS] if carried_by(workspace, log.old, log.new).hand_written
    ]


def _since_entry_by_hand(workspace: Workspace, unrecorded: Unrecorded) -> Unrecorded:
    """An entry written by hand and not yet committed covers what is older than the log's last save."""
    git, stamp = workspace.git, stamp_of(workspace.log_path)

    def has_new_entry() -> bool:
        committed = dict(git.status_of(workspace.log_name).dirty).get(workspace.log_name)
        return bool(committed and carried_by(workspace, committed, None).hand_written)

    if not stamp or workspace.store.kept("written", stamp):
        return unrecorded
    if not workspace.store.cached("by-hand", git.status.head + stamp, has_new_entry):
        return unrecorded
    saved = workspace.log_path.stat().st_mtime

    def is_newer(path: str) -> bool:
        return not os.path.lexists(workspace.root / path) or (workspace.root / path).lstat().st_mtime > saved

    commits = [commit for commit in unrecorded.commits if commit.committed > saved]
    return unrecorded._replace(commits=commits, files=list(filter(is_newer, unrecorded.files)))
