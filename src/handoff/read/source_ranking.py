"""Ranks the lessons from beside the log for a question: BM25, in which a heading or a subject counts most.

A hint asks whether a lesson bears on a text at all. Here hundreds may have the same two words, so it also matters
where and how often a lesson has them, and how much else it says. Mentions are counted here and not by FTS5, which goes
by the length of all columns together, so that a long record would lose the weight of its heading.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice, pairwise

from handoff.formats.item import COMMIT, Item
from handoff.memory.index import SourceIndex
from handoff.read import bm25
from handoff.read.match import Match
from handoff.text.questions import Word, Wording, words_of_question
from handoff.text.telling import root_of, stems_of

_CANDIDATES = 150
# By the columns of the index: what one mention counts, and the length, in terms, from which it counts less.
_COLUMNS = {"text": (1.0, 60), "cue": (2.0, 6), "context": (0.4, 8), "rest": (0.6, 150)}
_B = 0.5
_FEWEST_LESSONS = 20  # among fewer, no word would count as rare
_IN_CUE = 1.6  # what a word there counts when the candidates are picked
_ADJACENT = 0.3  # for two words that stand together in both, of the lighter one's weight
_WRITTEN_AS_A_LESSON = 1.3  # someone wrote it to answer such a question, and many commits only carry it out
_LEAST_SHARE = 0.15  # of the question's weight


class SourceRanking:
    def __init__(self, index: SourceIndex, question: str) -> None:
        self._words = words_of_question(question)
        self._index = index
        self._weights = [(word, word.weight * self._rarity(word)) for word in self._words]

    def _rarity(self, word: Word) -> float:
        """A word that no lesson has is as rare as its commonest spelling."""
        spellings = (wording for wording in word.wordings if wording.credit == 1 and not wording.is_acronym)
        lessons = max(len(self._rows_with(wording)) for wording in spellings)
        return bm25.rarity(max(lessons, 1), max(self._index.size, _FEWEST_LESSONS))

    def _rows_with(self, wording: Wording, column: str = "") -> list[int]:
        return self._index.rows_with_phrase(wording.phrase, wording.is_start, column)

    def starts(self) -> dict[str, float]:
        """Return each word's weight, by the letters that its forms start with. That is for a search of raw text."""
        weights = {word.wordings[0].phrase: weight for word, weight in self._weights}
        return {root_of(term, stem): weights[term] for term, stem in stems_of(weights).items()}

    def matches(self, admits: Callable[[int], bool]) -> list[Match]:
        """Return the lessons that may answer, best first, among the rows that it `admits`."""
        items = self._index.items_at(self._likeliest_rows(admits))
        columns = self._index.terms_at(item.row for item in items)
        texts = [wording.phrase for word in self._words for wording in word.wordings]
        texts += (text for own in columns.values() for text in own.values())
        stems = stems_of(set(" ".join(texts).split()))
        matches = [Match(item, self._score(item, _Text(item, columns[item.row], stems))) for item in items]
        return sorted((match for match in matches if match.score), key=lambda match: (-match.score, -match.item.age))

    def _likeliest_rows(self, admits: Callable[[int], bool]) -> list[int]:
        shared: dict[int, float] = defaultdict(float)
        for word, weight in self._weights:
            credits: dict[int, float] = {}
            for wording in sorted(word.wordings, key=lambda wording: wording.credit):
                credits |= dict.fromkeys(self._rows_with(wording), wording.credit)
            credits |= dict.fromkeys(self._rows_with(word.wordings[0], "cue"), _IN_CUE)
            for row, credit in credits.items():
                shared[row] += weight * credit
        return list(islice(filter(admits, sorted(shared, key=lambda row: (-shared[row], -row))), _CANDIDATES))

    def _score(self, item: Item, text: "_Text") -> float:
        found = [(weight, max(map(text.strength_of, word.wordings))) for word, weight in self._weights]
        if not _has_enough(found):
            return 0
        score = sum(weight * strength for weight, strength in found)
        for (first, one), (second, other) in pairwise(self._weights):
            pair = Wording(f"{first.wordings[0].phrase} {second.wordings[0].phrase}")
            score += _ADJACENT * min(one, other) * text.strength_of(pair)
        return round(score * (1 if item.source == COMMIT else _WRITTEN_AS_A_LESSON), 6)


def _has_enough(found: list[tuple[float, float]]) -> bool:
    """Return whether a lesson has enough of a question. Half of its words will do, however common they are."""
    shared = [weight for weight, strength in found if strength]
    return 2 * len(shared) >= len(found) or sum(shared) >= _LEAST_SHARE * sum(weight for weight, _ in found)


class _Text:
    """One lesson's stems, by column. Each has its own space on either side, so that `str.count` finds repeats."""

    def __init__(self, item: Item, columns: dict[str, str], stems: dict[str, str]) -> None:
        self._item, self._stems = item, stems
        self._columns = []
        for name, (weight, usual) in _COLUMNS.items():
            own = [stems[term] for term in columns[name].split()]
            self._columns.append((f" {'  '.join(own)} ", weight * bm25.mention(len(own), usual, _B)))

    def strength_of(self, wording: Wording) -> float:
        stems = "  ".join(self._stems[term] for term in wording.phrase.split())
        sought = f" {wording.phrase}" if wording.is_start else f" {stems} "
        mentions = sum(text.count(sought) * weight for text, weight in self._columns)
        if mentions and wording.is_acronym and not re.search(rf"\b{wording.phrase.upper()}s?\b", self._item.text):
            return 0
        return wording.credit * bm25.strength(mentions)
