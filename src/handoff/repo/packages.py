"""The folders that have the two files of their own. A package is known by its path, and the root by an empty one."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from handoff.repo.config import HANDOFF_NAME, PENDING_NAME, WORKLOG_NAME
from handoff.repo.git import Git, literal
from handoff.text.ids import checksum

ROOT = ""
FILE_NAMES = (HANDOFF_NAME, WORKLOG_NAME)


class Packages:
    """There may be hundreds, so the disk is asked only about those that matter to a question."""

    def __init__(self, git: Git, listed: Sequence[str]) -> None:
        self._git = git
        self.listed = listed
        self._names = set(listed)
        self._has_files: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.listed)

    def is_present(self, package: str) -> bool:
        """Return whether a package has either of its files on the disk."""
        if package not in self._has_files:
            paths = (f"{self._git.root}/{package}/{name}" for name in FILE_NAMES)
            self._has_files[package] = package == ROOT or any(map(os.path.lexists, paths))
        return self._has_files[package]

    @property
    def present(self) -> list[str]:
        return list(filter(self.is_present, self.listed))

    @cached_property
    def _left_out(self) -> set[str]:
        absent = [f"{package}/{WORKLOG_NAME}" for package in self.listed if not self.is_present(package)]
        return {name.rpartition("/")[0] for name in self._git.left_out_by_sparse_checkout(absent)}

    def exists(self, package: str) -> bool:
        """A package that a sparse checkout leaves out still has its work. That of a deleted one passes upwards."""
        return self.is_present(package) or package in self._left_out

    def above(self, path: str) -> list[str]:
        """Return the packages at or above a path, the nearest first, and then the root."""
        return [*filter(self.exists, self._listed_above(path)), ROOT]

    def _listed_above(self, path: str) -> Iterator[str]:
        while path and self._names:
            if path in self._names:
                yield path
            path = path.rpartition("/")[0]

    def nearest(self, path: str) -> str:
        return self.above(path)[0]

    def below(self, package: str) -> list[str]:
        """Return the packages inside one, or inside the root."""
        inside = (name for name in self.listed if package == ROOT or name.startswith(f"{package}/"))
        return list(filter(self.exists, inside))

    def pathspecs_of(self, package: str) -> list[str]:
        """Return what narrows git to the files whose work belongs to a package. Without packages that is nothing."""
        return literal(filter(None, [package])) + [f":(exclude,literal){name}" for name in self.below(package)]

    def is_memory_file(self, path: str) -> bool:
        """Return whether a path is a package's handoff, its log or one of its pending entries."""
        names = (path.removeprefix(f"{package}/") for package in self._listed_above(path))
        return any(name in FILE_NAMES or name.startswith(f"{PENDING_NAME}/") for name in names)


def package_label(package: str) -> str:
    """Return what a message calls a package or the root."""
    return package or "the root"


def state_name(name: str, package: str) -> str:
    """Return the name of a file in a state folder that each memory has one of."""
    return f"package-{checksum(package)}-{name}" if package else name
