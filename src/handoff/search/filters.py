"""`--since`, `--until`, `--agent` and `--branch`."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.entry import Byline, Entry
from handoff.memory.memory import Memory
from handoff.project import clock
from handoff.text.dates import instant

_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}


class Filter(NamedTuple):
    """A bound is a day, compared with the entry's own date, or a moment."""

    since: str | datetime | None = None
    until: str | datetime | None = None
    agent: str | None = None
    branch: str | None = None

    def __bool__(self) -> bool:
        return any(self)

    def admits(self, date: str | None, byline: Byline) -> bool:
        agent, branch = byline.agent, byline.branch
        if (self.agent and agent.casefold() != self.agent.casefold()) or (self.branch and branch != self.branch):
            return False
        return all(
            bound is None or (date is not None and _compare(date, bound) != outside)
            for bound, outside in ((self.since, -1), (self.until, 1))
        )


def _compare(date: str, bound: str | datetime) -> int:
    moment = instant(date)
    if isinstance(bound, datetime) and moment and len(date) > 10:
        return (moment > bound) - (moment < bound)
    day = bound if isinstance(bound, str) else bound.date().isoformat()
    return (date[: len(day)] > day) - (date[: len(day)] < day)


def make_filter(since: str | None, until: str | None, *, agent: str | None, branch: str | None) -> Filter:
    return Filter(_bound("--since", since), _bound("--until", until), agent=agent, branch=branch)


def _bound(option: str, text: str | None) -> str | datetime | None:
    if text is None:
        return None
    if text in ("today", "yesterday"):
        return (clock.now() - timedelta(text == "yesterday")).date().isoformat()
    if span := re.fullmatch(r"([0-9]{1,3})([hdwmy])|([0-9]{4,5})([hd])", text):
        return clock.now() - timedelta(hours=int(span[1] or span[3]) * _HOURS[span[2] or span[4]])
    if re.fullmatch(r"\d{4}-\d\d(?:-\d\d)?", text) and instant((text + "-01")[:10]):
        return text
    if len(text) > 10 and instant(text):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=clock.now().tzinfo)
    raise HandoffError(f"{option} cannot read {text!r}", "give a date such as 2026-03-01, or a span such as 7d")


def admitted_entries(memory: Memory, wanted: Filter) -> Iterator[Entry]:
    """Yield the entries that pass a filter, newest first."""
    return (entry for entry in memory.log.entries() if wanted.admits(entry.date, entry.byline))
