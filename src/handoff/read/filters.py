"""`--since`, `--until`, `--agent`, `--author` and `--branch`."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.entry import Byline, Entry
from handoff.formats.person import Person, person_of
from handoff.memory.index import IndexedEntry
from handoff.memory.memory import Memory
from handoff.read import periods
from handoff.repo import clock
from handoff.text.dates import instant

_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}


class Filter(NamedTuple):
    """A bound is a day, compared with the entry's own date, or a moment."""

    since: str | datetime | None = None
    until: str | datetime | None = None
    agent: str | None = None
    branch: str | None = None
    author: str | None = None  # a part of a name, or "me"
    me: Person | None = None

    def __bool__(self) -> bool:
        return any(self)

    def within(self, memory: Memory) -> "Filter":
        """Return the filter for one repository, whose git config says who "me" is and which remotes it has."""
        remote, _, name = (self.branch or "").partition("/")
        # An entry names the branch as its writer knew it.
        here = self._replace(branch=name) if name and remote in memory.repo.git.remotes else self
        return here._with_me(memory) if self.author == "me" else here

    def _with_me(self, memory: Memory) -> "Filter":
        name, address = memory.repo.git.identity
        if not address:
            raise HandoffError("git does not know who you are", "set user.email, or give --author a name")
        return self._replace(me=person_of(name, address))

    def _is_author(self, person: Person) -> bool:
        return person.is_same_as(self.me) if self.me else (self.author or "").casefold() in person.name.casefold()

    def admits_indexed(self, indexed: IndexedEntry) -> bool:
        return self.admits(indexed.date, Byline(indexed.agent, indexed.author, indexed.branch), indexed.author_key)

    def admits(self, date: str | None, byline: Byline, author_key: str = "") -> bool:
        if self.author and not self._is_author(byline.person(author_key)):
            return False
        if self.agent and byline.agent.casefold() != self.agent.casefold():
            return False
        if self.branch and byline.branch != self.branch:
            return False
        if date is None:
            return self.since is None and self.until is None
        is_too_early = self.since is not None and _compare(date, self.since) < 0
        is_too_late = self.until is not None and _compare(date, self.until) > 0
        return not is_too_early and not is_too_late


def _compare(date: str, bound: str | datetime) -> float:
    """Return less than 0 for a date before the bound, 0 for one within it, and more than 0 for one after it."""
    moment, has_time = instant(date), len(date) > len("YYYY-MM-DD")
    if isinstance(bound, datetime) and moment and has_time:
        return (moment - bound).total_seconds()
    day_or_month = bound if isinstance(bound, str) else bound.date().isoformat()
    if date.startswith(day_or_month):
        return 0
    return -1 if date < day_or_month else 1


def make_filter(
    since: str | None,
    until: str | None,
    *,
    agent: str | None = None,
    branch: str | None = None,
    author: str | None = None,
) -> Filter:
    bounds = _bound("--since", since), _bound("--until", until)
    return Filter(*bounds, agent=agent, branch=branch, author=author)


def _bound(option: str, text: str | None) -> str | datetime | None:
    if text is None:
        return None
    if span := re.fullmatch(r"([0-9]{1,3})([hdwmy])|([0-9]{4,5})([hd])", text):
        return clock.now() - timedelta(hours=int(span[1] or span[3]) * _HOURS[span[2] or span[4]])
    if re.fullmatch(r"\d{4}-\d\d(?:-\d\d)?", text) and instant((text + "-01")[:10]):
        return text
    if len(text) > 10 and instant(text):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=clock.now().tzinfo)
    if period := _period(text):
        return (period.first if option == "--since" else period.last).isoformat()
    raise HandoffError(
        f"{option} cannot read {text!r}",
        "give a date such as 2026-03-01, a span such as 7d, or a period such as monday",
    )


def _period(text: str) -> periods.Period | None:
    """Return the period that a text names and nothing else, if that is one that `recall` knows."""
    today = clock.now().date()
    # On a Monday, "monday" is today.
    for phrase, day in ((text, today), (f"on {text}", today + timedelta(1)), (f"in {text}", today)):
        period, rest = periods.split_period(phrase, day)
        if period and rest.strip() in ("", "on", "in", "부터", "까지"):
            years = (period.in_year(today.year - back) for back in (0, 1))
            return next(past for past in years if past.first <= today) if period.any_year else period
    return None


def admitted_entries(memory: Memory, wanted: Filter) -> Iterator[Entry]:
    """Yield the entries that pass a filter, newest first."""
    wanted = wanted.within(memory)
    return (found for found in memory.log.entries() if wanted.admits(found.date, found.byline, found.metadata.author))
