"""`recall`: entries and facts ranked for a question."""

from collections.abc import Callable
from datetime import date
from math import exp
from typing import TYPE_CHECKING, NamedTuple

from handoff.formats.entry import Byline
from handoff.formats.item import Item
from handoff.formats.metadata import Kind
from handoff.memory.index import ITEM_BITS, Index, IndexedEntry
from handoff.memory.memory import Memory
from handoff.read import keywords
from handoff.read.filters import Filter
from handoff.read.keywords import Score
from handoff.read.lesson_hits import MOST_FACTS, MatchingLessons, stale_labels
from handoff.read.periods import Period, split_period
from handoff.read.results import Hit, Results, excerpt, telling_items
from handoff.read.semantic import choose_model
from handoff.read.source_lessons import answering_lessons
from handoff.text.strings import clean
from handoff.text.terms import terms

if TYPE_CHECKING:
    from handoff.read.vectors import Model

_VECTOR_SHARE = 0.35
_LEAST_COSINE = 0.2  # below this, a text without any of the question's words is unrelated
_OTHER_YEARS = 0.6
_LONGEST_QUESTION = 4000


class Question(NamedTuple):
    text: str
    most: int = 5
    filter: Filter = Filter()
    semantic: bool | None = None

    @property
    def cleaned_text(self) -> str:
        return clean(self.text)[:_LONGEST_QUESTION]


class _Ranked(NamedTuple):
    entry: IndexedEntry
    items: list[Item]  # for its excerpt


def recall(memory: Memory, question: Question, remark: Callable[[str], None]) -> Results:
    question = question._replace(filter=question.filter.within(memory))
    text = question.cleaned_text
    model = choose_model(memory.repo, text, question.semantic, remark)
    period, words = split_period(text, memory.repo.now.date())

    def search(index: Index) -> Results:
        for problem in index.problems:
            remark(problem)
        ranking = _EntryRanking(index, question, period)
        scores = ranking.by_keywords(words, text)
        if model and terms(words):
            scores = ranking.blended(scores, memory, model, text)
        if period and not ranking.has_entries_in_period:
            remark("no entry is dated in the period that the question names")
        lessons = MatchingLessons(memory, index, question.filter, words)
        facts = lessons.facts(model)
        shown = {item.fact.id for item in facts}
        # An entry of nothing but facts would only repeat them.
        ranked = [
            found
            for found in ranking.best(scores)
            if found.entry.kind != Kind.FACTS or not {item.id for item in found.items} <= shown
        ]
        return Results(
            entries=[hit_for(memory, index, found.entry, found.items) for found in ranked[: question.most]],
            facts=facts,
            mode="hybrid" if model else "keyword",
            conflict=memory.overview.conflict,
            lessons=lessons.tried_and_decided(),
        )

    results = memory.read_index(search)
    others = memory.read_sources(lambda index: answering_lessons(memory, index, question.filter, words, remark))
    return results._replace(lessons=[*results.lessons, *others[: question.most]])


def hit_for(memory: Memory, index: Index, entry: IndexedEntry, items: list[Item]) -> Hit:
    path, line = memory.of(entry.package).locate(index.first_line(entry))
    return Hit(entry.id, entry.date, entry.title, path, line, excerpt(items, stale_labels(memory, index, items)))


def entries_admitted(index: Index, wanted: Filter) -> dict[int, str | None]:
    """Return the date of each entry that a filter lets through, by its row."""
    statement = f"SELECT row, date, agent, author, branch, author_key FROM entries WHERE {index.shows_entry}"
    admitted = {}
    for row, day, agent, author, branch, author_key in index.connection.execute(statement):
        if not wanted or wanted.admits(day, Byline(agent, author, branch), author_key):
            admitted[row] = day
    return admitted


class _EntryRanking:
    def __init__(self, index: Index, question: Question, period: Period | None) -> None:
        self._index = index
        self._most = question.most + MOST_FACTS
        is_narrowed = bool(question.filter) or not index.has_every_log
        dates = entries_admitted(index, question.filter) if is_narrowed or period else {}
        self._allowed = set(dates) if is_narrowed else None
        self._nearness = _nearness(dates, period) if period else {}

    @property
    def has_entries_in_period(self) -> bool:
        return 1 in self._nearness.values()

    def by_keywords(self, words: str, whole_question: str) -> dict[int, Score]:
        """Score entries by the question's words. If no entry is of its date, that date counts as words too."""
        words = words if self._nearness else whole_question
        query = keywords.query_of(words, aside=whole_question)
        if not query and not self._nearness and words.strip():
            return self._by_exact_text(words.strip())
        dated = [row for row, nearness in self._nearness.items() if nearness >= _OTHER_YEARS]
        counts = keywords.counts_in(self._index, query)
        scorer = keywords.Scorer(self._index, query, counts, overall=counts)
        return keywords.normalized(scorer.scores(self._most, self._allowed, dated))

    def _by_exact_text(self, text: str) -> dict[int, Score]:
        """For a question of nothing but stop words or signs, such as "to be or not" or "->"."""
        statement = "SELECT row FROM items WHERE row > 0 AND instr(lower(text), ?)"
        found = self._index.connection.execute(statement, (text.lower(),))
        places = (divmod(number, 1 << ITEM_BITS) for (number,) in found)
        allowed = [(row, place) for row, place in places if self._allowed is None or row in self._allowed]
        return {row: Score(1, {place: 1}) for row, place in allowed[-200:]}

    def blended(self, scores: dict[int, Score], memory: Memory, model: "Model", question: str) -> dict[int, Score]:
        entries = {entry.content: entry for entry in self._index.entries(self._allowed)}

        def lines_of(content: str) -> list[str]:
            return [item.lead + item.text for item in self._index.items_in(entries[content].row)]

        found = model.likenesses(memory.repo.memory_state, question, list(entries), lines_of)
        cosines = [likeness.cosine for likeness in found.values()] or [0]
        lowest, spread = min(cosines), max(cosines) - min(cosines) or 1
        blend = {}
        for content, (cosine, line) in found.items():
            row = entries[content].row
            if row in scores or cosine >= _LEAST_COSINE:
                value, items = scores.get(row, (0, {line: 1.0, line + 1: 0.9}))
                blend[row] = Score((1 - _VECTOR_SHARE) * value + _VECTOR_SHARE * 2 * (cosine - lowest) / spread, items)
        return blend

    def best(self, scores: dict[int, Score]) -> list[_Ranked]:
        """Return the best entries. A date in the question lifts some and excludes none; recency only breaks ties."""
        totals = {row: nearness for row, nearness in self._nearness.items() if nearness >= _OTHER_YEARS}
        totals |= {row: score.value + self._nearness.get(row, 0) for row, score in scores.items()}
        entries = self._index.entries(totals)
        entries.sort(key=lambda entry: (round(totals[entry.row], 9), entry.age), reverse=True)
        return [
            _Ranked(entry, telling_items(self._index.items_in(entry.row), scores.get(entry.row, Score(0, {})).items))
            for entry in entries[: self._most]
        ]


def _nearness(dates: dict[int, str | None], period: Period) -> dict[int, float]:
    """Return how near each entry is to the period: 1 inside, fading over a day before and a week after."""

    def nearness(day: date) -> float:
        first, last, _ = period.in_year(day.year) if period.any_year else period
        return exp((day - first).days) if day < first else exp(-max((day - last).days, 0) / 7)

    days = {}
    for text in {iso[:10] for iso in dates.values() if iso}:
        try:
            days[text] = nearness(date.fromisoformat(text))
        except ValueError:
            continue
    if period.any_year:
        meant = max((text[:4] for text, value in days.items() if value == 1), default="")
        days = {text: value if text.startswith(meant) else value * _OTHER_YEARS for text, value in days.items()}
    return {row: days[iso[:10]] for row, iso in dates.items() if iso and days.get(iso[:10], 0) > 0.01}
