"""`recall` and `why`: what answers a question, and what is behind a file."""

from typing import NamedTuple

from handoff.api.answers import CheckedFact, checked_fact, path_within
from handoff.api.call import Call, memory_for, remark_on_conflict
from handoff.api.scope import EVERYTHING_HERE, Scope
from handoff.errors import HandoffError
from handoff.formats.item import LOG
from handoff.memory.lesson import Lesson
from handoff.read import recall_everywhere
from handoff.read.recall import Question
from handoff.read.recall import recall as recall_here
from handoff.read.results import Hit, Results
from handoff.read.why import why as explain

__all__ = ["Lesson", "Recalled", "recall", "why"]


class Recalled(NamedTuple):
    """The entries and facts that answer a question, best first."""

    entries: list[Hit]
    facts: list[CheckedFact]
    lessons: list[Lesson]  # dead ends and decisions
    mode: str | None = None  # only for `recall`

    @property
    def beside_the_log(self) -> list[Lesson]:
        """The lessons that no entry quotes, as they are from commits, documents or other branches."""
        return [lesson for lesson in self.lessons if lesson.source != LOG]


def recall(
    call: Call, text: str, most: int = 5, scope: Scope = EVERYTHING_HERE, semantic: bool | None = None
) -> Recalled:
    """Return the entries and facts that best answer a question. With `semantic` None, git config decides."""
    question = Question(text, max(most, 1), scope.filter(), semantic=semantic)
    if scope.all_repos:
        if semantic:
            raise HandoffError("--all-repos goes by keywords", "leave out --semantic")
        return _recalled(recall_everywhere.recall(question, call.remark))
    memory = memory_for(call)
    results = recall_here(memory, question, call.remark)
    if not (results.entries or results.lessons):
        scope.remark_on_unknown_branch(call, memory)
    remark_on_conflict(call, memory, results.conflict)
    return _recalled(results)


def why(call: Call, place: str, most: int = 5) -> Recalled:
    """Return the entries and facts behind a file, or behind a line given as PATH:LINE."""
    memory = memory_for(call)
    results = explain(memory, place, most)
    remark_on_conflict(call, memory, results.conflict)
    return _recalled(results)


def _recalled(results: Results) -> Recalled:
    return Recalled(
        entries=[hit._replace(path=path_within(hit.repo, hit.path)) for hit in results.entries],
        facts=[checked_fact(item) for item in results.facts],
        lessons=[lesson._replace(path=path_within(lesson.repo, lesson.path)) for lesson in results.lessons],
        mode=results.mode or None,
    )
