"""The lessons from beside the log that `recall` and `why` give after the log's own."""

from collections.abc import Callable

from handoff.formats.item import BRANCH, COMMIT
from handoff.memory.index import CHANGED_PATH, SourceIndex, entry_row_of
from handoff.memory.lesson import Lesson, as_lesson
from handoff.memory.memory import Memory
from handoff.memory.renames import names_of_file
from handoff.memory.sources import older_commits
from handoff.memory.sources.older_commits import has_older_commits, with_commits
from handoff.read.file_lessons import lessons_for_file
from handoff.read.filters import Filter
from handoff.read.source_ranking import SourceRanking

_ENOUGH_OF_A_FILE = 10  # commits, to spare git a walk through the whole history
_RUNNER_UP = 0.5  # of the best score


def answering_lessons(
    memory: Memory, index: SourceIndex, wanted: Filter, words: str, remark: Callable[[str], None]
) -> list[Lesson]:
    """Return the lessons that stand and answer a question, best first."""
    for problem in index.problems:
        remark(problem)
    if not index.size and not has_older_commits(index):
        return []
    ranking = SourceRanking(index, words)
    older = older_commits.with_words(memory.repo.git, ranking.starts()) if has_older_commits(index) else []
    with with_commits(memory, index, older):
        return best_lessons(memory, index, ranking, wanted)


def best_lessons(memory: Memory, index: SourceIndex, ranking: SourceRanking, wanted: Filter) -> list[Lesson]:
    """Return the answers among the lessons that the index has."""
    matches = ranking.matches(lambda row: not wanted or _is_admitted(index, wanted, row))
    best = [item for item, score in matches if score >= _RUNNER_UP * matches[0].score]
    return [as_lesson(memory, index, item) for item in index.standing(best)]


def _is_admitted(index: SourceIndex, wanted: Filter, row: int) -> bool:
    (entry,) = index.entries([entry_row_of(row)])
    if entry.source == BRANCH and entry.path.startswith(f"{wanted.branch}:"):  # by the name that a hint gives it
        wanted = wanted._replace(branch=None)
    return wanted.admits_indexed(entry)


def lessons_behind(memory: Memory, index: SourceIndex, path: str, blamed: list[str]) -> list[Lesson]:
    """Return the lessons about a file. Given the commits behind some lines, those stand in for all the file's."""
    paths = names_of_file(memory.repo, path)
    older = []
    if has_older_commits(index) and (blamed or len(index.triggered_by(CHANGED_PATH, paths)) < _ENOUGH_OF_A_FILE):
        older = blamed or older_commits.changing(memory.repo.git, paths)
    with with_commits(memory, index, older):
        return _behind(memory, index, paths, blamed)


def _behind(memory: Memory, index: SourceIndex, paths: list[str], blamed: list[str]) -> list[Lesson]:
    naming, made_about, made_beside = lessons_for_file(memory.repo, index, paths)
    items = naming + made_about + made_beside
    if blamed:
        behind = [item for name in blamed for item in index.items_of_unit(COMMIT, name)]
        items = behind + [item for item in items if item.source != COMMIT]
    return [as_lesson(memory, index, item) for item in index.standing(items)]
