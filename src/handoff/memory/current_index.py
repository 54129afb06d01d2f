"""Opens the index for a reader, and first brings it up to date. While nothing has changed, that takes only stamps."""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from math import inf
from typing import TYPE_CHECKING, TypeVar

from handoff.formats.item import SOURCES
from handoff.memory.index import PIECE_BYTES, Index
from handoff.memory.indexed_logs import IndexedLog, indexed_logs
from handoff.memory.layout import Layout, layout_of, log_stamps
from handoff.repo.files import stamp_of
from handoff.repo.packages import ROOT
from handoff.repo.repo import Repo

if TYPE_CHECKING:
    from handoff.memory.memory import Memory

T = TypeVar("T")


def read_index(
    repo: Repo,
    layout: Layout,
    use: Callable[[Index], T],
    most_bytes: float = inf,
    memory: "Memory | None" = None,
    with_sources: bool = False,
    only_guards: bool = False,
    files: Sequence[str] = (),
) -> T:
    """Bring the index up to date, by at most `most_bytes` of new text, and run `use` on it.

    At the root it shows every log. In a package it shows those at or above that package, or above one of the `files`.
    The other sources are brought up to date only `with_sources`, by as much again, once the logs are whole.
    Guards are indexed first, so a reader of `only_guards` adds nothing to an index that is current but incomplete.
    """
    stamps = memory.log_stamps | {memory.package: memory.log_stamp} if memory else log_stamps(repo)
    above = [package for path in (layout.package, *files) for package in repo.packages.above(path)]

    def read(connection: sqlite3.Connection) -> T:
        if connection.in_transaction:  # within another reader, which has brought it up to date
            return use(Index(connection, indexed_logs(connection), above if layout.package else None))
        connection.execute("BEGIN")
        logs = indexed_logs(connection)
        if not _is_current(logs, stamps, only_guards):
            logs = _sync_logs(connection, memory or _opened(repo, layout), stamps, most_bytes)
        is_whole = with_sources and all(log.is_complete for log in logs.values())
        if is_whole and (stale := _stale_sources(connection, repo, most_bytes == inf)):
            _sync_sources(connection, memory or _opened(repo, layout), stale, most_bytes)
            logs = indexed_logs(connection)
        return use(Index(connection, logs, above if layout.package else None))

    return repo.database.run(read)


def replaced_from_elsewhere(repo: Repo, package: str) -> list[str]:
    """Return the ids that lines in the other memories' logs replace."""
    if not repo.packages:
        return []
    replaced = repo.once("replaced ids", lambda: _replaced_ids(repo))  # it may be asked for each of hundreds
    return [name for name, place in replaced if place != package]


def _replaced_ids(repo: Repo) -> list[tuple[str, str]]:
    return read_index(repo, layout_of(repo, ROOT), Index.replaced_ids, PIECE_BYTES, only_guards=True)


def _is_current(logs: dict[str, IndexedLog], stamps: dict[str, str], may_be_incomplete: bool) -> bool:
    return stamps == {package: log.stamp for package, log in logs.items()} and (
        may_be_incomplete or all(log.is_complete for log in logs.values())
    )


def _stale_sources(connection: sqlite3.Connection, repo: Repo, retries: bool) -> list[str]:
    """Return the sources that may have changed, by file stamps alone. With `retries`, also those that had a problem."""
    current = {
        name
        for name, stamps, problems in connection.execute("SELECT name, stamps, problems FROM sources WHERE is_complete")
        if all(stamp_of(os.path.join(repo.root, path)) == stamp for path, stamp in json.loads(stamps).items())
        and not (retries and json.loads(problems))
    }
    return [name for name in SOURCES if name not in current]


# A hook that finds the index current loads nothing that parses the log or another source.


def _opened(repo: Repo, layout: Layout) -> "Memory":
    from handoff.memory.memory import Memory

    return Memory(repo, layout)


def _sync_logs(
    connection: sqlite3.Connection, memory: "Memory", stamps: dict[str, str], most_bytes: float
) -> dict[str, IndexedLog]:
    from handoff.memory.indexing import sync

    connection.commit()
    sync(connection, memory, stamps, most_bytes)
    connection.execute("BEGIN")
    return indexed_logs(connection)


def _sync_sources(connection: sqlite3.Connection, memory: "Memory", names: list[str], most_bytes: float) -> None:
    from handoff.memory.source_indexing import sync_sources

    connection.commit()
    sync_sources(connection, memory, names, most_bytes)
    connection.execute("BEGIN")
