"""`handoff.open`: the verbs as methods, with plain values for arguments."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from handoff.api import end, facts, log, note, recall, search, session
from handoff.api.answers import CheckedFact, LogEntry
from handoff.api.call import Call, memory_for
from handoff.api.recall import Recalled
from handoff.api.scope import Scope
from handoff.api.search import FoundLine
from handoff.api.session import Standing
from handoff.errors import HandoffError, from_system
from handoff.write.end import Ended
from handoff.write.notes import Noted


@contextmanager
def _raising_our_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise from_system(error) from error


class Repository:
    """A repository's memory. Each call reads the files afresh, and raises `HandoffError` if it fails."""

    @_raising_our_errors()
    def __init__(self, path: str | os.PathLike[str] = ".", agent: str = "", session: str = "") -> None:
        self.path = Path(os.path.realpath(path))
        if not self.path.is_dir():
            raise HandoffError(f"there is no folder {path}", "name a folder of the repository")
        self._call = Call(self.path, agent, session)
        memory_for(self._call)  # raises where there is none

    @_raising_our_errors()
    def status(self) -> Standing:
        """Return where things stand, without opening a session."""
        return session.status(self._call)

    @_raising_our_errors()
    def log(self, n: int | None = 10, *, since: str | None = None, until: str | None = None) -> list[LogEntry]:
        """Return the newest `n` entries, or with None all of them."""
        most = None if n is None else max(n, 0)
        return log.log(self._call, most, Scope(since, until)).entries

    @_raising_our_errors()
    def search(self, pattern: str, *, ignore_case: bool = False, fixed: bool = False) -> list[FoundLine]:
        """Return the log's lines that match an extended regular expression."""
        (found,) = search.search(self._call, search.Query([pattern], fixed=fixed, ignore_case=ignore_case))
        return found.lines()

    @_raising_our_errors()
    def recall(self, question: str, n: int = 5) -> Recalled:
        """Return the entries and facts that best answer a question."""
        return recall.recall(self._call, question, n)

    @_raising_our_errors()
    def facts(self, *paths: str, all: bool = False) -> list[CheckedFact]:
        """Return the facts, each checked against the code. With `paths`, only those that cite one."""
        return facts.facts(self._call, paths, everything=all)

    @_raising_our_errors()
    def note(
        self, text: str, kind: str = "done", *, when: str = "", guard: Sequence[str] = (), replaces: str = ""
    ) -> Noted:
        """Add one line to this session's entry. `kind` is "done", "decision" or "dead-end"."""
        return note.note(self._call, note.NewNote(text, kind, when, replaces, _texts(guard)))

    @_raising_our_errors()
    def remember(
        self,
        text: str,
        cite: Sequence[str] = (),
        *,
        kind: str = "",
        reason: str = "",
        pin: bool = False,
        replaces: str = "",
        when: str = "",
        guard: Sequence[str] = (),
        personal: bool = False,
    ) -> CheckedFact:
        """Store a fact. `cite` has places such as "src/money.py:8-14"."""
        new = facts.NewFact(
            text, _texts(cite), kind=kind, reason=reason, pinned=pin, replaces=replaces, when=when, guards=_texts(guard)
        )
        return facts.remember(self._call, new, personal)

    @_raising_our_errors()
    def end(
        self,
        title: str = "",
        done: Sequence[str] = (),
        decisions: Sequence[str] = (),
        dead_ends: Sequence[str] = (),
        learned: Sequence[str] = (),
        state: str | None = None,
        next: Sequence[str] = (),
        close: Sequence[str | int] = (),
        *,
        goal: str | None = None,
        amend: bool = False,
        markdown: str = "",
    ) -> Ended:
        """Record a session, and rewrite the handoff. `markdown` is a summary, as `end` takes it on stdin."""
        summary = end.Summary(
            title,
            done=_texts(done),
            decisions=_texts(decisions),
            dead_ends=_texts(dead_ends),
            learned=_texts(learned),
            state=state,
            next=_texts(next),
            close=_texts(close),
            goal=goal,
            amend=amend,
        )
        return end.end(self._call, summary, markdown)


def open(path: str | os.PathLike[str] = ".", *, agent: str = "", session: str = "") -> Repository:
    """Return the memory of the repository that holds `path`. `agent` and `session` say who writes."""
    return Repository(path, agent, session)


def _texts(given: Sequence[str | int] | int) -> tuple[str, ...]:
    # One text is a sequence too, and would become a bullet for each letter.
    if isinstance(given, str | int):
        return (str(given),)
    return tuple(str(item) for item in given)
