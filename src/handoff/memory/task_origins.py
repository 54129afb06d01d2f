"""Who added each open task, and when. The log says so, and so every clone agrees."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handoff.formats.entry import Entry, Section
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import text_hash
from handoff.formats.person import Person
from handoff.formats.span import Span
from handoff.formats.task_names import TaskList, keys_of, task_key
from handoff.formats.worklog import Worklog
from handoff.memory.memory import Memory
from handoff.repo.memo import Memo
from handoff.text import markdown
from handoff.text.ids import digest

_LISTS = rb"\n#{2,4} (Next|Closed):? *\r?(?=\n)((?:\n(?!#).*)*)"


class Origin(NamedTuple):
    date: str | None
    authors: list[Person]  # several if branches added it independently; an empty one where git had no identity


class _Mention(NamedTuple):
    """A task under an entry's Next or Closed."""

    span: Span
    wording: str
    is_closed: bool = False  # by that same entry


_ORIGINS = Memo("task-origins", dict[str, Origin])


def task_origins(memory: Memory) -> dict[str, Origin]:
    """Return the origin of each open task that one of our entries added. One that was typed by hand has none."""
    handoff = memory.handoff
    if not handoff.tasks:
        return {}
    key = memory.log_stamp + digest(repr((handoff.tasks, handoff.meta.get("reworded"))), 20)
    return _ORIGINS.of(memory.package).get(memory.repo, key, lambda: _origins(memory.log, handoff))


def _origins(log: Worklog, handoff: Handoff) -> dict[str, Origin]:
    """Play the log from its start. Closing a task ends its story, so adding it again begins a new one."""
    wordings = _Wordings(handoff)
    stories: dict[str, list[_Mention]] = {}
    for span, section, wording in _lists_with(log, wordings):
        if (task := wordings.task_of(wording)) is None:
            continue
        story = stories.get(task, [])
        if section == Section.NEXT:
            stories[task] = [*(earlier for earlier in story if not earlier.is_closed), _Mention(span, wording)]
        else:
            stories[task] = _after_closing(story, task, _Mention(span, wording))
    origins = {task: _origin(log, story, wordings) for task, story in stories.items() if story}
    return {task: origin for task, origin in origins.items() if origin}


def _after_closing(story: list[_Mention], task: str, closed: _Mention) -> list[_Mention]:
    if task_key(closed.wording) == task_key(task):
        # An entry that lists a task and closes it may have done so in either order.
        return [earlier._replace(is_closed=True) for earlier in story if earlier.span == closed.span]
    if any(task_key(earlier.wording) == task_key(closed.wording) for earlier in story):  # that was only a look-alike
        return [earlier for earlier in story if task_key(earlier.wording) == task_key(task)]
    return story


def _origin(log: Worklog, story: list[_Mention], wordings: "_Wordings") -> Origin | None:
    """An entry lists a task only to add it or to reword it, and rewording does not make it one's own."""
    first = log.read(story[0].span)
    if wordings.is_rewording(story[0].wording) or _is_unsigned(first):
        return None
    later = (log.read(mention.span) for mention in story[1:] if not wordings.is_rewording(mention.wording))
    authors = [first.person, *(entry.person for entry in later if not entry.was_pending_by_hand)]
    return Origin(first.date, list(dict.fromkeys(authors)))


def _is_unsigned(entry: Entry) -> bool:
    return entry.was_pending_by_hand and not entry.person


def _lists_with(log: Worklog, wordings: "_Wordings") -> Iterator[tuple[Span, str, str]]:
    """Yield the lines under Next and Closed that may be an open task, oldest first. Parsing each entry is too slow."""
    lists = re.compile(_LISTS)
    for span in reversed(log.newest_first):
        for section, body in lists.findall(log.data, span.start, span.end) if span.hidden else ():
            text = body.decode(errors="replace").replace("\r", "")
            for wording in markdown.bullets(text) if wordings.may_be_in(text) else ():
                if wordings.may_be_in(wording):
                    yield span, section.decode(), wording.removeprefix("[ ] ")


class _Wordings:
    """Knows the open tasks in the wordings that they have had."""

    def __init__(self, handoff: Handoff) -> None:
        self._tasks = TaskList(handoff.tasks)
        self._by_hash = {text_hash(task): task for task in handoff.tasks}
        self._reworded = handoff.reworded
        self._cores = {_letters(key) for task in handoff.tasks for key in (task, *keys_of(task))}

    def may_be_in(self, text: str) -> bool:
        return any(map(_letters(text).__contains__, self._cores))

    def task_of(self, wording: str) -> str | None:
        tasks, now = self._tasks, self._reworded.get(text_hash(wording), "")
        return tasks.same(wording) or self._by_hash.get(now) or tasks.find(wording) or tasks.with_other_remark(wording)

    def is_rewording(self, wording: str) -> bool:
        return text_hash(wording) in self._reworded.values()


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
