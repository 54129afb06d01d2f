"""Finds cited code within one file, unchanged or edited. Line numbers here start at 0."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from handoff.facts.anchors import EDGE, Anchor, CodeFile, Twins
from handoff.facts.finding import EDITED, REFORMATTED

_MOST_SCOPES_COMPARED = 200
_MOST_TOPS_TRIED = 20


class ChangedRange(NamedTuple):
    """Where a version of the cited code stands that is not the same."""

    verdict: str
    start: int
    last: int


def find_exact(file: CodeFile, anchor: Anchor, hint: int) -> int | None:
    """Return the line where the cited code starts, unchanged. `hint` is where it started then."""
    if not anchor.twins and file.exact(hint, anchor.length) == anchor.exact and neighbours_kept(file, anchor, hint):
        return hint
    starts = file.occurrences(anchor)
    if not starts:
        return None
    if anchor.twins:
        return _right_twin(file, anchor, anchor.twins, starts, hint)
    best = max(starts, key=lambda start: (neighbours_kept(file, anchor, start), -abs(start - hint)))
    if anchor.length < 3 and not neighbours_kept(file, anchor, best):
        # The same short text has appeared elsewhere, while the cited place was edited.
        gap = between_neighbours(file, anchor, hint)
        if gap and not gap[0] <= best <= gap[1] and anchor.needle in file.text_of(*gap):
            return None
    return best


def neighbours_kept(file: CodeFile, anchor: Anchor, start: int) -> int:
    """Return how many of the two lines that stood around the cited code stand around this place."""
    above, below = file.beside(start, -1), file.beside(start + anchor.length - 1, +1)
    return sum([above == anchor.above, below == anchor.below])


def _right_twin(file: CodeFile, anchor: Anchor, twins: Twins, starts: list[int], hint: int) -> int | None:
    """Pick the cited one of identical ranges: by what is above it, and by what is below while no twin has gone."""
    last = anchor.length - 1
    above = {start for start in starts if file.beside(start, -1, twins.depth_above) == twins.above}
    below = {start for start in starts if file.beside(start + last, +1, twins.depth_below) == twins.below}
    signs = [above & below, above, _in_scope(file, twins, starts)]
    if len(starts) >= twins.total:
        signs += [below, _in_same_turn(file, anchor, twins, starts, hint)]
    return next((fitting.pop() for fitting in signs if len(fitting) == 1), None)


def _in_scope(file: CodeFile, twins: Twins, starts: list[int]) -> set[int]:
    """Return the twins that stand in the cited one's function or class, if that told it from the others."""
    if not twins.scope:
        return set()
    return {start for start in starts[:_MOST_SCOPES_COMPARED] if file.scope(start) == twins.scope}


def _in_same_turn(file: CodeFile, anchor: Anchor, twins: Twins, starts: list[int], hint: int) -> set[int]:
    """Return the twin with the cited one's ordinal, if their number is the same and its place bears that out."""
    if len(starts) != twins.total or not 0 <= twins.ordinal < twins.total:
        return set()
    start = starts[twins.ordinal]
    return {start} if start == hint or neighbours_kept(file, anchor, start) else set()


def edit_in_own_file(file: CodeFile, anchor: Anchor, hint: int) -> ChangedRange | None:
    """Return where an edited version stands: by its text, by its telling lines, or by the lines around it."""
    if reformatted := _reformatted(file, anchor, hint):
        return reformatted
    if guesses := _guessed_starts(file, anchor):
        return _edit_around(file, anchor, _likeliest(guesses, hint))
    gap = between_neighbours(file, anchor, hint)
    if gap is None or gap[0] in file.occurrences(anchor):
        return None
    # The start or the end of a file is a weak neighbour, as every file has one.
    if EDGE in (anchor.above, anchor.below) and anchor.needle not in file.text_of(*gap):
        return None
    return ChangedRange(EDITED, *gap)


def edit_in_other_file(file: CodeFile, anchor: Anchor, hint: int) -> ChangedRange | None:
    """Return where an edited version stands, if most of its telling lines say so."""
    guesses = _guessed_starts(file, anchor)
    if not guesses:
        return None
    if reformatted := _reformatted(file, anchor, hint):
        return reformatted
    start = _likeliest(guesses, hint)
    evidence = len(guesses) + neighbours_kept(file, anchor, start)
    return _edit_around(file, anchor, start) if evidence >= max(2, len(anchor.samples) // 2 + 1) else None


def _reformatted(file: CodeFile, anchor: Anchor, hint: int) -> ChangedRange | None:
    same = set(file.occurrences(anchor))
    edits = [ChangedRange(REFORMATTED, start, last) for start, last in file.loose_matches(anchor) if start not in same]
    return min(edits, key=lambda edit: abs(edit.start - hint), default=None)


def _guessed_starts(file: CodeFile, anchor: Anchor) -> list[int]:
    """Return where the range would start, going by each place where one of its telling lines stands."""
    guesses = []
    for key, offset in anchor.samples:
        numbers = file.by_stem.get(key) or file.by_key.get(key, [])
        guesses += [number - offset for number in numbers[:3]]
    return guesses


def _likeliest(guesses: list[int], hint: int) -> int:
    votes = Counter(guesses)
    return max(min(votes, key=lambda guess: (-votes[guess], abs(guess - hint))), 0)


def _edit_around(file: CodeFile, anchor: Anchor, start: int) -> ChangedRange:
    """Return the lines between the old neighbours if they are at this place, and else as many lines as were cited."""
    gap = between_neighbours(file, anchor, start)
    if gap and gap[0] < start + anchor.length and start <= gap[1]:
        return ChangedRange(EDITED, *gap)
    return ChangedRange(EDITED, start, min(start + anchor.length, len(file.lines)) - 1)


def between_neighbours(file: CodeFile, anchor: Anchor, hint: int) -> tuple[int, int] | None:
    """Return the lines that now stand between those that stood around the range, if they are about as many."""
    tops = [-1] if anchor.above == EDGE else file.by_key.get(anchor.above, [])
    bottoms = [len(file.lines)] if anchor.below == EDGE else file.by_key.get(anchor.below, [])
    most = anchor.length * 2 + 3
    for top in sorted(tops, key=lambda top: abs(top - hint))[:_MOST_TOPS_TRIED]:
        bottom = next((bottom for bottom in bottoms if bottom > top), top)
        filled = (number for number in range(top + 1, bottom) if file.lines[number])
        inner = list(islice(filled, most + 1))
        if 0 < len(inner) <= most:
            return inner[0], inner[-1]
    return None
