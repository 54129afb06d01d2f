"""One write in the making: the two files as they are, and the entries and the handoff to come.

`end`, `note` and the fact commands all fill a draft and `save` it. That is the only way to the disk.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeVar

from handoff.documents import entry as entries
from handoff.documents import fact_lines, handoff_file, markdown, splice
from handoff.documents.conflicts import conflict_line
from handoff.documents.entry import Byline
from handoff.documents.fact_lines import FactLine
from handoff.documents.handoff_file import Handoff
from handoff.documents.secrets import redact
from handoff.documents.text import clean, make_id
from handoff.documents.worklog import Worklog
from handoff.errors import HandoffError
from handoff.facts import ledger
from handoff.facts.statements import Statements
from handoff.facts.status import Checked, check_facts
from handoff.history.accounts import author_key
from handoff.history.commits import displayed
from handoff.session import sessions, transaction
from handoff.session.overview import after_prepending, overview_of
from handoff.session.rewriting import is_in_log
from handoff.session.sessions import Caller
from handoff.workspace import clock, files
from handoff.workspace.files import ChangedMeanwhile
from handoff.workspace.lock import locked
from handoff.workspace.repository import LOG_LIMIT, Workspace
from handoff.workspace.templates import template

_ATTEMPTS = 5
T = TypeVar("T")


class OpenEntry(NamedTuple):
    """The entry that a write goes into: the session's own while that is uncommitted, or else a new one."""

    id: str
    title: str = ""
    marks: dict[str, str] = {}  # noqa: RUF012
    source: str = ""
    span: tuple[int, int] | None = None


def with_draft(workspace: Workspace, caller: Caller, write: Callable[["Draft"], T], recover: bool = True) -> T:
    """Run `write` under the lock, and again if an editor that knows no lock gets in between."""
    with locked(workspace.store):
        remarks = transaction.finish_interrupted(workspace) if recover else []
        # Whoever held the lock before may have changed the tree.
        vars(workspace.git).pop("status", None)
        for _ in range(_ATTEMPTS - 1):
            with suppress(ChangedMeanwhile):
                return write(Draft(workspace, caller, clock.now(), remarks))
        return write(Draft(workspace, caller, clock.now(), remarks))


class Draft:
    def __init__(self, workspace: Workspace, caller: Caller, now: datetime, remarks: list[str]) -> None:
        self.workspace, self.now, self.remarks = workspace, now, list(remarks)
        self.log_file = workspace.read_log()
        self.overview = overview_of(workspace)
        if files.stamp_of(workspace.log_path) != self.log_file.stamp:
            raise ChangedMeanwhile(self.log_file.name)
        workspace.drop_parsed_log()
        self.handoff_file = workspace.read_handoff()
        self.handoff = workspace.parse_handoff(self.handoff_file.data)
        self._refuse_if_unsafe()
        self.session = sessions.for_writer(workspace.store, caller, now)
        self.agent = caller.agent or (self.session.agent if self.session else "")
        self.entry = self._open_entry()
        self.fact_lines: list[FactLine] = []
        self.facts_after: list[ledger.Fact] = []
        self.written: list[str] = []  # entries, newest first

    def _refuse_if_unsafe(self) -> None:
        found = (
            (self.log_file.name, self.overview.conflict, self.overview.format),
            (self.handoff_file.name, conflict_line(self.handoff_file.data), self.handoff.format),
        )
        for name, conflict, version in found:
            if conflict:
                raise HandoffError(f"{name} has conflict markers at line {conflict}", "run `handoff resolve`")
            if version > entries.FORMAT:
                raise HandoffError(
                    f"{name} has format {version}, and this version writes format {entries.FORMAT}",
                    "upgrade handoff",
                )

    def scrub(self, text: str) -> str:
        """Text as it may be written: without control characters or credentials."""
        text = clean(text)
        safe = redact(text)
        remark = "a credential was replaced with [redacted]"
        if safe != text and remark not in self.remarks:
            self.remarks.append(remark)
        return safe

    def source_of(self, entry_id: str) -> str:
        start, end = self.overview.spans.get(entry_id, (0, 0))
        return self.log_file.data[start:end].decode().replace("\r\n", "\n").rstrip()

    def _open_entry(self) -> OpenEntry:
        own = self.session.entries if self.session else []
        last = next((name for name in reversed(own) if name in self.overview.spans), "")
        if not last or self._is_committed(last):
            return OpenEntry(make_id())
        source = self.source_of(last)
        alone = Worklog(source.encode())
        record = alone.read(alone.entries[0])
        return OpenEntry(last, record.title, record.marks, source, self.overview.spans[last])

    def _is_committed(self, entry_id: str) -> bool:
        committed = self.workspace.git.file_at("HEAD", self.workspace.log_name) or b""
        return self.log_file.form._replace(bom=b"").encode(f"handoff id={entry_id}".encode()) in committed

    @cached_property
    def byline(self) -> Byline:
        git = self.workspace.git
        named = (displayed(text, 120) for text in (self.agent, git.identity[0], git.status.branch))
        return Byline(*named, git.status.head[:7])  # type: ignore[call-arg]

    @cached_property
    def known_facts(self) -> list[ledger.Fact]:
        facts = ledger.all_facts(self.workspace)
        self.workspace.drop_parsed_log()
        return facts

    @cached_property
    def statements(self) -> Statements:
        return Statements(self.workspace, self.known_facts)

    def state_fact(self, line: FactLine) -> FactLine:
        self.fact_lines.append(self.statements.state(line))
        return self.fact_lines[-1]

    def pin_lines_added_by_hand(self) -> None:
        """They are about to be replaced in the handoff, so they become facts in the log."""
        for text in self.handoff.kept_by_hand:
            line = self.statements.from_text(markdown.unescape(text))
            self.state_fact(line._replace(id=fact_lines.written_by_hand(text).id, pinned=True, explicit=True))

    def marks(self, entry_id: str, kind: str) -> dict[str, str]:
        email = self.workspace.git.identity[1]
        return {"id": entry_id, "kind": kind, "by": email and author_key(email)}

    def add_to_entry(
        self, kind: str, title: str, sections: dict[str, list[str]], marks: dict[str, str] | None = None
    ) -> str:
        """Put the open entry on top, with these additions and the fact lines. Returns its text."""
        old = self.entry
        if old.marks.get("kind") in entries.KINDS:
            kind = max(kind, old.marks["kind"], key=entries.KINDS.index)
        learned = {entries.LEARNED: [fact_lines.render_line(line) for line in self.fact_lines]}
        own = self.marks(old.id, kind)
        all_marks = own | old.marks | {"said": ""} | own | (marks or {})
        head = entries.render_head(self.now, title, self.byline, all_marks)
        self.written.insert(0, entries.compose(head, sections | learned, old.source))
        return self.written[0]

    def add_separate_entry(self, title: str, sections: dict[str, list[str]], marks: dict[str, str]) -> None:
        head = entries.render_head(self.now, title, self.byline._replace(agent=""), marks)
        self.written.insert(0, entries.compose(head, sections))

    def save(self, rewrite: Callable[[list[str]], bytes] | None = None, dry_run: bool = False) -> bytes:
        """Write the entries, and the handoff that `rewrite` makes from the live facts. Returns that handoff."""
        workspace = self.workspace
        data, top = self.log_file.data, self.overview.top
        if not data:
            data = template("WORKLOG.md").encode()
            top = len(data)
        data = splice.prepend(data, top, self.written, self.entry.span)
        if len(data) > LOG_LIMIT:
            raise HandoffError(f"{self.log_file.name} would pass 256 MB", "move its older part to another file")
        self.facts_after = self._facts_with(data)
        standing = ledger.standing(self.facts_after, self.now, workspace.config.expiry_days)
        handoff = rewrite(live_lines(check_facts(workspace, standing, self.now))) if rewrite else None
        if "statements" in vars(self):
            self.remarks += self.statements.remarks
        if not dry_run:
            proof = re.findall("<!-- handoff id=.*", self.written[0])[0]
            new = self.handoff_file.data if handoff is None else handoff
            self._note_entry_in_session()
            stamp = transaction.write_both(workspace, self.log_file, data, self.handoff_file, new, proof)
            with suppress(OSError):
                self._fill_caches(data, stamp, new)
        return handoff or b""

    def _note_entry_in_session(self) -> None:
        """Before the write, so that a repeat after a kill goes into the same entry."""
        if self.session:
            self.session.entries = list(dict.fromkeys([*self.session.entries, self.entry.id]))
            self.session.touch(self.now)
            sessions.save(self.workspace.store, self.session)

    def _facts_with(self, log: bytes) -> list[ledger.Fact]:
        """Only the new lines are read, unless the write re-dates older ones or is itself dated in the past."""
        is_latest = all(fact.confirmed <= self.now.timestamp() for fact in self.known_facts)
        if is_latest and entries.LEARNED not in self.entry.source:
            return ledger.Ledger(self.known_facts).add_entries(Worklog("\n".join(self.written).encode()))
        return ledger.replay(self.workspace.parse_log(log))

    def _fill_caches(self, log: bytes, stamp: str, handoff: bytes) -> None:
        """The writer has all of this at hand, and the next hook should find it ready."""
        workspace = self.workspace
        workspace.store.keep("written", stamp, True)
        growth, added = len(log) - len(self.log_file.data), len(self.written) - bool(self.entry.span)
        overview = after_prepending(workspace, self.overview, log, growth, added)
        if files.stamp_of(workspace.log_path) != stamp:
            return  # someone has edited the log already
        overview_of(workspace, overview)
        ledger.all_facts(workspace, self.facts_after)
        ledger.standing_facts(workspace, self.now, self.facts_after)
        workspace.parse_handoff(handoff)

    def with_fresh_facts(self, facts: list[str]) -> bytes:
        """The handoff with only Keep in mind renewed. A hand-written one is left as it is."""
        old: Handoff = self.handoff
        if not old.is_ours:
            return self.handoff_file.data
        text = self.handoff_file.text
        bare = handoff_file.splice_keep(text, old, handoff_file.with_facts(old, [], 0))
        room = self.workspace.config.handoff_bytes - len(bare.encode()) - bare.count("\n")
        renewed = handoff_file.with_facts(old, facts, room)
        is_crowded = len(renewed.meta["facts"].split()) < len(facts) or room < 0
        if is_crowded and self._holds_only_ours():
            # Last session may have to give some room back.
            return self.render_handoff(old, facts)
        return handoff_file.splice_keep(text, old, renewed).encode()

    def _holds_only_ours(self) -> bool:
        old = self.handoff
        is_as_rendered = handoff_file.render(old) == self.handoff_file.text.replace("\r\n", "\n")
        return is_as_rendered and is_in_log(old.last, self.log_file.data)

    def render_handoff(self, handoff: Handoff, facts: list[str]) -> bytes:
        fitted = handoff_file.fitted(handoff, facts, self.workspace.config.handoff_bytes)
        return self.handoff_file.with_own_line_ends(handoff_file.render(fitted))


def live_lines(checked: list[Checked]) -> list[str]:
    return [item.line for item in checked if item.is_live]
