"""Scores entries by the words of a question: BM25 over the whole entry, plus that of its best passage."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing
from heapq import nlargest
from itertools import pairwise
from math import log
from typing import NamedTuple

from handoff.search.index import PASSAGE_BITS, IndexState
from handoff.text.terms import terms

_PASSAGE_WEIGHT = 1.25
_PAIR_WEIGHT = 0.2
_PREFIX_WEIGHT = 0.3
_PREFIX_LENGTH = 4
_MOST_TERMS = 64
_CANDIDATES = 100
# A term in more entries than this does not pick candidates, if a rarer one can.
_COMMON = 1500


class Score(NamedTuple):
    value: float  # 0 to 2
    passage: int


def query_of(question: str, aside: str = "") -> dict[str, float]:
    """Return FTS5 phrases with their weights; the words of `aside` count half. Terms never need escaping."""
    words = terms(question)[: 4 * _MOST_TERMS]
    spaced = [word for word in words if word < "\u0e00"]
    query = {f'"{first} {second}"': _PAIR_WEIGHT for first, second in pairwise(spaced[:16])}
    # The stemmer does not join "adopt" and "adoptee", or a word and its misspelling.
    query |= {f'"{word[:_PREFIX_LENGTH]}"*': _PREFIX_WEIGHT for word in spaced[:16] if len(word) >= _PREFIX_LENGTH}
    query |= {f'"{word}"': 0.5 for word in terms(aside)[:_MOST_TERMS] if words}
    return query | {f'"{word}"': 1.0 for word in list(dict.fromkeys(words))[:_MOST_TERMS]}


def _matches(connection: sqlite3.Connection, table: str, phrase: str) -> int:
    return int(connection.execute(f"SELECT count(*) FROM {table} WHERE {table} MATCH ?", (phrase,)).fetchone()[0])


def _idf(matches: int, total: int) -> float:
    return log(1 + (total - matches + 0.5) / (matches + 0.5))


def _add_scores(
    connection: sqlite3.Connection,
    table: str,
    total: int,
    phrases: dict[str, tuple[float, int]],
    scores: dict[int, float],
    only: str = "",
) -> None:
    """Add each phrase's BM25, with Lucene's idf: FTS5's own ignores a term in half the rows of a small log."""
    for phrase, (weight, matches) in phrases.items():
        built_in = log((total - matches + 0.5) / (matches + 0.5)) if 2 * matches < total else 1e-6
        factor = -weight * _idf(matches, total) / built_in
        statement = f"SELECT rowid, bm25({table}) FROM {table} WHERE {table} MATCH ? {only}"
        for row, score in connection.execute(statement, (phrase,)):
            scores[row] += score * factor


def score_entries(
    connection: sqlite3.Connection,
    state: IndexState,
    query: dict[str, float],
    most: int,
    allowed: Collection[int] | None,
    favoured: Collection[int],
) -> dict[int, Score]:
    """Return scores for the best candidates among `allowed`, and for the best among `favoured`."""
    counted = {phrase: (weight, _matches(connection, "whole", phrase)) for phrase, weight in query.items()}
    found = {phrase: pair for phrase, pair in counted.items() if pair[1]}
    words = sorted(matches for weight, matches in found.values() if weight == 1)
    if not words:
        return {}
    is_narrowed = allowed is not None or favoured
    bar = state.entries if is_narrowed and state.entries < 10 * _COMMON else max(_COMMON, words[0])
    whole: dict[int, float] = defaultdict(float)
    _add_scores(connection, "whole", state.entries, {p: v for p, v in found.items() if v[1] <= bar}, whole)
    pool = [row for row in whole if allowed is None or row in allowed]
    candidates = set(nlargest(max(most, _CANDIDATES), pool, key=lambda row: (whole[row], row)))
    candidates |= set(nlargest(_CANDIDATES, favoured, key=lambda row: (whole.get(row, 0), row)))
    if allowed is not None and len(candidates) < most:
        candidates |= set(nlargest(10 * _CANDIDATES, allowed))
    rows = ",".join(map(str, candidates))
    common = {phrase: pair for phrase, pair in found.items() if pair[1] > bar}
    _add_scores(connection, "whole", state.entries, common, whole, f"AND +rowid IN ({rows})")
    passages: dict[int, float] = defaultdict(float)
    phrases = {phrase: (weight, _matches(connection, "passage", phrase)) for phrase, (weight, _) in found.items()}
    _add_scores(connection, "passage", state.passages, phrases, passages, f"AND rowid >> {PASSAGE_BITS} IN ({rows})")
    return _combined({row: whole[row] for row in candidates if whole.get(row)}, passages)


def _combined(whole: dict[int, float], passages: dict[int, float]) -> dict[int, Score]:
    best: dict[int, Score] = {}
    for number, value in sorted(passages.items()):
        row, passage = divmod(number, 1 << PASSAGE_BITS)
        if value > best.get(row, (0,))[0]:
            best[row] = Score(value, passage)
    top_whole, top_passage = max(whole.values(), default=1), max(passages.values(), default=1)
    return {
        row: Score(
            (2 - _PASSAGE_WEIGHT) * value / top_whole + _PASSAGE_WEIGHT * best[row].value / top_passage,
            best[row].passage,
        )
        for row, value in whole.items()
        if row in best
    }


def coverage(question: str, texts: list[str]) -> list[float]:
    """Return for each short text the share of the question's terms that it holds. Rare terms count for more."""
    words = list(dict.fromkeys(terms(question)))[:_MOST_TERMS]
    shares, total = [0.0] * len(texts), 0.0
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE VIRTUAL TABLE short USING fts5(terms, tokenize='porter unicode61')")
        rows = ((number, " ".join(terms(text))) for number, text in enumerate(texts))
        connection.executemany("INSERT INTO short (rowid, terms) VALUES (?, ?)", rows)
        for word in words:
            holding = connection.execute("SELECT rowid FROM short WHERE short MATCH ?", (f'"{word}"',)).fetchall()
            weight = _idf(len(holding) or 1, len(texts) + 1)
            total += weight
            for (number,) in holding:
                shares[number] += weight
    return [share / total if total else 0 for share in shares]
