"""The briefing, for a hook."""

from handoff.briefing.render import HOW_TO_END, HOW_TO_END_WITH_OPTIONS
from handoff.briefing.start import brief
from handoff.memory.memory import Memory
from handoff.project.project import Project
from handoff.sessions.session import Session


def briefing_for(project: Project, session: Session, allows_here_documents: bool) -> str:
    return brief(Memory(project), session, HOW_TO_END if allows_here_documents else HOW_TO_END_WITH_OPTIONS).text
