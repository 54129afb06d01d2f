"""Gemini CLI."""

import json
from pathlib import Path
from typing import Any, ClassVar

from handoff.agents import base
from handoff.agents.base import Agent, Event, JsonSettings, Payload, Settings, TextSettings
from handoff.workspace.templates import template


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    variables = ("GEMINI_CLI",)
    hook_file = ".gemini/settings.json"
    allows_comments = True
    events: ClassVar = {
        base.START: "SessionStart",
        base.PROMPT: "BeforeAgent",
        base.STOP: "AfterAgent",
        base.EXIT: "SessionEnd",
    }
    # Context given at the start is glued to the first prompt, and a resume then drops both.
    briefs_on = base.PROMPT
    trust_step = "start it in the repository's root, and trust the folder"

    def handler(self, event: str) -> dict[str, Any]:
        milliseconds = base.TIMEOUT_SECONDS * 1000
        return {"hooks": [{"type": "command", "command": self.command(event), "timeout": milliseconds}]}

    def mcp(self, root: Path) -> Settings:
        return JsonSettings(self.hook_file, members={("mcpServers", "handoff"): base.MCP_SERVER}, allows_comments=True)

    def allow(self) -> Settings:
        commands = json.dumps([f"handoff {command}" for command in base.ALLOWED_COMMANDS])
        return TextSettings("~/.gemini/policies/handoff.toml", template("gemini-policy.toml", commands=commands), True)

    def read(self, payload: Payload) -> Event:
        return super().read(payload)._replace(answer=base.text_in(payload, "prompt_response"))
