"""What an agent's hooks do to its session: note each turn, and ask for a handoff when one is due."""

import re
from datetime import datetime

from handoff.documents.secrets import redact
from handoff.documents.text import clean, clip, one_line
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.session import work
from handoff.session.overview import overview_of
from handoff.session.sessions import Session
from handoff.workspace.repository import Workspace

# Some agents hand a reminder back as if the user had typed it; this is how it is known again.
REMINDER_PREFIX = "[handoff]"
_KEPT_BYTES = 400
_ASKS_TO_REMEMBER = (
    r"\bremember(?: that\b| this\b| to\b|[:,])|from now on|going forward|keep in mind|(?:don't|do not) forget"
    r"|기억해|기억하세요|앞으로는|잊지 ?마|명심|覚えて|今後は|これからは|记住|記住|从现在起|以后都"
)


def _kept(text: str) -> str:
    # Redaction comes first, as a credential that is cut in half is no longer recognised.
    return clip(one_line(redact(clean(text[: 20 * _KEPT_BYTES]))), _KEPT_BYTES)


def note_prompt(session: Session, prompt: str) -> None:
    if prompt.lstrip().startswith(REMINDER_PREFIX):
        return
    session.prompt, session.answer = _kept(prompt), ""
    session.in_turn, session.has_ended = True, False
    session.asked_to_remember |= re.search(_ASKS_TO_REMEMBER, prompt[:100_000].lower()) is not None


def note_answer(session: Session, answer: str) -> None:
    session.answer = _kept(answer) or session.answer


def ensure_baseline(workspace: Workspace, session: Session) -> None:
    if session.baseline is None:
        session.baseline = work.take_baseline(workspace, _unrecorded(workspace))


def _unrecorded(workspace: Workspace) -> Unrecorded:
    return find_unrecorded(workspace, overview_of(workspace).accounts)


def due_reminder(workspace: Workspace, session: Session, now: datetime) -> str:
    """The reminder, or nothing. It costs the user a model turn, so every doubt means nothing."""
    pause = workspace.config.reminder_minutes * 60
    if session.reminded is not None and now.timestamp() - session.reminded < pause:
        return ""
    git = workspace.git
    if session.baseline is None or git.is_rebasing or git.is_merging:
        return ""
    own = work.split_work(workspace, _unrecorded(workspace), session.baseline).own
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
