"""Whether a session has unrecorded work of its own, and the reminder that asks it for a handoff."""

from datetime import datetime

from handoff.session import work
from handoff.session.overview import unrecorded_work
from handoff.session.sessions import Baseline, Session
from handoff.session.turns import REMINDER_PREFIX
from handoff.workspace.repository import Workspace


def baseline_now(workspace: Workspace) -> Baseline:
    return work.take_baseline(workspace, unrecorded_work(workspace))


def due_reminder(workspace: Workspace, session: Session, now: datetime) -> str:
    """The reminder, or nothing. It costs the user a model turn, so every doubt means nothing."""
    git = workspace.git
    if session.baseline is None or git.is_rebasing or git.is_merging:
        return ""
    own = work.split_work(workspace, unrecorded_work(workspace), session.baseline).own
    if not own:
        return ""
    session.reminded = now.timestamp()
    text = (
        f"{REMINDER_PREFIX} This session has unrecorded work ({work.in_brief(own)}). Record it now: "
        '`handoff end "Title" --done "..." --state "..." --next "..." --close N`. '
        'If you learned something that will still matter, add `--learned "..."` and cite code as `path:10-20`.'
    )
    if session.asked_to_remember:
        text += ' The user asked you to remember something: store it with `handoff remember "..."`.'
    return text + " Then stop; do not start new work."
