"""Splits hand-written text into entries: picks the shape it is written in, and finds its direction."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from handoff.formats.freeform import heading_shapes, line_shapes
from handoff.formats.freeform.date_headings import with_dates_joined
from handoff.formats.freeform.heading_shapes import Chosen, opens_with_date
from handoff.formats.freeform.headings import Heading, Skeleton, Start, skeleton_of
from handoff.formats.freeform.records import record_starts, with_records
from handoff.formats.freeform.titles import is_period
from handoff.formats.span import Outline, Span
from handoff.text.dates import day_of, settle_day_and_month
from handoff.text.ids import make_id
from handoff.text.secrets import redact

_SAYS_NEWEST_FIRST = (
    r"(?i)(?:newest|latest|most recent|new)\b[^.\n]{0,40}\b(?:first|top)|reverse.chron|최신[^.\n]{0,20}위"
    r"|新しい[^。\n]{0,20}上|最新[^。\n]{0,20}[上前]|倒序"
)
_NUMBERED_GROUP = r"\W*\w+ \d{1,2}\b"
_YEAR = r"\b20\d\d(?!\d)"
_SHORT_PREAMBLE_LINES = 60


def outline_of(data: bytes) -> Outline:
    """Return a hand-written log's entries, its direction, and where a new entry goes."""
    skeleton = with_dates_joined(data, skeleton_of(data))
    starts = _with_years(_starts(data, skeleton), skeleton)
    return Outline(_spans(data, starts), _is_newest_first(data, starts), _top(data, skeleton, starts))


def sections_of(data: bytes, dated_only: bool) -> list[Span]:
    """Return entries that someone added by hand among ours: there, a `##` heading is enough."""
    skeleton = with_dates_joined(data, skeleton_of(data))
    chosen: Chosen = {}
    for index, heading in enumerate(skeleton.headings):
        if heading.level == 2 and (not dated_only or _opens_with_full_date(heading)):
            chosen[index] = heading.written
    if not chosen and not dated_only:
        chosen = heading_shapes.dated_headings(data, skeleton)
    starts = heading_shapes.heading_starts(data, skeleton, chosen)
    if len(starts) > 1 and not any(start.written for start in starts):
        records = record_starts(data, skeleton.headings, line_shapes.dated_lines(data, skeleton))
        starts = with_records(starts, [record for record in records if _holds_several(record, starts)])
    return _spans(data, starts)


def _holds_several(record: Start, starts: list[Start]) -> bool:
    first = bisect_left(starts, record.offset, key=lambda start: start.offset)
    end = bisect_left(starts, record.limit, key=lambda start: start.offset)
    return end - first > 1


def _opens_with_full_date(heading: Heading) -> bool:
    return heading.written is not None and heading.written.year > 0 and opens_with_date(heading)


def loose_sections(data: bytes) -> list[Span]:
    """Return text that is no entry as undated sections, one for each heading."""
    skeleton = skeleton_of(data)
    titles = {skeleton.body_start: ""} | {heading.start: heading.text for heading in skeleton.headings}
    return _spans(data, [Start(offset, len(data), title, written=None) for offset, title in titles.items()])


def _starts(data: bytes, skeleton: Skeleton) -> list[Start]:
    """Return where the entries begin, in the shape that fits the text best."""
    dated = heading_shapes.dated_headings(data, skeleton)
    blocks = line_shapes.rule_blocks(data, skeleton)
    if len(blocks) > len(dated):
        return blocks
    by_heading = heading_shapes.heading_starts(data, skeleton, dated)
    # A lone dated heading may be only the title of a log of another shape.
    if len(dated) > 1 or any(_is_dated_section(skeleton.headings[index]) for index in dated):
        return by_heading
    lines = line_shapes.dated_lines(data, skeleton)
    series = heading_shapes.heading_starts(data, skeleton, heading_shapes.undated_headings(data, skeleton))
    if _series_outweighs_lines(series, lines, has_dated_heading=bool(dated)):
        return [_dated_by_its_text(data, start) for start in series]
    if len(lines) > len(by_heading):
        return with_records(lines, record_starts(data, skeleton.headings, lines))
    return by_heading or series or line_shapes.html_items(data, skeleton) or record_starts(data, skeleton.headings, [])


def _is_dated_section(heading: Heading) -> bool:
    return heading.level > 1 and heading.written is not None


def _series_outweighs_lines(series: list[Start], lines: list[Start], has_dated_heading: bool) -> bool:
    """Return whether a series of undated headings holds the entries, and not the dated lines under them."""
    is_counted = bool(series) and series[0].counter is not None
    if is_counted and len(series) * 2 >= len(lines):
        return True
    return len(lines) == 1 and len(series) > 1 and not has_dated_heading


def _dated_by_its_text(data: bytes, start: Start) -> Start:
    text = data[start.offset : start.limit]
    return start._replace(written=heading_shapes.body_date(text[: heading_shapes.DATE_REACH]))


def _with_years(starts: list[Start], skeleton: Skeleton) -> list[Start]:
    """Give `### 1월 2일` its year from `## 2026년 1월` above it."""
    if all(not start.written or start.written.year for start in starts):
        return starts
    periods = [heading for heading in skeleton.headings if is_period(heading.text) and re.search(_YEAR, heading.text)]
    return [_with_year(start, periods) for start in starts]


def _with_year(start: Start, periods: list[Heading]) -> Start:
    written = start.written
    periods_above = bisect_right(periods, start.offset, key=lambda heading: heading.start)
    # The period's year may have no 29 February.
    if not periods_above or not written or written.year or (written.month, written.day) == (2, 29):
        return start
    year = int(re.findall(r"20\d\d", periods[periods_above - 1].text)[0])
    return start._replace(written=written._replace(year=year, readings=()))


def _spans(data: bytes, starts: list[Start]) -> list[Span]:
    dates = iter(settle_day_and_month([start.written for start in starts if start.written]))
    spans: list[Span] = []
    for index, start in enumerate(starts):
        end = min(start.limit, starts[index + 1].offset if index + 1 < len(starts) else len(data))
        identity = make_id(b" ".join(data[start.offset : end].split()))
        date = next(dates).iso() if start.written else None
        spans.append(Span(start.offset, end, identity, title=redact(start.title), date=date))
    return spans


def _is_newest_first(data: bytes, starts: list[Start]) -> bool:
    """Return the log's direction by the majority of neighbours, as real logs hold mistyped dates."""
    if not starts:
        return False
    dates = settle_day_and_month([start.written for start in starts if start.written])
    days = list(map(day_of, dates))
    times = [(written.clock.hour, written.clock.minute) for written in dates if written.clock]
    counters = [(start.counter,) for start in starts if start.counter is not None]
    for values in (days, times, counters):
        if balance := _falls_less_rises(values):
            return balance > 0
    preamble = data[: starts[0].offset][:4000].decode(errors="ignore")
    return re.search(_SAYS_NEWEST_FIRST, preamble) is not None


def _falls_less_rises(values: Sequence[tuple[int, ...]]) -> int:
    falls = sum(upper > lower for upper, lower in pairwise(values))
    rises = sum(upper < lower for upper, lower in pairwise(values))
    return falls - rises


def _top(data: bytes, skeleton: Skeleton, starts: list[Start]) -> int:
    """Return where a new entry goes: below the preamble, and above all that belongs to the first entry."""
    if not starts:
        return _top_without_entries(data, skeleton)
    top = starts[0].offset if starts[0].above is None else starts[0].above
    if title := _title_over_first_entry(skeleton.headings, starts):
        top = min(top, title.start)
    above = [heading for heading in skeleton.headings if heading.start < top]
    for heading in reversed(above):
        is_like_an_entry = heading.level == 2 and opens_with_date(heading)
        if is_like_an_entry or (_stays_with_entries(heading) and not data[heading.end : top].strip()):
            top = heading.start
    # An entry inside an HTML list or block would not be rendered.
    if top > skeleton.body_start and data[top : top + 20].lstrip().startswith(b"<"):
        return max(_paragraph_start(data, top), skeleton.body_start)
    return top


def _title_over_first_entry(headings: list[Heading], starts: list[Start]) -> Heading | None:
    """Return the heading that the first entry is a part of, if later entries have one like it."""
    first = next((heading for heading in headings if heading.start == starts[0].offset), None)
    if first is None:
        return None
    higher = [heading for heading in headings if heading.start < first.start and heading.level < first.level]
    if not higher or higher[-1].level == 1:
        return None
    later = (heading for heading in headings if first.start < heading.start <= starts[-1].offset)
    has_its_like = any(heading.level == higher[-1].level and not opens_with_date(heading) for heading in later)
    return higher[-1] if has_its_like else None


def _stays_with_entries(heading: Heading) -> bool:
    """Return whether a heading is one like `## March 2025` or `## Part 1`, which a new entry must go above."""
    return heading.level > 1 and (is_period(heading.text) or re.match(_NUMBERED_GROUP, heading.text) is not None)


def _paragraph_start(data: bytes, offset: int) -> int:
    """Return the end of the last blank line above an offset, or 0."""
    ends = [blank.end() for blank in re.finditer(rb"(?<=\n)\r?\n", data[:offset])]
    return max(ends, default=0)


def _top_without_entries(data: bytes, skeleton: Skeleton) -> int:
    """Return the first section of a long page, the start of a fence that was left open, or else the end."""
    if data.count(b"\n") > _SHORT_PREAMBLE_LINES:
        for heading in skeleton.headings:
            if heading.level > 1:
                return heading.start
    if skeleton.quoted:
        start, end = skeleton.quoted[-1]
        upper_lines, _, last_line = data[start:end].strip().rpartition(b"\n")
        is_closed = bool(upper_lines) and last_line.lstrip().startswith((b"```", b"~~~"))
        if end == len(data) and not is_closed:
            return start
    return len(data)
