from pathlib import Path

from handoff.cli.options import DryRun
from handoff.cli.wiring_report import report
from handoff.wiring.setup import uninstall
from handoff.workspace.repository import Workspace, find_root


def command(dry_run: DryRun = False) -> None:
    """Take the wiring out, and leave the two files."""
    report(uninstall(Workspace(find_root(Path.cwd())), dry_run), dry_run, "There is no wiring here.")
