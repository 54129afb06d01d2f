"""Brings the index up to date with the logs, all at once or a piece at a time."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename
from typing import NamedTuple

from handoff import progress
from handoff.formats.clauses import clauses_of
from handoff.formats.entry import Entry
from handoff.formats.entry_items import changed_files, items_of
from handoff.formats.guards import guards_of, telltales_of
from handoff.formats.item import TITLE, TRIED_AND_DECIDED, Item
from handoff.formats.span import Span
from handoff.memory import index
from handoff.memory.index import ITEM_BITS, PIECE_BYTES, Index, IndexedEntry, item_rows_of
from handoff.memory.indexed_logs import IndexedLog, indexed_logs
from handoff.memory.memory import Memory
from handoff.repo.repo import INDEX_PREFIX, Repo
from handoff.text.dates import timestamp_of
from handoff.text.file_names import names_in
from handoff.text.terms import terms

_WORDS = "content='', tokenize='porter unicode61'"
_SCHEMA = (
    f"CREATE TABLE logs (package PRIMARY KEY, {', '.join(IndexedLog._fields[1:])})",
    f"CREATE TABLE entries (row INTEGER PRIMARY KEY, {', '.join(IndexedEntry._fields[1:])})",
    "CREATE INDEX entries_by_age ON entries (age)",
    "CREATE INDEX entries_by_content ON entries (source, content)",
    "CREATE TABLE sources (name PRIMARY KEY, is_complete, stamps, problems)",
    "CREATE TABLE items (row INTEGER PRIMARY KEY, id, kind, text, lead, line, cites, retires)",
    "CREATE INDEX items_by_id ON items (id)",
    "CREATE TABLE triggers (kind, value, item, PRIMARY KEY (kind, value, item)) WITHOUT ROWID",
    "CREATE INDEX triggers_by_item ON triggers (item)",
    f"CREATE VIRTUAL TABLE entry_terms USING fts5(terms, {_WORDS})",
    f"CREATE VIRTUAL TABLE item_terms USING fts5(terms, {_WORDS})",
    f"CREATE VIRTUAL TABLE lesson_terms USING fts5(cue, context, {_WORDS})",
    # Apart, as BM25 and a term's rarity go by all rows of a table.
    "CREATE VIRTUAL TABLE source_terms USING fts5(text, cue, context, rest, tokenize='porter unicode61')",
)
MOST_FILES_AS_CONTEXT = 8
# What sets up a guard, or may retire one. Each starts with plain letters, which makes the search fast.
_BEARS_ON_GUARDS = (rb"uard[*_ ]{0,3}(?::|\xef\xbc\x9a)", rb"eplaces[*_ ]{0,3}(?:[:=]|\xef\xbc\x9a)", rb"forget=")


class _Wanted(NamedTuple):
    span: Span
    age: int
    from_bottom: int


def sync(connection: sqlite3.Connection, memory: Memory, stamps: dict[str, str], most_bytes: float) -> None:
    """Bring each log up to date whose stamp has changed, or that is not whole yet.

    The memory's own log and those above it each get `most_bytes` of new entries. All others share as much again.
    """
    indexed, nearest = indexed_logs(connection), memory.repo.packages.above(memory.package)
    shared_bytes = most_bytes
    for package in dict.fromkeys([*nearest, *stamps]):
        room, known = most_bytes if package in nearest else shared_bytes, indexed.get(package)
        if known is None or known.stamp != stamps[package] or (room > 0 and not known.is_complete):
            used = _sync_log(connection, memory, package, stamps[package], room)
            shared_bytes -= 0 if package in nearest else used
    for package in indexed.keys() - stamps.keys():
        _empty_log(connection, memory.repo, package)
        connection.execute("DELETE FROM logs WHERE package = ?", (package,))
        connection.commit()


def _sync_log(connection: sqlite3.Connection, memory: Memory, package: str, stamp: str, most_bytes: float) -> int:
    """Index a log, and return how many bytes that added. Another memory's that is missing or broken counts as empty."""
    problems: list[str] = []
    if found := memory.read_each([package], _wanted, problems.append):
        return _sync_entries(connection, memory.of(package), found[0], most_bytes)
    log = _empty_log(connection, memory.repo, package)
    _finish(connection, IndexedLog(package, log.number, stamp, problem="".join(problems)))
    return 0


def _sync_entries(connection: sqlite3.Connection, memory: Memory, wanted: dict[str, _Wanted], most_bytes: float) -> int:
    """Remove the entries that have left the log, and add new ones, newest first, up to `most_bytes` of them.

    Those that bear on guards are added in any case.
    """
    log, entries = memory.log, len(wanted)
    recent = _newest(list(wanted.values()), PIECE_BYTES)
    before = _begin(connection, memory.repo, memory.package)
    items = before.items - _remove_unwanted(connection, before, wanted)
    missing = list(wanted.values())
    newest = _newest(missing, most_bytes)
    taken = _bearing_on_guards(memory, missing[: len(missing) - len(newest)]) + newest
    for new in progress.counted(f"Indexing {memory.package or 'the log'}", taken):
        items += _add(connection, before, log.read(new.span).redacted(), log.fingerprint(new.span), new)
    after = before._replace(
        stamp=memory.log_stamp,
        is_complete=len(taken) == len(missing),
        entries=entries - len(missing) + len(taken),
        items=items,
        lines=log.total_lines,
        recent_age=recent[0].age if len(recent) < entries else 0,
        problem="",
    )
    _finish(connection, after)
    return sum(new.span.end - new.span.start for new in taken)


def _begin(connection: sqlite3.Connection, repo: Repo, package: str) -> IndexedLog:
    """Take the index's lock, and return what it has of a log."""
    connection.execute("BEGIN IMMEDIATE")
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'logs'").fetchone():
        _start(connection, repo)
    if row := connection.execute("SELECT * FROM logs WHERE package = ?", (package,)).fetchone():
        return IndexedLog._make(row)
    (last,) = connection.execute("SELECT coalesce(max(number), 0) FROM logs").fetchone()
    return IndexedLog(package, last + 1 if package else 0)


def _finish(connection: sqlite3.Connection, log: IndexedLog) -> None:
    connection.execute(f"INSERT OR REPLACE INTO logs VALUES ({', '.join('?' * len(log))})", log)
    connection.commit()


def _empty_log(connection: sqlite3.Connection, repo: Repo, package: str) -> IndexedLog:
    """Take the index's lock, and remove all of a log's entries."""
    log = _begin(connection, repo, package)
    _remove_unwanted(connection, log, {})
    return log


def _remove_unwanted(connection: sqlite3.Connection, log: IndexedLog, wanted: dict[str, _Wanted]) -> int:
    """Remove the entries that are not wanted, and return how many items they had. The others leave `wanted`."""
    statement = "SELECT content, row, age, from_bottom FROM entries WHERE row BETWEEN ? AND ?"
    removed = 0
    for content, row, *position in connection.execute(statement, (log.entry_rows[0], log.entry_rows[-1])).fetchall():
        if (known := wanted.pop(content, None)) is None:
            removed += _remove(connection, row)
        elif [known.age, known.from_bottom] != position:
            update = "UPDATE entries SET age = ?, from_bottom = ? WHERE row = ?"
            connection.execute(update, (known.age, known.from_bottom, row))
    return removed


def _start(connection: sqlite3.Connection, repo: Repo) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    for name in repo.memory_state.names(INDEX_PREFIX):
        if not name.startswith(repo.database.name):  # another version's
            with suppress(OSError):
                repo.memory_state.delete(name)


def _wanted(memory: Memory) -> dict[str, _Wanted]:
    """Return what the index should hold, oldest first, by a hash of each entry."""
    log = memory.log
    loose = [(span, None) for span in log.loose]
    entries = [(span, span.date) for span in reversed(log.newest_first)]
    wanted, age, bottom = {}, -1, log.total_lines
    for span, date in [*loose, *entries]:
        age = max(age + 1, int(timestamp_of(date)))
        wanted[log.fingerprint(span)] = _Wanted(span, age, bottom - log.lines[span.start])
    return wanted


def _newest(oldest_first: list[_Wanted], most_bytes: float) -> list[_Wanted]:
    start = len(oldest_first)
    while start and most_bytes > 0:
        start -= 1
        most_bytes -= oldest_first[start].span.end - oldest_first[start].span.start
    return oldest_first[start:]


def _bearing_on_guards(memory: Memory, entries: list[_Wanted]) -> list[_Wanted]:
    data, signs = memory.log.data, list(map(re.compile, _BEARS_ON_GUARDS))
    # One package's line may retire another's guard.
    if not entries or not (memory.repo.packages or signs[0].search(data)):
        return []
    return [entry for entry in entries if any(sign.search(data, entry.span.start, entry.span.end) for sign in signs)]


def _add(connection: sqlite3.Connection, log: IndexedLog, entry: Entry, content: str, place: _Wanted) -> int:
    """Index an entry, and return how many items it has."""
    agent, author, branch, _ = entry.byline
    values = (content, entry.id, entry.date, entry.title, agent, author, branch, entry.metadata.kind)
    rows, statement = log.entry_rows, "SELECT max(row) FROM entries WHERE row BETWEEN ? AND ?"
    (last,) = connection.execute(statement, (rows[0], rows[-1])).fetchone()
    row = last + 1 if last else rows[0]
    indexed = IndexedEntry(row, *values, place.age, place.from_bottom)
    insert_entry(connection, indexed._replace(author_key=entry.metadata.author, package=log.package))
    items = [item._replace(row=at) for at, item in zip(item_rows_of(row), items_of(entry), strict=False)]
    insert_items(connection, items)
    connection.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?)", _triggers(items))
    _write_terms(connection, items, f"{agent} {author}", command=None)
    return len(items)


def insert_entry(connection: sqlite3.Connection, entry: IndexedEntry) -> None:
    connection.execute(f"INSERT INTO entries VALUES ({', '.join('?' * len(entry))})", entry)


def insert_items(connection: sqlite3.Connection, items: list[Item]) -> None:
    connection.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(_item_row, items))


def _item_row(item: Item) -> tuple[object, ...]:
    return item.row, item.id, item.kind, item.text, item.lead, item.line, "\n".join(item.cites), "\n".join(item.retires)


def _remove(connection: sqlite3.Connection, row: int) -> int:
    """Remove an entry, and return how many items it had."""
    view = Index(connection, {})
    (entry,), items = view.entries([row]), view.items_in(row)
    # A table without content must be told the terms to take out.
    _write_terms(connection, items, f"{entry.agent} {entry.author}", command="delete")
    connection.execute("DELETE FROM triggers WHERE item BETWEEN ? AND ?", (items[0].row, items[-1].row))
    connection.execute("DELETE FROM items WHERE row BETWEEN ? AND ?", (items[0].row, items[-1].row))
    connection.execute("DELETE FROM entries WHERE row = ?", (row,))
    return len(items)


def _write_terms(connection: sqlite3.Connection, items: list[Item], byline: str, command: str | None) -> None:
    """Add the terms of an entry's items to the three tables of words, or with a command take them out."""
    texts = {item.row: joined_terms(item.text) for item in items}
    file_names = (basename(path).partition(".")[0] for path in changed_files(items)[:MOST_FILES_AS_CONTEXT])
    context = joined_terms(" ".join([items[0].text, *file_names]))
    connection.execute(
        "INSERT INTO entry_terms (entry_terms, rowid, terms) VALUES (?, ?, ?)",
        (command, items[0].row >> ITEM_BITS, " ".join([*texts.values(), joined_terms(byline)])),
    )
    connection.executemany(
        "INSERT INTO item_terms (item_terms, rowid, terms) VALUES (?, ?, ?)",
        ((command, row, text) for row, text in texts.items()),
    )
    lessons = (item for item in items if item.may_be_a_lesson and item.kind != TITLE)
    connection.executemany(
        "INSERT INTO lesson_terms (lesson_terms, rowid, cue, context) VALUES (?, ?, ?, ?)",
        ((command, item.row, joined_terms(clauses_of(item.text).when), context) for item in lessons),
    )


def joined_terms(text: str) -> str:
    return " ".join(terms(text))


def _triggers(items: list[Item]) -> Iterator[tuple[str, str, int]]:
    """Yield what brings each of an entry's items back. A new kind of trigger starts here."""
    changed = changed_files(items)
    for item in items:
        yield from ((index.RETIRED_ID, name, item.row) for name in item.retires)
        yield from ((index.CITED_PATH, path, item.row) for path in item.cites)
        if item.may_be_a_lesson:
            yield from ((index.LITERAL, text.casefold(), item.row) for text in clauses_of(item.text).literals)
        yield from ((index.GUARD, "\n".join(telltales_of(guard)), item.row) for guard in guards_of(item))
        if item.kind in TRIED_AND_DECIDED:
            yield from ((index.FILE_NAME, name, item.row) for name in names_in(item.text))
            # What an entry only keeps from a handoff is not about the files of that session.
            is_kept = item.is_hand_written and not items[0].is_hand_written
            yield from ((index.CHANGED_PATH, path, item.row) for path in changed if not is_kept)
