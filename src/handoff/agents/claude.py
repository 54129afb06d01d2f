"""Claude Code."""

from typing import ClassVar

from handoff.agents.base import ALLOWED_COMMANDS, EXIT, PROMPT, START, STOP, Agent, JsonSettings, Settings


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    variables = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID")
    session_variable = "CLAUDE_CODE_SESSION_ID"
    hook_file = ".claude/settings.json"
    events: ClassVar = {START: "SessionStart", PROMPT: "UserPromptSubmit", STOP: "Stop", EXIT: "SessionEnd"}
    trust_step = "start it in the repository's root, and accept the folder-trust dialog"

    def allow(self) -> Settings:
        rules = [f"Bash(handoff {command} *)" for command in ALLOWED_COMMANDS]
        return JsonSettings(".claude/settings.local.json", {("permissions", "allow"): rules})
