"""Reads HANDOFF.md, ours or hand-written. The libraries used here are slow to load, so callers cache."""

import re

from handoff.formats import blocks
from handoff.formats.handoff_file import (
    KEEP,
    LAST,
    NEXT,
    OUR_KEYS,
    STATE,
    Handoff,
    blank,
    front_matter_span,
    unpack_hashes,
)
from handoff.formats.topics import topic_of
from handoff.text.strings import clean

_OUR_LINE = rf"({'|'.join(OUR_KEYS)}) *:(.*)"


def parse_handoff(text: str) -> Handoff:
    lines = [clean(line.replace("\r", "")) for line in text.split("\n")]
    front_start, front_end, body_start = front_matter_span(lines)
    front = lines[front_start:front_end]
    meta, problem = _read_meta(front)
    # Blank lines stand in for the front matter, so that line numbers hold.
    body = "\n" * body_start + "\n".join(lines[body_start:])
    if not meta.get("format", "")[:1].isdigit():
        return _hand_written(body)
    user_meta = "\n".join(line for line in front if line.strip() and not re.match(_OUR_LINE, line))
    handoff = _ours(body)._replace(meta=unpack_hashes(meta), problem=problem)
    if problem and user_meta:
        return handoff._replace(other=[user_meta, *handoff.other])
    return handoff._replace(user_meta=user_meta)


def _read_meta(front: list[str]) -> tuple[dict[str, str], str]:
    ours = [found for line in front if (found := re.match(_OUR_LINE, line))]
    loaded = _load("\n".join(front))
    if loaded is not None and len({found[1] for found in ours}) == len(ours):
        return {key: clean(value) for key, value in loaded.items() if isinstance(value, str)}, ""
    meta = {}
    for found in ours:
        value = (_load(found[0]) or {}).get(found[1])
        meta[found[1]] = clean(value) if isinstance(value, str) else found[2].strip(" \"'")
    return meta, "its front matter is broken or repeats a key"


def _load(text: str) -> dict[str, object] | None:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        # BaseLoader keeps every value a string: a commit such as 0123456 is otherwise read as octal.
        loaded = YAMLHandler().load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None
    return loaded if isinstance(loaded, dict) else None


def _ours(body: str) -> Handoff:
    lines = body.split("\n")
    found = [section for section in blocks.sections(body, labels=False) if section.level <= 2]
    names = {LAST.lower(): "last", STATE.lower(): "state", NEXT.lower(): "next", KEEP.lower(): "keep"}
    has_state = any(section.heading.lower() == STATE.lower() for section in found)
    handoff = blank()
    for section, end in zip(found, [*(section.start for section in found[1:]), len(lines)], strict=False):
        whole = "\n".join(lines[section.start : end]).strip("\n").rstrip()
        text = whole.partition("\n")[2].strip("\n") if section.heading else whole
        topic = names.get(section.heading.lower()) or topic_of(section.heading, exact=True)
        if topic == "last":
            handoff = handoff._replace(last=f"{handoff.last}\n{text}".strip("\n"))
        elif topic == "state" and (section.heading.lower() in names or not has_state):
            handoff = handoff._replace(state=f"{handoff.state}\n\n{text}".strip("\n"))
        elif topic == "next":
            handoff.other.extend(_add_tasks(handoff, text))
        elif topic == "keep" and not handoff.keep_lines:
            handoff.keep.extend(item.text for item in blocks.items(text))
            handoff.keep_lines.extend((section.start, end))
        elif rest := (text if section.heading.lower() == "handoff" else whole):
            handoff.other.append(rest)
    return handoff


def _hand_written(body: str) -> Handoff:
    handoff = blank()
    states = []
    for topic, section in blocks.with_topics(blocks.sections(body)):
        if topic == "next":
            _add_tasks(handoff, section.body)
        elif topic == "state" and section.body:
            states.append(section.body)
        elif topic is None:
            _add_labelled_tasks(handoff, section.body)
    return handoff._replace(state="\n\n".join(states))


def _add_tasks(handoff: Handoff, text: str) -> list[str]:
    """Add a section's tasks, and return the prose between them."""
    found = blocks.tasks(text)
    has_list = any(item.listed for item in found)
    for item in found:
        if item.listed or not has_list:
            (handoff.ticked if item.checked else handoff.tasks).append(item.text)
    return [item.text for item in found if has_list and not item.listed]


def _add_labelled_tasks(handoff: Handoff, text: str) -> None:
    """Add the tasks under bullets that serve as sections: `- Next: ...`, or `- Next steps` above a nested list."""
    for item in blocks.items(text):
        first, _, rest = item.text.partition("\n")
        name, inline = blocks.split_label(first) or (first, "")
        if item.listed and (inline or rest) and topic_of(name, exact=True) == "next":
            _add_tasks(handoff, f"{inline}\n{rest}")
