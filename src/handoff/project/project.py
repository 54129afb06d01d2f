"""The repository that a command runs in."""

import os
from datetime import datetime
from functools import cached_property
from pathlib import Path

from handoff.errors import HandoffError
from handoff.project import clock, files
from handoff.project.config import CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME, load_config
from handoff.project.git import Git
from handoff.project.store import Store

_MARKERS = (CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME)


class Project:
    """One look at a repository. It keeps git's answers and the time, so each operation makes its own."""

    def __init__(self, folder: Path, chosen: dict[str, object] | None = None) -> None:
        self.folder = Path(os.path.realpath(folder))  # where the user stands
        # `init` and `uninstall` pass `chosen`, and act on the very repository in which they are run.
        self.root = find_root(self.folder) if chosen is None else _nearest_root(self.folder)
        self.chosen = chosen or {}  # settings that `init` was given, and has yet to write
        self.config = load_config(self.root, chosen)
        self.git = Git(self.root)
        self.store = Store(self.root, self.git)

    @cached_property
    def now(self) -> datetime:
        return clock.now()

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def name_of(self, typed: str) -> str | None:
        """Return a path that someone typed, from their folder or else from the root. None if it is outside."""
        options = [Path(os.path.realpath(folder / typed)) for folder in (self.folder, self.root)]
        path = next((option for option in options if option.exists()), options[0])
        return self.relative(path) if path.is_relative_to(self.root) else None

    def markdown_path(self, name: str) -> Path:
        path = files.inside(self.root, name)
        if path.suffix.lower() not in (".md", ".markdown"):
            raise HandoffError(f"{name} does not lead to a Markdown file", "name or link a file that ends in .md")
        return path


def find_root(start: Path) -> Path:
    """Return the repository's root. A submodule without a memory of its own belongs to the one around it."""
    nearest = root = _nearest_root(start)
    while root != root.parent and _is_submodule(root) and not _has_memory(root):
        root = _nearest_root(root.parent)
    return root if root == nearest or _has_memory(root) else nearest


def _is_submodule(root: Path) -> bool:
    git = Git(root)
    return (root / ".git").is_file() and "modules" in git.directory.parts and not git.is_linked_worktree


def _has_memory(root: Path) -> bool:
    return any(os.path.lexists(root / name) for name in _MARKERS)


def _nearest_root(start: Path) -> Path:
    """Look for `.git` itself: asking git from inside a tracked folder could load a planted config."""
    start = Path(os.path.realpath(start))
    folders = (start, *start.parents)
    for markers in ((".git",), _MARKERS):
        for folder in folders:
            if any(os.path.lexists(folder / marker) for marker in markers):
                return folder
    return start
