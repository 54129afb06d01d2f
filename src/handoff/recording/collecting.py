"""`collect`: folds the waiting entries into the two files."""

from typing import NamedTuple

from handoff.facts.ledger import read_ledger
from handoff.facts.status import live_lines
from handoff.memory import storing
from handoff.memory.memory import Memory
from handoff.recording.writer import Writer, with_writer
from handoff.sessions.session import Caller


class Collected(NamedTuple):
    entries: int
    files: int  # that were deleted; more than the entries where the log had some already
    warnings: list[str]


def collect(memory: Memory, dry_run: bool = False) -> Collected:
    def act(writer: Writer) -> Collected:
        memory = writer.memory
        waiting, files, problems = memory.stored_files().folder
        if not dry_run:
            storing.collect(memory, live_lines(memory, read_ledger(memory).facts) if waiting else [])
        return Collected(len(waiting), len(files), writer.remarks + problems)

    return with_writer(memory, Caller("", ""), act, dry_run)
