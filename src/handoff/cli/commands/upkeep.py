"""`check`, `doctor`, `resolve`, `collect`, `uninstall` and `mcp`."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from handoff.api import upkeep as api
from handoff.cli import output
from handoff.cli.commands.init import print_outcome
from handoff.cli.options import DryRun, Json
from handoff.cli.output import call_here
from handoff.cli.spinner import spinner
from handoff.cli.terminal import grid, inline, plain, show
from handoff.errors import HandoffError
from handoff.install import verbs
from handoff.install.doctor import FAULT, NOTE, OK, Diagnosis
from handoff.text.strings import count

_LEVEL_STYLES = {OK: "green", NOTE: "yellow", FAULT: "bold red"}


def check(
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail on unrecorded work and changed citations.")
    ] = False,
    as_json: Json = False,
) -> int:
    """Fail on what must not be committed.

    That is conflicts, duplicate ids, secrets, a large handoff or a broken guard.
    """
    result = api.check(call_here(), strict)
    if as_json:
        output.say_json(result)
    else:
        output.say("\n".join(result.problems) or "No problems.")
    return 0 if result.ok else 1


def doctor(as_json: Json = False) -> int:
    """Test the wiring by running it, and name the fix for each fault."""
    findings = verbs.doctor(Path.cwd())
    has_fault = any(finding.level == FAULT for finding in findings)
    if as_json:
        output.say_json({"ok": not has_fault, "findings": [finding._asdict() for finding in findings]})
    elif output.is_terminal():
        rows = [
            (plain(finding.level, _LEVEL_STYLES[finding.level]), plain(finding.subject), inline(_with_fix(finding)))
            for finding in findings
        ]
        show(grid(rows, labels=2, gap=2))
    else:
        for finding in findings:
            output.say(f"{finding.level:5}  {finding.subject}: {_with_fix(finding)}")
    return 1 if has_fault else 0


def _with_fix(finding: Diagnosis) -> str:
    return f"{finding.detail}. Fix: {finding.fix}" if finding.fix else finding.detail


def resolve() -> int:
    """Mend a merge conflict in the two files.

    Stages the result, or exits 1 if you must decide something.
    """
    outcome = api.resolve(call_here())
    for name, line in outcome.items():
        output.say(f"{name}:{line}: both sides changed the same text; edit it by hand" if line else f"resolved {name}")
    if not outcome:
        output.say("There is no conflict.")
    return 1 if any(outcome.values()) else 0


def collect(
    commit: Annotated[bool, typer.Option("--commit", help="Commit the result.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Fold the pending entries into the two files.

    For `init --pull-requests`. Optional; run it on the main branch.
    """
    collected = api.collect(call_here(), commit, dry_run, before_commit=spinner.stop)
    if as_json:
        output.say_json(collected)
        return
    entries, files = count(collected.entries, "entry", "entries"), count(collected.files, "file")
    if not collected.files:
        output.say("Nothing is pending.")
    elif dry_run:
        output.say(f"Would collect {entries} and delete {files}.")
    else:
        output.say(f"Collected {entries} and deleted {files}.")
    if collected.commit:
        output.say(f"Committed {collected.commit}.")


def uninstall(
    is_global: Annotated[bool, typer.Option("--global", help="Take out what `init --global` wrote.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Take the wiring out, and leave the two files."""
    if is_global:
        print_outcome(verbs.uninstall_global(dry_run), dry_run, "There is no global wiring.")
        return
    print_outcome(verbs.uninstall(Path.cwd(), dry_run), dry_run, "There is no wiring here.")


def mcp() -> None:
    """Serve MCP on stdio, for clients with no shell."""
    spinner.stop()
    try:
        from handoff.cli.mcp_server import serve
    except ImportError:
        hint = 'install it from your clone of handoff: `pipx install --force ".[mcp]"`'
        raise HandoffError("the MCP server needs the `mcp` extra", hint) from None
    gc.enable()
    serve()
