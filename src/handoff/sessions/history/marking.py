"""Turns commits and changes into the short hashes by which an entry knows them again."""

from collections import defaultdict
from collections.abc import Iterable

from handoff.formats.metadata import CommitMark, FolderMark, RecordedWork, Step
from handoff.sessions.history.commits import Commit, FileChange
from handoff.text.ids import digest

_MOST_COMMITS = 24
_MOST_PATHS = 32
_MOST_DIRTY = 100
_HASH_LENGTH = 12
# In an entry from 0.2, each file of a folder that is recorded as a whole counts towards one checksum in each row.
_CHECKSUM_ROWS = 4


def path_key(path: str) -> str:
    return digest(path, 4)


def step_of(change: FileChange) -> Step:
    return Step(path_key(change.path), digest(change.old, 3), digest(change.new, 3))


def change_key(change: FileChange) -> str:
    return digest("\0".join(change), 10)


def content_key(changes: Iterable[FileChange]) -> str:
    return digest("\0".join(sorted("".join(change) for change in changes)), 5)


def mark_of(commit: Commit) -> CommitMark:
    return CommitMark(commit.identity, digest("".join(commit.parents), 3), content_key(commit.changes))


def folders_of(path: str) -> list[str]:
    """Return the folders of a path, from the nearest to the root, which is the empty string."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) + "/" for depth in range(len(parts), 0, -1)] + [""]


def checksums(changes: list[FileChange]) -> dict[str, list[FileChange]]:
    """Deal the changes into overlapping groups, by checksum. A file is unchanged if one of its groups is."""
    groups = defaultdict(list)
    for change in changes:
        for row, column in enumerate(digest(change.path, _CHECKSUM_ROWS)):
            groups[row, column].append(change)
    return {content_key(group)[:4]: group for group in groups.values()}


def names_path(work: RecordedWork, path: str) -> bool:
    """Return whether an entry's work touched this path, as far as its hashes tell."""
    keys = {step.path for step in work.files + work.dirty} | {folder.path for folder in work.folders}
    return work.has_more_files or any(path_key(name) in keys for name in (path, *folders_of(path)))


def recorded_work_of(commits: list[Commit], dirty: list[FileChange], head: str, earlier: RecordedWork) -> RecordedWork:
    """Return this work as an entry records it. `earlier` is what the same entry has recorded already."""
    marks = [*map(mark_of, commits), *earlier.commits]
    unlisted = commits if len(marks) > _MOST_COMMITS else []
    committed = _committed_steps(commits, dirty, earlier)
    files, folders = files_and_folders(dirty)
    return RecordedWork(
        head=head[:_HASH_LENGTH],
        base=earlier.base or _base_of(commits),
        is_partial=False,
        commits=marks[:_MOST_COMMITS],
        span=_widened(earlier.span, [commit.authored for commit in unlisted]),
        files=committed[:_MOST_PATHS],
        has_more_files=len(committed) > _MOST_PATHS or earlier.has_more_files,
        dirty=[step_of(change) for change in files],
        folders=[FolderMark(path_key(name), content_key(inner), len(inner)) for name, inner in folders.items()],
        checksums=[],
    )


def _base_of(commits: list[Commit]) -> str:
    """Return the first parent of the oldest commit."""
    if not commits or not commits[-1].parents:
        return ""
    return commits[-1].parents[0][:_HASH_LENGTH]


def _widened(span: range, times: list[int]) -> range:
    if span:
        times = [*times, span[0], span[-1]]
    return range(min(times), max(times) + 1) if times else range(0)


def _committed_steps(commits: list[Commit], dirty: list[FileChange], earlier: RecordedWork) -> list[Step]:
    """Return one step for each committed path, from its first content to its last."""
    by_path = {step.path: step for step in earlier.files}
    for commit in reversed(commits):
        for step in map(step_of, commit.changes):
            first = by_path.get(step.path, step)
            by_path[step.path] = step._replace(old=first.old)
    # What the entry saw uncommitted before, and is clean now, has been committed.
    still_dirty = {path_key(change.path) for change in dirty}
    now_clean = {step.path: step for step in earlier.dirty if step.path not in still_dirty}
    return list((now_clean | by_path).values())


def files_and_folders(changes: list[FileChange]) -> tuple[list[FileChange], dict[str, list[FileChange]]]:
    """Return the changes to list one by one, and the rest by folder. The deepest paths are grouped first."""
    if len(changes) <= _MOST_DIRTY:
        return changes, {}
    depth = max(change.path.count("/") for change in changes)
    groups = _by_folder(changes, depth)
    while len(groups) > _MOST_PATHS:
        depth -= 1
        groups = _by_folder(changes, depth)
    files = [inner[0] for inner in groups.values() if len(inner) == 1]
    return files, {name: inner for name, inner in groups.items() if len(inner) > 1}


def _by_folder(changes: list[FileChange], depth: int) -> dict[str, list[FileChange]]:
    """Group changes by their folder at a depth, where the root has 0. A file higher up is a group of its own."""
    groups = defaultdict(list)
    for change in changes:
        from_root = folders_of(change.path)[::-1]
        name = from_root[depth] if depth < len(from_root) else change.path
        groups[name].append(change)
    return groups
