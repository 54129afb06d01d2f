"""Slow results, kept in the index's file. Deleting one changes no answer."""

import json
import sqlite3
from collections.abc import Callable
from types import GenericAlias
from typing import Any, Generic, TypeVar

from handoff.repo.database import PATIENCE_SECONDS, is_locked
from handoff.repo.repo import Repo
from handoff.repo.typed_json import from_json
from handoff.text.ids import checksum

T = TypeVar("T")


class Memo(Generic[T]):
    """One value, made of named tuples, lists, dicts and plain values, under a key that stands for its inputs."""

    def __init__(self, name: str, kind: type[T] | GenericAlias) -> None:
        self._name = name
        self._kind: Any = kind

    def of(self, package: str) -> "Memo[T]":
        """Return the same memo for one package, so that each memory has a value of its own."""
        return Memo(f"{self._name} {package}", self._kind) if package else self

    def get(self, repo: Repo, key: str, compute: Callable[[], T]) -> T:
        """Return the value for `key`, computing and keeping it if need be."""
        value = self.peek(repo, key)
        if value is None:
            value = compute()
            self.put(repo, key, value)
        return value

    def peek(self, repo: Repo, key: str) -> T | None:
        def read(connection: sqlite3.Connection) -> T | None:
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'memo'").fetchone():
                return None
            statement = "SELECT value FROM memo WHERE name = ? AND label = ?"
            row = connection.execute(statement, (self._name, self._label(key))).fetchone()
            try:
                return from_json(self._kind, json.loads(row[0])) if row else None
            except (ValueError, TypeError, AttributeError) as error:
                raise sqlite3.DatabaseError(f"the memo {self._name} is damaged") from error

        return repo.database.run(read)

    def put(self, repo: Repo, key: str, value: T) -> None:
        """Keep a value, unless another process is writing: that is not worth waiting for."""
        row = (self._name, self._label(key), json.dumps(value, separators=(",", ":")))

        def write(connection: sqlite3.Connection) -> None:
            connection.execute("PRAGMA busy_timeout = 0")
            try:
                connection.execute("CREATE TABLE IF NOT EXISTS memo (name PRIMARY KEY, label, value)")
                connection.execute("INSERT OR REPLACE INTO memo VALUES (?, ?, ?)", row)
            except sqlite3.OperationalError as error:
                if not is_locked(error):
                    raise
            connection.execute(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000:.0f}")

        repo.database.run(write)

    def _label(self, key: str) -> str:
        # With the fields' names in it, a value that was kept with other fields is never read.
        return checksum(_shape(self._kind) + key)


def _shape(kind: Any) -> str:
    if hasattr(kind, "_fields"):
        return "(" + ",".join(f"{name}:{_shape(inner)}" for name, inner in kind.__annotations__.items()) + ")"
    return getattr(kind, "__name__", "") + "".join(map(_shape, getattr(kind, "__args__", ())))
