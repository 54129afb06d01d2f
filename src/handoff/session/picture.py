"""Where things stand: what `start` tells an agent and `status` tells a person."""

from datetime import datetime
from typing import NamedTuple

from handoff.documents import entry as entries
from handoff.documents import fact_lines, markdown
from handoff.documents.conflicts import conflict_line, sides_of
from handoff.documents.dates import instant
from handoff.documents.entry import Record
from handoff.documents.handoff_file import Handoff
from handoff.documents.secrets import redact
from handoff.documents.text import clean, sameness_key
from handoff.facts import ledger
from handoff.facts.ledger import Fact
from handoff.facts.status import Checked, check_facts
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.session.overview import Overview, overview_of
from handoff.session.sessions import Session
from handoff.session.warnings import warnings_for
from handoff.workspace.config import Config
from handoff.workspace.repository import Workspace


class Picture(NamedTuple):
    config: Config
    handoff: Handoff
    hand_written: str  # the whole file, if it is not in our format
    newer: list[Record]  # sessions in the log that the handoff does not know of
    entries: int
    unrecorded: Unrecorded
    facts: list[Checked]  # live or in need of review, best first
    warnings: list[str]


def take_picture(workspace: Workspace, now: datetime, session: Session | None = None) -> Picture:
    overview = overview_of(workspace)
    data = workspace.read_handoff().data
    conflict = conflict_line(data)
    handoff = workspace.parse_handoff(sides_of(data).ours if conflict else data)
    unrecorded = find_unrecorded(workspace, overview.accounts)
    facts = check_facts(workspace, with_unlogged(ledger.standing_facts(workspace, now), handoff), now)
    return Picture(
        workspace.config,
        handoff,
        "" if handoff.is_ours else redact(clean(data.decode())).strip("\n"),
        _newer_sessions(overview, handoff, has_handoff=bool(data.strip())),
        overview.total,
        unrecorded,
        [item for item in facts if item.is_live or item.needs_review],
        warnings_for(workspace, now, session, overview, handoff, conflict, unrecorded),
    )


def with_unlogged(facts: list[Fact], handoff: Handoff) -> list[Fact]:
    """Lines added under Keep in mind are pinned facts at once. The next write puts them in the log."""
    lines = [fact_lines.written_by_hand(markdown.unescape(text)) for text in handoff.kept_by_hand]
    known = {sameness_key(fact.text) for fact in facts if not fact.retired} if lines else set()
    new = [line._replace(pinned=True, explicit=True) for line in lines if sameness_key(line.text) not in known]
    return facts + [ledger.new_fact(line) for line in new]


def _newer_sessions(overview: Overview, handoff: Handoff, has_handoff: bool) -> list[Record]:
    updated = instant(handoff.meta.get("updated"))
    if updated is None:
        # A hand-written handoff has no date that could be trusted, so only our own entries count as newer.
        is_blank = not has_handoff or (handoff.is_ours and not handoff.last)
        return [record for record in overview.recent[:1] if is_blank or record.marks]
    newer: list[Record] = []
    for record in overview.recent:
        if record.id == handoff.meta.get("entry"):
            # Only `end` leaves a `said` mark, and a later note takes it away.
            is_extended = "said" not in record.marks and _has_untold_lines(record, handoff.last)
            return [*newer, record] if is_extended else newer
        moment = instant(record.date)
        if record.kind != entries.REBUILT and (moment is None or moment.date() >= updated.date() or moment > updated):
            newer.append(record)
    # The handoff's entry is not in sight, so only dates can tell.
    return [record for record in newer if (instant(record.date) or updated) > updated]


def _has_untold_lines(record: Record, last_session: str) -> bool:
    bodies = entries.section_bodies(record.source)
    items = (item for name in entries.LEADS for item in markdown.bullets(bodies.get(name, "")))
    return any(item.partition("\n")[0] not in last_session for item in items)
