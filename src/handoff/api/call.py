"""What every verb is told about its call, and the memory that it works on."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.conflicts import conflict_warning
from handoff.memory.layout import find_layout, folders_to_fetch_from
from handoff.memory.memory import Memory, open_memory
from handoff.repo.repo import Repo


def _ignore(remark: str) -> None:
    pass


class Call(NamedTuple):
    """Where a verb runs, who asks for it, and who hears what it has to say beside its answer."""

    folder: Path
    agent: str = ""
    session: str = ""
    remark: Callable[[str], None] = _ignore
    # A server gives these two. They apply where neither the variables nor a hook tell who is calling.
    default_agent: str = ""
    default_session: str = ""

    def remark_all(self, remarks: list[str]) -> None:
        for remark in remarks:
            self.remark(remark)

    def moved_to(self, typed: str) -> "Call":
        """Return the call for another folder. A rule that allows a command must not allow it in other repositories."""
        repo = Repo(self.folder)
        name = repo.name_of(typed)
        if name is None or Repo(repo.root / name).root != repo.root:
            raise HandoffError(f"{typed} is outside this repository", "for another one, use `handoff -C PATH ...`")
        return self._replace(folder=repo.root / name)


def has_memory(folder: Path) -> bool:
    """A memory with a broken config counts: the verb will say what is wrong, and `end` will save its summary."""
    try:
        return folder.is_dir() and find_layout(Repo(folder)).exist
    except HandoffError:
        return True


def memory_for(call: Call, store_pending: bool = True) -> Memory:
    """Open the memory, and store what a sandbox has left waiting."""
    if not call.folder.exists():
        raise HandoffError(f"there is no folder {call.folder}", "check the path")
    memory = open_memory(call.folder)
    if not (store_pending and folders_to_fetch_from(memory.repo)):
        return memory
    from handoff.write.collect import with_sandboxed_writes_stored  # a reader otherwise needs nothing of `write`

    with suppress(HandoffError, OSError):  # the entries go on waiting, and the hooks log why
        return with_sandboxed_writes_stored(memory)
    return memory


def remark_on_conflict(call: Call, memory: Memory, line: int) -> None:
    """Say that the log has conflict markers at this line, unless it is 0."""
    if line:
        call.remark(conflict_warning(memory.layout.log.name, line))
