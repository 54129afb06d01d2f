from pathlib import Path
from typing import Annotated

import typer

from handoff.agents import AGENTS
from handoff.cli import output
from handoff.cli.options import DryRun
from handoff.cli.wiring_report import report
from handoff.documents.text import count
from handoff.errors import HandoffError
from handoff.wiring.setup import Choices, install, is_initialized
from handoff.workspace.config import CONFIG_NAME, load_config, read_settings
from handoff.workspace.repository import Workspace, find_root

_AGENT_HELP = f"{', '.join(AGENTS)} or all. Repeatable. By default those found, or those already wired."


def command(
    agent: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="NAME", help=_AGENT_HELP, autocompletion=lambda: [*AGENTS, "all"]),
    ] = None,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Leave out the agents' and git's hooks.")] = False,
    allow: Annotated[bool, typer.Option("--allow", help="Let agents run handoff without asking you.")] = False,
    mcp: Annotated[bool, typer.Option("--mcp", help="Register the MCP server too.")] = False,
    handoff: Annotated[
        str | None, typer.Option("--handoff", metavar="PATH", help="Use this file as the handoff.")
    ] = None,
    worklog: Annotated[str | None, typer.Option("--worklog", metavar="PATH", help="Use this file as the log.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Create or adopt the two files, and wire the repository.

    Safe to run again: it upgrades its own parts and touches nothing else. Run it once in each clone.
    """
    workspace = _workspace({"handoff": handoff, "worklog": worklog})
    adopted = [] if is_initialized(workspace) else _adopted(workspace)
    outcome = install(workspace, Choices(tuple(agent or ()), not no_hooks, allow, mcp), dry_run)
    for line in adopted:
        output.say(line)
    report(outcome, dry_run, "Everything is in place already.")


def _workspace(chosen: dict[str, str | None]) -> Workspace:
    root = find_root(Path.cwd())
    workspace, settings = Workspace(root), read_settings(root)
    paths = {key: workspace.name_of(path) or path for key, path in chosen.items() if path}
    for key, path in paths.items():
        if settings.get(key, path) != path:
            raise HandoffError(f"{CONFIG_NAME} already sets {key}", "change it there, then run `handoff init`")
    return Workspace(root, load_config(root, paths))


def _adopted(workspace: Workspace) -> list[str]:
    lines = [f"adopted {workspace.config.handoff} as it is"] if workspace.handoff_path.exists() else []
    if workspace.log_path.exists():
        try:
            entries = count(len(workspace.current_log().entries), "entry", "entries")
        except HandoffError as error:
            output.remark(str(error))
            entries = "not readable yet"
        lines.append(f"adopted {workspace.config.worklog} as it is ({entries})")
    return lines
