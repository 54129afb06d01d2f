"""Reads a summary that is written as Markdown. No text is dropped: what has no known section goes under Notes."""

import re

from handoff.documents import blocks
from handoff.documents.summary import Summary, refuse_if_too_large
from handoff.documents.text import clean
from handoff.documents.topics import topic_of

_NOTHING = r"(?i)\W*(?:none|nothing(?: yet| else| left)?|n/?a|없음|なし|特になし|无|無|暂无)?\W*"


def parse_summary(text: str) -> Summary:
    refuse_if_too_large(len(text))
    text = clean(text).strip("\n")
    found = blocks.with_topics(blocks.sections(text))
    parts: dict[str, list[str]] = {name: [] for name in (*Summary._fields, "added", "closed")}
    for index, (topic, section) in enumerate(found):
        is_first = index == 0 and section.heading != ""
        if is_first and topic is None and (section.level == 1 or len(found) > 1 or not section.body):
            parts["title"].append(section.heading)
            _sort_items("done", section.body, parts)
        elif topic in ("state", "title"):
            own_name = topic_of(section.heading) is not None
            parts[topic].append(section.body if own_name else f"**{section.heading}**\n{section.body}")
        elif section.heading and topic in (None, "notes"):
            label = "" if section.heading.lower() == "notes" else f"**{section.heading}**\n"
            parts["notes"].append(label + section.body)
        else:
            if section.heading and not _is_plain_name(section.heading):
                parts["done" if topic == "done" else "notes"].append(f"**{section.heading}**")
            _sort_items(topic or "done", section.body, parts)
    return Summary(
        title="\n".join(parts["title"]),
        done=tuple(parts["done"]),
        decisions=tuple(parts["decisions"]),
        dead_ends=tuple(parts["dead_ends"]),
        learned=tuple(parts["learned"]),
        state="\n\n".join(parts["state"]).strip() or None,
        next=tuple(parts["added"] + parts["next"]),
        close=tuple(text for text in parts["closed"] if text.isdigit()),
        finished=tuple(text for text in parts["closed"] if not text.isdigit()),
        notes=tuple(parts["notes"]),
        is_whole_list=bool(parts["next"]) or any(topic == "next" for topic, _ in found),
    )


def _is_plain_name(heading: str) -> bool:
    """False for a heading that says more than its topic, as `Done: the parser` does."""
    says_more = re.search(r"(?:[:：]| [-–—] )\s*\w", heading.replace("*", ""))
    return topic_of(heading) is not None and not says_more


def _sort_items(topic: str, body: str, parts: dict[str, list[str]]) -> None:
    found = blocks.items(body)
    has_list = any(item.listed for item in found)
    for item in found:
        first, _, rest = item.text.partition("\n")
        label = blocks.split_label(first) if topic == "done" and item.listed else None
        labelled = label and topic_of(label[0])
        if label and labelled in ("state", "title", "notes"):
            parts[labelled].append(f"{label[1]}\n{rest}".strip())
        elif label and labelled and (label[1] or rest):
            if label[1]:
                parts[labelled].append(f"{label[1]}\n{rest}".strip())
            else:
                parts[labelled] += [inner.text for inner in blocks.items(rest)]
        elif topic != "done" and re.fullmatch(_NOTHING, item.text[:80]) and re.search(r"\w|…", item.text):
            continue
        elif topic in ("next", "learned") and has_list and not item.listed:
            parts["notes"].append(item.text)
        else:
            parts["closed" if topic == "next" and item.checked else topic].append(item.text)
