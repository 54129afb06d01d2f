"""`doctor`: proves the wiring by running it."""

import json
import os
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from handoff.agents import hook_log
from handoff.agents.base import EXIT, Agent
from handoff.agents.hooks import PROBE_SESSION
from handoff.errors import HandoffError
from handoff.session import sessions
from handoff.session.git_events import EVENTS
from handoff.session.sessions import Caller
from handoff.wiring import driver, git_hooks, setup
from handoff.wiring.git_hooks import ForeignHook, GitHookPart
from handoff.wiring.parts import Part, Plan, part_for
from handoff.workspace.files import find_program
from handoff.workspace.repository import Workspace
from handoff.workspace.store import RESCUED_PREFIX

OK, NOTE, FAULT = "ok", "note", "fault"
_INIT = "run `handoff init`"
_PROBE_SECONDS = 60


class Finding(NamedTuple):
    level: str
    subject: str
    detail: str
    fix: str = ""


def examine(workspace: Workspace) -> list[Finding]:
    program = find_program("handoff")
    agents = setup.wired_agents(workspace)
    findings = [
        Finding(OK, "handoff", f"on PATH at {program}")
        if program
        else Finding(
            FAULT, "handoff", "not on PATH, so no hook can run it", "run `pipx ensurepath` or `uv tool update-shell`"
        ),
        *_two_files(workspace),
        *(_part(workspace, part, "has the block") for part in setup.instruction_parts(workspace, agents)),
    ]
    if workspace.git.exists:
        findings += [_driver(workspace), *_git_hooks(workspace, agents)]
    if os.environ.get("HANDOFF_HOOKS"):
        findings.append(Finding(NOTE, "HANDOFF_HOOKS", "is set here; `off` silences every hook"))
    for agent in agents:
        findings += _agent(workspace, agent, can_run=bool(program))
    if not agents:
        findings.append(Finding(NOTE, "agents", "none has hooks here", "run `handoff init --agent NAME`"))
    for name in workspace.store.names(RESCUED_PREFIX):
        path = workspace.store.path(name)
        findings.append(Finding(NOTE, "summary", "a failed `end` saved one", f"run `handoff end --file {path}`"))
    return findings


def _two_files(workspace: Workspace) -> Iterator[Finding]:
    for name, read in (
        (workspace.config.handoff, workspace.read_handoff),
        (workspace.config.worklog, workspace.read_log),
    ):
        try:
            yield Finding(OK, name, "can be read") if read().stamp else Finding(FAULT, name, "is missing", _INIT)
        except HandoffError as error:
            yield Finding(FAULT, name, error.message, error.hint)
    for name in sorted(workspace.git.ignored([workspace.handoff_name, workspace.log_name])):
        yield Finding(NOTE, name, "is ignored, so git will not carry it to other clones")


def _part(workspace: Workspace, part: Part, when_sound: str) -> Finding:
    """A part is sound if installing it again would change nothing."""
    plan = Plan(workspace)
    plan.add(part)
    if error := plan.skipped.get(part.name):
        is_foreign = isinstance(error, ForeignHook)
        return Finding(
            NOTE if is_foreign else FAULT, part.name, str(error), "" if is_foreign else f"mend that, then {_INIT}"
        )
    if plan.edits:
        return Finding(FAULT, part.name, "our part is missing, or is not what this version installs", _INIT)
    return Finding(OK, part.name, when_sound)


def _driver(workspace: Workspace) -> Finding:
    if driver.missing_settings(workspace):
        return Finding(FAULT, "merge driver", "is not set up in this clone", _INIT)
    if overridden := driver.overridden_files(workspace):
        fix = f"{_INIT}, and remove any other merge attribute for it"
        return Finding(FAULT, "merge driver", f"git would not use it for {overridden[0]}", fix)
    return Finding(OK, "merge driver", "is set up for both files")


def _git_hooks(workspace: Workspace, agents: list[Agent]) -> Iterator[Finding]:
    if manager := git_hooks.manager_of_hooks(workspace):
        fired = "; ".join(f"{event} {_history(workspace, f'git {event}')}" for event in EVENTS)
        yield Finding(NOTE, "git hooks", f"run by {manager[0]}: {fired}", "`handoff init` prints the lines to add")
        return
    findings = [_part(workspace, GitHookPart(workspace, e), _history(workspace, f"git {e}")) for e in EVENTS]
    # With no hooks at all, that was a choice: `init --no-hooks`.
    if not agents and all(finding.level == FAULT for finding in findings):
        yield Finding(NOTE, "git hooks", "are not installed", _INIT)
    else:
        yield from findings


def _history(workspace: Workspace, hook: str) -> str:
    fired, error = hook_log.last_fired(workspace.store, hook), hook_log.last_error(workspace.store, hook)
    return (f"last fired {fired:%Y-%m-%d %H:%M}" if fired else "never fired") + (error and f"; last error {error}")


def _agent(workspace: Workspace, agent: Agent, can_run: bool) -> Iterator[Finding]:
    config = _part(workspace, part_for(workspace, agent.hooks()), f"has {agent.title}'s hooks")
    yield config
    # Only commands that are exactly ours are run: the file came with the clone.
    if config.level == OK and can_run:
        try:
            for event in agent.events:
                yield _probe(workspace, agent, event)
        finally:
            sessions.close(workspace.store, Caller(agent.name, PROBE_SESSION))
    if not setup.is_installed(agent):
        yield Finding(NOTE, agent.title, "is not installed here")
    elif fault := agent.approval_fault(workspace.root):
        yield Finding(FAULT, agent.title, fault, f"mend that; then {agent.trust_step}")


def _probe(workspace: Workspace, agent: Agent, event: str) -> Finding:
    hook, store = f"{agent.name} {event}", workspace.store
    history, error_before = _history(workspace, hook), hook_log.last_error(store, hook)
    payload = dict.fromkeys(("session_id", "sessionId", "conversation_id"), PROBE_SESSION) | {
        "cwd": str(workspace.root)
    }
    try:
        output = subprocess.run(
            [find_program("sh") or "sh", "-c", agent.command(event)],
            input=json.dumps(payload).encode(),
            cwd=workspace.root,
            env={name: value for name, value in os.environ.items() if name != "HANDOFF_HOOKS"},
            capture_output=True,
            timeout=_PROBE_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding(FAULT, hook, f"could not be run: {error}", "check that `sh` and `handoff` both start")
    if (failure := hook_log.last_error(store, hook)) != error_before:
        return Finding(FAULT, hook, f"failed: {failure}", "mend that, then run `handoff doctor` again")
    session = sessions.load(store, Caller(agent.name, PROBE_SESSION))
    has_worked = b"Handoff briefing" in output if event == agent.briefs_on else session is not None
    if not has_worked or (event == EXIT and session and not session.has_exited):
        return Finding(FAULT, hook, "ran, but did not do its work", "check that the `handoff` on PATH is this program")
    return Finding(OK, hook, f"works; {history}")
