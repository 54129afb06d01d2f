"""The index as its readers see it: entries, their items, the items' words, and what triggers them.

The logs' rows are above zero, and `Index` shows only those. The other sources' are below, and `SourceIndex` shows them.
"""

import json
import sqlite3
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from handoff.formats.freeform.commit_ties import own_pull_request, says_the_same
from handoff.formats.item import COMMIT, HAND_WRITTEN, LOG, Item
from handoff.memory.indexed_logs import IndexedLog, IndexState

# An item's row number is its entry's, shifted by this, plus its own place in the entry. The title is the first.
ITEM_BITS = 20
FIRST_SOURCE_ROW = -(1 << 40)
LONG_AGO = 1 << 40  # the age of another source's entry is its time less this, which puts it before all of the log
_MOST_TRIGGERED_SOURCES = 12  # a file may have thousands of commits
# How much of the log a hook indexes at a time. So much of its newest part is always in the index.
PIECE_BYTES = 400_000
# The kinds of trigger. Each row ties a value to an item.
LITERAL, FILE_NAME, CHANGED_PATH, CITED_PATH, RETIRED_ID = "literal", "name", "changed", "cited", "retired"
GUARD = "guard"  # its value is the texts that a call must hold, a line each
ABOUT_PATH = "about"  # only beside the log: a changed file that the lesson is plainly about
TAKEN_BACK = "taken back"  # the hash of a commit, or the #12 of a pull request, that the lesson seems to undo


class IndexedEntry(NamedTuple):
    row: int
    content: str  # a hash
    id: str
    date: str | None
    title: str
    agent: str
    author: str
    branch: str
    kind: str  # empty for a hand-written entry
    # Both are counted from the bottom of the log, so that a new entry changes no other row.
    age: int  # it grows with each entry, and keeps near its time, so that the entries of two logs can be compared
    from_bottom: int
    source: str = LOG
    path: str = ""
    author_key: str = ""
    package: str = ""


def entry_row_of(item_row: int) -> int:
    return item_row >> ITEM_BITS


def item_rows_of(entry_row: int) -> range:
    return range(entry_row << ITEM_BITS, (entry_row + 1) << ITEM_BITS)


class Index:
    """One view of the index, which other processes' writes do not change.

    It shows the logs of some packages, or of all, and can be narrowed to the newer entries.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        logs: dict[str, IndexedLog],
        packages: Iterable[str] | None = None,
        least_age: int = 0,
    ) -> None:
        self.connection, self._logs, self._least_age = connection, logs, least_age
        self._shown = list(logs.values()) if packages is None else [logs[name] for name in dict.fromkeys(packages)]

    @cached_property
    def state(self) -> IndexState:
        logs = self._logs.values()
        return IndexState(
            all(log.is_complete for log in logs), sum(log.entries for log in logs), sum(log.items for log in logs)
        )

    @cached_property
    def size(self) -> int:
        """How many items it shows."""
        if not self._least_age:
            return sum(log.items for log in self._shown)
        return int(self.connection.execute(f"SELECT count(*) FROM items WHERE {self.shows('row')}").fetchone()[0])

    @property
    def has_every_log(self) -> bool:
        return len(self._shown) == len(self._logs)

    @property
    def problems(self) -> list[str]:
        """What could not be read, and why."""
        return [log.problem for log in self._shown if log.problem]

    def sources(self) -> "SourceIndex":
        return SourceIndex(self.connection, self._logs)

    def of(self, packages: Iterable[str] | None) -> "Index":
        """Return the view of these packages' logs, or with None of all."""
        return Index(self.connection, self._logs, packages)

    def recent(self, package: str) -> "Index":
        """Return the part of a log that is always there, so that no answer depends on how far indexing has come."""
        return Index(self.connection, self._logs, [package], self._logs[package].recent_age)

    def shows(self, column: str) -> str:
        """Return the condition that a column of items' rows is in this view."""
        return f"({' OR '.join(self._parts(column))})"

    def _parts(self, column: str) -> list[str]:
        """Return a condition for each run of rows. A table of words can skip to one such run, but not to several."""
        runs = [f"{column} > 0"]
        if not self.has_every_log:
            rows = (log.entry_rows for log in self._shown)
            runs = [f"{column} >= {run.start << ITEM_BITS} AND {column} < {run.stop << ITEM_BITS}" for run in rows]
        if not self._least_age:
            return runs
        newer = f"{column} >> {ITEM_BITS} IN (SELECT row FROM entries WHERE age >= {self._least_age})"
        return [f"{run} AND {newer}" for run in runs]

    @property
    def shows_entry(self) -> str:
        """The condition that a row of the table of entries is in this view."""
        return "row > 0" if self.has_every_log and not self._least_age else self.shows(f"(row << {ITEM_BITS})")

    def entries(self, rows: Iterable[int] | None = None) -> list[IndexedEntry]:
        """Return the entries with these row numbers, or all that it shows."""
        where = self.shows_entry if rows is None else f"row IN ({','.join(map(str, rows))})"
        return list(map(IndexedEntry._make, self.connection.execute(f"SELECT * FROM entries WHERE {where}")))

    def packages_with_entry(self, start: str) -> list[str]:
        statement = f"SELECT DISTINCT package FROM entries WHERE id >= ? AND id < ? AND {self.shows_entry}"
        return [package for (package,) in self.connection.execute(statement, (start, start + "~"))]

    def first_line(self, entry: IndexedEntry) -> int:
        return self._logs[entry.package].lines - entry.from_bottom

    def items_at(self, rows: Iterable[int]) -> list[Item]:
        return self._items(f"i.row IN ({','.join(map(str, rows))})")

    def items_in(self, entry_row: int) -> list[Item]:
        rows = item_rows_of(entry_row)
        return self._items("i.row BETWEEN ? AND ?", rows[0], rows[-1])

    def items_with_id(self, start: str) -> list[Item]:
        return self._items("i.id >= ? AND i.id < ?", start, start + "~")

    def items_of_kinds(self, kinds: tuple[str, ...]) -> list[Item]:
        return self._items(f"{self.shows('i.row')} AND i.kind IN ({','.join('?' * len(kinds))})", *kinds)

    def triggered_by(self, kind: str, values: list[str], most: int = 200) -> list[Item]:
        """Return the items that have a trigger with one of these values."""
        return self._triggered(kind, values, self.shows("item"), most)

    def _triggered(self, kind: str, values: list[str], among: str, most: int) -> list[Item]:
        condition = f"kind = ? AND value IN ({','.join('?' * len(values))}) AND {among}"
        rows = f"SELECT item FROM triggers WHERE {condition} ORDER BY item DESC LIMIT {most}"
        return self._items(f"i.row IN ({rows})", kind, *values)

    def trigger_values(self, kind: str, within: str | None = None) -> list[str]:
        """Return the values of one kind of trigger: all, or those that a text holds."""
        statement = (
            "SELECT DISTINCT value FROM triggers WHERE kind = ?1 AND item > 0 AND (?2 IS NULL OR instr(?2, value))"
        )
        return [value for (value,) in self.connection.execute(statement, (kind, within))]

    def values_of_triggers(self, kind: str, items: Iterable[Item]) -> dict[int, list[str]]:
        """Return the values of these items' triggers of one kind, by row."""
        rows = ",".join(str(item.row) for item in items)
        statement = f"SELECT item, value FROM triggers INDEXED BY triggers_by_item WHERE item IN ({rows}) AND kind = ?"
        found: dict[int, list[str]] = {}
        for row, value in self.connection.execute(statement, (kind,)) if rows else ():
            found.setdefault(row, []).append(value)
        return found

    def is_retired(self, item: Item) -> bool:
        return bool(self._retirers_of(item))

    def _retirers_of(self, item: Item) -> list[Item]:
        return self.retirers_of([item.id], item.package)

    def retirers_of(self, ids: list[str], package: str) -> list[Item]:
        """Return what retires these lessons of a package. A successor may be in any log, shown or not.

        A line that only forgets one counts in its own log, as a package that began as a copy has the same ids.
        """
        found = (self if self.has_every_log else self.of(None)).triggered_by(RETIRED_ID, ids)
        return [item for item in found if item.package == package or item.id not in ids]

    def retired_ids(self, package: str) -> set[str]:
        """Return the ids that are retired for a package's log, by the same rule."""
        statement = f"""
            SELECT t.value FROM triggers t JOIN items i ON i.row = t.item JOIN entries e ON e.row = i.row >> {ITEM_BITS}
            WHERE t.kind = ? AND t.item > 0 AND (e.package = ? OR i.id != t.value)"""
        return {name for (name,) in self.connection.execute(statement, (RETIRED_ID, package))}

    def replaced_ids(self) -> list[tuple[str, str]]:
        """Return each id that a lesson of any log replaces, with that log's package."""
        statement = f"""
            SELECT DISTINCT t.value, e.package
            FROM triggers t JOIN items i ON i.row = t.item JOIN entries e ON e.row = i.row >> {ITEM_BITS}
            WHERE t.kind = ? AND t.item > 0 AND i.id != t.value"""
        return sorted(self.connection.execute(statement, (RETIRED_ID,)))

    def in_force_for(self, item: Item) -> list[Item]:
        """Return a lesson itself or, if it is retired, its successors, newest first. Two branches may each give one."""
        in_force, seen, unvisited = [], {item.id}, [item]
        while unvisited:
            lesson = unvisited.pop()
            retirers = self._retirers_of(lesson)
            if not retirers:
                in_force.append(lesson)
            unvisited += (other for other in retirers if other.id not in seen)
            seen.update(other.id for other in retirers)
        return in_force

    def rows_with_term(self, term: str, part: str, most: int) -> list[int]:
        """Return the rows of the items that have a term in their "text", "cue" or "context"."""
        table, query = ("item_terms", f'"{term}"') if part == "text" else ("lesson_terms", f'{part}: "{term}"')
        return self._rows_matching(table, query, most)

    def rows_with_start(self, letters: str, most: int) -> list[int]:
        """Return the rows of the items whose text has a term that starts with these letters."""
        return self._rows_matching("item_terms", f'"{letters}"*', most)

    def _rows_matching(self, table: str, query: str, most: int) -> list[int]:
        rows: list[int] = []
        for part in self._parts("rowid"):
            statement = f"SELECT rowid FROM {table} WHERE {table} MATCH ? AND {part} LIMIT {most - len(rows)}"
            rows += (row for (row,) in self.connection.execute(statement, (query,)))
        return rows

    def _items(self, condition: str, *values: object) -> list[Item]:
        """Return items, the oldest first."""
        statement = f"""
            SELECT i.id, i.kind, i.text, i.lead, i.line, i.cites, i.retires,
                   e.id, e.date, e.branch, e.kind IN ('', '{HAND_WRITTEN}'), e.source, e.path, i.row, e.age, e.package
            FROM items i JOIN entries e ON e.row = i.row >> {ITEM_BITS}
            WHERE {condition} AND {self._entries_in_view} ORDER BY e.age, i.row"""
        return list(map(_item, self.connection.execute(statement, values)))

    @property
    def _entries_in_view(self) -> str:
        # With the plus, SQLite looks rows up by the query's own condition.
        return f"e.age >= {self._least_age}" + ("" if self.has_every_log else f" AND {self.shows('+i.row')}")


class SourceIndex(Index):
    """The lessons from beside the log. It sees the log only for what retires or succeeds them."""

    @cached_property
    def size(self) -> int:
        return int(self.connection.execute("SELECT count(*) FROM items WHERE row < 0").fetchone()[0])

    @property
    def problems(self) -> list[str]:
        """What could not be read, and why."""
        return [text for (row,) in self.connection.execute("SELECT problems FROM sources") for text in json.loads(row)]

    def items_with_id(self, start: str) -> list[Item]:
        return [item for item in super().items_with_id(start) if item.source != LOG]

    def standing(self, items: Iterable[Item]) -> list[Item]:
        """Return the items with successors in place of retired ones, each once, and none that the log has itself."""
        in_force = (lesson for item in items for lesson in self.in_force_for(item))
        found: dict[str, Item] = {}
        for item in (each for lesson in in_force for each in (*self._taking_back(lesson), lesson)):
            is_in_log = self.connection.execute("SELECT 1 FROM items WHERE id = ? AND row > 0", (item.id,)).fetchone()
            if not is_in_log and not any(_is_copy(item, other) for other in found.values()):
                found.setdefault(item.id, item)
        return list(found.values())

    def _taking_back(self, item: Item) -> list[Item]:
        """Return the later commits that seem to undo one. They go before it, as a hint may have room for one only."""
        if item.source != COMMIT:
            return []
        undoing = self.triggered_by(TAKEN_BACK, [item.path, *own_pull_request(item.text.partition(" — ")[0])])
        return [commit for commit in reversed(undoing) if not self.is_retired(commit)]

    def paths_of(self, source: str) -> list[str]:
        """Return the path of each of a source's lessons, once for each id."""
        statement = f"""
            SELECT e.path, max(e.row) FROM entries e JOIN items i ON i.row = e.row << {ITEM_BITS}
            WHERE e.source = ? GROUP BY i.id ORDER BY 2 DESC"""
        return [path for path, _ in self.connection.execute(statement, (source,))]

    def newest(self, kind: str, most: int) -> list[Item]:
        rows = f"""
            SELECT i.row FROM items i JOIN entries e ON e.row = i.row >> {ITEM_BITS}
            WHERE i.row < 0 AND i.kind = ? ORDER BY e.age DESC LIMIT {most}"""
        return self._items(f"i.row IN ({rows})", kind)[::-1]

    def items_of_unit(self, source: str, key: str) -> list[Item]:
        rows = f"SELECT row << {ITEM_BITS} FROM entries WHERE source = ? AND content = ?"
        return self._items(f"i.row IN ({rows})", source, key)

    def triggered_by(self, kind: str, values: list[str], most: int = _MOST_TRIGGERED_SOURCES) -> list[Item]:
        return self._triggered(kind, values, "item < 0", most)

    def _retirers_of(self, item: Item) -> list[Item]:
        # A revert names a hash, whole or cut short. So the same work stands again once it is picked anew.
        hashes = [item.path[:length] for length in range(7, len(item.path) + 1)] if item.source == COMMIT else []
        return self._triggered(RETIRED_ID, [item.id, *hashes], "1", _MOST_TRIGGERED_SOURCES)

    def rows_with_term(self, term: str, part: str, most: int) -> list[int]:
        return self._matching(f'{part}: "{term}"', most)

    def rows_with_start(self, letters: str, most: int) -> list[int]:
        return self._matching(f'text: "{letters}"*', most)

    def rows_with_phrase(self, phrase: str, is_start: bool, column: str = "") -> list[int]:
        """Return the rows of all items that have these terms in a row: in one column, or in any."""
        query = f'"{phrase}"*' if is_start else f'"{phrase}"'
        return self._matching(f"{column}: {query}" if column else query, -1)

    def terms_at(self, rows: Iterable[int]) -> dict[int, dict[str, str]]:
        """Return the terms of each of these items, by column."""
        statement = f"SELECT rowid, * FROM source_terms WHERE rowid IN ({','.join(map(str, rows))})"
        found = self.connection.execute(statement)
        names = [column[0] for column in found.description[1:]]
        return {row: dict(zip(names, texts, strict=True)) for row, *texts in found}

    def _matching(self, query: str, most: int) -> list[int]:
        statement = f"SELECT rowid FROM source_terms WHERE source_terms MATCH ? ORDER BY rowid DESC LIMIT {most}"
        return [row for (row,) in self.connection.execute(statement, (query,))]

    @property
    def _entries_in_view(self) -> str:
        return "1"


def _is_copy(one: Item, other: Item) -> bool:
    are_alike = one.source == other.source == COMMIT and one.kind == other.kind and one.text[-20:] == other.text[-20:]
    return are_alike and says_the_same(one.text, other.text)


def _item(row: tuple[Any, ...]) -> Item:
    item = Item._make(row)
    cites, retires = row[5:7]
    return item._replace(cites=tuple(cites.splitlines()), retires=tuple(retires.splitlines()))
