"""`end`: from a summary to an entry and a new handoff."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.hashes import loose_hash, text_hash
from handoff.formats.metadata import Kind
from handoff.formats.summary import Summary, refuse_if_too_large
from handoff.memory.lesson import Lesson
from handoff.memory.memory import Memory
from handoff.repo import repositories
from handoff.repo.home_paths import without_home
from handoff.sessions import registry
from handoff.sessions.baseline import take_baseline
from handoff.sessions.history.unrecorded import Unrecorded, note_files_in_folders
from handoff.sessions.history.wording import in_brief
from handoff.sessions.session import Caller, Session, Shown
from handoff.text import markdown
from handoff.text.strings import clean, size
from handoff.write.amending import note_for_amend
from handoff.write.attribution import Attribution, attribute
from handoff.write.end_plan import Plan, plan, summary_key
from handoff.write.other_memories import kept_to_this_memory, own_work_elsewhere, remarks_on_work_elsewhere
from handoff.write.redaction import report_redaction, safe
from handoff.write.rescue import keeping_summary, whole_summary
from handoff.write.situation import gather
from handoff.write.tasks import without_ages
from handoff.write.writer import Stored, Writer, record_change, with_writer


class Ended(NamedTuple):
    """What `end` did. Tasks are as they were typed."""

    id: str | None  # None where there was nothing to record
    title: str
    next: list[str]
    warnings: list[str]
    added: Sequence[str] = ()
    closed: Sequence[str] = ()
    repeated: bool = False
    reconstructed: str | None = None  # the id of the entry for work from before this session
    commit: str | None = None
    entry: str = ""  # the new entries' text
    handoff: str = ""
    lessons: Sequence[Lesson] = ()  # that it stored
    reworded: Sequence[str] = ()  # in their new words


def end_session(memory: Memory, caller: Caller, flags: Summary, text: str = "", dry_run: bool = False) -> Ended:
    """Record the summary that `flags` and the Markdown in `text` make together."""
    with keeping_summary(memory.repo.folder, caller, flags, text, enabled=not dry_run):
        summary, caller = whole_summary(caller, flags, text)
        refuse_if_too_large(summary.size)
        if summary.mapped(clean).is_empty and not summary.auto:
            hint = 'say what happened, as in `handoff end "Title" --done "..."`, or use --auto'
            raise HandoffError("the summary is empty", hint)
        summary = summary.mapped(partial(without_home, memory.repo.root))
        originals = summary.texts
        summary = _without_placeholders(summary.mapped(safe)).titled()

        def act(writer: Writer) -> Ended:
            remarks = report_redaction(writer.memory, [*originals, writer.memory.handoff_text], dry_run)
            return _end(writer._replace(remarks=writer.remarks + remarks), summary, dry_run)

        return with_writer(memory, caller, act, dry_run)


def _without_placeholders(summary: Summary) -> Summary:
    """Drop what models put into an option only to fill it, such as `--state unchanged`. An empty text still clears."""
    return summary._replace(
        state=None if summary.state and is_placeholder(summary.state) else summary.state,
        goal=None if summary.goal and is_placeholder(summary.goal) else summary.goal,
        next=tuple(filterfalse(is_placeholder, summary.next)),
        learned=tuple(filterfalse(is_placeholder, summary.learned)),
    )


def _end(writer: Writer, summary: Summary, dry_run: bool) -> Ended:
    summary = without_ages(summary, writer.memory.handoff, writer.session)
    summary, remarks = kept_to_this_memory(writer, summary)
    work, elsewhere = attribute(writer), own_work_elsewhere(writer)
    worked_elsewhere = bool(writer.session and elsewhere and not work.own)
    writer = writer._replace(
        remarks=writer.remarks + remarks + remarks_on_work_elsewhere(elsewhere), worked_elsewhere=worked_elsewhere
    )
    may_repeat = not (work.own or work.earlier or summary.amend)
    repeat = _as_repeat(writer, summary) if may_repeat else None
    ended = repeat or _record(writer, summary, work, dry_run)
    if dry_run:
        return ended
    # Both files are written by now, so a full disk here must not be reported as a failed `end`.
    with suppress(OSError, HandoffError):
        if ended.id:
            repositories.add(writer.memory.repo)
            registry.note_talk_recorded(writer.memory.repo, writer.memory.package, writer.session)
        if writer.session:
            _close(writer, writer.session, ended.closed, summary, work.left_out)
    return ended


def _record(writer: Writer, summary: Summary, work: Attribution, dry_run: bool) -> Ended:
    situation = gather(writer, summary, work)
    planned = plan(summary, situation)
    stored = record_change(writer, planned.change, Kind.END, situation.ledger, dry_run)
    if not dry_run:
        with suppress(OSError, HandoffError):
            note_for_amend(writer, planned.change.entry, summary.amend)
            if situation.recorded_work.folders:
                note_files_in_folders(writer.memory, work.left_out)
    return _report(writer, planned, work, stored)


def _as_repeat(writer: Writer, summary: Summary) -> Ended | None:
    """Return the answer if this `end` would add nothing: it repeats the last one, or is `--auto` with no work."""
    handoff = writer.memory.handoff
    nothing = Ended(None, "", next=_as_typed(handoff.tasks), warnings=writer.remarks)
    if summary.is_empty and writer.draft.entry.kind != Kind.NOTE:
        return nothing
    if handoff.ticked or handoff.other or handoff.kept_by_hand:  # edits by hand are still to be logged
        return None
    topmost = writer.memory.topmost()
    if not topmost or topmost.metadata.summary != summary_key(writer.draft, writer.session, summary, handoff):
        return None
    return nothing._replace(id=topmost.id, title=topmost.title, repeated=True)


def _close(writer: Writer, session: Session, closed: Sequence[str], summary: Summary, left_out: Unrecorded) -> None:
    repo = writer.memory.repo
    if not session.id and not session.shown_elsewhere:
        registry.close(repo, session.caller)
        return
    baseline = take_baseline(repo, left_out)._replace(package=writer.memory.package) if session.baseline else None
    tasks = list(map(text_hash, closed))
    states = [loose_hash(summary.state)] if summary.state else []

    def ended(current: Session) -> Session:
        current = current.ended(tasks, states, baseline, repo.now)
        if session.id:
            return current
        # Without an id it ends here, and goes on in the other memories that it was briefed on.
        return current._replace(shown=Shown(), shown_elsewhere=session.shown_elsewhere, has_ended=False)

    registry.update(repo, session, ended)


def _report(writer: Writer, planned: Plan, work: Attribution, stored: Stored) -> Ended:
    change = planned.change
    entry, *reconstructed = change.entries
    budget, warnings = writer.memory.repo.config.handoff_bytes, writer.remarks + planned.remarks
    if size(stored.handoff) > budget:
        name = writer.memory.layout.handoff.name
        warnings.append(
            f"{name} is {size(stored.handoff):,} bytes, over its budget of {budget:,}; close tasks or shorten the state"
        )
    if work.left_out:
        warnings.append(f"left to another session that is active here: {in_brief(work.left_out)}")
    return Ended(
        id=entry.id,
        title=entry.title,
        next=_as_typed(planned.open_tasks),
        warnings=warnings,
        added=_as_typed(change.tasks.added),
        closed=_as_typed(planned.closed),
        reconstructed=reconstructed[0].id if reconstructed else None,
        entry="\n".join(new.source + "\n" for new in change.entries),
        handoff=stored.handoff,
        lessons=stored.lessons,
        reworded=_as_typed(list(change.tasks.reworded.values())),
    )


def _as_typed(tasks: Sequence[str]) -> list[str]:
    return list(map(markdown.unescape, tasks))
