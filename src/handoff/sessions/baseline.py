"""Which unrecorded work is a session's own."""

from itertools import filterfalse
from typing import NamedTuple

from handoff.memory.memory import Memory
from handoff.memory.work_tree import dirty_work
from handoff.repo.files import stamp_of
from handoff.repo.repo import Repo
from handoff.sessions.history.commits import Commit, made_here_since, reflog_position
from handoff.sessions.history.marking import content_key
from handoff.sessions.history.unrecorded import Unrecorded, current_change, files_meant_by, may_have_changed_since
from handoff.sessions.session import Baseline

_MOST_READ = 500


class Split(NamedTuple):
    own: Unrecorded
    inherited: Unrecorded


def take_baseline(repo: Repo, unrecorded: Unrecorded) -> Baseline:
    """Return what a session finds at its start."""
    files = [path for name in unrecorded.files for path in files_meant_by(repo, name)]
    return Baseline(
        head=repo.git.status.head,
        reflog=reflog_position(repo.git),
        commits=[_commit_key(commit) for commit in unrecorded.commits],
        files={path: stamp_of(repo.root / path) for path in files},
        contents={path: current_change(repo, path, "").new for path in files[:_MOST_READ]},
    )


def with_files_elsewhere(memory: Memory, unrecorded: Unrecorded) -> Unrecorded:
    """Add the changed files of the other memories, which a session also finds. Their commits show in the reflog."""
    others = filterfalse(memory.is_nearest_to, dirty_work(memory)) if memory.repo.packages else ()
    return unrecorded._replace(files=[*unrecorded.files, *others])


def split_work(repo: Repo, unrecorded: Unrecorded, baseline: Baseline | None) -> Split:
    """Split work into the session's own and what it found. With no baseline, all of it is its own."""
    if baseline is None:
        return Split(unrecorded, Unrecorded([], []))
    own_commits = _own_commits(repo, unrecorded.commits, baseline)
    own_hashes = {commit.hash for commit in own_commits}
    inherited_commits = [commit for commit in unrecorded.commits if commit.hash not in own_hashes]
    inherited_files = {
        name
        for name in unrecorded.files
        if all(_is_as_found(repo, path, baseline) for path in files_meant_by(repo, name))
    }
    own_files = [path for path in unrecorded.files if path not in inherited_files]
    return Split(
        own=Unrecorded(own_commits, own_files, unrecorded.others),
        inherited=Unrecorded(inherited_commits, sorted(inherited_files)),
    )


def _own_commits(repo: Repo, commits: list[Commit], baseline: Baseline) -> list[Commit]:
    found_at_start = set(baseline.commits)
    new = [
        commit
        for commit in commits
        if _commit_key(commit) not in found_at_start and not _only_commits_what_was_found(commit, baseline)
    ]
    if not new:
        return []
    # A pull or a switch of branch also brings commits that were not there at the start.
    made_here = made_here_since(repo.git, baseline.reflog)
    if made_here is None:
        return new
    return [commit for commit in new if commit.identity in made_here]


def _commit_key(commit: Commit) -> str:
    """Return a key that a rebase keeps, and that amending with new work changes."""
    return commit.identity + content_key(commit.changes)


def _only_commits_what_was_found(commit: Commit, baseline: Baseline) -> bool:
    return bool(commit.changes) and all(baseline.contents.get(change.path) == change.new for change in commit.changes)


def _is_as_found(repo: Repo, path: str, baseline: Baseline) -> bool:
    if path not in baseline.files:
        return False
    if stamp_of(repo.root / path) == baseline.files[path]:
        return True
    return path in baseline.contents and current_change(repo, path, "").new == baseline.contents[path]


def older_than(repo: Repo, unrecorded: Unrecorded, moment: float) -> Unrecorded:
    """Return the work that was there before a time, for a session that got no baseline then."""
    commits = [commit for commit in unrecorded.commits if commit.committed < int(moment)]
    files = [path for path in unrecorded.files if not may_have_changed_since(repo, path, moment)]
    return Unrecorded(commits, files)
