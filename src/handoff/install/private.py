"""The wiring of a private memory: only untracked files, all listed in git's own exclude file."""

import os
import posixpath
from pathlib import Path

from handoff.errors import HandoffError
from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.identity import AGENTS
from handoff.install import driver
from handoff.install.agent_entries import hook_settings
from handoff.install.ignore_files import ExcludePart, excluded_names
from handoff.install.parts import OwnFilePart, Part, WiringPlan, part_for
from handoff.install.two_files import missing_files
from handoff.install.wiring import Choices, Outcome, SharedWiring, Wiring, wired_agents
from handoff.memory.ignore_rules import deciding_rule
from handoff.memory.memory import Memory
from handoff.repo import files
from handoff.repo.config import HANDOFF_NAME, WORKLOG_NAME
from handoff.repo.git import literal
from handoff.repo.opt_in import UNINSTALLED_NAME
from handoff.repo.templates import template


class UninstalledPart(Part):
    """Keeps global hooks and a plugin's from serving a private memory, whose folder outlasts `uninstall`."""

    def __init__(self, memory: Memory) -> None:
        log = memory.layout.log
        super().__init__(memory.repo, posixpath.join(posixpath.dirname(log.name), UNINSTALLED_NAME))
        self._path = log.path.with_name(UNINSTALLED_NAME)

    def path(self) -> Path:
        return self._path

    def install(self, text: str | None) -> str | None:
        return "Global hooks and the plugin pass this memory over, until `handoff init` removes this file.\n"

    def remove(self, text: str) -> str | None:
        return None


class PrivateWiring(Wiring):
    """Nothing of it shows in `git status`, and it never changes what the repository has committed."""

    def is_initialized(self) -> bool:
        return self.memory.layout.log.path.parent.is_dir()

    def known_agents(self) -> list[Agent]:
        wired, hidden = wired_agents(self.repo), excluded_names(self.repo)

        def was_wired(agent: Agent) -> bool:
            parts = [self.hook_part(agent), *self.instruction_parts([agent])]
            return any(self._name_in_work_tree(part) in hidden for part in parts)

        return [agent for agent in AGENTS.values() if agent in wired or was_wired(agent)]

    def looks_for_agents(self) -> bool:
        return not self.is_initialized() or not self.known_agents()

    def instruction_parts(self, agents: list[Agent]) -> list[Part]:
        """Return instruction files for the agents that can have one of ours. The others learn it from the briefing."""
        rules = [agent.personal_rules for agent in agents if agent.personal_rules]
        return [OwnFilePart(self.repo, name, template("instructions-local.md", front=front)) for name, front in rules]

    def hook_part(self, agent: Agent) -> Part:
        return part_for(self.repo, hook_settings(agent)._replace(file=agent.personal_hook_file or agent.hook_file))

    def plan_install(self, agents: list[Agent], choices: Choices) -> Outcome:
        parts = [*missing_files(self.memory), *self.instruction_parts(agents), *self.chosen_parts(agents, choices)]
        reasons = {part: reason for part in parts if (reason := self._why_visible(part))}
        hidden = [part for part in parts if part not in reasons]
        names = [name for part in hidden if (name := self._name_in_work_tree(part))]
        steps = [f"{part.name} {reason}, and its agent gets no wiring there." for part, reason in reasons.items()]

        plan = WiringPlan(self.repo)
        # The exclusions go first, so that nothing ever shows in `git status`.
        plan.install([ExcludePart(self.repo, names)])
        plan.remove(self._uncommitted(list(reasons)))
        if not self.is_initialized():
            plan.remove(self._uncommitted(SharedWiring(self.memory).tracked_parts()))  # from a plain `init`
            steps += self._unread_files()
        plan.install(hidden)
        plan.remove([UninstalledPart(self.memory)])
        return Outcome(plan, [], steps)

    def plan_uninstall(self) -> Outcome:
        own = [*self.instruction_parts(list(AGENTS.values())), *self.agent_parts()]
        plan = WiringPlan(self.repo)
        plan.remove(self._uncommitted([*own, *SharedWiring(self.memory).tracked_parts(), *self.clone_parts()]))
        plan.install([UninstalledPart(self.memory)])
        steps = [f"The private memory stays in {self.memory.layout.shared_folder}."]
        return Outcome(plan, driver.local_sections(self.repo), steps)

    def _name_in_work_tree(self, part: Part) -> str:
        """Return the part's file as git knows it, or nothing if `git status` does not look there."""
        name = None if part.is_in_home else self.repo.name_of(str(self.repo.root / part.name))
        return name if name and not name.startswith(".git/") else ""

    def _is_tracked(self, name: str) -> bool:
        return bool(self.repo.git.run("ls-files", "--", *literal([name])).text)

    def _why_visible(self, part: Part) -> str:
        """Return why the exclude file cannot hide a part, or nothing if it can."""
        name = self._name_in_work_tree(part)
        if not name:
            return ""
        if self._is_tracked(name):
            return "is tracked, so it is left alone"
        rule = deciding_rule(self.repo.git, name)
        # The work tree's own ignore files outrank the exclude file, and the user's global one does not.
        if rule and rule.is_exception and rule.is_in_work_tree:
            return f"would show in `git status` ({rule}), so it is left out"
        return ""

    def _uncommitted(self, parts: list[Part]) -> list[Part]:
        """Return the parts that may be taken out. One that is committed is the repository's."""
        return [part for part in parts if not self._is_committed(part)]

    def _is_committed(self, part: Part) -> bool:
        name = self._name_in_work_tree(part)
        if not name or not os.path.lexists(self.repo.root / name):
            return False
        committed = self.repo.git.file_at("HEAD", name)
        if committed is None:
            return False
        if name not in dict(self.repo.git.status.dirty):
            return True
        try:
            text = files.decode(committed, name).text
            return part.remove(text) != text
        except (ValueError, HandoffError):
            return True  # in doubt, it is left alone

    def _unread_files(self) -> list[str]:
        """Return steps if the repository has a memory of its own, which a private one hides."""
        names = [name for name in (HANDOFF_NAME, WORKLOG_NAME) if (self.repo.root / name).exists()]
        if not names:
            return []
        steps = [f"The private memory starts empty, and the repository's own {' and '.join(names)} will not be read."]
        if untracked := [name for name in names if not self._is_tracked(name)]:
            folder = self.memory.layout.shared_folder
            steps.append(f"If an earlier `init` made {' and '.join(untracked)}, move the files into {folder} now.")
        return steps
