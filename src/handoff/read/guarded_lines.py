"""The lines that break a guard and were added after it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from handoff.formats.clauses import Guard, clauses_of
from handoff.formats.entry import commit_in_byline
from handoff.formats.guards import ALLOW_MARK, breaches_in, covers, place_of
from handoff.formats.item import Item
from handoff.formats.metadata import DATA_MARK, ID_MARK
from handoff.memory.memory import Memory
from handoff.read.guards import LessonGuard, from_root, guards_in_force, missing_place
from handoff.repo.git import OR_MISSING, OR_NO, PLAIN_DIFF, Git, as_lines, literal
from handoff.repo.packages import ROOT
from handoff.text import markdown
from handoff.text.strings import clip, count, one_line

_REASON_BYTES = 300


class Breaches(NamedTuple):
    problems: list[str]
    remarks: list[str]  # on what cannot be told


class _Line(NamedTuple):
    path: str
    number: int
    text: str

    @property
    def content(self) -> str:
        """Without white space, so that a line is known again when it is moved or indented."""
        return "".join(self.text.split())


def find_breaches(memory: Memory) -> Breaches:
    found = Breaches([], [])
    on_text = [guarded for guarded in guards_in_force(memory.repo, memory.of(ROOT).layout) if guarded.guard.path]
    if not on_text:
        return found
    if not memory.repo.git.exists:
        found.remarks.append("without git, the guards on text in files are not checked")
    suspects = _search(memory, [guarded.guard for guarded in on_text])
    for guarded in on_text:
        guard, lesson = guarded
        if lines := _breaking(guard, suspects):
            _add_breaches(found, memory, guarded, lines)
        # Whoever typed it by hand may have meant a folder of the root, and has not been told.
        elif lesson.package and (missing := missing_place(memory.repo, guard, lesson.package)):
            found.remarks.append(f"{lesson.id} {missing}")
    return found


def _add_breaches(found: Breaches, memory: Memory, guarded: LessonGuard, lines: list[_Line]) -> None:
    """Add a problem for each of these lines that came after the guard."""
    git, guard = memory.repo.git, guarded.guard
    start = _start_of(memory.of(guarded.lesson.package), guarded)
    earlier = _breaking(guard, _search(memory, [guard], start)) if start else []
    added = sorted(_added_since(git, start, lines, earlier))
    name, reason = f"the guard {guard.label} [{guarded.lesson.id}]", clip(guarded.reason, _REASON_BYTES).rstrip(".")
    found.problems.extend(
        f"{line.path}:{line.number} breaks {name}: {reason}; change the line, or mark it `{ALLOW_MARK}`"
        for line in added
    )
    if start in git.shallow_commits and len(added) < len(lines):
        found.remarks.append(
            f"this clone is shallow, so it cannot tell whether {count(len(lines) - len(added), 'line')} "
            f"came before {name} or after it; run `git fetch --unshallow`"
        )


def _search(memory: Memory, guards: list[Guard], commit: str = "") -> list[_Line]:
    """Return the lines with any guard's text in a commit, or else in the work tree."""
    command = ("grep", "-I", "-n", "-z", "-F", "--no-recurse-submodules", "-f", "-")
    texts = as_lines(guard.text for guard in guards)
    places = literal(sorted(set(map(place_of, guards))))
    # Looking among untracked files leaves out the tracked ones that an ignore rule matches.
    scopes = [[commit]] if commit else [[], ["--untracked"]]
    lines: dict[_Line, None] = {}
    for scope in scopes:
        answer = memory.repo.git.run(*command, *scope, "--", *places, feed=texts, ok=OR_NO, may_fetch=True)
        for path, number, text in re.findall(r"([^\0]+)\0(\d+)\0(.*)\n?", answer.text):
            lines[_Line(path.removeprefix(f"{commit}:") if commit else path, int(number), text)] = None
    return [line for line in lines if not memory.owns(line.path)]


def _breaking(guard: Guard, lines: list[_Line]) -> list[_Line]:
    return [
        line for line in lines if guard.text in line.text and covers(guard, line.path) and breaches_in(guard, line.text)
    ]


def _added_since(git: Git, start: str, lines: list[_Line], earlier: list[_Line]) -> Iterator[_Line]:
    """Yield the lines that the earlier ones do not account for. Among equal lines, git's diff says which are new."""
    before = _by_content(earlier)
    for content, equal in _by_content(lines).items():
        if (excess := len(equal) - len(before[content])) > 0:
            paths = {line.path for line in before[content]}
            old_first = sorted(equal, key=lambda line: line.path not in paths or _is_in_diff(git, start, line))
            yield from old_first[-excess:]


def _by_content(lines: list[_Line]) -> defaultdict[str, list[_Line]]:
    grouped = defaultdict(list)
    for line in lines:
        grouped[line.content].append(line)
    return grouped


def _is_in_diff(git: Git, start: str, line: _Line) -> bool:
    diff = git.run("diff", "-U0", "-w", "--inter-hunk-context=0", *PLAIN_DIFF, start, "--", *literal([line.path])).text
    hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff)
    return any(0 <= line.number - int(first) < int(length or 1) for first, length in hunks)


def _start_of(memory: Memory, guarded: LessonGuard) -> str:
    """Return the commit whose lines are from before a guard. Nothing if there is none."""
    git = memory.repo.git
    head = git.run("rev-parse", "-q", "--verify", "HEAD", ok=OR_NO).text
    if head and (not memory.layout.is_tracked or git.ignored(memory.layout.git_names[-1:])):
        return _head_when_written(memory, guarded.lesson)
    if head and _has_guard(memory, guarded, head):
        return _first_commit_with(memory, guarded, head)
    return head


def _head_when_written(memory: Memory, lesson: Item) -> str:
    """For a log that is in no commit."""
    git, entry = memory.repo.git, memory.entry(lesson.entry)
    commit = commit_in_byline(entry.source) if entry else ""
    if git.is_ancestor(commit):
        return git.run("rev-parse", commit).text
    by_date = git.run("rev-list", "-1", f"--before={lesson.date or 'now'}", "HEAD", "--").text
    return by_date or git.run("rev-list", "-1", "--max-parents=0", "HEAD", "--").text


def _first_commit_with(memory: Memory, guarded: LessonGuard, tip: str) -> str:
    """Return the commit that brought a guard which `tip` has. It bisects, as each version of the log may be large."""
    rows = memory.repo.git.run("rev-list", "--first-parent", "--parents", "--reverse", tip, "--").text.split("\n")
    at = bisect_left(rows, True, hi=len(rows) - 1, key=lambda row: _has_guard(memory, guarded, row.split()[0]))
    commit, *parents = rows[at].split()
    merged = next((parent for parent in parents[1:] if _has_guard(memory, guarded, parent)), None)
    return _first_commit_with(memory, guarded, merged) if merged else commit


def _has_guard(memory: Memory, guarded: LessonGuard, commit: str) -> bool:
    """Return whether a commit has the guard's clause, and its entry: an earlier lesson may have had the same clause."""
    mark = "" if guarded.lesson.is_hand_written else ID_MARK + guarded.lesson.entry
    patterns = ("-e", "Guard", "-e", "guard:", *(("-e", mark) if mark else ()))
    paths = literal(memory.layout.all_git_names)
    answer = memory.repo.git.run(
        "grep", "-a", "-h", "-A3", "-F", *patterns, commit, "--", *paths, ok=OR_MISSING, may_fetch=True
    )
    # A formatter may have wrapped the clause, so each paragraph or bullet is read as one line.
    blocks = re.split(r"\n(?=\s*\n|\s*[-*+#|]|\s*\d+[.)] )", markdown.unescape(answer.text))
    texts = (one_line(block).partition(f" {DATA_MARK}")[0] for block in blocks)
    guards = (guard for text in texts for guard in clauses_of(f"- {text}").guards)
    return mark in answer.text and guarded.guard in (from_root(memory.repo, guard, memory.package) for guard in guards)
