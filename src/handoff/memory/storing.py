"""The one place that stores a change: in the two files, or as a pending file. The caller holds the lock."""

from contextlib import suppress

from handoff.errors import HandoffError
from handoff.formats import handoff_file, splice
from handoff.formats.applying import apply
from handoff.formats.change import Change
from handoff.formats.entry import Entry
from handoff.formats.handoff_file import Handoff
from handoff.formats.metadata import ID_MARK
from handoff.formats.pending import Effect, render_pending
from handoff.formats.pending_change import written_out
from handoff.memory import pending_folder, reverted, transaction
from handoff.memory.memory import LOG_LIMIT, Memory
from handoff.memory.transaction import Replacement
from handoff.repo import files
from handoff.repo.files import TextFile, stamp_of
from handoff.repo.templates import template


def finish_interrupted(memory: Memory) -> list[str]:
    """Complete a write that was killed between the two files, and return remarks."""
    state = memory.repo.memory_state
    return transaction.finish_interrupted(state, memory.package, lambda: (memory.log_file, memory.handoff_file))


def store(memory: Memory, change: Change, handoff: bytes) -> Memory:
    """Store a change, and return the memory as it then is. `handoff` is from `handoff_after`."""
    if memory.layout.leaves_pending:
        _leave_pending(memory, change)
    else:
        data = memory.log.data or template("WORKLOG.md").encode()
        top = memory.log.top if memory.log.data else len(data)
        replaced = memory.span_of(change.entry.id)
        sources = [entry.source + "\n" for entry in change.entries]
        log = splice.prepend(data, top, sources, (replaced.start, replaced.end) if replaced else None)
        _store_in_two_files(memory, log, handoff, proof=change.entry.sections[0].text)
    after = Memory(memory.repo, memory.layout)
    after.log_before = memory.log
    if not memory.salvaged:
        with suppress(OSError, HandoffError):  # the change is stored, whatever becomes of this
            reverted.note_none_missing(after.repo, after.layout, after.log_stamp)
    return after


def handoff_after(memory: Memory, change: Change, facts: list[str] | None) -> bytes:
    """Return the handoff's file as it is after a change. `facts` are the lines for Keep in mind, if those change."""
    file, budget, old = memory.handoff_file, memory.repo.config.handoff_bytes, memory.handoff
    if change.is_end:
        new = _with_fewer_hashes(apply(old, memory.handoff_text, [change]))._replace(keep=[], problem="")
        return file.with_own_line_ends(handoff_file.render(handoff_file.fitted(new, facts or [], budget)))
    if old.is_ours and memory.folder.pending:
        return _collected_handoff(memory, facts)
    if old.is_ours and facts is not None:
        return handoff_file.with_renewed_facts(file.text, old, facts, budget).encode()
    return file.data


def _with_fewer_hashes(handoff: Handoff) -> Handoff:
    return handoff.with_tasks(handoff.tasks, handoff.added, handoff.closed)


def _collected_handoff(memory: Memory, facts: list[str] | None) -> bytes:
    handoff = _with_fewer_hashes(memory.handoff)
    if facts is not None:
        handoff = handoff_file.with_facts_that_fit(handoff, facts, memory.repo.config.handoff_bytes)
    return memory.handoff_file.with_own_line_ends(handoff_file.render(handoff))


def collect(memory: Memory, facts: list[str]) -> None:
    """Store the pending entries in the two files, and delete their own."""
    if not memory.pending:
        _delete_pending(memory)
        return
    # A line that someone has added under Keep in mind may reword one of ours, which must then not come back.
    renewed = None if memory.handoff.kept_by_hand else facts
    handoff = _collected_handoff(memory, renewed) if memory.handoff.is_ours else memory.handoff_file.data
    _store_in_two_files(memory, memory.log.data, handoff, proof=ID_MARK + memory.pending[0].entry.id)


def _store_in_two_files(memory: Memory, log: bytes, handoff: bytes, proof: str) -> None:
    if len(log) > LOG_LIMIT:
        raise HandoffError(f"{memory.log_file.name} would pass 256 MB", "move its older part to another file")
    both = Replacement(memory.log_file, log), Replacement(memory.handoff_file, handoff)
    transaction.write_both(memory.repo.memory_state, memory.package, *both, proof)
    # Last, as a file whose entry is in the log is ignored: a kill before this doubles nothing.
    _delete_pending(memory)


def _delete_pending(memory: Memory) -> None:
    for file in memory.folder.files.values():
        if stamp_of(file.path) == file.stamp:
            file.path.unlink()
    with suppress(OSError):
        memory.layout.pending.path.rmdir()


def _leave_pending(memory: Memory, change: Change) -> None:
    entry, *earlier_entries = change.entries
    for number, earlier in enumerate(reversed(earlier_entries)):
        _write_new(memory, earlier, change.order + number)
    change = change._replace(order=change.order + len(earlier_entries))
    own = next((item for item in memory.folder.pending if item.entry.id == entry.id), None)
    text = written_out(change, own.effect if own else Effect(), memory.handoff)
    if own is None:
        _write(memory, pending_folder.new_file(memory.layout, entry), text)
        return
    added_below = own.text.removeprefix(own.entry.source) if own.text.startswith(own.entry.source) else ""
    file = pending_folder.file_to_amend(memory.layout, memory.folder.files[own.name])
    _write(memory, file, text.rstrip() + added_below + "\n")


def _write_new(memory: Memory, entry: Entry, order: int) -> None:
    text = render_pending(entry, Effect(order=[str(order)]))
    _write(memory, pending_folder.new_file(memory.layout, entry), text)


def _write(memory: Memory, file: TextFile, text: str) -> None:
    files.replace(file, file.with_own_line_ends(text), memory.repo.memory_state.path("staged-log"))
