"""Says whether the entries' accounts cover a commit or an uncommitted change."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from handoff.history import accounts
from handoff.history.accounts import Step, path_key, step_of
from handoff.history.commits import Change, Commit
from handoff.workspace.repository import Workspace


class Account(NamedTuple):
    marks: dict[str, str]
    is_latest: bool  # on its branch: only then is what it saw uncommitted still awaited


def keep_unfolded(workspace: Workspace, dirs: str, tokens: str) -> None:
    """The whole list behind an entry's `dirs` is kept in this worktree, which is where the changes are."""
    known = list((workspace.store.kept("unfolded", "") or {}).items())
    workspace.store.keep("unfolded", "", dict([*known[-3:], (dirs, tokens)]))


class Coverage:
    def __init__(self, workspace: Workspace, known: list[Account]) -> None:
        self._is_in_history: Callable[[str], bool] = cache(workspace.git.is_ancestor)
        self._steps: dict[str, list[tuple[Step, dict[str, str]]]] = defaultdict(list)  # by path, oldest first
        self._awaited: dict[str, set[str]] = defaultdict(set)
        self._folders: dict[str, tuple[str, int]] = {}
        self._tokens: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)
        self._spans = [(times, marks) for marks, _ in known if (times := accounts.span(marks))]
        for marks, is_latest in reversed(known):
            dirty = accounts.steps(marks, "dirty")
            unfolded = is_latest and "dirs" in marks and (workspace.store.kept("unfolded", "") or {}).get(marks["dirs"])
            if unfolded:
                dirty += accounts.steps({"dirty": unfolded}, "dirty")
            elif is_latest:
                self._folders |= accounts.folded(marks)
            for step in dirty + accounts.steps(marks, "files"):
                self._steps[step.path].append((step, marks))
            for step in dirty if is_latest else ():
                self._awaited[step.path].add(step.old)
            for token in accounts.listed(marks, "commits"):
                self._tokens[token[:5]].append((token, marks))
                self._tokens[token[8:]].append((token, marks))

    def is_copy(self, commit: Commit) -> bool:
        """True for a recorded commit, also after a rebase, a cherry-pick or a new message."""
        token = accounts.commit_token(commit)
        for other, marks in self._tokens.get(token[:5], []) + self._tokens.get(token[8:], []):
            same_content, same_identity = other[8:] == token[8:], other[:5] == token[:5]
            # On the same parent with other content, the commit was amended with new work.
            moved = same_identity and other[5:8] != token[5:8]
            if (same_content and same_identity) or (
                (moved or (same_content and commit.changes)) and self._was_rewritten(marks)
            ):
                return True
        return any(
            commit.authored in times and ("partial" in marks or self._was_rewritten(marks))
            for times, marks in self._spans
        )

    def _was_rewritten(self, marks: dict[str, str]) -> bool:
        return not self._is_in_history(marks.get("head", ""))

    def uncovered_in_commit(self, changes: list[Change]) -> list[Change]:
        """Call with commits oldest first: a path that was seen uncommitted covers one commit only."""
        return [change for change in changes if not self._covers_committed(change)]

    def take_awaited(self, path: str) -> bool:
        return bool(self._awaited.pop(path_key(path), None))

    def _covers_committed(self, change: Change) -> bool:
        step = step_of(change)
        if step.old in self._awaited.get(step.path, ()):
            self._awaited[step.path].remove(step.old)
            return True
        if self._leads_to(step):
            return True
        if (folder := self._folder_of(change.path)) and self._folders[folder][1] > 0:
            content, remaining = self._folders[folder]
            self._folders[folder] = (content, remaining - 1)
            return True
        return False

    def uncovered_in_tree(self, dirty: dict[str, str], read_blob: Callable[[str], str]) -> list[str]:
        """`dirty` has each path's blob at HEAD. A file is only read if some entry has seen it."""
        uncovered = []
        groups = defaultdict(list)
        for path, old in dirty.items():
            if path_key(path) in self._steps and self._leads_to(step_of(Change(path, old, read_blob(path)))):
                continue
            if folder := self._folder_of(path):
                groups[folder].append(Change(path, old, read_blob(path)))
            else:
                uncovered.append(path)
        for folder, changes in groups.items():
            if accounts.content_key(changes) != self._folders[folder][0]:
                uncovered += [change.path for change in changes]
        return uncovered

    def _folder_of(self, path: str) -> str | None:
        keys = map(path_key, accounts.folders_of(path)) if self._folders else ()
        return next((key for key in keys if key in self._folders), None)

    def _leads_to(self, step: Step) -> bool:
        """True if recorded steps, one after another, make this change. That is what a squash is."""
        recorded = self._steps.get(step.path, [])
        if not _connects([known for known, _ in recorded], step):
            return False
        # What came before an entry that is in this history is spent: making that change again is new work.
        spent = next((at for at in reversed(range(1, len(recorded))) if self._starts_anew(recorded, at)), 0)
        return _connects([known for known, _ in recorded[spent:]], step)

    def _starts_anew(self, recorded: list[tuple[Step, dict[str, str]]], at: int) -> bool:
        marks = recorded[at][1]
        return marks is not recorded[at - 1][1] and not self._was_rewritten(marks)


def _connects(steps: list[Step], change: Step) -> bool:
    reached: set[str] = set()
    while more := {step.new for step in steps if step.old == change.old or step.old in reached} - reached:
        reached |= more
    return change.new in reached


def names_path(marks: dict[str, str], path: str) -> bool:
    """True if the entry's work touched this path, as far as its marks tell."""
    keys = {step.path for name in ("files", "dirty") for step in accounts.steps(marks, name)}
    folders = accounts.folded(marks)
    return path_key(path) in keys or "*" in keys or any(path_key(f) in folders for f in accounts.folders_of(path))
