"""What is left of a hand-written entry's first line once the date and the boilerplate are gone."""

import re

from handoff.text.dates import MONTHS, WrittenDate
from handoff.text.strings import one_line

_WEEKDAY = (
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|[월화수목금토일]요일"
    r"|[月火水木金土日]曜日?|(?:星期|周|週)[一二三四五六日天]"
)
_LABEL = (
    r"sessions?|notes?|day|week|log|entry|date|update|work ?log|dev ?log|work|task id|iteration|round|sprint"
    r"|run|turn|cycle|sesi[oó]n|sess[aã]o|sessione|sitzung|ngày|phiên|сессия|день"
    r"|세션|날짜|일자|작업 ?일[지자]?|일차|회차|주차"
    r"|セッション|日付|作業ログ|日目|回目|日期|会话|工作日志|第|[天次回轮]"
)
_COUNTER = r"#?\d{1,4}(?:[a-z]|-\w{1,5})?(?![.\d]*\d)"
_BOILERPLATE = rf"(?i)(?:(?:{_WEEKDAY}|{_LABEL}|{_COUNTER})(?![a-z])|[\W_])*"
_COUNTED = (
    rf"(?i)[\W_]{{0,6}}(?:(?:{_LABEL})[ :#]{{0,3}}(\d{{1,4}})(?!\d|[-./]\d+[-./])"
    rf"|(\d{{1,4}}) ?(?:일차|회차|주차|日目|回目)|[#\[](\d{{1,4}})\b)"
)
_GROUP = r"(?i)\W*(?:(?:week|sprint|phase|stage|milestone|month) #?\d|\d+ ?주차)"
_ASIDE = r"[(（][^()（）]{0,60}[)）]"
_SEPARATORS = " \t-–—:：·|,/~"


def counter_of(line: str) -> int | None:
    """Return the 3 of `Session 3`, `Day 3a` or `[3]`."""
    found = re.match(_COUNTED, line)
    return int(found[found.lastindex or 0]) if found else None


def is_period(text: str) -> bool:
    """Return whether a heading names only a month or a year."""
    words = re.findall(r"[^\W\d_]+|\d+", text.lower())
    return bool(words) and all(word.isdigit() or word in MONTHS or word in ("년", "월", "年", "月") for word in words)


def is_group(text: str) -> bool:
    """Return whether a heading is one like `March 2025` or `Week 3`, which holds any number of entries."""
    return is_period(text) or re.match(_GROUP, text) is not None


def leads_with_date(line: str, written: WrittenDate) -> bool:
    """Return whether nothing but labels and decoration stands before the date."""
    return _is_boilerplate(line[: written.start])


def _is_boilerplate(text: str) -> bool:
    # `fullmatch` would backtrack, at great cost, through every way to read a line that is no boilerplate.
    found = re.match(_BOILERPLATE, text[:80])
    return found is not None and found.end() == len(text)


def title_of(line: str, written: WrittenDate | None) -> str:
    """Return what an entry's first line says beside its date."""
    if written is None:
        return _tidy(line)
    start, end = _extent_of_date(line, written)
    before = _words_before_date(line[:start])
    after = _words_after_date(line[end:])
    if line.count("|") > 1:
        after = after.partition("|")[0]
    return " — ".join(part for part in (_tidy(before), _tidy(after)) if part)


def _extent_of_date(line: str, written: WrittenDate) -> tuple[int, int]:
    """A date inside an aside takes the aside with it: `Follow-up (31 Oct, evening): new form`."""
    if not leads_with_date(line, written):
        for aside in re.finditer(_ASIDE, line):
            if aside.start() < written.start < aside.end():
                return aside.span()
    return written.start, written.end


def _words_before_date(text: str) -> str:
    if _is_boilerplate(text):
        return ""
    text = text.rstrip(_SEPARATORS + "([（*_")
    return re.sub(rf"(?i)^(?:{_LABEL}) ?{_COUNTER} ?[-–—:·]", "", text)


def _words_after_date(text: str) -> str:
    """Drop a weekday, an aside and a counter from the start of the text."""
    text = text.lstrip(")]）】*_ ,")
    text = re.sub(rf"(?i)^(?:(?:{_WEEKDAY})(?= *(?:[-–—:·|]|$))|[(（](?:{_WEEKDAY}|\w)[)）])", "", text)
    text = re.sub(rf"^ ?{_ASIDE}(?=\**\s*[-–—:：·|]\s*\S)", "", text).lstrip(_SEPARATORS + "*")
    return re.sub(r"^[A-Z]?\d{1,3}[a-z]? [-–—·] (?=\S)", "", text)


def _tidy(text: str) -> str:
    text = one_line(text.replace("**", "")).strip(_SEPARATORS.replace("/", ""))
    wrapped = re.fullmatch(r"[(（\[【]([^()（）\[\]]*)[)）\]】]", text)
    return wrapped[1].strip() if wrapped else text
