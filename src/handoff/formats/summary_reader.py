"""Reads a summary that is written as Markdown. No text is dropped: what has no known section goes under Notes."""

import re
from collections import defaultdict

from handoff.formats import blocks
from handoff.formats.blocks import Block, Item
from handoff.formats.summary import Summary, refuse_if_too_large
from handoff.formats.topics import says_only_its_topic, topic_of
from handoff.text.strings import clean

_NOTHING = (
    r"(?i)\W*(?:none|nothing(?: yet| else| left)?|n/?a|(?:특별히 |딱히 )?없(?:음|다|습니다)|(?:特に)?なし|暂?[无無])\W*"
)
_UNCHANGED = (
    r"(?i)\W*(?:unchanged|no changes?|(?:the )?same(?: as (?:before|above|last time))?|as before"
    r"|(?:변경|변동) ?(?:사항 )?없음|(?:이전과 )?동일|그대로|変更なし|[无無]变化|不变)\W*"
)
Parts = dict[str, list[str]]


def parse_summary(text: str) -> Summary:
    refuse_if_too_large(len(text))
    text = clean(text).strip("\n")
    # Models like to hand over Markdown inside a fence.
    wrapped = re.fullmatch(r"(`{3,})(?:markdown|md)\n(.*)\n\1\s*", text, re.DOTALL)
    found = blocks.with_topics(blocks.sections(wrapped[2] if wrapped else text))
    parts: Parts = defaultdict(list)
    for index, (topic, section) in enumerate(found):
        is_title = section.level == 1 or len(found) > 1 or not section.body
        if index == 0 and section.heading and is_title and (topic is None or (topic == "title" and not section.body)):
            parts["title"].append(section.heading)
            _add_items("done", section.body, parts)
        else:
            _add_section(topic, section, parts)
    # Only a real section can close tasks by leaving them out; a line that starts with `Next:` adds one.
    lists = [section for topic, section in found if topic == "next" and not section.is_inline]
    return Summary(
        title="\n".join(parts["title"]),
        done=tuple(parts["done"]),
        decisions=tuple(parts["decisions"]),
        dead_ends=tuple(parts["dead_ends"]),
        learned=tuple(parts["learned"]),
        state="\n\n".join(parts["state"]).strip() or None,
        next=tuple(parts["added"] + parts["next"]),
        close=tuple(parts["close"]),
        finished=tuple(parts["closed"]),
        notes=tuple(parts["notes"]),
        is_whole_list=bool(lists) and not parts["unchanged"],
    )


def _add_section(topic: str | None, section: Block, parts: Parts) -> None:
    label = "" if not section.heading or says_only_its_topic(section.heading) else f"**{section.heading}**"
    if section.heading and topic in (None, "notes"):
        label = "" if section.heading.lower() == "notes" else f"**{section.heading}**"
        parts["notes"].append(f"{label}\n{section.body}".strip("\n"))
    elif topic in ("state", "title"):
        if label or not re.fullmatch(_UNCHANGED, section.body[:80]):
            parts[topic or ""].append(f"{label}\n{section.body}".strip("\n"))
    else:
        if label:
            parts["done" if topic == "done" else "notes"].append(label)
        _add_items(topic or "done", section.body, parts)


def _add_items(topic: str, body: str, parts: Parts) -> None:
    found = blocks.tasks(body) if topic == "next" else blocks.items(body)
    has_list = any(item.listed for item in found)
    for item in found:
        is_prose = not item.listed and (has_list or item.text.endswith((":", "：")))
        if topic == "done":
            _add_done(item, parts)
        elif topic == "next" and re.fullmatch(_UNCHANGED, item.text[:80]):
            parts["unchanged"].append(item.text)
        elif topic in ("next", "learned") and is_prose:
            parts["notes"].append(item.text)
        elif not re.fullmatch(_NOTHING, item.text[:80]):
            parts["closed" if item.checked and topic == "next" else topic].append(item.text)


def _add_done(item: Item, parts: Parts) -> None:
    """Add an item to Done, or to the section that it names itself, as `- Dead end: a lock` does."""
    first, _, rest = item.text.partition("\n")
    name, inline = (blocks.split_label(first) if item.listed else None) or ("", "")
    topic = topic_of(name) if says_only_its_topic(name) and (inline or rest) else None
    # `- Status: 200 now` is something done, and must not replace the state.
    if topic is None or (topic in ("state", "title", "close") and not first.startswith("**")):
        parts["done"].append(item.text)
    elif inline or topic in ("state", "title", "notes"):
        parts[topic].append(f"{inline}\n{rest}".strip())
    else:
        parts[topic] += [inner.text for inner in blocks.items(rest)]
