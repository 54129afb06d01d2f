"""Brings the index up to date with the sources beside the log, all at once or a piece at a time."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from posixpath import basename
from typing import Any, TypeVar

from handoff import progress
from handoff.errors import HandoffError
from handoff.formats.item import BRANCH, COMMIT, DOCUMENT, Item
from handoff.memory import index
from handoff.memory.index import FIRST_SOURCE_ROW, ITEM_BITS, LONG_AGO, IndexedEntry
from handoff.memory.indexing import MOST_FILES_AS_CONTEXT, insert_entry, insert_items, joined_terms
from handoff.memory.memory import Memory
from handoff.memory.sources import branches, commits, documents
from handoff.memory.sources.source import Source, SourceLesson, Unit, UnitList, stamps_of, stamps_of_head
from handoff.repo.config import CONFIG_NAME
from handoff.repo.packages import ROOT
from handoff.text.dates import timestamp_of
from handoff.text.file_names import is_main_file, names_in, speaks_of

T = TypeVar("T")
_SOURCES: dict[str, Source[Any]] = {COMMIT: commits.SOURCE, DOCUMENT: documents.SOURCE, BRANCH: branches.SOURCE}
_MOST_LENT = 150
_BATCH_COST = 500_000  # so much is read at a time, and then stored under one short lock


def sync_sources(connection: sqlite3.Connection, memory: Memory, names: list[str], most_cost: float) -> None:
    """Remove the units that these sources no longer have, and add new ones up to `most_cost`."""
    for name in names:
        if most_cost <= 0:
            return
        most_cost -= _sync_source(connection, memory, name, most_cost)


def _sync_source(connection: sqlite3.Connection, memory: Memory, name: str, most_cost: float) -> int:
    """Return the cost of the units that it has added."""
    config = stamps_of(memory.repo.root, [memory.repo.root / CONFIG_NAME])
    try:
        root = memory.of(ROOT)  # the sources are the whole repository's, wherever they are asked for
        listed = UnitList([], {}) if name in memory.repo.config.skip_sources else _SOURCES[name].list_units(root)
        new = _without_known(connection, name, listed.units)
        taken = _first(new, most_cost)
        _add_units(connection, root, name, taken)
    except (HandoffError, OSError) as error:
        # The log must go on answering. The next command tries again, and says why it cannot.
        connection.rollback()
        listed = UnitList([], stamps_of_head(memory.repo.git), (f"no {name} is read: {error}",))
        new = taken = []
    row = (name, len(taken) == len(new), json.dumps(config | listed.stamps), json.dumps(listed.problems))
    connection.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)", row)
    return sum(unit.cost for unit in taken)


@contextmanager
def lent_commits(connection: sqlite3.Connection, memory: Memory, hashes: list[str]) -> Iterator[None]:
    """Add the first of these commits that the index lacks, in a transaction that is then rolled back."""
    lacking = (name for name in dict.fromkeys(hashes) if not _rows_of(connection, COMMIT, name))
    units = [Unit(name, name, 0) for name in islice(lacking, _MOST_LENT)]
    if not units:
        yield
        return
    lessons = list(commits.read_units(memory, units))
    connection.commit()
    connection.execute("BEGIN IMMEDIATE")
    try:
        for lesson in lessons:
            _add_unit(connection, COMMIT, lesson.key, [lesson])
        yield
    finally:
        connection.rollback()


def _without_known(connection: sqlite3.Connection, source: str, units: list[Unit[T]]) -> list[Unit[T]]:
    """Remove from the index what is not among the units, and return those that it lacks."""
    known = {key for (key,) in connection.execute("SELECT content FROM entries WHERE source = ?", (source,))}
    if gone := known - {unit.key for unit in units}:
        connection.execute("BEGIN IMMEDIATE")
        for key in gone:
            for row in _rows_of(connection, source, key):
                _remove(connection, row)
        connection.commit()
    return [unit for unit in units if unit.key not in known]


def _rows_of(connection: sqlite3.Connection, source: str, key: str) -> list[int]:
    statement = "SELECT row FROM entries WHERE source = ? AND content = ?"
    return [row for (row,) in connection.execute(statement, (source, key))]


def _remove(connection: sqlite3.Connection, row: int) -> None:
    connection.execute("DELETE FROM entries WHERE row = ?", (row,))
    for table, column in (("items", "row"), ("triggers", "item"), ("source_terms", "rowid")):
        connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (row << ITEM_BITS,))


def _first(units: list[Unit[T]], most_cost: float) -> list[Unit[T]]:
    end = 0
    while end < len(units) and most_cost > 0:
        most_cost -= units[end].cost
        end += 1
    return units[:end]


def _add_units(connection: sqlite3.Connection, memory: Memory, source: str, units: list[Unit[T]]) -> None:
    left = units[::-1]  # the most useful get the highest rows, which a look-up of triggers takes first
    while batch := _first(left, _BATCH_COST):
        with progress.doing(f"Reading {source} {len(units) - len(left) + 1:,} of {len(units):,}"):
            lessons: dict[str, list[SourceLesson]] = {unit.key: [] for unit in batch}
            for lesson in _SOURCES[source].read_units(memory, batch):
                lessons[lesson.key].append(lesson)
            connection.execute("BEGIN IMMEDIATE")
            for key, found in lessons.items():
                if not _rows_of(connection, source, key):  # another process may have been quicker
                    _add_unit(connection, source, key, found)
            connection.commit()
        left = left[len(batch) :]


def _add_unit(connection: sqlite3.Connection, source: str, key: str, lessons: list[SourceLesson]) -> None:
    """Add an entry for each lesson. A unit that has none gets an empty one, so that it is not read again."""
    (last,) = connection.execute("SELECT max(row) FROM entries WHERE row < 0").fetchone()
    first_row = (last or FIRST_SOURCE_ROW) + 1
    if not lessons:
        insert_entry(connection, _entry_for(SourceLesson(key, Item("", "", ""), ""), source, first_row))
    for row, lesson in enumerate(lessons, first_row):
        insert_entry(connection, _entry_for(lesson, source, row))
        _add_lesson(connection, lesson, row << ITEM_BITS)


def _entry_for(lesson: SourceLesson, source: str, row: int) -> IndexedEntry:
    item, byline = lesson.item, lesson.byline
    return IndexedEntry(
        row=row,
        content=lesson.key,
        id=item.entry,
        date=item.date,
        title=lesson.cue,
        agent=byline.agent,
        author=byline.author,
        branch=byline.branch,
        kind=source,
        age=int(timestamp_of(item.date)) - LONG_AGO,
        from_bottom=0,
        source=source,
        path=item.path,
        author_key=lesson.author_key,
    )


def _add_lesson(connection: sqlite3.Connection, lesson: SourceLesson, row: int) -> None:
    """Add its words and the triggers for files. Its literals and other clauses get none."""
    item = lesson.item
    insert_items(connection, [item._replace(row=row)])
    named = () if item.source == COMMIT else names_in(item.text)  # a commit names many files in passing
    triggers = [
        *((index.RETIRED_ID, name, row) for name in item.retires),
        *((index.TAKEN_BACK, name, row) for name in lesson.takes_back),
        *((index.FILE_NAME, name, row) for name in named),
        *((index.ABOUT_PATH, path, row) for path in lesson.changed if _is_about(lesson, path)),
        *((index.CHANGED_PATH, path, row) for path in lesson.changed),
    ]
    connection.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?)", triggers)
    context = " ".join(basename(path).partition(".")[0] for path in lesson.changed[:MOST_FILES_AS_CONTEXT])
    words = map(joined_terms, (item.text, lesson.cue, context, lesson.rest))
    connection.execute(
        "INSERT INTO source_terms (rowid, text, cue, context, rest) VALUES (?, ?, ?, ?, ?)", (row, *words)
    )


def _is_about(lesson: SourceLesson, path: str) -> bool:
    """Decided here, since a file may have many commits and a hook has no time to weigh them."""
    return is_main_file({path}, list(lesson.changed)) or speaks_of(lesson.cue, path)
