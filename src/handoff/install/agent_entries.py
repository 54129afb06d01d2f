"""What we put into an agent's settings: its hooks, the MCP server and its permissions."""

import json
from pathlib import Path
from typing import Any

from handoff.hooks.agents.agent import Agent, Json, filled
from handoff.install.agent_settings import JsonSettings, KeyPath, Settings, TextSettings, settings_text
from handoff.install.hook_command import after_a_failure, hook_command, reply_when_broken, windows_command
from handoff.repo.templates import template

# What `init --allow` lets an agent run unasked: reading and recording, but not wiring.
ALLOWED_COMMANDS = (
    *("start", "status", "log", "show", "search", "recall", "why", "facts"),
    *("end", "note", "remember", "confirm", "forget"),
)


def hook_settings(agent: Agent) -> Settings:
    if agent.plugin:
        return TextSettings(agent.hook_file, _plugin_text(agent), whole=True)
    items: dict[KeyPath, list[Any]]
    items = {(agent.hooks_key, theirs): [_hook_entry(agent, ours)] for ours, theirs in agent.events.items()}
    return JsonSettings(agent.hook_file, items, scaffold=agent.scaffold, allows_comments=agent.allows_comments)


def _plugin_text(agent: Agent) -> str:
    failed = json.dumps(after_a_failure(reply_when_broken(agent), bool(agent.via)))
    call_hook = template("call-hook.js", agent=agent.name, via=agent.via, after_a_failed_start=failed)
    return template(agent.plugin, call_hook=call_hook)


def _hook_entry(agent: Agent, event: str) -> Json:
    entry: Json = filled(
        agent.handler,
        command=hook_command(agent, event),
        windows_command=windows_command(agent, event),
        timeout=agent.timeouts.get(event, agent.timeout),
    )
    if event in agent.matchers:
        return {"matcher": agent.matchers[event]} | entry
    return entry


def is_wired(agent: Agent, root: Path) -> bool:
    text = "".join(settings_text(root, name) for name in (agent.hook_file, agent.personal_hook_file) if name)
    return f"handoff hook {agent.name} " in text or f'["hook", "{agent.name}"' in text


def mcp_settings(agent: Agent, root: Path) -> Settings:
    """Return the setting that registers our MCP server, in the first of its files that exists, or else the last."""
    server = agent.mcp_server
    file = next((name for name in server["files"] if (root / name).exists()), server["files"][-1])
    if "template" in server:
        return TextSettings(file, template(server["template"]))
    members: dict[KeyPath, Any] = {tuple(server["key"]): server["value"]}
    return JsonSettings(file, members=members, allows_comments=agent.allows_comments)


def allow_settings(agent: Agent) -> Settings | None:
    """Return the personal setting that lets it run our commands unasked."""
    if not agent.permissions:
        return None
    file, shapes = agent.permissions["file"], agent.permissions["rules"]
    rules = [shape.replace("$command", command) for shape in shapes for command in ALLOWED_COMMANDS]
    if "template" in agent.permissions:
        return TextSettings(file, template(agent.permissions["template"], commands=json.dumps(rules)), whole=True)
    return JsonSettings(file, {tuple(agent.permissions["key"]): rules})
