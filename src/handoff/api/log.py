"""`log` and `show`: entries as they stand."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from handoff.api.answers import LogEntry, log_entry
from handoff.api.call import Call, memory_for, remark_on_conflict
from handoff.api.scope import EVERYTHING_HERE, Scope
from handoff.errors import HandoffError
from handoff.facts.owning_memory import memory_with_id
from handoff.formats.entry import Entry, Section
from handoff.formats.item import LOG, Item, origin_of
from handoff.memory.lesson_ids import bare_id, find_lesson, is_retired, items_with_id
from handoff.memory.memory import Memory
from handoff.read import reports
from handoff.read.filters import Filter, admitted_entries
from handoff.read.lesson_changes import ADDED, as_markdown, changes_in
from handoff.text.dates import timestamp_of


class LogListing(NamedTuple):
    entries: list[LogEntry]  # newest first
    has_older: bool
    report: str  # Markdown, if sections or whole entries were asked for
    lesson_changes: str = ""  # Markdown, for one branch


class _Listed(NamedTuple):
    entry: Entry
    repo: str | None
    package: str


def show(call: Call, id_or_number: str) -> LogEntry:
    """Return one entry: by its id, by that of a lesson in it, or by number, where 1 is the newest."""
    memory = memory_for(call) if id_or_number.isdigit() else memory_with_id(memory_for(call), id_or_number)
    remark_on_conflict(call, memory, memory.log_conflict())
    try:
        return log_entry(memory.log.find(id_or_number))
    except HandoffError:
        if id_or_number.isdigit() or not items_with_id(memory, bare_id(id_or_number)):
            raise
    lesson = find_lesson(memory, id_or_number)
    if is_retired(memory, lesson):
        call.remark(f"{lesson.id} is retired")
    return log_entry(memory.log.find(lesson.entry)) if lesson.source == LOG else _as_entry(lesson)


def _as_entry(lesson: Item) -> LogEntry:
    """Return a lesson from beside the log in the shape of an entry. Its kind is its source."""
    title = f"From {origin_of(lesson.source, lesson.path, lesson.line)}"
    heading = f"{lesson.date[:10]} — {title}" if lesson.date else title
    return LogEntry(
        id=lesson.id,
        date=lesson.date,
        title=title,
        agent=None,
        author=None,
        branch=lesson.branch or None,
        kind=lesson.source,
        path=lesson.path,
        line=lesson.line,
        text=f"## {heading}\n\n{lesson.lead}{lesson.text}",
        label=title,
    )


def log(
    call: Call,
    most: int | None,
    scope: Scope = EVERYTHING_HERE,
    paths: Sequence[str] = (),
    *,
    sections: str | None = None,
    full: bool = False,
) -> LogListing:
    """Return the newest entries, or those that changed one of `paths`. `sections` is a list such as "done,next"."""
    wanted = scope.filter()
    reported = [] if sections is None else reports.sections_named(sections)
    with_one_more = None if most is None else most + 1  # which tells whether there are older ones

    def read(memory: Memory) -> list[_Listed]:
        remark_on_conflict(call, memory, memory.log_conflict())
        entries = _that_changed(memory, paths, wanted)
        return [_Listed(entry, scope.repository_of(memory), memory.package) for entry in islice(entries, with_one_more)]

    lists = scope.read_each(call, read, lambda memory: _packages_for_log(memory, scope, paths))
    found = lists[0] if len(lists) == 1 and not scope.all_repos else _joined(lists)
    listed = found[:most]
    listing = LogListing(
        entries=[log_entry(entry, repo)._replace(package=package or None) for entry, repo, package in listed],
        has_older=len(found) > len(listed),
        report=_report(listed, reported, full) if reported or full else "",
    )
    is_review = scope.branch and not scope.all_repos and not reported
    if is_review:
        return _with_lesson_changes(listing, memory_for(call), listed)
    return listing


def _that_changed(memory: Memory, paths: Sequence[str], wanted: Filter) -> Iterable[Entry]:
    """Return the wanted entries that changed one of `paths`, or all of them if there are no paths."""
    names = [_name_in(memory, path) for path in paths]
    entries = admitted_entries(memory, wanted)
    if not names:
        return entries
    return (entry for entry in entries if any(reports.has_changed(entry, name) for name in names))


def _packages_for_log(memory: Memory, scope: Scope, paths: Sequence[str]) -> list[str]:
    """A path's entries are in the log of its package, and a branch may write to any."""
    packages, names = memory.repo.packages, [_name_in(memory, path) for path in paths]
    reached = [package for name in names for package in (packages.nearest(name), *packages.below(name))]
    below = packages.below(memory.package) if scope.branch else []
    return list(dict.fromkeys([memory.package, *reached, *below]))


def _with_lesson_changes(listing: LogListing, memory: Memory, listed: list["_Listed"]) -> LogListing:
    together, each = changes_in(memory, [found.entry for found in listed])
    if listing.report:  # it has every line that was added, but not what else those lines do
        together = [lesson for lesson in together if lesson.changes != [ADDED]]
    return listing._replace(
        entries=[entry._replace(lessons=own) for entry, own in zip(listing.entries, each, strict=True)],
        lesson_changes=as_markdown(together),
    )


def _name_in(memory: Memory, path: str) -> str:
    name = memory.repo.name_of(path)
    if not name:
        raise HandoffError(f"{path} is outside the repository", "name a path inside it")
    return name


def _joined(lists: list[list[_Listed]]) -> list[_Listed]:
    """Return all newest first, and each once: clones and worktrees of one repository have the same entries."""
    by_id: dict[str, _Listed] = {}
    for found in lists:
        for listed in found:
            by_id.setdefault(listed.entry.id, listed)
    return sorted(by_id.values(), key=lambda listed: -timestamp_of(listed.entry.date))


def _report(listed: list[_Listed], sections: list[Section], full: bool) -> str:
    by_place: dict[str, list[Entry]] = {}
    for entry, repo, package in listed:
        by_place.setdefault(repo or package, []).append(entry)
    parts = []
    # The root's have no heading, so they go first.
    for place, entries in sorted(by_place.items(), key=lambda pair: bool(pair[0])):
        if full:
            texts = [reports.in_full(entry, sections) for entry in entries]
        else:
            texts = [reports.by_section(entries, sections)]
        if place and any(texts):
            parts.append(f"# {place}")
        parts += [text for text in texts if text]
    return "\n\n".join(parts)
