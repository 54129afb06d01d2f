"""How cited code is known again by its content, with no history and no local state."""

import math
import re
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32

from handoff.text.ids import base32, digest
from handoff.text.secrets import REDACTED, redact

_MOST_SAMPLES = 4
_DEEPEST_CONTEXT = 40
_OPENING = 12  # characters of a range without its layout, which pick the places where it may stand reformatted
_NEEDLE_LENGTH = 16
_WORD = re.compile(r"[A-Za-z_]{3,}")
# What formatters add, remove and swap.
_LAYOUT = str.maketrans("", "", " \t,;()'\"\\")
EDGE = ""  # the key of the start or end of a file
MANY_COPIES = "*"


@lru_cache(maxsize=4096)
def line_key(line: str) -> str:
    """Short, so different lines can share one. A key only ever picks candidates."""
    return base32(crc32(line.encode()), 4)


def copy_key(path: str) -> str:
    return digest(path, 3)


def needles_in(text: str) -> set[str]:
    """Return every needle that a range of this text could have. That of a range without a word is empty."""
    return {"", *(word[:_NEEDLE_LENGTH] for word in set(_WORD.findall(text)))}


def _stem(line: str) -> str:
    """Return what names a line: `TIMEOUT` of `TIMEOUT = 30`, or `def pay` of `def pay(order):`."""
    return re.split(r"\s*[=(:{]", line, maxsplit=1)[0]


class _Bare(NamedTuple):
    """A file without its layout."""

    text: str
    offsets: list[int]  # where each line starts, and where the last one ends
    line_ending_at: dict[int, int]


class CodeFile:
    """A file's lines, indexed. Line numbers here start at 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._by_opening: dict[int, dict[str, list[int]]] = {}  # for each length of an opening

    @cached_property
    def lines(self) -> list[str]:
        return [line.rstrip() for line in self.text.removesuffix("\n").split("\n")]

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        return self._index([line.strip() for line in self.lines])

    @cached_property
    def by_stem(self) -> dict[str, list[int]]:
        return self._index([_stem(line.strip()) for line in self.lines])

    @staticmethod
    def _index(lines: list[str]) -> dict[str, list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            if line:
                places[line_key(line)].append(number)
        return dict(places)

    @cached_property
    def _bare(self) -> _Bare:
        lines = [line.translate(_LAYOUT) for line in self.lines]
        offsets = [0, *accumulate(map(len, lines))]
        return _Bare(
            "".join(lines), offsets, {offsets[number + 1]: number for number, line in enumerate(lines) if line}
        )

    def text_of(self, start: int, last: int) -> str:
        return "\n".join(self.lines[start : last + 1])

    def exact(self, start: int, length: int) -> str:
        """Return the hash of a range. Indentation counts only within it, so code moved into a class is unchanged."""
        lines = self.lines[start : start + length]
        margin = min((len(line) - len(line.lstrip()) for line in lines if line), default=0)
        return digest("\n".join(line[margin:] for line in lines), 7)

    def loose(self, start: int, length: int) -> str:
        """Return the key of a range without its layout: that of its opening, its hash, and its size."""
        text, offsets, _ = self._bare
        bare = text[offsets[start] : offsets[start + length]]
        return f"{line_key(bare[:_OPENING])}{digest(bare, 4)}{len(bare)}"

    def loose_matches(self, anchor: "Anchor") -> list[tuple[int, int]]:
        """Return the first and last line of each range that differs from the anchor's in layout at most."""
        _, offsets, line_ending_at = self._bare
        matches = []
        for start in self._openings(min(anchor.size, _OPENING)).get(anchor.opening, []):
            last = line_ending_at.get(offsets[start] + anchor.size)
            if last is not None and self.loose(start, last + 1 - start) == anchor.loose:
                matches.append((start, last))
        return matches

    def _openings(self, length: int) -> dict[str, list[int]]:
        """Return the lines by the key of the characters that start there, layout aside."""
        if length not in self._by_opening:
            text, offsets, _ = self._bare
            openings = [text[start : start + length] if end > start else "" for start, end in pairwise(offsets)]
            self._by_opening[length] = self._index(openings)
        return self._by_opening[length]

    def nesting(self, start: int, length: int) -> str:
        """Return the key of how statements step in and out, whatever the width of a step."""
        depths = []
        brackets = 0
        for line in filter(None, self.lines[start : start + length]):
            if brackets <= 0:
                depths.append(len(line) - len(line.lstrip()))
            brackets += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        levels = sorted(set(depths))
        return digest(repr([levels.index(depth) for depth in depths]), 2)

    def beside(self, number: int, step: int, depth: int = 1) -> str:
        """Return the key of the `depth` lines that are not blank above (-1) or below (+1) a line."""
        found: list[str] = []
        number += step
        while 0 <= number < len(self.lines) and len(found) < depth:
            if self.lines[number]:
                found.append(self.lines[number].strip())
            number += step
        return line_key("\n".join(found)) if found else EDGE

    def scope(self, number: int) -> str:
        """Return the key of the blocks that a line stands in, by their names: its function and class, say."""
        names = []
        depth = len(self.lines[number]) - len(self.lines[number].lstrip())
        for line in reversed(self.lines[:number]):
            content = line.lstrip()
            if content[:1].isalpha() and len(line) - len(content) < depth:
                depth = len(line) - len(content)
                names.append(_stem(content))
                if not depth:
                    break
        return line_key("\n".join(names)) if names else EDGE

    def occurrences(self, anchor: "Anchor") -> list[int]:
        """Return each line where the anchor's text starts, unchanged."""
        return [
            start for start in self.by_key.get(anchor.first, []) if self.exact(start, anchor.length) == anchor.exact
        ]


class Twins(NamedTuple):
    """What tells a range from others in its file that have the same text."""

    total: int
    ordinal: int
    depth_above: int
    above: str
    depth_below: int
    below: str
    scope: str  # empty unless no other twin has the same


class Anchor(NamedTuple):
    length: int
    first: str
    exact: str
    loose: str
    nesting: str
    above: str
    below: str
    samples: tuple[tuple[str, int], ...]  # keys of telling lines, with their place in the range
    needle: str  # a word of the range, to find other files that may hold it
    copies: str = ""  # keys of the other files that held the same text, or `MANY_COPIES`
    twins: Twins | None = None

    @property
    def opening(self) -> str:
        return self.loose[:4]

    @property
    def size(self) -> int:
        """In characters, layout aside."""
        return int(self.loose[8:])

    def had_copy_in(self, path: str) -> bool:
        keys = [self.copies[at : at + 3] for at in range(0, len(self.copies), 3)]
        return copy_key(path) in keys

    def encode(self) -> str:
        samples = "-".join(f"{key}{offset}" for key, offset in self.samples)
        fields = (*self[:7], samples, self.needle, self.copies, *(self.twins or ()))
        return ".".join(map(str, fields)).rstrip(".")


def decode_anchor(text: str) -> Anchor | None:
    """Return the anchor that a text encodes, or None if it has been damaged."""
    # Empty fields at the end are not written.
    fields = text.split(".")
    fields += [""] * (10 - len(fields))
    length, first, exact, loose, nesting, above, below, samples, needle, copies, *twins = fields
    try:
        anchor = Anchor(
            length=int(length),
            first=first,
            exact=exact,
            loose=loose,
            nesting=nesting,
            above=above,
            below=below,
            samples=tuple((sample[:4], int(sample[4:])) for sample in samples.split("-") if sample),
            needle=needle,
            copies=copies,
            twins=_decode_twins(twins) if twins else None,
        )
        is_sound = anchor.length > 0 and anchor.size >= 0 and re.fullmatch("[A-Za-z_]*", needle) is not None
    except ValueError:
        return None
    return anchor if is_sound else None


def _decode_twins(fields: list[str]) -> Twins:
    padding = [""] * (len(Twins._fields) - len(fields))
    total, ordinal, depth_above, above, depth_below, below, scope = fields + padding
    return Twins(int(total), int(ordinal), int(depth_above), above, int(depth_below), below, scope)


def make_anchor(file: CodeFile, start: int, length: int) -> Anchor:
    """Return the anchor of a range, which must begin and end on lines that are not blank."""
    last = start + length - 1
    words = _WORD.findall(redact(file.text_of(start, last)).replace(REDACTED, ""))
    anchor = Anchor(
        length=length,
        first=line_key(file.lines[start].strip()),
        exact=file.exact(start, length),
        loose=file.loose(start, length),
        nesting=file.nesting(start, length),
        above=file.beside(start, -1),
        below=file.beside(last, +1),
        samples=_samples(file, start, length),
        needle=max(words, key=len, default="")[:_NEEDLE_LENGTH],
    )
    others = [other for other in file.occurrences(anchor) if other != start]
    return anchor._replace(twins=_twins(file, start, length, others)) if others else anchor


def _samples(file: CodeFile, start: int, length: int) -> tuple[tuple[str, int], ...]:
    """Return lines that occur nowhere else in the file. A stem is better still, as it outlives a new value."""
    found = []
    for offset, line in enumerate(line.strip() for line in file.lines[start : start + length]):
        for text, index in ((_stem(line), file.by_stem), (line, file.by_key)):
            is_telling = re.search(r"\w", text) and text not in ("else", "try", "return", "pass", "end")
            if is_telling and len(index[line_key(text)]) == 1:
                found.append((line_key(text), offset))
                break
    step = max(math.ceil(len(found) / _MOST_SAMPLES), 1)
    return tuple(found[::step])


def _twins(file: CodeFile, start: int, length: int, others: list[int]) -> Twins:
    def telling_context(shift: int, step: int) -> tuple[int, str]:
        alike = others
        for depth in range(1, _DEEPEST_CONTEXT + 1):
            own = file.beside(start + shift, step, depth)
            alike = [other for other in alike if file.beside(other + shift, step, depth) == own]
            if not alike:
                break
        return depth, own

    scope = file.scope(start)
    is_alone = len(others) < 200 and all(file.scope(other) != scope for other in others)
    depth_above, above = telling_context(0, -1)
    depth_below, below = telling_context(length - 1, +1)
    return Twins(
        total=len(others) + 1,
        ordinal=sum(other < start for other in others),
        depth_above=depth_above,
        above=above,
        depth_below=depth_below,
        below=below,
        scope=scope if is_alone else "",
    )
