"""The memory that a verb with an id writes to."""

from handoff.api.call import Call, memory_for
from handoff.facts.owning_memory import memory_with_id
from handoff.memory.memory import Memory


def memory_to_write(call: Call, typed: str) -> Memory:
    """Open the memory that has an id, and say so if that is not the nearest."""
    nearest = memory_for(call)
    found = memory_with_id(nearest, typed)
    if found is not nearest:
        call.remark(f"that id is from {found.layout.log.name}, so this goes there")
    return found
