"""The one line, if any, that each of git's hooks prints."""

from handoff.documents.text import count
from handoff.history.unrecorded import find_unrecorded
from handoff.session import work
from handoff.session.overview import overview_of
from handoff.workspace.git import literal
from handoff.workspace.repository import Workspace

_COMMITS_WORTH_A_LINE = 3


def after_commit(workspace: Workspace) -> str:
    commits = find_unrecorded(workspace, overview_of(workspace).accounts).commits
    if len(commits) < _COMMITS_WORTH_A_LINE:
        return ""
    return f"{count(len(commits), 'commit')} are not in {workspace.config.worklog} yet; run `handoff end`"


def after_merge(workspace: Workspace) -> str:
    changed = workspace.git.read("diff", "--name-only", "ORIG_HEAD", "--", *literal([workspace.handoff_name]))
    return f"{workspace.config.handoff} has changed; run `handoff status` to read it" if changed else ""


def before_push(workspace: Workspace) -> str:
    unrecorded = find_unrecorded(workspace, overview_of(workspace).accounts)
    dirty = dict(workspace.git.status.dirty)
    # Changes that are not committed are not being pushed either.
    if unrecorded.commits:
        return f"unrecorded work ({work.in_brief(unrecorded)}); run `handoff end --commit` and push again"
    if behind := [name for name in (workspace.handoff_name, workspace.log_name) if name in dirty]:
        names = " ".join(behind)
        return (
            f"{' and '.join(behind)} would stay behind on this machine; "
            f'run `git add {names} && git commit -m "Update the handoff"`'
        )
    return ""


EVENTS = {"post-commit": after_commit, "post-merge": after_merge, "pre-push": before_push}
