"""OpenCode. It has no command hooks, so a small plugin calls ours."""

from pathlib import Path
from typing import ClassVar

from handoff.agents.base import Agent, JsonSettings, Payload, Settings, TextSettings
from handoff.project.templates import template
from handoff.sessions.events import FILE, PROMPT, START, STOP


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    variables = ("OPENCODE",)
    hook_file = ".opencode/plugins/handoff.js"
    events: ClassVar = {
        START: "system.transform",
        PROMPT: "chat.message",
        FILE: "tool.execute.after",
        STOP: "session.idle",
    }

    def hooks(self) -> Settings:
        return TextSettings(self.hook_file, template("opencode-plugin.js"), whole=True)

    def mcp(self, root: Path) -> Settings:
        file = "opencode.jsonc" if (root / "opencode.jsonc").exists() else "opencode.json"
        server = {"type": "local", "command": ["handoff", "mcp"]}
        return JsonSettings(file, members={("mcp", "handoff"): server}, allows_comments=True)

    def reply(self, event: str, text: str) -> Payload:
        return {"text": text}
