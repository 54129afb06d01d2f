"""Turns a place that someone names into a citation, or refuses it."""

import re

from handoff.errors import HandoffError
from handoff.facts.anchors import Anchor, make_anchor
from handoff.facts.locate import copy_key
from handoff.facts.trees import Tree
from handoff.formats.fact_line import Cited, parse_place
from handoff.memory.memory import Memory

MOST_CITATIONS = 20
_MOST_COPIES = 6
_MOST_FILES_COMPARED = 2000
_IN_TEXT = r"`([^`\s][^`]{0,300}?(?::|#)L?\d{1,9}(?:[-–]L?\d{1,9})?)`"


def cite(memory: Memory, tree: Tree, typed: str) -> Cited:
    place = parse_place(typed)
    path = memory.project.name_of(place.path)
    if path is None:
        raise HandoffError(f"cannot cite {typed}: it is outside the repository", "cite a file inside it")
    if path in memory.paths.git_names or re.search(r"[`\x00-\x1f]|<!--", path):
        raise HandoffError(f"cannot cite {typed}", "cite the code that the fact is about")
    if not tree.may_read(path):
        raise HandoffError(
            f"cannot cite {typed}: it is ignored, private or in another repository", "cite a file that every clone has"
        )
    source = tree.source(path)
    if source is None:
        raise HandoffError(f"cannot cite {typed}: there is no such text file", "give a path such as src/app.py:10-20")
    first, last = (1, len(source.lines)) if place.path == typed else (place.start, place.end)
    if not 1 <= first <= last <= len(source.lines):
        raise HandoffError(f"cannot cite {typed}: the file has lines 1-{len(source.lines)}", "correct the lines")
    filled = [number for number in range(first - 1, last) if source.lines[number]]
    if not filled:
        raise HandoffError(f"cannot cite {typed}: it is blank", "correct the lines")
    anchor = make_anchor(source, filled[0], filled[-1] - filled[0] + 1)
    anchor = anchor._replace(copies=_copies(tree, path, anchor))
    return Cited(path, filled[0] + 1, filled[-1] + 1, anchor=anchor.encode())


def _copies(tree: Tree, path: str, anchor: Anchor) -> str:
    candidates = [other for other in tree.holding({anchor.needle}) if other != path]
    if len(candidates) > _MOST_FILES_COMPARED:
        return "*"
    copies = [
        copy_key(other)
        for other in candidates
        if (source := tree.source(other)) and source.occurrences(anchor.first, anchor.length, anchor.exact)
    ]
    return "*" if len(copies) > _MOST_COPIES else "".join(copies)


def places_in(memory: Memory, text: str) -> list[str]:
    """Return the code spans of a text that name lines of a file. `localhost:8080` and `12:30` do not."""
    places = []
    for span in re.findall(r"`[^`]+`", text):
        found = re.fullmatch(_IN_TEXT, span)
        path = parse_place(found[1]).path if found else ""
        looks_like_file = "://" not in path and re.search(r"/|\.[A-Za-z]\w*$", path)
        if found and (looks_like_file or (len(path) < 200 and (memory.project.root / path).is_file())):
            places.append(found[1])
    return list(dict.fromkeys(places))[:MOST_CITATIONS]


def without_trailing(text: str, places: list[str]) -> str:
    """Return a text without the citations at its end, as the fact's line lists them anyway."""
    spans = "|".join(re.escape(f"`{place}`") for place in places)
    one_or_more = rf"(?:{spans})(?:,? (?:{spans}))*"
    found = places and re.search(rf" (?:\((?:see )?{one_or_more}\)|{one_or_more})(\.?)$", text)
    # In "It is set in `a.py:1`" the citation is part of the sentence.
    if not found or re.search(r"(?i)\b(?:in|at|see|of|by|from|to|per|on|and|is|use)$", text[: found.start()]):
        return text
    sentence = text[: found.start()].rstrip(" :;,—–-")
    return sentence + ("" if sentence.endswith(".") else found[1]) if sentence else text
