"""`init` and `uninstall`: which parts, for which agents."""

import os
from pathlib import Path
from typing import NamedTuple

from handoff.agents import AGENTS
from handoff.agents.base import Agent
from handoff.agents.identity import running_agents
from handoff.errors import HandoffError
from handoff.history.origin import BLOCK_START, note_origin
from handoff.session.git_events import EVENTS
from handoff.wiring import driver, git_hooks
from handoff.wiring.git_hooks import ForeignHook, GitHookPart
from handoff.wiring.instructions import InstructionPart
from handoff.wiring.parts import BlockPart, Part, Plan, part_for
from handoff.wiring.two_files import PathsPart, missing_files
from handoff.workspace import files
from handoff.workspace.config import INSTRUCTION_NAMES
from handoff.workspace.files import find_program
from handoff.workspace.lock import locked
from handoff.workspace.repository import Workspace
from handoff.workspace.store import RESCUED_PREFIX

_ALLOWED_NOTE = "allowed"


class Choices(NamedTuple):
    agents: tuple[str, ...] = ()
    hooks: bool = True
    allow: bool = False
    mcp: bool = False


class Outcome(NamedTuple):
    plan: Plan
    git_config: list[str]  # the keys or sections that change
    steps: list[str]  # what is left for the user to do


def is_initialized(workspace: Workspace) -> bool:
    for name in INSTRUCTION_NAMES:
        try:
            if BLOCK_START.encode() in files.read(workspace.markdown_path(name), name, 16 * files.MEGABYTE).data:
                return True
        except HandoffError:
            continue
    return bool(wired_agents(workspace))


def wired_agents(workspace: Workspace) -> list[Agent]:
    return [agent for agent in AGENTS.values() if agent.is_wired(workspace.root)]


def is_installed(agent: Agent) -> bool:
    return any(map(find_program, agent.programs))


def _chosen_agents(workspace: Workspace, names: tuple[str, ...], is_first_run: bool) -> list[Agent]:
    wanted = {part.strip().lower() for name in names for part in name.split(",")}
    if unknown := wanted - {*AGENTS, "all"}:
        raise HandoffError(f"there is no agent {min(unknown)!r}", f"choose from {', '.join(AGENTS)} or all")
    if not wanted and is_first_run:
        wanted = {
            agent.name
            for agent in AGENTS.values()
            if is_installed(agent)
            or agent in running_agents()
            or any((workspace.root / s).exists() for s in agent.signs)
        }
    wired = wired_agents(workspace)
    return [agent for agent in AGENTS.values() if agent in wired or wanted & {agent.name, "all"}]


def instruction_parts(workspace: Workspace, agents: list[Agent]) -> list[Part]:
    has_gemini = AGENTS["gemini"] in agents or os.path.lexists(workspace.root / "GEMINI.md")
    return [InstructionPart(workspace, name) for name in INSTRUCTION_NAMES if has_gemini or name != "GEMINI.md"]


def install(workspace: Workspace, choices: Choices, dry_run: bool) -> Outcome:
    git = workspace.git
    is_first_run = not is_initialized(workspace)
    agents = _chosen_agents(workspace, choices.agents, is_first_run)
    manager = git_hooks.manager_of_hooks(workspace) if git.exists and choices.hooks else None
    parts = [*missing_files(workspace), PathsPart(workspace), *instruction_parts(workspace, agents)]
    if git.exists:
        parts.append(driver.attributes_part(workspace))
    if choices.hooks:
        parts += [part_for(workspace, agent.hooks()) for agent in agents]
        parts += [GitHookPart(workspace, event) for event in EVENTS if git.exists and not manager]
    if choices.mcp:
        parts += [part_for(workspace, agent.mcp(workspace.root)) for agent in agents or [AGENTS["claude"]]]
    if choices.allow:
        parts += _allow_parts(workspace, agents)
    plan = Plan(workspace)
    for part in parts:
        plan.add(part)
    settings = driver.missing_settings(workspace)
    if not dry_run:
        with locked(workspace.store):
            if is_first_run and git.exists:
                note_origin(workspace)
            # The config goes first: an attribute that names an unknown driver is only an ordinary merge.
            for key, value in settings.items():
                git.run("config", "--local", key, value)
            plan.apply()
            if personal := [edit.file.name for edit in plan.edits if edit.parts[0].is_in_home]:
                workspace.store.save(_ALLOWED_NOTE, personal)
    steps = _steps(plan, agents, choices) + ([git_hooks.advice(*manager)] if manager else [])
    return Outcome(plan, list(settings), steps)


def _allow_parts(workspace: Workspace, agents: list[Agent], removing: bool = False) -> list[Part]:
    """A personal file inside the repository is also kept out of git."""
    parts = [part_for(workspace, settings) for agent in agents if (settings := agent.allow())]
    local = [part.name for part in parts if not part.is_in_home]
    if workspace.git.exists and local and (removing or not workspace.git.read("check-ignore", "--", *local)):
        parts.append(_ExcludePart(workspace, local))
    return parts


class _ExcludePart(BlockPart):
    def __init__(self, workspace: Workspace, names: list[str]) -> None:
        lines = ["# handoff:start", *(f"/{name}" for name in names), "# handoff:end", ""]
        super().__init__(workspace, ".git/info/exclude", "\n".join(lines))

    def path(self) -> Path:
        return self.workspace.git.common_directory / "info" / "exclude"


def _steps(plan: Plan, agents: list[Agent], choices: Choices) -> list[str]:
    changed = {edit.file.name for edit in plan.edits}
    if not changed:
        return []
    steps = [f"{agent.title}: {agent.trust_step}." for agent in agents if agent.trust_step and choices.hooks]
    if choices.hooks and not agents:
        steps.append("No agent has hooks here. Name yours: `handoff init --agent claude`.")
    if choices.allow:
        steps += [f"{agent.title}: to skip its prompts, {agent.allow_step}." for agent in agents if agent.allow_step]
    elif any(agent.allow() or agent.allow_step for agent in agents):
        steps.append("To let agents run handoff without asking each time: `handoff init --allow`.")
    return steps


def uninstall(workspace: Workspace, dry_run: bool) -> Outcome:
    git, agents = workspace.git, list(AGENTS.values())
    parts: list[Part] = [PathsPart(workspace), *instruction_parts(workspace, agents), driver.attributes_part(workspace)]
    parts += [
        part_for(workspace, settings) for agent in agents for settings in (agent.hooks(), agent.mcp(workspace.root))
    ]
    # A file in the home folder serves every repository, so only the one that added it takes it away.
    added_here = workspace.store.load(_ALLOWED_NOTE) or []
    allowed = _allow_parts(workspace, agents, removing=True)
    parts += [part for part in allowed if not part.is_in_home or part.name in added_here]
    parts += [GitHookPart(workspace, event) for event in EVENTS if git.exists]
    plan = Plan(workspace)
    for part in parts:
        plan.add(part, removing=True)
    plan.skipped = {name: error for name, error in plan.skipped.items() if not isinstance(error, ForeignHook)}
    sections = driver.local_sections(workspace)
    if dry_run:
        return Outcome(plan, sections, [])
    with locked(workspace.store):
        plan.apply()
        for section in sections:
            git.run("config", "--local", "--remove-section", section)
    store = workspace.store
    has_rescued = bool(store.names(RESCUED_PREFIX))
    store.clear()
    step = f"{store.folder} still holds summaries that were never recorded; read them, then delete it."
    return Outcome(plan, sections, [step] if has_rescued else [])
