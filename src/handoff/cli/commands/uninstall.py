from pathlib import Path

from handoff.cli.options import DryRun
from handoff.cli.wiring_report import report
from handoff.memory.memory import Memory
from handoff.project.project import Project
from handoff.wiring.setup import uninstall


def command(dry_run: DryRun = False) -> None:
    """Take the wiring out, and leave the two files."""
    report(uninstall(Memory(Project(Path.cwd(), {})), dry_run), dry_run, "There is no wiring here.")
