"""`recall --all-repos`. Words are weighed over all the logs together, so that scores can be compared."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from handoff.facts.status import Checked
from handoff.memory.all_repositories import in_each_repository
from handoff.memory.index import Index, IndexedEntry
from handoff.memory.lesson import Lesson
from handoff.memory.memory import Memory
from handoff.read import keywords
from handoff.read.filters import Filter
from handoff.read.keywords import Counts, Phrases, RawScore
from handoff.read.lesson_hits import MOST_FACTS, MatchingLessons
from handoff.read.periods import split_period
from handoff.read.recall import Question, entries_admitted, hit_for
from handoff.read.results import MOST_LESSONS, Hit, Results, telling_items
from handoff.repo import clock


class _Repository(NamedTuple):
    memory: Memory
    filter: Filter
    counts: Counts

    @property
    def root(self) -> str:
        return str(self.memory.repo.root)


class _Candidate(NamedTuple):
    repository: _Repository
    entry: IndexedEntry
    score: RawScore


def recall(question: Question, remark: Callable[[str], None]) -> Results:
    """Return the best entries of all repositories, and their lessons. A date in the question is taken as a filter."""
    period, rest = split_period(question.cleaned_text, clock.now().date())
    span = Filter(period.first.isoformat(), period.last.isoformat()) if period and not period.any_year else Filter()
    words = rest if span else question.cleaned_text
    query = keywords.query_of(words)

    def count(memory: Memory) -> _Repository:
        counts = memory.read_index(lambda index: keywords.counts_in(index, query))
        return _Repository(memory, question.filter.within(memory), counts)

    repositories = in_each_repository(count, remark)
    overall: Counts = sum((repository.counts for repository in repositories), Counter())
    candidates = []
    for repository in repositories:
        candidates += _candidates(repository, query, overall, span, question.most)
    hits = _best_hits(candidates, question.most)
    by_root = {repository.root: repository for repository in repositories}
    answering = [by_root[root] for root in dict.fromkeys(hit.repo for hit in hits) if root]
    facts, lessons = _lessons_of(answering, words)
    return Results(hits, facts, "keyword", lessons=lessons)


def _candidates(repository: _Repository, query: Phrases, overall: Counts, span: Filter, most: int) -> list[_Candidate]:
    """Return one repository's best entries."""

    def read(index: Index) -> list[_Candidate]:
        allowed = None
        if span or repository.filter:
            allowed = entries_admitted(index, span).keys() & entries_admitted(index, repository.filter).keys()
        raw = keywords.Scorer(index, query, repository.counts, overall).scores(most, allowed, favoured=())
        if span and not query:  # a question of nothing but a date is answered by that time's entries
            raw = dict.fromkeys(allowed or (), RawScore(1, 1, {}))
        scores = keywords.normalized(raw)
        best = sorted(index.entries(raw), key=lambda entry: (-scores[entry.row].value, -entry.age))[:most]
        return [_Candidate(repository, entry, raw[entry.row]) for entry in best]

    return repository.memory.read_index(read)


def _best_hits(candidates: list[_Candidate], most: int) -> list[Hit]:
    scores = keywords.normalized({place: candidate.score for place, candidate in enumerate(candidates)})
    hits: dict[str, Hit] = {}
    for place in sorted(scores, key=lambda place: -scores[place].value):
        candidate = candidates[place]
        # Clones of one repository have the same entries.
        if len(hits) < most and candidate.entry.id not in hits:
            hits[candidate.entry.id] = _hit(candidate)._replace(score=round(scores[place].value / 2, 4))
    return list(hits.values())


def _hit(candidate: _Candidate) -> Hit:
    repository, entry, score = candidate

    def read(index: Index) -> Hit:
        return hit_for(repository.memory, index, entry, telling_items(index.items_in(entry.row), score.items))

    return repository.memory.read_index(read)._replace(repo=repository.root)


def _lessons_of(repositories: list[_Repository], words: str) -> tuple[list[Checked], list[Lesson]]:
    """Return the facts and the other lessons that match in these repositories, each once, the first one's first."""
    facts: dict[str, Checked] = {}
    lessons: dict[str, Lesson] = {}

    def add(repository: _Repository, index: Index) -> None:
        matching = MatchingLessons(repository.memory, index, repository.filter, words)
        for item in matching.facts():
            facts.setdefault(item.fact.id, item._replace(repo=repository.root))
        for lesson in matching.tried_and_decided():
            lessons.setdefault(lesson.id, lesson._replace(repo=repository.root))

    for repository in repositories:
        repository.memory.read_index(partial(add, repository))
    return list(facts.values())[:MOST_FACTS], list(lessons.values())[:MOST_LESSONS]
