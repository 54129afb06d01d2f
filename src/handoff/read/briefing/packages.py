"""What a briefing says of the repository's other memories. Their tasks and States stay theirs."""

from itertools import islice
from typing import NamedTuple

from handoff.memory.memory import Memory
from handoff.read.briefing.returning import new_entries_line, own_absence
from handoff.repo.config import HANDOFF_NAME
from handoff.repo.files import stamp_of
from handoff.repo.memo import Memo
from handoff.sessions.elsewhere import MOST_NAMED, work_elsewhere
from handoff.sessions.history.wording import in_brief
from handoff.text import markdown
from handoff.text.dates import timestamp_of
from handoff.text.secrets import displayed
from handoff.text.strings import count

_TITLE_BYTES, _PROBLEM_BYTES = 80, 300


class Package(NamedTuple):
    """A folder with a memory of its own."""

    path: str
    open_tasks: int = 0
    date: str | None = None  # these two of its last session
    title: str = ""
    problem: str = ""


class Below(NamedTuple):
    packages: list[Package]  # any with a problem, and then the most recently worked on
    news: list[str]  # a line for each of the first in which others have written since this person did


class _Kept(NamedTuple):
    stamp: str
    package: Package
    has_news: bool  # others have written there since this person did


_KEPT = Memo("packages", list[_Kept])


def packages_below(memory: Memory) -> Below:
    """Return the packages inside a memory's folder, and the news in them."""
    kept = _kept_below(memory)
    with_news = [each.package.path for each in kept if each.has_news][:MOST_NAMED]
    return Below([each.package for each in kept], memory.read_each(with_news, _news_line))


def _news_line(memory: Memory) -> str:
    return new_entries_line(memory, own_absence(memory), f" in `{memory.package}`")


def _kept_below(memory: Memory) -> list[_Kept]:
    repo = memory.repo
    paths = list(filter(repo.packages.is_present, repo.packages.below(memory.package)))
    if not paths:
        return []
    me = repr(repo.git.identity)
    known = {kept.package.path: kept for kept in _KEPT.of(memory.package).peek(repo, me) or []}
    stamps, current = memory.log_stamps, []
    for path in paths:
        stamp = stamps[path] + stamp_of(f"{repo.root}/{path}/{HANDOFF_NAME}")
        is_known = path in known and known[path].stamp == stamp
        current.append(known[path] if is_known else _read(memory, path, stamp))
    if current != list(known.values()):
        _KEPT.of(memory.package).put(repo, me, current)
    return sorted(current, key=lambda kept: (not kept.package.problem, -timestamp_of(kept.package.date)))


def _read(memory: Memory, path: str, stamp: str) -> _Kept:
    def read(own: Memory) -> _Kept:
        return _Kept(stamp, _package_of(own), has_news=own_absence(own).new_entries > 0)

    problems: list[str] = []
    if found := memory.read_each([path], read, problems.append):
        return found[0]
    return _Kept(stamp, Package(path, problem=displayed("".join(problems), _PROBLEM_BYTES)), has_news=False)


def _package_of(memory: Memory) -> Package:
    is_in_conflict = memory.handoff_conflict or memory.overview.conflict
    problem = "in conflict; run `handoff resolve`" if is_in_conflict else ""
    package = Package(memory.package, len(memory.handoff.tasks), problem=problem)
    if not memory.overview.recent:
        return package
    last = memory.overview.recent[0]
    return package._replace(date=last.date, title=displayed(last.label, _TITLE_BYTES))


def package_line(package: Package) -> str:
    if package.problem:
        return f"- `{package.path}`: {package.problem}"
    last = " ".join(filter(None, [(package.date or "")[:10], markdown.escape_inline(package.title)]))
    return f"- `{package.path}`: {count(package.open_tasks, 'open task')}" + (f"; last: {last}" if last else "")


def warnings_of_work_below(memory: Memory) -> list[str]:
    """Return a warning for each of the first packages inside a memory's folder that have unrecorded work."""
    below = set(memory.repo.packages.below(memory.package))
    inside = (work for work in work_elsewhere(memory) if work.memory.package in below) if below else ()
    found = list(islice(inside, MOST_NAMED + 1))
    warnings = [
        f"Unrecorded work in `{work.place}`: {in_brief(work.unrecorded)}. `{work.memory.command('status')}` shows it."
        for work in found[:MOST_NAMED]
    ]
    if len(found) > MOST_NAMED:
        warnings.append("More packages have unrecorded work; `handoff check --strict` lists them all.")
    return warnings
