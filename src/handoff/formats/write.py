"""What a command adds to the memory, as a value."""

from typing import NamedTuple

from handoff.formats.entry import Entry
from handoff.formats.handoff_file import Handoff, blank, key_of
from handoff.text.dates import timestamp_of


class TaskChanges(NamedTuple):
    added: list[str]
    closed: list[str]
    first: list[str]  # the keys of the tasks that go to the top, in their new order

    def applied_to(self, tasks: list[str]) -> list[str]:
        gone = set(map(key_of, self.closed))
        kept = {key: task for task in tasks if (key := key_of(task)) not in gone}
        kept |= {key_of(task): task for task in self.added if key_of(task) not in kept}
        return [kept[key] for key in dict.fromkeys([*self.first, *kept]) if key in kept]


class Ending(NamedTuple):
    """What an `end` does to the handoff."""

    last: str
    tasks: TaskChanges
    state: str | None = None  # None leaves the State as it is


class Write(NamedTuple):
    entries: list[Entry]  # newest first; the first replaces an entry that has its id
    ending: Ending | None = None

    def applied_to(self, old: Handoff) -> Handoff:
        """Return the handoff after this write, as yet without its facts."""
        if self.ending is None:
            return old
        entry, (last, tasks, state) = self.entries[0], self.ending
        meta = entry.byline._asdict() | {"entry": entry.id, "updated": entry.date or ""}
        new = blank()._replace(meta=meta, user_meta=old.user_meta).with_last(last)
        added = old.added | dict.fromkeys(map(key_of, tasks.added), int(timestamp_of(entry.date)))
        closed = [*map(key_of, old.ticked + tasks.closed), *old.closed]
        new = new.with_tasks(tasks.applied_to(old.tasks), added, closed)
        return new.with_state(old.state, old.has_edited_state) if state is None else new.with_state(state)
