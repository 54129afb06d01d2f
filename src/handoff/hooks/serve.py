"""Finds the session that an event belongs to, and calls the event's handler."""

from importlib import import_module

from handoff.errors import HandoffError
from handoff.hooks.agents.agent import Agent
from handoff.hooks.call import HookCall
from handoff.hooks.entry import logging_errors
from handoff.memory.layout import find_layout, folders_to_fetch_from
from handoff.repo.repo import Repo
from handoff.sessions import registry
from handoff.sessions.events import (
    ANSWER,
    BEFORE,
    EXIT,
    FAILURE,
    FILE,
    FINISH,
    NO_REPLY,
    PROMPT,
    START,
    STOP,
    SUBAGENT,
    Event,
    Reply,
)
from handoff.sessions.session import Caller, Session, renewed

# Modules in `handlers`.
_HANDLERS = {
    START: "start",
    PROMPT: "prompt",
    BEFORE: "before",
    FILE: "tool",
    FAILURE: "tool",
    SUBAGENT: "silent",
    FINISH: "silent",
    ANSWER: "answer",
    STOP: "stop",
    EXIT: "silent",
}


def serve(repo: Repo, agent: Agent, event: Event) -> Reply:
    """Tell the session of an event, and return what the agent is to be told."""
    if event.name not in _HANDLERS:
        raise HandoffError(f"there is no event {event.name!r}", "run `handoff init`")
    find_layout(repo)  # a broken config ends the hook here
    with logging_errors(f"{agent.name} {event.name}") as places:  # the event is served all the same
        places.append(repo.root)
        _relay(repo, event)
    session = _find_session(repo, agent, event)
    if session is None and event.name == BEFORE:
        # Guards hold also for a subagent that nothing but its unknown id gives away.
        event = event._replace(subagent=event.session or agent.name)
        session = _find_session(repo, agent, event)
    if session is None:
        return NO_REPLY
    event = event._replace(subagent=session.subagent_behind(event))
    handler = "subagent" if event.subagent and event.name != BEFORE else _HANDLERS[event.name]
    reply: Reply = import_module(f"handoff.hooks.handlers.{handler}").handle(HookCall(repo, agent, event, session))
    return reply


def _find_session(repo: Repo, agent: Agent, event: Event) -> Session | None:
    """Return the session as it was before an event, or None if the event belongs to none."""
    caller = Caller(agent.name, event.session)
    earlier = registry.load(repo, caller)
    if earlier is None:
        may_be_subagent = agent.subagents_skip_start and event.name != START
        if event.name == EXIT or (may_be_subagent and not event.subagent):
            return None
        session = renewed(None, caller, repo.now)
        if event.name == START or agent.starts_after_prompt or registry.start_in_another_worktree(repo, session):
            return session
        # No start hook has fired, as in some cloud agents, so the first prompt brings the briefing.
        return session.on(Event(START, event.session), repo.now)
    # A turn may take hours, and that is not idleness.
    if event.name == EXIT or (earlier.in_turn and event.name in (STOP, ANSWER)):
        return earlier
    return renewed(earlier, caller, repo.now)


def _relay(repo: Repo, event: Event) -> None:
    """Hooks run outside an agent's sandbox, so they can store what its commands had to leave waiting."""
    # A sandbox allows the folder where the agent started, and the temporary one.
    if event.name in (START, PROMPT) and repo.folder != repo.root:
        repo.state.open_relay()
    if (relay := repo.state.relay()) and not repo.state.is_relayed:
        registry.fetch_from(repo, relay)
    if folders_to_fetch_from(repo):
        from handoff.memory.memory import Memory
        from handoff.write.collect import with_sandboxed_writes_stored

        with_sandboxed_writes_stored(Memory(repo))
