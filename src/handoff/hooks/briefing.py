"""The briefing, for a hook."""

from handoff.briefing.start import brief
from handoff.memory.memory import Memory
from handoff.project.project import Project
from handoff.sessions.session import Session


def briefing_for(project: Project, session: Session) -> str:
    return brief(Memory(project), session).text
