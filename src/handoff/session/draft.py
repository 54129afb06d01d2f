"""One write in the making: the two files as they are, and the entries and the handoff to come.

`end`, `note` and the fact commands all fill a draft and `save` it. That is the only way to the disk.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from handoff.documents import entry as entries
from handoff.documents import fact_lines, markdown, splice
from handoff.documents.conflicts import conflict_line
from handoff.documents.entry import Byline, Record
from handoff.documents.fact_lines import FactLine
from handoff.documents.secrets import displayed, redact
from handoff.documents.text import clean, make_id
from handoff.documents.worklog import Worklog, read_alone
from handoff.errors import HandoffError
from handoff.facts import ledger
from handoff.facts.statements import Statements
from handoff.facts.status import check_facts
from handoff.history.accounts import author_key
from handoff.session import sessions, transaction
from handoff.session.overview import after_prepending, keep_overview, overview_of
from handoff.session.sessions import Caller
from handoff.workspace import clock, files
from handoff.workspace.files import ChangedMeanwhile
from handoff.workspace.lock import locked
from handoff.workspace.repository import LOG_LIMIT, Workspace
from handoff.workspace.templates import template

_ATTEMPTS = 5
T = TypeVar("T")
Sections = dict[str, list[str]]


def with_draft(workspace: Workspace, caller: Caller, write: Callable[["Draft"], T], recover: bool = True) -> T:
    """Run `write` under the lock, and again if an editor that knows no lock gets in between."""
    with locked(workspace.store):
        remarks = transaction.finish_interrupted(workspace) if recover else []
        # Whoever held the lock before may have changed the tree.
        workspace.git.refresh()
        for _ in range(_ATTEMPTS - 1):
            with suppress(ChangedMeanwhile):
                return write(Draft(workspace, caller, clock.now(), remarks))
        return write(Draft(workspace, caller, clock.now(), remarks))


class Draft:
    def __init__(self, workspace: Workspace, caller: Caller, now: datetime, remarks: list[str]) -> None:
        self.workspace, self.now, self.remarks = workspace, now, list(remarks)
        self.log_on_disk = workspace.read_log()
        self.overview = overview_of(workspace)
        known_facts = ledger.all_facts(workspace)
        workspace.drop_parsed_log()
        if files.stamp_of(workspace.log_path) != self.log_on_disk.stamp:
            raise ChangedMeanwhile(self.log_on_disk.name)
        self.handoff_on_disk = workspace.read_handoff()
        self.handoff = workspace.parse_handoff(self.handoff_on_disk.data)
        self._refuse_if_unsafe()
        self.session = sessions.for_writer(workspace.store, caller, now)
        # The entry that this write goes into: the session's own while that is uncommitted, or else a new one.
        self.entry = self._uncommitted_entry() or Record.unwritten(make_id())
        self.agent = self.entry.agent or caller.agent or (self.session.agent if self.session else "")
        self.statements = Statements(workspace, known_facts, self.remarks)
        self.facts = known_facts  # after `save`, with the new lines
        self.fact_lines: list[FactLine] = []
        self.new_entries: list[str] = []  # newest first

    def _refuse_if_unsafe(self) -> None:
        found = (
            (self.log_on_disk.name, self.overview.conflict, self.overview.format),
            (self.handoff_on_disk.name, conflict_line(self.handoff_on_disk.data), self.handoff.format),
        )
        for name, conflict, version in found:
            if conflict:
                raise HandoffError(f"{name} has conflict markers at line {conflict}", "run `handoff resolve`")
            if version > entries.FORMAT:
                problem = f"{name} has format {version}, and this version writes format {entries.FORMAT}"
                raise HandoffError(problem, "upgrade handoff")

    def record_of(self, entry_id: str) -> Record:
        """One of the entries near the top, with its text exactly as it stands there."""
        source = self.log_on_disk.data[slice(*self.overview.spans[entry_id])].decode().replace("\r\n", "\n")
        return read_alone(source)._replace(source=source.rstrip())

    @property
    def session_entries(self) -> list[str]:
        """The ids of what this session has written before, oldest first."""
        return [name for name in self.session.entries if name in self.overview.spans] if self.session else []

    def _uncommitted_entry(self) -> Record | None:
        for entry_id in self.session_entries[-1:]:
            mark = self.log_on_disk.form._replace(bom=b"").encode(f"handoff id={entry_id}".encode())
            if mark not in (self.workspace.git.file_at("HEAD", self.workspace.log_name) or b""):
                return self.record_of(entry_id)
        return None

    def scrub(self, text: str) -> str:
        """Text as it may be written: without control characters or credentials."""
        text = clean(text)
        safe = redact(text)
        remark = "a credential was replaced with [redacted]"
        if safe != text and remark not in self.remarks:
            self.remarks.append(remark)
        return safe

    @cached_property
    def byline(self) -> Byline:
        git = self.workspace.git
        names = (self.agent, self.entry.author or git.identity[0], git.status.branch)
        agent, author, branch = (displayed(name, 120) for name in names)
        return Byline(agent, author, branch, git.status.head[:7])

    def state_fact(self, line: FactLine) -> FactLine:
        self.fact_lines.append(self.statements.state(line))
        return self.fact_lines[-1]

    def pin_lines_added_by_hand(self) -> None:
        """They are about to be replaced in the handoff, so they become facts in the log."""
        for text in map(markdown.unescape, self.handoff.kept_by_hand):
            line = self.statements.from_text(text)
            self.state_fact(line._replace(id=fact_lines.written_by_hand(text).id, pinned=True, explicit=True))

    def _first_marks(self, entry_id: str, kind: str) -> dict[str, str]:
        email = self.workspace.git.identity[1]
        return {"id": entry_id, "kind": kind, "by": email and author_key(email)}

    def entry_with(self, kind: str, title: str, sections: Sections, marks: dict[str, str] | None = None) -> str:
        """The text of the open entry with these additions, and with the fact lines."""
        old = self.entry
        if old.marks.get("kind") in entries.KINDS:
            kind = max(kind, old.kind, key=entries.KINDS.index)
        first = self._first_marks(old.id, kind)
        # `said` stands for the last write only.
        carried = {key: value for key, value in old.marks.items() if key not in (*first, "said")}
        head = entries.render_head(self.now, title, self.byline, first | carried | (marks or {}), old.source)
        learned = {entries.LEARNED: [fact_lines.render_line(line) for line in self.fact_lines]}
        return entries.compose(head, sections | learned, old.source)

    def add_reconstructed(self, entry_id: str, title: str, sections: Sections, marks: dict[str, str]) -> None:
        marks = self._first_marks(entry_id, entries.REBUILT) | marks
        head = entries.render_head(self.now, title, self.byline._replace(agent=""), marks)
        self.new_entries.append(entries.compose(head, sections))

    def save(self, entry: str, rewrite: Callable[[list[str]], bytes] | None = None, dry_run: bool = False) -> bytes:
        """Write `entry` on top, and the handoff that `rewrite` makes from the live facts. Returns that handoff."""
        workspace, old_log, old_handoff = self.workspace, self.log_on_disk, self.handoff_on_disk
        self.new_entries.insert(0, entry)
        data = old_log.data or template("WORKLOG.md").encode()
        top = self.overview.top if old_log.data else len(data)
        log = splice.prepend(data, top, self.new_entries, self.overview.spans.get(self.entry.id))
        if len(log) > LOG_LIMIT:
            raise HandoffError(f"{old_log.name} would pass 256 MB", "move its older part to another file")
        self.facts = self._facts_with(log)
        handoff = rewrite(self._live_facts()) if rewrite else old_handoff.data
        if not dry_run:
            self._note_entry_in_session()
            stamp = transaction.write_both(workspace, old_log, log, old_handoff, handoff, proof=entry.split("\n")[1])
            with suppress(OSError):
                self._fill_caches(log, stamp, handoff)
        return handoff

    def _facts_with(self, log: bytes) -> list[ledger.Fact]:
        """Only the new lines are read, unless the write re-dates older ones or is itself dated in the past."""
        now = self.now.timestamp()
        if all(fact.confirmed <= now for fact in self.facts) and entries.LEARNED not in self.entry.source:
            return ledger.Ledger(self.facts).add_entries(Worklog("\n".join(self.new_entries).encode()))
        return ledger.replay(self.workspace.parse_log(log))

    def _live_facts(self) -> list[str]:
        standing = ledger.standing(self.facts, self.now, self.workspace.config.expiry_days)
        return [item.line for item in check_facts(self.workspace, standing, self.now) if item.is_live]

    def _note_entry_in_session(self) -> None:
        """Before the write, so that a repeat after a kill goes into the same entry."""
        if self.session:
            self.session.entries = list(dict.fromkeys([*self.session_entries, self.entry.id]))
            self.session.touch(self.now)
            sessions.save(self.workspace.store, self.session)

    def _fill_caches(self, log: bytes, stamp: str, handoff: bytes) -> None:
        """The writer has all of this at hand, and the next hook should find it ready."""
        workspace = self.workspace
        growth, added = len(log) - len(self.log_on_disk.data), len(self.new_entries) - bool(self.entry.source)
        keep_overview(workspace, stamp, after_prepending(workspace, self.overview, log, growth, added))
        ledger.keep_facts(workspace, stamp, self.facts, self.now)
        workspace.store.keep("written", stamp, True)
        workspace.parse_handoff(handoff)
