"""A lesson as commands give it, with where it stands."""

from typing import NamedTuple

from handoff.formats.item import LOG, Item, origin_of
from handoff.memory.index import Index, entry_row_of
from handoff.memory.memory import Memory


class Lesson(NamedTuple):
    """A dead end, a decision or a fact, and where it stands."""

    id: str
    kind: str
    text: str
    date: str | None
    source: str
    path: str
    line: int
    retired: bool = False
    repo: str | None = None  # only across repositories

    @property
    def origin(self) -> str:
        return origin_of(self.source, self.path, self.line)


def as_lesson(memory: Memory, index: Index, item: Item) -> Lesson:
    if item.source != LOG:
        return Lesson(
            item.id, item.kind, item.text, item.date, item.source, item.path, item.line, index.is_retired(item)
        )
    (entry,) = index.entries([entry_row_of(item.row)])
    path, line = memory.of(entry.package).locate(index.first_line(entry) + item.line)
    return Lesson(item.id, item.kind, item.text, item.date, LOG, path, line, index.is_retired(item))
