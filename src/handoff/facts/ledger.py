"""Today's facts, derived from the Learned lines of the whole log."""

import re
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats import fact_line
from handoff.formats.change import Change
from handoff.formats.entry import Byline, Entry, Section
from handoff.formats.fact_line import Cited, FactLine, without_places
from handoff.formats.handoff_file import Handoff
from handoff.formats.item import HAND_WRITTEN
from handoff.memory.current_index import replaced_from_elsewhere
from handoff.memory.memory import Memory
from handoff.repo.memo import Memo
from handoff.text import markdown, terms
from handoff.text.dates import instant, sorted_by_date, timestamp_of
from handoff.text.ids import plain_key
from handoff.text.secrets import redact
from handoff.text.strings import one_line

DAY = 24 * 60 * 60
_REWORDED = 0.5
_REPLACES = "eplaces"  # with a capital or without
_SIGNS_OF_RETIRING = (_REPLACES, "~~", "<s", "<del")
_UNTIL_LOGGED = float("inf")  # a line in the handoff does not age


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

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.aliases

    def is_recent(self, now: datetime, expiry_days: int) -> bool:
        return self.pinned or now.timestamp() - self.confirmed < expiry_days * DAY


class Statement(NamedTuple):
    """A line under Learned, with where it was said."""

    line: FactLine
    key: str = ""  # the `plain_key` of its text
    entry: str = ""  # empty for a line that is not in the log yet
    date: str | None = None
    byline: Byline = Byline()


_ACTIVE = Memo("active-facts", list[Fact])
_BY_ENTRY = Memo("statements", dict[str, list[Statement]])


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

    def with_text(self, key: str) -> Fact | None:
        """Return the fact whose text has this `plain_key`, unless it is retired."""
        fact = self._facts.get(self._by_text.get(key, ""))
        return fact if fact and not fact.retired else None

    def after(self, change: Change) -> "Ledger":
        """Return the ledger as it is once a change is stored."""
        newest = change.entries[0]
        added = [said for entry in change.entries for said in _statements_in(entry)][::-1]
        kept = [said for said in self._statements if said.entry != newest.id]
        if len(kept) < len(self._statements) or (kept and timestamp_of(kept[-1].date) > timestamp_of(newest.date)):
            return Ledger(sorted_by_date(kept + added, lambda said: said.date))
        # Only new lines, and the newest: the old ones need not be gone through again.
        ledger = self._copy()
        ledger._add(added)
        return ledger

    def _copy(self) -> "Ledger":
        copy = Ledger([])
        copy._statements = list(self._statements)
        copy._facts, copy._early = dict(self._facts), dict(self._early)
        copy._owners, copy._by_text = dict(self._owners), dict(self._by_text)
        return copy

    def _add(self, statements: list[Statement]) -> None:
        self._statements += statements
        for said in statements:
            self._apply(said)

    def _apply(self, said: Statement) -> None:
        line = said.line
        if line.action == fact_line.STATED:
            self._state(said)
        # A formatter changes the id of a hand-written fact, which comes from its words.
        elif (owner := self._owners.get(line.id) or self._by_text.get(said.key)) is None:
            self._early[line.id] = [*self._early.get(line.id, ()), said]
        elif line.action == fact_line.FORGOT:
            self._facts[owner] = self._facts[owner]._replace(retired=True)
        else:
            self._facts[owner] = _confirmed(self._facts[owner], said)
        if line.replaces:
            self._apply(said._replace(line=FactLine(fact_line.FORGOT, line.replaces, ""), key=""))

    def _state(self, said: Statement) -> None:
        line, key = said.line, said.key
        twin = self._facts.get(self._owners.get(line.id) or self._by_text.get(key, ""))
        if twin and not twin.retired and line.replaces not in twin.ids:
            aliases = twin.aliases if line.id in self._owners else (*twin.aliases, line.id)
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


def _statements_in(entry: Entry) -> list[Statement]:
    """Return an entry's statements, the last first."""
    lines = [line._replace(text=redact(line.text), reason=redact(line.reason)) for line in entry.facts]
    statements = [Statement(line, plain_key(line.text), entry.id, entry.date, entry.byline) for line in lines]
    if any(sign in entry.source for sign in _SIGNS_OF_RETIRING):
        from handoff.formats.entry_items import items_of  # slow to load, and seldom needed

        # Any lesson can replace a fact, and a person can strike one through.
        retired = (name for item in items_of(entry.redacted()) for name in item.retires)
        statements += (Statement(FactLine(fact_line.FORGOT, name, ""), "", entry.id, entry.date) for name in retired)
    return statements[::-1]


def read_ledger(memory: Memory) -> Ledger:
    """Return the ledger of the whole log. Only the entries that have changed are read."""
    log, known = memory.log, _BY_ENTRY.of(memory.package).peek(memory.repo, "") or {}
    found = {}
    for span in log.holding(Section.LEARNED, _REPLACES, f"kind={HAND_WRITTEN}"):
        key = log.fingerprint(span)
        found[key] = known[key] if key in known else _statements_in(log.read(span))
    if found.keys() != known.keys():
        _BY_ENTRY.of(memory.package).put(memory.repo, "", found)
    replaced = replaced_from_elsewhere(memory.repo, memory.package)
    retiring = [Statement(FactLine(fact_line.FORGOT, name, "")) for name in replaced]
    return Ledger(retiring + list(chain(*found.values()))[::-1])


def added_by_hand(handoff: Handoff, facts: list[Fact]) -> list[FactLine]:
    """Return what the lines added under Keep in mind say. They count at once, and the next write logs them.

    A new line is a pinned fact. One that is like a line of ours which has left the file rewords that fact.
    """
    if not handoff.kept_by_hand:
        return []
    listed = [fact for fact in facts if not fact.retired and _was_listed(fact, handoff)]
    known = {plain_key(without_places(fact.text)) for fact in listed}
    gone = _gone_from(handoff, listed)
    lines = []
    for text in map(markdown.unescape, handoff.kept_by_hand):
        words = without_places(text)
        if plain_key(words) in known:
            continue
        line = fact_line.written_by_hand(text)._replace(pinned=True, explicit=True)
        old = max(gone, key=lambda fact: terms.likeness(fact.text, words), default=None)
        if old and terms.likeness(old.text, words) >= _REWORDED:
            gone.remove(old)
            line = _rewording(line, text, old)
        lines.append(line)
    return lines


def _gone_from(handoff: Handoff, listed: list[Fact]) -> list[Fact]:
    """Return the facts whose lines someone may have taken out of Keep in mind."""
    still_there = sum(handoff.is_generated("facts", line) for line in handoff.keep)
    if still_there >= len(handoff.meta.get("facts", "").split()):
        return []
    shown = {plain_key(without_places(line)) for line in handoff.keep}
    return [fact for fact in listed if plain_key(without_places(fact.text)) not in shown]


def _rewording(line: FactLine, text: str, old: Fact) -> FactLine:
    """Return a line that takes an old fact's place, with its citations unless the text names other places."""
    words = without_places(text)
    paths = re.findall(r"`([^`]+):[\d-]+`", text[len(words) :])
    if words == text or paths == [cited.path for cited in old.citations]:
        line = line._replace(text=one_line(words), citations=old.citations)
    return line._replace(kind=old.kind, reason=old.reason, pinned=old.pinned, replaces=old.id)


def _was_listed(fact: Fact, handoff: Handoff) -> bool:
    # The line of a cited fact has the places where its code stood then, which cannot be told any more.
    return bool(fact.citations) or handoff.is_generated("facts", markdown.escape(fact.text)) or fact.pinned


def _with_added_by_hand(facts: list[Fact], handoff: Handoff) -> list[Fact]:
    lines = added_by_hand(handoff, facts)
    known = {plain_key(fact.text) for fact in facts if not fact.retired} if lines else set()
    replaced = {line.replaces for line in lines}
    facts = [fact._replace(retired=True) if fact.id in replaced else fact for fact in facts]
    return facts + [
        new_fact(Statement(line))._replace(confirmed=_UNTIL_LOGGED)
        for line in lines
        if plain_key(line.text) not in known
    ]


def all_facts(memory: Memory) -> list[Fact]:
    return _with_added_by_hand(read_ledger(memory).facts, memory.handoff)


def active(facts: list[Fact], now: datetime, expiry_days: int) -> list[Fact]:
    """Return those that may be live: all but the retired, and the uncited that have run out."""
    oldest = now.timestamp() - expiry_days * DAY
    return [fact for fact in facts if (fact.confirmed > oldest or fact.pinned or fact.citations) and not fact.retired]


def last_entry_time(memory: Memory) -> datetime:
    """Return when the last session was recorded, or now."""
    now = memory.repo.now
    recent = memory.overview.recent
    last = instant(recent[0].date) if recent else None
    return min(last or now, now)


def lately_active(memory: Memory, logged: list[Fact] | None = None) -> list[Fact]:
    """Return the facts that were active at the last entry. A writer passes in all the `logged` ones.

    They are kept, so that a briefing does not pay for years of expired facts.
    """
    days = memory.repo.config.expiry_days
    morning = last_entry_time(memory).astimezone(UTC).replace(hour=0, minute=0, second=0)

    def compute() -> list[Fact]:
        return active(read_ledger(memory).facts if logged is None else logged, morning, days)

    key = f"{memory.log_stamp}{morning}{days}{replaced_from_elsewhere(memory.repo, memory.package)}"
    return _ACTIVE.of(memory.package).get(memory.repo, key, compute)


def active_facts(memory: Memory) -> list[Fact]:
    """Return the facts that may be live."""
    now, days = memory.repo.now, memory.repo.config.expiry_days
    logged = active(lately_active(memory), now, days)
    return [fact for fact in _with_added_by_hand(logged, memory.handoff) if not fact.retired]


def find_fact(facts: list[Fact], typed: str) -> Fact:
    """Return a fact by its id, or by a start of it that no other shares."""
    found = [fact for fact in facts if any(name.startswith(typed) for name in fact.ids)]
    if len(found) != 1 or len(typed) < 3:
        problem = f"several facts start with {typed!r}" if len(found) > 1 else f"there is no fact {typed!r}"
        raise HandoffError(problem, "run `handoff facts --all` to see the ids")
    return found[0]
