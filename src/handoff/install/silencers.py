"""Settings that keep an agent's hooks from being called, here or in the next clone."""

import tomllib
from collections.abc import Iterator

from handoff.hooks.agents.agent import Agent
from handoff.install import jsonc
from handoff.install.agent_settings import settings_text
from handoff.install.program import Problem
from handoff.repo.repo import Repo


def faults_in_settings(repo: Repo, agent: Agent) -> Iterator[Problem]:
    if name := _file_that_switches_off(repo, agent):
        key = ".".join(agent.off_switch["key"])
        yield Problem(f"{name} turns every hook off", f"remove `{key}` there")
    if not (agent.via or repo.private_folder) and repo.git.ignored([agent.hook_file]):
        detail = f"git ignores {agent.hook_file}, so other clones and worktrees get no hooks"
        fix = f"run `git add -f {agent.hook_file}`, or have everyone run `handoff init --global`"
        yield Problem(detail, fix, stops_hooks=False)


def _file_that_switches_off(repo: Repo, agent: Agent) -> str:
    for name in agent.off_switch.get("files", ()):
        text = settings_text(repo.root, agent.in_home(name) if name.startswith("~/") else name)
        try:
            value = _value_at(text, agent.off_switch["key"], is_toml=name.endswith(".toml"))
        except ValueError:
            continue  # missing, or unreadable to the agent too
        if value is not None:
            return str(name) if value is agent.off_switch["value"] else ""
    return ""


def _value_at(text: str, key: list[str], is_toml: bool) -> object:
    if not is_toml:
        setting = jsonc.parse(text).at(tuple(key))
        return setting.value if setting else None
    value: object = tomllib.loads(text)
    for name in key:
        value = value.get(name) if isinstance(value, dict) else None
    return value
