"""`why`: from a file or a line, through its commits, to the entries that recorded them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from posixpath import basename

from handoff.errors import HandoffError
from handoff.facts.ledger import active_facts
from handoff.facts.status import EXPIRED, Checked, check_facts
from handoff.formats.entry import Entry
from handoff.formats.entry_items import items_of, lessons_of
from handoff.formats.fact_line import parse_place
from handoff.formats.item import FACT, FILES, Item
from handoff.formats.metadata import Kind, RecordedWork, Step
from handoff.memory.index import Index
from handoff.memory.lesson import Lesson, as_lesson
from handoff.memory.memory import Memory
from handoff.memory.renames import names_of_file
from handoff.read.file_lessons import lessons_for_file
from handoff.read.lesson_hits import stale_labels
from handoff.read.results import MOST_LESSONS, Hit, Results, excerpt, telling_items
from handoff.read.source_lessons import lessons_behind
from handoff.repo.git import OR_MISSING, is_hash, literal, refuse_old_git
from handoff.sessions.history.commits import Commit, read_commits
from handoff.sessions.history.marking import names_path, step_of
from handoff.sessions.history.unrecorded import current_change
from handoff.sessions.history.unrecorded_commits import entries_added
from handoff.text.file_names import names_file

_MOST_COMMITS = 30
_MOST_ENTRIES_READ = 500


def why(memory: Memory, typed: str, most: int) -> Results:
    place = parse_place(typed)
    path = memory.repo.name_of(place.path)
    if path is None:
        raise HandoffError(f"{typed} is outside the repository", "name a file inside it")
    lines = range(place.start, place.end + 1) if place.path != typed else None
    if lines is not None:
        _require_lines(memory, path, lines)
    blamed = _commits_of_lines(memory, path, lines) if lines else []
    conflict = memory.log_conflict()
    memory = memory.of(memory.repo.packages.nearest(path))
    # What happened before a package had its own log is in one above it.
    memories = [memory.of(package) for package in memory.repo.packages.above(path)]
    hits: list[Hit] = []
    for each in memories:
        if len(hits) < most:
            hits += _hits(each, path, _best(_candidates(each, path, lines, blamed), most - len(hits)))
    lessons = memory.read_index(lambda index: _lessons(memory, index, path))
    lessons += memory.read_sources(lambda index: lessons_behind(memory, index, path, blamed))[:most]
    facts = [item for each in memories for item in _facts_citing(each, path)]
    facts.sort(key=lambda item: not _cites_lines(item, path, lines))
    return Results(hits, facts, conflict=conflict, lessons=lessons)


def _hits(memory: Memory, path: str, entries: list[Entry]) -> list[Hit]:
    quoted = [[item._replace(package=memory.package) for item in _items_about(entry, path)] for entry in entries]
    labels = memory.read_index(lambda index: stale_labels(memory, index, chain(*quoted)))
    return [
        Hit(entry.id, entry.date, entry.title, entry.location.path, entry.location.line, excerpt(items, labels))
        for entry, items in zip(entries, quoted, strict=True)
    ]


def _facts_citing(memory: Memory, path: str) -> list[Checked]:
    cited = [fact for fact in active_facts(memory) if fact.citations]
    return [item for item in check_facts(memory, cited) if item.cites(path) and item.status != EXPIRED]


def _lessons(memory: Memory, index: Index, path: str) -> list[Lesson]:
    """Return the dead ends and decisions about a file that still stand."""
    naming, made_about, made_beside = lessons_for_file(memory.repo, index, names_of_file(memory.repo, path))
    standing = (item for item in naming + made_about + made_beside if not index.is_retired(item))
    return [as_lesson(memory, index, item) for item in islice(standing, MOST_LESSONS)]


def _cites_lines(item: Checked, path: str, lines: range | None) -> bool:
    here = (found.place for found in item.findings if found.place.path == path)
    return lines is not None and any(found.start <= lines[-1] and lines[0] <= found.end for found in here)


def _require_lines(memory: Memory, path: str, lines: range) -> None:
    file = memory.repo.root / path
    if not file.is_file():
        raise HandoffError(f"there is no file {path}", "name a file that exists, or leave out the line")
    total = len(file.read_bytes().splitlines())
    if not lines or lines[0] < 1 or lines[-1] > total:
        raise HandoffError(f"{path} has lines 1-{total}", "correct the line")


def _best(candidates: Iterable[Entry], most: int) -> list[Entry]:
    found: dict[str, Entry] = {}
    for entry in candidates:
        if entry.kind != Kind.FACTS:
            found[entry.id] = entry
        if len(found) == most:
            break
    return list(found.values())


def _candidates(memory: Memory, path: str, lines: range | None, blamed: list[str]) -> Iterator[Entry]:
    """Yield entries, best first: those of the line's own commits, then the file's, then others that name it."""
    git = memory.repo.git
    dirty = dict(git.status.dirty)
    naming = list(_lessons_naming(memory, path))
    # An abandoned attempt leaves no diff. But for a line, what wrote it comes first.
    if not lines:
        yield from naming[:2]
    if path in dirty and (not blamed or not _is_commit(blamed[0])):
        step = step_of(current_change(memory.repo, path, dirty[path]))
        yield from _first_to_see(memory.log.entries("".join(step)))
    history, names = _history_of(memory, path)
    hashes = [*filter(_is_commit, blamed), *history]
    commits = read_commits(git, "--no-walk=unsorted", revisions=dict.fromkeys(hashes)) if hashes else []
    for commit in commits:
        yield from _recording(memory, commit, names)
        yield from naming[:2]
    yield from naming
    for name in dict.fromkeys((path, *sorted(names)[:20], basename(path))):
        yield from _mentioning(memory, name)


def _is_commit(blamed: str) -> bool:
    """Git blames an uncommitted edit on a hash of zeros."""
    return bool(blamed.strip("0"))


def _history_of(memory: Memory, path: str) -> tuple[list[str], set[str]]:
    """Return the newest commits that changed a path, and the names that it has had in them."""
    git = memory.repo.git
    if not git.status.head:
        return [], {path}
    follow = [] if (memory.repo.root / path).is_dir() else ["--follow"]
    options = (f"-{_MOST_COMMITS}", *follow, "--format=%H", "--name-only", "-z")
    rows = git.run("log", *options, "--", *literal([path]), may_fetch=True).text
    fields = [field.strip("\n") for field in rows.split("\0")]
    return list(filter(is_hash, fields)), {path, *(field for field in fields if field and not is_hash(field))}


def _mentioning(memory: Memory, name: str) -> Iterator[Entry]:
    mention = re.compile(rf"(?<![\w./-])(?:\./)?{re.escape(name)}(?![\w-]|\.\w)", re.ASCII)
    return (entry for entry in memory.log.entries(name) if mention.search(entry.source))


def _lessons_naming(memory: Memory, path: str) -> Iterator[Entry]:
    """Yield the entries that have a dead end or a decision which names the file, newest first."""
    words = re.findall(r"[A-Z]?[a-z\d]+|\w+", basename(path).partition(".")[0]) or [basename(path)]
    longest = max(words, key=len)
    for entry in islice(memory.log.entries(longest.lower(), longest.capitalize(), longest), _MOST_ENTRIES_READ):
        if any(names_file(lesson.text, path) for lesson in lessons_of(entry)):
            yield entry


def _commits_of_lines(memory: Memory, path: str, lines: range) -> list[str]:
    """Return who last wrote these lines, then who wrote them before."""
    git = memory.repo.git
    if not git.status.head or git.file_at("HEAD", path) is None:
        return []
    refuse_old_git(git.root)
    options = ("--porcelain", "-w", "-M", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8")
    blame = git.run("blame", *options, f"-L{lines[0]},{lines[-1]}", "--", path, may_fetch=True).text
    hashes = list(dict.fromkeys(re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+", blame)))
    first = re.match(r"([0-9a-f]+) (\d+) .*?\nfilename ([^\n]+)", blame, re.DOTALL)
    if first and _is_commit(first[1]):
        commit, line, name = first.groups()
        name = path if name.startswith('"') else name  # git has quoted an odd name
        earlier = git.run("log", "-10", "-s", "--format=%H", f"-L{line},+1:{name}", commit, ok=OR_MISSING).text
        hashes += filter(is_hash, earlier.split())
    return hashes


def _recording(memory: Memory, commit: Commit, names: set[str]) -> list[Entry]:
    """Return the entries that recorded what a commit did to a file that has had these names."""
    log, steps = memory.log, [step_of(change) for change in commit.changes if change.path in names]
    candidates = log.entries(commit.hash[:7], commit.identity, " span=", *map("".join, steps))
    found = [entry for entry in candidates if _tells_of(entry, commit, steps, names)]
    sightings = [entry for entry in found if set(steps) & set(entry.metadata.work.dirty)]
    found = [entry for entry in found if entry not in sightings] + _first_to_see(sightings)
    found = found or _brought_along(memory, commit, names)
    if found or not steps:
        return found
    # Recorded while uncommitted, then reformatted before the commit.
    return _first_to_see(log.entries(*(step.path + step.old for step in steps)))


def _brought_along(memory: Memory, commit: Commit, names: set[str]) -> list[Entry]:
    """Return the entries about a file that came in a commit, as they do in a squash or a commit made after `end`."""
    added = entries_added(memory, commit)
    ids = {*added.hand_written[:3], *(metadata.id for metadata in added.ours if _names_any(metadata.work, names))}
    return [memory.log.read(span) for span in memory.log.newest_first if span.id in ids]


def _tells_of(entry: Entry, commit: Commit, steps: list[Step], names: set[str]) -> bool:
    # A hand-written entry can only name the commit. Ours know it by its identity, or by what it did to the file.
    if not entry.is_ours:
        return commit.hash[:7] in entry.source
    work = entry.metadata.work
    is_listed = commit.authored in work.span or any(mark.identity == commit.identity for mark in work.commits)
    return any(step in work.files + work.dirty for step in steps) or (is_listed and _names_any(work, names))


def _first_to_see(newest_first: Iterable[Entry]) -> list[Entry]:
    """Return the entry that made an uncommitted change. Every later one is marked with it too."""
    return list(newest_first)[-1:]


def _names_any(work: RecordedWork, names: set[str]) -> bool:
    return any(names_path(work, name) for name in names)


def _items_about(entry: Entry, path: str) -> list[Item]:
    """Return what the entry says of the file, or else what it decided or did."""
    items = items_of(entry.redacted())
    naming = (at for at, item in enumerate(items) if item.kind not in (FILES, FACT) and names_file(item.text, path))
    return telling_items(items, dict.fromkeys(naming, 1))
