"""Where things stand: what `start` tells an agent and `status` tells a person."""

from typing import NamedTuple

from handoff.briefing.warnings import warnings_for
from handoff.facts.ledger import standing_facts
from handoff.facts.status import Checked, check_facts
from handoff.formats.entry import LEADS, Entry
from handoff.formats.handoff_file import Handoff
from handoff.formats.marks import Kind
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.memory.memory import Memory
from handoff.memory.overview import Overview
from handoff.project.config import Config
from handoff.sessions import registry
from handoff.sessions.session import Caller, Session
from handoff.text.dates import instant
from handoff.text.secrets import redact
from handoff.text.strings import clean


class Status(NamedTuple):
    config: Config
    handoff: Handoff
    hand_written: str  # the whole file, if it is not in our format
    newer: list[Entry]  # sessions in the log that the handoff does not know of
    entries: int
    unrecorded: Unrecorded
    facts: list[Checked]  # live or in need of review, best first
    warnings: list[str]


def read_status(memory: Memory, session: Session | None = None) -> Status:
    handoff, unrecorded = memory.handoff, find_unrecorded(memory)
    return Status(
        config=memory.project.config,
        handoff=handoff,
        hand_written="" if handoff.is_ours else redact(clean(memory.handoff_text)).strip("\n"),
        newer=_newer_sessions(memory.overview, handoff, has_handoff=bool(memory.handoff_text.strip())),
        entries=memory.overview.total,
        unrecorded=unrecorded,
        facts=[item for item in check_facts(memory, standing_facts(memory)) if item.is_live or item.needs_review],
        warnings=warnings_for(memory, session, unrecorded),
    )


def status_for(memory: Memory, caller: Caller) -> Status:
    """Return the status as this caller's session would see it, without opening one."""
    return read_status(memory, registry.for_writer(memory.project.store, caller, memory.project.now))


def _newer_sessions(overview: Overview, handoff: Handoff, has_handoff: bool) -> list[Entry]:
    updated = instant(handoff.meta.get("updated"))
    if updated is None:
        # A hand-written handoff has no date that could be trusted, so only our own entries count as newer.
        is_blank = not has_handoff or (handoff.is_ours and not handoff.last)
        return [entry for entry in overview.recent[:1] if is_blank or entry.is_ours]
    newer: list[Entry] = []
    for entry in overview.recent:
        if entry.id == handoff.meta.get("entry"):
            # Only `end` leaves a `said` mark, and a later note takes it away.
            is_extended = not entry.marks.summary and _has_untold_lines(entry, handoff.last)
            return [*newer, entry] if is_extended else newer
        moment = instant(entry.date)
        if entry.kind != Kind.REBUILT and (moment is None or moment.date() >= updated.date() or moment > updated):
            newer.append(entry)
    # The handoff's entry is not in sight, so only dates can tell.
    return [entry for entry in newer if (instant(entry.date) or updated) > updated]


def _has_untold_lines(entry: Entry, last_session: str) -> bool:
    items = (item for name in LEADS for item in entry.items(name))
    return any(item.partition("\n")[0] not in last_session for item in items)
