"""The log: where its entries are, which is newest, and where a new one goes.

It is scanned as UTF-8 bytes, which a large log fits in several times over where a `str` would not.
Our entries are found by their hidden line. Everything else is put back together and read as one
hand-written text, so adding an entry cannot change how the old ones are read.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from datetime import UTC, timezone
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.dates import instant
from handoff.documents.entry import Record, parse_byline, parse_marks
from handoff.documents.outline import Outline, Span, outline_of, sections_of
from handoff.documents.splice import EARLIER_MARK, ENTRIES_MARK
from handoff.documents.text import clean, make_id
from handoff.errors import HandoffError

_HIDDEN_LINE = re.compile(rb"\n<!-- handoff (id=([a-z0-9]{4,32})[^<>\n]*)-->")
_HEADING = re.compile(rb"#+ +(?:(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d)(?: ([+-]\d\d:\d\d))?)? *(?:\xe2\x80\x94|-|:)?)?(.*)")
_SECONDS = re.compile(rb" s=([0-5]?\d) ")
_FOREIGN_HEADING = re.compile(rb"\n#(?:#? |#{2,3} \[?\d{4}[-./]\d)")


class Entry(NamedTuple):
    start: int
    end: int
    id: str
    title: str
    date: str | None
    marks: bytes = b""  # empty for a hand-written entry

    @property
    def holds_only_facts(self) -> bool:
        return b" kind=facts " in self.marks


class Worklog:
    def __init__(self, data: bytes, outline: Callable[[bytes], Outline] = outline_of) -> None:
        self.data = data
        ours = list(_our_entries(data))
        added, pieces = _added_by_hand(data, ours)
        adopted, self._adopted_is_newest_first, top = _adopted(data, pieces, outline)
        self.entries = _with_unique_ids(sorted(ours + added + adopted))
        self._adopted_from = ours[-1].end if ours else 0
        self.top = min(top, self.entries[0].start) if self.entries else top

    @property
    def runs_downward(self) -> bool:
        """True if the hand-written part has its newest entry at the bottom."""
        return not self._adopted_is_newest_first

    @cached_property
    def newest_first(self) -> list[Entry]:
        """By date. Ties and undated entries keep their place in the file's own direction."""
        upper = [entry for entry in self.entries if entry.start < self._adopted_from]
        lower = self.entries[len(upper) :]
        oldest_first = (lower if self.runs_downward else lower[::-1]) + upper[::-1]
        keys = _sort_keys([entry.date for entry in oldest_first])
        return [oldest_first[index] for index in sorted(range(len(keys)), key=keys.__getitem__)][::-1]

    @cached_property
    def lines(self) -> dict[int, int]:
        """The line number of each entry, by its offset."""
        starts = [entry.start for entry in self.entries]
        counts = (self.data.count(b"\n", a, b) for a, b in zip([0, *starts], starts, strict=False))
        return {start: lines + 1 for start, lines in zip(starts, accumulate(counts), strict=True)}

    def find(self, typed: str) -> Entry:
        """By number, where 1 is the newest, or by its id or a start of it that no other shares."""
        if re.fullmatch("[0-9]{1,7}", typed):
            found = self.newest_first[int(typed) - 1 : int(typed)]
        else:
            found = [entry for entry in self.newest_first if typed and entry.id.startswith(typed)]
        if len({entry.id for entry in found}) != 1:
            problem = f"several entries start with {typed!r}" if found else f"there is no entry {typed!r}"
            raise HandoffError(problem, "run `handoff log` to see the entries")
        return found[0]

    def entry_at_line(self, line: int) -> Entry | None:
        index = bisect_right(self.entries, line, key=lambda entry: self.lines[entry.start]) - 1
        if index < 0:
            return None
        entry = self.entries[index]
        return entry if line <= self.lines[entry.start] + self.data.count(b"\n", entry.start, entry.end - 1) else None

    def source(self, entry: Entry) -> str:
        text = clean(self.data[entry.start : entry.end].decode(errors="replace")).rstrip()
        return text if entry.marks else text.removesuffix("\n---").rstrip()

    def read(self, entry: Entry) -> Record:
        source = self.source(entry)
        agent, author, branch, _ = parse_byline(source)
        marks = parse_marks(entry.marks.decode(errors="replace"))
        title = markdown.unescape(" x" + clean(entry.title))[2:] if marks else entry.title
        return Record(entry.id, entry.date, title, self.lines[entry.start], agent, author, branch, marks, source)


def read_alone(source: str) -> Record:
    """One of our entries, on its own."""
    log = Worklog(source.encode())
    return log.read(log.entries[0])


def _our_entries(data: bytes) -> Iterator[Entry]:
    found = []
    for hidden in _HIDDEN_LINE.finditer(data):
        # Formatters put a blank line between the heading and the comment.
        line_end = hidden.start()
        while line_end and data[line_end - 1] in b" \r\n":
            line_end -= 1
        start = data.rfind(b"\n", 0, line_end) + 1
        if heading := _HEADING.match(data, start, line_end):
            found.append((start, heading, hidden))
    for index, (start, heading, hidden) in enumerate(found):
        limit = found[index + 1][0] if index + 1 < len(found) else len(data)
        day, clock, zone, title = heading.groups(b"")
        if clock:
            seconds = _SECONDS.search(hidden[1])
            day += b"T" + clock + b":" + (seconds[1].zfill(2) if seconds else b"00") + zone
        end = _entry_end(data, hidden.end(), limit)
        name = title.decode(errors="replace").strip()
        yield Entry(start, end, hidden[2].decode(), name, day.decode() or None, hidden[1])


def _entry_end(data: bytes, start: int, limit: int) -> int:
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
            # An entry is at most a few megabytes; what follows it may be the whole adopted log.
            fenced = markdown.fenced_lines(data[start : min(limit, start + 2**23)].decode("latin-1").split("\n"))
        if not fenced or line not in fenced:
            return counted
    return limit


def _shifted(spans: list[Span], offset: int) -> list[Span]:
    return [(start + offset, end + offset, identity, title, date) for start, end, identity, title, date in spans]


def _placed(spans: list[Span], offset: int) -> list[Entry]:
    return [Entry(*span) for span in _shifted(spans, offset)]


def _added_by_hand(data: bytes, ours: list[Entry]) -> tuple[list[Entry], list[tuple[int, int]]]:
    """Entries written by hand above and between ours, and the stretches that are left to be read."""
    if not ours:
        return [], [(0, len(data))]
    preamble = data[: ours[0].start]
    begin = preamble.find(ENTRIES_MARK)
    added = _placed(sections_of(preamble[max(begin, 0) :], dated_only=begin < 0), max(begin, 0))
    pieces = [(0, added[0].start if added else len(preamble))]
    for upper, lower in pairwise(ours):
        if upper.end < lower.start:
            between = _placed(sections_of(data[upper.end : lower.start], dated_only=False), upper.end)
            added += between
            if not between:
                pieces.append((upper.end, lower.start))
    tail = ours[-1].end
    line_end = data.find(b"\n", tail) + 1 or len(data)
    if data.find(EARLIER_MARK, tail, line_end) >= 0:
        tail = line_end
        tail += len(data[tail : tail + 2]) - len(data[tail : tail + 2].removeprefix(b"\r").removeprefix(b"\n"))
    return added, [*pieces, (tail, len(data))]


def _adopted(
    data: bytes, pieces: list[tuple[int, int]], outline: Callable[[bytes], Outline]
) -> tuple[list[Entry], bool, int]:
    text = b"".join(data[start:end] for start, end in pieces)
    spans, newest_first, top = outline(text)
    if (begin := text.find(ENTRIES_MARK, 0, 8192)) >= 0:
        # A log made from our template says where its entries start and which way they run.
        begin = text.find(b"\n", begin) + 1 or len(text)
        if text.count(b"\n## ", begin - 1) > len(spans) or (spans and spans[0][0] < begin):
            spans = _shifted(sections_of(text[begin:], dated_only=False), begin)
        top = max(top, begin) if spans else len(text)
        top = min(top, spans[0][0]) if spans else top
        dates = [span[4] for span in spans if span[4]]
        newest_first = newest_first or not dates or dates[0] >= dates[-1]
    joints = [0, *accumulate(end - start for start, end in pieces)]

    def place(start: int, end: int) -> tuple[int, int]:
        index = bisect_right(joints, start, hi=len(pieces)) - 1
        shift = pieces[index][0] - joints[index]
        return start + shift, min(end + shift, pieces[index][1])

    entries = [Entry(*place(start, end), identity, title, date) for start, end, identity, title, date in spans]
    return entries, newest_first, place(top, top)[0]


def _with_unique_ids(entries: list[Entry]) -> list[Entry]:
    """Tell identical hand-written entries apart, from the bottom up so that old ids stay."""
    repeats: dict[str, int] = {}
    for index in reversed(range(len(entries))):
        entry = entries[index]
        if not entry.marks:
            repeats[entry.id] = times = repeats.get(entry.id, -1) + 1
            if times:
                entries[index] = entry._replace(id=make_id(f"{entry.id}{times}".encode()))
    return entries


def _sort_keys(oldest_first: list[str | None]) -> list[float]:
    zoned = next((instant(date) for date in reversed(oldest_first) if date and len(date) > 19), None)
    zone = zoned.tzinfo if zoned and isinstance(zoned.tzinfo, timezone) else UTC
    keys = []
    key, day = float("-inf"), ""
    for date in oldest_first:
        moment = instant(date, zone)
        # With no time of day, an entry stays beside its neighbour of the same day.
        if date and moment and (len(date) > 10 or date != day):
            key, day = moment.timestamp(), date[:10]
        keys.append(key)
    return keys
