"""Dates as people write them in a log."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import pairwise
from typing import NamedTuple, TypeVar

# English first; then German, French, Spanish, Portuguese, Italian, Dutch, Polish and Russian.
_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari stycznia января",
    "february feb februar février febrero fevereiro febbraio februari lutego февраля",
    "march mar märz mars marzo março maart marca марта",
    "april apr avril abril aprile kwietnia апреля",
    "may mai mayo maio maggio mei maja мая",
    "june jun juni juin junio junho giugno czerwca июня",
    "july jul juli juillet julio julho luglio lipca июля",
    "august aug août agosto augustus sierpnia августа",
    "september sep sept septembre septiembre setembro settembre września сентября",
    "october oct oktober okt octobre octubre outubro ottobre października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre diciembre dezembro dicembre grudnia декабря",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<y>(?:19|20)\d\d)(?!\d)"
_UNTIL = r" ?(?:[-–~〜&]|to) ?"
_WITH_YEAR = (
    rf"(?<!\d){_YEAR} ?[-‑–./_年년] ?(?P<m>\d\d?) ?[-‑–./_月월] ?(?P<d>\d\d?)(?!\d)(?: ?[日일](?!요)|\.(?!\d))?"
    r"(?:(?:/| ?[~〜–→至] ?| to )(?:\d{4}[-./])?(?:\d\d?[-./])?\d\d(?![\d:]|[ ]?[^\W\d]))?",
    rf"(?<![\d.])(?:\d\d?{_UNTIL})?(?P<a>\d\d?)(?P<sep>[-./]) ?(?P<b>\d\d?)(?P=sep) ?{_YEAR}",
    rf"(?<!\d)(?:\d\d?(?: [A-Za-z]{{3,9}})?[-–])?{_DAY}\.?[ -](?:of |de )?{_NAME},?[ -](?:de )?{_YEAR}",
    rf"\b{_NAME} {_DAY}(?:{_UNTIL}(?:[A-Za-z]{{3,9}} )?\d\d?(?:st|nd|rd|th)?)?,? {_YEAR}",
    rf"(?<!\d){_YEAR}[ -]{_NAME}[ -]{_DAY}(?!\d)",
    rf"(?<!\d)(?P<d>\d\d?) tháng (?P<m>\d\d?),? (?:năm )?{_YEAR}",
    r"(?<![\w.-])(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![^\W_])",
)
_WITHOUT_YEAR = (
    r"(?<!\d)(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]",
    rf"\b{_NAME} {_DAY}(?![\w.:])",
    rf"(?<![\w.]){_DAY}\.? (?:of |de )?{_NAME}",
    r"^\W{0,4}?(?P<bare>(?P<a>\d\d?)(?P<sep>[-/]|\.(?=\d\d?(?:\.|$)))(?P<b>\d\d?)\.?)(?![\w./-])",
)
_WITH_SHORT_YEAR = (
    r"(?<![\w.])(?:\d\d?[-–])?(?P<a>\d\d?)(?P<sep>[-/])(?P<b>\d\d?)(?P=sep)(?P<short>\d\d)(?![\w./])",
    r"(?<![\w.])(?P<a>\d\d)(?P<sep>\.)(?P<b>\d\d)\.(?P<short>\d\d)(?!\.?\w)",
    r"(?<![\w.#-])(?P<y>[12]\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![\w.-])",
)
_TIME = (
    r"(?:T|[ ,_@·|—–-]{0,4}(?:[(（][^()（）]{1,9}[)）][ ,-]{0,3})?(?:at |[(\[~])?)"
    r"(?P<h>[012]?\d):(?P<min>[0-5]\d)(?::(?P<s>[0-5]\d)(?:\.\d+)?)?(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?(?P<zone>Z\b|(?:UTC|GMT)?(?:\+|(?<= )-|(?<=:\d\d:\d\d)-)[01]\d:?[0-5]\d|UTC\b|GMT\b|[A-Z]{1,3}[SD]?T\b)"
    r"| ?[-–~] ?\d\d?:\d\d)?"
)


Day = tuple[int, int, int]
T = TypeVar("T")


class WrittenDate(NamedTuple):
    """A date found in a line. `year` is 0 where the line gives none."""

    year: int
    month: int
    day: int
    start: int
    end: int
    clock: time | None = None
    readings: tuple[Day | None, ...] = ()  # of 02/04/25: day first, month first and year first
    is_brief: bool = False  # without a full year, it is a date only where one is expected
    doubtful: bool = False  # 1-2 may as well be a section number

    def iso(self) -> str | None:
        if not self.year:
            return None
        day = date(self.year, self.month, self.day)
        return datetime.combine(day, self.clock).isoformat() if self.clock else day.isoformat()


def day_of(written: WrittenDate | None) -> Day:
    """Return a date's year, month and day. No date is earlier than any."""
    return (written.year, written.month, written.day) if written else (0, 0, 0)


def find_date(line: str) -> WrittenDate | None:
    """Return the first date in a line, with the time of day that follows it. One with a year is preferred."""
    line = line[:400]
    if not re.search(r"\d", line):
        return None
    for patterns in (_WITH_YEAR, _WITH_SHORT_YEAR, _WITHOUT_YEAR):
        if written := _leftmost(patterns, line):
            return _with_clock(line, written._replace(is_brief=patterns is not _WITH_YEAR))
    return None


def _leftmost(patterns: tuple[str, ...], line: str) -> WrittenDate | None:
    found = []
    for pattern in patterns:
        if written := _first_match(re.compile(pattern), line):
            if written.start == 0:
                return written
            found.append(written)
    return min(found, key=lambda written: written.start, default=None)


def _first_match(pattern: re.Pattern[str], line: str) -> WrittenDate | None:
    """Return the first match that is a date. One that is none may overlap it: `Entry 1 – May 14, 2026`."""
    position = 0
    while found := pattern.search(line, position):
        if written := _read(found):
            return written
        position = found.start() + 1
    return None


def _valid(year: int, month: int, day: int) -> Day | None:
    if 0 < year < 100:
        year += 2000
    try:
        date(year or 2000, month, day)
    except ValueError:
        return None
    return year, month, day


def _read(found: re.Match[str]) -> WrittenDate | None:
    parts = found.groupdict()
    start, end = found.span("bare" if parts.get("bare") else 0)
    year = int(parts.get("y") or parts.get("short") or 0)
    if parts.get("a"):
        return _read_in_any_order(parts, year, start, end)
    month = MONTHS.get(parts["name"].lower(), 0) if parts.get("name") else int(parts["m"])
    day = _valid(year, month, int(parts["d"]))
    return WrittenDate(*day, start=start, end=end) if day else None


def _read_in_any_order(parts: dict[str, str], year: int, start: int, end: int) -> WrittenDate | None:
    """Read a date such as 02/04/25, which does not say which of its numbers is the month."""
    first, second = int(parts["a"]), int(parts["b"])
    day_first = _valid(year, second, first)
    month_first = _valid(year, first, second) if parts["sep"] != "." else None
    year_first = _valid(first, second, year) if parts.get("short") and len(parts["a"]) == 2 else None
    readings = (day_first, month_first, year_first)
    likeliest_first = readings if year else (month_first, day_first)
    day = next(filter(None, likeliest_first), None)
    if not day:
        return None
    has_leading_zero = parts["a"].startswith("0") or parts["b"].startswith("0")
    doubtful = not year and max(first, second) <= 12 and not has_leading_zero
    return WrittenDate(*day, start=start, end=end, readings=readings, doubtful=doubtful)


def _with_clock(line: str, written: WrittenDate) -> WrittenDate:
    found = re.compile(_TIME).match(line, written.end)
    if not found or int(found["h"]) > 23:
        return written
    hour = int(found["h"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    clock = time(hour, int(found["min"]), int(found["s"] or 0), tzinfo=_zone(found["zone"] or ""))
    return written._replace(clock=clock, end=found.end())


def _zone(name: str) -> timezone | None:
    if offset := re.search(r"([+-])(\d\d):?(\d\d)", name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(-span if offset[1] == "-" else span)
    return UTC if name in ("Z", "UTC", "GMT") else None


def settle_day_and_month(dates: list[WrittenDate]) -> list[WrittenDate]:
    """Read 02/04/25 in the order that fits the most of the file's dates, and then puts them closest together."""
    if not any(written.readings for written in dates):
        return dates

    def misfit(order: int) -> tuple[int, int]:
        days = [written.readings[order] if written.readings else day_of(written) for written in dates]
        numbers = [year * 372 + month * 31 + day for year, month, day in filter(None, days)]
        return days.count(None), sum(abs(later - earlier) for earlier, later in pairwise(numbers))

    order = min(range(3), key=misfit)
    return [_in_order(written, order) for written in dates]


def _in_order(written: WrittenDate, order: int) -> WrittenDate:
    reading = written.readings[order] if written.readings else None
    if reading is None:
        return written
    year, month, day = reading
    return written._replace(year=year, month=month, day=day)


def instant(iso: str | None, zone: timezone = UTC) -> datetime | None:
    """Return an ISO date or time as an aware datetime; `zone` stands in where it names none."""
    try:
        moment = datetime.fromisoformat(iso or "")
    except ValueError:
        return None
    if not 1900 <= moment.year <= 2999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def timestamp_of(iso: str | None) -> float:
    """Return an ISO date or time in seconds since 1970, or 0 if it is none."""
    moment = instant(iso)
    return moment.timestamp() if moment else 0


def heading_time(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M} {offset[:3]}:{offset[3:5]}"


def sorted_by_date(oldest_first: list[T], date_of: Callable[[T], str | None]) -> list[T]:
    """Return the items oldest first. Ties and undated ones keep their place."""
    dates = list(map(date_of, oldest_first))
    zone = _last_zone(dates)
    keys = []
    key, last_day = float("-inf"), ""
    for day in dates:
        moment = instant(day, zone)
        # With no time of day, an entry stays beside its neighbour of the same day.
        if day and moment and (len(day) > 10 or day != last_day):
            key, last_day = moment.timestamp(), day[:10]
        keys.append(key)
    return [oldest_first[index] for index in sorted(range(len(keys)), key=keys.__getitem__)]


def _last_zone(dates: list[str | None]) -> timezone:
    """Return the time zone of the last date that names one."""
    for iso in reversed(dates):
        if iso and len(iso) > len("2000-01-01T00:00:00"):
            moment = instant(iso)
            if moment and isinstance(moment.tzinfo, timezone):
                return moment.tzinfo
    return UTC
