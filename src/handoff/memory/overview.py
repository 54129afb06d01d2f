"""The little that a session needs to know of the log. It is kept, so its cost does not grow with the log."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from handoff.formats.entry import Entry
from handoff.formats.location import Location
from handoff.formats.metadata import Kind, Metadata
from handoff.formats.span import Span
from handoff.formats.worklog import Worklog

_RECENT = 12
_RECENT_CHARACTERS = 3000
_WORK_ENTRIES = 40
_WORK_ENTRIES_PER_AUTHOR = 6


class WorkEntry(NamedTuple):
    """The metadata of an entry that accounts for work."""

    metadata: Metadata
    branch: str
    is_latest: bool = False  # of its author on its branch: only then is what it saw uncommitted still awaited


class Overview(NamedTuple):
    total: int
    conflict: int  # its line, or 0
    duplicates: list[str]
    format: int
    recent: list[Entry]  # newest first, clipped, without entries that hold only facts
    work_entries: list[WorkEntry]
    last_is_by_hand: bool  # the topmost or the newest entry


def overview_of(log: Worklog, conflict: int) -> Overview:
    ours = [(span, span.metadata) for span in log.spans if span.hidden]
    sessions = (entry for span in log.newest_first if (entry := _beginning(log, span)).kind != Kind.FACTS)
    recent = [entry.redacted() for entry in islice(sessions, _RECENT)]
    starts_by_hand = next((not span.hidden for span in log.spans if span.start >= log.top), False)
    return Overview(
        total=len(log.spans),
        conflict=conflict,
        duplicates=_repeated([span.id for span, _ in ours]),
        format=max((metadata.format for _, metadata in ours), default=1),
        recent=[entry._replace(source=entry.source[:_RECENT_CHARACTERS], location=Location()) for entry in recent],
        work_entries=_work_entries(log, [(span, metadata) for span, metadata in ours if metadata.accounts_for_work]),
        last_is_by_hand=starts_by_hand or (bool(recent) and not recent[0].is_ours),
    )


def _repeated(ids: list[str]) -> list[str]:
    return [name for name, times in Counter(ids).items() if times > 1]


def _beginning(log: Worklog, span: Span) -> Entry:
    return log.read(span._replace(end=min(span.end, span.start + 4 * _RECENT_CHARACTERS)))


def _work_entries(log: Worklog, topmost_first: list[tuple[Span, Metadata]]) -> list[WorkEntry]:
    """Return the topmost, and each author's topmost however far down. A back-filled entry's date would mislead."""
    kept: list[WorkEntry] = []
    by_author: Counter[str] = Counter()
    places = set()
    for span, metadata in topmost_first:
        by_author[metadata.author] += 1
        if len(kept) < _WORK_ENTRIES or by_author[metadata.author] <= _WORK_ENTRIES_PER_AUTHOR:
            branch = _beginning(log, span).byline.branch
            kept.append(WorkEntry(metadata, branch, is_latest=(metadata.author, branch) not in places))
            places.add((metadata.author, branch))
    return kept
