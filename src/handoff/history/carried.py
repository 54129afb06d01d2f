"""The entries that a commit, or the work tree, adds to the log."""

import re
from typing import TYPE_CHECKING, NamedTuple

from handoff.errors import HandoffError
from handoff.workspace.encoding import decode
from handoff.workspace.repository import Workspace

if TYPE_CHECKING:
    from handoff.documents.worklog import Worklog

_MOST_REMEMBERED = 300


class Carried(NamedTuple):
    hand_written: list[str]  # ids
    ours: list[dict[str, str]]  # marks


def carried_by(workspace: Workspace, old_blob: str, new_blob: str | None) -> Carried:
    """What one version of the log has over another. None stands for the work tree's."""
    if new_blob is None:
        return _compare(workspace, _blob(workspace, old_blob), workspace.read_log().data)
    known = workspace.store.kept("carried", "") or {}
    key = f"{old_blob[:16]}..{new_blob[:16]}"
    if key not in known:
        known[key] = _compare(workspace, _blob(workspace, old_blob), _blob(workspace, new_blob))
        workspace.store.keep("carried", "", dict(list(known.items())[-_MOST_REMEMBERED:]))
    return Carried(*known[key])


def _blob(workspace: Workspace, blob: str) -> bytes:
    raw = workspace.git.output("cat-file", "blob", blob) if blob else None
    try:
        return decode(raw or b"", workspace.log_name, workspace.config.encoding)[0]
    except HandoffError:
        return b""


def _compare(workspace: Workspace, old: bytes, new: bytes) -> Carried:
    before, after = workspace.parse_log(old), workspace.parse_log(new)
    known = {entry.id for entry in before.entries}
    added = [entry for entry in after.entries if entry.id not in known]
    # Editing a hand-written entry changes its id, and adds nothing.
    grew = _count_hand_written(after) > _count_hand_written(before)
    return Carried(
        [entry.id for entry in added if not entry.marks][:100] if grew else [],
        [after.read(entry).marks for entry in added[:100] if re.search(rb" head=| partial=", entry.marks)],
    )


def _count_hand_written(log: "Worklog") -> int:
    return sum(not entry.marks for entry in log.entries)
