"""Says whether the entries' recorded work covers a commit or an uncommitted change."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from handoff.formats.metadata import CommitMark, FolderMark, RecordedWork, Step
from handoff.memory.overview import WorkEntry
from handoff.repo.git import Git
from handoff.sessions.history.commits import Commit, FileChange
from handoff.sessions.history.marking import checksums, content_key, folders_of, mark_of, path_key, step_of


class Coverage:
    """What all entries have recorded. An uncommitted change that one saw is used up by the commit that it covers."""

    def __init__(self, git: Git, work_entries: list[WorkEntry]) -> None:
        self._head = git.status.head
        self._is_in_history: Callable[[str], bool] = cache(git.is_ancestor)
        self._steps: dict[str, list[tuple[Step, RecordedWork]]] = defaultdict(list)  # by path, oldest first
        # By path, the contents that were changed but not committed when an entry was written.
        self._uncommitted: dict[str, set[str]] = defaultdict(set)
        self._folders: dict[str, FolderMark] = {}
        self._checksums: set[str] = set()
        # Each commit is there twice: by identity and by content.
        self._commits: dict[str, list[tuple[CommitMark, RecordedWork]]] = defaultdict(list)
        self._spans: list[RecordedWork] = []  # work whose commits are known only by their times
        for entry in reversed(work_entries):
            self._add(entry.metadata.work, entry.is_latest)

    def _add(self, work: RecordedWork, is_latest: bool) -> None:
        if work.span:
            self._spans.append(work)
        for step in work.dirty + work.files:
            self._steps[step.path].append((step, work))
        for mark in work.commits:
            self._commits[mark.identity].append((mark, work))
            self._commits[mark.content].append((mark, work))
        if is_latest:
            self._folders |= {folder.path: folder for folder in work.folders}
            self._checksums.update(work.checksums)
            for step in work.dirty:
                self._uncommitted[step.path].add(step.old)

    def is_copy(self, commit: Commit) -> bool:
        """Return whether this is a recorded commit, perhaps rebased, cherry-picked or reworded."""
        mark = mark_of(commit)
        for recorded, work in self._commits.get(mark.identity, []) + self._commits.get(mark.content, []):
            if (mark.identity, mark.content) == (recorded.identity, recorded.content):
                return True
            # On the same parent with other content, the commit was amended with new work.
            is_rebased = mark.identity == recorded.identity and mark.parent != recorded.parent
            is_reworded = mark.content == recorded.content and bool(commit.changes)
            if (is_rebased or is_reworded) and self._was_rewritten(work):
                return True
        return any(
            commit.authored in work.span and (work.is_partial or self._was_rewritten(work)) for work in self._spans
        )

    def _was_rewritten(self, work: RecordedWork) -> bool:
        is_head = bool(work.head) and self._head.startswith(work.head)
        return not is_head and not self._is_in_history(work.head)

    def uncovered_in_commit(self, changes: list[FileChange]) -> list[FileChange]:
        """Return the changes that no entry saw. Call it oldest commit first, as a change covers one commit only."""
        return [change for change in changes if not self._covers_committed(change)]

    def take_uncommitted(self, path: str) -> bool:
        """Return whether an entry saw this path uncommitted, and use that up."""
        return bool(self._uncommitted.pop(path_key(path), None))

    def _covers_committed(self, change: FileChange) -> bool:
        step = step_of(change)
        if step.old in self._uncommitted.get(step.path, ()):
            self._uncommitted[step.path].remove(step.old)
            return True
        if self._is_made_by_recorded_steps(step):
            return True
        if (folder := self._folder_of(change.path)) and folder.files > 0:
            self._folders[folder.path] = folder._replace(files=folder.files - 1)
            return True
        return False

    def uncovered_in_tree(self, paths: list[str], change_of: Callable[[str], FileChange]) -> list[str]:
        """Return the uncommitted paths that no entry saw as they are. A file is only read if some entry has seen it."""
        covered = self._covered_by_folder(paths, change_of)
        uncovered = []
        for path in paths:
            if path in covered:
                continue
            if path_key(path) not in self._steps or not self._is_made_by_recorded_steps(step_of(change_of(path))):
                uncovered.append(path)
        return uncovered

    def _covered_by_folder(self, paths: list[str], change_of: Callable[[str], FileChange]) -> set[str]:
        """Return the paths that are as they were when an entry recorded their folder as a whole."""
        by_folder = defaultdict(list)
        for path in paths:
            if folder := self._folder_of(path):
                by_folder[folder].append(change_of(path))
        unchanged = []
        for folder, changes in by_folder.items():
            if content_key(changes) == folder.content:
                unchanged += changes
        groups = checksums([change for changes in by_folder.values() for change in changes])
        for checksum, changes in groups.items():
            if checksum in self._checksums:
                unchanged += changes
        return {change.path for change in unchanged}

    def _folder_of(self, path: str) -> FolderMark | None:
        """Return the nearest folder of a path that was recorded as a whole."""
        if not self._folders:
            return None
        for key in map(path_key, folders_of(path)):
            if key in self._folders:
                return self._folders[key]
        return None

    def _is_made_by_recorded_steps(self, step: Step) -> bool:
        """Return whether recorded steps, one after another, make this change. That is what a squash is."""
        recorded = self._steps.get(step.path, [])
        if not _connects([known for known, _ in recorded], step):
            return False
        return _connects(self._unspent(recorded), step)

    def _unspent(self, recorded: list[tuple[Step, RecordedWork]]) -> list[Step]:
        """Drop the steps before the newest entry that is in this history: making them again is new work."""
        steps = [step for step, _ in recorded]
        works = [work for _, work in recorded]
        for index in reversed(range(1, len(recorded))):
            is_first_of_entry = works[index] is not works[index - 1]
            if is_first_of_entry and not self._was_rewritten(works[index]):
                return steps[index:]
        return steps


def _connects(steps: list[Step], change: Step) -> bool:
    """Return whether one or more steps lead from a change's old content to its new one."""
    reached: set[str] = set()
    while True:
        further = {step.new for step in steps if step.old == change.old or step.old in reached}
        if further <= reached:
            return change.new in reached
        reached |= further
