"""Line search over the log, a megabyte at a time."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from handoff.search.filters import Filter
from handoff.search.pattern import compile_patterns
from handoff.workspace.repository import Workspace

if TYPE_CHECKING:
    from handoff.documents.worklog import Worklog

_CHUNK = 1 << 20
_HIDDEN = "\0"  # stands for a line that is one of our comments
_COMMENT = re.compile(r"<!-- handoff[ :][^<>\n]*-->[ \t]*$", re.MULTILINE)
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
        self._loaded: tuple[int, list[str]] = (-1, [])

    def _text(self, index: int, composed: bool) -> str:
        raw = self._data[self._starts[index] : self._starts[index + 1]]
        text = (raw.replace(b"\r\n", b"\n") if b"\r" in raw else raw).removesuffix(b"\n").decode()
        if composed and any(byte in raw for byte in _MAY_BE_DECOMPOSED):
            text = unicodedata.normalize("NFC", text)
        return _COMMENT.sub(_HIDDEN, text).replace(" " + _HIDDEN, "")

    def matching(self, patterns: list[re.Pattern[str]], invert: bool = False) -> Iterator[int]:
        for index, first in enumerate(self._firsts[:-1]):
            text = self._text(index, composed=True)
            hits = {line for pattern in patterns for line in _matching_lines(text, pattern)}
            if invert:
                hits = {n for n, line in enumerate(text.split("\n")) if n not in hits and line != _HIDDEN}
            yield from (first + line for line in sorted(hits))

    def text_of(self, number: int) -> str | None:
        """None for a hidden line."""
        index = bisect_right(self._firsts, number, hi=len(self._firsts) - 1) - 1
        if self._loaded[0] != index:
            self._loaded = (index, self._text(index, composed=False).split("\n"))
        line = self._loaded[1][number - self._firsts[index]]
        return None if line == _HIDDEN else line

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
        self.hits = list(islice(self._selected(self.patterns), most))

    @cached_property
    def log(self) -> "Worklog":
        return self._workspace.parse_log(self.data)

    def _selected(self, patterns: list[re.Pattern[str]]) -> Iterator[int]:
        numbers = self.lines.matching(patterns, self._query.invert)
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
        relaxed = compile_patterns(query.patterns, query.fixed, True, query.whole_words)
        return "no match, but -i would find one" if next(self._selected(relaxed), None) else ""


def _matching_lines(text: str, pattern: re.Pattern[str]) -> Iterator[int]:
    position = line = 0
    while position <= len(text) and (found := pattern.search(text, position)):
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", found.start())
        end = len(text) if end < 0 else end
        line += text.count("\n", position, start)
        if text[start:end] != _HIDDEN:
            yield line
        position, line = end + 1, line + 1
