"""Dates as people write them in a log."""

import re
from datetime import date, datetime, time, timedelta, timezone
from functools import cache
from typing import NamedTuple

# English first; then German, French, Spanish, Portuguese, Italian and Russian.
_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio января",
    "february feb februar février febrero fevereiro febbraio февраля",
    "march mar märz mars marzo março марта",
    "april apr avril abril aprile апреля",
    "may mai mayo maio maggio мая",
    "june jun juni juin junio junho giugno июня",
    "july jul juli juillet julio julho luglio июля",
    "august aug août agosto августа",
    "september sep sept septembre septiembre setembro settembre сентября",
    "october oct oktober okt octobre octubre outubro ottobre октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember dez décembre diciembre dezembro dicembre декабря",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<y>(?:19|20)\d\d)(?!\d)"
_UNTIL = r" ?(?:[-–~〜&]|to) ?"
_WITH_YEAR = (
    rf"(?<!\d){_YEAR} ?[-‑–./_年년] ?(?P<m>\d\d?) ?[-‑–./_月월] ?(?P<d>\d\d?)(?!\d)(?: ?[日일](?!요)|\.(?!\d))?"
    r"(?:(?:/| ?[~〜–→] ?| to )(?:\d{4}[-./])?(?:\d\d?[-./])?\d\d(?![\d:]|[ ]?[^\W\d]))?",
    rf"(?<![\d.])(?:\d\d?{_UNTIL})?(?P<a>\d\d?)(?P<sep>[-./]) ?(?P<b>\d\d?)(?P=sep) ?{_YEAR}",
    rf"(?<!\d)(?:\d\d?(?: [A-Za-z]{{3,9}})?[-–])?{_DAY}\.?[ -](?:of |de )?{_NAME},?[ -](?:de )?{_YEAR}",
    rf"\b{_NAME} {_DAY}(?:{_UNTIL}(?:[A-Za-z]{{3,9}} )?\d\d?(?:st|nd|rd|th)?)?,? {_YEAR}",
    rf"(?<!\d){_YEAR}[ -]{_NAME}[ -]{_DAY}(?!\d)",
    r"(?<![\w.-])(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![^\W_])",
)
_WITHOUT_YEAR = (
    r"(?<!\d)(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]",
    rf"\b{_NAME} {_DAY}(?![\w.:])",
    rf"(?<![\w.]){_DAY}\.? (?:of |de )?{_NAME}",
    # Two-digit years cannot be told from days, so such a date marks an entry but dates nothing.
    r"(?<![\w.])(?P<short>\d\d?(?P<sep>[-/])\d\d?(?P=sep)\d\d|\d\d\.\d\d\.\d\d)(?![\w.])",
    r"^\W{0,4}?(?P<bare>(?P<a>\d\d?)(?P<sep>[-/]|\.(?=\d\d?\.))(?P<b>\d\d?)\.?)(?![\w./-])",
)
_TIME = (
    r"(?:T|[ ,_@·|—–-]{0,4}(?:[(（][^()（）]{1,9}[)）][ ,-]{0,3})?(?:at |[(\[~])?)"
    r"(?P<h>[012]?\d):(?P<min>[0-5]\d)(?::(?P<s>[0-5]\d)(?:\.\d+)?)?(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?(?P<zone>Z\b|(?:UTC|GMT)?(?:\+|(?<= )-|(?<=:\d\d:\d\d)-)[01]\d:?[0-5]\d|UTC\b|GMT\b|[A-Z]{1,3}[SD]?T\b)"
    r"| ?[-–~] ?\d\d?:\d\d)?"
)


class Written(NamedTuple):
    """A date found in a line. `year` is 0 where the line gives none."""

    year: int
    month: int
    day: int
    start: int
    end: int
    clock: time | None = None
    swappable: bool = False  # 02/04/2025: read day first, but the other way is a date too
    month_first: bool | None = None  # known only for 28/03/2025 and 03/28/2025
    doubtful: bool = False  # 1-2 may as well be a section number

    def swapped(self) -> "Written":
        return self._replace(month=self.day, day=self.month) if self.swappable else self

    def iso(self) -> str | None:
        if not self.year:
            return None
        day = date(self.year, self.month, self.day)
        return datetime.combine(day, self.clock).isoformat() if self.clock else day.isoformat()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def find_date(line: str) -> Written | None:
    """The first date in a line, with the time of day that follows it. One with a year is preferred."""
    line = line[:400]
    if not _compiled(r"\d").search(line):
        return None
    for patterns in (_WITH_YEAR, _WITHOUT_YEAR):
        best = None
        for pattern in patterns:
            found = next(filter(None, map(_read, _compiled(pattern).finditer(line))), None)
            if found and (best is None or found.start < best.start):
                best = found
                if found.start == 0:
                    break
        if best:
            return _with_clock(line, best)
    return None


def _read(found: re.Match[str]) -> Written | None:
    parts = found.groupdict()
    span = found.span("bare" if parts.get("bare") else 0)
    if parts.get("short"):
        return Written(0, 0, 0, *span)
    year = int(parts.get("y") or 0)
    if parts.get("a"):
        written = _read_numbers(year, parts["a"], parts["b"], parts["sep"], span)
    else:
        month = MONTHS.get(parts["name"].lower(), 0) if parts.get("name") else int(parts["m"])
        written = Written(year, month, int(parts["d"]), *span)
    try:
        date(year or 2000, written.month, written.day)
    except ValueError:
        return None
    return written


def _read_numbers(year: int, first: str, second: str, separator: str, span: tuple[int, int]) -> Written:
    month_first = True if int(second) > 12 else False if int(first) > 12 else None
    reads_month_first = (not year and separator != ".") if month_first is None else month_first
    month, day = (first, second) if reads_month_first else (second, first)
    is_open = month_first is None
    return Written(
        year,
        int(month),
        int(day),
        *span,
        swappable=is_open and separator != ".",
        month_first=month_first if year else None,
        doubtful=not year and is_open and "0" not in (first[0], second[0]),
    )


def _with_clock(line: str, written: Written) -> Written:
    found = _compiled(_TIME).match(line, written.end)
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
    return timezone(timedelta(0)) if name in ("Z", "UTC", "GMT") else None


def settle_day_and_month(dates: list[Written]) -> list[Written]:
    """Read 02/04/2025 the way the file's other dates are written, or else so that they lie closest."""
    if not any(written.swappable and written.year for written in dates):
        return dates
    swapped = [written.swapped() if written.year else written for written in dates]
    votes = [written.month_first for written in dates if written.month_first is not None]
    if votes:
        return swapped if sum(votes) * 2 > len(votes) else dates
    return min(dates, swapped, key=_distance_travelled)


def _distance_travelled(dates: list[Written]) -> int:
    days = [written.year * 372 + written.month * 31 + written.day for written in dates if written.year]
    return sum(abs(later - earlier) for earlier, later in zip(days, days[1:], strict=False))  # noqa: RUF007


def instant(iso: str | None, zone: timezone = timezone(timedelta(0))) -> datetime | None:
    """An ISO date or time as an aware datetime; `zone` stands in where it names none."""
    try:
        moment = datetime.fromisoformat(iso or "")
    except ValueError:
        return None
    if not 1900 <= moment.year <= 2999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def heading_time(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M} {offset[:3]}:{offset[3:5]}"
