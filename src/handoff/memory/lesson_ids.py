"""Finds a lesson by its id."""

from handoff.errors import HandoffError
from handoff.formats.item import FILES, LOG, TITLE, Item
from handoff.memory.index import SourceIndex
from handoff.memory.memory import Memory
from handoff.memory.sources import older_commits
from handoff.memory.sources.older_commits import has_older_commits, with_commits

SHORTEST_ID = 3


def items_with_id(memory: Memory, typed: str) -> list[Item]:
    """Return the first item with each id that starts like this. A fact has one for each confirmation."""
    if len(typed) < SHORTEST_ID:
        return []
    items = memory.read_index(lambda index: index.items_with_id(typed))
    # Of another source's lesson, the log has at most the line that forgets it.
    if all(item.id in item.retires for item in items):
        items = memory.read_sources(lambda index: _in_sources(memory, index, typed)) or items
    return list({item.id: item for item in reversed(items) if item.kind not in (TITLE, FILES)}.values())


def _in_sources(memory: Memory, index: SourceIndex, typed: str) -> list[Item]:
    """Also finds the commits that are too old for the index."""
    if (found := index.items_with_id(typed)) or not has_older_commits(index):
        return found
    with with_commits(memory, index, older_commits.with_id(memory.repo.git, typed)):
        return index.items_with_id(typed)


def find_lesson(memory: Memory, typed: str) -> Item:
    """Return a lesson by its id, or by a start of it that no other shares."""
    found = items_with_id(memory, bare_id(typed))
    if len(found) > 1:
        raise HandoffError(f"several lessons start with {typed!r}", "give more of the id")
    if not found:
        raise HandoffError(
            f"there is no fact or other lesson {typed!r}", "`handoff recall WORDS` and `handoff facts --all` show ids"
        )
    return found[0]


def is_retired(memory: Memory, lesson: Item) -> bool:
    return memory.read_index(lambda index: (index if lesson.source == LOG else index.sources()).is_retired(lesson))


def bare_id(typed: str) -> str:
    """Return an id without the brackets in which a hint shows it."""
    return typed.strip("[]` ").lower()
