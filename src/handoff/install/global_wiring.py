"""`init --global` and `uninstall --global`: our parts in the person's own agent settings and git config."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.identity import AGENTS, running_agents
from handoff.install import driver
from handoff.install.agent_entries import hook_settings, is_wired
from handoff.install.ignore_files import ANY_BYTES
from handoff.install.parts import BlockPart, Part, WiringPlan, part_for
from handoff.install.setup import is_installed, named_agents, program_faults, trust_steps
from handoff.install.wiring import Choices, Outcome
from handoff.repo import state_places
from handoff.repo.lock import LOCK_NAME, locked
from handoff.repo.repo import Repo
from handoff.repo.templates import template
from handoff.repo.user_data import data_folder

# The files that were wired. A variable that moved one then may be unset at `uninstall`.
_FILES_NOTE = "wired-files"
_GIT = "git"
_SCOPE = "The hooks act in every clone of a repository in which `handoff init` has been run, and nowhere else."


class _WiredFile(NamedTuple):
    owner: str  # an agent, or git
    folder: str  # the nearest one above it that we did not make


class GlobalDriverPart(BlockPart):
    """The merge driver, in git's global config. `git config` could not give that file's bytes back."""

    encoding = ANY_BYTES
    is_in_home = True

    def __init__(self, repo: Repo, name: str) -> None:
        sections = (
            f'[merge "{key.split(".")[1]}"]\n\tdriver = {json.dumps(command)}'
            for key, command in driver.SETTINGS.items()
        )
        super().__init__(repo, name, template("gitconfig", sections="\n".join(sections)))

    def position(self, text: str) -> int:
        # When git removes a section, the comments below it go too, and our first marker is one.
        return 0


def _own_place() -> Repo:
    """Return what stands for a repository: it has the lock, and the notes that `uninstall` needs."""
    folder = data_folder() / "global"
    return Repo(folder, root=folder)


def globally_wired_agents() -> list[Agent]:
    return [agent for agent in _agents() if is_wired(agent, Path.home())]


def _agents() -> list[Agent]:
    return [agent.for_user() for agent in AGENTS.values() if agent.user_hook_file]


def hook_part(agent: Agent) -> Part:
    part = part_for(_own_place(), hook_settings(agent)._replace(file=_shown(agent.hook_file)))
    part.is_in_home = True
    return part


def _shown(file: str) -> str:
    path = Path(file)
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else file


def _git_config_file() -> str:
    """Return the file that `git config --global` writes."""
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return os.path.abspath(named)
    home = Path(os.environ.get("HOME") or Path.home())  # git prefers this variable on Windows too
    usual, other = home / ".gitconfig", Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git", "config")
    return str(other if other.exists() and not usual.exists() else usual)


def _chosen_agents(names: tuple[str, ...]) -> list[Agent]:
    """Return the agents that are wired already, and those that are named or else found."""
    named = named_agents(names)
    if named and not any(agent.user_hook_file for agent in named):
        raise HandoffError(f"{named[0].title} has no hooks for every repository", "run `handoff init` in each")
    wanted = {agent.name for agent in named + globally_wired_agents()}
    wanted = wanted or {agent.name for agent in _agents() if _is_used(agent)}
    return [agent for agent in _agents() if agent.name in wanted]


def _is_used(agent: Agent) -> bool:
    return is_installed(agent) or AGENTS[agent.name] in running_agents() or Path(agent.hook_file).parent.is_dir()


def install(choices: Choices, dry_run: bool) -> Outcome:
    place, agents = _own_place(), _chosen_agents(choices.agents)
    agents = agents if choices.hooks else []
    plan = WiringPlan(place)
    plan.install([GlobalDriverPart(place, _shown(_git_config_file())), *map(hook_part, agents)])
    if not plan.edits:
        return Outcome(plan, [], _retry_steps(plan) + program_faults())
    if not dry_run:
        with locked(place.state.path(LOCK_NAME)):
            place.state.save(_FILES_NOTE, _files_of(agents) | _noted_files(place))
            plan.apply()
    steps = _steps(plan, agents) if choices.hooks else []
    return Outcome(plan, [], steps + _retry_steps(plan) + program_faults())


def _retry_steps(plan: WiringPlan) -> list[str]:
    """Return the next step for each file that was left alone."""
    # Without its name, a second run would wire only the agents that are wired already.
    options = {_shown(agent.hook_file): f"--agent {agent.name}" for agent in _agents()}
    return [
        f"{name} is not wired. Mend it, then run `handoff init --global {options.get(name, '--no-hooks')}`."
        for name in plan.skipped
    ]


def _steps(plan: WiringPlan, agents: list[Agent]) -> list[str]:
    if not agents:
        return ["No agent was found. Name yours: `handoff init --global --agent claude`."]
    changed = {edit.file.name for edit in plan.edits}
    named = [agent._replace(hook_file=_shown(agent.hook_file)) for agent in agents]
    wired = [agent for agent in named if agent.hook_file in changed]
    return [*trust_steps(plan, wired), _SCOPE] if wired else []


def _noted_files(place: Repo) -> dict[str, _WiredFile]:
    return place.state.peek(_FILES_NOTE, dict[str, _WiredFile]) or {}


def _files_of(agents: list[Agent]) -> dict[str, _WiredFile]:
    """Return the git config and the agents' files, as things stand now."""
    owners = {_git_config_file(): _GIT} | {agent.hook_file: agent.name for agent in agents}
    return {file: _WiredFile(owner, _nearest_folder(file)) for file, owner in owners.items()}


def _nearest_folder(file: str) -> str:
    return str(next((folder for folder in Path(os.path.realpath(file)).parents if folder.is_dir()), ""))


def uninstall(dry_run: bool) -> Outcome:
    place = _own_place()
    plan = WiringPlan(place)
    for file, (owner, folder) in (_files_of(_agents()) | _noted_files(place)).items():
        plan.kept_folders.add(Path(folder))
        if owner == _GIT:
            plan.remove([GlobalDriverPart(place, _shown(file))])
        elif owner in AGENTS:
            plan.remove([hook_part(AGENTS[owner].for_user()._replace(hook_file=file))])
    if not dry_run and plan.edits:
        with locked(place.state.path(LOCK_NAME)):
            plan.apply()
        if not plan.skipped:  # or else the next try needs the notes
            state_places.clear(place.state)
    return Outcome(plan, [], [])
