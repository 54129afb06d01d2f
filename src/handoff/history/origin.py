"""Where the history from before `init` ends."""

from handoff.workspace.config import INSTRUCTION_NAMES
from handoff.workspace.git import literal
from handoff.workspace.repository import Workspace

BLOCK_START = "<!-- handoff:start"
_NOTE = "origin"


def note_origin(workspace: Workspace) -> None:
    """Called by the first `init`. Other clones work it out from the commit that holds the block."""
    git = workspace.git
    tips = git.read("for-each-ref", "--count=500", "--sort=-committerdate", "--format=%(objectname)").split()
    workspace.store.save(_NOTE, {"head": git.status.head, "tips": tips})


def origin(workspace: Workspace, has_entries: bool) -> list[str]:
    """Commits that, with all behind them, are older than the tool's use here."""
    git = workspace.git
    note = workspace.store.load(_NOTE)
    if not note and not has_entries:
        handoff = workspace.parse_handoff(workspace.read_handoff().data)
        if handoff.is_ours and "entry" not in handoff.meta:
            note = {"head": handoff.meta.get("commit", ""), "tips": []}
    known: list[str] = [note["head"], *note["tips"]] if note else []
    if note and (not note["head"] or git.is_ancestor(note["head"])):
        return known
    return known + _from_history(workspace)


def _from_history(workspace: Workspace) -> list[str]:
    git = workspace.git
    # The commit that added the block never changes, and finding it walks the whole history.
    found = workspace.store.kept("origin", "")
    if not found or not git.is_ancestor(found[0]):
        added = git.read("log", "--format=%H %P", "--no-textconv", f"-S{BLOCK_START}", "--", *INSTRUCTION_NAMES)
        found = added.rpartition("\n")[2].split()
        workspace.store.keep("origin", "", found)
    if found:
        return list(found[1:])
    files = literal([workspace.log_name, workspace.handoff_name])
    return [git.read("log", "-1", "--format=%H", "--", *files) or git.status.head]
