"""Reads HANDOFF.md. One in our format needs only a line scanner, which hooks can afford."""

import re

from handoff.formats.freeform import handoff as hand_written
from handoff.formats.freeform.list_items import ListItem, items_in_our_format, with_mark_as_box, with_open_subtasks
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.freeform.topics import topic_of
from handoff.formats.handoff_file import (
    GOAL,
    KEEP,
    LAST,
    NEXT,
    OUR_KEYS,
    STATE,
    TITLE,
    UNPLACED,
    Handoff,
    OwnSection,
    blank,
    unpack_hashes,
)
from handoff.text import markdown
from handoff.text.strings import clean

_OUR_LINE = rf"({'|'.join(OUR_KEYS)}) *:(.*)"
_AS_WE_WRITE_IT = rf'format: 1|(?:{"|".join(OUR_KEYS)}): "[^"\\]*"'
_SECTION_BY_HEADING = {name.lower(): name for name in (GOAL, LAST, STATE, NEXT, KEEP, UNPLACED)}
_SECTION_BY_TOPIC: dict[str | None, str] = {"next": NEXT, "state": STATE, "goal": GOAL}


def parse_handoff(text: str) -> Handoff:
    """Read the file, as ours if its front matter names a format, and otherwise as hand-written."""
    written = [clean(line.replace("\r", "")) for line in text.split("\n")]
    lines = _with_front_matter_mended(written)
    start, end, body_start = markdown.front_matter(lines, TITLE)
    meta, problem = _read_meta(lines[start:end])
    if not meta.get("format", "")[:1].isdigit():
        return hand_written.read_hand_written("\n".join(written))

    # Blank lines stand in for the front matter, so that line numbers hold.
    handoff = _read_body([""] * body_start + markdown.with_plain_headings(lines[body_start:]))
    handoff = handoff._replace(meta=unpack_hashes(meta), problem=problem)
    user_meta, is_ours_wrapped = _user_meta(lines[start:end])
    if lines != written or is_ours_wrapped:
        handoff = handoff._replace(can_splice=False)
    if problem and user_meta:
        return handoff._replace(other=[user_meta, *handoff.other])
    return handoff._replace(user_meta=user_meta)


def _with_front_matter_mended(lines: list[str]) -> list[str]:
    """Undo what mdformat does without its front matter plugin: a long rule, and all keys as one heading."""
    found = re.match(r"_{3,}\n+## (format: \d.*)\n", "\n".join([*lines[:3], ""]))
    if not found:
        return lines
    unescaped = re.sub(r"\\([*_\[\]<>])", r"\1", found[1])
    pairs = re.findall(r"""[\w-]+: (?:"(?:[^"\\]|\\.)*"(?= |$)|.*?(?= [\w-]+: |$))""", unescaped)
    return ["---", *pairs, "---", *lines[found[0].count("\n") :]]


def _user_meta(front: list[str]) -> tuple[str, bool]:
    """Return the front matter that is not ours, and whether a formatter has wrapped one of our values."""
    theirs = []
    is_ours_wrapped = False
    for key_and_value in re.split(r"\n(?!  )", "\n".join(front)):
        if re.match(_OUR_LINE, key_and_value):
            is_ours_wrapped |= "\n" in key_and_value
        elif key_and_value.strip():
            theirs.append(key_and_value)
    return "\n".join(theirs), is_ours_wrapped


def _read_meta(front: list[str]) -> tuple[dict[str, str], str]:
    """Return the front matter's values, and what is wrong with it."""
    ours = [found for line in front if (found := re.match(_OUR_LINE, line))]
    has_repeated_key = len({found[1] for found in ours}) < len(ours)
    if not has_repeated_key:
        # The YAML parser is slow to import, and what we wrote ourselves does not need it.
        if all(re.fullmatch(_AS_WE_WRITE_IT, line) for line in front):
            return {found[1]: found[2].strip().strip('"') for found in ours}, ""
        loaded = _load("\n".join(front))
        if loaded is not None:
            return {key: clean(value) for key, value in loaded.items() if isinstance(value, str)}, ""
    return {found[1]: _value_of(found) for found in ours}, "its front matter is broken or repeats a key"


def _value_of(line: re.Match[str]) -> str:
    """Return the value on one of our lines, even if that is no valid YAML."""
    value = (_load(line[0]) or {}).get(line[1])
    return clean(value) if isinstance(value, str) else line[2].strip(" \"'")


def _load(text: str) -> dict[str, object] | None:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        # BaseLoader keeps every value a string: a commit such as 0123456 is otherwise read as octal.
        loaded = YAMLHandler().load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None
    return loaded if isinstance(loaded, dict) else None


def _read_body(lines: list[str]) -> Handoff:
    above_headings, *sections = markdown.sections(lines, deepest=2)
    headings = {section.name.lower() for section in sections if section.level == 2}
    handoff = blank()
    _add_introduction(handoff, _joined(lines[: above_headings.end]))
    texts = dict.fromkeys((GOAL, LAST, STATE), "")
    below = ""  # the last of our sections so far
    has_title = False
    for section in sections:
        body = _joined(lines[section.start + 1 : section.end])
        name = _our_name(section.name, headings)
        if name == UNPLACED:
            if body:
                handoff.other.append(body)
            continue
        if name in texts:
            texts[name] = f"{texts[name]}\n\n{body}".strip("\n")
        elif name == NEXT:
            _add_tasks(handoff, body)
        elif name == KEEP:
            handoff = _with_keep_section(handoff, section, body)
        elif section.level == 1 and not has_title and not below:
            handoff = handoff._replace(title=section.name)
            has_title = True
            _add_introduction(handoff, body)
        else:
            handoff.own.append(OwnSection(_joined(lines[section.start : section.end]), below))
        below = name or below
    return handoff._replace(goal=texts[GOAL], last=texts[LAST], state=texts[STATE])


def _joined(lines: list[str]) -> str:
    return "\n".join(lines).strip("\n").rstrip()


def _our_name(heading: str, headings: set[str]) -> str:
    """Return the name of our section that a heading stands for. A synonym counts only where ours is missing."""
    plain = heading.rstrip(":").lower()
    if plain in _SECTION_BY_HEADING:
        return _SECTION_BY_HEADING[plain]
    if plain == TITLE.lower():
        return ""  # which spares every hook the patterns of `topic_of`
    name = _SECTION_BY_TOPIC.get(topic_of(heading, exact=True), "")
    return name if name == NEXT or name.lower() not in headings else ""


def _add_introduction(handoff: Handoff, text: str) -> None:
    if text:
        handoff.own.append(OwnSection(text, below=""))


def _add_task(handoff: Handoff, item: ListItem) -> None:
    # A box is the whole truth about its task, but for one that someone has struck out.
    if item.checked is None or item.text.startswith("~~"):
        item = with_mark_as_box(item)
    for task in with_open_subtasks(item):
        if task.checked:
            handoff.ticked.append(task.text)
        else:
            handoff.tasks.append(task.text)


def _add_tasks(handoff: Handoff, body: str) -> None:
    """Add the items under Next. Paragraphs are only tasks where there is no list."""
    items = items_in_our_format(body)
    has_list = any(item.listed for item in items)
    for item in items:
        if item.listed:
            _add_task(handoff, item)
        elif has_list:
            handoff.other.append(item.text)
        elif not is_placeholder(item.text):
            _add_task(handoff, item)


def _with_keep_section(handoff: Handoff, section: markdown.SectionLines, body: str) -> Handoff:
    """Add the lines under Keep in mind. It is the file's last section, so a task that is appended lands here."""
    items = items_in_our_format(body)
    for item in items:
        if item.checked is not None:
            _add_task(handoff, item)
        elif item.text.startswith(("#", "```", "<!--", "|")):
            handoff.other.append(item.text)
        else:
            handoff.keep.append(item.text)
    has_only_facts = len(handoff.keep) == len(items)
    is_first = not handoff.keep_lines
    return handoff._replace(can_splice=has_only_facts and is_first, keep_lines=[section.start, section.end])
