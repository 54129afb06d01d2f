"""What one write does to the memory, as a value. A pending file is one of these, written out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from handoff.formats.entry import Entry


class TaskChanges(NamedTuple):
    """Where a task is named by a hash, that is its `text_hash`."""

    added: Sequence[str] = ()
    closed: Sequence[str] = ()
    reworded: Mapping[str, str] = {}  # each new wording, by the hash of the old one
    first: Sequence[str] = ()  # the hashes of the tasks that go to the top, in their new order
    reopens: Sequence[str] = ()  # the hashes of those that it adds although it saw them closed
    reopenings_seen: Sequence[str] = ()  # of the tasks that it closes; one that it has not seen keeps a task open


class Ending(NamedTuple):
    """What an `end` does to Last session."""

    last: str | None = None  # None keeps the old text
    told: Sequence[str] = ()  # the ids of the entries that `last` tells of
    from_git: str = ""  # the title of work that only git knows of, to be added to the old text


class Change(NamedTuple):
    entries: list[Entry]  # newest first; the first replaces an entry that has its id
    order: int = 0  # its time, or later if its session had seen a later one, as clocks differ between machines
    is_end: bool = False  # a note or a fact changes nothing in the handoff but Keep in mind
    tasks: TaskChanges = TaskChanges()
    ending: Ending | None = None  # None also for a back-dated `end`, which leaves the handoff's date
    state: str | None = None  # None leaves it, and an empty text clears it
    goal: str | None = None
    replaces: Sequence[str] = ()  # the loose hashes of the States and the Goal that its session saw and replaced
    logged_texts: Sequence[str] = ()  # the loose hashes of hand-written texts that it moves from handoff to log
    is_by_hand: bool = False  # a file that someone put among the pending ones, which cannot say what it saw

    @property
    def entry(self) -> Entry:
        return self.entries[0]
