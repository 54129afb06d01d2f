"""The entries that a commit, or the work tree, adds to the log."""

import re
from itertools import islice
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats import pending, worklog
from handoff.formats.item import HAND_WRITTEN
from handoff.formats.metadata import ID_MARK, Metadata
from handoff.memory.memory import Memory
from handoff.repo.files import decode
from handoff.repo.memo import Memo

_MOST_CACHED = 300
_MOST_HEADS_TRIED = 5
_MOST_ADDED = 100


class Added(NamedTuple):
    hand_written: list[str]  # ids
    ours: list[Metadata]  # of those that account for work


_NOTHING = Added([], [])
_BY_COMMITS = Memo("added-by-commits", dict[str, Added])
_BY_WORK_TREE = Memo("added-by-work-tree", Added)


def added_by(memory: Memory, git_name: str, old_blob: str, new_blob: str) -> Added:
    """Return what one committed version of the log, or of a pending file, has over another."""
    repo, key = memory.repo, f"{old_blob[:16]}..{new_blob[:16]}"
    known = _BY_COMMITS.peek(repo, "") or {}
    if key not in known:
        if not memory.layout.is_pending(git_name):
            known[key] = _between(memory, _blob(memory, old_blob), _blob(memory, new_blob))
        elif old_blob:
            known[key] = _NOTHING  # a pending file is one entry, however it is edited
        else:
            known[key] = _pending(memory, git_name, _decoded(memory, _blob(memory, new_blob)))
        _BY_COMMITS.put(repo, "", dict(list(known.items())[-_MOST_CACHED:]))
    return known[key]


def _pending(memory: Memory, name: str, data: bytes) -> Added:
    try:
        item = pending.parse_pending(name, data)
    except HandoffError:
        return _NOTHING
    entry = item.entry
    id_if_copied = pending.id_by_content(name, item.text)
    if entry.id not in name and memory.has_entry(id_if_copied):
        return Added([id_if_copied], [])
    work = entry.metadata.work
    if entry.kind == HAND_WRITTEN:
        return Added([entry.id], [])
    return Added([], [entry.metadata] if work.head or work.is_partial else [])


def saved_by_hand(memory: Memory) -> float:
    """Return when the newest uncommitted entry by hand was saved, or 0 if there is none."""
    has_entry = memory.overview.last_is_by_hand and _added_since_commit(memory).hand_written
    times = [memory.layout.log.path.stat().st_mtime] if has_entry else []
    if any(entry.kind == HAND_WRITTEN for entry in memory.overview.recent):
        uncommitted = {path for path, blob_at_head in memory.repo.git.status.dirty if not blob_at_head}
        for item in memory.folder.pending:
            if item.entry.kind == HAND_WRITTEN and item.name in uncommitted:
                times.append(memory.folder.files[item.name].path.stat().st_mtime)
    return max(times, default=0)


def _added_since_commit(memory: Memory) -> Added:
    """Return what the log has over its version at HEAD."""
    git, name = memory.repo.git, memory.layout.log.git_name

    def compute() -> Added:
        blob_at_head = dict(git.status_of(name).dirty).get(name) if name else None
        if not blob_at_head:
            return _NOTHING
        return _between(memory, _blob(memory, blob_at_head), memory.layout.log.path.read_bytes())

    return _BY_WORK_TREE.of(memory.package).get(memory.repo, git.status.head + memory.log_stamp, compute)


def _blob(memory: Memory, blob: str) -> bytes:
    return (blob and memory.repo.git.blob(blob)) or b""


def _decoded(memory: Memory, raw: bytes) -> bytes:
    try:
        return decode(raw, "", memory.repo.config.encoding).data
    except HandoffError:
        return b""


def _between(memory: Memory, old: bytes, new: bytes) -> Added:
    """Return what one version of the log has over another. A tail that they share is not read."""
    for head in islice(re.finditer(rf"\n{ID_MARK}.*\n".encode(), old), _MOST_HEADS_TRIED):
        if new.endswith(memoryview(old)[head.start() :]):
            shared = len(old) - head.end()
            old, new = old[: len(old) - shared], new[: len(new) - shared]
            break
    return _compare(memory.parse_log(_decoded(memory, old)), memory.parse_log(_decoded(memory, new)))


def _compare(before: worklog.Worklog, after: worklog.Worklog) -> Added:
    known = {span.id for span in before.spans}
    added = [span for span in after.spans if span.id not in known]
    # Editing a hand-written entry changes its id, and adds nothing.
    grew = sum(not span.hidden for span in after.spans) > sum(not span.hidden for span in before.spans)
    metadata = (after.read(span).metadata for span in added[:_MOST_ADDED])
    return Added(
        [span.id for span in added if not span.hidden][:_MOST_ADDED] if grew else [],
        [found for found in metadata if found.work.head or found.work.is_partial],
    )
