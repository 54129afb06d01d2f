"""The guards that are in force."""

import os
import posixpath
from collections.abc import Callable, Sequence
from typing import NamedTuple

from handoff.formats.clauses import Guard, clauses_of
from handoff.formats.guards import guards_of, place_of
from handoff.formats.item import FACT, Item
from handoff.memory.current_index import read_index
from handoff.memory.index import GUARD, PIECE_BYTES, Index
from handoff.memory.layout import Layout
from handoff.repo.repo import Repo
from handoff.text.ids import digest
from handoff.text.strings import clip

_VALUES_A_QUERY = 500
_ALL = -1


class LessonGuard(NamedTuple):
    guard: Guard  # with its place from the root
    lesson: Item

    @property
    def reason(self) -> str:
        return clauses_of(self.lesson.text).claim

    @property
    def key(self) -> str:
        """Stands for it in a session's file, which must hold no text of a private memory."""
        return digest(f"{self.lesson.id} {self.guard.label}", 12)


def guards_in_force(
    repo: Repo, layout: Layout, is_wanted: Callable[[str], bool] = bool, files: Sequence[str] = ()
) -> list[LessonGuard]:
    """Return the guards of a memory, and of those that the `files` are in, newest first.

    `is_wanted` can pick lessons by the values of their triggers.
    """

    def read(index: Index) -> list[LessonGuard]:
        values = list(filter(is_wanted, index.trigger_values(GUARD)))
        items = {
            item
            for start in range(0, len(values), _VALUES_A_QUERY)
            for item in index.triggered_by(GUARD, values[start : start + _VALUES_A_QUERY], _ALL)
        }
        standing = [item for item in items if not _is_retired(index, item, items)]
        standing.sort(key=lambda item: (item.age, item.row), reverse=True)
        found = (
            LessonGuard(from_root(repo, guard, item.package), item) for item in standing for guard in guards_of(item)
        )
        return list({guarded.key: guarded for guarded in found}.values())

    return read_index(repo, layout, read, PIECE_BYTES, only_guards=True, files=files)


def from_root(repo: Repo, guard: Guard, package: str) -> Guard:
    """Return a guard of a package's log with its place from the root. That place is always in the package."""
    if not package or not guard.path:
        return guard
    inside = posixpath.normpath(f"{package}/{place_of(guard)}")
    # People also type the path from the root. But a package may hold a folder of its own name, as in api/api.
    if f"{place_of(guard)}/".startswith(f"{package}/") and not os.path.lexists(repo.root / inside):
        return guard
    return guard._replace(path=inside)


def missing_place(repo: Repo, guard: Guard, package: str) -> str:
    """Return what to say of a guard whose place, from the root, does not exist, or nothing."""
    place = place_of(guard)
    if not guard.path or os.path.lexists(repo.root / place):
        return ""
    rule = "a place is a path from the root"
    if package:
        rule = f"a guard for files outside {package} belongs in the root's log"
    return f"guards {clip(place, 120)}, which is not there yet; {rule}"


def _is_retired(index: Index, item: Item, others: set[Item]) -> bool:
    """A fact that two branches stated has two ids, and retiring either one retires both."""
    alike = (other for other in others if other.kind == item.kind == FACT and other.text == item.text)
    twins = [other.id for other in alike if other.package == item.package]
    retirers = index.retirers_of([item.id, *twins], item.package)
    return any(item.id in retirer.retires or retirer.is_later_than(item) for retirer in retirers)
