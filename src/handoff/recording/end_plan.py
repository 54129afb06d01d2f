"""Decides what a summary adds to the memory. Nothing here changes anything."""

from typing import NamedTuple

from handoff.facts.fact_writer import FactWriter
from handoff.facts.ledger import Ledger
from handoff.formats import fact_line, handoff_file
from handoff.formats.entry import FACTS_TITLE, Additions, Entry, Section
from handoff.formats.handoff_file import key_of
from handoff.formats.marks import Kind
from handoff.formats.summary import Summary, headline
from handoff.formats.write import Ending, TaskChanges, Write
from handoff.history.unrecorded import Unrecorded, account_for
from handoff.history.wording import changes_lines, title_from_git
from handoff.memory.memory import Memory
from handoff.recording.attribution import Attribution, reconstructed
from handoff.recording.last_session import last_session
from handoff.recording.tasks import task_changes
from handoff.recording.writer import Writer, redaction_remarks, safe
from handoff.text import markdown
from handoff.text.ids import digest
from handoff.text.strings import size


class EndPlan(NamedTuple):
    write: Write
    closed: list[str]  # the tasks that leave the list
    ledger: Ledger  # from before the write
    remarks: list[str]


def plan_end(writer: Writer, summary: Summary, work: Attribution, auto: bool) -> EndPlan:
    memory, old = writer.memory, writer.memory.handoff
    rebuilt = reconstructed(writer, work)
    tasks, task_remarks = task_changes(memory, summary, writer.session)
    closed, still_open = old.ticked + tasks.closed, tasks.applied_to(old.tasks)
    state = _new_state(writer, summary, still_open)

    facts = FactWriter(memory)
    learned = facts.pin_added_by_hand() + [facts.state(facts.from_text(text)) for text in summary.learned]
    title = _title(writer.entry, summary, work.own or work.earlier, closed)
    lost = _about_to_be_lost(memory, state)
    additions = _additions(writer.entry, summary, title, tasks._replace(closed=closed)) | {
        Section.LEARNED: list(map(fact_line.render_line, learned)),
        Section.KEPT: [markdown.verbatim(safe(lost))] if lost.strip() else [],
        Section.CHANGES: changes_lines(work.own, writer.entry.body(Section.CHANGES)),
    }
    marks = writer.marks(writer.entry, Kind.AUTO if auto and not summary.tells_of_work else Kind.END).with_work(
        account_for(memory, work.own, work.left_out, writer.entry.marks),
        summary_key(writer, summary, old.state if state is None else state, still_open),
    )
    entry = writer.entry_with(title, marks, additions)

    tells_of_work = summary.tells_of_work or bool(additions[Section.DONE]) or writer.entry.kind == Kind.NOTE
    ending = Ending(last_session(writer, entry, tells_of_work, work.own or work.earlier), tasks, state)
    remarks = facts.remarks + redaction_remarks(lost) + task_remarks
    return EndPlan(Write([entry, *rebuilt], ending), closed, ledger=facts.ledger, remarks=remarks)


def summary_key(writer: Writer, summary: Summary, state: str, tasks: list[str]) -> str:
    """Return a hash of who said what, and of the State and tasks that came of it."""
    who = (writer.byline.agent, writer.session.id if writer.session else "")
    return digest(repr((who, summary) + (key_of(state), list(map(key_of, tasks)))), 6)  # noqa: RUF005


def _new_state(writer: Writer, summary: Summary, tasks: list[str]) -> str | None:
    old = writer.memory.handoff
    if summary.state is not None:
        return markdown.escape(summary.state)
    if old.is_ours:
        return None
    # From a hand-written file, the state is carried over only if it leaves room for the rest.
    fits = size(old.state) + sum(map(size, tasks)) <= writer.memory.project.config.handoff_bytes * 2 // 3
    return markdown.escape(old.state) if fits else f"See `handoff show {writer.entry.id}`."


def _about_to_be_lost(memory: Memory, state: str | None) -> str:
    """Return the hand-written text that the rewrite does not carry over for certain."""
    old = memory.handoff
    if not old.is_ours:
        return memory.handoff_text
    lost = list(old.other)
    if old.has_edited_last:
        lost.append(f"## {handoff_file.LAST}\n{old.last}")
    if old.has_edited_state and state not in (None, old.state):
        lost.append(f"## {handoff_file.STATE}\n{old.state}")
    return "\n\n".join(lost)


def _title(entry: Entry, summary: Summary, work: Unrecorded, closed: list[str]) -> str:
    if summary.title:
        return summary.title
    if entry.marks.kind == Kind.END and entry.title != FACTS_TITLE:
        return entry.title
    if said := summary.done + summary.decisions + summary.dead_ends + summary.notes:
        return headline(said[0])
    if entry.kind == Kind.NOTE:
        return entry.title
    if work:
        return title_from_git(work)
    leads = [("Closed: ", closed), ("", [summary.state or ""]), ("Next: ", list(summary.next))]
    fallback = FACTS_TITLE if summary.learned else "No change"
    return next((headline(lead + texts[0]) for lead, texts in leads if texts and texts[0]), fallback)


def _additions(entry: Entry, summary: Summary, title: str, tasks: TaskChanges) -> Additions:
    """Return what the summary says that the entry does not hold yet."""
    below = "".join(section.body for section in entry.sections[1:])
    is_said_below = entry.title.removesuffix("…") in below or entry.kind == Kind.AUTO
    superseded = () if entry.title in (title, FACTS_TITLE) or is_said_below else (f"Earlier: {entry.title}",)
    # Ticked boxes that were never tasks are simply things done.
    closed = set(map(key_of, tasks.closed))
    ticked = tuple(text for text in summary.finished if key_of(text) not in closed)
    said = {Section.DONE: superseded + summary.done + ticked, Section.DECISIONS: summary.decisions}
    said[Section.DEAD_ENDS] = summary.dead_ends
    lists = {name: list(map(markdown.escape, texts)) for name, texts in said.items()}
    additions = {}
    for name, texts in (lists | {Section.NEXT: tasks.added, Section.CLOSED: tasks.closed}).items():
        there = set(entry.items(name))
        additions[name] = [markdown.bullet(text) for text in texts if text not in there]
    for name, texts in ((Section.STATE, [summary.state or ""]), (Section.NOTES, list(summary.notes))):
        there_is = entry.body(name).endswith
        additions[name] = [text for text in map(markdown.escape, filter(None, texts)) if not there_is(text)]
    return additions
