"""Replaces the two files so that a kill at any point loses nothing. The caller holds the lock.

Both new files are written out first, then an intent, then the log is swapped in, then the handoff.
Whoever writes next finishes an intent whose log made it, and drops one whose log did not.
"""

import os
from contextlib import suppress

from handoff.documents.text import digest
from handoff.workspace import files
from handoff.workspace.files import ChangedMeanwhile, Snapshot
from handoff.workspace.repository import Workspace

_INTENT, _NEW_LOG, _NEW_HANDOFF = "intent", "staged-log", "staged-handoff"


def write_both(
    workspace: Workspace, log: Snapshot, new_log: bytes, handoff: Snapshot, new_handoff: bytes, proof: str
) -> str:
    """`proof` is a line that only the new log holds. Returns the new log's stamp."""
    store = workspace.store
    staged_log, staged_handoff = store.path(_NEW_LOG), store.path(_NEW_HANDOFF)
    if new_handoff == handoff.data:
        files.replace(log, new_log, staged_log)
        return files.stamp_of(log.path)
    try:
        files.stage(log, new_log, staged_log)
        files.stage(handoff, new_handoff, staged_handoff)
        store.save(_INTENT, {"proof": proof, "handoff": digest(handoff.data, 20)}, durable=True)
        for file in (log, handoff):
            if files.stamp_of(file.path) != file.stamp:
                raise ChangedMeanwhile(file.name)
        files.swap_in(staged_log, log.path)
        stamp = files.stamp_of(log.path)
        try:
            files.swap_in(staged_handoff, handoff.path)
        except OSError:
            _put_back(workspace, log)
            raise
    except Exception:
        _drop_intent(workspace)
        raise
    _drop_intent(workspace)
    return stamp


def _put_back(workspace: Workspace, log: Snapshot) -> None:
    if not log.stamp:
        os.unlink(log.path)
        return
    staged = workspace.store.path(_NEW_LOG)
    files.stage(log, log.data, staged)
    files.swap_in(staged, log.path)


def _drop_intent(workspace: Workspace) -> None:
    for name in (_INTENT, _NEW_LOG, _NEW_HANDOFF):
        with suppress(OSError):
            workspace.store.delete(name)


def finish_interrupted(workspace: Workspace) -> list[str]:
    """Complete a write that was killed between the two files. Returns remarks."""
    store = workspace.store
    intent = store.load(_INTENT)
    staged = store.path(_NEW_HANDOFF)
    remarks = []
    if intent and staged.exists() and intent["proof"].encode() in workspace.read_log().data:
        if digest(workspace.read_handoff().data, 20) == intent["handoff"]:
            files.swap_in(staged, workspace.handoff_path)
        else:
            remarks.append(
                f"an interrupted write did not reach {workspace.config.handoff}, which has been edited since; "
                "what it said is in the log"
            )
    _drop_intent(workspace)
    return remarks
