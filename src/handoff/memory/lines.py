"""The log line by line, a piece at a time."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from handoff.formats.metadata import ANY_MARK, HIDDEN
from handoff.text import secrets

_CHUNK = 1 << 16
# The first bytes of combining accents, of Hangul jamo and of kana's voicing marks.
_MAY_BE_DECOMPOSED = (b"\xcc", b"\xcd", b"\xe1", b"\xe3")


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
        """Yield the lines that may hold one of the words. Bytes are searched many times faster than text."""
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
        return visible(self._loaded[1][number - self._firsts[index]])

    def rows(self, hits: list[int], before: int, after: int) -> Iterator[Row]:
        """Yield the hits with their context. Hidden lines count as context, but are not given."""
        selected, printed = set(hits), 0
        for hit in hits:
            first = max(hit - before, printed + 1)
            after_gap = printed > 0 and first > printed + 1
            printed = max(printed, min(hit + after, self.total))
            for number in range(first, printed + 1):
                if (text := self.text_of(number)) is not None:
                    yield Row(number, text, number in selected, after_gap=after_gap)
                    after_gap = False


def visible(raw: bytes) -> str | None:
    """Return a line without our comments, or None if it is nothing else."""
    line = raw.decode().removesuffix("\r")
    if ANY_MARK not in line:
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


def lines_with_secrets(data: bytes) -> list[int]:
    lines: dict[int, None] = {}
    position, line = 0, 1
    while position < len(data):
        end = data.find(b"\n\n", position + _CHUNK) + 1 or len(data)
        text, counted = data[position:end].decode(), 0
        for start, _ in secrets.find_secrets(text):
            line += text.count("\n", counted, start)
            lines[line], counted = None, start
        line += text.count("\n", counted)
        position = end
    return list(lines)
