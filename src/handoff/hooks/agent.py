"""`handoff hook AGENT EVENT [--via=HOW]`. This runs on every turn, so it imports little, and it never fails."""

import os

from handoff.errors import HandoffError, from_system
from handoff.hooks import hook_log
from handoff.hooks.agents.agent import Json, load_agent
from handoff.hooks.agents.payload import Payload, parse_object, sender_of, write_reply
from handoff.hooks.agents.reading import read_event
from handoff.hooks.entry import logging_errors, repo_in_use
from handoff.repo import opt_in
from handoff.repo.files import MEGABYTE
from handoff.repo.repo import Repo
from handoff.repo.stdin import read_stdin
from handoff.sessions.events import BEFORE, PROBE_SESSION, REPLY_PREFIX, Event, Reply

_PAYLOAD_LIMIT = 16 * MEGABYTE


def run(arguments: list[str], data: bytes | None = None) -> int:
    """Serve one event of an agent. `data` is its payload, where that has been read already."""
    owner, name = [*arguments, "", ""][:2]
    via = opt_in.via_of(arguments)
    with logging_errors(f"{owner} {name}", via) as places:
        sent = _read_payload(data)
        agent = sender_of(sent, load_agent(owner))
        payload = Payload(agent, sent)
        if payload.flag("is_mid_turn"):
            return 0  # some agents fire their prompt hook before every request
        event = read_event(payload, name)
        repo = repo_in_use(event.folder, os.environ.get(agent.folder_variable, ""), via)
        if repo is None:
            return 0
        places.append(repo.root)
        is_real = event.session != PROBE_SESSION and name in agent.events
        if is_real:
            hook_log.note_fired(repo.state, f"{agent.name} {name}")
            if via == opt_in.PLUGIN:  # no settings that we read tell `doctor` of one
                hook_log.note_fired(repo.state, f"{agent.name} {via}")
            if _is_harmless_call(repo, event):
                return 0
        from handoff.hooks import copies, serve  # a harmless call does without sessions

        if is_real and not copies.is_first_to_see(repo, agent.name, event, f"{owner} {via}"):
            return 0
        try:
            reply = serve.serve(repo, agent, event)
        except Exception as error:
            # Or else the session would go on as if there were nothing to know.
            if name == agent.briefs_on and not event.subagent:
                print(write_reply(payload, name, _no_briefing(error)))
            raise
        if reply.text:
            print(write_reply(payload, name, reply))
    return 0


def _is_harmless_call(repo: Repo, event: Event) -> bool:
    if event.name != BEFORE:
        return False
    from handoff.hooks.suspicion import may_break_a_guard  # not every hook needs the index

    return not may_break_a_guard(repo, event)


def _no_briefing(error: Exception) -> Reply:
    if isinstance(error, OSError):
        error = from_system(error)
    reason = str(error) if isinstance(error, HandoffError) else "a bug; run `handoff status` to see it"
    reason = hook_log.as_line(reason)
    return Reply(f"{REPLY_PREFIX} No briefing: {reason}.", f"handoff: no briefing: {reason}")


def _read_payload(data: bytes | None) -> Json:
    if data is None:
        data = read_stdin(_PAYLOAD_LIMIT, patience=2, is_enough=lambda data: _parse(data) is not None).data
    if len(data) > _PAYLOAD_LIMIT:
        raise HandoffError("the hook's payload is larger than the limit of 16 MB", "it was skipped")
    payload = _parse(data) if data.strip() else {}
    if payload is None:
        raise HandoffError("the hook's payload is not a JSON object", "it was skipped")
    return payload


def _parse(data: bytes) -> Json | None:
    # On Windows, PowerShell may put byte-order marks in front.
    return parse_object(data.decode(errors="replace").lstrip("\ufeff"))
