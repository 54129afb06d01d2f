"""Turns a place that someone names into a citation, or refuses it."""

import os
import re
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from handoff.errors import HandoffError
from handoff.facts.anchors import MANY_COPIES, Anchor, CodeFile, copy_key, make_anchor
from handoff.facts.trees import Tree
from handoff.formats.fact_line import Cited, parse_place
from handoff.memory.layout import memory_files
from handoff.memory.memory import Memory
from handoff.repo.repo import Repo

MOST_CITATIONS = 20
_MOST_COPIES = 6
_MOST_FILES_COMPARED = 2000
_IN_TEXT = r"`([^`\s][^`]{0,300}?(?::|#)L?\d{1,9}(?:[-–]L?\d{1,9})?)`"
_BARE = r"`[^`]*`|(?<![\w./@:-])(?P<path>[\w./@+-]{1,200})(?::|#L)\d{1,9}(?:[-–]L?\d{1,9})?(?![A-Za-z0-9:]|\.\d)"


class Citer:
    def __init__(self, memory: Memory, tree: Tree) -> None:
        self._memory = memory
        self._tree = tree
        self._files_with: dict[str, list[str]] = {}  # by an anchor's needle, the files that may hold it
        self._anchored = cache(partial(_anchored, memory, tree))

    def prepare(self, places: list[str]) -> None:
        """Ask git once for what many citations need, which would otherwise take two calls each."""
        names = (self._memory.repo.name_of(parse_place(place).path) for place in places)
        self._tree.prepare(filter(None, names))
        needles = set()
        for place in places:
            with suppress(HandoffError):
                needles.add(self._anchored(place)[1].needle)
        paths = self._tree.holding(needles) if len(needles) > 1 else []
        if 0 < len(paths) <= _MOST_FILES_COMPARED:
            self._files_with |= dict.fromkeys(needles, paths)

    def cite(self, typed: str) -> Cited:
        cited, anchor = self._anchored(typed)
        return cited._replace(anchor=anchor._replace(copies=self._copies(cited.path, anchor)).encode())

    def _copies(self, path: str, anchor: Anchor) -> str:
        if anchor.needle not in self._files_with:
            self._files_with[anchor.needle] = self._tree.holding({anchor.needle})
        candidates = [other for other in self._files_with[anchor.needle] if other != path]
        if len(candidates) > _MOST_FILES_COMPARED:
            return MANY_COPIES
        copies = (other for other in candidates if (file := self._tree.file(other)) and file.occurrences(anchor))
        keys = [copy_key(other) for other in islice(copies, _MOST_COPIES + 1)]
        return MANY_COPIES if len(keys) > _MOST_COPIES else "".join(keys)


def _anchored(memory: Memory, tree: Tree, typed: str) -> tuple[Cited, Anchor]:
    place = parse_place(typed)
    path, file = _citable_file(memory, tree, typed)
    first, last = (1, len(file.lines)) if place.path == typed else (place.start, place.end)
    if not 1 <= first <= last <= len(file.lines):
        raise HandoffError(f"cannot cite {typed}: the file has lines 1-{len(file.lines)}", "correct the lines")
    filled = [number for number in range(first - 1, last) if file.lines[number]]
    if not filled:
        raise HandoffError(f"cannot cite {typed}: it is blank", "correct the lines")
    anchor = make_anchor(file, filled[0], filled[-1] - filled[0] + 1)
    return Cited(path, filled[0] + 1, filled[-1] + 1), anchor


def _citable_file(memory: Memory, tree: Tree, typed: str) -> tuple[str, CodeFile]:
    """Return the path and the text of a place's file, or raise with the reason why it cannot be cited."""
    path = memory.repo.name_of(parse_place(typed).path)
    if path is None:
        raise HandoffError(f"cannot cite {typed}: it is outside the repository", "cite a file inside it")
    if memory_files(memory.repo)(path) or re.search(r"[`\x00-\x1f]|<!--", path):
        raise HandoffError(f"cannot cite {typed}", "cite the code that the fact is about")
    if not tree.may_read(path):
        raise HandoffError(
            f"cannot cite {typed}: it is ignored, private or in another repository", "cite a file that every clone has"
        )
    if tree.is_too_large_to_cite(path):
        raise HandoffError(f"cannot cite {typed}: it is larger than the limit of 4 MB", "cite a smaller file")
    if tree.is_unreadable(path):
        raise HandoffError(f"cannot cite {typed}: it is unreadable, or not fetched", "check it out, and try again")
    file = tree.file(path)
    if file is None:
        raise HandoffError(f"cannot cite {typed}: there is no such text file", "give a path such as src/app.py:10-20")
    return path, file


def with_places_marked(repo: Repo, text: str) -> str:
    """Return a text in which each bare `path:10-20` that names a real file is a code span."""

    def marked(found: re.Match[str]) -> str:
        name = repo.name_of(found["path"]) if found["path"] else None
        return f"`{found[0]}`" if name and os.path.isfile(repo.root / name) else found[0]

    return re.sub(_BARE, marked, text)


def places_in(repo: Repo, text: str) -> list[str]:
    """Return the code spans of a text that name lines of a file. `localhost:8080` and `12:30` do not."""
    places = []
    for span in re.findall(r"`[^`]+`", text):
        found = re.fullmatch(_IN_TEXT, span)
        if found and _names_a_file(repo, parse_place(found[1]).path):
            places.append(found[1])
    return list(dict.fromkeys(places))[:MOST_CITATIONS]


def _names_a_file(repo: Repo, path: str) -> bool:
    if "://" not in path and re.search(r"/|\.[A-Za-z]\w*$", path):
        return True
    return os.path.isfile(repo.root / path)


def without_trailing(text: str, places: list[str]) -> str:
    """Return a text without the citations at its end, as the fact's line lists them anyway."""
    if not places:
        return text
    spans = "|".join(re.escape(f"`{place}`") for place in places)
    one_or_more = rf"(?:{spans})(?:,? (?:{spans}))*"
    found = re.search(rf" (?:\((?:see )?{one_or_more}\)|{one_or_more})(\.?)$", text)
    # In "It is set in `a.py:1`" the citation is part of the sentence.
    if not found or re.search(r"(?i)\b(?:in|at|see|of|by|from|to|per|on|and|is|use)$", text[: found.start()]):
        return text
    sentence = text[: found.start()].rstrip(" :;,—–-")
    if not sentence:
        return text
    return sentence if sentence.endswith(".") else sentence + found[1]
