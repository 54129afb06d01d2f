"""Finds the tasks, the state, the goal and the blockers in a hand-written handoff.

The whole file goes into the log at the first `end`, so a wrong guess here loses nothing.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from handoff.formats.freeform import blocks
from handoff.formats.freeform.blocks import Passage
from handoff.formats.freeform.list_items import boxes_in
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.freeform.topics import topic_of
from handoff.formats.handoff_file import NEXT, OUR_KEYS, Handoff, OwnSection, blank
from handoff.text import markdown
from handoff.text.dates import Day, day_of, find_date

# Hand-written headings have many other words, so here it is enough that they hold these.
_HOLDS = {
    "done": (
        r"\b(?<!not )(?<!yet )(?:completed?|done|resolved|finished|fixed|archived?|history)\b|(?<!미)완료|해결된"
        r"|(?<![未])(?:完了|完成)|已解决|解決済"
    ),
    "next": (
        r"\bnext\b(?!\.js)|\bto[ -]?dos?\b|\b(?:remaining|outstanding|unfinished|left to)\b"
        r"|\b(?:open|pending) (?:\w+ )?(?:tasks|items|work)"
        r"|다음|할 ?일|남은|향후|次[にの回]|残[り作タ課]|今後|やること|下一步|待办|待辦|遗留|遺留|后续|未完[成了]"
    ),
    "state": (
        r"\b(?:current|project|overall)\b.{0,24}\b(?:status|state)\b|현재.{0,8}(?:상태|상황)|現在.{0,8}(?:状態|状況)"
        r"|(?:当前|目前).{0,8}(?:状态|进度)"
    ),
    "limits": r"\b(?:blockers?|constraints?)\b|제약|制約|约束|阻塞",
}


class _Group(NamedTuple):
    """A section that has a topic of its own, followed by the subsections that take it on."""

    topic: str | None
    passages: list[Passage]


def read_hand_written(text: str) -> Handoff:
    front, body = markdown.split_front_matter(text)
    handoff = blank()._replace(user_meta=_without_our_keys(front))
    texts: dict[str | None, list[str]] = defaultdict(list)
    for topic, passages in _without_outdated(_groups(blocks.passages(body))):
        for passage in passages:
            if topic == "next":
                _add_tasks(handoff, passage.body)
            elif topic == "limits" and not is_placeholder(passage.body):
                section = f"## {markdown.escape_inline(passage.heading)}\n\n{markdown.escape(passage.body)}"
                handoff.own.append(OwnSection(section, below=NEXT))
            elif passage.body:
                texts[topic].append(passage.body)
                _add_labelled_tasks(handoff, passage.body)
    return handoff._replace(
        tasks=list(dict.fromkeys(handoff.tasks)),
        ticked=list(dict.fromkeys(handoff.ticked)),
        state="\n\n".join(texts["state"]),
        goal="\n\n".join(texts["goal"]),
    )


def _without_our_keys(front: list[str]) -> str:
    """Return the user's front matter. A key that has the name of one of ours is only kept in the log."""
    keys = re.split(r"\n(?=[\w-]+:)", "\n".join(front))
    return "\n".join(key for key in keys if key.partition(":")[0] not in OUR_KEYS)


def _topic(heading: str, is_title: bool) -> str | None:
    topic = topic_of(heading, exact=is_title)
    if topic is None and not is_title:
        topic = next((name for name, words in _HOLDS.items() if re.search(words, heading.casefold())), None)
    return "next" if topic == "added" else topic


def _groups(found: list[Passage]) -> list[_Group]:
    has_one_title = sum(passage.level == 1 for passage in found) == 1
    groups: list[_Group] = []
    parents: list[tuple[int, _Group]] = []  # the level of each heading above, and its group
    for passage in found:
        parents = [(level, group) for level, group in parents if level < passage.level]
        parent = parents[-1][1] if parents else None
        is_title = has_one_title and passage.level == 1
        topic = _topic(passage.heading, is_title)
        if parent and topic in (None, parent.topic):
            group = parent
        else:
            group = _Group(topic, [])
            groups.append(group)
        group.passages.append(passage)
        if passage.heading and not is_title:
            parents.append((passage.level, group))
    return groups


def _without_outdated(groups: list[_Group]) -> list[_Group]:
    """Drop the older of sections that were stacked session after session: by their dates, or else the lower."""
    stacks: dict[str | int, list[_Group]] = defaultdict(list)
    for place, group in enumerate(groups):
        stacks[_stack_name(group) or place].append(group)
    return [max(stack, key=_day_of) for stack in stacks.values()]


def _stack_name(group: _Group) -> str:
    """Return what a section has in common with its other versions, or nothing if it can have none."""
    passage = group.passages[0]
    if group.topic not in ("next", "state"):
        return ""
    if find_date(passage.heading):
        return f"{group.topic}:"
    if passage.level > 2:
        return ""
    letters = re.sub(r"[(（][^()（）]*[)）]|[\W\d]", "", passage.heading.casefold())
    return f"{group.topic}:{letters}"


def _day_of(group: _Group) -> Day:
    return day_of(find_date(group.passages[0].heading))


def _add_tasks(handoff: Handoff, text: str) -> None:
    unquoted = "\n".join(line for line in text.split("\n") if not line.startswith(">"))
    found = [item for item in blocks.tasks(unquoted) if not is_placeholder(item.text)]
    has_list = any(item.listed for item in found)
    for item in found:
        if not item.listed and (has_list or item.leads_in or item.text.startswith(("```", "<"))):
            continue
        tasks = handoff.ticked if item.checked else handoff.tasks
        tasks.append(markdown.escape(item.text))


def _add_labelled_tasks(handoff: Handoff, text: str) -> None:
    """Add unticked boxes, and the tasks under bullets that serve as sections, such as `- Next: ...`."""
    for item in blocks.items(text):
        first, _, rest = item.text.partition("\n")
        name, inline = blocks.split_label(first) or (first, "")
        if item.listed and (inline or rest) and topic_of(name, exact=True) in ("next", "added"):
            _add_tasks(handoff, f"{inline}\n{rest}")
        elif item.checked is False:
            handoff.tasks.append(markdown.escape(item.text))
        else:
            handoff.tasks.extend(markdown.escape(box.text) for box in boxes_in(item.text) if not box.checked)
