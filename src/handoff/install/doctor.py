"""`doctor`: proves the wiring by running it."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.hooks import hook_log
from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.identity import AGENTS
from handoff.hooks.git import EVENTS
from handoff.install import driver, global_wiring, hook_managers, probe, program, setup, silencers, teams
from handoff.install.agent_checks import approval_fault, setup_fault
from handoff.install.git_hooks import ForeignHook, lasting_part
from handoff.install.hook_command import USUAL_PLACE
from handoff.install.ignore_files import PendingExceptionPart
from handoff.install.parts import Part, WiringPlan
from handoff.install.wiring import wired_agents
from handoff.memory.ignore_rules import rule_hiding_pending
from handoff.memory.layout import folders_to_fetch_from
from handoff.memory.memory import Memory
from handoff.repo import opt_in
from handoff.repo.config import CONFIG_NAME
from handoff.repo.git import OFF, GitFailed, refuse_old_git
from handoff.repo.repo import Repo
from handoff.sessions import registry
from handoff.sessions.events import EXIT, PROBE_SESSION
from handoff.sessions.session import Caller
from handoff.write.rescue import rescued_summaries

OK, NOTE, FAULT = "ok", "note", "fault"
_INIT = "run `handoff init`"


class Diagnosis(NamedTuple):
    level: str
    subject: str
    detail: str
    fix: str = ""


def examine(memory: Memory) -> list[Diagnosis]:
    """Return what works and what does not, in the order in which it is shown."""
    if fault := _git_fault(memory.repo):
        return [fault]
    problem = program.problem()
    agents = wired_agents(memory.repo)
    global_agents, plugins = global_wiring.globally_wired_agents(), list(_plugins(memory))
    findings = [_program(problem), *_two_files(memory), *_ignored_files(memory), *_packages(memory)]
    for part in setup.wiring_of(memory).instruction_parts(agents):
        findings.append(_part(memory.repo, part, "has the block"))
    if memory.repo.git.exists:
        if memory.layout.is_tracked:
            findings.append(_driver(memory))
        findings += _git_hooks(memory, are_expected=bool(agents) and not (global_agents or plugins))
    findings += _surroundings(memory)
    can_run = not (problem and problem.stops_hooks)
    for agent in agents:
        findings += _agent(memory, agent, can_run)
    findings += [*_global(memory, global_agents, can_run), *plugins]
    if not (agents or global_agents or plugins):
        findings.append(Diagnosis(NOTE, "agents", "none has hooks here", fix="run `handoff init --agent NAME`"))
    for line in hook_log.last_hints(memory.repo.memory_state, 5):
        findings.append(Diagnosis(OK, "hint", line))
    for line in hook_log.last_refusals(memory.repo.memory_state, 5):
        findings.append(Diagnosis(OK, "refusal", line))
    for path in rescued_summaries(memory.repo):
        fix = f"run `handoff end --file {shlex.quote(str(path))}`"
        findings.append(Diagnosis(NOTE, "summary", "a failed `end` saved one", fix))
    return findings


def _git_fault(repo: Repo) -> Diagnosis | None:
    try:
        if repo.git.exists:
            refuse_old_git(repo.root)
            repo.git.status  # noqa: B018
    except GitFailed as error:
        return Diagnosis(FAULT, "git", error.message, fix=error.hint)
    return None


def _program(problem: program.Problem | None) -> Diagnosis:
    if problem:
        return Diagnosis(FAULT, "handoff", problem.detail, problem.fix)
    return Diagnosis(OK, "handoff", f"on PATH at {program.on_path()}")


def _surroundings(memory: Memory) -> Iterator[Diagnosis]:
    """Yield notes on what is no part of the wiring, but bears on it."""
    if (found := program.on_path()) and not _is_found_from_the_desktop(found):
        fix = f"run `mkdir -p {os.path.dirname(USUAL_PLACE)} && ln -s {shlex.quote(found)} {USUAL_PLACE}`"
        yield Diagnosis(NOTE, "handoff", "a program started from the desktop may not find it", fix)
    if teams.may_want_pull_requests(memory):
        yield Diagnosis(NOTE, "team", teams.SUGGESTION)
    if memory.repo.git.setting("handoff.guards").lower() in OFF:
        yield Diagnosis(NOTE, "guards", "refuse nothing here", fix="run `git config handoff.guards true`")
    for folder in folders_to_fetch_from(memory.repo):
        fix = "run `handoff log` on the branch that they were written on"
        yield Diagnosis(NOTE, "sandbox", f"entries wait in {folder}, which may not last", fix)
    if os.environ.get("HANDOFF_HOOKS"):
        yield Diagnosis(NOTE, "HANDOFF_HOOKS", "is set here; `off` silences every hook")


def _is_found_from_the_desktop(path: str) -> bool:
    if os.name == "nt" or os.path.exists(os.path.expanduser(USUAL_PLACE)):
        return True
    return os.path.dirname(path) in ("/usr/bin", "/usr/local/bin")


def _two_files(memory: Memory) -> Iterator[Diagnosis]:
    readers: list[Callable[[], object]] = [lambda: memory.handoff_text, memory.lines]
    for (path, name, _), read in zip(memory.layout.both, readers, strict=True):
        try:
            read()
            if path.exists():
                yield Diagnosis(OK, name, "can be read")
            else:
                fix = f"run `{memory.repo.program_in(memory.package)} init --package`" if memory.package else _INIT
                yield Diagnosis(FAULT, name, "is missing", fix)
        except HandoffError as error:
            yield Diagnosis(FAULT, name, error.message, fix=error.hint)
    with suppress(HandoffError):  # said above
        yield from (Diagnosis(FAULT, memory.layout.pending.name, problem) for problem in memory.pending_problems)


def _packages(memory: Memory) -> Iterator[Diagnosis]:
    """Yield what is wrong with any package, and one line for all the others."""
    repo, sound = memory.repo, 0
    for package in repo.packages.listed:
        if not repo.packages.exists(package):
            fix = f"run `handoff init --package` there, or take it out of {CONFIG_NAME}"
            yield Diagnosis(NOTE, package, "is listed as a package, but has neither file, so it is passed over", fix)
        elif wrong := _wrong_with(memory, package):
            yield from wrong
        elif repo.packages.is_present(package):
            sound += 1
    if sound:
        yield Diagnosis(OK, "packages", f"{sound:,} can be read")


def _wrong_with(memory: Memory, package: str) -> list[Diagnosis]:
    wrong: list[Diagnosis] = []

    def check(each: Memory) -> None:
        wrong.extend(finding for finding in (*_two_files(each), *_ignored_files(each)) if finding.level != OK)

    memory.read_each([package], check, on_problem=lambda problem: wrong.append(Diagnosis(FAULT, package, problem)))
    return wrong


def _ignored_files(memory: Memory) -> Iterator[Diagnosis]:
    git, layout = memory.repo.git, memory.layout
    for name in sorted(git.ignored(layout.git_names)):
        yield Diagnosis(NOTE, name, "is ignored, so git will not carry it to other clones")
    if not git.exists or not memory.repo.config.pull_requests:
        return
    fix = f"{_INIT}, then commit {layout.ignore_file}"
    if rule := rule_hiding_pending(git, layout):
        detail = f"git ignores new entries there ({rule}), so they may never reach a teammate"
        yield Diagnosis(FAULT, layout.pending.name, detail, fix)
    elif _part(memory.repo, PendingExceptionPart(memory), "").level != OK:
        detail = "has no exception, so a teammate's own ignore rule, such as `*.d`, would hide their entries"
        yield Diagnosis(NOTE, layout.pending.name, detail, fix)


def _part(repo: Repo, part: Part, when_sound: str) -> Diagnosis:
    """Check one part. It is sound if installing it again would change nothing."""
    plan = WiringPlan(repo)
    plan.install([part])
    error = plan.skipped.get(part.name)
    if isinstance(error, ForeignHook):
        return Diagnosis(NOTE, part.name, str(error))
    if error:
        return Diagnosis(FAULT, part.name, str(error), fix=f"mend that, then {_INIT}")
    if plan.edits:
        return Diagnosis(FAULT, part.name, "our part is missing, or is not what this version installs", fix=_INIT)
    return Diagnosis(OK, part.name, when_sound)


def _driver(memory: Memory) -> Diagnosis:
    if driver.missing_settings(memory.repo):
        return Diagnosis(FAULT, "merge driver", "is not set up in this clone", fix=_INIT)
    if overridden := driver.overridden_files(memory):
        fix = f"{_INIT}, and remove any other merge attribute for it"
        return Diagnosis(FAULT, "merge driver", f"git would not use it for {overridden[0]}", fix=fix)
    return Diagnosis(OK, "merge driver", "is set up for both files")


def _git_hooks(memory: Memory, are_expected: bool) -> Iterator[Diagnosis]:
    if manager := hook_managers.manager_of_hooks(memory.repo):
        yield _managed_hooks(memory, manager)
        return
    repo = memory.repo
    findings = [_part(repo, lasting_part(repo, event), _history(memory, f"git {event}")) for event in EVENTS]
    # With no hooks at all, that was a choice: `init --no-hooks`, or one install for every clone.
    if not are_expected and all(finding.level == FAULT for finding in findings):
        yield Diagnosis(NOTE, "git hooks", "are not installed", fix=_INIT)
    else:
        yield from findings


def _managed_hooks(memory: Memory, manager: str) -> Diagnosis:
    if missing := hook_managers.events_left_out(memory.repo, manager):
        detail = f"are run by {manager}, which lacks our line for {', '.join(missing)}"
        return Diagnosis(NOTE, "git hooks", detail, fix="`handoff init` prints the lines to add")
    fired = "; ".join(f"{event} {_history(memory, f'git {event}')}" for event in EVENTS)
    return Diagnosis(NOTE, "git hooks", f"run by {manager}: {fired}")


def _history(memory: Memory, hook: str) -> str:
    fired, error = hook_log.last_fired(memory.repo.state, hook), hook_log.last_error(memory.repo.state, hook)
    history = f"last fired {fired:%Y-%m-%d %H:%M}" if fired else "never fired"
    return f"{history}; last error {error}" if error else history


def _global(memory: Memory, agents: list[Agent], can_run: bool) -> Iterator[Diagnosis]:
    if agents and not opt_in.has_opted_in(str(memory.repo.root)):
        yield Diagnosis(NOTE, "global hooks", "do nothing in this repository", fix=_INIT)
        return
    for agent in agents:
        for finding in _agent(memory, agent, can_run):
            fix = finding.fix.replace(_INIT, "run `handoff init --global`")
            yield finding._replace(subject=f"{finding.subject} (global)", fix=fix)


def _plugins(memory: Memory) -> Iterator[Diagnosis]:
    for hook in (f"{name} {opt_in.PLUGIN}" for name in AGENTS):
        if hook_log.last_fired(memory.repo.state, hook):
            yield Diagnosis(NOTE, hook, _history(memory, hook))


def _agent(memory: Memory, agent: Agent, can_run: bool) -> Iterator[Diagnosis]:
    part = global_wiring.hook_part(agent) if agent.via else setup.wiring_of(memory).hook_part(agent)
    config = _part(memory.repo, part, f"has {agent.title}'s hooks")
    yield config
    obstacles = list(_obstacles(memory.repo, agent))
    yield from obstacles
    # Only commands that are exactly ours are run: the file came with the clone.
    if config.level == OK and can_run and all(found.level != FAULT for found in obstacles):
        try:
            for event in agent.events:
                yield _probe(memory, agent, event)
        finally:
            registry.close(memory.repo, Caller(agent.name, PROBE_SESSION))


def _obstacles(repo: Repo, agent: Agent) -> Iterator[Diagnosis]:
    """Yield what keeps an agent from calling hooks that would work."""
    for problem in silencers.faults_in_settings(repo, agent):
        yield Diagnosis(FAULT if problem.stops_hooks else NOTE, agent.title, problem.detail, problem.fix)
    if fault := setup_fault(agent, repo):
        yield Diagnosis(FAULT, agent.title, fault.detail, fault.fix)
    if not setup.is_installed(agent):
        yield Diagnosis(NOTE, agent.title, "is not installed here")
    elif fault := approval_fault(agent, repo):
        yield Diagnosis(FAULT, agent.title, fault.detail, fault.fix)


def _probe(memory: Memory, agent: Agent, event: str) -> Diagnosis:
    hook, state = f"{agent.name} {event}", memory.repo.state
    history, error_before = _history(memory, hook), hook_log.last_error(state, hook)
    payload = {agent.keys["session"][0]: PROBE_SESSION, agent.keys["folder"][0]: str(memory.repo.root)}
    try:
        output = probe.run_hook(agent, event, payload, memory.repo.root)
    except (OSError, subprocess.TimeoutExpired) as error:
        return Diagnosis(
            FAULT, hook, f"could not be run: {error}", fix="check that the agent's shell and `handoff` both start"
        )
    if (failure := hook_log.last_error(state, hook)) != error_before:
        return Diagnosis(FAULT, hook, f"failed: {failure}", fix="mend that, then run `handoff doctor` again")
    session = registry.load(memory.repo, Caller(agent.name, PROBE_SESSION))
    has_worked = b"Handoff briefing" in output if event == agent.briefs_on else session is not None
    if not has_worked or (event == EXIT and session and not session.has_exited):
        return Diagnosis(
            FAULT, hook, "ran, but did not do its work", fix="check that the `handoff` on PATH is this program"
        )
    return Diagnosis(OK, hook, f"works; {history}")
