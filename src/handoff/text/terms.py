"""Text as search terms, in any script."""

import re
import unicodedata
from functools import lru_cache

_STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between both
    but by can could d did do does doing down during each few for from further had has have having he her here hers
    herself him himself his how i if in into is it its itself just ll m me more most my myself no nor not now of off
    on once only or other our ours out over own re s same she should so some such t than that the their theirs them
    then there these they this those through to too under until up us ve very was we were what when where which while
    who whom whose why will with would you your yours""".split()  # noqa: SIM905
)
# The stemmer joins "fixed" to "fix" but not "chose" to "choose", and logs are written in the past tense.
_IRREGULAR = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
    feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lead led, learn learnt, lose lost, make made, mean meant, meet met,
    overwrite overwrote overwritten, person people,
    pay paid, rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent,
    show shown, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught, tell told, think thought,
    throw threw thrown, understand understood, win won, write wrote written, child children"""
_BASE_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()}
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_HANGUL = r"\uac00-\ud7a3"
_ASCII_TOKEN = r"[A-Za-z0-9]+(?:(?:[_./:\\-]{1,3})[A-Za-z0-9]+)*"
_TOKEN = r"[^\W_]+(?:[_./:\\-]{1,3}[^\W_]+)*"


def terms(text: str) -> list[str]:
    tokens = re.findall(_ASCII_TOKEN, text) if text.isascii() else _tokens(unicodedata.normalize("NFKC", text))
    return [term for token in tokens for term in _terms_of(token[:500])]


def _tokens(text: str) -> list[str]:
    # In two steps, as every mention of these long ranges in a pattern takes milliseconds to compile.
    tokens: list[str] = []
    for at, piece in enumerate(re.split(rf"([{_HANGUL}]+|[{_UNSPACED}]+)", text)):
        is_unspaced = at % 2 == 1
        tokens += [piece] if is_unspaced else re.findall(_TOKEN, piece)
    return tokens


@lru_cache(maxsize=50_000)
def _terms_of(token: str) -> tuple[str, ...]:
    first = token[0]
    pairs = tuple(token[at : at + 2] for at in range(len(token) - 1))
    # Korean hangs particles on a word, so it is known by its first syllable and its pairs of syllables.
    if "\uac00" <= first <= "\ud7a3":
        return (first, *pairs)
    if "\u0e00" <= first <= "\u0eff" or "\u3040" <= first <= "\u9fff":
        return (*pairs, *(character for character in token if character >= "\u3400" or not pairs))
    return _terms_of_word(token)


def _terms_of_word(token: str) -> tuple[str, ...]:
    words = re.split(r"[_./:\\-]+", token)
    parts = [part for word in words for part in re.split(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)]
    found = [part.casefold() for part in parts]
    if len(parts) > 1:
        # An identifier or a path is also a term as a whole, and so is each name in a path.
        segments = re.split(r"[/\\:]+", token)
        wholes = (*words, *re.split(r"[./\\:]+", token), *segments, token)
        joined = (re.sub(r"[\W_]", "", whole).casefold() for whole in wholes)
        found += [whole for whole in dict.fromkeys(joined) if whole not in found]
    return tuple(_BASE_FORMS.get(term, term) for term in found if term not in _STOP_WORDS)


def is_function_word(word: str) -> bool:
    return word in _STOP_WORDS


def likeness(one: str, other: str) -> float:
    """Return the share of the shorter text's terms that the other has too."""
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) / max(min(len(first), len(second)), 1)
