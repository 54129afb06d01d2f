"""Today's facts, derived from the Learned lines of the whole log."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats import fact_line
from handoff.formats.entry import Byline, Entry, Section
from handoff.formats.fact_line import Cited, FactLine
from handoff.formats.handoff_file import Handoff
from handoff.formats.write import Write
from handoff.memory.memory import Memory
from handoff.project.cache import Cache
from handoff.text import markdown
from handoff.text.dates import sorted_by_date, timestamp_of
from handoff.text.ids import sameness_key
from handoff.text.secrets import redact

DAY = 24 * 60 * 60


class Fact(NamedTuple):
    id: str
    text: str
    kind: str
    reason: str
    citations: tuple[Cited, ...]
    pinned: bool
    explicit: bool
    byline: Byline
    date: str | None  # when it was first stated
    entry: str
    confirmed: float  # when it was last stated or confirmed
    times: int = 1
    retired: bool = False
    aliases: tuple[str, ...] = ()  # the ids under which other branches stated it

    def is_recent(self, now: datetime, expiry_days: int) -> bool:
        return self.pinned or now.timestamp() - self.confirmed < expiry_days * DAY


class Statement(NamedTuple):
    """A line under Learned, with where it was said."""

    line: FactLine
    entry: str = ""  # empty for a line that is not in the log yet
    date: str | None = None
    byline: Byline = Byline()


_OLDER_STATEMENTS = Cache("older-statements", list[Statement])
_STANDING = Cache("standing", list[Fact])


def new_fact(said: Statement) -> Fact:
    line = said.line
    return Fact(
        id=line.id,
        text=line.text,
        kind=line.kind or fact_line.DEFAULT_KIND,
        reason=line.reason,
        citations=line.citations,
        pinned=line.pinned,
        explicit=line.explicit,
        byline=said.byline,
        date=said.date,
        entry=said.entry,
        confirmed=timestamp_of(said.date),
    )


class Ledger:
    """Lines go in oldest first. Forgetting is final: a confirmation from another branch does not undo it."""

    def __init__(self, statements: list[Statement]) -> None:
        self._statements: list[Statement] = []
        self._facts: dict[str, Fact] = {}
        self._owners: dict[str, str] = {}  # each fact's id, by that id and by its aliases
        self._by_text: dict[str, str] = {}
        # A line can come before the fact it names, if the clocks of two machines disagree.
        self._early: dict[str, list[Statement]] = {}
        self._add(statements)

    @property
    def facts(self) -> list[Fact]:
        return list(self._facts.values())

    def after(self, write: Write) -> "Ledger":
        """Return the ledger as it is once a write is stored."""
        newest, added = write.entries[0], _statements_in(write.entries)
        kept = [said for said in self._statements if said.entry != newest.id]
        if len(kept) < len(self._statements) or (kept and timestamp_of(kept[-1].date) > timestamp_of(newest.date)):
            return Ledger(sorted_by_date(kept + added, lambda said: said.date))
        # Only new lines, and the newest: the old ones need not be gone through again.
        ledger = Ledger([])
        vars(ledger).update({name: value.copy() for name, value in vars(self).items()})
        ledger._add(added)
        return ledger

    def _add(self, statements: list[Statement]) -> None:
        self._statements += statements
        for said in statements:
            self._apply(said)

    def _apply(self, said: Statement) -> None:
        line = said.line
        owner = self._owners.get(line.id)
        if line.action == fact_line.STATED:
            self._state(said)
        elif owner is None:
            self._early[line.id] = [*self._early.get(line.id, ()), said]
        elif line.action == fact_line.FORGOT:
            self._facts[owner] = self._facts[owner]._replace(retired=True)
        else:
            self._facts[owner] = _confirmed(self._facts[owner], said)
        if line.replaces:
            self._apply(said._replace(line=FactLine(fact_line.FORGOT, line.replaces, "")))

    def _state(self, said: Statement) -> None:
        line = said.line
        key = sameness_key(line.text)
        twin = self._facts.get(self._owners.get(line.id) or self._by_text.get(key, ""))
        if twin and not twin.retired and line.replaces not in (twin.id, *twin.aliases):
            aliases = twin.aliases + (line.id,) * (line.id not in self._owners)
            self._facts[twin.id] = _confirmed(twin, said)._replace(aliases=aliases)
            self._owners[line.id] = twin.id
        else:
            self._facts[line.id] = new_fact(said)
            self._owners[line.id] = self._by_text[key] = line.id
        for early in self._early.pop(line.id, ()):
            self._apply(early)


def _confirmed(fact: Fact, said: Statement) -> Fact:
    line = said.line
    return fact._replace(
        kind=line.kind or fact.kind,
        reason=line.reason or fact.reason,
        citations=line.citations or fact.citations,
        pinned=fact.pinned or line.pinned,
        explicit=fact.explicit or line.explicit,
        confirmed=max(fact.confirmed, timestamp_of(said.date)),
        times=fact.times + 1,
    )


def _statements_in(newest_first: Iterable[Entry]) -> list[Statement]:
    return [
        Statement(
            line._replace(text=redact(line.text), reason=redact(line.reason)), entry.id, entry.date, byline=entry.byline
        )
        for entry in reversed(list(newest_first))
        for line in entry.facts
    ]


def read_ledger(memory: Memory) -> Ledger:
    parts = memory.read_in_parts(_OLDER_STATEMENTS, lambda log: _statements_in(log.entries(Section.LEARNED)))
    return Ledger(parts[0] if len(parts) == 1 else sorted_by_date(parts[1] + parts[0], lambda said: said.date))


def added_by_hand(handoff: Handoff) -> list[FactLine]:
    """Return the lines added under Keep in mind. They are pinned facts at once, and the next write logs them."""
    lines = (fact_line.written_by_hand(markdown.unescape(text)) for text in handoff.kept_by_hand)
    return [line._replace(pinned=True, explicit=True) for line in lines]


def _with_added_by_hand(facts: list[Fact], handoff: Handoff) -> list[Fact]:
    lines = added_by_hand(handoff)
    known = {sameness_key(fact.text) for fact in facts if not fact.retired} if lines else set()
    return facts + [new_fact(Statement(line)) for line in lines if sameness_key(line.text) not in known]


def all_facts(memory: Memory) -> list[Fact]:
    return _with_added_by_hand(read_ledger(memory).facts, memory.handoff)


def standing(facts: list[Fact], now: datetime, expiry_days: int) -> list[Fact]:
    """Return those that may be live: all but the retired, and the uncited that have run out."""
    return [fact for fact in facts if not fact.retired and (fact.citations or fact.is_recent(now, expiry_days))]


def standing_facts(memory: Memory, logged: list[Fact] | None = None) -> list[Fact]:
    """Return the facts that may be live. A writer that has all the `logged` ones at hand passes them in.

    They are cached for the day, so that a briefing does not pay for years of expired facts.
    """
    now, days = memory.project.now, memory.project.config.expiry_days
    morning = now.astimezone(UTC).replace(hour=0, minute=0, second=0)

    def compute() -> list[Fact]:
        return standing(read_ledger(memory).facts if logged is None else logged, morning, days)

    cached = _STANDING.get(memory.project.store, f"{memory.version}{morning}{days}", compute)
    return _with_added_by_hand(standing(cached, now, days), memory.handoff)


def find_fact(facts: list[Fact], typed: str) -> Fact:
    """Return a fact by its id, or by a start of it that no other shares."""
    found = [fact for fact in facts if any(name.startswith(typed) for name in (fact.id, *fact.aliases))]
    if len(found) != 1 or len(typed) < 3:
        problem = f"several facts start with {typed!r}" if len(found) > 1 else f"there is no fact {typed!r}"
        raise HandoffError(problem, "run `handoff facts --all` to see the ids")
    return found[0]
