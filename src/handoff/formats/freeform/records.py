"""Finds entries that are several sections each, such as Decision and Rationale, with a dated line somewhere inside."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from handoff.formats.freeform.headings import Heading, Start, read_line
from handoff.formats.freeform.titles import is_group, title_of
from handoff.text.dates import day_of

# Sections that explain the one above them, and so are no entry alone.
_EXPLANATION = (
    r"rationale|reason(?:s|ing)?|why|justification|consequences?|implications?|impact|trade-?offs?"
    r"|alternatives?(?: considered)?|implementation(?: details?| notes?)?|근거|이유|理由|根拠|原因|依据"
)


class _RecordSection(NamedTuple):
    heading: Heading
    end: int
    name: str  # "decision", of `Decision: Use SQLite` or `Decision (API)`
    lines: list[Start]  # the dated lines in it

    @property
    def is_explanation(self) -> bool:
        return re.fullmatch(_EXPLANATION, self.name) is not None


Record = list[_RecordSection]


def record_starts(data: bytes, headings: list[Heading], lines: list[Start]) -> list[Start]:
    """Return the records of a text that has these dated lines, or nothing if it is not made of records."""
    records = _records(_sections(data, headings, lines))
    if not _are_entries(data, records):
        return []
    lines_by_end = {_end_of_line(data, line.offset): line for line in lines}
    lines_above = [lines_by_end.get(_end_of_text(data, record[0].heading.start)) for record in records]
    # A dated line between two records may close the upper one or open the lower one. The log's ends tell which.
    dates_close = lines_above[0] is None and bool(_trailing_lines(data, records[-1]))
    starts: list[Start] = []
    for record, above in zip(records, lines_above, strict=True):
        start = _start_of(data, record, dates_close)
        if above and not start.written and (not starts or starts[-1].limit <= above.offset):
            start = above._replace(limit=start.limit)
        if start.written or _has_own_text(data, record):  # not an empty template
            starts.append(start)
    return starts


def with_records(starts: list[Start], records: list[Start]) -> list[Start]:
    """Return the records, and the other entries that are inside none."""
    offsets = [record.offset for record in records]
    outside = []
    for start in starts:
        begun = bisect_left(offsets, start.offset + 1)
        if not begun or start.offset >= records[begun - 1].limit:
            outside.append(start)
    return sorted(records + outside, key=lambda start: start.offset)


def _sections(data: bytes, headings: list[Heading], lines: list[Start]) -> list[_RecordSection]:
    offsets = [line.offset for line in lines]
    bounds = pairwise([*(heading.start for heading in headings), len(data)])
    sections = []
    for heading, (start, end) in zip(headings, bounds, strict=True):
        label = re.split(r"[:：(（/]| [-–—] ", heading.text)[0]
        name = re.sub(r"^[\W_]+", "", label).rstrip(" *_").lower()
        inside = lines[bisect_left(offsets, start) : bisect_left(offsets, end)]
        sections.append(_RecordSection(heading, end, name, inside))
    return sections


def _records(sections: list[_RecordSection]) -> list[Record]:
    """Group the sections. A record has its first one, the parts that follow, and their sub-sections."""
    repeats = Counter(section.name for section in sections if section.name)
    parts = {index for index, section in enumerate(sections) if repeats[section.name] > 1 or section.is_explanation}
    records = []
    for first, limit in pairwise([*_first_sections(sections, parts), len(sections)]):
        level = sections[first].heading.level
        last = first
        for index in range(first + 1, limit):
            heading = sections[index].heading
            if heading.level < level or is_group(heading.text):
                break
            if index in parts or (heading.level > level and last == index - 1):
                last = index
        records.append(sections[first : last + 1])
    return records


def _first_sections(sections: list[_RecordSection], parts: set[int]) -> list[int]:
    """Return where the round of parts begins anew, or the title above that, if each round has one."""
    if not parts:
        return []
    opening = sections[min(parts)]
    rounds = [index for index in sorted(parts) if sections[index].name == opening.name]
    titles = [index - 1 for index in rounds if index > 0 and index - 1 not in parts]
    firsts = titles if opening.is_explanation or len(titles) == len(rounds) else rounds
    if any(is_group(sections[index].heading.text) for index in firsts):
        return []
    return firsts


def _are_entries(data: bytes, records: list[Record]) -> bool:
    """Return whether the records are the entries, and not the dated lines in them."""
    if len(records) == 1:
        [record] = records
        return _is_explained(record) and len(record[0].lines) == 1
    if sum(map(_is_explained, records)) > max(1, len(records) / 2):
        return True
    dated = [record for record in records if any(section.lines for section in record)]
    return sum(_tells_of_one_day(data, record) for record in dated) > max(1, len(dated) / 2)


def _is_explained(record: Record) -> bool:
    return any(section.is_explanation for section in record[1:])


def _tells_of_one_day(data: bytes, record: Record) -> bool:
    """Return whether a record has one date, and more to say than its dated lines do."""
    lines = [line for section in record for line in section.lines]
    if len({day_of(line.written) for line in lines}) > 1 or any(len(section.lines) > 1 for section in record):
        return False
    return _has_own_text(data, record)


def _has_own_text(data: bytes, record: Record) -> bool:
    return len(_text_lines(data, record)) > sum(len(section.lines) for section in record)


def _trailing_lines(data: bytes, record: Record) -> list[Start]:
    """Return the dated lines of a record's last section, but for one that opens it."""
    last = record[-1]
    if last.lines and not data[last.heading.end : last.lines[0].offset].strip():
        return last.lines[1:]
    return last.lines


def _start_of(data: bytes, record: Record, dates_close: bool) -> Start:
    first = record[0]
    lines = [line for section in record for line in section.lines]
    # What was appended to the log below a record is not part of it.
    appended = _trailing_lines(data, record)
    if dates_close and appended == lines and _has_own_text(data, record):
        appended = appended[1:]
    limit = appended[0].offset if appended else record[-1].end
    lines = [line for line in lines if line.offset < limit]
    title = title_of(first.heading.text, None)
    if _is_only_a_name(first):
        title = lines[0].title if lines and lines[0].title else _first_words(data, record)
    return Start(first.heading.start, limit, title, written=lines[0].written if lines else None)


def _is_only_a_name(section: _RecordSection) -> bool:
    """Return whether a heading is one like `Decision` or `Decision (API)`, which says nothing of its entry."""
    return len(re.findall(r"\w+", re.split("[(（]", section.heading.text)[0])) == 1


def _text_lines(data: bytes, record: Record) -> list[bytes]:
    """Return the lines under a record's headings, but for blank ones, rules and empty bullets."""
    lines = [line for section in record for line in data[section.heading.end : section.end].splitlines()]
    return [line for line in lines if line.strip(b"-*+_ \t")]


def _first_words(data: bytes, record: Record) -> str:
    lines = _text_lines(data, record)
    return title_of(read_line(lines[0])[0].lstrip("-*+ "), None) if lines else ""


def _end_of_line(data: bytes, offset: int) -> int:
    """Return where the text of the line at an offset ends."""
    newline = data.find(b"\n", offset)
    return _end_of_text(data, newline if newline >= 0 else len(data))


def _end_of_text(data: bytes, offset: int) -> int:
    """Return where the white space begins that ends at an offset."""
    while offset and data[offset - 1 : offset].isspace():
        offset -= 1
    return offset
