"""The commits that no entry has recorded.

An entry takes over only the commits under its writer's address. `Person.is_same_as` also goes by the name, and would
log a namesake's work as the writer's and hide it from its author. A commit under another address is still counted.
"""

from typing import NamedTuple

from handoff.formats.metadata import Metadata, RecordedWork
from handoff.formats.person import author_key
from handoff.memory.added import Added, added_by
from handoff.memory.memory import Memory
from handoff.repo.git import is_hash
from handoff.sessions.history.commits import Commit, FileChange, commits_since
from handoff.sessions.history.coverage import Coverage
from handoff.sessions.history.marking import mark_of, names_path
from handoff.sessions.history.origin import origin

# Each look at what a commit did to the log reads the log twice.
_MOST_LOG_VERSIONS = 20


class UnrecordedCommits(NamedTuple):
    under_my_address: list[Commit]
    others: int


def find(memory: Memory) -> UnrecordedCommits:
    """A teammate's entry only counts my commits, so those are measured from the entries under my address."""
    git = memory.repo.git
    _name, address = git.identity
    entries = [entry.metadata for entry in memory.overview.work_entries if not entry.metadata.work.is_partial]
    my_entries = [metadata for metadata in entries if is_under_address(metadata, address)]
    if any(is_hash(commit) and git.status.head.startswith(commit) for commit in _recorded_commits(my_entries)):
        return UnrecordedCommits([], 0)
    start = origin(memory)
    recorded_by_me = start + _recorded_commits(my_entries)
    commits = commits_since(git, recorded_by_me, memory.package)
    after_all_entries = {commit.hash for commit in commits}
    if commits and len(my_entries) < len(entries):
        after_all = commits_since(git, start + _recorded_commits(entries), memory.package)
        after_all_entries = {commit.hash for commit in after_all}
        commits = [commit for commit in commits if commit.hash in after_all_entries or _bears_on_mine(memory, commit)]
    left = _after_entries_by_hand(memory, commits, _uncovered(memory, commits), recorded_by_me)
    return _split_by_address(left, address, after_all_entries)


def is_under_address(entry: Metadata, address: str) -> bool:
    """Where git had or has no address, an entry is anyone's."""
    return not address or entry.author in (author_key(address), "")


def _recorded_commits(entries: list[Metadata]) -> list[str]:
    """Return the commits that, with all behind them, these entries have recorded."""
    return [commit for metadata in entries for commit in (metadata.work.head, metadata.work.base)]


def _bears_on_mine(memory: Memory, commit: Commit) -> bool:
    """Return whether a commit is under my address, or may add a hand-written entry that covers those that are."""
    _name, address = memory.repo.git.identity
    return commit.email == address or bool(_log_changes(memory, commit))


def _split_by_address(commits: list[Commit], address: str, after_all_entries: set[str]) -> UnrecordedCommits:
    if not address:
        return UnrecordedCommits(commits, 0)
    mine = [commit for commit in commits if commit.email == address]
    others = [commit for commit in commits if commit.email != address and commit.hash in after_all_entries]
    return UnrecordedCommits(mine, len(others))


def _log_changes(memory: Memory, commit: Commit) -> list[FileChange]:
    """Return what a commit did to the log, and the pending files that it wrote."""
    layout = memory.layout
    return [
        change
        for change in commit.changes
        if change.path == layout.log.git_name or (change.new and layout.is_pending(change.path))
    ]


def entries_added(memory: Memory, commit: Commit) -> Added:
    """Return the entries that a commit brings along."""
    hand_written, ours = [], []
    for change in _log_changes(memory, commit)[-_MOST_LOG_VERSIONS:]:
        added = added_by(memory, change.path, change.old, change.new)
        hand_written += added.hand_written
        ours += added.ours
    return Added(hand_written, ours)


def _uncovered(memory: Memory, commits: list[Commit]) -> list[Commit]:
    coverage = Coverage(memory.repo.git, memory.overview.work_entries)
    left = []
    for commit in reversed(commits):
        here = (change for change in commit.changes if memory.is_nearest_to(change.path))
        work = commit._replace(changes=[change for change in here if not memory.owns(change.path)])
        has_no_work_here = bool(commit.changes) and not work.changes
        if has_no_work_here or coverage.is_copy(work):
            continue
        changes = coverage.uncovered_in_commit(work.changes)
        if changes:
            for metadata in entries_added(memory, commit).ours:
                changes = _not_named_by_entry(memory, commit, changes, metadata.work, coverage)
        if changes or not commit.changes:
            left.append(work._replace(changes=changes))
    return left[::-1]


def _not_named_by_entry(
    memory: Memory, commit: Commit, changes: list[FileChange], work: RecordedWork, coverage: Coverage
) -> list[FileChange]:
    """Drop the changes that a commit's own entry names. Squashed onto files that changed, they match no content."""
    is_squash = _is_squash(memory, commit, work)
    left = []
    for change in changes:
        is_covered = names_path(work, change.path) and (is_squash or coverage.take_uncommitted(change.path))
        if not is_covered:
            left.append(change)
    return left


def _is_squash(memory: Memory, commit: Commit, work: RecordedWork) -> bool:
    """Return whether a commit brings an entry that was written on top of commits which it does not descend from."""
    if not work.head or _is_amendment(commit, work):
        return False
    return not memory.repo.git.is_ancestor(work.head, of=commit.hash)


def _is_amendment(commit: Commit, work: RecordedWork) -> bool:
    mark = mark_of(commit)
    return any((other.identity, other.parent) == (mark.identity, mark.parent) for other in work.commits)


def _after_entries_by_hand(
    memory: Memory, commits: list[Commit], left: list[Commit], recorded: list[str]
) -> list[Commit]:
    """Drop from `left` the commits up to one that adds a hand-written entry, which covers everything before it."""
    if not left:
        return []
    oldest = [commit.hash for commit in commits].index(left[-1].hash)
    to_log = [commit for commit in commits[: oldest + 1] if _log_changes(memory, commit)]
    by_hand = [commit.hash for commit in to_log[:_MOST_LOG_VERSIONS] if entries_added(memory, commit).hand_written]
    if not by_hand:
        return left
    later = {commit.hash for commit in commits_since(memory.repo.git, recorded + by_hand, memory.package)}
    return [commit for commit in left if commit.hash in later]
