"""The wiring of a private memory: only untracked files, all listed in git's own exclude file."""

from pathlib import Path

from handoff.agents.base import Agent, Settings
from handoff.project.config import HANDOFF_NAME, WORKLOG_NAME
from handoff.project.git import literal
from handoff.project.project import Project
from handoff.project.templates import template
from handoff.wiring import marked_block
from handoff.wiring.parts import BlockPart, OwnFilePart, Part


class ExcludePart(BlockPart):
    """Keeps files out of `git status`. Names that are listed stay, as they may be another worktree's."""

    def __init__(self, project: Project, names: list[str]) -> None:
        super().__init__(project, ".git/info/exclude", "")
        self._names = names

    def path(self) -> Path:
        return self.project.git.common_directory / "info" / "exclude"

    def install(self, text: str | None) -> str | None:
        old = marked_block.find_block(text or "")
        names = dict.fromkeys([*(old[0].splitlines()[1:-1] if old else []), *(f"/{name}" for name in self._names)])
        self.block = "\n".join(["# handoff:start", *names, "# handoff:end", ""])
        return super().install(text)


def hook_settings(project: Project, agent: Agent) -> Settings:
    settings = agent.hooks()
    is_moved = project.private_folder and agent.personal_hook_file
    return settings._replace(file=agent.personal_hook_file) if is_moved else settings


def rule_parts(project: Project, agents: list[Agent]) -> list[Part]:
    """Return instruction files for the agents that can have one of ours. The others learn it from the briefing."""
    rules = (agent.personal_rules for agent in agents if agent.personal_rules)
    return [OwnFilePart(project, name, template("instructions-local.md", front=front)) for name, front in rules]


def without_tracked(project: Project, parts: list[Part]) -> tuple[list[Part], list[str]]:
    """Return the parts that change no tracked file, and the names of the others."""
    names = {part: _name_in_work_tree(project, part) for part in parts}
    wanted = literal(filter(None, names.values()))
    tracked = project.git.paths("ls-files", "-z", "--", *wanted) if wanted else []
    return [part for part in parts if names[part] not in tracked], [p.name for p in parts if names[p] in tracked]


def exclude_part(project: Project, parts: list[Part]) -> Part:
    return ExcludePart(project, [name for part in parts if (name := _name_in_work_tree(project, part))])


def _name_in_work_tree(project: Project, part: Part) -> str:
    name = None if part.is_in_home else project.name_of(str(project.root / part.name))
    return name if name and not name.startswith(".git/") else ""


def unread_files(project: Project) -> list[str]:
    """Return a step if the repository has a memory of its own, which a private one hides."""
    names = [name for name in (HANDOFF_NAME, WORKLOG_NAME) if (project.root / name).exists()]
    return [
        f"The private memory starts empty, and the repository's own {' and '.join(names)} will not be read."
    ] * bool(names)
