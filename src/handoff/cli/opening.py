"""The memory that a command works on."""

from handoff.memory.memory import Memory, open_memory
from handoff.recording import collecting


def memory_here() -> Memory:
    """Open the memory, and store what a sandbox has left waiting for a private one."""
    memory = open_memory()
    return collecting.with_private_writes_stored(memory) if memory.project.private_folder else memory
