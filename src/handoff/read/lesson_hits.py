"""The lessons in an answer: those that match, and a label for any that an excerpt quotes and that no longer stands."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from handoff.facts.ledger import Fact, active_facts
from handoff.facts.status import RETIRED, Checked, check_facts
from handoff.formats.item import FACT, TRIED_AND_DECIDED, Item
from handoff.memory.index import Index, entry_row_of
from handoff.memory.lesson import Lesson, as_lesson
from handoff.memory.memory import Memory
from handoff.read.filters import Filter
from handoff.read.match import Matcher
from handoff.read.results import MOST_LESSONS
from handoff.text.ids import digest

if TYPE_CHECKING:
    from handoff.read.vectors import Model

MOST_FACTS = 5
_MOST_PACKAGES = 10
_LEAST_COSINE = 0.45
_LEAST_SCORE = 0.06
_LEAST_SHARE = 0.25  # of the question's weight


class MatchingLessons:
    """The lessons of a log that best answer a question. Its words are looked up once, for all kinds."""

    def __init__(self, memory: Memory, index: Index, wanted: Filter, words: str) -> None:
        self._memory, self._index, self._wanted, self._words = memory, index, wanted, words
        self._matcher = Matcher(index)

    def facts(self, model: "Model | None" = None) -> list[Checked]:
        """Return the live facts. Another memory is read only if the index has a match there."""
        related = [match.item for match in self._matcher.related(self._words, (FACT,))]
        related_ids = {item.id for item in related}
        with_a_match = list(dict.fromkeys(item.package for item in related))[:_MOST_PACKAGES]
        packages = dict.fromkeys([*self._memory.repo.packages.above(self._memory.package), *with_a_match])
        scored = chain(*self._memory.read_each(packages, lambda each: self._live_facts(each, related_ids, model)))
        return [item for _, item in sorted(scored, key=lambda pair: -pair[0])[:MOST_FACTS]]

    def _live_facts(self, memory: Memory, related_ids: set[str], model: "Model | None") -> list[tuple[float, Checked]]:
        """Return one memory's best facts, each with its score."""
        facts = [fact for fact in active_facts(memory) if self._wanted.admits(fact.date, fact.byline)]
        scores = self._by_words(facts, related_ids)
        if model and facts:
            for name, cosine in self._by_meaning(facts, model).items():
                scores[name] = scores.get(name, 0) + cosine
        best = sorted((fact for fact in reversed(facts) if fact.id in scores), key=lambda fact: -scores[fact.id])
        checked = check_facts(memory, best[: 4 * MOST_FACTS])
        return [(scores[item.fact.id], item) for item in checked if item.is_live]

    def _by_words(self, facts: list[Fact], related_ids: set[str]) -> dict[str, float]:
        # One that was typed into the handoff is not in the log yet, and so not in the index.
        candidates = (fact for fact in facts if not fact.entry or not related_ids.isdisjoint(fact.ids))
        shares = {fact.id: self._matcher.likeness(self._words, _searchable_text(fact)).share for fact in candidates}
        return {name: share for name, share in shares.items() if share >= _LEAST_SHARE}

    def _by_meaning(self, facts: list[Fact], model: "Model") -> dict[str, float]:
        by_key = {digest(fact.text, 16): fact for fact in facts}
        state = self._memory.repo.memory_state
        found = model.likenesses(state, self._words, list(by_key), lambda key: [by_key[key].text])
        return {by_key[key].id: best.cosine for key, best in found.items() if best.cosine >= _LEAST_COSINE}

    def tried_and_decided(self) -> list[Lesson]:
        """Return the dead ends and decisions, the retired ones last."""
        lessons = [as_lesson(self._memory, self._index, item) for item in islice(self._admitted(), MOST_LESSONS)]
        return sorted(lessons, key=lambda lesson: lesson.retired)

    def _admitted(self) -> Iterator[Item]:
        """Yield the matches that pass the filter, best first, and before a retired one its successors."""
        seen = set()
        for match in self._matcher.related(self._words, TRIED_AND_DECIDED, _LEAST_SCORE):
            for item in (*self._index.in_force_for(match.item), match.item):
                (entry,) = self._index.entries([entry_row_of(item.row)])
                if item not in seen and self._wanted.admits_indexed(entry):
                    yield item
                seen.add(item)


def stale_labels(memory: Memory, index: Index, items: Iterable[Item]) -> dict[str, str]:
    """Return a label for each of these items that does not stand as it reads, by its id."""
    items = list(items)
    labels = {item.id: _retired(index, item) for item in items if item.kind != FACT and index.is_retired(item)}
    quoted = {item.id for item in items if item.kind == FACT}
    labels |= dict.fromkeys(quoted, "retired or expired")
    for package in {item.package for item in items if item.kind == FACT}:
        for checked in _checked(memory.of(package), quoted):
            for name in checked.fact.ids:
                if checked.is_live:
                    labels.pop(name, None)
                else:
                    labels[name] = "needs review" if checked.needs_review else checked.status
    return labels


def _checked(memory: Memory, ids: set[str]) -> list[Checked]:
    return check_facts(memory, [fact for fact in active_facts(memory) if not ids.isdisjoint(fact.ids)])


def _retired(index: Index, item: Item) -> str:
    successors = ", ".join(lesson.id for lesson in index.in_force_for(item))
    return f"{RETIRED}, replaced by {successors}" if successors else RETIRED


def _searchable_text(fact: Fact) -> str:
    return " ".join((fact.text, fact.reason, *(cited.path for cited in fact.citations)))
