"""Whether a session has unrecorded work of its own, and the reminder that asks it for a handoff."""

from handoff.history.unrecorded import find_unrecorded
from handoff.history.wording import in_brief
from handoff.memory.memory import Memory
from handoff.sessions.baseline import split_work
from handoff.sessions.session import Session
from handoff.sessions.turns import REMINDER_PREFIX


def due_reminder(memory: Memory, session: Session) -> str:
    """Return the reminder, or nothing. It costs the user a model turn, so every doubt means nothing."""
    git = memory.project.git
    if session.baseline is None or git.is_rebasing or git.is_merging:
        return ""
    own = split_work(memory.project, find_unrecorded(memory), session.baseline).own
    if not own:
        return ""
    text = (
        f"{REMINDER_PREFIX} This session has unrecorded work ({in_brief(own)}). Record it now: "
        '`handoff end "Title" --done "..." --state "..." --next "..." --close N`. '
        'If you learned something that will still matter, add `--learned "..."` and cite code in it as path:10-20.'
    )
    if session.asked_to_remember:
        text += ' The user asked you to remember something: store it with `handoff remember "..."`.'
    return text + " Then stop; do not start new work."
