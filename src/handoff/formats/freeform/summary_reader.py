"""Reads a summary that is written as Markdown. No text is dropped: what has no known section goes under Notes."""

import re
from collections import defaultdict

from handoff.formats.freeform import blocks
from handoff.formats.freeform.blocks import Passage
from handoff.formats.freeform.list_items import ListItem, boxes_in, is_table, table_rows, with_mark_as_box
from handoff.formats.freeform.placeholders import is_placeholder, says_empty, says_list_stands, says_unchanged
from handoff.formats.freeform.summary_layout import unwrapped, with_topics
from handoff.formats.freeform.topics import is_plain_next, says_only_its_topic, topic_of
from handoff.formats.summary import Summary, refuse_if_too_large
from handoff.text import markdown
from handoff.text.strings import clean

_LISTS = ("done", "decisions", "dead_ends", "learned", "close", "closed")
_OLD_GROUP = r"(?i)\W*(?:carried over|still open|existing|remaining)(?: tasks)?(?: from before)?\W*[:*]\W*"
_PLUS = r"(?is).*?\b(?:plus|and also|additionally|in addition)\b[,:]? +(\w.*)"


def parse_summary(text: str) -> Summary:
    refuse_if_too_large(len(text))
    text, title, notes = unwrapped(clean(text))
    reader = _Reader()
    if title:
        reader.parts["title"].append(title)
    reader.parts["notes"] += notes
    found = with_topics(blocks.passages(text))
    for index, (topic, passage) in enumerate(found):
        if index == 0 and _is_title(topic, passage, is_alone=len(found) == 1):
            reader.parts["title"].append(passage.heading)
            reader.add_loose(passage.body)
        else:
            reader.add_section(topic, passage)
    return reader.summary()


def _is_title(topic: str | None, passage: Passage, is_alone: bool) -> bool:
    """Return whether the first section's heading is the title of the summary."""
    if not passage.heading:
        return False
    if not passage.body:
        return topic in (None, "title")
    return topic is None and (passage.level == 1 or not is_alone)


class _Reader:
    """Gathers texts by topic."""

    def __init__(self) -> None:
        self.parts: dict[str, list[str]] = defaultdict(list)
        # What a section that is plainly named Next has: list items, or sentences.
        self._has_list = False
        self._has_prose = False
        self._list_stands = False  # the summary says that the earlier tasks are still open

    def summary(self) -> Summary:
        parts = self.parts
        return Summary(
            title="\n".join(parts["title"]),
            done=tuple(parts["done"]),
            decisions=tuple(parts["decisions"]),
            dead_ends=tuple(parts["dead_ends"]),
            learned=tuple(parts["learned"]),
            state="\n\n".join(parts["state"]).strip() or None,
            next=tuple(dict.fromkeys(parts["next"])),
            close=tuple(parts["close"]),
            finished=tuple(dict.fromkeys(parts["closed"])),
            notes=tuple(parts["notes"]),
            is_whole_list=(self._has_list or self._has_prose) and not self._list_stands,
            is_prose_list=self._has_prose and not self._has_list,
        )

    def add_section(self, topic: str | None, passage: Passage) -> None:
        if not passage.heading:
            self.add_loose(passage.body)
        elif topic in ("state", "title"):
            self._add_state_or_title(topic, passage)
        elif topic in ("next", "added"):
            self._add_task_section(topic, passage)
        elif topic in _LISTS:
            self._keep_heading(topic, passage)
            self._add_list(topic, passage.body)
        elif passage.heading.lower() == "notes":
            self._add_text("notes", "", passage.body)
        else:
            self._add_text("notes", f"**{passage.heading}**", passage.body)

    def add_loose(self, body: str) -> None:
        """Add text under no section. There, bullets that name topics may be the summary's sections."""
        found = blocks.items(body)
        are_sections = len({_labelled(item)[0] for item in found} - {None}) > 1
        for item in found:
            self._add_done(item, are_sections)

    def _keep_heading(self, topic: str, passage: Passage) -> None:
        if label := _label_of(topic, passage):
            self.parts["done" if topic == "done" else "notes"].append(label)

    def _add_state_or_title(self, topic: str, passage: Passage) -> None:
        label = _label_of(topic, passage)
        if topic == "state" and says_unchanged(passage.body) and not is_placeholder(passage.body):
            self._add_text("notes", f"**{passage.heading}**", passage.body)
        elif label or not is_placeholder(passage.body):
            self._add_text(topic, label, passage.body)

    def _add_text(self, topic: str, label: str, body: str) -> None:
        self.parts[topic].append(f"{label}\n{body}".strip("\n"))
        self._add_boxes(body)

    def _add_boxes(self, text: str) -> None:
        """Add the tasks that have a box or a status in a text that is about something else."""
        boxes = boxes_in(text)
        if "|" in text:
            for item in blocks.items(text):
                if is_table(item.text):
                    boxes += table_rows(item.text, needs_task_column=True)
        for box in boxes:
            if box.checked is not None:
                self._add_task(box)

    def _add_task(self, item: ListItem) -> None:
        self.parts["closed" if item.checked else "next"].append(item.text)

    def _add_list(self, topic: str, body: str) -> None:
        found = blocks.items(body)
        has_list = any(item.listed for item in found)
        for item in found:
            if topic == "done" or item.checked is False:
                self._add_done(item)
            elif topic == "learned" and not item.listed and (has_list or item.leads_in):
                self.parts["notes"].append(item.text)
            elif topic == "close" or not is_placeholder(item.text):
                self.parts[topic].append(item.text)
                self._add_boxes(item.text.partition("\n")[2])

    def _add_task_section(self, topic: str, passage: Passage) -> None:
        is_new_list = topic == "next"
        if topic_of(passage.heading) is None and _names_a_task(passage):
            name = passage.heading.removeprefix(markdown.marker_of(passage.heading))
            self._add_tasks(markdown.bullet(f"{name}\n{passage.body}".strip()), is_new_list)
        elif is_new_list and passage.is_inline:
            self.parts["next"] += passage.body.rstrip(".").split("; ")
            self._has_prose = True
            self._list_stands |= says_list_stands(passage.body, leads_in=True)
        else:
            self._keep_heading(topic, passage)
            self._add_tasks(passage.body, is_new_list)

    def _add_tasks(self, body: str, is_new_list: bool) -> None:
        found = blocks.tasks(body)
        has_list = any(item.listed for item in found)
        # With a group of the tasks that are carried over, one of new tasks does not say that the others stand.
        has_old_group = any(re.fullmatch(_OLD_GROUP, item.text) for item in found[:-1] if not item.listed)
        for item in found:
            if has_old_group and not item.listed and len(item.text) < 30:
                self.parts["notes"].append(item.text)
            elif says_empty(item.text):
                self._has_list |= is_new_list
                self._list_stands |= len(found) > 1
            elif is_placeholder(item.text):
                self._list_stands = True
            elif item.listed:
                self._add_task(item)
                self._has_list |= is_new_list
                self._list_stands |= says_list_stands(item.text, leads_in=False)
            else:
                self._add_prose(item, is_new_list, has_list, is_last=item is found[-1])

    def _add_prose(self, item: ListItem, is_new_list: bool, has_list: bool, is_last: bool) -> None:
        """Add a paragraph under Next. It is a task, unless it is about a list: this one, or the earlier one."""
        if says_list_stands(item.text, leads_in=not (has_list and is_last)):
            self._list_stands = True
            self.parts["notes"].append(item.text)
            if plus := re.fullmatch(_PLUS, item.text[:2000]):
                self.parts["next"].append(plus[1])
        elif has_list or item.leads_in:
            self.parts["notes"].append(item.text)
        else:
            self._add_task(item)
            self._has_prose |= is_new_list

    def _add_done(self, item: ListItem, is_section: bool = False) -> None:
        """Add an item to Done, or to the section that it names itself, as `- Dead end: a lock` does."""
        topic, name, text = _labelled(item)
        # `- Status: 200 now` is something done, and must not replace the state.
        if topic in ("state", "title", "close") and not is_section:
            topic = None
        if topic == "next" and not (is_section and _heads_a_list(item, name)):
            topic = "added"
        status = with_mark_as_box(item)
        if topic:
            self.add_section(topic, Passage(name, blocks.LABEL, text))
        elif status.checked is False:
            self._add_task(status)
        else:
            self.parts["done"].append(item.text)
            if status.checked:
                self._add_task(status)
            self._add_boxes(item.text.partition("\n")[2] if item.listed else item.text)


def _label_of(topic: str, passage: Passage) -> str:
    """Return a heading in bold, or nothing if all that it says is its topic."""
    if says_only_its_topic(passage.heading) and topic_of(passage.heading) in (topic, "next"):
        return ""
    return f"**{passage.heading}**"


def _heads_a_list(item: ListItem, name: str) -> bool:
    """Return whether a bullet says plainly "Next" and nothing else, with the tasks below it."""
    first_line = item.text.partition("\n")[0].rstrip("*_ ")
    return first_line.endswith((":", "：", name)) and is_plain_next(name)


def _names_a_task(passage: Passage) -> bool:
    """Return whether a subheading of Next is itself a task, with details below it, and no name for a group."""
    has_list = any(line.startswith("|") or markdown.starts_with_item(line) for line in passage.body.split("\n"))
    is_numbered_step = re.match(r"\d+[.)] ", passage.heading) is not None and len(passage.heading.split()) > 3
    return is_numbered_step or not has_list


def _labelled(item: ListItem) -> tuple[str | None, str, str]:
    """Return the topic that a bullet names at its start, that name, and the text that follows."""
    first, _, rest = item.text.partition("\n")
    name, inline = blocks.split_label(first) or ("", "")
    if not name and markdown.starts_with_item(rest):
        name = first
    if not item.listed or item.checked is not None or not (inline or rest) or not says_only_its_topic(name):
        return None, "", ""
    return topic_of(name), name, f"{inline}\n{rest}".strip("\n")
