"""A pattern as a tree, and a matcher for those on which Python's `re` takes exponential time.

grep answers `(\\w+ ?)+$` at once, so people type it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Group(NamedTuple):
    alternatives: "list[list[Node]]"
    captures: bool = True


class Repeat(NamedTuple):
    node: "Node"
    least: int
    most: int | None


Node = str | Group | Repeat  # a string is Python source that can match in one way at most


def source_of(node: Node) -> str:
    if isinstance(node, Group):
        inner = "|".join("".join(map(source_of, sequence)) for sequence in node.alternatives)
        return f"({inner})" if node.captures else f"(?:{inner})"
    if isinstance(node, Repeat):
        return f"(?:{source_of(node.node)}){{{node.least},{'' if node.most is None else node.most}}}"
    return node


def _walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Repeat):
        yield from _walk(node.node)
    elif isinstance(node, Group):
        for sequence in node.alternatives:
            for inner in sequence:
                yield from _walk(inner)


def needs_safe_matcher(tree: Node) -> bool:
    """True for a choice inside a repeat. Back-references need `re` all the same."""
    if any(isinstance(node, str) and re.fullmatch(r"\(\?:\\\d\)", node) for node in _walk(tree)):
        return False
    repeated = (
        inner for node in _walk(tree) if isinstance(node, Repeat) and node.most != 1 for inner in _walk(node.node)
    )
    return any(isinstance(n, Repeat) or (isinstance(n, Group) and len(n.alternatives) > 1) for n in repeated)


class SafeMatcher:
    """Carries the set of all places that a match can have reached, and so never backtracks."""

    def __init__(self, tree: Node, flags: int) -> None:
        self._tree = tree
        self._atoms = {node: re.compile(node, flags) for node in _walk(tree) if isinstance(node, str)}

    def search(self, line: str) -> bool:
        return bool(self._after(self._tree, line, set(range(len(line) + 1))))

    def finditer(self, line: str) -> Iterator[re.Match[str]]:
        """It knows whether a line matches, but not where, so nothing is highlighted."""
        return iter(())

    def _after(self, node: Node, line: str, places: set[int]) -> set[int]:
        if isinstance(node, str):
            return {found.end() for place in places if (found := self._atoms[node].match(line, place))}
        if isinstance(node, Repeat):
            return self._after_repeat(node, line, places)
        reached: set[int] = set()
        for sequence in node.alternatives:
            current = places
            for inner in sequence:
                current = self._after(inner, line, current)
            reached |= current
        return reached

    def _after_repeat(self, node: Repeat, line: str, places: set[int]) -> set[int]:
        for _ in range(min(node.least, len(line) + 1)):
            places = self._after(node.node, line, places)
        reached, times = set(places), node.least
        while places and times != node.most:
            places = self._after(node.node, line, places) - reached
            reached |= places
            times += 1
        return reached
