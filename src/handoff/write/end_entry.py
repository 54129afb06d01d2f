"""What a summary adds to its session's entry."""

from collections.abc import Sequence

from handoff.formats.change import TaskChanges
from handoff.formats.clauses import clauses_of
from handoff.formats.entry import FACTS_TITLE, Additions, Entry, Section
from handoff.formats.metadata import Kind
from handoff.formats.summary import Summary, headline
from handoff.formats.task_names import TaskList
from handoff.sessions.history.unrecorded import Unrecorded
from handoff.sessions.history.wording import title_from_git
from handoff.text import markdown


def title_for(entry: Entry, summary: Summary, work: Unrecorded, closed: Sequence[str]) -> str:
    """Return the title that was given, or else the best that the summary and the work offer."""
    if summary.title:
        return summary.title
    if entry.metadata.kind == Kind.END and entry.title != FACTS_TITLE:
        return entry.title
    if said := summary.done + summary.decisions + summary.dead_ends + summary.notes:
        return headline(clauses_of(said[0]).claim)
    if entry.kind == Kind.NOTE:
        return entry.title
    if work:
        return title_from_git(work)
    return _title_without_work(summary, closed)


def _title_without_work(summary: Summary, closed: Sequence[str]) -> str:
    if closed:
        return headline(f"Closed: {closed[0]}")
    if summary.goal:
        return headline(f"Goal: {summary.goal}")
    if summary.state:
        return headline(summary.state)
    if summary.next and summary.next[0]:
        return headline(f"Next: {summary.next[0]}")
    return FACTS_TITLE if summary.learned else "No change"


def additions_for(entry: Entry, summary: Summary, title: str, tasks: TaskChanges) -> Additions:
    """Return what the summary says that the entry does not hold yet."""
    done = [*_earlier_title(entry, title), *summary.done, *_ticked_but_no_task(summary, tasks)]
    lists = {
        Section.DONE: _escaped(done),
        Section.DECISIONS: _escaped(summary.decisions),
        Section.DEAD_ENDS: _escaped(summary.dead_ends),
        Section.NEXT: [*tasks.added, *tasks.reworded.values()],
        Section.CLOSED: list(tasks.closed),
    }
    # A fact is one line, so one with a code block is kept whole as well.
    facts_with_code = [text for text in summary.learned if markdown.fenced_lines(text.split("\n"))]
    prose = {
        Section.GOAL: _escaped([summary.goal]),
        Section.STATE: _escaped([summary.state]),
        Section.NOTES: _escaped([*summary.notes, *facts_with_code]),
    }
    additions = {}
    for section, texts in lists.items():
        there = set(entry.items(section))
        additions[section] = [markdown.bullet(text) for text in texts if text not in there]
    for section, texts in prose.items():
        additions[section] = [text for text in texts if not entry.body(section).endswith(text)]
    return additions


def _escaped(texts: Sequence[str | None]) -> list[str]:
    return [markdown.escape(text) for text in texts if text]


def _earlier_title(entry: Entry, title: str) -> list[str]:
    """Return a line that keeps the entry's title, if a new one replaces it and nothing below says the same."""
    below = "".join(section.body for section in entry.sections[1:])
    is_said_below = entry.title.removesuffix("…") in below or entry.kind == Kind.AUTO
    if is_said_below or entry.title in (title, FACTS_TITLE):
        return []
    return [f"Earlier: {entry.title}"]


def _ticked_but_no_task(summary: Summary, tasks: TaskChanges) -> list[str]:
    """Return the ticked boxes that were never tasks, and so are simply things done."""
    closed = TaskList(tasks.closed)
    said = "\n".join([*summary.done, *summary.notes, summary.state or ""])
    return [text for text in summary.finished if not closed.same(text) and text.partition(" (")[0] not in said]
