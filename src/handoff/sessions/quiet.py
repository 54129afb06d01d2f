"""Tells without reading the memory that a turn has left nothing new to record, as most do."""

from handoff.memory.paths import find_paths, own_files, version_of
from handoff.project.project import Project
from handoff.project.stamps import stamp_of
from handoff.sessions.session import Session
from handoff.text.ids import digest


def tree_key(project: Project, session: Session) -> str:
    """Return a hash of all that unrecorded work depends on: the commit, the changed files and the log."""
    git, paths = project.git, find_paths(project)
    git.unwatched, owns = paths.log.git_name, own_files(project, paths)
    dirty = [(path, stamp_of(f"{project.root}/{path}")) for path, _ in git.status.dirty if not owns(path)]
    # Who "I" am decides whose a new commit is.
    author = git.identity if session.baseline and session.baseline.head != git.status.head else None
    return digest(
        repr([author, git.status.head, git.status.unmerged, git.is_merging, dirty, version_of(project, paths)]), 16
    )


def has_nothing_new(project: Project, session: Session) -> bool:
    """Return whether the session is sure to need no reminder."""
    if session.was_reminded_within(project.config.reminder_minutes, project.now):
        return project.git.read("rev-parse", "-q", "--verify", "HEAD") == session.reminded_at_commit
    return session.quiet_tree == tree_key(project, session)
