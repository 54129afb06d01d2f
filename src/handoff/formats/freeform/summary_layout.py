"""Gets a summary out of its wrapping, and says what each of its sections is about."""

import re
from itertools import islice, takewhile
from textwrap import dedent
from typing import NamedTuple

from handoff.formats.freeform import blocks
from handoff.formats.freeform.blocks import Passage
from handoff.formats.freeform.topics import is_plain_next, topic_of
from handoff.text import markdown

_WHOLE_SESSION = (
    r"(?i)summary|session|hand-?(?:off|over)|recap|wrap|report|요약|세션|인수인계|まとめ|報告|引き?継ぎ|总结|總結|交接"
)
_VERDICT = r"(?i)\W*(?:accepted|proposed|rejected|done|completed?|fixed|resolved|open|closed|\d+)\W*"


class Unwrapped(NamedTuple):
    text: str
    title: str
    notes: list[str]  # what stood around the summary


class _Parent(NamedTuple):
    """A section that has subsections."""

    passage: Passage
    topic: str | None


def unwrapped(text: str) -> Unwrapped:
    """Take a summary out of its indentation or quote, its fence and its front matter."""
    text, notes = _out_of_fence(_dedented(text))
    front, body = markdown.split_front_matter(text)
    # Rules around `Done: ...` and `Next: ...` are only decoration.
    if any(topic_of(line.partition(":")[0], exact=True) in ("done", "next", "decisions") for line in front):
        return Unwrapped("\n".join([*front, body]), "", notes)
    title_line = next((line for line in front if line.lower().startswith("title:")), "")
    other_keys = "\n".join(line for line in front if line != title_line)
    if other_keys.strip():
        notes.append(other_keys)
    return Unwrapped(body, title_line.partition(":")[2].strip(" \"'"), notes)


def _dedented(text: str) -> str:
    is_quote = all(line.startswith(">") for line in text.split("\n") if line.strip())
    if is_quote and "\n" in text.strip():
        text = re.sub(r"(?m)^> ?", "", text)
    first, _, rest = dedent(text).strip("\n").partition("\n")
    # In a quoted argument, the first line follows the quote and has no indentation.
    has_headings = re.search(r"(?m)^(?:#{1,6} |\*\*|\w[\w ]{1,20}:$)", dedent(rest))
    if has_headings and not markdown.starts_with_item(first) and "```" not in first:
        rest = dedent(rest)
    return f"{first}\n{rest}"


def _out_of_fence(text: str) -> tuple[str, list[str]]:
    """Return what a fence holds, and the words around it, if the fence is all that the summary has."""
    opening = re.search(r"(?m)^(`{3,}|~{3,}) ?(?:(markdown|md)|text)?[ \t]*\n", text)
    if not opening:
        return text, []
    before, rest = text[: opening.start()], text[opening.end() :]
    closing = re.match(rf"(?s)(.*)\n{opening[1]}[ \t]*(?:\n|$)", rest)
    if not closing:
        return text, []
    inside, after = _dedented(closing[1]), rest[closing.end() :]
    if not _is_the_summary(inside, before, after, is_markdown=bool(opening[2])):
        return text, []
    return inside, [part.strip() for part in (before, after) if part.strip()]


def _is_the_summary(inside: str, before: str, after: str, is_markdown: bool) -> bool:
    """Return whether what a fence holds is the summary itself, and no example in one."""
    around = f"{before}\n{after}"
    if re.search(r"(?m)^(?:[-*+][^\S\n]|#|```|~~~|\d+\.[^\S\n])", around):
        return False
    topics = {topic_of(passage.heading, exact=True) for passage in blocks.passages(inside)} - {None}
    if len(topics) > 1:
        return True
    if not around.strip():
        return bool(topics) or is_markdown
    return bool(topics) and re.search(_WHOLE_SESSION, before) is not None


def with_topics(found: list[Passage]) -> list[tuple[str | None, Passage]]:
    """Return each section's topic. A subheading belongs to the section above it, unless that holds them all."""
    state_count = sum(topic_of(passage.heading) == "state" for passage in found)
    parents: list[_Parent] = []
    result = []
    for index, passage in enumerate(found):
        parents = [parent for parent in parents if parent.passage.level < passage.level]
        if not parents:
            topic = _own_topic(passage, is_title=index == 0 and passage.level == 1)
        elif passage.level == blocks.LABEL:
            topic = _topic_of_label(passage, parents[-1], state_count)
        else:
            topic = _topic_of_subheading(passage, parents[-1], previous=found[index - 1])
        if 0 < passage.level < blocks.LABEL and not _holds_the_summary(found, index):
            parents.append(_Parent(passage, topic))
        result.append((topic, passage))
    return result


def _own_topic(passage: Passage, is_title: bool = False) -> str | None:
    topic = topic_of(passage.heading, exact=is_title) if passage.heading else None
    # A line that starts with `Next:` adds a task. Only a real list can close tasks by leaving them out.
    is_one_task = passage.is_inline and "; " not in passage.body
    if topic == "next" and (is_one_task or not is_plain_next(passage.heading)):
        return "added"
    return topic


def _topic_of_label(passage: Passage, parent: _Parent, state_count: int) -> str | None:
    topic = _own_topic(passage)
    # Below a heading, "**Status:** accepted" may be about that section alone.
    is_in_doubt = topic == "state" and passage.is_inline and parent.topic != "state"
    if is_in_doubt and (state_count > 1 or re.fullmatch(_VERDICT, passage.body)):
        return None
    return topic


def _topic_of_subheading(passage: Passage, parent: _Parent, previous: Passage) -> str | None:
    topic = topic_of(passage.heading, exact=True)
    if topic in (None, "state", "title"):
        return parent.topic
    if topic != "next":
        return topic
    # Right below a known section, "### Next steps" is only a heading of the wrong level.
    has_wrong_level = previous is parent.passage and passage.level != blocks.RUN_IN and topic_of(parent.passage.heading)
    return "next" if has_wrong_level and is_plain_next(passage.heading) else "added"


def _holds_the_summary(found: list[Passage], index: int) -> bool:
    """Return whether a heading stands above the whole summary, so that those below it are no subsections."""
    passage = found[index]
    is_first_heading = not any(other.heading for other in islice(found, min(index, 3)))
    if is_first_heading and topic_of(passage.heading, exact=True) in (None, "title"):
        return True
    if topic_of(passage.heading) in ("next", "added"):
        return False
    inner = takewhile(lambda other: other.level > passage.level, found[index + 1 : index + 50])
    topics = {topic_of(other.heading, exact=True) for other in inner if other.level < blocks.LABEL} - {None}
    return len(topics) > 1 or re.search(_WHOLE_SESSION, passage.heading) is not None
