"""The commits and uncommitted changes that no entry has recorded."""

import os
from functools import cache
from typing import NamedTuple

from handoff.formats.metadata import FolderMark, Metadata, RecordedWork
from handoff.memory.added import saved_by_hand
from handoff.memory.memory import Memory
from handoff.memory.work_tree import dirty_work
from handoff.repo.memo import Memo
from handoff.repo.packages import state_name
from handoff.repo.repo import Repo
from handoff.sessions.history import unrecorded_commits
from handoff.sessions.history.commits import Commit, FileChange, worktree_blob
from handoff.sessions.history.coverage import Coverage
from handoff.sessions.history.marking import (
    change_key,
    content_key,
    files_and_folders,
    folders_of,
    path_key,
    recorded_work_of,
)


class Unrecorded(NamedTuple):
    commits: list[Commit]  # this author's, newest first, with only their unrecorded paths
    files: list[str]  # one that ends in a slash is a folder, where the changed files cannot be told from the others
    others: int = 0  # other authors' commits are only counted
    undone: int = 0  # files whose edits were taken back; only a session's hooks know of those

    def __bool__(self) -> bool:
        return bool(self.commits or self.files)

    @property
    def paths(self) -> list[str]:
        return sorted({*(change.path for commit in self.commits for change in commit.changes), *self.files})


_COMMITS = Memo("unrecorded-commits", Unrecorded)
_ROOT = "./"
_IN_FOLDERS = "written-folders"


def current_change(repo: Repo, path: str, old: str) -> FileChange:
    return FileChange(path, old, worktree_blob(repo.root / path, len(repo.git.status.head)))


def files_meant_by(repo: Repo, name: str) -> list[str]:
    """Return an unrecorded file, or the changed files in a folder. A folder's own time tells nothing of an edit."""
    if not name.endswith("/"):
        return [name]
    return [path for path in dirty_work(Memory(repo)) if name == _ROOT or path.startswith(name)]


def find_unrecorded(memory: Memory) -> Unrecorded:
    """Return the work that belongs to this memory. A commit has only its changes to that memory's files."""
    git, work_entries = memory.repo.git, memory.overview.work_entries
    if not git.exists:
        return Unrecorded([], [])
    found = Unrecorded([], [])
    if git.status.head:
        packages = memory.repo.packages.below(memory.package)
        key = repr((git.status.head, git.identity, work_entries, packages)) + "".join(git.shallow_commits)
        found = _COMMITS.of(memory.package).get(memory.repo, key, lambda: _unrecorded_commits(memory))
    # Others know nothing of a private memory.
    if not memory.layout.is_tracked:
        found = found._replace(others=0)
    # In the middle of a merge, the tree holds the other side's work.
    is_merging = git.is_merging or git.status.unmerged
    if not is_merging and (dirty := _own_dirty_work(memory)):
        found = found._replace(files=_unrecorded_files(memory, dirty))
    return _since_entry_by_hand(memory, found) if found else found


def _own_dirty_work(memory: Memory) -> dict[str, str]:
    return {path: old for path, old in dirty_work(memory).items() if memory.is_nearest_to(path)}


def _unrecorded_commits(memory: Memory) -> Unrecorded:
    found = unrecorded_commits.find(memory)
    return Unrecorded(found.under_my_address, [], found.others)


def _unrecorded_files(memory: Memory, dirty: dict[str, str]) -> list[str]:
    """Of a folder that my last entry has only as a whole, this worktree's note tells which files have changed."""
    change_of = cache(lambda path: current_change(memory.repo, path, dirty[path]))
    uncovered = Coverage(memory.repo.git, memory.overview.work_entries).uncovered_in_tree(list(dirty), change_of)
    marks = _folders_of_my_last_entry(memory) if uncovered else {}
    if not marks:
        return sorted(uncovered)
    noted = memory.repo.state.load(state_name(_IN_FOLDERS, memory.package), dict[str, list[str]]) or {}
    seen = {key for keys in noted.values() for key in keys}
    names = set()
    for path in uncovered:
        folder = next((folder for folder in folders_of(path) if path_key(folder) in marks), None)
        if folder is None:
            names.add(path)
        elif marks[path_key(folder)].content not in noted:
            names.add(folder or _ROOT)
        elif change_key(change_of(path)) not in seen:
            names.add(path)
    return sorted(names)


def _folders_of_my_last_entry(memory: Memory) -> dict[str, FolderMark]:
    _name, address = memory.repo.git.identity
    for entry in memory.overview.work_entries:
        if unrecorded_commits.is_under_address(entry.metadata, address):
            return {folder.path: folder for folder in entry.metadata.work.folders}
    return {}


def _since_entry_by_hand(memory: Memory, unrecorded: Unrecorded) -> Unrecorded:
    """Drop what an uncommitted entry by hand covers, which is all that is older than the log's last save."""
    saved = saved_by_hand(memory)
    if not saved:
        return unrecorded
    commits = [commit for commit in unrecorded.commits if commit.committed > saved]
    files = [path for path in unrecorded.files if may_have_changed_since(memory.repo, path, saved)]
    return unrecorded._replace(commits=commits, files=files)


def may_have_changed_since(repo: Repo, name: str, moment: float) -> bool:
    """A deleted file has no time to tell by."""
    files = (repo.root / path for path in files_meant_by(repo, name))
    return any(not os.path.lexists(file) or file.lstat().st_mtime > moment for file in files)


def account_for(memory: Memory, work: Unrecorded, left_out: Unrecorded, earlier: Metadata) -> RecordedWork:
    """Return an entry's recorded work: `work` and all that it recorded before, but not `left_out`."""
    recorded = recorded_work_of(
        work.commits, _dirty_without(memory, left_out), memory.repo.git.status.head, earlier.work
    )
    return recorded._replace(is_partial=bool(left_out.commits))


def note_files_in_folders(memory: Memory, left_out: Unrecorded) -> None:
    """Keep what an entry has no room for: the files of each folder that it records as a whole."""
    _files, folders = files_and_folders(_dirty_without(memory, left_out))
    noted = {content_key(changes): list(map(change_key, changes)) for changes in folders.values()}
    memory.repo.state.save(state_name(_IN_FOLDERS, memory.package), noted)


def _dirty_without(memory: Memory, left_out: Unrecorded) -> list[FileChange]:
    repo = memory.repo
    skipped = {path for name in left_out.files for path in files_meant_by(repo, name)}
    return [current_change(repo, path, old) for path, old in _own_dirty_work(memory).items() if path not in skipped]
