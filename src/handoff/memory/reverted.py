"""`git revert` takes a commit's entry out of the log, and with it the very lessons that the attempt taught.

Those dead ends and decisions are read from history as one more pending entry, which the next write puts back.
"""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.entry import Additions, Entry, Section
from handoff.formats.item import REVERTED
from handoff.formats.metadata import ID_MARK, Kind, Metadata
from handoff.formats.pending import Effect, Pending, parse_pending
from handoff.formats.worklog import Worklog
from handoff.memory.layout import Layout, own_files
from handoff.repo.files import decode
from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git, literal
from handoff.repo.memo import Memo
from handoff.repo.repo import Repo
from handoff.text import markdown
from handoff.text.ids import make_id

_MOST_COMMITS = 200
_MOST_COMPARED = 40
_REVERT = r"(?im)\Arevert\b|^This reverts commit [0-9a-f]{7}"
_REPLACES = r" Replaces: [a-z0-9, ]+"


class _Salvage(NamedTuple):
    commit: str  # the revert
    lost_id: str
    entry: Entry


_Changes = dict[str, list[tuple[str, str, str]]]  # by commit: each path, with its old and its new blob


class _History(NamedTuple):
    """The newest commits, oldest first."""

    dates: dict[str, str]
    said_to_revert: set[str]
    changes: _Changes


_BY_REVERT = Memo("reverts", dict[str, list[_Salvage]])
_MISSING = Memo("salvaged", list[_Salvage])


def salvaged_entries(repo: Repo, layout: Layout, log_stamp: str, log: bytes, pending_ids: set[str]) -> list[Pending]:
    """Return a note for each reverted entry whose lessons are neither in the log nor pending."""
    if not layout.is_tracked or not repo.git.exists:
        return []

    def is_there(entry_id: str) -> bool:
        return entry_id in pending_ids or (ID_MARK + entry_id).encode() in log

    def find_missing() -> list[_Salvage]:
        found = {salvage.entry.id: salvage for salvage in _recent_salvage(repo, layout)}
        missing = [item for item in found.values() if not is_there(item.lost_id) and not is_there(item.entry.id)]
        return [item for item in missing if not _was_stored(repo, layout, item)]

    return [_as_pending(salvage) for salvage in _MISSING.of(layout.package).get(repo, log_stamp, find_missing)]


def note_none_missing(repo: Repo, layout: Layout, log_stamp: str) -> None:
    """Spare the next reader the look at history, for a log that is known to lack nothing."""
    _MISSING.of(layout.package).put(repo, log_stamp, [])


def note_of(lost: Entry, lessons: Additions, date: datetime) -> Entry:
    """Return an entry with the id, title and writer of a lost one, that holds only lessons and accounts for no work."""
    kind = Kind.FACTS if lost.kind == Kind.FACTS else Kind.NOTE
    metadata = Metadata({}).for_write(lost.id, kind, lost.metadata.author)
    return Entry(lost.id).written(date, lost.title, lost.byline.unescaped(), metadata, lessons)


def _as_pending(salvage: _Salvage) -> Pending:
    order = int(datetime.fromisoformat(salvage.entry.date or "").timestamp())
    return Pending(f"git:{salvage.commit[:7]}", salvage.entry, Effect(order=[str(order)]), salvage.entry.source)


def _was_stored(repo: Repo, layout: Layout, salvage: _Salvage) -> bool:
    """Return whether a later commit had the salvaged entry, or the lost one. Then someone has deleted it on purpose."""
    options = ("-1", "--format=%H", *PLAIN_DIFF, "-E", f"-G{ID_MARK}({salvage.entry.id}|{salvage.lost_id})")
    paths = literal(layout.all_git_names)
    return bool(repo.git.run("log", *options, f"{salvage.commit}..HEAD", "--", *paths, ok=OR_MISSING).text)


def _recent_salvage(repo: Repo, layout: Layout) -> list[_Salvage]:
    """Return what the recent reverts took, oldest first."""
    history = _recent_history(repo.git)
    undoing = history.said_to_revert | _undoing_recorded_work(repo, layout, history.changes)
    reverts = {commit: date for commit, date in history.dates.items() if commit in undoing}
    known = (_BY_REVERT.of(layout.package).peek(repo, "") or {}) if reverts else {}
    if not known.keys() >= reverts.keys():
        for commit in reverts.keys() - known.keys():
            lost = _entries_removed(repo, layout, commit)
            known[commit] = [found for entry in lost if (found := _salvage(entry, commit, reverts[commit]))]
        _BY_REVERT.of(layout.package).put(repo, "", {commit: known[commit] for commit in reverts})
    return [salvage for commit in reverts for salvage in known[commit]]


@lru_cache(1)
def _recent_history(git: Git) -> _History:
    """It is the same for each package's log, and a `Git` serves one operation."""
    answer = git.run("log", f"-{_MOST_COMMITS}", "-z", "--format=%H %cI %B", "HEAD", "--", ok=OR_MISSING)
    commits = [row.split(" ", 2) for row in reversed(answer.fields)]
    return _History(
        dates={commit: date for commit, date, _ in commits},
        said_to_revert={commit for commit, _, message in commits if re.search(_REVERT, message)},
        changes=_changes_of(git, [commit for commit, _, _ in commits[-_MOST_COMPARED:]]),
    )


def _changes_of(git: Git, oldest_first: list[str]) -> _Changes:
    if len(oldest_first) < 2:
        return {}
    options = ("--stdin", "-r", "-z", "--no-renames", "--raw")
    answer = git.run("diff-tree", *options, feed="\n".join([*oldest_first, ""]).encode(), ok=OR_MISSING)
    changes: _Changes = {}
    commit, fields = "", iter(answer.fields)
    for field in fields:
        if field.startswith(":"):
            _, _, old, new, _ = field.split()
            changes.setdefault(commit, []).append((next(fields), old, new))
        else:
            commit = field
    return changes


def _undoing_recorded_work(repo: Repo, layout: Layout, changes: _Changes) -> set[str]:
    """Return the commits that put a file back as it was before a commit with an entry, whatever their message says."""
    is_ours, undoing = own_files(repo), set()
    recorded: set[tuple[str, str, str]] = set()
    for commit, changed in changes.items():
        if any(path == layout.log.git_name or layout.is_pending(path) for path, _, _ in changed):
            if any((path, new, old) in recorded for path, old, new in changed):
                undoing.add(commit)
            recorded |= {change for change in changed if not is_ours(change[0])}
    return undoing


@lru_cache(_MOST_COMMITS)
def _paths_changed_by(git: Git, commit: str) -> list[str]:
    return git.run("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", *PLAIN_DIFF, commit, ok=OR_MISSING).fields


def _entries_removed(repo: Repo, layout: Layout, commit: str) -> list[Entry]:
    """Return our entries that a commit removed together with work. Removing nothing but entries is meant."""
    git = repo.git
    paths = _paths_changed_by(git, commit)
    logs = [path for path in paths if path == layout.log.git_name or layout.is_pending(path)]
    if not logs or all(map(own_files(repo), paths)):
        return []

    def entries_at(revision: str, path: str) -> list[Entry]:
        try:
            data = decode(git.file_at(revision, path) or b"", path, repo.config.encoding).data
            return [parse_pending(path, data).entry] if layout.is_pending(path) else list(Worklog(data).entries())
        except HandoffError:
            return []

    kept = {entry.id for path in logs for entry in entries_at(commit, path)}
    return [
        entry for path in logs for entry in entries_at(f"{commit}^", path) if entry.is_ours and entry.id not in kept
    ]


def _salvage(lost: Entry, commit: str, date: str) -> _Salvage | None:
    """Return an entry with another's dead ends and decisions. Every clone makes the same one."""
    lost = lost.redacted()
    # These were made for work that has been taken back, and must not read as if they stood, nor retire another.
    decisions = [REVERTED + re.sub(_REPLACES, "", text) for text in lost.items(Section.DECISIONS)]
    lessons = {Section.DECISIONS: decisions, Section.DEAD_ENDS: lost.items(Section.DEAD_ENDS)}
    if not any(lessons.values()):
        return None
    renamed = lost._replace(
        id=make_id(f"reverted {lost.id}".encode()),
        title=f"Reverted: {lost.title}",
        byline=lost.byline._replace(commit=commit[:7]),
    )
    bullets = {section: list(map(markdown.bullet, texts)) for section, texts in lessons.items()}
    return _Salvage(commit, lost.id, note_of(renamed, bullets, datetime.fromisoformat(date)))
