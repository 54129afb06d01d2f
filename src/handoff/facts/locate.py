"""Finds cited code again: unchanged in its file, unchanged in another, edited, or not at all."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from posixpath import basename
from typing import NamedTuple

from handoff.facts.anchors import MANY_COPIES, Anchor, CodeFile, decode_anchor, needles_in
from handoff.facts.finding import EDITED, GONE, INTACT, UNCHECKED, Finding
from handoff.facts.in_file import (
    ChangedRange,
    between_neighbours,
    edit_in_other_file,
    edit_in_own_file,
    find_exact,
    neighbours_kept,
)
from handoff.facts.trees import Tree
from handoff.formats.fact_line import Cited
from handoff.text.secrets import redact
from handoff.text.strings import clean, clip

_MOST_FILES_TRIED = 300  # for each needle
# Less text than this could stand anywhere by chance.
_TELLING_SIZE = 24
_SHOWN_LINES = 12


class _Move(NamedTuple):
    """Where the cited code stands, unchanged, in another file."""

    neighbours: int  # how many of the two lines around it came along
    path: str
    start: int


class _Missing(NamedTuple):
    """A citation whose code is no longer in its file as it was."""

    cited: Cited
    anchor: Anchor
    edit: ChangedRange | None  # in its own file


class _OtherFile(NamedTuple):
    path: str
    file: CodeFile
    needles: set[str]
    spent: set[str]  # those of its needles that enough files before it had

    def may_have_taken(self, item: _Missing) -> bool:
        """Return whether the code may have moved here. It has not, to a file that held a copy all along."""
        cited, anchor, _ = item
        if self.path == cited.path or anchor.needle not in self.needles or anchor.had_copy_in(self.path):
            return False
        return anchor.needle not in self.spent or basename(self.path) == basename(cited.path)


def locate_all(tree: Tree, citations: list[Cited]) -> list[Finding]:
    """Return where each citation's code is now. Other files are searched, in one pass, for what left its own."""
    tree.prepare([cited.path for cited in citations])
    findings: dict[Cited, Finding] = {}
    missing: list[_Missing] = []
    for cited in dict.fromkeys(citations):
        anchor, file = decode_anchor(cited.anchor), tree.file(cited.path)
        if anchor is None:
            findings[cited] = Finding(EDITED, cited)
        elif tree.is_unreadable(cited.path):
            findings[cited] = Finding(UNCHECKED, cited)
        elif file is None:
            missing.append(_Missing(cited, anchor, None))
        elif (start := find_exact(file, anchor, cited.start - 1)) is not None:
            findings[cited] = _intact(cited.path, anchor, start)
        else:
            missing.append(_Missing(cited, anchor, edit_in_own_file(file, anchor, cited.start - 1)))
    leads = _leads(tree, missing)
    for item in missing:
        findings[item.cited] = _what_became_of(tree, item, leads[item.cited])
    return [findings[cited] for cited in citations]


def _intact(path: str, anchor: Anchor, start: int) -> Finding:
    return Finding(INTACT, Cited(path, start + 1, start + anchor.length))


def _leads(tree: Tree, missing: list[_Missing]) -> dict[Cited, dict[str, CodeFile]]:
    """Return the other files that each citation's code may have moved to: they have its needle and one of its lines.

    Each file is looked at once, and its lines lead to the citations. So the time grows with their sum.
    """
    by_first_line: dict[str, list[_Missing]] = defaultdict(list)
    by_sample: dict[str, list[_Missing]] = defaultdict(list)
    for item in missing:
        by_first_line[item.anchor.first].append(item)
        if item.edit is None:  # or else an edited version in another file would not count
            for key, _ in item.anchor.samples:
                by_sample[key].append(item)

    leads: dict[Cited, dict[str, CodeFile]] = defaultdict(dict)
    for other in _files_with_needles(tree, missing):
        seekers = [by_first_line[key] for key in by_first_line.keys() & other.file.by_key.keys()]
        if by_sample:
            seekers += [by_sample[key] for key in by_sample.keys() & {*other.file.by_key, *other.file.by_stem}]
        for item in chain(*seekers):
            if other.may_have_taken(item):
                leads[item.cited][other.path] = other.file
    return leads


def _files_with_needles(tree: Tree, missing: list[_Missing]) -> Iterator[_OtherFile]:
    """Yield the files that are worth indexing: the first ones with each needle, and those named like a cited file."""
    wanted = {item.anchor.needle for item in missing}
    names = {basename(item.cited.path) for item in missing}
    vanished = {item.cited.path for item in missing if tree.file(item.cited.path) is None}
    times_seen: Counter[str] = Counter()
    for path in tree.holding(wanted, set(filter(tree.may_read, vanished))):
        file = tree.file(path)
        if file is None:
            continue
        needles = wanted & needles_in(file.text)
        times_seen.update(needles)
        spent = {needle for needle in needles if times_seen[needle] > _MOST_FILES_TRIED}
        if needles - spent or (needles and basename(path) in names):
            yield _OtherFile(path, file, needles, spent)


def _what_became_of(tree: Tree, item: _Missing, leads: dict[str, CodeFile]) -> Finding:
    """Return the first that holds: it has moved, it was edited in place, it has moved and was edited, it is gone."""
    cited, anchor, edit = item
    own = tree.file(cited.path)
    namesakes_first = sorted(leads, key=lambda path: basename(path) != basename(cited.path))
    others = {path: leads[path] for path in namesakes_first}
    if move := _best_move(item, own, others):
        return _intact(move.path, anchor, move.start)
    if own and edit:
        return _changed(cited.path, own, anchor, edit)
    for path, file in others.items():
        if edit := edit_in_other_file(file, anchor, cited.start - 1):
            return _changed(path, file, anchor, edit)
    return Finding(GONE, cited)


def _best_move(item: _Missing, own: CodeFile | None, others: dict[str, CodeFile]) -> _Move | None:
    cited, anchor, edit = item
    hint = cited.start - 1
    moves = []
    for path, file in others.items():
        if (start := find_exact(file, anchor, hint)) is not None:
            moves.append(_Move(neighbours_kept(file, anchor, start), path, start))
    fewest = _neighbours_needed(anchor, has_rivals=edit is not None or len(moves) > 1)
    # Where the same surroundings now hold an edited version here and the old one there, that file is a backup.
    most = 1 if own and edit and between_neighbours(own, anchor, hint) else 2
    fitting = [move for move in moves if fewest <= move.neighbours <= most]
    return max(fitting, key=lambda move: move.neighbours, default=None)


def _neighbours_needed(anchor: Anchor, has_rivals: bool) -> int:
    """Common text has moved only if its surroundings have too, or if nothing else can be meant."""
    if anchor.copies == MANY_COPIES:
        return 2
    if anchor.twins or (anchor.size < _TELLING_SIZE and has_rivals):
        return 1
    return 0


def _changed(path: str, file: CodeFile, anchor: Anchor, edit: ChangedRange) -> Finding:
    verdict, start, last = edit
    if path.endswith((".py", ".pyi", ".yml", ".yaml")) and file.nesting(start, last + 1 - start) != anchor.nesting:
        verdict = EDITED  # here indentation is meaning
    return Finding(verdict, Cited(path, start + 1, last + 1), shown_code(file.lines[start : last + 1]))


def shown_code(lines: list[str]) -> str:
    """Return code as it may be printed and cached: short, and without credentials or control characters."""
    safe = redact(clean("\n".join(line[:4000] for line in lines[:_SHOWN_LINES])))
    shown = [clip(line, 200) for line in safe.split("\n")]
    if len(lines) > _SHOWN_LINES:
        shown.append("…")
    return "\n".join(shown)
