"""Hooks run outside an agent's sandbox, so they can store what its commands had to leave waiting."""

from handoff.memory.memory import Memory
from handoff.project.project import Project
from handoff.recording.collecting import with_private_writes_stored


def store_what_waits(project: Project) -> None:
    with_private_writes_stored(Memory(project))
