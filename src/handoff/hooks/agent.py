"""`handoff hook AGENT EVENT`. This runs on every turn, so it imports little, and it never fails."""

import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from handoff.agents import AGENTS
from handoff.agents.base import Agent, Payload
from handoff.errors import HandoffError
from handoff.hooks import hook_log
from handoff.memory.paths import find_paths
from handoff.project.config import CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME
from handoff.project.files import MEGABYTE
from handoff.project.git import Git
from handoff.project.project import Project, find_root
from handoff.project.stdin import read_stdin
from handoff.project.store import STORE_NAME, Store
from handoff.sessions import registry
from handoff.sessions.events import ANSWER, EXIT, PROMPT, START, STOP, Event
from handoff.sessions.session import Caller, Session, renewed

PROBE_SESSION = "handoff-doctor"
_PAYLOAD_LIMIT = 16 * MEGABYTE


def run_hook(arguments: list[str]) -> int:
    if os.environ.get("HANDOFF_HOOKS", "").lower() in ("off", "0", "false"):
        return 0
    source, name = [*arguments, "", ""][:2]
    root = None
    try:
        payload = {} if source == "git" else _read_payload()
        agent = _real_caller(AGENTS[source], payload) if source != "git" else None
        project = _project(agent.read(name, payload).folder if agent else "")
        if project is None:
            return 0
        root = project.root
        if agent is None:
            from handoff.hooks.git import run_git_hook

            hook_log.note_fired(project.store, f"git {name}")
            return run_git_hook(project, name)
        # An agent that also runs Claude's hooks is served there only if it has none of its own.
        if agent.name != source and agent.is_wired(root):
            return 0
        if text := _serve(project, agent, agent.read(name, payload)):
            print(json.dumps(agent.reply(name, text)))
    except Exception as error:
        with suppress(Exception):
            root = root or find_root(Path.cwd())
            if any((root / file).exists() for file in (STORE_NAME, HANDOFF_NAME, WORKLOG_NAME, CONFIG_NAME)):
                hook_log.note_error(Store(root, Git(root)), f"{source} {name}", error)
    return 0


def _read_payload() -> Payload:
    def parse(data: bytes) -> Payload | None:
        try:
            # On Windows, Cursor sends one or two byte-order marks.
            payload = json.loads(data.decode(errors="replace").lstrip("\ufeff"))
        except ValueError:
            return None
        return payload if isinstance(payload, dict) else None

    data = read_stdin(_PAYLOAD_LIMIT, patience=2, is_enough=lambda data: parse(data) is not None).data
    if len(data) > _PAYLOAD_LIMIT:
        raise HandoffError("the hook's payload is larger than the limit of 16 MB", "it was skipped")
    payload = parse(data) if data.strip() else {}
    if payload is None:
        raise HandoffError("the hook's payload is not a JSON object", "it was skipped")
    return payload


def _real_caller(agent: Agent, payload: Payload) -> Agent:
    others = reversed(AGENTS.values()) if agent.name == "claude" else ()
    return next((other for other in others if other.is_caller(payload)), agent)


def _project(folder: str) -> Project | None:
    # The agent may have changed its folder to somewhere outside the project.
    starts = filter(os.path.isdir, dict.fromkeys((folder, os.getcwd(), os.environ.get("CLAUDE_PROJECT_DIR", ""))))
    return next((project for project in map(Project, map(Path, starts)) if find_paths(project).exist), None)


def _serve(project: Project, agent: Agent, event: Event) -> str:
    """Tell the session of an event, and return what the agent is to be told."""
    store, now = project.store, project.now
    if event.name not in (START, PROMPT, STOP, ANSWER, EXIT):
        raise HandoffError(f"there is no event {event.name!r}", "run `handoff init`")
    if event.session != PROBE_SESSION:
        hook_log.note_fired(store, f"{agent.name} {event.name}")
    before = None if event.is_subagent else _session_before(store, agent, event, now)
    if before is None:
        return ""
    session = before.on(event, now)
    # On a full disk, a briefing can still go out.
    with suppress(OSError):
        registry.update(store, before, lambda current: current.on(event, now))
    if session.awaits_briefing and event.name in (agent.briefs_on, PROMPT):
        from handoff.hooks.briefing import briefing_for

        return briefing_for(project, session)
    may_be_reminded = before.may_be_reminded(event, project.config.reminder_minutes, now)
    if may_be_reminded or (session.baseline is None and event.name != EXIT):
        from handoff.hooks.reminder import reminder_for

        return reminder_for(project, session)
    return ""


def _session_before(store: Store, agent: Agent, event: Event, now: datetime) -> Session | None:
    caller = Caller(agent.name, event.session)
    earlier = registry.load(store, caller)
    if earlier is None and event.name != START and (event.name == EXIT or agent.subagents_skip_start):
        return None
    # A turn may take hours, and that is not idleness.
    if earlier and (event.name == EXIT or (earlier.in_turn and event.name in (STOP, ANSWER))):
        return earlier
    session = renewed(earlier, caller, now)
    return session.on(Event(START, event.session), now) if earlier is None and agent.briefs_on == PROMPT else session
