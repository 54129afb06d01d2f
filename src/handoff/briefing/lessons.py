"""Tried and decided: the older dead ends and decisions that still matter."""

from collections import defaultdict
from heapq import nlargest
from itertools import islice
from posixpath import basename
from typing import NamedTuple

from handoff.formats.kinds import DECISION, DONE, LESSONS, OTHER
from handoff.formats.passages import Passage, changed_files, passages_of
from handoff.formats.placeholders import is_placeholder
from handoff.history.branches import Branch, files_of_branch
from handoff.history.unrecorded import dirty_work
from handoff.memory.memory import Log, Memory
from handoff.project.cache import Cache
from handoff.search.matching import may_reverse, may_undo, stem, stems_of, tells_of_undoing, weight_of
from handoff.text.dates import sorted_by_date
from handoff.text.ids import plain_key
from handoff.text.secrets import redact
from handoff.text.strings import clip, size

_BYTES = 2000
_LINE_BYTES = 400
_OVERHEAD = 36  # the bullet, the date and the kind
# So that a briefing costs the same however long the log is. Older ones still come as hints.
_MOST_CONSIDERED = 1500
_MOST_TRIED = 60
_MOST_LATER = 2
_LONGEST_CHAIN = 5
_MOST_HOLDERS = 100
_LEAST_WEIGHT = 0.6


class Lesson(NamedTuple):
    kind: str
    text: str
    date: str | None
    entry: str
    branch: str


class _Known(NamedTuple):
    lesson: Lesson
    stems: str  # of its text
    context: str  # the stems of its entry's title, and the files that the entry changed


_OLDER = Cache("older-lessons", list[_Known])
_CHOSEN = Cache("lessons", list[Lesson])


def earlier_lessons(memory: Memory, told: str, branches: list[Branch]) -> list[Lesson]:
    """Return the lessons for a briefing, newest first. One in the text `told` only comes as another's reversal."""
    git, handoff = memory.project.git, memory.handoff
    subject = "\n".join([handoff.goal, *handoff.tasks, *(own.text for own in handoff.own)])[:20_000]
    dirty = sorted(dirty_work(memory))[:50]

    def choose() -> list[Lesson]:
        newest_first = [known for part in memory.read_in_parts(_OLDER, _lessons_in) for known in part]
        pool = sorted_by_date(newest_first[::-1], lambda known: known.lesson.date)[::-1][:_MOST_CONSIDERED]
        return _Choice(pool, plain_key(told)).made(subject, dirty + files_of_branch(memory)) if pool else []

    return _CHOSEN.get(
        memory.project.store, repr([memory.version, subject, told, dirty, git.status.head, branches]), choose
    )


def _lessons_in(log: Log) -> list[_Known]:
    found: list[_Known] = []
    for entry in islice(log.entries(), 4 * _MOST_CONSIDERED):
        passages = passages_of(entry)
        context = " ".join([stems_of(entry.title), *changed_files(passages)])
        for passage in reversed([Passage(entry.title, OTHER), *passages]):
            is_undoing = passage.kind == OTHER and tells_of_undoing(passage.text)
            if is_undoing or (passage.kind in LESSONS and not is_placeholder(passage.text)):
                text = clip(redact(passage.text), _LINE_BYTES)
                found.append(
                    _Known(
                        Lesson(
                            DONE if is_undoing else passage.kind,
                            text,
                            entry.date,
                            entry=entry.id,
                            branch=entry.byline.branch,
                        ),
                        stems_of(text),
                        context,
                    )
                )
        if len(found) >= _MOST_CONSIDERED:
            break
    return found


class _Choice:
    def __init__(self, pool: list[_Known], told: str) -> None:
        self._pool, self._told = pool, told
        self._stems = [set(known.stems.split()) for known in pool]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, stems in enumerate(self._stems):
            for term in stems:
                self._holders[term].append(index)

    def _weight(self, stems: set[str]) -> float:
        return sum(weight_of(term, len(self._holders[term]), len(self._pool)) for term in sorted(stems))

    def _is_told(self, index: int) -> bool:
        return plain_key(self._pool[index].lesson.text.removesuffix("…")) in self._told

    def made(self, subject: str, files: list[str]) -> list[Lesson]:
        """Return first those that bear on the subject or the files, then the newest, as far as there is room."""
        wanted, names = set(stems_of(subject).split()), set(stems_of(" ".join(map(basename, files))).split())
        names -= {stem(path.rpartition(".")[2]) for path in files}

        def bearing(index: int) -> float:
            context = set(self._pool[index].context.split())
            own = self._weight(self._stems[index] & wanted) + self._weight(self._stems[index] & names) / 2
            weight = own + self._weight(context & wanted - self._stems[index]) / 2 + 0.6 * bool(context & set(files))
            return weight if weight >= _LEAST_WEIGHT else 0

        chosen: dict[str, int] = {}
        room = _BYTES
        lessons = (index for index, known in enumerate(self._pool) if known.lesson.kind != DONE)
        for index in sorted(lessons, key=lambda index: -bearing(index))[:_MOST_TRIED]:
            if self._is_told(index) or size(self._pool[index].lesson.text) + _OVERHEAD > room:
                continue
            group = {plain_key(self._pool[at].lesson.text): at for at in self._with_reversals(index)}
            new = {key: at for key, at in group.items() if key not in chosen}
            cost = sum(size(self._pool[at].lesson.text) + _OVERHEAD for at in new.values() if not self._is_told(at))
            if cost <= room:
                chosen, room = chosen | new, room - cost
        return [self._pool[index].lesson for index in sorted(chosen.values())]

    def _with_reversals(self, index: int) -> list[int]:
        """Return a lesson and the later ones on its subject, each with its own likeliest reversal in turn."""
        group = self._reversals(index)[:_MOST_LATER]
        for member in group:
            group += [at for at in self._reversals(member)[:1] if at not in group and len(group) < _LONGEST_CHAIN]
        return sorted([index, *group], reverse=True)

    def _reversals(self, index: int) -> list[int]:
        """Return the later lessons that may reverse one, the likeliest first."""
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(self._stems[index]):
            weight = self._weight({term})
            for at in self._holders[term][:_MOST_HOLDERS]:
                shared[at] += weight * (at < index)
        lesson = self._pool[index].lesson
        best = ((self._pool[at].lesson, at) for at in nlargest(5, sorted(shared), key=shared.__getitem__))
        return [
            at
            for later, at in best
            if (
                lesson.kind == DECISION and may_undo(later.text, shared[at])
                if later.kind == DONE
                else DECISION in (lesson.kind, later.kind) and may_reverse(later.text, lesson.text, shared[at])
            )
        ]
