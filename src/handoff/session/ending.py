"""`end`: from a summary to an entry and a new handoff."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from handoff.documents import entry as entries
from handoff.documents import handoff_file, markdown
from handoff.documents.handoff_file import Handoff, key_of
from handoff.documents.secrets import redact
from handoff.documents.summary import Summary, headline, refuse_if_too_large
from handoff.documents.text import clean, digest, make_id, size
from handoff.errors import HandoffError
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.session import rewriting, sessions, work
from handoff.session.draft import Draft, with_draft
from handoff.session.recording import FACTS_TITLE
from handoff.session.sessions import Caller
from handoff.session.tasks import TaskChanges, apply_tasks
from handoff.workspace.git import literal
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
    workspace: Workspace, caller: Caller, summary: Summary, auto: bool = False, dry_run: bool = False
) -> Ended:
    refuse_if_too_large(summary.size)
    if summary.mapped(clean).is_empty and not auto:
        raise HandoffError(
            "the summary is empty", 'say what happened, as in `handoff end "Title" --done "..."`, or use --auto'
        )
    return with_draft(workspace, caller, lambda draft: _end(draft, summary, auto, dry_run), recover=not dry_run)


@contextmanager
def keeping_summary(workspace: Workspace, summary: Summary, text: str = "", enabled: bool = True) -> Iterator[None]:
    """If the block fails, the summary and its Markdown are saved, and the error says where."""
    try:
        yield
    except Exception as error:
        if not enabled or (summary.mapped(clean).is_empty and not text.strip()):
            raise
        if not isinstance(error, HandoffError):
            reason = error.strerror if isinstance(error, OSError) else repr(error)
            error = HandoffError(f"could not write: {reason}", "mend that")
        safe = redact(clean(f"{summary.as_markdown()}\n{text}")).strip() + "\n"
        path = workspace.store.rescue(safe.encode())
        where = f"is saved: `handoff end --file {path}`" if path else f"could not be saved, so here it is:\n{safe}"
        raise HandoffError(error.message, f"{error.hint}. The summary {where}") from None


def _end(draft: Draft, summary: Summary, auto: bool, dry_run: bool) -> Ended:
    workspace, session = draft.workspace, draft.session
    summary = summary.mapped(draft.scrub).titled()
    unrecorded = find_unrecorded(workspace, draft.overview.accounts)
    own, inherited = work.split_work(workspace, unrecorded, session.baseline if session else None)
    left_out = inherited if inherited and _may_be_anothers(draft) else _NO_WORK
    to_rebuild = _NO_WORK if left_out else _with_touched_files(draft, inherited, own)
    if not own and not to_rebuild and (repeat := _as_repeat(draft, summary)):
        _close_session(draft, left_out, None, dry_run)
        return repeat

    rebuilt = _reconstruct(draft, to_rebuild, own) if to_rebuild else ""
    tasks = apply_tasks(draft.handoff, summary, session, draft.log_file.data)
    draft.pin_lines_added_by_hand()
    for text in summary.learned:
        draft.state_fact(draft.statements.from_text(text))
    title = _title(draft, summary, own or to_rebuild, tasks)
    state = _state(draft, summary, tasks)
    sections = _sections(draft, summary, title, tasks, own)
    marks = work.account_for(workspace, own, left_out, draft.entry.id, draft.entry.marks)
    marks["said"] = _fingerprint(draft, summary, state, tasks.open)
    kind = entries.AUTO if auto and not summary.tells_of_work else entries.END

    handoff = _new_handoff(draft, _last_session(draft, summary, title, sections, own or to_rebuild), state, tasks)
    sections[entries.RESCUED] = _rescued(draft, handoff)
    draft.add_to_entry(kind, title, sections, marks)
    written = draft.save(lambda facts: draft.render_handoff(handoff, facts), dry_run)
    _close_session(draft, left_out, tasks, dry_run)
    remarks = draft.remarks + tasks.remarks + _warnings(draft, written, left_out)
    return Ended(draft.entry.id, title, tasks, remarks, False, rebuilt, "\n".join(draft.written), written.decode())


def _may_be_anothers(draft: Draft) -> bool:
    session = draft.session
    others = (other for other in sessions.every(draft.workspace.store) if not other.has_exited)
    return session is not None and any(other.worked_alongside(session) for other in others)


def _with_touched_files(draft: Draft, inherited: Unrecorded, own: Unrecorded) -> Unrecorded:
    """A file that was left changed, and that this session then worked on, belongs in both entries."""
    found = draft.session.baseline.files if draft.session and draft.session.baseline else {}
    return inherited._replace(files=sorted({*inherited.files, *(p for p in work.paths_of(own) if p in found)}))


def _fingerprint(draft: Draft, summary: Summary, state: str, tasks: list[str]) -> str:
    who = (draft.agent, draft.session.id if draft.session else "")
    return digest(repr((who, summary, key_of(state), list(map(key_of, tasks)))), 6)


def _as_repeat(draft: Draft, summary: Summary) -> Ended | None:
    """The answer where this `end` would add nothing: it repeats the last one, or is `--auto` with no work."""
    handoff = draft.handoff
    unchanged = TaskChanges(handoff.tasks, [], [], [])
    if summary.is_empty and draft.entry.marks.get("kind") != entries.NOTE:
        return Ended("", "", unchanged, draft.remarks)
    said = _fingerprint(draft, summary, handoff.state, handoff.tasks)
    topmost = next(iter(draft.overview.spans), "")
    is_edited = handoff.ticked or handoff.other or handoff.kept_by_hand
    source = draft.source_of(topmost)
    if is_edited or f" said={said} " not in source:
        return None
    title = markdown.unescape(source.partition("\n")[0].partition(" — ")[2])
    return Ended(topmost, title, unchanged, draft.remarks, is_repeat=True)


def _reconstruct(draft: Draft, inherited: Unrecorded, own: Unrecorded) -> str:
    entry_id = make_id()
    marks = draft.marks(entry_id, entries.REBUILT) | work.account_for(draft.workspace, inherited, own, entry_id, {})
    draft.add_separate_entry(work.title_from_git(inherited), {entries.CHANGES: work.changes_lines(inherited)}, marks)
    return entry_id


def _title(draft: Draft, summary: Summary, done: Unrecorded, tasks: TaskChanges) -> str:
    if summary.title:
        return summary.title
    if draft.entry.marks.get("kind") == entries.END and draft.entry.title != FACTS_TITLE:
        return draft.entry.title
    said = (*summary.done, *summary.decisions, *summary.dead_ends, *summary.notes)
    if said:
        return headline(said[0])
    if draft.entry.marks.get("kind") == entries.NOTE:
        return draft.entry.title
    if done:
        return work.title_from_git(done)
    leads = [("Closed: ", tasks.closed), ("", [summary.state or ""]), ("Next: ", list(summary.next))]
    fallback = FACTS_TITLE if summary.learned else "No change"
    return next((headline(lead + texts[0]) for lead, texts in leads if texts and texts[0]), fallback)


def _state(draft: Draft, summary: Summary, tasks: TaskChanges) -> str:
    old = draft.handoff
    if summary.state is not None:
        return markdown.escape(summary.state)
    if old.is_ours:
        return old.state
    # From a hand-written file, the state is carried over only if it leaves room for the rest.
    fits = size(old.state) + sum(map(size, tasks.open)) <= draft.workspace.config.handoff_bytes * 2 // 3
    return markdown.escape(old.state) if fits else f"See `handoff show {draft.entry.id}`."


def _sections(draft: Draft, summary: Summary, title: str, tasks: TaskChanges, own: Unrecorded) -> dict[str, list[str]]:
    existing = entries.section_bodies(draft.entry.source)
    old_title = draft.entry.title if draft.entry.marks.get("kind") == entries.END else title
    superseded = (old_title,) if old_title not in (title, FACTS_TITLE) else ()
    # Ticked boxes that were never tasks are simply things done.
    ticked = tuple(text for text in summary.finished if key_of(text) not in map(key_of, tasks.closed))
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


def _last_session(draft: Draft, summary: Summary, title: str, sections: dict[str, list[str]], done: Unrecorded) -> str:
    earlier_ids = [name for name in draft.session.entries if name != draft.entry.id] if draft.session else []
    preview = entries.compose(f"## — {title}\n kind=end", sections, draft.entry.source)
    sources = [*filter(None, map(draft.source_of, earlier_ids)), preview]
    old = draft.handoff.last if draft.handoff.is_ours else ""
    has_notes = draft.entry.marks.get("kind") == entries.NOTE
    if summary.tells_of_work or has_notes or not old:
        return rewriting.last_session(markdown.escape_inline(title), sources, changes=not summary.tells_of_work)
    if done:
        line = f"{markdown.escape_inline(work.title_from_git(done))} (`handoff show {draft.entry.id}`)"
        return rewriting.with_line_from_git(old, line)
    return old


def _new_handoff(draft: Draft, last: str, state: str, tasks: TaskChanges) -> Handoff:
    old = draft.handoff
    still_open = set(map(key_of, tasks.open))
    closed = [key for key in [*map(key_of, tasks.closed), *old.closed] if key not in still_open]
    meta = draft.byline._asdict() | {
        "entry": draft.entry.id,
        "updated": draft.now.isoformat(),
        "closed": handoff_file.closed_list(closed),
    }
    return handoff_file.blank()._replace(
        meta=meta, last=draft.scrub(last), state=state, tasks=tasks.open, user_meta=old.user_meta
    )


def _rescued(draft: Draft, new: Handoff) -> list[str]:
    if draft.handoff.is_ours:
        # Last session may yet be trimmed, so only a short one counts as carried over.
        carried = new.last if size(new.last) < 300 else ""
        lost = "\n\n".join(rewriting.about_to_be_lost(draft.handoff, carried, new.state, draft.log_file.data))
    else:
        lost = draft.handoff_file.text
    return [markdown.verbatim(draft.scrub(lost))] if lost.strip() else []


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


def commit_files(workspace: Workspace, title: str) -> str:
    """Commit the two files and nothing else. Returns the commit, or nothing if they are unchanged."""
    git = workspace.git
    paths = literal([workspace.handoff_name, workspace.log_name])
    hint = "the entry is written; commit the two files yourself"
    if not git.exists:
        raise HandoffError("there is no git repository to commit to", "the entry is written; run `git init` first")
    if not git.read("status", "--porcelain", "--ignored", "--", *paths):
        return ""
    git.run("add", "--", *paths, hint=hint)
    git.run("commit", "--quiet", f"--message=Handoff: {title or 'update'}", "--", *paths, hint=hint)
    return git.read("rev-parse", "--short", "HEAD")
