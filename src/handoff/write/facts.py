"""Stating and confirming a fact, and retiring any lesson."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.facts.fact_writer import FactWriter
from handoff.facts.ledger import Fact, all_facts, find_fact
from handoff.facts.owning_memory import memory_with_id
from handoff.facts.personal import personal_facts, personal_memory
from handoff.facts.status import Checked, check_facts
from handoff.formats import fact_line
from handoff.formats.change import Change
from handoff.formats.clauses import WHEN, clauses_of, with_clause, with_guards
from handoff.formats.entry import FACTS_TITLE, Section
from handoff.formats.fact_line import FactLine
from handoff.formats.item import FACT, Item
from handoff.formats.metadata import Kind
from handoff.memory.lesson import Lesson
from handoff.memory.lesson_ids import SHORTEST_ID, bare_id, find_lesson, is_retired, items_with_id
from handoff.memory.memory import Memory
from handoff.repo.home_paths import without_home
from handoff.repo.user_data import data_folder
from handoff.sessions.session import Caller
from handoff.text.strings import clip, one_line
from handoff.write.redaction import report_redaction, safe
from handoff.write.writer import Stored, Writer, hand_written_fact_hashes, record_change, required, with_writer

_LONGEST_QUOTE = 300  # of a lesson, in the line that retires it


class NewFact(NamedTuple):
    text: str
    places: tuple[str, ...] = ()
    kind: str = ""
    reason: str = ""
    pinned: bool = False
    replaces: str = ""
    when: str = ""
    guards: tuple[str, ...] = ()


class Recorded(NamedTuple):
    """A fact, once it has been stated or confirmed."""

    item: Checked
    remarks: list[str]
    lessons: Sequence[Lesson] = ()


class Forgotten(NamedTuple):
    id: str
    kind: str
    text: str
    remarks: list[str]


class RetiredElsewhere(NamedTuple):
    memories: list[Memory]  # that have changed
    remarks: list[str]


def remember(memory: Memory, caller: Caller, new: NewFact) -> Recorded:
    if new.kind not in ("", *fact_line.KINDS):
        raise HandoffError(f"there is no kind {new.kind!r}", f"use one of {', '.join(fact_line.KINDS)}")

    def decide(facts: FactWriter) -> FactLine:
        facts.remarks += report_redaction(memory, [new.text, new.reason, new.when, *new.guards])
        replaced = _find(facts.memory, new.replaces) if new.replaces else None
        line = facts.state(_line_for(facts, new)._replace(replaces=replaced.id if replaced else ""))
        if line.action == fact_line.CONFIRMED:
            facts.remarks.append(f"already known as {line.id}")
        elif isinstance(replaced, Fact) and replaced.citations and not line.citations:
            facts.remarks.append(
                f"the old fact cited code and this one does not; see `handoff confirm {line.id} --cite`"
            )
        return line

    return _record(memory, caller, decide)


def _line_for(facts: FactWriter, new: NewFact) -> FactLine:
    root = facts.memory.repo.root

    def as_written(part: str) -> str:
        return without_home(root, one_line(safe(part)))

    line = facts.from_text(without_home(root, required(new.text, "fact")))
    text, reason, when = line.text, as_written(new.reason), as_written(new.when)
    # The clause ends what a reader sees.
    if reason:
        reason = with_clause(reason, WHEN, when)
    else:
        text = with_clause(text, WHEN, when)
    # In the text, a guard is part of what the fact is. A reason may change with each confirmation.
    text = with_guards(text, map(as_written, new.guards))
    citations = tuple(dict.fromkeys(facts.cite(list(new.places)) + line.citations))
    return line._replace(text=text, reason=reason, citations=citations, kind=new.kind, pinned=new.pinned, explicit=True)


def _find(memory: Memory, typed: str) -> Fact | Item:
    """Return the fact or other lesson that has an id."""
    name, facts = bare_id(typed), all_facts(memory)
    if _names_a_fact(name, facts) and all(item.kind == FACT for item in items_with_id(memory, name)):
        return find_fact(facts, name)
    return find_lesson(memory, typed)


def _names_a_fact(typed: str, facts: list[Fact]) -> bool:
    return len(typed) >= SHORTEST_ID and any(
        name.startswith(typed) for fact in facts for name in (fact.id, *fact.aliases)
    )


def remember_personal(caller: Caller, new: NewFact) -> Recorded:
    if new.places:
        raise HandoffError("a personal fact cites no code", "leave out --cite or --personal")
    memory = personal_memory(data_folder())
    memory.repo.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    item, remarks, _ = remember(memory, Caller(caller.agent), new._replace(pinned=True))
    if clauses_of(item.fact.text).guard_clauses:
        remarks.append("a personal fact's guard refuses nothing; leave out --personal to set it up in a repository")
    return Recorded(item._replace(is_personal=True), remarks)


def confirm(memory: Memory, caller: Caller, typed: str, places: list[str]) -> Recorded:
    def decide(facts: FactWriter) -> FactLine:
        fact = facts.find(bare_id(typed))
        if fact.retired:
            raise HandoffError(f"fact {fact.id} is retired", "state it anew with `handoff remember`")
        citations = facts.cite(places) if places else facts.anchored_anew(fact)
        return FactLine(fact_line.CONFIRMED, fact.id, fact.text, citations=citations)

    return _record(memory, caller, decide)


def forget(memory: Memory, caller: Caller, typed: str) -> Forgotten:
    name = bare_id(typed)
    is_shared = _names_a_fact(name, all_facts(memory)) or items_with_id(memory, name)
    if not is_shared and _names_a_fact(name, [item.fact for item in personal_facts(memory.repo, True)]):
        memory, caller = personal_memory(data_folder()), Caller(caller.agent)
    return _forget(memory, caller, typed)


def _forget(memory: Memory, caller: Caller, typed: str, is_replaced: bool = False) -> Forgotten:
    """`is_replaced` says that a line in another log has just retired it, which this log has yet to say."""

    def act(writer: Writer) -> Forgotten:
        lesson = _find(writer.memory, typed)
        if isinstance(lesson, Fact):
            kind, text, was_retired = FACT, lesson.text, not is_replaced and lesson.retired
        else:
            kind, text = lesson.kind, clip(clauses_of(lesson.text).claim, _LONGEST_QUOTE)
            was_retired = not is_replaced and is_retired(writer.memory, lesson)
        if was_retired:
            return Forgotten(lesson.id, kind, text, [*writer.remarks, f"{lesson.id} was retired already"])
        facts = FactWriter(writer.memory)
        _store_lines(writer, facts, [*facts.log_added_by_hand(), FactLine(fact_line.FORGOT, lesson.id, text)])
        return Forgotten(lesson.id, kind, text, writer.remarks + facts.remarks)

    return with_writer(memory, caller, act)


def retire_in_other_logs(memory: Memory, caller: Caller, lessons: Sequence[Lesson]) -> RetiredElsewhere:
    """Forget, in its own log, each lesson of another memory that these new ones replace."""
    retired = RetiredElsewhere([], [])
    if not memory.repo.packages:
        return retired
    replaced = [name for lesson in lessons for name in clauses_of(lesson.text).replaces]
    for name in replaced:
        # The new lesson is stored, so a failure here must not be reported as a failed write.
        try:
            other = memory_with_id(memory.reopened(), name)
            if other.package != memory.package:
                retired.remarks.extend(_forget(other, caller, name, is_replaced=True).remarks)
                retired.memories.append(other)
                retired.remarks.append(f"{name} is from {other.layout.log.name}, so it is retired there too")
        except (HandoffError, OSError) as error:
            retired.remarks.append(f"{name} could not be retired in its own log ({error}); run `handoff forget {name}`")
    return retired


def _record(memory: Memory, caller: Caller, decide: Callable[[FactWriter], FactLine]) -> Recorded:
    """Store the line that `decide` returns, and return its fact as it then is."""

    def act(writer: Writer) -> Recorded:
        facts = FactWriter(writer.memory)
        lines = [*facts.log_added_by_hand(), decide(facts)]
        stored = _store_lines(writer, facts, lines)
        item = check_facts(writer.memory, [find_fact(stored.facts, lines[-1].id)])[0]
        if item.needs_review:
            facts.remarks.append(f"its {item.verdict}; if it still holds, run `handoff confirm {item.fact.id}`")
        return Recorded(item, writer.remarks + facts.remarks, stored.lessons)

    return with_writer(memory, caller, act)


def _store_lines(writer: Writer, facts: FactWriter, lines: list[FactLine]) -> Stored:
    draft, learned = writer.draft, {Section.LEARNED: list(map(fact_line.render_line, lines))}
    entry = draft.written(draft.entry.title or FACTS_TITLE, draft.metadata(Kind.FACTS), learned)
    change = Change([entry], draft.order, logged_texts=hand_written_fact_hashes(writer.memory.handoff))
    return record_change(writer, change, Kind.FACTS, facts.ledger)
