from pathlib import Path

from handoff.cli.options import DryRun
from handoff.cli.wiring_report import report
from handoff.memory.memory import Memory
from handoff.project.project import Project
from handoff.recording.collecting import with_private_writes_stored
from handoff.wiring.setup import uninstall


def command(dry_run: DryRun = False) -> None:
    """Take the wiring out, and leave the two files."""
    memory = Memory(Project(Path.cwd(), {}))
    memory = memory if dry_run else with_private_writes_stored(memory)
    report(uninstall(memory, dry_run), dry_run, "There is no wiring here.")
