"""The reminder, for a hook."""

from handoff.history.unrecorded import find_unrecorded
from handoff.memory.memory import Memory
from handoff.project.git import OFF
from handoff.project.project import Project
from handoff.sessions import registry
from handoff.sessions.baseline import take_baseline
from handoff.sessions.reminders import own_work_to_record, quiet_reminder, reminder
from handoff.sessions.session import Session


def reminder_for(project: Project, session: Session) -> str:
    """Return the reminder that is due, if any. A session that no hook has measured yet only gets its baseline."""
    memory = Memory(project)
    if session.baseline is None:
        baseline = take_baseline(project, find_unrecorded(memory))
        registry.update(project.store, session, lambda current: current.measured(baseline))
        return ""
    work = own_work_to_record(memory, session)
    if work is None:
        return ""
    setting = project.git.setting("handoff.reminders").lower()
    is_off, is_quiet = setting in OFF, setting == "quiet"
    waiting = quiet_reminder(work) if is_quiet else ""
    # If this fails there is no reminder, as one that was not noted would come again on every turn.
    registry.update(
        project.store, session, lambda current: current.was_reminded(project.git.status.head, waiting, project.now)
    )
    return "" if is_off or is_quiet else reminder(work, session)
