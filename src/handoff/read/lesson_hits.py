"""The lessons in an answer: those that match, and a label for any that an excerpt quotes and that no longer stands."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from handoff.facts.ledger import Fact, active_facts
from handoff.facts.status import RETIRED, Checked, check_facts
from handoff.formats.entry import Byline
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


def matching_facts(memory: Memory, index: Index, wanted: Filter, words: str, model: "Model | None") -> list[Checked]:
    """Return the live facts that best answer a question. Another memory is read only if the index has a match there."""
    matcher = Matcher(index)
    related = [match.item for match in matcher.related(words, (FACT,), least=0)]
    matching = list(dict.fromkeys(item.package for item in related))[:_MOST_PACKAGES]

    def best_of(memory: Memory) -> list[tuple[float, Checked]]:
        facts = [fact for fact in active_facts(memory) if wanted.admits(fact.date, fact.byline)]
        return _live_by_score(memory, facts, _by_words(matcher, related, facts, words), words, model)

    packages = dict.fromkeys([*memory.repo.packages.above(memory.package), *matching])
    scored = chain.from_iterable(memory.read_each(packages, best_of))
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])[:MOST_FACTS]]


def _live_by_score(
    memory: Memory, facts: list[Fact], scores: dict[str, float], words: str, model: "Model | None"
) -> list[tuple[float, Checked]]:
    if model and facts:
        by_key = {digest(fact.text, 16): fact for fact in facts}
        found = model.likenesses(memory.repo.memory_state, words, list(by_key), lambda key: [by_key[key].text])
        for key, likeness in found.items():
            if likeness.cosine >= _LEAST_COSINE:
                scores[by_key[key].id] = scores.get(by_key[key].id, 0) + likeness.cosine
    best = sorted((fact for fact in reversed(facts) if fact.id in scores), key=lambda fact: -scores[fact.id])
    live = [item for item in check_facts(memory, best[: 4 * MOST_FACTS]) if item.is_live] if best else []
    return [(scores[item.fact.id], item) for item in live]


def _by_words(matcher: Matcher, items: list[Item], facts: list[Fact], words: str) -> dict[str, float]:
    related = {item.id for item in items}
    # One that was typed into the handoff is not in the log yet, and so not in the index.
    candidates = (fact for fact in facts if not fact.entry or not related.isdisjoint((fact.id, *fact.aliases)))
    shares = {fact.id: matcher.likeness(words, searchable_text(fact)).share for fact in candidates}
    return {name: share for name, share in shares.items() if share >= _LEAST_SHARE}


def matching_lessons(memory: Memory, index: Index, wanted: Filter, words: str) -> list[Lesson]:
    """Return the dead ends and decisions that best answer a question, the retired ones last."""
    items = [match.item for match in Matcher(index).related(words, TRIED_AND_DECIDED, _LEAST_SCORE)]
    items = list(dict.fromkeys(lesson for item in items for lesson in (*index.in_force_for(item), item)))
    entries = {entry.row: entry for entry in index.entries({entry_row_of(item.row) for item in items})}
    lessons: list[Lesson] = []
    for item in items:
        entry = entries[entry_row_of(item.row)]
        byline = Byline(entry.agent, entry.author, entry.branch)
        if len(lessons) < MOST_LESSONS and wanted.admits(entry.date, byline, entry.author_key):
            lessons.append(as_lesson(memory, index, item))
    return sorted(lessons, key=lambda lesson: lesson.retired)


def stale_labels(memory: Memory, index: Index, items: Iterable[Item]) -> dict[str, str]:
    """Return a label for each of these items that does not stand as it reads, by its id."""
    items = list(items)
    labels = {item.id: _retired(index, item) for item in items if item.kind != FACT and index.is_retired(item)}
    quoted = {item.id for item in items if item.kind == FACT}
    if not quoted:
        return labels
    labels |= dict.fromkeys(quoted, "retired or expired")
    packages = {item.package for item in items if item.kind == FACT}
    facts = [checked for package in packages for checked in _checked(memory.of(package), quoted)]
    for checked in facts:
        for name in (checked.fact.id, *checked.fact.aliases):
            labels[name] = "needs review" if checked.needs_review else checked.status
            if checked.is_live:
                del labels[name]
    return labels


def _checked(memory: Memory, ids: set[str]) -> list[Checked]:
    return check_facts(memory, [fact for fact in active_facts(memory) if ids & {fact.id, *fact.aliases}])


def _retired(index: Index, item: Item) -> str:
    successors = ", ".join(lesson.id for lesson in index.in_force_for(item))
    return f"{RETIRED}, replaced by {successors}" if successors else RETIRED


def searchable_text(fact: Fact) -> str:
    return " ".join((fact.text, fact.reason, *(cited.path for cited in fact.citations)))
