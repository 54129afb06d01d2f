"""How much each word of a text can tell about its subject, before any log is looked at."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from functools import cache

import stop_words

from handoff.text.terms import is_function_word, terms

_COMMON = 0.6  # a word on the long English list, which also has words like "index" and "order"
# No filler, but a request to a coding agent may open with one of these, whatever it is about. They weigh less in
# every match, so the list has to be far shorter than that of `text/everyday.py`.
_VERBS_OF_ANY_REQUEST = frozenset(
    ("add", "change", "fix", "make", "write", "use", "추가", "수정", "변경", "追加", "修正", "添加", "修改")
)
_OF_ANY_REQUEST = 0.25
_NAME = 1.6  # an identifier as a whole
_PART_OF_NAME = 0.3
# Korean, Japanese and Chinese words come as pairs of characters and as single ones.
_PAIR, _CHARACTER = 0.5, 0.25
_SPELLED_BY_SOUND = r"[\uac00-\ud7a3]+|[\u30a1-\u30fc]+"
# Hiragana is grammar, but for a verb's ending. A pair that has a particle lies across two words.
_ACROSS_WORDS = r"[\u3040-\u309f].?|.[はがをにでとのもへや]"
_IDENTIFIER = r"(?a)\b\w*(?:[a-z\d][A-Z]|[A-Za-z\d][_.][A-Za-z])[\w.]*\w"
_LEAST_SIGNS_OF_A_LANGUAGE = 3
_stems: dict[str, str] = {}


def telling_terms(text: str) -> dict[str, float]:
    """Return a text's terms, each with a weight that is 1 for an ordinary word. Filler words are left out."""
    filler = _filler_in(text)
    names = re.findall(_IDENTIFIER, text)
    rest = re.sub(r"\w+", lambda word: "" if word[0].casefold() in filler else word[0], re.sub(_IDENTIFIER, " ", text))
    weights = {term: _weight_of(term) for term in terms(rest)}
    weights |= {pair: weight for pair, weight in _later_pairs(rest).items() if pair in weights}
    for name in names:
        *parts, whole = terms(name) or [""]
        weights = {part: _PART_OF_NAME * _weight_of(part) for part in parts} | weights | {whole: _NAME}
    return {term: weight for term, weight in weights.items() if term and weight and term not in filler}


def is_part_of_a_word(term: str) -> bool:
    """Korean, Japanese, Chinese and Thai words come as several terms each."""
    return term >= "\u0e00" and not "\u1e00" <= term < "\u2000"


def start_of(term: str) -> str:
    """Return the letters that a word's other forms are likely to start with, or nothing if it is too short to tell."""
    if not term.isalpha() or is_part_of_a_word(term):
        return ""
    if len(term) > 5:
        return term[:5]
    # English has the stemmer for its short words.
    return term[:4] if len(term) >= 4 and not term.isascii() else ""


def root_of(term: str, stem: str) -> str:
    """Return what a word's forms start with in raw text. A stem's last letter may not be its word's: "copi", "copy"."""
    return stem if term.startswith(stem) else stem[:-1]


def _later_pairs(text: str) -> dict[str, float]:
    """Return the pairs of Hangul or Katakana that start no word. Together, a word's later pairs weigh as its first."""
    words = [] if text.isascii() else re.findall(_SPELLED_BY_SOUND, text)
    pairs = {word[at : at + 2]: _PAIR / max(len(word) - 2, 2) for word in words for at in range(1, len(word) - 1)}
    starts = {word[:2] for word in words}
    return {pair: weight for pair, weight in pairs.items() if pair not in starts}


def _weight_of(term: str) -> float:
    if term in _VERBS_OF_ANY_REQUEST:
        return _OF_ANY_REQUEST
    if is_part_of_a_word(term):
        if re.fullmatch(_ACROSS_WORDS, term):
            return 0
        return _PAIR if len(term) > 1 else _CHARACTER
    if len(term) < 2:
        return 0
    if term in _word_lists()["english"] or (term.isdigit() and len(term) < 3):
        return _COMMON
    return 1


@cache
def _word_lists() -> dict[str, frozenset[str]]:
    return {name: frozenset(stop_words.get_stop_words(name, cache=False)) for name in stop_words.AVAILABLE_LANGUAGES}


def _filler_in(text: str) -> set[str]:
    """Return the filler words of a text's own languages. One language's filler is another's noun: "die", "war"."""
    words = {word.casefold() for word in re.findall(r"\w+", text)}
    unspaced = {term for term in terms(text) if term >= "\u3040"}
    found = {name: (words | unspaced) & listed for name, listed in _word_lists().items() if name != "english"}
    english = set(filter(is_function_word, words))
    signs = Counter({name: len(listed - _word_lists()["english"]) for name, listed in found.items()})
    most = max(map(len, found.values()))
    filler: set[str] = set()
    for name, listed in found.items():
        is_main_language = len(listed) == most and most >= len(english - listed)
        if is_main_language or signs[name] >= _LEAST_SIGNS_OF_A_LANGUAGE:
            filler |= listed
        filler |= {word for word in listed if not word.isascii()}
    return filler


def stems_of(words: Iterable[str]) -> dict[str, str]:
    """Return each term's stem. They come from SQLite, so that they are the ones that the index has."""
    words = list(words)
    if new := [word for word in words if word.isascii() and word not in _stems]:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter unicode61')")
            connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
            connection.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(new))
            _stems.update((new[number], stem) for number, stem in connection.execute("SELECT doc, term FROM stems"))
    return {word: _stems.get(word, word) for word in words}
