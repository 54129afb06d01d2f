"""`note`: one line for this session's entry."""

from collections.abc import Sequence
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.facts.fact_writer import FactWriter
from handoff.formats.change import Change
from handoff.formats.clauses import REPLACES, WHEN, clauses_of, with_clause, with_guards
from handoff.formats.entry import FACTS_TITLE, Section
from handoff.formats.fact_line import FactLine, render_line
from handoff.formats.item import FACT
from handoff.formats.metadata import Kind
from handoff.formats.summary import headline
from handoff.memory.lesson import Lesson
from handoff.memory.lesson_ids import find_lesson
from handoff.memory.memory import Memory
from handoff.repo.home_paths import without_home
from handoff.sessions.session import Caller
from handoff.text import markdown
from handoff.text.strings import one_line
from handoff.write.draft import Draft
from handoff.write.redaction import report_redaction, safe
from handoff.write.writer import Writer, hand_written_fact_hashes, record_change, required, with_writer

_SECTIONS = {"done": Section.DONE, "decision": Section.DECISIONS, "dead-end": Section.DEAD_ENDS}


class Noted(NamedTuple):
    id: str  # of its entry
    warnings: list[str]
    lessons: Sequence[Lesson] = ()  # the line, if it is a new lesson


class NewNote(NamedTuple):
    text: str
    kind: str = "done"
    when: str = ""
    replaces: str = ""
    guards: tuple[str, ...] = ()


def add_note(memory: Memory, caller: Caller, note: NewNote) -> Noted:
    if note.kind not in _SECTIONS:
        raise HandoffError(f"there is no kind of note {note.kind!r}", f"use one of {', '.join(_SECTIONS)}")

    def act(writer: Writer) -> Noted:
        remarks = writer.remarks + report_redaction(writer.memory, [note.text, note.when, *note.guards])
        line = without_home(memory.repo.root, _with_clauses(writer.memory, note))
        section, clauses = _SECTIONS[note.kind], clauses_of(line)
        if section == Section.DONE and (clauses.when or clauses.replaces or clauses.guard_clauses):
            section = Section.DECISIONS
            remarks.append("noted as a decision, since what is only done never comes back as a hint")
        # It may replace a fact, which must then leave Keep in mind.
        facts = FactWriter(writer.memory) if clauses.replaces else None
        change = _plan(writer.draft, line, section, facts.log_added_by_hand() if facts else [])
        if facts:
            change = change._replace(logged_texts=hand_written_fact_hashes(writer.memory.handoff))
        stored = record_change(writer, change, Kind.NOTE, facts.ledger if facts else None)
        return Noted(change.entry.id, remarks, [lesson for lesson in stored.lessons if lesson.kind != FACT])

    return with_writer(memory, caller, act)


def _with_clauses(memory: Memory, note: NewNote) -> str:
    line = with_clause(required(note.text, "note"), WHEN, one_line(safe(note.when)))
    line = with_guards(line, (one_line(safe(guard)) for guard in note.guards))
    return with_clause(line, REPLACES, find_lesson(memory, note.replaces).id if note.replaces else "")


def _plan(draft: Draft, line: str, section: Section, learned: list[FactLine]) -> Change:
    title = draft.entry.title
    if title in ("", FACTS_TITLE):
        title = headline(clauses_of(line).claim)
    additions = {section: [markdown.bullet(markdown.escape(line))], Section.LEARNED: list(map(render_line, learned))}
    return Change([draft.written(title, draft.metadata(Kind.NOTE), additions)], draft.order)
