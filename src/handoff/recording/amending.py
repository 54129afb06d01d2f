"""`end --amend`: takes out of the session's entry what the new summary is to replace."""

from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats import fact_line
from handoff.formats.entry import Entry, Section
from handoff.formats.marks import Kind
from handoff.formats.summary import Summary
from handoff.recording.writer import Writer
from handoff.sessions import registry

_SECTIONS = {"goal": Section.GOAL, "done": Section.DONE, "decisions": Section.DECISIONS, "dead_ends": Section.DEAD_ENDS}
_SECTIONS |= {"state": Section.STATE, "next": Section.NEXT, "notes": Section.NOTES}


class Amendment(NamedTuple):
    writer: Writer  # whose entry is now without the sections that the summary names
    withdrawn: list[str]  # the tasks that those sections added


def amendment(writer: Writer, summary: Summary) -> Amendment:
    entry = writer.entry if writer.entry.source else _entry_of_closed_session(writer)
    withdrawn = entry.items(Section.NEXT) if summary.next else []
    for field, section in _SECTIONS.items():
        entry = entry.without(section) if getattr(summary, field) else entry
    if summary.learned:
        # What `remember` and `forget` wrote is not part of the summary.
        kept = [line for line in entry.facts if line.explicit or line.replaces or line.action == fact_line.FORGOT]
        learned = {Section.LEARNED: list(map(fact_line.render_line, kept))}
        entry = entry.without(Section.LEARNED).written(
            writer.memory.project.now, entry.title, entry.byline, entry.marks, learned
        )
    byline = writer.byline._replace(agent=entry.byline.agent)
    return Amendment(
        writer._replace(entry=entry._replace(title=summary.title or entry.title), byline=byline), withdrawn
    )


def _entry_of_closed_session(writer: Writer) -> Entry:
    """Return the last entry, for a session that had no id and so closed with its `end`."""
    memory, entry = writer.memory, writer.memory.topmost()
    hint = "run `handoff end` without --amend, or edit the log"
    if writer.earlier or (entry and not memory.is_open(entry)):
        raise HandoffError("the entry to amend is committed, and a committed one is never changed", hint)
    owners = [session for session in registry.every(memory.project.store) if entry and entry.id in session.entries]
    is_own = (
        entry
        and entry.marks.author == writer.marks(entry, Kind.END).author
        and entry.byline.agent == writer.byline.agent
    )
    if entry is None or not is_own or owners or (writer.session and writer.session.id):
        raise HandoffError("this session has no entry to amend", hint)
    return entry
