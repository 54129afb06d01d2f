"""The stretch of time that a question names: "in March", "last week", "2026-03-04", "지난주"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from handoff.text.dates import MONTHS, find_date

_ENGLISH_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_UNITS = {"day": "일日天", "week": "주週周", "month": "달개月ヶか个個", "year": "년年"}
# Each phrase, with its unit and how many of those back it lies.
_RELATIVE = (
    (r"\bday before yesterday|그저께|그제|一昨日|おととい|前天", "day", 2),
    (r"\b(?:yesterday|last night)|어제|昨日|昨天", "day", 1),
    (r"\b(?:today|this morning)|오늘(?!날)|今日|今天", "day", 0),
    (r"지지난 ?주|先々週|上上[周週]", "week", 2),
    (r"\b(?:last|past|previous) week\b|(?:지난|저번) ?주|先週|上[周週]|上个?星期", "week", 1),
    (r"\bthis week\b|이번 ?주|今週|[本这這][周週]", "week", 0),
    (r"\b(?:last|past|previous) month|(?:지난|저번) ?달|先月|上[个個]?月", "month", 1),
    (r"\bthis month|이번 ?달|今月|本月|[这這][个個]月", "month", 0),
    (r"\blast year|작년|지난해|去年|昨年", "year", 1),
    (r"\bthis year|올해|今年", "year", 0),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
# Beside a date, these ask for whatever happened then, and would only find other days' entries.
_ANY_ACTIVITY = (
    r"(?i)\b(?:work(?:ed|ing)?|happen(?:ed)?|done|changed?s?|sessions?|went|get|got)\b"
    r"|\b(?:한|일[은이을들]?|한일|했\w*|뭐\w*|뭘|무엇\w*|무슨|어떤|있었\w*|작업\w*|내용\w*|알려\w*)(?!\w)"
    r"|[はに]?何を?(?:した|しました|やった)\w*|の作業|やったこと|做了(?:什么|什麼|哪些)"
)
_PARTICLE = r"(?:에는|에서|에|의|은|는)?"


class Period(NamedTuple):
    first: date
    last: date
    any_year: bool = False  # the question named none, so these dates stand for every year

    def in_year(self, year: int) -> "Period":
        def moved(day: date) -> date:
            return day.replace(year=year, day=min(day.day, _month(year, day.month).last.day))

        return Period(moved(self.first), moved(self.last))


def split_period(question: str, today: date) -> tuple[Period | None, str]:
    """Return the period that a question names, and the question without those words."""
    if not _may_name_a_time(question):
        return None, question
    if re.search(r"(?<!\d)1?\d{3} ?[년年]", question):
        return None, question  # history, not the log's own time
    written = find_date(question)
    if written and written.month and not written.doubtful:
        day = date(written.year or 2000, written.month, written.day)
        return Period(day, day, not written.year), _without(question, written.start, written.end)
    # A few letters are longer in lower case, which would shift the match.
    lowered = question.lower() if len(question.lower()) == len(question) else question
    for reader in (_month_named, _counted_back, _relative, _weekday, _year_named):
        if found := reader(lowered, today):
            period, match = found
            return period, _without(question, *match.span())
    return None, question


def _may_name_a_time(question: str) -> bool:
    """Most questions do not, and so need none of the patterns compiled."""
    text = question.lower()
    has_month = not MONTHS.keys().isdisjoint(re.findall("[a-z]+", text))
    return has_month or not text.isascii() or bool(re.search(r"\d|day|night|morning|week|month|year", text))


def _without(question: str, start: int, end: int) -> str:
    rest = question[:start] + " " + re.sub(f"^{_PARTICLE}", "", question[end:])
    return re.sub(_ANY_ACTIVITY, " ", rest)


_Found = tuple[Period, re.Match[str]] | None


def _month(year: int, month: int) -> Period:
    following = date(year + month // 12, month % 12 + 1, 1)
    return Period(date(year, month, 1), following - timedelta(1))


def _month_named(text: str, today: date) -> _Found:
    # "May" and "June" are also a verb and a name, so a month needs a preposition or a year beside it.
    patterns = (
        rf"\b(?P<m>{_ENGLISH_MONTHS}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec),? (?:of )?(?P<y>20\d\d)\b",
        r"(?:(?P<y>20\d\d) ?[년年] ?|(?P<back>작년|去年|昨年)の? ?)?(?<!\d)(?P<m>1[0-2]|0?[1-9]) ?[월月]",
        r"\b(?P<y>20\d\d)-(?P<m>0[1-9]|1[0-2])(?![\w-])",
        rf"\b(?:in|during|of|from|since|around|last|this|early|late|mid)[ -](?P<m>{_ENGLISH_MONTHS})\b"
        r"(?P<back> last year)?",
    )
    for pattern in patterns:
        if found := re.search(pattern, text):
            parts = found.groupdict()
            year = today.year - 1 if parts.get("back") else int(parts.get("y") or 0)
            month = MONTHS.get(found["m"]) or int(found["m"])
            return _month(year or 2000, month)._replace(any_year=not year), found
    return None


def _back(unit: str, steps: int, today: date) -> Period:
    if unit == "day":
        return Period(today - timedelta(steps), today - timedelta(steps))
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * steps)
        return Period(monday, monday + timedelta(6))
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - steps, 12)
        return _month(year, month + 1)
    return Period(date(today.year - steps, 1, 1), date(today.year - steps, 12, 31))


def _counted_back(text: str, today: date) -> _Found:
    number = rf"(?P<n>(?<!\d)\d{{1,2}}|\b(?:{'|'.join(_NUMBERS)}))"
    unit = r"(?P<unit>day|week|month|year|[일주달년日週周天年]|개월|[ヶか个個]月)(?:s|일|間|간)?"
    ago = re.search(rf"{number} ?{unit} ?(?:ago|전|前)", text)
    found = ago or re.search(rf"(?:last|past|최근|지난|過去|最近) ?{number} ?{unit}", text)
    if not found:
        return None
    name = next(name for name, signs in _UNITS.items() if found["unit"] == name or found["unit"][0] in signs)
    period = _back(name, _NUMBERS.get(found["n"]) or int(found["n"]), today)
    return (period if ago else period._replace(last=today)), found


def _relative(text: str, today: date) -> _Found:
    for pattern, unit, steps in _RELATIVE:
        if found := re.search(pattern, text):
            return _back(unit, steps, today), found
    return None


def _weekday(text: str, today: date) -> _Found:
    found = re.search(rf"\b(?:on|last) ({'|'.join(_WEEKDAYS)})\b|(?:지난 )?([월화수목금토일])요일", text)
    if not found:
        return None
    weekday = _WEEKDAYS.index(found[1]) if found[1] else "월화수목금토일".index(found[2])
    return _back("day", (today.weekday() - weekday - 1) % 7 + 1, today), found


def _year_named(text: str, today: date) -> _Found:
    found = re.search(r"\b(?:in|during|of) (20\d\d)\b|(20\d\d) ?[년年]", text)
    if not found:
        return None
    return _back("year", today.year - int(found[1] or found[2]), today), found
