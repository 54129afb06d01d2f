"""The one line, if any, that each of git's hooks prints."""

import re
import sys

from handoff.documents.text import count
from handoff.session import work
from handoff.session.overview import unrecorded_work
from handoff.workspace.git import literal
from handoff.workspace.repository import Workspace

# The exit status by which the pre-push hook asks its shell line to stop the push.
BLOCK_PUSH = 3
_COMMITS_WORTH_A_LINE = 3


def after_commit(workspace: Workspace) -> str:
    commits = unrecorded_work(workspace).commits
    if len(commits) < _COMMITS_WORTH_A_LINE:
        return ""
    return f"{count(len(commits), 'commit')} are not in {workspace.config.worklog} yet; run `handoff end`"


def after_merge(workspace: Workspace) -> str:
    changed = workspace.git.read("diff", "--name-only", "ORIG_HEAD", "HEAD", "--", *literal([workspace.handoff_name]))
    return f"{workspace.config.handoff} has changed; run `handoff status` to read it" if changed else ""


def before_push(workspace: Workspace) -> str:
    unrecorded = unrecorded_work(workspace)
    dirty = dict(workspace.git.status_of(workspace.handoff_name, workspace.log_name).dirty)
    # Changes that are not committed are not being pushed either.
    if unrecorded.commits:
        return f'unrecorded work ({work.in_brief(unrecorded)}); run `handoff end "Title" --commit` and push again'
    if behind := [name for name in (workspace.handoff_name, workspace.log_name) if name in dirty]:
        names = " ".join(behind)
        return (
            f"{' and '.join(behind)} would stay behind on this machine; "
            f'run `git add {names} && git commit -m "Update the handoff"`'
        )
    return ""


def after_rewrite(workspace: Workspace) -> str:
    """`git pull --rebase` runs no post-merge hook, but this one when it has finished."""
    is_pull = re.search(r"^pull\b", workspace.git.read("log", "-g", "-1", "--format=%gs"))
    return after_merge(workspace) if is_pull else ""


EVENTS = {
    "post-commit": after_commit,
    "post-merge": after_merge,
    "post-rewrite": after_rewrite,
    "pre-push": before_push,
}


def run_git_hook(workspace: Workspace, event: str) -> int:
    is_mid_rebase = workspace.git.is_rebasing and event != "post-rewrite"
    line = "" if is_mid_rebase else EVENTS[event](workspace)
    if not line:
        return 0
    blocks = event == "pre-push" and workspace.git.is_on("handoff.blockPush")
    print(f"handoff: {'push stopped: ' if blocks else ''}{line}", file=sys.stderr)
    return BLOCK_PUSH if blocks else 0
