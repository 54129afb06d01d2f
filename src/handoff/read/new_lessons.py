"""What the writer of a lesson is told: which older one it may contradict, and a slip in an id or a guard."""

import re
from collections.abc import Iterator, Sequence

from handoff.formats.clauses import clauses_of, guards_in
from handoff.formats.guards import fault_of
from handoff.formats.item import FACT, NAMES, Item
from handoff.memory.index import PIECE_BYTES, Index
from handoff.memory.lesson import Lesson
from handoff.memory.memory import Memory
from handoff.read.guards import from_root, missing_place
from handoff.read.match import Matcher
from handoff.text.strings import clip

_MOST_COMPARED = 12
_MOST_REMARKS = 3


def remarks_on(memory: Memory, lessons: Sequence[Lesson]) -> list[str]:
    """Return what there is to say of the lessons that a write has just stored."""
    if not lessons:
        return []
    faulty = [remark for lesson in lessons for remark in _slips_in_guards(memory, lesson)]

    def read(index: Index) -> list[str]:
        items = [item for lesson in lessons for item in index.items_with_id(lesson.id)[-1:]]
        unknown = [remark for item in items for remark in _slips_in_ids(index, item)]
        return unknown + faulty + _contradictions(index.of(memory.repo.packages.above(memory.package)), items)

    return memory.reopened().read_index(read, PIECE_BYTES)


def _slips_in_guards(memory: Memory, lesson: Lesson) -> Iterator[str]:
    clauses, kept = clauses_of(lesson.text), f"{lesson.id} is kept, but its guard"
    for clause in clauses.guard_clauses:
        if not guards_in(clause):
            forms = "Guard: `COMMAND`, or Guard: `TEXT` in `PATH`"
            yield f'{kept} "{clip(clause, 120)}" is malformed and refuses nothing; write {forms}'
    for guard in clauses.guards:
        if fault := fault_of(guard):
            yield f"{kept} {clip(guard.label, 120)} refuses nothing, as it {fault}"
        elif missing := missing_place(memory.repo, from_root(memory.repo, guard, memory.package), memory.package):
            yield f"{lesson.id} {missing}"


def _slips_in_ids(index: Index, item: Item) -> list[str]:
    if not index.state.is_complete:
        return []
    views = (index.of(None), index.sources())
    unknown = [name for name in clauses_of(item.text).replaces if not any(view.items_with_id(name) for view in views)]
    remarks = [f"{item.id} says that it replaces {name}, but no lesson here has that id" for name in unknown]
    for name in re.findall(r"(?i)\b(?:replaces|supersedes) \W?(\w{8})\b", item.text):
        if any(not index.is_retired(other) for other in index.items_with_id(name)):
            remarks.append(f"{name} still stands, as only `Replaces: ID` retires; run `handoff forget {name}`")
    return remarks


def _contradictions(index: Index, items: list[Item]) -> list[str]:
    matcher, remarks = Matcher(index), {}
    for item in items[:_MOST_COMPARED]:
        older = None if item.retires else matcher.may_be_contradicted_by(item)
        # The writer of a fact has already been told of a fact that is nearly the same.
        if older and not (older.kind == item.kind == FACT):
            remarks[older.id] = (
                f"{item.id} may contradict an older {NAMES[older.kind].lower()}, "
                f'"{clip(clauses_of(older.text).claim, 120)}"; if that no longer holds, run `handoff forget {older.id}`'
            )
    return list(remarks.values())[:_MOST_REMARKS]
