"""Conflict markers, as git and Jujutsu write them: finding them, writing them, and reading the sides back out.

Both put a conflict between `<<<<<<<` and `>>>>>>>`, and all the markers of one conflict have the same length.
In between, git has our side, perhaps the base after `|||||||`, and their side after `=======`.
Jujutsu has any number of sides, with a base between each two: a side after `+++++++`, a base after `-------`,
or both as a diff after `%%%%%%%`.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_SHORTEST_OPENING = b"<<<<<<<"
_OPENING = re.compile(rb"(<{7,})(?: [^\n]*|\r?)\n")
_LINE = re.compile(rb"[^\n]*\n")
_FENCE_REACH = 4096


class Sides(NamedTuple):
    base: bytes
    ours: bytes
    theirs: bytes


class Merged(NamedTuple):
    data: bytes
    clean: bool


TextMerge = Callable[[Sides], Merged]  # merges by lines, as git does


class Versions(NamedTuple):
    """A conflicted file, whole, as each side has it. Between each two sides there is a base."""

    sides: list[bytes]
    bases: list[bytes]

    @property
    def ours(self) -> bytes:
        return self.sides[0]


class _ConflictLine(NamedTuple):
    """A line of a conflict, with the numbers of the side and of the base that have it. A marker has neither."""

    text: bytes
    side: int | None = None
    base: int | None = None


class _Conflict(NamedTuple):
    start: int
    end: int
    marker_length: int
    lines: list[_ConflictLine]  # the two outer markers included
    side_count: int


def conflict_line(data: bytes) -> int:
    """Return the line of the first conflict, or 0. A conflict quoted in a code fence is not one."""
    for conflict in _scan(data):
        if not _is_quoted(data, conflict):
            return data.count(b"\n", 0, conflict.start) + 1
    return 0


def conflict_warning(name: str, line: int) -> str:
    return f"{name} has conflict markers at line {line}; run `handoff resolve`"


def marked(ours: bytes, theirs: bytes) -> bytes:
    """Return two texts between git's markers."""
    first, second = (side.rstrip() + b"\n" if side.strip() else b"" for side in (ours, theirs))
    return b"<<<<<<< ours\n" + first + b"=======\n" + second + b">>>>>>> theirs\n"


def sides_of(data: bytes) -> Versions:
    """Return every version of a conflicted file. Where the markers give no base, it has only what the sides share."""
    conflicts = _conflicts(data)
    side_count = max((conflict.side_count for conflict in conflicts), default=2)
    sides, bases = [], []
    for number in range(side_count):
        texts = [_text(conflict, [line for line in conflict.lines if line.side == number]) for conflict in conflicts]
        sides.append(_replaced(data, conflicts, texts))
    for number in range(side_count - 1):
        texts = [_text(conflict, [line for line in conflict.lines if line.base == number]) for conflict in conflicts]
        bases.append(_replaced(data, conflicts, texts))
    return Versions(sides, bases)


def our_side_in_place(data: bytes) -> bytes:
    """Return a file with the markers and the other sides blanked out, so that every line keeps its number."""
    conflicts = _conflicts(data)
    texts = [b"".join(line.text if line.side == 0 else b"\n" for line in conflict.lines) for conflict in conflicts]
    return _replaced(data, conflicts, texts) if conflicts else data


def _text(conflict: _Conflict, lines: list[_ConflictLine]) -> bytes:
    text = b"".join(line.text for line in lines)
    if conflict.lines[-1].text.endswith(b"\n"):
        return text
    # If a side has no final newline, Jujutsu adds one to every side and leaves it off the closing marker.
    return re.sub(rb"\r?\n\Z", b"", text)


def _replaced(data: bytes, conflicts: list[_Conflict], texts: list[bytes]) -> bytes:
    parts = []
    position = 0
    for conflict, text in zip(conflicts, texts, strict=True):
        parts += [data[position : conflict.start], text]
        position = conflict.end
    return b"".join([*parts, data[position:]])


def _conflicts(data: bytes) -> list[_Conflict]:
    """Return the conflicts to mend. One in a code fence counts if its markers are like those of a real one."""
    found = list(_scan(data))
    real_lengths = {conflict.marker_length for conflict in found if not _is_quoted(data, conflict)}
    return [conflict for conflict in found if conflict.marker_length in real_lengths]


def _is_quoted(data: bytes, conflict: _Conflict) -> bool:
    section = max(data.rfind(b"\n## ", 0, conflict.start), conflict.start - _FENCE_REACH, 0)
    is_in_fence = data.count(b"\n```", section, conflict.start) % 2 == 1
    fence_closes = b"\n```" in data[conflict.end - 1 : conflict.end + _FENCE_REACH]
    holds_structure = any(line.text.startswith((b"```", b"## ")) for line in conflict.lines)
    return is_in_fence and fence_closes and not holds_structure


def _scan(data: bytes) -> Iterator[_Conflict]:
    """Yield everything that has the form of a conflict."""
    unclosed_lengths: set[int] = set()  # so that a file full of openings is searched only once
    position = 0
    while (start := data.find(_SHORTEST_OPENING, position)) >= 0:
        position = data.find(b"\n", start) + 1 or len(data)
        starts_line = start == 0 or data[start - 1] == ord("\n")
        opening = _OPENING.match(data, start) if starts_line else None
        if opening is None or len(opening[1]) in unclosed_lengths:
            continue
        length = len(opening[1])
        closing = re.compile(rb"\n(>{%d}(?!>)[^\n]*\n?)" % length).search(data, opening.end() - 1)
        if closing is None:
            unclosed_lengths.add(length)
            continue
        position = closing.end()
        inner, side_count = _read_between(_LINE.findall(data, opening.end(), closing.start(1)), length)
        if side_count > 1:
            yield _Conflict(
                start, closing.end(), length, [_ConflictLine(opening[0]), *inner, _ConflictLine(closing[1])], side_count
            )


def _read_between(lines: list[bytes], marker_length: int) -> tuple[list[_ConflictLine], int]:
    """Return whose each line between the outer markers is, and how many sides there are."""
    markers = [_marker_of(line, marker_length) for line in lines]
    opens_like_jujutsu = markers[:1] in ([b"+"], [b"%"])
    if b"=" in markers and not opens_like_jujutsu:
        return _git_lines(lines, markers), 2
    return _jujutsu_lines(lines, markers), markers.count(b"+") + markers.count(b"%")


def _marker_of(line: bytes, length: int) -> bytes:
    """Return the character that a marker line repeats, or nothing for any other line."""
    character = line[:1]
    if character not in b"|=+-%\\" or not line.startswith(character * length):
        return b""
    label = line[length:].rstrip()
    # Git gives `=======` no label.
    has_label = label.startswith(b" ") and character != b"="
    return character if has_label or not label else b""


def _git_lines(lines: list[bytes], markers: list[bytes]) -> list[_ConflictLine]:
    middle = markers.index(b"=")
    end_of_ours = markers.index(b"|") if b"|" in markers[:middle] else middle
    found = []
    for number, text in enumerate(lines):
        if number in (end_of_ours, middle):
            found.append(_ConflictLine(text))
        elif number < end_of_ours:
            found.append(_ConflictLine(text, side=0))
        elif number < middle:
            found.append(_ConflictLine(text, base=0))
        else:
            found.append(_ConflictLine(text, side=1))
    return found


def _jujutsu_lines(lines: list[bytes], markers: list[bytes]) -> list[_ConflictLine]:
    found = []
    section = b""
    side = base = -1
    for text, marker in zip(lines, markers, strict=True):
        if marker in (b"+", b"-", b"%"):
            section = marker
            if marker != b"-":
                side += 1
            if marker != b"+":
                base += 1
            found.append(_ConflictLine(text))
        elif section == b"%" and marker == b"\\":  # the second line of a diff's label
            found.append(_ConflictLine(text))
        elif section == b"%":
            found.append(_diff_line(text, side, base))
        elif section == b"-":
            found.append(_ConflictLine(text, base=base))
        else:
            # A line that someone typed above the first section stays, on our side.
            found.append(_ConflictLine(text, side=max(side, 0)))
    return found


def _diff_line(text: bytes, side: int, base: int) -> _ConflictLine:
    if text.startswith(b"+"):
        return _ConflictLine(text[1:], side=side)
    if text.startswith(b"-"):
        return _ConflictLine(text[1:], base=base)
    # An editor may have trimmed the space that stands before an empty line.
    if text.startswith(b" ") or not text.strip():
        return _ConflictLine(text.removeprefix(b" "), side=side, base=base)
    return _ConflictLine(text, side=side)  # typed by hand
