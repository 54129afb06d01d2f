"""Commits the two files, when the user has asked for that."""

from handoff.errors import HandoffError
from handoff.memory.memory import Memory
from handoff.project.git import literal


def commit_if_wanted(memory: Memory, title: str, asked: bool | None = None) -> str:
    """Commit the two files and return the commit. With `asked` None, the user's git config decides."""
    git = memory.project.git
    if not (git.is_on("handoff.commit") if asked is None else asked):
        return ""
    paths = literal(memory.paths.git_names)
    hint = "the entry is written; commit the two files yourself"
    if not git.exists:
        raise HandoffError("there is no git repository to commit to", "the entry is written; run `git init` first")
    if not paths or not git.read("status", "--porcelain", "--ignored", "--", *paths):
        return ""
    git.run("add", "--", *paths, hint=hint)
    git.run("commit", "--quiet", f"--message=Handoff: {title or 'update'}", "--", *paths, hint=hint)
    return git.read("rev-parse", "--short", "HEAD")
