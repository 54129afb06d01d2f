"""Reads free-form Markdown as sections and list items, with markdown-it-py.

The parser only says where things are. Text is always cut from the source, never rendered again.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from handoff.formats.topics import topic_of
from handoff.text import markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LABEL = r"(?:\W{1,3} |\d\d?[.)] )?(?:(\*\*|__)([^*\n]{1,40}?)[:：]?\1[:：]?|([^:：\n`]{1,40})[:：](?!//))(.*)"


class Block(NamedTuple):
    heading: str  # empty for text under none
    level: int  # 7 for a label such as `**Next:**`
    start: int
    end: int
    body: str
    is_inline: bool = False  # its text starts on the line of its label


class _Opening(NamedTuple):
    heading: str
    level: int
    body_start: int
    inline: str = ""  # text that shares the heading's line


class Item(NamedTuple):
    text: str
    listed: bool
    checked: bool = False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "reference", "html_block", "text_join"])


def _tokens(lines: list[str]) -> tuple[list["Token"], set[int]]:
    """Return block tokens and quoted lines. An unclosed fence or comment is made harmless: it would hide the rest."""
    quoted = markdown.fenced_lines(lines)
    masked = [
        re.sub("[`~]", "x", line) if number not in quoted and markdown.is_fence(line) else line
        for number, line in enumerate(lines)
    ]
    opened = None
    for number, line in enumerate(lines):
        if line.startswith("<!--") and number not in quoted:
            opened = number
        if opened is not None and "-->" in line:
            quoted.update(range(opened, number + 1))
            masked[opened : number + 1] = ["x"] * (number + 1 - opened)
            opened = None
    return _parser().parse("\n".join(masked)), quoted


def split_label(line: str) -> tuple[str, str] | None:
    """Return `**Next:** ship it` as its name and the rest, if the name is that of a topic."""
    if re.fullmatch(r"[■□▶▷◆◇●【\[].{1,30}", line) and topic_of(line, exact=True):
        return line, ""
    found = re.match(_LABEL, line)
    if not found or (found[1] and found[4].strip() and not re.search("[:：]", line[: found.start(4)])):
        return None
    name, rest = found[2] or found[3], found[4].strip()
    # `status: 200` is a line of output.
    is_output = rest and not found[1] and name[0].islower()
    return (name, rest) if not is_output and topic_of(name, exact=bool(rest)) else None


def sections(text: str, labels: bool = True) -> list[Block]:
    lines = text.split("\n")
    tokens, quoted = _tokens(lines)
    openings = {0: _Opening("", 0, 0)}  # by first line
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            name = tokens[index + 1].content
            underlined = token.markup[0] != "#"
            # A rule below a paragraph makes it a heading, which the writer seldom means.
            if name and (not underlined or (labels and "\n" not in name and len(name) < 60)):
                openings[token.map[0]] = _Opening(name, int(token.tag[1]), token.map[1])
    under_topic = False
    for number, line in enumerate(lines if labels else []):
        if number in openings and openings[number].heading:
            under_topic = topic_of(openings[number].heading) is not None
        elif number not in quoted and line[:1].strip() and not re.match("[-*+>] ", line):
            label = split_label(line)
            if label and not (label[1] and (under_topic or line[0].isdigit())):
                openings[number] = _Opening(label[0], 7, number + 1, inline=label[1])
    starts = sorted(openings)
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        name, level, body_start, inline = openings[start]
        body = "\n".join([inline, *lines[body_start:end]]).strip("\n").rstrip()
        if name or body:
            found.append(Block(heading=name, level=level, start=start, end=end, body=body, is_inline=bool(inline)))
    return found


def with_topics(found: list[Block]) -> list[tuple[str | None, Block]]:
    """Return each section's topic. One with an unknown name takes that of the heading above it, but for a title."""
    titled = [section.level for section in found if section.heading][:1] == [1]
    is_title = titled and sum(section.level == 1 for section in found) == 1
    parents: list[tuple[int, str | None]] = []
    result = []
    for section in found:
        parents = [(level, topic) for level, topic in parents if level < section.level]
        heads_all = is_title and section.level == 1
        topic = topic_of(section.heading, exact=heads_all) if section.heading else None
        topic = topic or (parents[-1][1] if parents else None)
        if section.heading and not heads_all:
            parents.append((section.level, topic))
        result.append((topic, section))
    return result


def items(body: str) -> list[Item]:
    """Return top-level list items and paragraphs. A code block or quote stays with the item before it."""
    from textwrap import dedent

    lines = dedent(body).split("\n")
    if "```" not in body:
        lines = [re.sub(r"^[•·・▪◦○①-⑳] ?", "- ", line) for line in lines]
    starts: dict[int, bool] = {}
    for token in _tokens(lines)[0]:
        if token.map and token.type == "list_item_open" and token.level == 1:
            starts[token.map[0]] = True
        elif token.map and token.level == 0 and token.type in ("paragraph_open", "heading_open", "hr"):
            starts[token.map[0]] = False
    cuts = sorted({0, *starts})
    found = [_item(lines[a:b], starts.get(a, False)) for a, b in zip(cuts, [*cuts[1:], len(lines)], strict=True)]
    return [item for item in found if item.text.strip("-*_ \n")]


def _item(lines: list[str], listed: bool) -> Item:
    marker = re.match(r"( *(?:[-*+]|\d+[.)]) ?)\s*(?:\[([ xX])\](?:\s+|$))?", lines[0]) if listed else None
    if not marker:
        return Item("\n".join(lines).strip("\n").rstrip(), False)
    rest = [re.sub(rf"^ {{1,{len(marker[1])}}}", "", line) for line in lines[1:]]
    text = "\n".join([lines[0][marker.end() :], *rest]).strip()
    return Item(text, True, marker[2] in ("x", "X"))


def tasks(body: str) -> list[Item]:
    """Return the items, with a struck-out task ticked, and the open subtasks of a ticked one made tasks."""
    found = []
    for item in items(body):
        struck = re.match(r"~~([^~\n]+)~~", item.text)
        if not (item.checked or struck):
            found.append(item)
            continue
        open_subtask = r"(?m)\n *[-*+] \[ \] (.+)"
        text = struck[1] + item.text[struck.end() :] if struck else item.text
        found.append(Item(re.sub(open_subtask, "", text), item.listed, True))
        found += [Item(task, True) for task in re.findall(open_subtask, text)]
    return found
