"""Puts back the lessons that git took with an attempt that was given up.

`memory/reverted.py` finds those of a reverted commit in history, and `discarded` those that were never committed.
"""

from contextlib import suppress

from handoff.errors import HandoffError
from handoff.formats.change import Change
from handoff.formats.entry import Entry
from handoff.memory import storing
from handoff.memory.memory import Memory
from handoff.write import discarded
from handoff.write.draft import next_order


def put_back(memory: Memory) -> list[str]:
    """Store a note for each lost entry, and return a remark on each. The caller holds the lock."""
    lost = [(Change([item.entry], item.order), "a revert had taken") for item in memory.salvaged]
    # A person and git delete a file alike.
    cause = "git or a person had deleted" if memory.layout.uses_pull_requests else "git had discarded"
    lost += [(Change([note], next_order(memory)), cause) for note in discarded.discarded_notes(memory)]
    remarks = []
    # If the files cannot be written now, the command itself is about to say why.
    with suppress(HandoffError):
        for change, cause in lost:
            memory.refuse_if_unsafe()
            memory = storing.store(memory, change, storing.handoff_after(memory, change, facts=None))
            remarks.append(_remark(memory, change.entry, cause))
        discarded.drop_copies_of_missing(memory)
    return remarks


def _remark(memory: Memory, note: Entry, cause: str) -> str:
    path = memory.log.find(note.id).location.path
    return (
        f'{cause} an entry, so what it taught is back in {path}, as "{note.title}": `handoff show {note.id}`. '
        "To be rid of a lesson, delete its line there and leave the rest"
    )
