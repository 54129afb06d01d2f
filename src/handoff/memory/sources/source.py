"""What every source of lessons gives to the index, and how it asks git."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from handoff.formats.entry import Byline
from handoff.formats.item import Item
from handoff.memory.memory import Memory
from handoff.repo.files import stamp_of
from handoff.repo.git import OR_NO, Git
from handoff.text.secrets import find_secrets

T = TypeVar("T")
Stamps = dict[str, str]  # by each file's path from the root


class Unit(NamedTuple, Generic[T]):
    """What a source reads as a whole: a commit, a document or a branch."""

    key: str  # changes whenever its lessons may
    what: T  # for the source to find it by
    cost: int  # of reading it, as so many bytes of the log


class UnitList(NamedTuple, Generic[T]):
    units: list[Unit[T]]  # the most useful first
    stamps: Stamps  # while these hold, so does the list
    problems: tuple[str, ...] = ()  # what is left out, and why


class SourceLesson(NamedTuple):
    key: str  # of its unit
    item: Item
    cue: str  # the words that say what it is about, such as a subject or a heading
    changed: tuple[str, ...] = ()  # paths
    byline: Byline = Byline()
    takes_back: tuple[str, ...] = ()  # what it seems to undo: commits by hash, and pull requests as #12
    author_key: str = ""
    rest: str = ""  # what its document says beyond the lesson's text, by which a question may find it too


class Source(NamedTuple, Generic[T]):
    list_units: Callable[[Memory], UnitList[T]]
    read_units: Callable[[Memory, list[Unit[T]]], Iterable[SourceLesson]]


def stamps_of(root: Path, paths: Iterable[Path]) -> Stamps:
    """Return the files' stamps. The index keeps their names, so a folder stands in for one that holds a credential."""
    stamps = {}
    for path in paths:
        name = path.relative_to(root) if path.is_relative_to(root) else path
        name = next(place for place in (name, *name.parents) if not find_secrets(str(place)))
        stamps[str(name)] = stamp_of(root / name)
    return stamps


def stamps_of_head(git: Git) -> Stamps:
    """Return the stamps of the files that git writes when HEAD moves or its history grows."""
    head = git.directory / "HEAD"
    shared = ["packed-refs", "shallow", "reftable/tables.list"]
    if head.is_file() and (target := head.read_text(encoding="utf-8", errors="replace")).startswith("ref: "):
        shared.append(target.removeprefix("ref: ").strip())
    own = [head, git.directory / "logs/HEAD", git.directory / "reftable/tables.list"]
    return stamps_of(git.root, [*own, *(git.common_directory / name for name in shared)])


def head_of(git: Git) -> str:
    """Return the current commit, or nothing before the first."""
    return git.run("rev-parse", "-q", "--verify", "HEAD", ok=OR_NO).text
