"""Puts our entries into an agent's JSON settings, and takes them out again."""

import json
import re
from typing import Any

from handoff.install import jsonc
from handoff.install.agent_settings import JsonSettings, KeyPath
from handoff.install.jsonc import Node

# By path, the space inside each container that was empty before we filled it. Two more keys are about the file.
Empties = dict[str, str]
_EXISTED = "file"
_BLANK_TEXT = "blank"  # what it held, if that was only space


def installed(text: str, settings: JsonSettings) -> str:
    """Return the text with our entries. Raise ValueError if it is unreadable, or has something in their place."""
    if not text.strip():
        text = json.dumps(settings.scaffold, indent=2) + "\n"
    jsonc.parse(text)
    if not settings.allows_comments:
        try:
            json.loads(text)
        except ValueError:
            raise ValueError("it has comments or trailing commas, so the agent ignores it") from None
    text = _upgraded(text, settings)
    for path, items in settings.items.items():
        for item in items:
            node, wanted = jsonc.parse(text).at(path), _handler_in(item) or item
            if not node or not any(inner.value == wanted for inner in node.walk()):
                text = _added(text, path, [item], into_list=True)
    for path, value in settings.members.items():
        if not jsonc.parse(text).at(path):
            text = _added(text, path, value, into_list=False)
    return text


def _is_handler(value: Any) -> bool:
    commands = (value.get(key) for key in ("command", "bash")) if isinstance(value, dict) else ()
    return any(isinstance(command, str) and command.lstrip().startswith("handoff hook ") for command in commands)


def _handler_in(item: Any) -> Any:
    """Return the handler in one of our items, which is a group of one or the handler itself. None if it is no hook."""
    if isinstance(item, dict) and "hooks" in item:
        return item["hooks"][0]
    return item if _is_handler(item) else None


def _upgraded(text: str, settings: JsonSettings) -> str:
    """Return the text with no outdated handler of ours."""
    wanted = {path: items[0] for path, items in settings.items.items() if _handler_in(items[0])}
    while wanted and (changed := _with_one_upgrade(text, wanted)) is not None:
        text = changed
    return text


def _with_one_upgrade(text: str, wanted: dict[KeyPath, Any]) -> str | None:
    """Update the first outdated handler where it stands, or remove it if it cannot stay. None if all are current."""
    root, seen = jsonc.parse(text), set()
    for node in (node for node in root.walk() if _is_handler(node.value)):
        event = node.path[:2]
        if event not in wanted or event in seen:
            return _pruned(text, node.path, {})
        seen.add(event)
        item, group = wanted[event], root.at(node.path[:3])
        if node.value != _handler_in(item):
            return jsonc.replace(text, node, _handler_in(item))
        if "matcher" in item and group and _matcher_of(group) != item["matcher"]:
            # The user's own handlers in that group must go on firing for the same tools.
            is_alone = group.value == item | {"matcher": _matcher_of(group)}
            return jsonc.replace(text, group, item) if is_alone else _pruned(text, node.path, {})
    return None


def _matcher_of(group: Node) -> object:
    return group.value.get("matcher") if isinstance(group.value, dict) else None


def _added(text: str, path: KeyPath, value: Any, into_list: bool) -> str:
    root = jsonc.parse(text)
    depth = max(depth for depth in range(len(path) + 1) if root.at(path[:depth]))
    parent = root.at(path[:depth])
    assert parent is not None
    expected = list if into_list and depth == len(path) else dict
    if not isinstance(parent.value, expected):
        raise ValueError(f"`{'.'.join(map(str, path[:depth]))}` is not {'a list' if expected is list else 'an object'}")
    if expected is list:
        return jsonc.append(text, parent, None, value[0])
    for key in reversed(path[depth + 1 :]):
        value = {key: value}
    return jsonc.append(text, parent, str(path[depth]), value)


def _ours(root: Node, settings: JsonSettings) -> list[Node]:
    has_hooks = any(_handler_in(items[0]) for items in settings.items.values())
    return [
        node
        for node in root.walk()
        if (has_hooks and _is_handler(node.value))
        or (node.path in settings.members and node.value == settings.members[node.path])
        or node.value in settings.items.get(node.path[:-1], ())
    ]


def removed(text: str, settings: JsonSettings, empties: Empties) -> str | None:
    """Return the text without our entries, or None if nothing is left of a file that we made."""
    original = text
    while ours := _ours(jsonc.parse(text), settings):
        text = _pruned(text, ours[0].path, empties)
    if text == original:
        return text
    if _BLANK_TEXT in empties and jsonc.parse(text).value == settings.scaffold:
        return empties[_BLANK_TEXT]
    if _EXISTED in empties:
        return text
    is_bare = re.sub(r"\s", "", text) == json.dumps(settings.scaffold, separators=(",", ":"))
    return None if is_bare else text


def _pruned(text: str, path: KeyPath, empties: Empties) -> str:
    """Return the text without the node, and without the containers that only it needed."""
    root = jsonc.parse(text)
    parent, node = root.at(path[:-1]), root.at(path)
    if parent is None or node is None:
        raise ValueError("it repeats a key")
    text = jsonc.remove(text, parent, node)
    parent = jsonc.parse(text).at(path[:-1])
    if parent and _is_group_without_handlers(parent):
        return _pruned(text, parent.path, empties)
    if parent is None or text[parent.value_start + 1 : parent.end - 1].strip():
        return text
    if not parent.path or repr(parent.path) in empties:
        return text[: parent.value_start + 1] + empties.get(repr(parent.path), "") + text[parent.end - 1 :]
    return _pruned(text, parent.path, empties)


def _is_group_without_handlers(node: Node) -> bool:
    return len(node.path) == 3 and node.path[0] == "hooks" and list(node.value) == ["matcher"]


def empties_of(text: str) -> Empties:
    """Return what `removed` cannot tell from the file itself. It holds none of the user's values."""
    if not text.strip():
        return {_EXISTED: "", _BLANK_TEXT: text}
    containers = (node for node in jsonc.parse(text).walk() if node.value in ({}, []))
    inside = {repr(node.path): text[node.value_start + 1 : node.end - 1] for node in containers}
    return {_EXISTED: ""} | {path: space for path, space in inside.items() if not space.strip()}
