"""Edits JSON with comments by splicing, so that keys, comments, order and indentation stay as they are."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from handoff.install.agent_settings import KeyPath
from handoff.text.strings import newline_of

_BLANK = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_SCALAR = re.compile(rf"{_STRING}|[-+.\w]+")


class Node(NamedTuple):
    start: int  # of its key, if it has one
    value_start: int
    end: int
    path: KeyPath
    value: Any
    children: list["Node"]
    comma: int | None = None  # the one that follows it

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def at(self, path: KeyPath) -> "Node | None":
        """Return the node at a path. Of repeated keys it takes the last, as parsers do."""
        node: Node | None = self
        for key in path:
            node = node and next((child for child in reversed(node.children) if child.path[-1] == key), None)
        return node


def parse(text: str) -> Node:
    """Return the tree of a JSON object. Raise ValueError for anything else."""
    try:
        root = _value(text, _skip(text, 0), ())
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if _skip(text, root.end) != len(text) or not isinstance(root.value, dict):
        raise ValueError("it is not one JSON object")
    return root


def _skip(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def _unexpected(text: str, at: int) -> ValueError:
    return ValueError(f"line {text.count(chr(10), 0, at) + 1} is not valid JSON")


def _value(text: str, at: int, path: KeyPath) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if closer is None:
        scalar = _SCALAR.match(text, at)
        try:
            source = scalar[0] if scalar else ""
            return Node(at, at, at + len(source), path=path, value=json.loads(source), children=[])
        except ValueError:
            raise _unexpected(text, at) from None
    children: list[Node] = []
    position = _skip(text, at + 1)
    while not text.startswith(closer, position):
        if children and children[-1].comma is None:
            raise _unexpected(text, position)
        child = _member(text, position, path) if closer == "}" else _value(text, position, (*path, len(children)))
        position = _skip(text, child.end)
        if text.startswith(",", position):
            child, position = child._replace(comma=position), _skip(text, position + 1)
        children.append(child)
    members = {child.path[-1]: child.value for child in children}  # an item's key is its position
    value = members if closer == "}" else list(members.values())
    return Node(at, at, position + 1, path=path, value=value, children=children)


def _member(text: str, at: int, path: KeyPath) -> Node:
    key = _value(text, at, path)
    colon = _skip(text, key.end)
    if not isinstance(key.value, str) or not text.startswith(":", colon):
        raise _unexpected(text, colon)
    return _value(text, _skip(text, colon + 1), (*path, key.value))._replace(start=at)


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _dumped(text: str, value: Any, margin: str | None) -> str:
    """Return a value as JSON in the file's own indentation and line ends; with no margin, on one line."""
    if margin is None:
        return json.dumps(value)
    dumped = json.dumps(value, indent=_indent(text))
    # Prettier puts a short list of texts on one line.
    dumped = re.sub(r'\[\s+"\w+"(?:,\s+"\w+"){0,2}\s+\]', lambda found: json.dumps(json.loads(found[0])), dumped)
    return dumped.replace("\n", _newline(text) + margin)


def _indent(text: str) -> str:
    """Return one step of the file's indentation."""
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return newline_of(text.encode()).decode()


def append(text: str, parent: Node, key: str | None, value: Any) -> str:
    """Add a last member or item. `remove` undoes it exactly, but for the space in an empty parent."""
    label = "" if key is None else f"{json.dumps(key)}: "
    content_end = len(text[: parent.end - 1].rstrip())
    if not parent.children:
        margin = _margin(text, parent.value_start)
        inner = margin + _indent(text)
        added = f"{_newline(text)}{inner}{label}{_dumped(text, value, inner)}"
        space = text[content_end : parent.end - 1]
        closing = space if "\n" in space else _newline(text) + margin
        return text[:content_end] + added + closing + text[parent.end - 1 :]
    last = parent.children[-1]
    if "\n" in text[parent.value_start : parent.end]:
        margin = _margin(text, last.start)
        added = f"{_newline(text)}{margin}{label}{_dumped(text, value, margin)}"
    else:
        added = f" {label}{_dumped(text, value, None)}"
    if last.comma is not None:
        return f"{text[:content_end]}{added},{text[content_end:]}"
    return f"{text[: last.end]},{text[last.end : content_end]}{added}{text[content_end:]}"


def replace(text: str, node: Node, value: Any) -> str:
    margin = _margin(text, node.start) if "\n" in text[node.start : node.end] else None
    return text[: node.value_start] + _dumped(text, value, margin) + text[node.end :]


def remove(text: str, parent: Node, node: Node) -> str:
    start = len(text[: node.start].rstrip())
    if node.comma is not None:
        return text[:start] + text[node.end : node.comma] + text[node.comma + 1 :]
    comma = parent.children[-2].comma if len(parent.children) > 1 else None
    before = text[:start] if comma is None else text[:comma] + text[comma + 1 : start]
    # A line comment before the node must still be ended by a line end.
    line = re.sub(_STRING, "", before[before.rfind("\n") + 1 :])  # a URL has the two slashes too
    ends_comment = "//" in line and "\n" not in text[node.end : parent.end]
    space = text[start : node.start]
    if ends_comment and "\n" in space:
        before += space
    return before + text[node.end :]
