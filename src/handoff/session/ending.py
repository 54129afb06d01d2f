"""`end`: from a summary to an entry and a new handoff."""

from contextlib import suppress
from typing import NamedTuple

from handoff.documents import entry as entries
from handoff.documents import markdown
from handoff.documents.handoff_file import Handoff, key_of
from handoff.documents.summary import Summary, headline, refuse_if_too_large
from handoff.documents.summary_reader import parse_summary
from handoff.documents.text import clean, digest, make_id
from handoff.documents.worklog import read_alone
from handoff.errors import HandoffError
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.session import rewriting, sessions, work
from handoff.session.draft import Draft, with_draft
from handoff.session.recording import FACTS_TITLE
from handoff.session.rescue import keeping_summary
from handoff.session.sessions import Caller
from handoff.session.tasks import TaskChanges, apply_tasks
from handoff.workspace.repository import Workspace

_NO_WORK = Unrecorded([], [])


class Ended(NamedTuple):
    id: str  # empty where there was nothing to record
    title: str
    tasks: TaskChanges
    remarks: list[str]
    is_repeat: bool = False
    reconstructed: str = ""  # the id of the entry for work from before this session
    entries: str = ""
    handoff: str = ""


def end_session(
    workspace: Workspace, caller: Caller, flags: Summary, text: str = "", auto: bool = False, dry_run: bool = False
) -> Ended:
    """The summary is what `flags` and the Markdown in `text` say together."""
    with keeping_summary(workspace, flags, text, enabled=not dry_run):
        summary = flags.joined(parse_summary(text)) if text.strip() else flags
        refuse_if_too_large(summary.size)
        if summary.mapped(clean).is_empty and not auto:
            hint = 'say what happened, as in `handoff end "Title" --done "..."`, or use --auto'
            raise HandoffError("the summary is empty", hint)
        return with_draft(workspace, caller, lambda draft: _end(draft, summary, auto, dry_run), recover=not dry_run)


def _end(draft: Draft, summary: Summary, auto: bool, dry_run: bool) -> Ended:
    workspace, session = draft.workspace, draft.session
    summary = summary.mapped(draft.scrub).titled()

    # Whose work is there to record?
    unrecorded = find_unrecorded(workspace, draft.overview.accounts)
    own, inherited = work.split_work(workspace, unrecorded, session.baseline if session else None)
    left_out = inherited if inherited and _may_be_anothers(draft) else _NO_WORK
    to_rebuild = _NO_WORK if left_out else _with_touched_files(draft, inherited, own)
    if not own and not to_rebuild and (repeat := _as_repeat(draft, summary)):
        _close_session(draft, left_out, None, dry_run)
        return repeat
    rebuilt = _reconstruct(draft, to_rebuild, own) if to_rebuild else ""

    # What does the summary change?
    tasks = apply_tasks(draft.handoff, summary, session, draft.log_on_disk.data)
    handoff = rewriting.with_state_and_tasks(draft, summary, tasks)
    draft.pin_lines_added_by_hand()
    for text in summary.learned:
        draft.state_fact(draft.statements.from_text(text))

    # The entry, and the handoff that tells of it.
    title = _title(draft, summary, own or to_rebuild, tasks)
    sections = _sections(draft, summary, title, tasks, own)
    if (lost := rewriting.about_to_be_lost(draft, handoff)).strip():
        sections[entries.RESCUED] = [markdown.verbatim(draft.scrub(lost))]
    marks = work.account_for(workspace, own, left_out, draft.entry.marks) | {"said": _said(draft, summary, handoff)}
    kind = entries.AUTO if auto and not summary.tells_of_work else entries.END
    entry = draft.entry_with(kind, title, sections, marks)
    tells_of_work = summary.tells_of_work or bool(sections[entries.DONE]) or draft.entry.kind == entries.NOTE
    handoff = handoff.with_last(rewriting.last_session(draft, read_alone(entry), tells_of_work, own or to_rebuild))

    written = draft.save(entry, lambda facts: rewriting.rendered(draft, handoff, facts), dry_run)
    _close_session(draft, left_out, tasks, dry_run)
    remarks = draft.remarks + tasks.remarks + _warnings(draft, written, left_out)
    return Ended(draft.entry.id, title, tasks, remarks, False, rebuilt, "\n".join(draft.new_entries), written.decode())


def _may_be_anothers(draft: Draft) -> bool:
    session = draft.session
    others = (other for other in sessions.every(draft.workspace.store) if not other.has_exited)
    return session is not None and any(other.worked_alongside(session) for other in others)


def _with_touched_files(draft: Draft, inherited: Unrecorded, own: Unrecorded) -> Unrecorded:
    """A file that was left changed, and that this session then worked on, belongs in both entries."""
    found = draft.session.baseline.files if draft.session and draft.session.baseline else {}
    return inherited._replace(files=sorted({*inherited.files, *(p for p in work.paths_of(own) if p in found)}))


def _said(draft: Draft, summary: Summary, outcome: Handoff) -> str:
    """A hash of who said what, and of the handoff that came of it."""
    who = (draft.agent, draft.session.id if draft.session else "")
    return digest(repr((who, summary, key_of(outcome.state), list(map(key_of, outcome.tasks)))), 6)


def _as_repeat(draft: Draft, summary: Summary) -> Ended | None:
    """The answer where this `end` would add nothing: it repeats the last one, or is `--auto` with no work."""
    handoff = draft.handoff
    unchanged = TaskChanges(handoff.tasks, [], [], [])
    if summary.is_empty and draft.entry.kind != entries.NOTE:
        return Ended("", "", unchanged, draft.remarks)
    topmost = next(map(draft.record_of, draft.overview.spans), None)
    is_edited = handoff.ticked or handoff.other or handoff.kept_by_hand
    if is_edited or not topmost or topmost.marks.get("said") != _said(draft, summary, handoff):
        return None
    return Ended(topmost.id, topmost.title, unchanged, draft.remarks, is_repeat=True)


def _reconstruct(draft: Draft, inherited: Unrecorded, own: Unrecorded) -> str:
    entry_id, sections = make_id(), {entries.CHANGES: work.changes_lines(inherited)}
    marks = work.account_for(draft.workspace, inherited, own, {})
    draft.add_reconstructed(entry_id, work.title_from_git(inherited), sections, marks)
    return entry_id


def _title(draft: Draft, summary: Summary, done: Unrecorded, tasks: TaskChanges) -> str:
    if summary.title:
        return summary.title
    if draft.entry.marks.get("kind") == entries.END and draft.entry.title != FACTS_TITLE:
        return draft.entry.title
    said = (*summary.done, *summary.decisions, *summary.dead_ends, *summary.notes)
    if said:
        return headline(said[0])
    if draft.entry.kind == entries.NOTE:
        return draft.entry.title
    if done:
        return work.title_from_git(done)
    leads = [("Closed: ", tasks.closed), ("", [summary.state or ""]), ("Next: ", list(summary.next))]
    fallback = FACTS_TITLE if summary.learned else "No change"
    return next((headline(lead + texts[0]) for lead, texts in leads if texts and texts[0]), fallback)


def _sections(draft: Draft, summary: Summary, title: str, tasks: TaskChanges, own: Unrecorded) -> dict[str, list[str]]:
    existing = entries.section_bodies(draft.entry.source)
    old_title = draft.entry.title
    is_said_below = old_title.removesuffix("…") in "".join(existing.values()) or draft.entry.kind == entries.AUTO
    superseded = () if old_title in (title, FACTS_TITLE) or is_said_below else (f"Earlier: {old_title}",)
    # Ticked boxes that were never tasks are simply things done.
    closed = set(map(key_of, tasks.closed))
    ticked = tuple(text for text in summary.finished if key_of(text) not in closed)
    said = {
        entries.DONE: superseded + summary.done + ticked,
        entries.DECISIONS: summary.decisions,
        entries.DEAD_ENDS: summary.dead_ends,
    }
    lists = {name: [markdown.escape(text) for text in texts] for name, texts in said.items()}
    lists |= {entries.NEXT: tasks.added, entries.CLOSED: tasks.closed}
    sections = {}
    for name, texts in lists.items():
        there = set(markdown.bullets(existing.get(name, "")))
        sections[name] = [markdown.bullet(text) for text in texts if text not in there]
    for name, texts in ((entries.STATE, [summary.state or ""]), (entries.NOTES, list(summary.notes))):
        escaped = map(markdown.escape, filter(None, texts))
        sections[name] = [text for text in escaped if not existing.get(name, "").endswith(text)]
    sections[entries.CHANGES] = work.changes_lines(own, existing.get(entries.CHANGES, ""))
    return sections


def _close_session(draft: Draft, left_out: Unrecorded, tasks: TaskChanges | None, dry_run: bool) -> None:
    session, store = draft.session, draft.workspace.store
    if session is None or dry_run:
        return
    # Both files are written by now, so a full disk here must not be reported as a failed `end`.
    with suppress(OSError):
        if not session.id:
            sessions.close(store, session.caller)
            return
        session.has_ended, session.asked_to_remember = True, False
        session.closed_tasks += map(key_of, tasks.closed if tasks else [])
        if session.baseline:
            session.baseline = work.take_baseline(draft.workspace, left_out)
        session.touch(draft.now)
        sessions.save(store, session)


def _warnings(draft: Draft, handoff: bytes, left_out: Unrecorded) -> list[str]:
    config = draft.workspace.config
    warnings = []
    if len(handoff) > config.handoff_bytes:
        warnings.append(
            f"{config.handoff} is {len(handoff):,} bytes, over its budget of {config.handoff_bytes:,}; "
            "close tasks or shorten the state"
        )
    if left_out:
        warnings.append(f"left to another session that is active here: {work.in_brief(left_out)}")
    return warnings
