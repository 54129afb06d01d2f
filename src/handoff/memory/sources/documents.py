"""Documents: decision records, files of lessons, and the lessons in memory banks and progress notes."""

import os
import re
from collections.abc import Iterator

from handoff.errors import HandoffError
from handoff.formats.freeform.document_names import ENDINGS, Shape, shape_of
from handoff.formats.freeform.documents import DocumentLesson, lessons_in
from handoff.formats.freeform.other_markup import as_markdown
from handoff.formats.freeform.record_status import with_status
from handoff.formats.item import DEAD_END, DECISION, DOCUMENT, LONGEST_LESSON, Item
from handoff.memory.layout import memory_files
from handoff.memory.memory import Memory
from handoff.memory.sources.source import Source, SourceLesson, Unit, UnitList, stamps_of
from handoff.repo import files
from handoff.repo.config import CONFIG_NAME
from handoff.text.ids import digest, make_id
from handoff.text.secrets import displayed, redact
from handoff.text.strings import clean, clip

MOST_DOCUMENTS = 2000
LARGEST = files.MEGABYTE
_MAY_BE_ONE = [f":(icase)*{ending}" for ending in (*ENDINGS, "progress.txt")]
_LEAST_COST = 2000
_LONGEST_PATH = 1000


def list_units(memory: Memory) -> UnitList[str]:
    repo = memory.repo
    stamps = stamps_of(repo.root, [repo.git.directory / "index"])
    names, problems = _tracked_documents(memory)
    if len(names) > MOST_DOCUMENTS:
        problems.append(f"only {MOST_DOCUMENTS:,} of {len(names):,} documents are read, the last by name")
    units = []
    for name in names[::-1][:MOST_DOCUMENTS]:
        path = repo.root / name
        stamps |= stamps_of(repo.root, [path])
        # A link may lead out of the repository, or to a file that nobody meant to share.
        if not path.is_file() or os.path.realpath(path) != str(path):
            continue
        if path.stat().st_size > LARGEST:
            problems.append(f"{displayed(name)} is larger than the limit of 1 MB, so its lessons are not read")
        elif not os.access(path, os.R_OK):
            problems.append(f"there is no permission to read {displayed(name)}")
        else:
            units.append(Unit(digest(name + files.stamp_of(path), 20), name, max(path.stat().st_size, _LEAST_COST)))
    return UnitList(units, stamps, tuple(problems))


def _tracked_documents(memory: Memory) -> tuple[list[str], list[str]]:
    """Return the documents' paths, and what is wrong with those that the config adds."""
    git, is_memory = memory.repo.git, memory_files(memory.repo)
    names = set(filter(shape_of, git.run("ls-files", "-z", "--", *_MAY_BE_ONE).fields))
    problems = []
    for pattern in memory.repo.config.documents:
        if added := git.run("ls-files", "-z", "--", f":(glob){pattern}").fields:
            names.update(added)
        else:
            problems.append(displayed(f"{CONFIG_NAME} names the document {pattern}, but git tracks no such file"))
    return sorted(name for name in names if not is_memory(name)), problems


def _text_of(memory: Memory, name: str) -> str:
    path = memory.repo.root / name
    try:
        return files.read(path, name, LARGEST, memory.repo.config.encoding).text
    except HandoffError:
        # It is never written back, so what can be read of an unknown encoding is better than nothing.
        return path.read_bytes()[:LARGEST].decode(errors="replace")


def read_units(memory: Memory, units: list[Unit[str]]) -> Iterator[SourceLesson]:
    for unit in units:
        text = redact(clean(_text_of(memory, unit.what)), keeps_lines=True)
        for lesson in lessons_in(as_markdown(text, unit.what), shape_of(unit.what) or Shape.COLLECTION):
            yield SourceLesson(unit.key, _item(lesson, unit.what), lesson.heading, rest=lesson.rest)


def _item(lesson: DocumentLesson, path: str) -> Item:
    words = re.findall(r"[^\W_]+", lesson.text.casefold())
    return Item(
        make_id(" ".join([DOCUMENT, *words]).encode()),
        DEAD_END if lesson.is_dead_end else DECISION,
        clip(with_status(lesson.text, lesson.status), LONGEST_LESSON),
        lead="Dead end: " if lesson.is_dead_end else "",
        line=lesson.line,
        date=lesson.date,
        source=DOCUMENT,
        path=displayed(path, _LONGEST_PATH),
    )


SOURCE = Source(list_units, read_units)
