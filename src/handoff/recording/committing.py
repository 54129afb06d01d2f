"""Commits the two files, when the user has asked for that."""

from handoff.errors import HandoffError
from handoff.memory.memory import Memory
from handoff.project.git import literal


def commit_if_wanted(memory: Memory, title: str, asked: bool | None = None) -> str:
    """Commit the two files and return the commit. With `asked` None, the user's git config decides."""
    is_wanted = memory.project.git.is_on("handoff.commit") if asked is None else asked
    return commit_memory(memory, title) if is_wanted else ""


def commit_memory(memory: Memory, title: str) -> str:
    """Commit the two files and the waiting ones, and return the commit, or nothing if they have not changed."""
    git, waiting = memory.project.git, memory.paths.waiting
    has_waiting = waiting.git_name and (waiting.path.exists() or git.status_of(waiting.git_name).dirty)
    paths = literal(memory.paths.all_git_names if has_waiting else memory.paths.git_names)
    hint = "the entry is written; commit the two files yourself"
    if not git.exists:
        raise HandoffError("there is no git repository to commit to", "the entry is written; run `git init` first")
    if not paths or not git.read("status", "--porcelain", "--ignored", "--", *paths):
        return ""
    git.run("add", "--", *paths, hint=hint)
    git.run("commit", "--quiet", f"--message=Handoff: {title or 'update'}", "--", *paths, hint=hint)
    return git.read("rev-parse", "--short", "HEAD")
