"""The keyword index of the log: whole entries, and passages of two lines."""

import re
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from handoff import __version__
from handoff.formats.entry import LEADS, Entry, Section, parse_byline
from handoff.memory.memory import Memory
from handoff.search.database import Progress
from handoff.text import markdown
from handoff.text.terms import terms

# A passage's row number is its entry's, shifted by this, plus its own place in the entry.
PASSAGE_BITS = 20
_LONGEST_LINE = 600
# Out of its section, a dead end or a plan would read like something that was done.
_LEADS = LEADS | {Section.NEXT: "Next: ", Section.CLOSED: "Closed: "}
# Positions are counted from the bottom of the log, so that a new entry changes no other row.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS state (stamp, entries, passages, lines, conflict)",
    """CREATE TABLE IF NOT EXISTS entries (
        row INTEGER PRIMARY KEY, content, id, date, title, agent, branch, kind, age, from_bottom)""",
    "CREATE TABLE IF NOT EXISTS sources (row INTEGER PRIMARY KEY, passages, source)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS whole USING fts5(terms, content='', tokenize='porter unicode61')",
    "CREATE VIRTUAL TABLE IF NOT EXISTS passage USING fts5(terms, content='', tokenize='porter unicode61')",
)
FILE_NAME = f"index-{__version__}-2.sqlite"


class IndexState(NamedTuple):
    stamp: str
    entries: int
    passages: int
    lines: int
    conflict: int


class Indexed(NamedTuple):
    row: int
    content: str
    id: str
    date: str | None
    title: str
    agent: str
    branch: str
    kind: str
    age: int  # 0 for the oldest
    from_bottom: int


def searchable_lines(title: str, source: str) -> list[str]:
    """Return the title and the lines that say something, hidden comments still in. A long line comes in pieces."""
    first, _, rest = source.partition("\n")
    is_ours = markdown.HIDDEN.match(rest.lstrip("\n").partition("\n")[0])
    lines = [title if first.startswith("#") else first]
    for section in Entry("", source=source).sections:
        is_known = is_ours and section.name in list(Section)
        lead = _LEADS.get(section.name, "") if is_known else ""
        for line in section.text.split("\n")[bool(is_known or not section.name) :]:
            is_byline = is_ours and line.startswith(("Agent: ", "Author: "))
            if is_byline or not line.strip("-`| \t") or markdown.HIDDEN.match(line):
                continue
            line = lead + line[2:] if lead and line.startswith("- ") else line
            if len(line) > _LONGEST_LINE and "<!-- handoff" not in line:
                lines += re.findall(rf".{{1,{_LONGEST_LINE}}}(?:[.。!?]\s|\s|$)|.{{1,{_LONGEST_LINE}}}", line)
            else:
                lines.append(line)
    return lines[: 1 << PASSAGE_BITS]


def _term_rows(title: str, source: str) -> tuple[str, list[str]]:
    lines = [" ".join(terms(markdown.without_hidden(line))) for line in searchable_lines(title, source)]
    lines[0] += " " + " ".join(terms(" ".join(parse_byline(source)[:2])))
    return " ".join(lines), [" ".join(lines[at : at + 2]) for at in range(max(len(lines) - 1, 1))]


def synchronized(connection: sqlite3.Connection, memory: Memory, progress: Progress) -> IndexState:
    """Bring the index up to date, and leave a read transaction open so that it stays so."""
    connection.execute("BEGIN")
    state = _state(connection)
    if state and state.stamp == memory.version:
        return state
    connection.execute("COMMIT")
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("BEGIN IMMEDIATE")
    for statement in _SCHEMA:
        connection.execute(statement)
    state = _update(connection, memory, progress)
    connection.execute("COMMIT")
    connection.execute("BEGIN")
    return _state(connection) or state


def _state(connection: sqlite3.Connection) -> IndexState | None:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
        return None
    row = connection.execute("SELECT * FROM state").fetchone()
    return IndexState(*row) if row else None


def _update(connection: sqlite3.Connection, memory: Memory, progress: Progress) -> IndexState:
    log, total_lines = memory.log, memory.lines().total
    known = {row[0]: row[1:] for row in connection.execute("SELECT content, row, age, from_bottom FROM entries")}
    new, moved = [], []
    for age, entry in enumerate(reversed(log.newest_first)):
        content, position = log.fingerprint(entry), (age, total_lines - log.lines[entry.start])
        if content not in known:
            new.append((content, entry, position))
        elif (old := known.pop(content))[1:] != position:
            moved.append((*position, old[0]))
    connection.executemany("UPDATE entries SET age = ?, from_bottom = ? WHERE row = ?", moved)
    for row, *_ in known.values():
        _remove(connection, row)
    for done, (content, entry, position) in enumerate(new, 1):
        _add(connection, content, log.read(entry).redacted(), position)
        progress("Indexing the log", done, len(new))
    passages = connection.execute("SELECT total(passages) FROM sources").fetchone()[0]
    state = IndexState(memory.version, len(log.spans), int(passages), lines=total_lines, conflict=memory.log_conflict())
    connection.execute("DELETE FROM state")
    connection.execute("INSERT INTO state VALUES (?, ?, ?, ?, ?)", state)
    return state


def _add(connection: sqlite3.Connection, content: str, entry: Entry, position: tuple[int, int]) -> None:
    fields = entry._asdict() | entry.byline._asdict() | {"content": content, "kind": entry.kind}
    fields["age"], fields["from_bottom"] = position
    values = ", ".join(f":{name}" for name in Indexed._fields[1:])
    row = connection.execute(f"INSERT INTO entries VALUES (NULL, {values})", fields).lastrowid or 0
    whole, passages = _term_rows(entry.title, entry.source)
    connection.execute("INSERT INTO sources VALUES (?, ?, ?)", (row, len(passages), entry.source))
    connection.execute("INSERT INTO whole (rowid, terms) VALUES (?, ?)", (row, whole))
    connection.executemany("INSERT INTO passage (rowid, terms) VALUES (?, ?)", enumerate(passages, row << PASSAGE_BITS))


def _remove(connection: sqlite3.Connection, row: int) -> None:
    """Remove an entry. A table without content forgets a row only when told the terms that it held."""
    whole, passages = _term_rows(entries_at(connection, [row])[0].title, source_of(connection, row))
    connection.execute("INSERT INTO whole (whole, rowid, terms) VALUES ('delete', ?, ?)", (row, whole))
    deletion = "INSERT INTO passage (passage, rowid, terms) VALUES ('delete', ?, ?)"
    connection.executemany(deletion, enumerate(passages, row << PASSAGE_BITS))
    connection.execute("DELETE FROM entries WHERE row = ?", (row,))
    connection.execute("DELETE FROM sources WHERE row = ?", (row,))


def entries_at(connection: sqlite3.Connection, rows: Iterable[int] | None = None) -> list[Indexed]:
    """Return those with these row numbers, or all."""
    where = "" if rows is None else f" WHERE row IN ({','.join(map(str, rows))})"
    return list(map(Indexed._make, connection.execute("SELECT * FROM entries" + where)))


def source_of(connection: sqlite3.Connection, row: int) -> str:
    return str(connection.execute("SELECT source FROM sources WHERE row = ?", (row,)).fetchone()[0])
