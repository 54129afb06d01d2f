"""A tool is about to run a command or to edit a file. Any reply refuses that call, and none approves it."""

from handoff.formats.guards import ALLOW_MARK
from handoff.hooks import hook_log
from handoff.hooks.breaches import broken_guards
from handoff.hooks.call import HookCall
from handoff.read.guards import LessonGuard
from handoff.repo.git import OFF
from handoff.sessions import registry
from handoff.sessions.events import NO_REPLY, REPLY_PREFIX, Reply
from handoff.sessions.session import Session
from handoff.text.strings import clip, count

_MOST_TOLD = 3
_LESSON_BYTES, _LABEL_BYTES = 1200, 200
_OPENING = f"{REPLY_PREFIX} This call was not run, because of a guard from an earlier session:"
_RETRY = "Take another way. If the call is right even so, make it again: a guard refuses only once a session."
_MARK = f"A line that has to stay needs the comment `{ALLOW_MARK}`, or `handoff check` will fail."


def handle(call: HookCall) -> Reply:
    repo = call.repo
    broken = broken_guards(repo, call.event)
    if broken and repo.git.setting("handoff.guards").lower() in OFF:
        return NO_REPLY
    refusing = _note_as_refused(call.as_subagent() if call.event.subagent else call, broken)
    if not refusing:
        return NO_REPLY
    names = [f"{clip(guarded.guard.label, _LABEL_BYTES)} [{guarded.lesson.id}]" for guarded in refusing]
    hook_log.note_refusals(repo.memory_state, [f"{call.agent.name}: {name}" for name in names])
    return Reply(_reason(refusing), f"handoff: refused once by the guard {names[0]}")


def _note_as_refused(call: HookCall, broken: list[LessonGuard]) -> list[LessonGuard]:
    """Return the guards that have not refused in this session yet, and note that they now have.

    If that cannot be stored, this raises and nothing is refused. Otherwise the retry would be refused as well.
    """
    new: list[LessonGuard] = []

    def note(session: Session) -> Session:
        new.extend(guarded for guarded in broken if guarded.key not in session.refused)
        return session.on(call.event, call.repo.now).was_refused([guarded.key for guarded in new])

    registry.update(call.repo, call.before, note)
    return new


def _reason(refusing: list[LessonGuard]) -> str:
    lines = [_OPENING]
    for guarded in refusing[:_MOST_TOLD]:
        text = f"{clip(guarded.reason, _LESSON_BYTES)} Guard: {clip(guarded.guard.label, _LABEL_BYTES)}"
        lines.append(guarded.lesson.as_line(text))
    if len(refusing) > _MOST_TOLD:
        lines.append(f"- and {count(len(refusing) - _MOST_TOLD, 'more guard')}; `handoff status` lists them")
    lines.append(_RETRY)
    if any(guarded.guard.path for guarded in refusing):
        lines.append(_MARK)
    return "\n".join(lines)
