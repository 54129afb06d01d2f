"""`handoff hook AGENT EVENT`. This runs on every turn, so it imports little, and it never fails."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from handoff.agents import AGENTS, hook_log
from handoff.agents.base import ANSWER, EXIT, PROMPT, START, STOP, Agent, Event, Payload
from handoff.errors import HandoffError
from handoff.session import sessions, turns
from handoff.session.sessions import Caller, Session
from handoff.workspace import clock
from handoff.workspace.files import MEGABYTE
from handoff.workspace.git import Git
from handoff.workspace.lock import locked
from handoff.workspace.repository import Workspace, find_root
from handoff.workspace.stdin import read_stdin
from handoff.workspace.store import STORE_NAME, Store

PROBE_SESSION = "handoff-doctor"
_PAYLOAD_LIMIT = 16 * MEGABYTE
_LOCK_SECONDS = 5


def run_hook(arguments: list[str]) -> int:
    if os.environ.get("HANDOFF_HOOKS", "").lower() in ("off", "0", "false"):
        return 0
    source, event = [*arguments, "", ""][:2]
    root = None
    try:
        payload = {} if source == "git" else _read_payload()
        agent = _real_caller(AGENTS[source], payload) if source != "git" else None
        workspace = _workspace(agent.read(payload).folder if agent else "")
        if workspace is None:
            return 0
        root = workspace.root
        if agent is None:
            from handoff.session.git_events import run_git_hook

            hook_log.note_fired(workspace.store, f"git {event}")
            return run_git_hook(workspace, event)
        # An agent that also runs Claude's hooks is served there only if it has none of its own.
        if agent.name != source and agent.is_wired(root):
            return 0
        if reply := _agent_hook(workspace, agent, event, agent.read(payload)):
            print(json.dumps(reply))
    except Exception as error:
        with suppress(Exception):
            root = root or find_root(Path.cwd())
            if any((root / name).exists() for name in (STORE_NAME, "HANDOFF.md", "WORKLOG.md", ".handoff.toml")):
                hook_log.note_error(Store(root, Git(root)), f"{source} {event}", error)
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


def _workspace(folder: str) -> Workspace | None:
    """The agent may have changed its folder to somewhere outside the project."""
    for start in filter(os.path.isdir, dict.fromkeys((folder, os.getcwd(), os.environ.get("CLAUDE_PROJECT_DIR", "")))):
        workspace = Workspace(find_root(Path(start)))
        if workspace.is_set_up:
            return workspace
    return None


def _agent_hook(workspace: Workspace, agent: Agent, name: str, event: Event) -> Payload | None:
    store, now = workspace.store, clock.now()
    if event.session != PROBE_SESSION:
        hook_log.note_fired(store, f"{agent.name} {name}")
    if event.is_subagent:
        return None
    caller = Caller(agent.name, event.session)
    with locked(store, _LOCK_SECONDS):
        earlier = sessions.load(store, caller)
        if earlier is None and name != START and (name == EXIT or agent.subagents_skip_start):
            return None
        if earlier and (name == EXIT or (earlier.in_turn and name in (STOP, ANSWER))):
            # A turn may take hours, and that is not idleness.
            session = earlier
        else:
            session = sessions.renewed(earlier, caller, now)
            session.awaits_briefing |= earlier is None and agent.briefs_on == PROMPT
        session.by_hook = True
        reply = _HANDLERS[name](workspace, agent, session, event, now)
        if name != EXIT:
            session.touch(now)
        if name != EXIT and session.baseline is None:
            from handoff.session.reminders import baseline_now

            session.baseline = baseline_now(workspace)
        try:
            sessions.save(store, session)
        except OSError:
            # A reminder that was not noted would come again on every turn. A briefing can still go out.
            if name == STOP:
                raise
    return reply


def _on_start(workspace: Workspace, agent: Agent, session: Session, event: Event, now: datetime) -> Payload | None:
    session.awaits_briefing = True
    if event.prompt:
        turns.note_prompt(session, event.prompt)
    return _briefing(workspace, agent, session, now) if agent.briefs_on == START else None


def _on_prompt(workspace: Workspace, agent: Agent, session: Session, event: Event, now: datetime) -> Payload | None:
    turns.note_prompt(session, event.prompt)
    return _briefing(workspace, agent, session, now) if session.awaits_briefing else None


def _briefing(workspace: Workspace, agent: Agent, session: Session, now: datetime) -> Payload:
    from handoff.session.briefing import brief

    return agent.context(brief(workspace, session, now).text)


def _on_stop(workspace: Workspace, agent: Agent, session: Session, event: Event, now: datetime) -> Payload | None:
    is_follow_up = event.is_follow_up or event.follow_ups > session.follow_ups
    session.follow_ups, session.in_turn = event.follow_ups, False
    turns.note_answer(session, event.answer)
    if is_follow_up or event.was_aborted or session.was_reminded_within(workspace.config.reminder_minutes, now):
        return None
    from handoff.session.reminders import due_reminder

    text = due_reminder(workspace, session, now)
    return agent.follow_up(text) if text else None


def _on_answer(workspace: Workspace, agent: Agent, session: Session, event: Event, now: datetime) -> None:
    turns.note_answer(session, event.answer)


def _on_exit(workspace: Workspace, agent: Agent, session: Session, event: Event, now: datetime) -> None:
    session.has_exited = True


_HANDLERS: dict[str, Callable[[Workspace, Agent, Session, Event, datetime], Payload | None]] = {
    START: _on_start,
    PROMPT: _on_prompt,
    STOP: _on_stop,
    ANSWER: _on_answer,
    EXIT: _on_exit,
}
