"""`search`."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from handoff.api.answers import ForDisplay, LogEntry, log_entry, path_within
from handoff.api.call import Call, remark_on_conflict
from handoff.api.scope import EVERYTHING_HERE, Scope
from handoff.errors import HandoffError
from handoff.memory.memory import Memory
from handoff.read.grep import Query, Search
from handoff.read.pattern import compile_patterns
from handoff.text.strings import clean

__all__ = ["Found", "FoundLine", "Query", "hint_for", "search"]


class FoundLine(NamedTuple):
    """A line that `search` found. Outside any entry, it has no id, date or title."""

    path: str
    line: int
    text: str
    match: bool  # false for a line of context
    id: str | None
    date: str | None
    title: str | None
    after_gap: ForDisplay[bool]  # lines were passed over before it
    repo: str | None = None


class Found:
    """The hits in one log. Finding the entry of each is the slow part, so a view is only made when it is asked for."""

    def __init__(self, search: Search, repo: str | None) -> None:
        self._search = search
        self.repo = repo  # only across repositories

    @property
    def count(self) -> int:
        return len(self._search.hits)

    def count_by_file(self) -> dict[str, int]:
        """Return how many hits each file has. Without any, the log is named with 0."""
        memory = self._search.memory
        return Counter(memory.locate(line).path for line in self._search.hits) or {memory.layout.log.name: 0}

    def as_grep_prints(self, before: int | None = None, after: int | None = None) -> list[str]:
        return list(self._search.as_grep_prints(before, after))

    def by_entry(self, before: int = 0, after: int = 0) -> list[tuple[LogEntry | None, list[FoundLine]]]:
        """Return the hits with their context, under the entry that they are in."""
        if not self.count:
            return []
        groups = []
        for entry, rows in self._search.by_entry(before, after):
            lines = []
            for row in rows:
                path, line = self._search.memory.locate(row.number)
                found = FoundLine(
                    path=path_within(self.repo, path),
                    line=line,
                    text=clean(row.text),
                    match=row.is_match,
                    id=entry.id if entry else None,
                    date=entry.date if entry else None,
                    title=entry.title if entry else None,
                    after_gap=row.after_gap,
                    repo=self.repo,
                )
                lines.append(found)
            groups.append((log_entry(entry, self.repo) if entry else None, lines))
        return groups

    def lines(self, before: int = 0, after: int = 0) -> list[FoundLine]:
        return [line for _, lines in self.by_entry(before, after) for line in lines]

    def entries(self) -> list[LogEntry]:
        return [entry for entry, _ in self.by_entry() if entry]

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Return where the patterns match in a text."""
        return [found.span() for pattern in self._search.patterns for found in pattern.finditer(text)]

    def hint(self) -> str:
        hint, memory = self._search.hint(), self._search.memory
        if hint or self.repo or not memory.repo.packages:
            return hint
        return f"only {memory.layout.log.name} was searched; for another log give `--in PATH`, or use `handoff recall`"


def search(call: Call, query: Query, scope: Scope = EVERYTHING_HERE, files: Sequence[str] = ()) -> list[Found]:
    """Return the hits of each log in the scope. `files` may name the log itself, as they would for grep."""
    query = query._replace(filter=scope.filter())
    # A bad pattern or argument is no repository's fault, so it must not make `--all-repos` pass over each.
    if scope.all_repos and files:
        raise _unexpected(files[0])
    compile_patterns(query.patterns, query.fixed, query.ignore_case, query.whole_words)

    def read(memory: Memory) -> Search:
        for file in files:
            if memory.repo.name_of(file) not in (".", memory.layout.log.git_name, memory.layout.pending.git_name):
                raise _unexpected(file)
        remark_on_conflict(call, memory, memory.log_conflict())
        return Search(memory, query)

    searches = scope.read_each(call, read)
    _drop_repeats([each for each in searches if each.hits])
    return [Found(each, scope.repository_of(each.memory)) for each in searches]


def _drop_repeats(searches: list[Search]) -> None:
    """Leave a hit only in the first log that has it: worktrees and clones of a repository have the same entries."""
    if len(searches) < 2:
        return
    seen: set[tuple[str, str]] = set()
    for each in searches:
        repository = os.path.realpath(each.memory.repo.git.common_directory)
        keys = {}
        for entry, rows in each.by_entry():
            for row in rows:
                keys[row.number] = (entry.id if entry else repository, row.text)
        each.hits = [number for number, key in keys.items() if key not in seen]
        seen.update(keys.values())


def hint_for(logs: list[Found]) -> str:
    """Return why nothing may have been found, if there is a likely reason."""
    for found in logs:
        if hint := found.hint():
            return hint
    return ""


def _unexpected(argument: str) -> HandoffError:
    return HandoffError(f"unexpected argument {argument!r}", "put a pattern with spaces in quotes")
