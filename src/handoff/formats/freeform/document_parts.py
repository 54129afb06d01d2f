"""A document cut into articles, and an article into its labelled fields, such as Context, Decision and Rule."""

import re
from enum import Enum, auto
from typing import NamedTuple

from handoff.text import markdown
from handoff.text.strings import one_line


class Role(Enum):
    """What a field is to its lesson. A lesson tells the first three in this order."""

    RULE = auto()
    REASON = auto()
    STORY = auto()
    REJECTED = auto()
    ABOUT = auto()  # such as the date or who decided


_LABELS = {
    Role.RULE: r"decision(?: outcome)?|proposal|(?:the )?(?:rule|fix|solution)|lesson(?: learned)?|learning|takeaway"
    r"|workaround|resolution|prevention(?: rule)?|how to apply"
    r"|결정|규칙|해결|교훈|決定|ルール|対策|教訓|解決|决定|规则|解决",
    Role.REASON: r"rationale|reasons?|reasoning|why(?: (?:it|this) \w+)?|(?:root )?cause|decision drivers"
    r"|이유|원인|理由|原因",
    Role.STORY: r"context(?: and problem statement)?|background|(?:the )?problem|what happened|what went wrong|mistake"
    r"|symptoms?|issue|consequences?|implications?|impact|trade-?offs?|implementation details|considered options"
    r"|options(?: considered)?|문제|배경|증상|問題|背景|问题",
    Role.REJECTED: r"(?:rejected )?alternatives?(?: considered| rejected)?|rejected(?: options)?"
    r"|what did(?:n't| not) work",
    Role.ABOUT: r"status|date|deciders|authors?|tags|references?|links|related|changelog"
    r"|상태|날짜|ステータス|日付|状态|日期",
}
_RUN_IN_LABEL = r"(?:[-*+] +)?(?:\*\*([^*]{2,40}?)(?:[:：.]\*\*|\*\* ?[:：]|\*\*$)|([^\W\d][\w ']{1,30})[:：](?!//))\s*"

_DEEPEST = 6
_LONGEST_HEADING = 300


class Field(NamedTuple):
    role: Role | None  # None for the text above the first label
    start: int  # the number of its first line
    lines: list[str]  # without the label


class Article(NamedTuple):
    """A heading, with its text and the headings below it that only name fields."""

    headings: tuple[str, ...]  # those that it stands under, and then its own
    start: int
    fields: list[Field]

    @property
    def title(self) -> str:
        return self.headings[-1]

    @property
    def roles(self) -> set[Role | None]:
        return {field.role for field in self.fields}


def role_of(label: str) -> Role | None:
    label = one_line(re.sub(r"\(.*?\)|[^\w' -]|^\d+\.", "", label[:_LONGEST_HEADING].replace("’", "'"))).lower()
    return next((role for role, names in _LABELS.items() if re.fullmatch(names, label)), None)


def articles_of(lines: list[str], is_one_record: bool) -> list[Article]:
    articles: list[Article] = []
    above: list[markdown.SectionLines] = []  # the articles' headings that are open
    named: dict[str, int] = {}  # the level of each heading that names a field of the last article
    for section in markdown.sections(lines, _DEEPEST):
        is_in_the_record = is_one_record and len(articles) > 1
        role = _role_of_heading(section.name, is_in_the_record)
        start = section.start + 1 if section.level else section.start  # below its heading
        body = lines[start : section.end]
        if section.level > min(named.values(), default=_DEEPEST):
            fields = articles[-1].fields
            fields.append(Field(role or fields[-1].role, section.start, [f"{section.name}:", *body]))
        elif role:
            if section.name in named and not is_one_record:  # a log of blocks that all have the same headings
                articles.append(Article((*articles[-1].headings[:-1], ""), section.start, []))
                named = {}
            named[section.name] = section.level
            articles[-1].fields.append(Field(role, start, body))
        elif is_in_the_record:
            articles[-1].fields.append(Field(Role.STORY, section.start, [f"{section.name}:", *body]))
        else:
            above = [*(other for other in above if other.level < section.level), section]
            headings = tuple(other.name[:_LONGEST_HEADING] for other in above)
            articles.append(Article(headings, section.start, _fields_in(body, start)))
            named = {}
    return articles


def _role_of_heading(name: str, is_in_the_record: bool) -> Role | None:
    """In a file of many records, "Decisions" would name a topic."""
    is_decision = is_in_the_record and re.match(r"(?i)\W*(?:the )?decisions?\b", name)
    return role_of(name) or (Role.RULE if is_decision else None)


def _fields_in(lines: list[str], start: int) -> list[Field]:
    fields = [Field(None, start, [])]
    for number, line in enumerate(lines, start):
        label = re.match(_RUN_IN_LABEL, line)
        if label and (role := role_of(label[1] or label[2])):
            fields.append(Field(role, number, [line[label.end() :]]))
            if role == Role.ABOUT and line[label.end() :].strip():  # that ends with its line
                fields.append(Field(None, number + 1, []))
        else:
            fields[-1].lines.append(line)
    return fields
