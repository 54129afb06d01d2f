"""Line search over the log, a megabyte at a time."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from handoff.documents.markdown import HIDDEN
from handoff.search.filters import Filter
from handoff.search.pattern import compile_patterns, needed_words
from handoff.workspace.repository import Workspace

if TYPE_CHECKING:
    from handoff.documents.worklog import Worklog

_CHUNK = 1 << 20
# The first bytes of combining accents, of Hangul jamo and of kana's voicing marks.
_MAY_BE_DECOMPOSED = (b"\xcc", b"\xcd", b"\xe1", b"\xe3")


class Query(NamedTuple):
    patterns: list[str]
    fixed: bool = False
    ignore_case: bool = False
    whole_words: bool = False
    invert: bool = False
    most: int | None = None
    filter: Filter = Filter()


class Row(NamedTuple):
    number: int
    text: str
    is_match: bool
    after_gap: bool  # grep prints `--` here


class Lines:
    """The log's visible lines. Only the stretch in use is ever decoded."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._starts, self._firsts = [0], [1]
        while self._starts[-1] < len(data):
            start = self._starts[-1]
            self._starts.append(data.find(b"\n", start + _CHUNK) + 1 or len(data))
            self._firsts.append(self._firsts[-1] + data.count(b"\n", start, self._starts[-1]))
        self.total = self._firsts[-1] - (not data or data.endswith(b"\n"))
        self._loaded: tuple[int, list[bytes]] = (-1, [])
        self.seen: dict[int, str] = {}  # lines that need not be found again

    def _chunk(self, index: int) -> bytes:
        return self._data[self._starts[index] : self._starts[index + 1]].removesuffix(b"\n")

    def holding(self, words: list[str], ignore_case: bool) -> Iterator[tuple[int, bytes]]:
        """The lines that may hold one of the words. Bytes are searched many times faster than text is matched."""
        is_ascii = all(word.isascii() for word in words)
        # Bytes only fold the case of ASCII letters.
        is_usable = all(words) and not (ignore_case and any(c.lower() != c.upper() for c in "".join(words) if c > "~"))
        needles = [word.encode().lower() if ignore_case else word.encode() for word in words]
        for index, first in enumerate(self._firsts[:-1]):
            chunk = self._chunk(index)
            if is_usable and (is_ascii or not any(byte in chunk for byte in _MAY_BE_DECOMPOSED)):
                yield from _lines_at(chunk, _line_starts(chunk.lower() if ignore_case else chunk, needles), first)
            else:
                yield from enumerate(chunk.split(b"\n"), first)

    def text_of(self, number: int) -> str | None:
        if number in self.seen:
            return self.seen[number]
        index = bisect_right(self._firsts, number, hi=len(self._firsts) - 1) - 1
        if self._loaded[0] != index:
            self._loaded = (index, self._chunk(index).split(b"\n"))
        return _visible(self._loaded[1][number - self._firsts[index]])

    def rows(self, hits: list[int], before: int, after: int) -> Iterator[Row]:
        """The hits with their context. Hidden lines count as context, but are not given."""
        selected, printed = set(hits), 0
        for hit in hits:
            first = max(hit - before, printed + 1)
            after_gap = printed > 0 and first > printed + 1
            printed = max(printed, min(hit + after, self.total))
            for number in range(first, printed + 1):
                if (text := self.text_of(number)) is not None:
                    yield Row(number, text, number in selected, after_gap)
                    after_gap = False


class Search:
    def __init__(self, workspace: Workspace, query: Query) -> None:
        self._workspace, self._query = workspace, query
        self.patterns = compile_patterns(query.patterns, query.fixed, query.ignore_case, query.whole_words)
        self.data = workspace.read_log().data
        self.lines = Lines(self.data)
        most = query.most if query.most is None or query.most >= 0 else None
        self.hits = list(islice(self._selected(query.ignore_case), most))

    @cached_property
    def log(self) -> "Worklog":
        return self._workspace.parse_log(self.data)

    def _matching(self, ignore_case: bool) -> Iterator[int]:
        query = self._query
        patterns = compile_patterns(query.patterns, query.fixed, ignore_case, query.whole_words)
        words = [""] if query.invert else needed_words(query.patterns, query.fixed)
        for number, raw in self.lines.holding(words, ignore_case):
            if (line := _visible(raw)) is None:
                continue
            composed = line if line.isascii() else unicodedata.normalize("NFC", line)
            if any(pattern.search(composed) for pattern in patterns) != query.invert:
                self.lines.seen[number] = line
                yield number

    def _selected(self, ignore_case: bool) -> Iterator[int]:
        numbers = self._matching(ignore_case)
        if not self._query.filter:
            yield from numbers
            return
        for entry, group in groupby(numbers, key=self.log.entry_at_line):
            record = entry and self.log.read(entry)
            if record and self._query.filter.admits(record.date, record.agent, record.branch):
                yield from group

    def as_grep_prints(self, name: str, before: int | None = None, after: int | None = None) -> Iterator[str]:
        for row in self.lines.rows(self.hits, before or 0, after or 0):
            if row.after_gap and (before, after) != (None, None):
                yield "--"
            mark = ":" if row.is_match else "-"
            yield f"{name}{mark}{row.number}{mark}{row.text}"

    def hint(self) -> str:
        """Why a search may have found nothing."""
        query = self._query
        if not query.fixed and any(r"\|" in pattern for pattern in query.patterns):
            return r"no match; patterns are extended, so write a|b for either, as \| is a plain bar"
        if query.ignore_case or query.invert or query.most == 0:
            return ""
        return "no match, but -i would find one" if next(self._selected(ignore_case=True), None) else ""


def _visible(raw: bytes) -> str | None:
    """None for a line that is one of our comments."""
    line = raw.decode().removesuffix("\r")
    if "<!-- handoff" not in line:
        return line
    return None if HIDDEN.match(line) else HIDDEN.sub("", line)


def _line_starts(chunk: bytes, needles: list[bytes]) -> list[int]:
    starts = set()
    for needle in needles:
        end = 0
        while (at := chunk.find(needle, end)) >= 0:
            starts.add(chunk.rfind(b"\n", 0, at) + 1)
            end = chunk.find(b"\n", at) + 1 or len(chunk)
    return sorted(starts)


def _lines_at(chunk: bytes, starts: list[int], number: int) -> Iterator[tuple[int, bytes]]:
    counted = 0
    for start in starts:
        number, counted = number + chunk.count(b"\n", counted, start), start
        end = chunk.find(b"\n", start)
        yield number, chunk[start : end if end >= 0 else None]
