"""A module an agent: it declares its config, reads its payloads and words its replies."""

from handoff.agents.base import Agent
from handoff.agents.claude import Claude
from handoff.agents.codex import Codex
from handoff.agents.copilot import Copilot
from handoff.agents.cursor import Cursor
from handoff.agents.gemini import Gemini
from handoff.agents.opencode import OpenCode

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Gemini(), Copilot(), OpenCode(), Cursor())
}
