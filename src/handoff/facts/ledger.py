"""Today's facts, derived from the Learned lines of the whole log."""

from datetime import datetime
from typing import Any, NamedTuple

from handoff.documents import fact_lines
from handoff.documents.dates import instant
from handoff.documents.entry import Record
from handoff.documents.fact_lines import Cited, FactLine
from handoff.documents.text import sameness_key
from handoff.documents.worklog import Worklog
from handoff.errors import HandoffError
from handoff.workspace.repository import Workspace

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
        fact = cls._make(fields)
        return fact._replace(citations=tuple(Cited(*cited) for cited in fact.citations), aliases=tuple(fact.aliases))

    def is_recent(self, now: datetime, expiry_days: int) -> bool:
        return self.pinned or now.timestamp() - self.confirmed < expiry_days * DAY


def new_fact(line: FactLine, record: Record | None = None) -> Fact:
    """With no record, a fact that is not in the log yet."""
    record = record or Record("", None, "", 0, "", "", "", {}, "")
    moment = instant(record.date)
    kind = line.kind or fact_lines.DEFAULT_KIND
    said = (line.id, line.text, kind, line.reason, line.citations, line.pinned, line.explicit)
    source = (record.author, record.agent, record.branch, record.date, record.id)
    return Fact(*said, *source, moment.timestamp() if moment else 0)


def replay(log: Worklog) -> list[Fact]:
    """Oldest first. Forgetting is final: a confirmation from another branch does not undo it."""
    lines = [(record, line) for record in _records(log) for line in fact_lines.parse_lines(record.source)]
    facts: dict[str, Fact] = {}
    owners: dict[str, str] = {}
    living: dict[str, str] = {}
    # A line can come before the fact it names, if the clocks of two machines disagree.
    waiting: dict[str, list[tuple[Record, FactLine]]] = {}

    def apply(record: Record, line: FactLine) -> None:
        if line.action == fact_lines.STATED:
            state(record, line)
        elif line.id not in owners:
            waiting.setdefault(line.id, []).append((record, line))
        elif line.action == fact_lines.FORGOT:
            facts[owners[line.id]] = facts[owners[line.id]]._replace(retired=True)
        else:
            facts[owners[line.id]] = _confirmed(facts[owners[line.id]], record, line)
        if line.replaces:
            apply(record, FactLine(fact_lines.FORGOT, line.replaces, ""))

    def state(record: Record, line: FactLine) -> None:
        key = sameness_key(line.text)
        twin = owners.get(line.id) or living.get(key)
        if twin and not facts[twin].retired and line.replaces not in (twin, *facts[twin].aliases):
            aliases = facts[twin].aliases + (line.id,) * (line.id != twin)
            facts[twin] = _confirmed(facts[twin], record, line)._replace(aliases=aliases)
            owners[line.id] = twin
        else:
            facts[line.id] = new_fact(line, record)
            owners[line.id] = living[key] = line.id
        for early in waiting.pop(line.id, ()):
            apply(*early)

    for record, line in lines:
        apply(record, line)
    return list(facts.values())


def _records(log: Worklog) -> list[Record]:
    entries = reversed(log.newest_first) if b"# Learned" in log.data else ()
    return [log.read(entry) for entry in entries if log.data.find(b"# Learned", entry.start, entry.end) >= 0]


def _confirmed(fact: Fact, record: Record, line: FactLine) -> Fact:
    moment = instant(record.date)
    return fact._replace(
        kind=line.kind or fact.kind,
        reason=line.reason or fact.reason,
        citations=line.citations or fact.citations,
        pinned=fact.pinned or line.pinned,
        explicit=fact.explicit or line.explicit,
        confirmed=max(fact.confirmed, moment.timestamp() if moment else 0),
        times=fact.times + 1,
    )


def all_facts(workspace: Workspace) -> list[Fact]:
    return [Fact.from_json(fields) for fields in workspace.from_log("facts", replay)]


def standing(facts: list[Fact], now: datetime, expiry_days: int) -> list[Fact]:
    """Those that may be live: all but the retired, and the uncited that have run out."""
    return [fact for fact in facts if not fact.retired and (fact.citations or fact.is_recent(now, expiry_days))]


def standing_facts(workspace: Workspace, now: datetime, known: list[Fact] | None = None) -> list[Fact]:
    """Cached apart from the rest, so that a briefing does not pay for years of expired facts."""
    days = workspace.config.expiry_days
    today = int(now.timestamp() // DAY)
    this_morning = datetime.fromtimestamp(today * DAY).astimezone()

    def compute(log: Worklog) -> list[Fact]:
        return standing(replay(log) if known is None else known, this_morning, days)

    return standing(list(map(Fact.from_json, workspace.from_log("standing", compute, f"{today} {days}"))), now, days)


def find_fact(facts: list[Fact], typed: str) -> Fact:
    """By its id, or by a start of it that no other shares."""
    found = [fact for fact in facts if any(name.startswith(typed) for name in (fact.id, *fact.aliases))]
    if len(found) != 1 or len(typed) < 3:
        problem = f"several facts start with {typed!r}" if len(found) > 1 else f"there is no fact {typed!r}"
        raise HandoffError(problem, "run `handoff facts --all` to see the ids")
    return found[0]
