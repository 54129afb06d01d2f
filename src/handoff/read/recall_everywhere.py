"""`recall --all-repos`. Words are weighed over all the logs together, so that scores can be compared."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from handoff.facts.status import Checked
from handoff.memory.all_repositories import in_each_repository
from handoff.memory.index import Index
from handoff.memory.lesson import Lesson
from handoff.memory.memory import Memory
from handoff.read import keywords
from handoff.read.filters import Filter
from handoff.read.keywords import Counts, Query, RawScore
from handoff.read.lesson_hits import MOST_FACTS, matching_facts, matching_lessons
from handoff.read.periods import split_period
from handoff.read.recall import Question, entries_admitted, hit_for
from handoff.read.results import MOST_LESSONS, Hit, Results, telling_items
from handoff.repo import clock
from handoff.text.strings import clean


class _Source(NamedTuple):
    memory: Memory
    filter: Filter
    counts: Counts


class _Answer(NamedTuple):
    """One repository's best."""

    hits: dict[Hit, RawScore]
    facts: list[Checked]
    lessons: list[Lesson]


def recall(question: Question, remark: Callable[[str], None]) -> Results:
    """Return the best entries of all repositories. A date in the question is taken as a filter."""
    text = clean(question.text)[:4000]
    period, rest = split_period(text, clock.now().date())
    span = Filter(period.first.isoformat(), period.last.isoformat()) if period and not period.any_year else Filter()
    words = rest if span else text
    query = keywords.query_of(words)

    def count(memory: Memory) -> _Source:
        counts = memory.read_index(lambda index: keywords.counts_in(index, query))
        return _Source(memory, question.filter.within(memory), counts)

    sources = in_each_repository(count, remark)
    overall: Counts = sum((source.counts for source in sources), Counter())
    return _best([_answer(source, words, query, overall, span, question.most) for source in sources], question.most)


def _answer(source: _Source, words: str, query: Query, overall: Counts, span: Filter, most: int) -> _Answer:
    memory, root = source.memory, str(source.memory.repo.root)

    def read(index: Index) -> _Answer:
        allowed = None
        if span or source.filter:
            allowed = entries_admitted(index, span).keys() & entries_admitted(index, source.filter).keys()
        raw = keywords.Scorer(index, query, source.counts, overall).scores(most, allowed, ())
        if span and not query:  # a question of nothing but a date is answered by that time's entries
            raw = dict.fromkeys(allowed or (), RawScore(1, 1, {}))
        scores = keywords.normalized(raw)
        hits = {}
        for entry in sorted(index.entries(raw), key=lambda entry: (-scores[entry.row].value, -entry.age))[:most]:
            items = telling_items(index.items_in(entry.row), raw[entry.row].items)
            hits[hit_for(memory, index, entry, items)._replace(repo=root)] = raw[entry.row]
        facts = matching_facts(memory, index, source.filter, words, None)
        lessons = matching_lessons(memory, index, source.filter, words)
        return _Answer(
            hits, [item._replace(repo=root) for item in facts], [lesson._replace(repo=root) for lesson in lessons]
        )

    return memory.read_index(read)


def _best(answers: list[_Answer], most: int) -> Results:
    scores = keywords.normalized({hit: raw for answer in answers for hit, raw in answer.hits.items()})
    # Clones of one repository have the same entries.
    hits: dict[str, Hit] = {}
    for hit in sorted(scores, key=lambda hit: -scores[hit].value):
        hits.setdefault(hit.id, hit._replace(score=round(scores[hit].value / 2, 4)))
    best = list(hits.values())[:most]
    roots = [hit.repo for hit in best]
    facts = {item.fact.id: item for answer in answers for item in answer.facts if item.repo in roots}
    lessons = {lesson.id: lesson for answer in answers for lesson in answer.lessons if lesson.repo in roots}
    ranked = sorted(lessons.values(), key=lambda lesson: roots.index(lesson.repo))
    return Results(best, list(facts.values())[:MOST_FACTS], "keyword", lessons=ranked[:MOST_LESSONS])
