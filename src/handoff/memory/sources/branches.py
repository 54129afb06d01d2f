"""Branches that are not merged here, and other worktrees: the dead ends and decisions of the entries that they add."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.clauses import clauses_of
from handoff.formats.entry import Entry
from handoff.formats.entry_items import changed_files, items_of
from handoff.formats.item import BRANCH, TRIED_AND_DECIDED, Item
from handoff.formats.location import Location
from handoff.formats.pending import parse_pending
from handoff.memory.memory import LOG_LIMIT, Memory
from handoff.memory.sources.source import (
    Source,
    SourceLesson,
    Stamps,
    Unit,
    UnitList,
    head_of,
    stamps_of,
    stamps_of_head,
)
from handoff.repo import files
from handoff.repo.branches import LOCAL_REFS, REMOTE_REFS, Branch, other_worktrees, unmerged_branches
from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git, as_lines, literal
from handoff.repo.packages import ROOT
from handoff.text.ids import digest
from handoff.text.secrets import displayed

MOST_BRANCHES = 1000
_LEAST_COST = 20_000
_SCANS_PER_INDEXING = 10  # a branch's log is only scanned, which is at least so much quicker
_REGULAR_FILE = "100"  # how git's modes for one start


class _Changed(NamedTuple):
    """The log or a pending file, where the branch left this one and now."""

    name: str
    before: bytes
    now: bytes


def work_not_merged(memory: Memory) -> list[Branch]:
    """Return other worktrees, and then the unmerged branches, local or fetched."""
    git, head = memory.repo.git, head_of(memory.repo.git)
    if not head or not memory.layout.is_tracked:  # all branches share a private memory
        return []
    return other_worktrees(git) + unmerged_branches(git, head, with_remotes=True)


def _stamps_of_refs(git: Git) -> Stamps:
    """Git renames a ref's file into place, which changes its folder."""
    folders = [git.common_directory / name for name in (LOCAL_REFS, REMOTE_REFS, "refs", "worktrees")]
    for refs in (LOCAL_REFS, REMOTE_REFS):
        folders += (Path(folder) for folder, _, _ in os.walk(git.common_directory / refs))
    return stamps_of_head(git) | stamps_of(git.root, folders)


def list_units(memory: Memory) -> UnitList[Branch]:
    git = memory.repo.git
    stamps = _stamps_of_refs(git)
    log = memory.layout.log.path
    cost = max(_LEAST_COST, log.stat().st_size // _SCANS_PER_INDEXING if log.exists() else 0)
    units: dict[str, Unit[Branch]] = {}
    for branch in work_not_merged(memory):
        # A branch and its fetched copy are one unit, under the local name.
        key = branch.tip
        if branch.worktree:
            own = stamps_of(git.root, [branch.worktree / name for name in memory.layout.all_git_names])
            stamps |= own
            key += f"{head_of(git)}{own}"
        units.setdefault(key, Unit(digest(key + branch.name, 20), branch, cost))
    problems = [f"only the newest {MOST_BRANCHES:,} unmerged branches are read"] if len(units) > MOST_BRANCHES else []
    return UnitList(list(units.values())[:MOST_BRANCHES], stamps, tuple(problems))


def read_units(memory: Memory, units: list[Unit[Branch]]) -> Iterator[SourceLesson]:
    for unit in _with_a_log(memory, units):
        entries = [(entry, items_of(entry)) for entry in _added_to_any_log(memory, unit.what)]
        # What a branch takes back counts only against its own lessons.
        retired = {name for _, items in entries for item in items for name in item.retires}
        for entry, items in entries:
            changed = tuple(changed_files(items))
            for item in items:
                if item.kind in TRIED_AND_DECIDED and item.id not in retired:
                    yield _lesson(unit.key, entry, item, changed)


def _lesson(key: str, entry: Entry, item: Item, changed: tuple[str, ...]) -> SourceLesson:
    path, line = entry.location
    placed = item._replace(source=BRANCH, path=path, line=line + item.line, retires=())
    cue = clauses_of(item.text).when or item.text
    return SourceLesson(key, placed, cue, changed, entry.byline, author_key=entry.metadata.author)


def _with_a_log(memory: Memory, units: list[Unit[Branch]]) -> list[Unit[Branch]]:
    """Leave out the branches from before the log. Finding where one of those parted would walk years of history."""
    names = (memory.layout.log.git_name, memory.layout.pending.git_name)
    asked = [f"{unit.what.tip}:{name}" for unit in units for name in names]
    answers = memory.repo.git.run("cat-file", "--batch-check", feed=as_lines(asked), ok=OR_MISSING).text.split("\n")
    missing = {answer.removesuffix(" missing") for answer in answers}

    def has_a_log(branch: Branch) -> bool:
        return any(f"{branch.tip}:{name}" not in missing for name in names)

    return [unit for unit in units if unit.what.worktree or has_a_log(unit.what)]


def _added_to_any_log(memory: Memory, branch: Branch) -> list[Entry]:
    """Return what a branch has added to the root's log, and what it has committed to the packages'."""
    packages, entries = memory.repo.packages, entries_of_branch(memory, branch)
    if not packages or branch.worktree:
        return entries
    changed = memory.repo.git.run("diff", "--name-only", "-z", *PLAIN_DIFF, f"HEAD...{branch.tip}", ok=OR_MISSING)
    with_entries = {packages.nearest(path) for path in changed.fields if packages.is_memory_file(path)} - {ROOT}
    found = memory.read_each(sorted(with_entries), lambda package: entries_of_branch(package, branch))
    return [*entries, *chain.from_iterable(found)]


def entries_of_branch(memory: Memory, branch: Branch) -> list[Entry]:
    """Return the entries that a branch has added, redacted. The path of each is BRANCH:FILE."""
    entries: list[Entry] = []
    changed = _on_disk(memory, branch, branch.worktree) if branch.worktree else _committed(memory, branch)
    for file in changed:
        # What cannot be read there is that branch's to mend, and its own sessions are told of it.
        with suppress(HandoffError):
            path = f"{displayed(branch.name)}:{displayed(file.name)}"
            found = _entries_in(memory, file)
            entries += (entry.redacted()._replace(location=Location(path, entry.location.line)) for entry in found)
    return entries


def _entries_in(memory: Memory, file: _Changed) -> list[Entry]:
    before, now = (files.decode(raw, file.name, memory.repo.config.encoding).data for raw in (file.before, file.now))
    if memory.layout.is_pending(file.name):
        return [parse_pending(file.name, now).entry._replace(location=Location(file.name, 1))]
    log = memory.parse_log(now, locate=lambda line: Location(file.name, line))
    old = {span.id for span in memory.parse_log(before).spans}
    return [log.read(span) for span in log.newest_first if span.id not in old]


def _committed(memory: Memory, branch: Branch) -> Iterator[_Changed]:
    git, layout = memory.repo.git, memory.layout
    options = ("--raw", "-z", "--no-abbrev", "--diff-filter=AM", *PLAIN_DIFF)
    paths = literal([layout.log.git_name, layout.pending.git_name])
    changes = git.run("diff", *options, f"HEAD...{branch.tip}", "--", *paths, ok=OR_MISSING)
    if not changes.is_yes:  # a shallow clone may not have the commit where the two parted
        changes = git.run("diff", *options, "HEAD", branch.tip, "--", *paths, ok=OR_MISSING)
    for row, name in zip(changes.fields[::2], changes.fields[1::2], strict=True):
        _, mode, before, now, _ = row.split(" ")
        if mode.startswith(_REGULAR_FILE) and (name == layout.log.git_name or name.endswith(".md")):
            yield _Changed(name, _blob(git, before) if before.strip("0") else b"", _blob(git, now))


def _on_disk(memory: Memory, branch: Branch, root: Path) -> Iterator[_Changed]:
    git, log, pending = memory.repo.git, memory.layout.log.git_name, memory.layout.pending.git_name
    base = git.run("merge-base", "HEAD", branch.tip, ok=OR_MISSING).text or "HEAD"
    theirs = (f"{pending}/{path.name}" for path in sorted((root / pending).glob("[!.]*.md")))
    for name in (log, *(name for name in theirs if not (git.root / name).exists())):
        path = root / name
        if path.is_file() and os.path.realpath(path) == str(path) and path.stat().st_size <= LOG_LIMIT:
            yield _Changed(name, _blob(git, f"{base}:{name}") if name == log else b"", path.read_bytes())


def _blob(git: Git, name: str) -> bytes:
    """Return a file's content, or nothing if a partial clone does not have it."""
    answer = git.run("cat-file", "blob", name, ok=OR_MISSING)
    return answer.output if answer.is_yes else b""


SOURCE = Source(list_units, read_units)
