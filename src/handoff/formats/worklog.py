"""The log: where its entries are, which is newest, and where a new one goes.

It is scanned as UTF-8 bytes, which a large log fits in several times over where a `str` would not.
Our entries are found by their hidden line. Everything else is put back together and read as one
hand-written text, so adding an entry cannot change how the old ones are read.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.entry import Entry, parse_byline
from handoff.formats.freeform import outline
from handoff.formats.location import Location
from handoff.formats.metadata import ANY_MARK, ENTRY_COMMENT, seconds_in
from handoff.formats.span import Outline, Span
from handoff.formats.splice import EARLIER_MARK, ENTRIES_MARK
from handoff.text import markdown
from handoff.text.dates import sorted_by_date
from handoff.text.ids import make_id
from handoff.text.strings import clean

_HEADING = re.compile(rb"#+ +(?:(\d{4}-\d\d-\d\d)(?: +(\d\d:\d\d)(?: +([+-]\d\d:\d\d))?)? *(?:\xe2\x80\x94|-|:)?)?(.*)")
_LONGEST_PREAMBLE = 48 * 1024
_MARK_REACH = 8192  # how far down a hand-written text our note on where entries go is sought
_FENCE_REACH = 2**23  # an entry is at most a few megabytes; what follows it may be the whole adopted log
_ODD_SPACE = rb"\t|\xc2\xa0|\xe3\x80\x80|\xe2\x80[\x80-\x8b\xaf]"
_FOREIGN_HEADING = re.compile(rb"\n#(?:#?(?: |" + _ODD_SPACE + rb")|#{2,3} \[?\d{4}[-./]\d)")

Stretch = tuple[int, int]  # two offsets in the log


class _Scan(NamedTuple):
    spans: list[Span]
    top: int  # where a new entry goes
    runs_downward: bool  # the hand-written part has its newest entry at the bottom
    adopted_from: int


class Worklog:
    """`locate` says where a line really is. `outline_of` guesses the entries of hand-written text.

    With the log from `before` a write, only what that write put on top is scanned.
    """

    def __init__(
        self,
        data: bytes,
        locate: Callable[[int], Location] = lambda line: Location("", line),
        outline_of: Callable[[bytes], Outline] = outline.outline_of,
        before: "Worklog | None" = None,
    ) -> None:
        self.data, self._locate = data, locate
        self._scan: _Scan = (before and _rescan(before._scan, before.data, data)) or _scan(data, outline_of)
        self.spans, self.top, self.runs_downward, self._adopted_from = self._scan

    @cached_property
    def newest_first(self) -> list[Span]:
        """By date. Ties and undated entries keep their place in the file's own direction."""
        upper = [span for span in self.spans if span.start < self._adopted_from]
        lower = self.spans[len(upper) :]
        oldest_first = (lower if self.runs_downward else lower[::-1]) + upper[::-1]
        return sorted_by_date(oldest_first, lambda span: span.date)[::-1]

    @cached_property
    def lines(self) -> dict[int, int]:
        """The line number of each entry, by its offset. `loose` adds those of its sections."""
        return self._line_numbers(self.spans)

    @property
    def total_lines(self) -> int:
        return self.data.count(b"\n") + (not self.data.endswith(b"\n") and bool(self.data))

    def _line_numbers(self, spans: list[Span]) -> dict[int, int]:
        starts = [span.start for span in spans]
        counts = (self.data.count(b"\n", a, b) for a, b in pairwise([0, *starts]))
        return {start: lines + 1 for start, lines in zip(starts, accumulate(counts), strict=True)}

    @cached_property
    def loose(self) -> list[Span]:
        """The sections of a hand-written log that belong to no entry, such as its rules or a list of gotchas."""
        starts = [0, *(span.end for span in self.spans)]
        ends = [*(span.start for span in self.spans), len(self.data)]
        found: list[Span] = []
        for start, end in zip(starts, ends, strict=True):
            if start < end:
                found += (span.moved(start) for span in outline.loose_sections(self.data[start:end]))
        found = [span for span in found if not _is_only_ours(self.data[span.start : span.end])]
        self.lines.update(self._line_numbers(found))
        return found

    def holding(self, *words: str) -> Iterator[Span]:
        """Yield the entries' spans, newest first. With `words`, only of those that hold one, if only in a comment."""
        needles = [word.encode(errors="replace") for word in words]
        for span in self.newest_first:
            if not needles or any(self.data.find(needle, span.start, span.end) >= 0 for needle in needles):
                yield span

    def entries(self, *words: str) -> Iterator[Entry]:
        return map(self.read, self.holding(*words))

    def find(self, typed: str) -> Entry:
        """Return an entry by number, where 1 is the newest, or by its id or a start of it that no other shares."""
        if re.fullmatch("[0-9]{1,7}", typed):
            found = self.newest_first[int(typed) - 1 : int(typed)]
        else:
            found = [span for span in self.newest_first if typed and span.id.startswith(typed)]
            found = found or [span for span in self.loose if typed and span.id.startswith(typed)]
        if len({span.id for span in found}) != 1:
            problem = f"several entries start with {typed!r}" if found else f"there is no entry {typed!r}"
            raise HandoffError(problem, "run `handoff log` to see the entries")
        return self.read(found[0])

    def span_at_line(self, line: int) -> Span | None:
        index = bisect_right(self.spans, line, key=lambda span: self.lines[span.start]) - 1
        if index < 0:
            return None
        span = self.spans[index]
        return span if line <= self.lines[span.start] + self.data.count(b"\n", span.start, span.end - 1) else None

    def fingerprint(self, span: Span) -> str:
        """Return a hash that changes whenever the entry does."""
        return blake2b(f"{span.id}{span.date}".encode() + self.data[span.start : span.end], digest_size=10).hexdigest()

    def source(self, span: Span) -> str:
        text = clean(self.data[span.start : span.end].decode(errors="replace")).rstrip()
        return text if span.hidden else text.removesuffix("\n---").rstrip()

    def read(self, span: Span) -> Entry:
        source = self.source(span)
        return Entry(
            id=span.id,
            date=span.date,
            title=markdown.unescape_inline(clean(span.title)) if span.hidden else span.title,
            byline=parse_byline(source),
            metadata=span.metadata,
            source=source,
            location=self._locate(self.lines[span.start]),
        )


def _scan(data: bytes, outline_of: Callable[[bytes], Outline]) -> _Scan:
    ours = list(_our_entries(data))
    above, preamble_start = _above_the_mark(data, ours[0].start if ours else len(data))
    added, stretches = _added_by_hand(data, ours, preamble_start)
    adopted = _adopted(data, stretches, outline_of)
    spans = _with_unique_ids(sorted(above + ours + added + adopted.spans))
    below_the_mark = spans[len(above) :]
    top = min(adopted.top, below_the_mark[0].start) if below_the_mark else adopted.top
    if not ours and ENTRIES_MARK not in data[:top]:
        # Above an entry of ours, a dated section would come to count as an entry that was added by hand.
        top = next((span.start for span in _sections_in(data, 0, top, dated_only=True)), top)
    return _Scan(spans, top, runs_downward=not adopted.newest_first, adopted_from=ours[-1].end if ours else 0)


def _rescan(scan: _Scan, old: bytes, new: bytes) -> _Scan | None:
    """Return the scan of `new` if it is `old` with entries of ours put on top, or in place of the topmost."""
    top, shift = scan.top, len(new) - len(old)
    first = bisect_left(scan.spans, top, key=lambda span: span.start)
    if not new.startswith(old[:top]):
        return None
    for kept, topmost_kept in enumerate(scan.spans[first : first + 2], first):
        joint = topmost_kept.start + shift
        starts_a_line = joint > top and new.startswith(b"\n", joint - 1)
        if not starts_a_line or not new.endswith(memoryview(old)[topmost_kept.start :]):
            continue
        added = list(_our_entries(new[:joint]))
        if _fill(added, top, joint) and _fill(scan.spans[first : kept + 1], top, topmost_kept.end):
            spans = scan.spans[:first] + added + [span.moved(shift) for span in scan.spans[kept:]]
            return scan._replace(spans=spans, adopted_from=scan.adopted_from + shift)
    return None


def _fill(spans: list[Span], start: int, end: int) -> bool:
    """Return whether these are entries of ours that fill a stretch, with no hand-written text between them."""
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    return all(span.hidden for span in spans) and [start, *ends] == [*starts, end]


def _is_only_ours(text: bytes) -> bool:
    """Return whether a stretch between entries has nothing but a title and the lines that we put there."""
    mark = f"{ANY_MARK}:".encode()
    lines = (line for line in text.split(b"\n") if line.strip(b"-\r "))
    return all(line.startswith((b"# ", b"One entry a session,")) or mark in line for line in lines)


def our_heads(data: bytes) -> Iterator[Span]:
    """Yield the heading and hidden comment of each of our entries, from the top. No hand-written text is read."""
    for comment in ENTRY_COMMENT.finditer(data):
        # Formatters put a blank line between the heading and the comment.
        line_end = comment.start()
        while line_end and data[line_end - 1] in b" \r\n":
            line_end -= 1
        start = data.rfind(b"\n", 0, line_end) + 1
        heading = _HEADING.match(data, start, line_end)
        if not heading or not heading[3]:  # without a time zone, perhaps because of an odd space
            heading = _HEADING.match(re.sub(_ODD_SPACE, b" ", data[start:line_end]))
        if heading:
            date, clock, zone, title = heading.groups(b"")
            words, entry_id = comment.groups()
            if clock:
                date += b"T" + clock + b":" + seconds_in(words) + zone
            name, hidden = title.decode(errors="replace").strip(), words.decode(errors="replace")
            yield Span(start, comment.end(), entry_id.decode(), title=name, date=date.decode() or None, hidden=hidden)


def _our_entries(data: bytes) -> Iterator[Span]:
    for head, below in pairwise(chain(our_heads(data), [None])):
        if head:
            yield head._replace(end=_entry_end(data, head.end, below.start if below else len(data)))


def _entry_end(data: bytes, start: int, limit: int) -> int:
    """Return where our entry ends: at the divider, at a heading outside code that is not its own, or `limit`."""
    if (earlier := data.find(EARLIER_MARK, start, limit)) >= 0:
        limit = max(data.rfind(b"\n", start, earlier) + 1, start)
    if not _FOREIGN_HEADING.search(data, start, limit):
        return limit
    fenced: set[int] | None = None
    line, counted = 0, start
    for heading in _FOREIGN_HEADING.finditer(data, start, limit):
        line += data.count(b"\n", counted, heading.start() + 1)
        counted = heading.start() + 1
        if fenced is None and (data.find(b"```", start, counted) >= 0 or data.find(b"~~~", start, counted) >= 0):
            text = data[start : min(limit, start + _FENCE_REACH)].decode("latin-1")
            fenced = markdown.fenced_lines(text.split("\n"))
        if not fenced or line not in fenced:
            return counted
    return limit


def _above_the_mark(data: bytes, limit: int) -> tuple[list[Span], int]:
    """Return the entries that someone has put above our title or its note, and the offset after the last of them."""
    mark = data.find(ENTRIES_MARK, 0, min(limit, _LONGEST_PREAMBLE))
    if mark < 0 or data.count(b"#", 0, mark) < 2:
        return [], 0
    title = data.rfind(b"\n# ", 0, mark) + 1
    spans = _sections_in(data, 0, title) + _sections_in(data, title, mark, dated_only=True)
    return spans, spans[-1].end if spans else 0


def _added_by_hand(data: bytes, ours: list[Span], start: int) -> tuple[list[Span], list[Stretch]]:
    """Return entries written by hand above and between ours, and the stretches that are left to be read."""
    if not ours:
        return [], [(start, len(data))]
    preamble = data[: ours[0].start]
    begin = preamble.find(ENTRIES_MARK, start)
    is_bare = begin >= 0 and _ends_with_the_mark(preamble[begin:])
    added = [] if is_bare else _sections_in(data, max(begin, 0), len(preamble), dated_only=begin < 0)
    stretches = [(start, added[0].start if added else len(preamble))]
    for upper, lower in pairwise(ours):
        if upper.end < lower.start:
            between = _sections_in(data, upper.end, lower.start)
            added += between
            if not between:
                stretches.append((upper.end, lower.start))
    return added, [*stretches, (_after_divider(data, ours[-1].end), len(data))]


def _ends_with_the_mark(text: bytes) -> bool:
    """Return whether nothing is written below our note on where entries go. Then no hand-written entry is sought."""
    mark = text.find(ENTRIES_MARK, 0, _MARK_REACH)
    return mark >= 0 and len(text) < 2 * _MARK_REACH and not text[mark:].partition(b"\n")[2].strip()


def _sections_in(data: bytes, start: int, end: int, dated_only: bool = False) -> list[Span]:
    return [span.moved(start) for span in outline.sections_of(data[start:end], dated_only)]


def _after_divider(data: bytes, start: int) -> int:
    divider = re.compile(rb"[^\n]*" + EARLIER_MARK + rb"[^\n]*\n?\r?\n?").match(data, start)
    return divider.end() if divider else start


def _adopted(data: bytes, stretches: list[Stretch], outline_of: Callable[[bytes], Outline]) -> Outline:
    """Read some stretches of the log as one hand-written text. The outline has the offsets of the whole log."""
    joined = _outline(b"".join(data[start:end] for start, end in stretches), outline_of)
    joints = [0, *accumulate(end - start for start, end in stretches)]

    def in_log(start: int, end: int) -> Stretch:
        index = bisect_right(joints, start, hi=len(stretches)) - 1
        stretch_start, stretch_end = stretches[index]
        shift = stretch_start - joints[index]
        return start + shift, min(end + shift, stretch_end)

    spans = []
    for span in joined.spans:
        start, end = in_log(span.start, span.end)
        spans.append(span._replace(start=start, end=end))
    top, _ = in_log(joined.top, joined.top)
    return Outline(spans, joined.newest_first, top)


def _outline(text: bytes, guess: Callable[[bytes], Outline]) -> Outline:
    """Return a guessed outline, corrected where a log made from our template says where its entries start."""
    spans, newest_first, top = Outline([], True, len(text)) if _ends_with_the_mark(text) else guess(text)
    mark = text.find(ENTRIES_MARK, 0, _MARK_REACH)
    if mark < 0:
        return Outline(spans, newest_first, top)
    begin = text.find(b"\n", mark) + 1 or len(text)
    if text.count(b"\n## ", begin - 1) > len(spans) or (spans and spans[0].start < begin):
        spans = _sections_in(text, begin, len(text))
    top = min(max(top, begin), spans[0].start) if spans else len(text)
    dates = [span.date for span in spans if span.date]
    return Outline(spans, newest_first or not dates or dates[0] >= dates[-1], top)


def _with_unique_ids(entries: list[Span]) -> list[Span]:
    """Tell identical hand-written entries apart, from the bottom up so that old ids stay."""
    repeats: dict[str, int] = {}
    for index in reversed(range(len(entries))):
        entry = entries[index]
        if not entry.hidden:
            repeats[entry.id] = times = repeats.get(entry.id, -1) + 1
            if times:
                entries[index] = entry._replace(id=make_id(f"{entry.id}{times}".encode()))
    return entries
