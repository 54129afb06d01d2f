"""The repository that a command runs in."""

import os
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from handoff import TYPED_IN, __version__
from handoff.errors import HandoffError
from handoff.repo import clock, files, state_places
from handoff.repo.config import CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME, Config, load_config
from handoff.repo.git import OR_MISSING, Git, literal
from handoff.repo.opt_in import PRIVATE_NAME
from handoff.repo.packages import ROOT, Packages
from handoff.repo.state import StateFolder

if TYPE_CHECKING:
    from handoff.repo.database import Database

INDEX_PREFIX = "index-"
_INDEX_VERSION = 14  # goes up when its tables change, or what goes into them
_MARKERS = (CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME)
_OTHER_SYSTEMS = (".jj", ".sl", ".hg")
T = TypeVar("T")


class Repo:
    """One look at a repository. It keeps git's answers and the time, so each operation makes its own.

    Making one never fails, so that a summary can be saved even where the config is broken.
    """

    def __init__(self, folder: Path, chosen: dict[str, object] | None = None, root: Path | None = None) -> None:
        self.folder = Path(os.path.realpath(folder))  # where the user stands
        # `init` and `uninstall` pass `chosen`, and act on the very repository in which they are run.
        if root is None:
            root = find_root(self.folder) if chosen is None else _nearest_root(self.folder)
        self.root = root
        self.chosen = chosen or {}  # settings that `init` was given, and has yet to write
        self.git = Git(self.root)
        # For `find_layout` and `install`. All other code asks the layout.
        self.private_folder = _private_folder(self.git, is_wanted=bool(self.chosen.get("local")))
        self._answers: dict[str, Any] = {}

    def once(self, question: str, work_out: Callable[[], T]) -> T:
        """Return an answer that holds for the whole operation, and work it out only the first time."""
        if question not in self._answers:
            self._answers[question] = work_out()
        answer: T = self._answers[question]
        return answer

    @cached_property
    def config(self) -> Config:
        if self.private_folder:
            return Config()  # it takes no setting from the repository, which is someone else's
        return load_config(self.root, self.chosen, state_places.for_parsed_config(self.git))

    @cached_property
    def packages(self) -> Packages:
        return Packages(self.git, self.config.packages)

    @property
    def package_here(self) -> str:
        """The nearest package at or above where the user stands."""
        is_inside = self.packages and self.folder.is_relative_to(self.root)
        return self.packages.nearest(self.relative(self.folder)) if is_inside else ROOT

    @property
    def _typed_in(self) -> Path:
        """Where the user's shell stands, which `-C`, `--in` and git's hooks leave."""
        return Path(os.environ.get(TYPED_IN) or self.folder)

    def command_for(self, package: str, verb: str) -> str:
        """Return a command that acts on a package's memory, as it is typed in the user's shell.

        It starts with `handoff VERB` where it can, as that is what `init --allow` lets an agent run.
        """
        folder = self._typed_in
        if self.packages and not folder.is_relative_to(self.root):
            return f"{self.program_in(package)} {verb}"
        if self.packages and self.packages.nearest(self.relative(folder)) != package:
            return f"handoff {verb} --in {self._as_typed(package)}"
        return f"handoff {verb}"

    def program_in(self, name: str) -> str:
        path = self._as_typed(name)
        return "handoff" if path == "." else f"handoff -C {path}"

    def _as_typed(self, name: str) -> str:
        import shlex  # most hooks suggest no command

        folder, start = self.root / name, self._typed_in
        path = os.path.relpath(folder, start) if start.is_relative_to(self.root) else str(folder)
        return shlex.quote(path.replace(os.sep, "/"))

    @cached_property
    def now(self) -> datetime:
        return clock.now()

    @cached_property
    def state(self) -> StateFolder:
        """`.handoff/`: for what says nothing that the tracked files do not."""
        return state_places.in_work_tree(self.git)

    @cached_property
    def private_state(self) -> StateFolder:
        """For text that must not rest in the work tree."""
        return state_places.outside_work_tree(self.git)

    @property
    def memory_state(self) -> StateFolder:
        """For copies of the memory's text, such as the index."""
        return self.private_state if self.private_folder else self.state

    @cached_property
    def database(self) -> "Database":
        """The one file for all that is derived: the index and the memos."""
        from handoff.repo.database import Database  # not every hook needs SQLite

        return Database(self.memory_state, f"{INDEX_PREFIX}{__version__}-{_INDEX_VERSION}.sqlite")

    @property
    def is_in_use(self) -> bool:
        """Whether there is any sign of handoff. Where there is none, no folder of ours should appear."""
        return _has_memory(self.root) or os.path.lexists(self.state.home)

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


def _private_folder(git: Git, is_wanted: bool = False) -> Path | None:
    """Return where `init --local` keeps the two files: all worktrees share it, and `git clean` spares it."""
    if not git.exists:
        return None
    folder = Path(os.path.realpath(git.common_directory / PRIVATE_NAME))
    return folder if is_wanted or folder.is_dir() else None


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
    return _holds_any(root, _MARKERS) or bool(_private_folder(Git(root)))


def _nearest_root(start: Path) -> Path:
    """Look for `.git` itself: asking git from inside a tracked folder could load a planted config."""
    start = Path(os.path.realpath(start))
    folders = (start, *start.parents)
    git_root = next((folder for folder in folders if _holds_git(folder)), None)
    if git_root is None:
        return next((folder for folder in folders if _holds_any(folder, _MARKERS)), start)
    below = folders[: folders.index(git_root)]
    return next((folder for folder in below if _is_workspace(folder, git_root)), git_root)


def _holds_git(folder: Path) -> bool:
    """An empty `.git` does not count, as for git. Codex's sandbox mounts one in the folder where it starts."""
    try:
        return bool(os.listdir(folder / ".git"))
    except OSError:
        return os.path.lexists(folder / ".git")


def _is_workspace(folder: Path, git_root: Path) -> bool:
    """Return whether a folder is another system's checkout, with its own copy of the two files."""
    if not (_holds_any(folder, _OTHER_SYSTEMS) and _holds_any(folder, _MARKERS)):
        return False
    # A clone must not pass one of its folders off as a checkout, where git would check nothing for us.
    markers = literal(str(folder / name) for name in _OTHER_SYSTEMS)
    return not Git(git_root).run("ls-files", "--", *markers, ok=OR_MISSING).text


def _holds_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
