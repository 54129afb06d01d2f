"""`collect`: folds the pending entries into the two files."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.facts.ledger import read_ledger
from handoff.facts.status import live_lines
from handoff.memory import pending_folder, storing
from handoff.memory.layout import folders_to_fetch_from, outbox_in
from handoff.memory.memory import Memory
from handoff.repo.config import PENDING_NAME
from handoff.repo.files import sandbox_error
from handoff.repo.lock import LOCK_NAME, PATIENCE_SECONDS, locked
from handoff.repo.main_branch import main_branch
from handoff.repo.packages import ROOT
from handoff.sessions.session import Caller
from handoff.text.secrets import displayed
from handoff.write.writer import Writer, with_writer

_FETCH_SECONDS = 1


class Collected(NamedTuple):
    entries: int
    files: int  # that were deleted; more than the entries where the log had some already
    warnings: list[str]
    commit: str | None


def collect(memory: Memory, dry_run: bool = False, patience: float = PATIENCE_SECONDS) -> Collected:
    if memory.layout.outbox and not dry_run:
        raise sandbox_error(memory.layout.log.name)

    def act(writer: Writer) -> Collected:
        memory = writer.memory
        pending, files, problems = memory.folder
        if not dry_run:
            storing.collect(memory, live_lines(memory, read_ledger(memory).facts) if pending else [])
        warnings = writer.remarks + problems + (_off_main(memory) if files else [])
        return Collected(len(pending), len(files), warnings, commit=None)

    return with_writer(memory, Caller("", ""), act, dry_run, patience)


def _off_main(memory: Memory) -> list[str]:
    """Return a warning on a branch other than the main one. A detached head is how CI checks that one out."""
    git = memory.repo.git
    main = main_branch(git) if memory.layout.is_tracked and git.status.branch else None
    if main is None or main.name == git.status.branch:
        return []
    here, there = displayed(git.status.branch), displayed(main.name)
    return [f"this is branch {here}, not {there}: its pull request will conflict with any other collect"]


def packages_to_collect(memory: Memory) -> list[str]:
    """Return this memory, the root, and the packages with pending entries or with a collect that is not committed."""
    repo = memory.repo
    waiting = {package for package in repo.packages.listed if os.path.lexists(repo.root / package / PENDING_NAME)}
    changed = dict(repo.git.status.dirty) if repo.packages else {}
    waiting.update(repo.packages.nearest(path) for path in changed if f"/{PENDING_NAME}/" in path)
    return [package for package in memory.every_package if package in (ROOT, memory.package) or package in waiting]


def with_sandboxed_writes_stored(memory: Memory) -> Memory:
    """Store what a sandbox has left waiting, if that can be done now."""
    for state_folder in folders_to_fetch_from(memory.repo):
        memory.read_each(memory.every_package, partial(_fetch, state_folder))
    return memory.reopened()


def _fetch(state_folder: Path, memory: Memory) -> None:
    outbox = outbox_in(state_folder, memory.package)
    if not outbox.is_dir():
        return
    if outbox != memory.layout.pending.path:  # a private memory's pending folder is its outbox in the work tree
        # The first is the lock that commands in the sandbox take.
        with locked(state_folder / LOCK_NAME, _FETCH_SECONDS), memory.locked(_FETCH_SECONDS):
            pending_folder.fetch(memory.repo, memory.layout, outbox)
            with suppress(OSError):
                outbox.rmdir()
    if not memory.layout.uses_pull_requests:
        with suppress(HandoffError, OSError):  # readers see the pending entries all the same
            collect(memory.reopened(), patience=_FETCH_SECONDS)
