"""Reads free-form Markdown as sections and list items, with markdown-it-py.

The parser only says where things are. Text is always cut from the source, never rendered again.
"""

import re
from functools import cache
from itertools import pairwise
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from handoff.formats.freeform.list_items import (
    ListItem,
    cut,
    is_table,
    table_rows,
    with_mark_as_box,
    with_open_subtasks,
)
from handoff.formats.freeform.topics import topic_of
from handoff.text import markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LABEL = (
    r"(?:\W{1,3} |\d\d?[.)] )?"
    r"(?:(\*\*|__)(?P<bold>[^*\n]{1,40}?)[:：]?\1(?:[:：]| [–—-] )?|(?P<plain>[^:：\n`]{1,40})[:：](?!//))"
    r"(?P<rest>.*)"
)
# What heads a group of tasks, and is no task with details.
_GROUP = (
    r"(?i)\W*(?:[A-Za-z0-9-]+|(?:\w+[ -])?(?:priority|term)|phase \d|this \w+|(?:[^\s:：]+ ){0,2}[^\s:：]+[:：])\W*"
)
_OTHER_BULLET = r"^(?:[•·・▪◦○●→①-⑳] ?|(?=[✅✔☑⬜☐🔲□]|\[[ xX]\] )|\d\d?[、．] ?)"
# The levels of a label such as `**Next:**`, and of one in the middle of a section's text.
LABEL, RUN_IN = 7, 8


class Passage(NamedTuple):
    """A heading or a label, with the text below it."""

    heading: str  # empty for text under none
    level: int
    body: str
    is_inline: bool = False  # its text starts on the line of its label


class _Opening(NamedTuple):
    heading: str
    level: int
    body_start: int
    inline: str = ""  # text that shares the heading's line


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference", "html_block", "text_join"])


def _tokens(lines: list[str]) -> list["Token"]:
    """Return the block tokens. Comments are masked, and so is an unclosed fence, which would hide all that follows."""
    fenced = markdown.fenced_lines(lines)
    commented = markdown.comment_lines(lines)
    masked = []
    for number, line in enumerate(lines):
        if number in commented:
            masked.append("x")
        elif number not in fenced and markdown.is_fence(line):
            masked.append(re.sub("[`~]", "x", line))
        else:
            masked.append(line)
    return _parser().parse("\n".join(masked))


def split_label(line: str, opens_paragraph: bool = False) -> tuple[str, str] | None:
    """Return `**Next:** ship it` as its name and the rest, if the name is that of a topic."""
    if _is_bare_name(line, opens_paragraph):
        return line.strip("*_"), ""
    found = re.match(_LABEL, line)
    if not found:
        return None
    name = found["bold"] or found["plain"]
    rest = found["rest"].strip()
    if not rest:
        return (name, "") if topic_of(name) else None
    if found["bold"]:
        # Bold words with no colon or dash after them only open a sentence.
        is_label = re.search("[:：]|[–—-] $", line[: found.start("rest")]) is not None
    else:
        # `status: 200` is a line of output.
        has_words = re.match(r"\D\S* \w", rest) is not None
        is_label = not name[0].islower() or (opens_paragraph and has_words)
    return (name, rest) if is_label and topic_of(name, exact=True) else None


def _is_bare_name(line: str, opens_paragraph: bool) -> bool:
    """Return whether a line is a topic's name without a colon, such as `■ Next`."""
    stands_out = re.match(r"[■□▶▷◆◇●【\[]", line) or (opens_paragraph and not line[0].isdigit())
    if not stands_out or len(line) > 32 or re.search(r"[.!?。:：]\W*$", line):
        return False
    return topic_of(line, exact=True) is not None


def passages(text: str) -> list[Passage]:
    """Return the text under each heading, and under each label that names a topic."""
    lines = markdown.with_plain_markers(markdown.with_plain_headings(text.split("\n")))
    headings = _headings(lines)
    openings = {0: _Opening("", level=0, body_start=0)} | headings | _labels(lines, headings)
    found = []
    for start, end in pairwise([*sorted(openings), len(lines)]):
        name, level, body_start, inline = openings[start]
        body = "\n".join([inline, *lines[body_start:end]]).strip("\n").rstrip()
        if name or body:
            found.append(Passage(heading=name, level=level, body=body, is_inline=bool(inline)))
    return found


def _headings(lines: list[str]) -> dict[int, _Opening]:
    """Return the headings that stand in no list or quote, by the number of their first line."""
    headings = {}
    for token, content in pairwise(_tokens(lines)):
        if token.type != "heading_open" or token.level != 0 or not token.map:
            continue
        name = content.content
        # A rule below a paragraph makes it a heading, which the writer seldom means.
        if name and (token.markup.startswith("#") or _reads_like_a_heading(name)):
            headings[token.map[0]] = _Opening(name, level=int(token.tag[1]), body_start=token.map[1])
    return headings


def _reads_like_a_heading(text: str) -> bool:
    if "\n" in text or len(text) >= 60:
        return False
    _, value = split_label(text) or ("", "")
    return not value


def _labels(lines: list[str], headings: dict[int, _Opening]) -> dict[int, _Opening]:
    """Return the labels that open a section, by the number of their line."""
    quoted = markdown.quoted_lines(lines)
    labels: dict[int, _Opening] = {}
    is_under_topic = False
    for number, line in enumerate(lines):
        if number in headings:
            is_under_topic = topic_of(headings[number].heading) is not None
        elif number not in quoted and line[:1].strip() and not re.match("[-*+>] ", line):
            has_sections = bool(headings or labels)
            if label := _label_at(lines, number, is_under_topic, has_sections):
                labels[number] = label
    return labels


def _label_at(lines: list[str], number: int, is_under_topic: bool, has_sections: bool) -> _Opening | None:
    """Return the section that a line opens. Under a heading that names a topic, a label needs more to count."""
    line = lines[number]
    opens_paragraph = number == 0 or not lines[number - 1].strip()
    if ":" in line:
        is_expected = opens_paragraph or (has_sections and not is_under_topic)
    else:
        is_expected = opens_paragraph and any(map(str.strip, lines[number + 1 : number + 3]))
    label = split_label(line, opens_paragraph=is_expected)
    if not label:
        return None
    name, inline = label
    is_bold = re.match(r"\W{0,4}(?:\*\*|__)", line) is not None
    if inline and not is_bold and (is_under_topic or line[0].isdigit()):
        return None
    is_set_apart = is_bold or opens_paragraph or not is_under_topic
    return _Opening(name, level=LABEL if is_set_apart else RUN_IN, body_start=number + 1, inline=inline)


def items(body: str) -> list[ListItem]:
    """Return top-level list items and paragraphs. A code block or quote stays with the item before it."""
    lines = dedent(body).split("\n")
    if "```" not in body:
        lines = [re.sub(_OTHER_BULLET, "- ", line) for line in lines]
    lines = markdown.with_plain_markers(lines)
    starts: dict[int, bool] = {}
    for token in _tokens(list(map(_numbered_one, lines))):
        if not token.map:
            continue
        if token.level == 1 and token.type == "list_item_open":
            starts[token.map[0]] = True
        elif token.level == 0 and token.type in ("paragraph_open", "heading_open", "hr", "table_open"):
            starts[token.map[0]] = False
    return cut(lines, starts)


def _numbered_one(line: str) -> str:
    """Give a numbered item the number 1. In Markdown no other can follow a line of text, but people go on counting."""
    return re.sub(r"^\d\d?(?=[.)] )", lambda number: "1".zfill(len(number[0])), line)


def tasks(body: str) -> list[ListItem]:
    """Return the items of a list of tasks: each row of a table, each member of a group, and prose as it is."""
    found = []
    for item in items(body):
        name, _, rest = item.text.partition("\n")
        if not item.listed:
            found += table_rows(item.text) if is_table(item.text) else [item]
        elif item.checked is None and markdown.starts_with_item(rest) and re.fullmatch(_GROUP, name.strip("*_ ")):
            found += [ListItem(name, listed=False), *tasks(rest)]
        else:
            found += with_open_subtasks(with_mark_as_box(item))
    return found
