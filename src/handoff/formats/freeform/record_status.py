"""The status of a decision record, where that is not "accepted"."""

import re

from handoff.text.strings import clip, one_line

# A label and its value, a row of a table, or a heading with the value below it.
_STATUS = (
    r"(?im)^[-*+>|# ]*[*_]*(?:status|상태|ステータス|状态)[*_]*"
    r"(?: ?[:：.|][*_]*[ \t]*(?=\S)|[:：]?[*_]*[ \t]*\n\s*(?!#))([^\n|]{1,300})"
    r"(?:\n+(super[sc]eded by .{1,300}))?"  # adr-tools may add this below the old status
)
_OVER = r"(?i)\b(?:rejected|super[sc]eded|deprecated|withdrawn|obsolete|abandoned|declined|reversed)\b|폐기|却下|废弃"
_NOT_YET = r"(?i)\b(?:proposed|draft|not (?:yet )?accepted)\b|제안|提案|提议"
_STANDS = (
    r"(?i)(?<!not )(?<!not yet )(?<!partially )(?<!partly )"
    r"\b(?:accepted|approved|adopted|active|decided|implemented|done|resolved|solved|fixed"
    r"|completed?|final|current)\b|승인|채택|承認|採用|接受|采纳"
)
_REJECTED = r"(?i)\W*(?:rejected|declined|却下)"
_LONGEST = 80


def statuses_in(text: str) -> list[str]:
    """Return the value of each Status field, without its Markdown."""
    values = (re.sub(r"\]\([^)]*\)|[*_`\[\]\"]", "", later or first) for first, later in re.findall(_STATUS, text))
    return [clip(one_line(value).strip("- ."), _LONGEST) for value in values]


def stands(status: str) -> bool:
    return not status or bool(re.search(_STANDS, status) and not re.search(_OVER, status))


def is_rejected(status: str) -> bool:
    return re.match(_REJECTED, status) is not None


def plainly_does_not_stand(status: str) -> bool:
    """For a log, where "Status: blocked" is about the work and not about its decisions."""
    return not stands(status) and bool(re.search(_OVER, status) or re.search(_NOT_YET, status))


def with_status(text: str, status: str) -> str:
    return text if stands(status) else f"[{status}] {text}"
