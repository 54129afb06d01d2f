"""Today's facts, derived from the Learned lines of the whole log."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from handoff.documents import fact_lines
from handoff.documents.dates import instant
from handoff.documents.entry import Record
from handoff.documents.fact_lines import Cited, FactLine
from handoff.documents.secrets import redact
from handoff.documents.text import sameness_key
from handoff.errors import HandoffError
from handoff.workspace.repository import Workspace

if TYPE_CHECKING:
    from handoff.documents.worklog import Worklog

DAY = 24 * 60 * 60


class Fact(NamedTuple):
    id: str
    text: str
    kind: str
    reason: str
    citations: tuple[Cited, ...]
    pinned: bool
    explicit: bool
    author: str
    agent: str
    branch: str
    date: str | None  # when it was first stated
    entry: str
    confirmed: float  # when it was last stated or confirmed
    times: int = 1
    retired: bool = False
    aliases: tuple[str, ...] = ()  # the ids under which other branches stated it

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Fact":
        citations = tuple(Cited(*cited) for cited in fields[4]) if fields[4] else ()
        return cls._make((*fields[:4], citations, *fields[5:-1], tuple(fields[-1])))

    def is_recent(self, now: datetime, expiry_days: int) -> bool:
        return self.pinned or now.timestamp() - self.confirmed < expiry_days * DAY


def new_fact(line: FactLine, record: Record | None = None) -> Fact:
    """With no record, a fact that is not in the log yet."""
    record = record or Record.unwritten()
    moment = instant(record.date)
    kind = line.kind or fact_lines.DEFAULT_KIND
    said = (line.id, redact(line.text), kind, redact(line.reason), line.citations, line.pinned, line.explicit)
    source = (record.author, record.agent, record.branch, record.date, record.id)
    return Fact(*said, *source, moment.timestamp() if moment else 0)


class Ledger:
    """Lines go in oldest first. Forgetting is final: a confirmation from another branch does not undo it."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.facts = {fact.id: fact for fact in facts}
        self._owners = {name: fact.id for fact in self.facts.values() for name in (fact.id, *fact.aliases)}
        self._by_text = {sameness_key(fact.text): fact.id for fact in self.facts.values()}
        # A line can come before the fact it names, if the clocks of two machines disagree.
        self._early: dict[str, list[tuple[Record, FactLine]]] = {}

    def add_entries(self, log: "Worklog") -> list[Fact]:
        for record in _records(log):
            for line in fact_lines.parse_lines(record.source):
                self._apply(record, line)
        return list(self.facts.values())

    def _apply(self, record: Record, line: FactLine) -> None:
        owner = self._owners.get(line.id)
        if line.action == fact_lines.STATED:
            self._state(record, line)
        elif owner is None:
            self._early.setdefault(line.id, []).append((record, line))
        elif line.action == fact_lines.FORGOT:
            self.facts[owner] = self.facts[owner]._replace(retired=True)
        else:
            self.facts[owner] = _confirmed(self.facts[owner], record, line)
        if line.replaces:
            self._apply(record, FactLine(fact_lines.FORGOT, line.replaces, ""))

    def _state(self, record: Record, line: FactLine) -> None:
        key = sameness_key(line.text)
        twin = self.facts.get(self._owners.get(line.id) or self._by_text.get(key, ""))
        if twin and not twin.retired and line.replaces not in (twin.id, *twin.aliases):
            aliases = twin.aliases + (line.id,) * (line.id not in self._owners)
            self.facts[twin.id] = _confirmed(twin, record, line)._replace(aliases=aliases)
            self._owners[line.id] = twin.id
        else:
            self.facts[line.id] = new_fact(line, record)
            self._owners[line.id] = self._by_text[key] = line.id
        for early in self._early.pop(line.id, ()):
            self._apply(*early)


def replay(log: "Worklog") -> list[Fact]:
    return Ledger().add_entries(log)


def _records(log: "Worklog") -> list[Record]:
    entries = reversed(log.newest_first) if b"# Learned" in log.data else ()
    return [log.read(entry) for entry in entries if log.data.find(b"# Learned", entry.start, entry.end) >= 0]


def _confirmed(fact: Fact, record: Record, line: FactLine) -> Fact:
    moment = instant(record.date)
    return fact._replace(
        kind=line.kind or fact.kind,
        reason=redact(line.reason) or fact.reason,
        citations=line.citations or fact.citations,
        pinned=fact.pinned or line.pinned,
        explicit=fact.explicit or line.explicit,
        confirmed=max(fact.confirmed, moment.timestamp() if moment else 0),
        times=fact.times + 1,
    )


def all_facts(workspace: Workspace) -> list[Fact]:
    return list(map(Fact.from_json, workspace.from_log("facts", lambda: replay(workspace.current_log()))))


def standing(facts: list[Fact], now: datetime, expiry_days: int) -> list[Fact]:
    """Those that may be live: all but the retired, and the uncited that have run out."""
    return [fact for fact in facts if not fact.retired and (fact.citations or fact.is_recent(now, expiry_days))]


def standing_facts(workspace: Workspace, now: datetime) -> list[Fact]:
    """Cached for the day apart from the rest, so that a briefing does not pay for years of expired facts."""
    days, morning = workspace.config.expiry_days, _morning(now)
    cached = workspace.from_log("standing", lambda: standing(all_facts(workspace), morning, days), f"{morning}{days}")
    return standing(list(map(Fact.from_json, cached)), now, days)


def keep_facts(workspace: Workspace, stamp: str, facts: list[Fact], now: datetime) -> None:
    """Fill both caches for the log that has this stamp."""
    days, morning = workspace.config.expiry_days, _morning(now)
    workspace.store.keep("facts", workspace.log_key(stamp), facts)
    workspace.store.keep("standing", workspace.log_key(stamp, f"{morning}{days}"), standing(facts, morning, days))


def _morning(now: datetime) -> datetime:
    return now.astimezone(UTC).replace(hour=0, minute=0, second=0)


def find_fact(facts: list[Fact], typed: str) -> Fact:
    """By its id, or by a start of it that no other shares."""
    found = [fact for fact in facts if any(name.startswith(typed) for name in (fact.id, *fact.aliases))]
    if len(found) != 1 or len(typed) < 3:
        problem = f"several facts start with {typed!r}" if len(found) > 1 else f"there is no fact {typed!r}"
        raise HandoffError(problem, "run `handoff facts --all` to see the ids")
    return found[0]
