"""Commits the two files, when the user has asked for that."""

from handoff.errors import HandoffError
from handoff.workspace.git import literal
from handoff.workspace.repository import Workspace


def commit_if_wanted(workspace: Workspace, title: str, asked: bool | None = None) -> str:
    """With `asked` None, the user's git config decides. Returns the commit, if one is made."""
    git = workspace.git
    if not (git.is_on("handoff.commit") if asked is None else asked):
        return ""
    paths = literal([workspace.handoff_name, workspace.log_name])
    hint = "the entry is written; commit the two files yourself"
    if not git.exists:
        raise HandoffError("there is no git repository to commit to", "the entry is written; run `git init` first")
    if not git.read("status", "--porcelain", "--ignored", "--", *paths):
        return ""
    git.run("add", "--", *paths, hint=hint)
    git.run("commit", "--quiet", f"--message=Handoff: {title or 'update'}", "--", *paths, hint=hint)
    return git.read("rev-parse", "--short", "HEAD")
