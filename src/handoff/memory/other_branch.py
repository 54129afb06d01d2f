"""The memory as `--branch` reads it: with the entries of a branch that is not merged here."""

from functools import cached_property
from itertools import chain

from handoff.formats.pending import Effect, Pending
from handoff.memory.memory import Memory
from handoff.memory.sources.branches import entries_of_branch, work_not_merged


class WithBranch(Memory):
    """For reading only. The branch's entries stand where pending ones would, so each is located in its own file."""

    def __init__(self, memory: Memory, branch: str) -> None:
        super().__init__(memory.repo, memory.layout)
        self._own, self._branch = memory, branch

    @cached_property
    def log_stamp(self) -> str:
        """Differs from the log's own, so that nothing derived from this view is taken for that."""
        return f"{self._own.log_stamp} {self._branch}"

    @cached_property
    def pending(self) -> list[Pending]:
        names = {self._branch, *(f"{remote}/{self._branch}" for remote in self.repo.git.remotes)}
        branches = (branch for branch in work_not_merged(self._own) if branch.name in names)
        known = {span.id for span in self._own.log.spans}
        added: dict[str, Pending] = {}
        for entry in chain.from_iterable(entries_of_branch(self._own, branch) for branch in branches):
            if entry.id not in known:
                path, line = entry.location
                added.setdefault(entry.id, Pending(path, entry, Effect(), entry.source, lines_added=1 - line))
        return sorted([*self._own.pending, *reversed(added.values())], key=lambda item: item.order)
