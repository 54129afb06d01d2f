"""The parts that wire a memory. Each kind of memory has a `Wiring`, and `setup.wiring_of` picks it."""

import os
from abc import ABC, abstractmethod
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.identity import AGENTS
from handoff.hooks.git import EVENTS
from handoff.install import driver, hook_managers, teams
from handoff.install.agent_entries import allow_settings, hook_settings, is_wired, mcp_settings
from handoff.install.git_hooks import lasting_part, possible_parts
from handoff.install.ignore_files import ExcludePart, PendingExceptionPart
from handoff.install.instructions import InstructionPart
from handoff.install.parts import Part, WiringPlan, part_for
from handoff.install.two_files import ConfigPart, missing_files
from handoff.memory.memory import Memory
from handoff.repo import files
from handoff.repo.config import INSTRUCTION_NAMES
from handoff.repo.git import OR_NO
from handoff.repo.repo import Repo
from handoff.sessions.history.origin import BLOCK_START

ALLOWED_NOTE = "allowed"  # in the state folder: the files in the home folder that `init --allow` changed


class Choices(NamedTuple):
    agents: tuple[str, ...] = ()
    hooks: bool = True
    allow: bool = False
    mcp: bool = False
    package: str = ""  # the folder that is to get the two files of its own


class Outcome(NamedTuple):
    plan: WiringPlan
    git_config: list[str]  # the keys or sections that change
    steps: list[str]  # what is left for the user to do


def wired_agents(repo: Repo) -> list[Agent]:
    return [agent for agent in AGENTS.values() if is_wired(agent, repo.root)]


class Wiring(ABC):
    """It lists parts and plans with them. It changes nothing."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.repo = memory.repo

    @abstractmethod
    def is_initialized(self) -> bool: ...

    @abstractmethod
    def known_agents(self) -> list[Agent]:
        """Return the agents that an earlier `init` chose."""

    @abstractmethod
    def looks_for_agents(self) -> bool:
        """Return whether an `init` that names no agent takes those that it finds."""

    @abstractmethod
    def instruction_parts(self, agents: list[Agent]) -> list[Part]: ...

    @abstractmethod
    def hook_part(self, agent: Agent) -> Part: ...

    @abstractmethod
    def plan_install(self, agents: list[Agent], choices: Choices) -> Outcome: ...

    @abstractmethod
    def plan_uninstall(self) -> Outcome: ...

    def chosen_parts(self, agents: list[Agent], choices: Choices) -> list[Part]:
        """Return the parts that the options of `init` turn on and off."""
        parts: list[Part] = []
        if choices.hooks:
            parts += [self.hook_part(agent) for agent in agents]
            if self.repo.git.exists and not hook_managers.manager_of_hooks(self.repo):
                parts += [lasting_part(self.repo, event) for event in EVENTS]
        if choices.mcp:
            parts += self.mcp_parts(agents or [AGENTS["claude"]])
        if choices.allow:
            parts += self.allow_parts(agents)
        return parts

    def agent_parts(self) -> list[Part]:
        """Return the hooks and MCP servers of every agent, for taking them out."""
        agents = list(AGENTS.values())
        return [*map(self.hook_part, agents), *self.mcp_parts(agents)]

    def clone_parts(self) -> list[Part]:
        """Return all that `init` may have written for this clone alone, for taking it out."""
        # A file in the home folder serves every repository, so only the one that added it takes it away.
        added_here = self.repo.state.load(ALLOWED_NOTE, list[str]) or []
        allowed = self.allow_parts(list(AGENTS.values()))
        parts = [part for part in allowed if not part.is_in_home or part.name in added_here]
        if self.repo.git.exists:
            parts.append(ExcludePart(self.repo, []))
            parts += [part for event in EVENTS for part in possible_parts(self.repo, event)]
        return parts

    def mcp_parts(self, agents: list[Agent]) -> list[Part]:
        return [part_for(self.repo, mcp_settings(agent, self.repo.root)) for agent in agents]

    def allow_parts(self, agents: list[Agent]) -> list[Part]:
        return [part_for(self.repo, settings) for agent in agents if (settings := allow_settings(agent))]


class SharedWiring(Wiring):
    """For a memory that is committed, together with most of its wiring."""

    def is_initialized(self) -> bool:
        return any(map(self._has_block, INSTRUCTION_NAMES)) or bool(wired_agents(self.repo))

    def _has_block(self, name: str) -> bool:
        try:
            return BLOCK_START.encode() in files.read(self.repo.markdown_path(name), name, 16 * files.MEGABYTE).data
        except HandoffError:
            return False

    def known_agents(self) -> list[Agent]:
        return wired_agents(self.repo)

    def looks_for_agents(self) -> bool:
        # A fresh clone's `init` must change no tracked file.
        return not self.is_initialized()

    def instruction_parts(self, agents: list[Agent]) -> list[Part]:
        has_gemini = AGENTS["gemini"] in agents or os.path.lexists(self.repo.root / "GEMINI.md")
        return [InstructionPart(self.repo, name) for name in INSTRUCTION_NAMES if has_gemini or name != "GEMINI.md"]

    def hook_part(self, agent: Agent) -> Part:
        return part_for(self.repo, hook_settings(agent))

    def _memories(self, new_package: str = "") -> list[Memory]:
        """Return the root's memory and each package's."""
        memories = self.memory.read_each(self.memory.every_package, lambda memory: memory)
        return [*memories, self.memory.of(new_package)] if new_package else memories

    def _basic_parts(self, agents: list[Agent], memories: list[Memory]) -> list[Part]:
        """Return the parts that no option turns off."""
        parts = [ConfigPart(self.repo), *self.instruction_parts(agents)]
        if self.repo.git.exists:
            parts += map(driver.attributes_part, memories)
        return parts

    def tracked_parts(self) -> list[Part]:
        """Return all that `init` may have written to be committed, for taking it out."""
        memories = self._memories()
        basic = self._basic_parts(list(AGENTS.values()), memories)
        return [*basic, *map(PendingExceptionPart, memories), *self.agent_parts()]

    def plan_install(self, agents: list[Agent], choices: Choices) -> Outcome:
        plan, memories = WiringPlan(self.repo), self._memories(choices.package)
        plan.install(missing_files(self.memory))
        plan.install(self._basic_parts(agents, memories))
        plan.install(self.chosen_parts(agents, choices))
        if choices.package:
            plan.install(missing_files(self.memory.of(choices.package)))
        exceptions: list[Part] = [PendingExceptionPart(memory) for memory in memories]
        if self.repo.config.pull_requests:
            plan.install(exceptions)
        elif "pull_requests" in self.repo.chosen:
            plan.remove(exceptions)
        if choices.allow:
            plan.install(self._hiding_parts(self.allow_parts(agents)))
        steps = []
        if plan.edits and teams.may_want_pull_requests(self.memory):
            steps.append(teams.SUGGESTION)
        # Also where the global config has them, so that `uninstall --global` leaves this clone whole.
        return Outcome(plan, list(driver.missing_settings(self.repo, "--local")), steps)

    def _hiding_parts(self, personal: list[Part]) -> list[Part]:
        """Return what keeps the personal files inside the repository out of git, unless it ignores them already."""
        git = self.repo.git
        names = [part.name for part in personal if not part.is_in_home]
        if not git.exists or not names or git.run("check-ignore", "--", *names, ok=OR_NO).text:
            return []
        return [ExcludePart(self.repo, names)]

    def plan_uninstall(self) -> Outcome:
        plan = WiringPlan(self.repo)
        plan.remove([*self.tracked_parts(), *self.clone_parts()])
        return Outcome(plan, driver.local_sections(self.repo), [])
