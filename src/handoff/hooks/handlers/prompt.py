"""The person has sent a prompt."""

from handoff.hooks.call import REPLY_BYTES, HookCall
from handoff.repo.git import OFF
from handoff.sessions import registry
from handoff.sessions.events import NO_REPLY, REPLY_PREFIX, Reply
from handoff.sessions.remembering import asks_to_remember, forbids_something
from handoff.sessions.session import Session
from handoff.sessions.turns import typed_by_user
from handoff.text.strings import size

_REMEMBER = (
    f'{REPLY_PREFIX} To keep this for later sessions, run `handoff remember "..."`; add --pin if it always holds.'
)
_FORBID = (
    f"{REPLY_PREFIX} If this rule should outlast the session, run `handoff remember 'the rule, and why' --pin`; add "
    "--guard 'COMMAND' or --guard 'TEXT in PATH' to have that command or edit refused."
)
_TALK = (
    f"{REPLY_PREFIX} If this talk has settled or ruled out something that should last, note it: "
    "`handoff note 'what, why. When: five ways a user may ask for it' --as decision` (or dead-end). "
    "If not, ignore this."
)


def handle(call: HookCall) -> Reply:
    if call.agent.starts_beside_prompt and call.before.is_being_briefed(call.repo.now):
        return NO_REPLY  # the start hook has this prompt too
    session = call.store_event()
    if not session.awaits_briefing:
        return reply_to_prompt(call, call.ensure_baseline(session))
    from handoff.hooks.briefing import briefing_for  # most prompts need none

    return reply_to_prompt(call, briefing_for(call.repo, session, call.agent.allows_here_documents))


def reply_to_prompt(call: HookCall, opening: str) -> Reply:
    """Return the opening, followed by whatever the event's prompt calls for."""
    prompt = typed_by_user(call.event.prompt)
    if not prompt:
        return Reply(opening)
    texts = [opening, call.before.reminders.quiet_line]
    if forbids_something(prompt):
        texts.append(_FORBID)
    elif asks_to_remember(prompt):
        texts.append(_REMEMBER)
    elif not opening:
        texts.append(_line_about_talk(call))
    hint = call.hint(REPLY_BYTES - sum(map(size, texts)))
    return Reply("\n".join(filter(None, [*texts, hint.text])), hint.notice)


def _line_about_talk(call: HookCall) -> str:
    """Return, once in a session, the line for one that changes no file and so gets no reminder."""
    session = registry.load(call.repo, call.before.caller)
    if session is None or not session.has_only_talked:
        return ""
    registry.update(call.repo, session, Session.asked_about_talk)
    return "" if call.repo.git.setting("handoff.reminders").lower() in OFF else _TALK
