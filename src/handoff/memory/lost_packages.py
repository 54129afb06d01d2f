"""Files that no memory reads, because a listed package's folder has been moved or deleted."""

import posixpath
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.repo.config import PENDING_NAME
from handoff.repo.git import OR_MISSING, literal
from handoff.repo.memo import Memo
from handoff.repo.packages import FILE_NAMES
from handoff.repo.repo import Repo
from handoff.text.secrets import displayed
from handoff.text.strings import count


class Moved(NamedTuple):
    listed: str
    folder: str  # where its files are now


_MOVED = Memo("moved-packages", list[Moved])


def lost_package_problems(repo: Repo) -> list[str]:
    """Return a line for each package that has moved, and for each that is gone but has entries waiting."""
    return [str(_not_read(repo, moved)) for moved in _moved(repo)] + _stranded_entries(repo)


def refuse_if_in_moved_package(repo: Repo) -> None:
    """Raise rather than write a package's tasks and State into the memory above it."""
    if repo.folder == repo.root:
        return
    for moved in _moved(repo):
        if repo.folder.is_relative_to(repo.root / moved.folder):
            raise _not_read(repo, moved)


def _not_read(repo: Repo, moved: Moved) -> HandoffError:
    problem = f"{moved.listed} has moved to {displayed(moved.folder)}, where its memory is not read"
    return HandoffError(problem, f"run `{displayed(repo.program_in(moved.folder))} init --package`")


def _gone(repo: Repo) -> list[str]:
    return [package for package in repo.packages.listed if not repo.packages.exists(package)] if repo.git.exists else []


def _moved(repo: Repo) -> list[Moved]:
    """Only git's word counts: a folder that merely has such files may be an example, or a copy."""
    if not (gone := _gone(repo)):
        return []
    names = repo.git.run("ls-files", "-z", "--", *(f":(glob)*/**/{name}" for name in FILE_NAMES)).fields
    unlisted = sorted({posixpath.dirname(name) for name in names} - set(repo.packages.listed))
    if not unlisted:
        return []
    paths = literal(f"{folder}/{name}" for folder in (*gone, *unlisted) for name in FILE_NAMES)

    def compute() -> list[Moved]:
        options = ("-M", "--diff-filter=R", "--name-status", "-z", "--format=", "--", *paths)
        came_from: dict[str, str] = {}
        for command in (("log", "--ignore-missing", "HEAD"), ("diff", "--cached")):
            fields = repo.git.run(*command, *options, ok=OR_MISSING).fields  # a score, the old path and the new
            for old, new in zip(fields[1::3], fields[2::3], strict=False):
                came_from[posixpath.dirname(new)] = posixpath.dirname(old)
        return [Moved(old, new) for new, old in came_from.items() if old in gone and new in unlisted]

    return _MOVED.get(repo, repr((repo.git.status.head, gone, unlisted)), compute)


def _stranded_entries(repo: Repo) -> list[str]:
    """A pull request from before the move or the deletion brings its entries to the old place."""
    folders = [f"{package}/{PENDING_NAME}" for package in _gone(repo) if (repo.root / package / PENDING_NAME).is_dir()]
    problems = []
    for folder in folders:
        if names := repo.git.run("ls-files", "-z", "--", *literal([folder])).fields:
            problems.append(
                f"{folder} has {count(len(names), 'entry', 'entries')} that no memory reads, as that package is gone; "
                f"move what matters into the {PENDING_NAME} of the memory that took over, and delete the rest"
            )
    return problems
