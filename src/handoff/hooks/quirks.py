"""What an agent's file cannot say about its payloads as data. The file names the functions here that it needs."""

import re
from pathlib import Path

from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.payload import Payload
from handoff.sessions.events import PROMPT, Event


def antigravity_last_input(event: Event, payload: Payload) -> Event:
    """Every event has the person's last words. A subagent is known only by having none."""
    if payload.at("lastUserInput") == "":
        return event._replace(subagent=event.session)
    typed = re.search(r"(?s)<USER_REQUEST>(.*)</USER_REQUEST>", event.prompt)
    prompt = typed[1].strip() if typed else event.prompt
    return event._replace(prompt=prompt if event.name == PROMPT else "")


def copilot_plan_prompt(event: Event, payload: Payload) -> Event:
    """Its only sign of plan mode is a preamble that it puts in front of the prompt."""
    if not event.prompt.startswith("[[PLAN]]"):
        return event
    _, label, request = event.prompt.partition("My request:")
    return event._replace(prompt=request if label else event.prompt.removeprefix("[[PLAN]]"), starts_plan=True)


def copilot_or_vscode(payload: Payload) -> Agent:
    """VS Code runs the same file. Unlike the CLI, it names its events with a capital, and wants other replies."""
    agent, event = payload.agent, payload.text("event")
    if not event[:1].isupper() or not isinstance(payload.at("timestamp"), str):
        return agent
    return agent._replace(
        events=dict.fromkeys(agent.events, event),
        replies={name: agent.replies[f"vscode_{name}"] for name in ("context", "stop", "refusal", "notice")},
    )


def cursor_workspace_root(event: Event, payload: Payload) -> Event:
    """A workspace may have several roots. Cursor runs each root's hooks in that root."""
    roots = payload.at("workspace_roots")
    if not isinstance(roots, list) or not roots:
        return event
    own = (root for root in map(str, roots) if Path.cwd().is_relative_to(Path(root).resolve()))
    return event._replace(folder=next(own, str(roots[0])))
