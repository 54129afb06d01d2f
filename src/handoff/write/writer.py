"""The one way to the disk: take the lock, let a command decide on a `Change`, and store it."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from handoff.errors import HandoffError
from handoff.facts.ledger import Fact, Ledger, lately_active
from handoff.facts.status import live_lines
from handoff.formats.change import Change
from handoff.formats.entry import Entry
from handoff.formats.entry_items import items_of
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import loose_hash
from handoff.formats.item import LESSONS
from handoff.formats.metadata import Kind
from handoff.formats.summary import refuse_if_too_large
from handoff.memory import storing
from handoff.memory.index import PIECE_BYTES, Index
from handoff.memory.lesson import Lesson, as_lesson
from handoff.memory.lost_packages import refuse_if_in_moved_package
from handoff.memory.memory import Memory
from handoff.repo.files import ChangedMeanwhile, is_behind_sandbox, sandbox_error
from handoff.repo.lock import PATIENCE_SECONDS
from handoff.repo.repo import Repo
from handoff.sessions import registry
from handoff.sessions.session import Caller, Session
from handoff.write import discarded, lost_lessons
from handoff.write.commit import stage_hidden_entries
from handoff.write.draft import Draft, draft_for
from handoff.write.redaction import safe

_ATTEMPTS = 5
T = TypeVar("T")


class Writer(NamedTuple):
    """Who is writing, and what a command needs to know to decide."""

    memory: Memory
    caller: Caller  # the session's, if it has joined one
    session: Session | None
    draft: Draft
    remarks: list[str]
    worked_elsewhere: bool = False  # all the session's work is in other memories, so its summary may be meant for those


class Stored(NamedTuple):
    handoff: str
    facts: list[Fact]
    lessons: list[Lesson]  # that the change added


def with_writer(
    memory: Memory,
    caller: Caller,
    act: Callable[[Writer], T],
    dry_run: bool = False,
    patience: float = PATIENCE_SECONDS,
) -> T:
    """Run `act` under the lock, and again if an editor that knows no lock gets in between."""
    if not dry_run:
        _refuse_if_shut_out(memory)
    refuse_if_in_moved_package(memory.repo)
    with memory.locked(patience):
        remarks = [] if dry_run else storing.finish_interrupted(memory.reopened())
        memory = memory.reopened()
        if not dry_run and (put_back := lost_lessons.put_back(memory)):
            remarks += put_back
            memory = memory.reopened()
        try:
            return _until_undisturbed(memory, lambda fresh: act(_writer(fresh, caller, remarks)))
        except HandoffError as error:
            # The files have changed even so.
            error.hint = ". Also, ".join([error.hint, *remarks])
            raise


def _until_undisturbed(memory: Memory, attempt: Callable[[Memory], T]) -> T:
    for _ in range(_ATTEMPTS - 1):
        with suppress(ChangedMeanwhile):
            return attempt(memory)
        memory = memory.reopened()
    return attempt(memory)


def _refuse_if_shut_out(memory: Memory) -> None:
    """Raise if a write could only go to a temporary folder that nothing fetches from."""
    repo, log = memory.repo, memory.layout.log
    if is_behind_sandbox(log.path.parent) and is_behind_sandbox(repo.root) and not repo.state.is_relayed:
        raise sandbox_error(log.name)


def _writer(memory: Memory, caller: Caller, remarks: list[str]) -> Writer:
    memory.refuse_if_unsafe()
    session = _session_in(memory, caller)
    draft = draft_for(memory, caller, session)
    return Writer(memory, session.caller if session else caller, session, draft, remarks + _risk_of_loss(memory))


def _session_in(memory: Memory, caller: Caller) -> Session | None:
    found = registry.for_writer(memory.repo, caller)
    session = found.turned_to(memory.package) if found else None
    # Someone once ran `start` for another memory, and never `end`.
    if session and not session.id and session.was_only_briefed_elsewhere and session.is_idle(memory.repo.now):
        return None
    return session


def _risk_of_loss(memory: Memory) -> list[str]:
    """Return a remark if a sandbox keeps an entry in the outbox."""
    repo, layout = memory.repo, memory.layout
    if not layout.outbox:
        return []
    remark = f"a sandbox forbids writing {layout.log.name} from here, so the next hook stores this"
    if layout.outbox.is_relative_to(repo.root) and (repo.root / ".git").is_file():
        remark += "; without hooks, run `handoff status` here, outside the sandbox, before you remove the worktree"
    return [remark]


def record_change(writer: Writer, change: Change, kind: Kind, ledger: Ledger | None, dry_run: bool = False) -> Stored:
    """Store a change, and note it in the session. With the `ledger` from before it, Keep in mind is renewed too."""
    memory, repo = writer.memory, writer.memory.repo
    facts = ledger.after(change).facts if ledger else None
    lines = None if facts is None else live_lines(memory, facts)
    handoff = storing.handoff_after(memory, change, lines)
    if dry_run:
        return Stored(handoff.decode(), facts or [], [])
    if writer.session:
        # Before the write, so that a repeat after a kill goes into the same entry.
        _note_in_session(repo, writer.session, change.entry.id, kind)
    new_ids = _new_lessons(memory.entry(change.entry.id), change.entry)
    after = storing.store(memory, change, handoff)

    def find_new(index: Index) -> list[Lesson]:
        return [as_lesson(after, index, item) for name in new_ids for item in index.items_with_id(name)[-1:]]

    lessons = []
    # The change is stored, so a full disk from here on must not be reported as a failed write.
    with suppress(OSError, HandoffError):
        discarded.keep_copy(memory, change.entry)
        stage_hidden_entries(repo.git, memory.layout)
        # Both also bring up to date what the next hook would otherwise have to.
        lately_active(after, facts)
        lessons = after.read_index(find_new, PIECE_BYTES)
    return Stored(handoff.decode(), facts or [], lessons)


def _note_in_session(repo: Repo, session: Session, entry_id: str, kind: Kind) -> None:
    def writing(current: Session) -> Session:
        return current.writing(entry_id, now=repo.now, is_note=kind == Kind.NOTE, is_facts=kind == Kind.FACTS)

    registry.update(repo, session, writing)


def _new_lessons(before: Entry | None, after: Entry) -> list[str]:
    """Return the ids of the lessons that a write adds to an entry."""
    known = {item.id for item in items_of(before)} if before else set()
    return list(dict.fromkeys(item.id for item in items_of(after) if item.kind in LESSONS and item.id not in known))


def hand_written_fact_hashes(handoff: Handoff) -> list[str]:
    """Return the hashes of what was added by hand under Keep in mind, for a change that logs it."""
    return list(map(loose_hash, handoff.kept_by_hand))


def required(text: str, what: str) -> str:
    """Return a text as it may be written, or raise if it is empty or too large."""
    refuse_if_too_large(len(text.encode(errors="replace")), what)
    if not (text := safe(text).strip()):
        raise HandoffError(f"the {what} is empty", "give its text in quotes")
    return text
