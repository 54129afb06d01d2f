"""The reminder that asks a session for a handoff."""

from collections.abc import Iterator

from handoff.memory.memory import Memory
from handoff.sessions.asking import ASK_FOR_LESSONS
from handoff.sessions.baseline import split_work
from handoff.sessions.elsewhere import MOST_NAMED, Work, was_worked_in, work_elsewhere
from handoff.sessions.events import REPLY_PREFIX
from handoff.sessions.history.unrecorded import Unrecorded, find_unrecorded
from handoff.sessions.history.wording import in_brief
from handoff.sessions.session import Session
from handoff.sessions.undone import undone_edits

_SUMMARY = '"Title" --done "..." --state "..." --next "..."'


def own_work_to_record(memory: Memory, session: Session) -> list[Work]:
    """Return the work that a reminder is due for. A reminder costs the user a model turn, so every doubt means none."""
    repo = memory.repo
    if session.baseline is None or repo.git.is_rebasing or repo.git.is_merging:
        return []
    is_early = session.was_reminded_within(repo.config.reminder_minutes, repo.now)
    due = []
    for work in _own_work(memory, session, is_early):
        if not is_early or _has_new_commit(work, session):
            due.append(work)
        if len(due) > MOST_NAMED:
            return due
    return due if is_early else due + _undone(memory, session)


def _own_work(memory: Memory, session: Session, is_early: bool) -> Iterator[Work]:
    """Yield it by memory. A session that was reminded of some, and chose to end in another, is not asked again."""
    told_of = session.reminders.told_of
    has_ended_elsewhere = bool(session.since_end) and session.since_end[-1].package != memory.package
    is_passed_over = told_of is not None and has_ended_elsewhere and not was_worked_in(memory, told_of)
    if not is_passed_over and (own := _own_work_in(memory, session)):
        yield Work(memory, own)
    yield from work_elsewhere(memory, session, since=told_of if is_early or session.since_end else None)


def _own_work_in(memory: Memory, session: Session) -> Unrecorded:
    return split_work(memory.repo, find_unrecorded(memory), session.baseline_in(memory.package)).own


def _has_new_commit(work: Work, session: Session) -> bool:
    commits = work.unrecorded.commits
    return bool(commits) and not work.memory.repo.git.is_ancestor(commits[0].hash, of=session.reminders.last_commit)


def _undone(memory: Memory, session: Session) -> list[Work]:
    """Return the edits that were taken back, in the memories where the session has no other work."""

    def undone_in(each: Memory) -> Work:
        undone = [] if _own_work_in(each, session) else undone_edits(each, session)
        return Work(each, Unrecorded([], [], undone=len(undone)))

    edited = dict.fromkeys(map(memory.repo.packages.nearest, session.edited.paths))
    return [work for work in memory.read_each(edited, undone_in) if work.unrecorded.undone]


def reminder(due: list[Work], session: Session, is_scripted: bool) -> str:
    text = f"{_opening(due)} Record it now: {_commands(due, session)}. {ASK_FOR_LESSONS}"
    if session.reminders.asked_to_remember:
        text += ' The user asked you to remember something: store it with `handoff remember "..."`.'
    if is_scripted:
        return text + " Then repeat your final answer word for word, as a script reads it; do not start new work."
    return text + " Then stop; do not start new work."


def quiet_reminder(due: list[Work], session: Session) -> str:
    return f"{_opening(due)} When you reach a stop, run {_commands(due, session)}."


def _opening(due: list[Work]) -> str:
    has_packages = bool(due[0].memory.repo.packages)
    parts = [in_brief(work.unrecorded) + (f" in {work.place}" if has_packages else "") for work in due[:MOST_NAMED]]
    more = ["more in other packages"] if len(due) > MOST_NAMED else []
    return f"{REPLY_PREFIX} This session has unrecorded work ({'; '.join(parts + more)})."


def _commands(due: list[Work], session: Session) -> str:
    commands = []
    for memory, _ in due[:MOST_NAMED]:
        has_numbers = not session.turned_to(memory.package).was_only_briefed_elsewhere
        commands.append(f"`{memory.command('end')} {_SUMMARY}{' --close N' if has_numbers else ''}`")
    return " and ".join(commands)
