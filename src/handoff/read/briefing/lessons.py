"""The lessons in a briefing. The choice is kept until something that it rests on changes."""

from typing import NamedTuple

from handoff.formats.clauses import clauses_of
from handoff.formats.item import Item
from handoff.memory.memory import Memory
from handoff.memory.work_tree import dirty_work
from handoff.repo.branches import Branch
from handoff.repo.memo import Memo
from handoff.text.ids import plain_key

MOST_FILES = 50


class Lessons(NamedTuple):
    earlier: list[Item]  # dead ends and decisions, newest first, each with any later line that takes it back
    untold: list[Item]  # those of them that the handoff and the newer entries do not say already
    left_out: int
    bearing_facts: list[str]  # ids
    # The lessons that the handoff or the newer entries say, by their `claim_key`.
    ids: dict[str, str]
    retired: list[str]


_LESSONS = Memo("lessons", Lessons)


def lessons_for_briefing(memory: Memory, told: str, branches: list[Branch]) -> Lessons:
    """Choose by the goal, the open tasks and the changed files. `told` is what the briefing says anyway."""
    handoff = memory.handoff
    subject = "\n".join([handoff.goal, *handoff.tasks, *(own.text for own in handoff.own)])[:6000]
    dirty = sorted(filter(memory.is_nearest_to, dirty_work(memory)))[:MOST_FILES]

    def compute() -> Lessons:
        from handoff.read.briefing.lesson_choice import choose_lessons  # most briefings find their choice kept

        return choose_lessons(memory, subject, dirty, told)

    stamps = memory.log_stamps if memory.repo.packages else memory.log_stamp
    key = repr([stamps, subject, told, dirty, memory.repo.git.status.head, branches])
    return _LESSONS.of(memory.package).get(memory.repo, key, compute)


def claim_key(text: str) -> str:
    """Return what a lesson is known by in other text, where it may be clipped or formatted."""
    return plain_key(clauses_of(text).claim)[:100]
