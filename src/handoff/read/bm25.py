"""BM25: a text's score is the sum, over the words of a question, of each one's rarity times its strength there."""

from math import log

_K1 = 1.2  # as in FTS5


def rarity(matches: int, total: int) -> float:
    """Return the weight of a word that so many texts have. It is Lucene's idf, which never comes down to nothing."""
    return log(1 + (total - matches + 0.5) / (matches + 0.5))


def mention(length: float, usual_length: float, b: float) -> float:
    """Return what one mention counts in a text: 1 at the usual length. `b` is how much length matters, 0 to 1."""
    return 1 / (1 - b + b * length / usual_length)


def strength(mentions: float) -> float:
    """Return 1 for one mention, and at most a little over 2 for many."""
    return mentions * (_K1 + 1) / (mentions + _K1)


def strength_from_fts5(matches: int, total: int) -> float:
    """Return the factor that makes a strength of FTS5's `bm25()`, whose idf ignores a word in half the texts."""
    its_idf = log((total - matches + 0.5) / (matches + 0.5)) if 2 * matches < total else 1e-6
    return -1 / its_idf
