"""The reminder, for a hook."""

from handoff.memory.memory import Memory
from handoff.repo.git import OFF
from handoff.repo.repo import Repo
from handoff.sessions import registry
from handoff.sessions.baseline import older_than, take_baseline, with_files_elsewhere
from handoff.sessions.elsewhere import take_snapshot
from handoff.sessions.events import Event
from handoff.sessions.history.unrecorded import find_unrecorded
from handoff.sessions.reminders import own_work_to_record, quiet_reminder, reminder
from handoff.sessions.session import Baseline, Session


def reminder_for(repo: Repo, session: Session, event: Event) -> str:
    """Return the reminder that is due, if any. A session that has no baseline yet only gets that."""
    memory = Memory(repo)
    if session.baseline is None:
        began = registry.start_in_another_worktree(repo, session)
        baseline = _baseline_at(memory, began)
        registry.update(repo, session, lambda current: current.with_baseline(baseline))
        if not began or not session.may_be_reminded(event, repo.config.reminder_minutes, repo.now):
            return ""
        session = session.with_baseline(baseline)
    due = own_work_to_record(memory, session)
    if not due:
        return ""
    setting = repo.git.setting("handoff.reminders").lower()
    is_off, is_quiet = setting in OFF, setting == "quiet"
    waiting = quiet_reminder(due, session) if is_quiet else ""
    head = repo.git.status.head
    is_undone = any(work.unrecorded.undone for work in due)
    told = take_snapshot(memory) if repo.packages else None

    def note(current: Session) -> Session:
        return current.was_reminded(head, waiting, is_undone, repo.now).was_told_of(told)

    # If this fails there is no reminder, as one that was not noted would come again on every turn.
    registry.update(repo, session, note)
    return "" if is_off or is_quiet else reminder(due, session, event.is_scripted)


def _baseline_at(memory: Memory, began: float | None) -> Baseline:
    """Return a session's baseline: as of now, or of when it `began` in another worktree."""
    repo = memory.repo
    found = with_files_elsewhere(memory, find_unrecorded(memory))
    if not began:
        return take_baseline(repo, found)
    return take_baseline(repo, older_than(repo, found, began))._replace(reflog="")
