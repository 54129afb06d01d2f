"""`init`."""

from difflib import unified_diff
from pathlib import Path
from typing import Annotated

import typer

from handoff.cli import output
from handoff.cli.options import DryRun
from handoff.install import verbs
from handoff.install.verbs import AGENT_NAMES
from handoff.install.wiring import Choices, Outcome
from handoff.text.secrets import redact

_UNCHANGED = "Everything is in place already."
_AGENT_HELP = f"{', '.join(AGENT_NAMES)} or all. Repeatable; else those wired or found."


def init(
    agent: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="NAME", help=_AGENT_HELP, autocompletion=lambda: [*AGENT_NAMES, "all"]),
    ] = None,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Leave out the agents' and git's hooks.")] = False,
    allow: Annotated[bool, typer.Option("--allow", help="Let agents run handoff unasked.")] = False,
    mcp: Annotated[bool, typer.Option("--mcp", help="Register the MCP server too.")] = False,
    handoff: Annotated[str | None, typer.Option("--handoff", metavar="PATH", help="The handoff's file.")] = None,
    worklog: Annotated[str | None, typer.Option("--worklog", metavar="PATH", help="The log's file.")] = None,
    pull_requests: Annotated[
        bool | None,
        typer.Option(
            "--pull-requests/--no-pull-requests",
            help="One file an entry, so that a forge can merge.",
        ),
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Keep the memory private and untracked.")] = False,
    is_global: Annotated[bool, typer.Option("--global", help="Wire your own settings, for all clones.")] = False,
    package: Annotated[bool, typer.Option("--package", help="Give this folder its own two files.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Create or adopt the two files, and wire the repository.

    Run it in each clone, and again after an upgrade.
    """
    choices = Choices(tuple(agent or ()), hooks=not no_hooks, allow=allow, mcp=mcp)
    if is_global:
        others: dict[str, object] = {
            "--local": local,
            "--allow": allow,
            "--mcp": mcp,
            "--handoff": handoff,
            "--worklog": worklog,
            "--pull-requests": pull_requests,
            "--no-pull-requests": pull_requests is False,
            "--package": package,
        }
        print_outcome(verbs.init_global(choices, others, dry_run), dry_run, _UNCHANGED)
        return
    adopted, outcome = verbs.init(
        Path.cwd(),
        choices,
        paths={"handoff": handoff, "worklog": worklog},
        pull_requests=pull_requests,
        local=local,
        is_package=package,
        dry_run=dry_run,
        remark=output.remark,
    )
    known = [] if dry_run else verbs.what_is_known(Path.cwd())
    for line in adopted:
        output.say(line)
    print_outcome(outcome, dry_run, _UNCHANGED)
    if known:
        output.say("\n" + "\n".join(known))


def print_outcome(outcome: Outcome, dry_run: bool, when_unchanged: str) -> None:
    """Tell what `init` or `uninstall` changed, or would change."""
    for edit in outcome.plan.edits:
        name = edit.file.name
        if dry_run:
            before, after = (edit.before or "").splitlines(), (edit.after or "").splitlines()
            output.say(f"would {edit.verb} {name}")
            output.say(redact("\n".join(unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="", n=2))))
        else:
            output.say(f"{edit.verb}d {name}")
    if outcome.git_config:
        output.say(f"{'would update' if dry_run else 'updated'} .git/config ({', '.join(outcome.git_config)})")
    if not (outcome.plan.edits or outcome.git_config or outcome.plan.skipped):
        output.say(when_unchanged)
    for name, error in outcome.plan.skipped.items():
        output.remark(f"left alone: {name}: {error}")
    if outcome.steps:
        output.say("\n" + "\n".join(outcome.steps))
