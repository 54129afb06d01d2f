"""Scores entries by the words of a question: BM25 over the whole entry, plus that of its best item."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple, TypeVar

from handoff.memory.index import ITEM_BITS, Index, entry_row_of
from handoff.read import bm25
from handoff.text.terms import terms

_ITEM_WEIGHT = 1.25
_TWO_ITEMS_SHARE = 0.7  # of two items in a row, against one alone
_B = 0.3  # items are cut to a like size, so length counts for little
_WORD_WEIGHT = 1.0
_ASIDE_WEIGHT = 0.5
_PAIR_WEIGHT = 0.2  # of two words in a row
_PREFIX_WEIGHT = 0.3
_PREFIX_LENGTH = 4
_MOST_TERMS = 64
_MOST_SPACED = 16
_CANDIDATES = 100
# A term in more entries than this does not pick candidates, if a rarer one can.
_COMMON = 1500
_ENTRIES, _ITEMS = "entry_terms", "item_terms"
_ALL = ""  # the phrase under which all the rows of a table are counted

Phrases = dict[str, float]  # FTS5 phrases, with their weights
# How many rows of a table have a phrase. Those of several logs add up, which makes their scores comparable.
Counts = Counter[tuple[str, str]]
K = TypeVar("K")


class RawScore(NamedTuple):
    whole: float
    best_item: float
    items: dict[int, float]  # the score of each that matches, by its place in the entry


class Score(NamedTuple):
    value: float  # 0 to 2
    items: dict[int, float]


def query_of(question: str, aside: str = "") -> Phrases:
    """Return the query for a question; the words of `aside` count half. Terms never need escaping."""
    words = terms(question)[: 4 * _MOST_TERMS]
    spaced = [word for word in words if word < "\u0e00"][:_MOST_SPACED]  # in scripts that set words apart
    query = {f'"{first} {second}"': _PAIR_WEIGHT for first, second in pairwise(spaced)}
    # The stemmer does not join "adopt" and "adoptee", or a word and its misspelling.
    query |= {f'"{word[:_PREFIX_LENGTH]}"*': _PREFIX_WEIGHT for word in spaced if len(word) >= _PREFIX_LENGTH}
    query |= {f'"{word}"': _ASIDE_WEIGHT for word in terms(aside)[:_MOST_TERMS] if words}
    return query | {f'"{word}"': _WORD_WEIGHT for word in list(dict.fromkeys(words))[:_MOST_TERMS]}


def counts_in(index: Index, query: Phrases) -> Counts:
    counts = Counter({(_ENTRIES, _ALL): index.state.entries, (_ITEMS, _ALL): index.state.items})
    for phrase, weight in query.items():
        for table in (_ENTRIES, _ITEMS):
            statement = f"SELECT count(*) FROM {table} WHERE {table} MATCH ?"
            (matches,) = index.connection.execute(statement, (phrase,)).fetchone()
            # A common pair or prefix adds next to nothing to its words, and is as slow to score.
            if not matches or (table == _ENTRIES and matches > _COMMON and weight <= _PREFIX_WEIGHT):
                break
            counts[table, phrase] = matches
    return counts


class Scorer:
    """Scores one log's entries. Terms are weighed by `overall`, which counts all the logs that are searched."""

    def __init__(self, index: Index, query: Phrases, own: Counts, overall: Counts) -> None:
        self._index, self._own, self._overall = index, own, overall
        self._query = {phrase: weight for phrase, weight in query.items() if own[_ENTRIES, phrase]}

    def scores(self, most: int, allowed: Collection[int] | None, favoured: Collection[int]) -> dict[int, RawScore]:
        """Return scores for the best candidates among `allowed`, and for the best among `favoured`."""
        if _WORD_WEIGHT not in self._query.values():
            return {}
        rare, common = self._by_rarity(is_narrowed=allowed is not None or bool(favoured))
        in_view = self._index.shows(f"(rowid << {ITEM_BITS})")
        whole = _summed(self._by_phrase(_ENTRIES, rare, f"AND {in_view}"))
        candidates = _candidates(whole, most, allowed, favoured)
        rows = ",".join(map(str, candidates))
        whole = _summed([whole, *self._by_phrase(_ENTRIES, common, f"AND +rowid IN ({rows})")])
        by_phrase = list(self._by_phrase(_ITEMS, self._query, f"AND rowid >> {ITEM_BITS} IN ({rows})"))
        pairs = self._of_two_items(by_phrase)
        best: dict[int, float] = defaultdict(float)
        items: dict[int, dict[int, float]] = defaultdict(dict)
        for number, value in _summed(by_phrase).items():
            row, place = divmod(number, 1 << ITEM_BITS)
            items[row][place] = value
            pair = max(pairs[number], pairs[number + 1])
            best[row] = max(best[row], _TWO_ITEMS_SHARE * pair + (1 - _TWO_ITEMS_SHARE) * value)
        return {row: RawScore(whole[row], best[row], items[row]) for row in candidates if whole.get(row)}

    def _by_rarity(self, is_narrowed: bool) -> tuple[list[str], list[str]]:
        """Return the phrases that pick the candidates, and those that only add to their scores."""
        entries = self._index.state.entries
        rarest = min(self._own[_ENTRIES, phrase] for phrase, weight in self._query.items() if weight == _WORD_WEIGHT)
        bar = entries if is_narrowed and entries < 10 * _COMMON else max(_COMMON, rarest)
        rare = [phrase for phrase in self._query if self._own[_ENTRIES, phrase] <= bar]
        return rare, [phrase for phrase in self._query if phrase not in rare]

    def _weight(self, table: str, phrase: str) -> float:
        return self._query[phrase] * bm25.rarity(self._overall[table, phrase], self._overall[table, _ALL])

    def _by_phrase(self, table: str, phrases: Iterable[str], only: str = "") -> Iterator[dict[int, float]]:
        """Yield each phrase's BM25 by row."""
        statement = f"SELECT rowid, bm25({table}) * ? FROM {table} WHERE {table} MATCH ? {only}"
        for phrase in phrases:
            factor = self._weight(table, phrase) * bm25.strength_from_fts5(
                self._own[table, phrase], self._own[table, _ALL]
            )
            yield dict(self._index.connection.execute(statement, (factor, phrase)))

    def _of_two_items(self, by_phrase: list[dict[int, float]]) -> dict[int, float]:
        """Return the BM25 of each two items in a row, by the second: an answer often follows its question."""
        lengths = self._lengths_in({entry_row_of(row) for row in set().union(*by_phrase)})
        usual = sum(lengths.values()) / len(lengths) if any(lengths.values()) else 1
        pairs: dict[int, float] = defaultdict(float)
        for scores, phrase in zip(by_phrase, self._query, strict=True):
            weight = self._weight(_ITEMS, phrase)
            for row in {*scores, *(row + 1 for row in scores)}:
                times = (row in scores) + (row - 1 in scores)
                length = lengths.get(row - 1, 0) + lengths.get(row, usual)
                pairs[row] += weight * bm25.strength(times * bm25.mention(length, 2 * usual, _B))
        return pairs

    def _lengths_in(self, entry_rows: set[int]) -> dict[int, int]:
        """Return the length of each item of these entries, by its row."""
        statement = f"""
            SELECT i.row, length(i.text)
            FROM entries e CROSS JOIN items i ON i.row >= e.row << {ITEM_BITS} AND i.row < (e.row + 1) << {ITEM_BITS}
            WHERE e.row IN ({",".join(map(str, entry_rows))})"""
        return dict(self._index.connection.execute(statement))


def _summed(parts: Iterable[dict[int, float]]) -> dict[int, float]:
    sums: dict[int, float] = defaultdict(float)
    for scores in parts:
        for row, score in scores.items():
            sums[row] += score
    return sums


def _candidates(
    scores: dict[int, float], most: int, allowed: Collection[int] | None, favoured: Collection[int]
) -> set[int]:
    pool = [row for row in scores if allowed is None or row in allowed]
    candidates = set(nlargest(max(most, _CANDIDATES), pool, key=lambda row: (scores[row], row)))
    candidates |= set(nlargest(_CANDIDATES, favoured, key=lambda row: (scores.get(row, 0), row)))
    if allowed is not None and len(candidates) < most:
        candidates |= set(nlargest(10 * _CANDIDATES, allowed))
    return candidates


def normalized(raw: dict[K, RawScore]) -> dict[K, Score]:
    """Return each score as a share of the best."""
    top_whole = max((score.whole for score in raw.values()), default=1)
    top_item = max((score.best_item for score in raw.values()), default=1) or 1

    def value(score: RawScore) -> float:
        return (2 - _ITEM_WEIGHT) * score.whole / top_whole + _ITEM_WEIGHT * score.best_item / top_item

    return {key: Score(value(score), score.items) for key, score in raw.items()}
