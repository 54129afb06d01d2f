"""The words of a question, each with the other ways in which an answer may have it."""

import re
from itertools import pairwise
from typing import NamedTuple

from handoff.text.telling import start_of, telling_terms
from handoff.text.terms import terms

# With these people ask about any subject. Few commits have them, so they would count as rare.
_OF_ANY_QUESTION = frozenset(
    """happen happened happens reason reasons decide decided decision choose consider considered think try tried
    know still ever anymore longer instead rather exactly actually really anyone someone""".split()  # noqa: SIM905
)
_WEIGHT_IN_ANY_QUESTION = 0.25
# Words that programmers use for one thing.
_ALIKE = """remove drop delete rid retire, replace switch swap migrate, revert undo rollback, pin freeze hold,
    slow perf performance, fast speed perf performance, fail break error, crash panic segfault, upgrade update bump,
    separate split, db database, config configuration settings, prod production, repo repository, app application,
    docs documentation, dir directory folder, deps dependency, env environment, auth authentication,
    k8s kubernetes, js javascript, postgres postgresql, arg argument, param parameter, flag option,
    machine server instance, secret credential sensitive"""
_GROUPS = [group.split() for group in _ALIKE.split(",")]
_SYNONYM, _SAME_START = 0.6, 0.5
_SHORTEST_PART = 3
_MOST_WORDS = 40


class Wording(NamedTuple):
    phrase: str  # terms, with a space between
    credit: float = 1
    is_start: bool = False  # of a term
    is_acronym: bool = False  # which counts only in capitals


class Word(NamedTuple):
    weight: float
    wordings: list[Wording]  # its own first


def words_of_question(question: str) -> list[Word]:
    question = re.sub(r"(?i)\b\w+n['’]t\b|\b(?:do|does|did|is|are|was|ca|wo)nt\b", "not", question)  # "don" is no word
    weights = dict(list(telling_terms(question).items())[:_MOST_WORDS])
    wordings = {term: [Wording(term), *_other_forms(term)] for term in weights}
    for run, joined in _joined_forms(question):
        for term in set(run) & wordings.keys():
            wordings[term].append(joined)
    weights |= dict.fromkeys(weights.keys() & _OF_ANY_QUESTION, _WEIGHT_IN_ANY_QUESTION)
    return [Word(weight, wordings[term]) for term, weight in weights.items()]


def _other_forms(term: str) -> list[Wording]:
    forms = {term, re.sub("(?:e?s|e?d|ing)$", "", term), re.sub("[sd]$", "", term), re.sub(r"(.)\1ed$", r"\1", term)}
    synonyms = (other for group in _GROUPS if not forms.isdisjoint(group) for other in group if other not in forms)
    found = [Wording(other, _SYNONYM) for other in synonyms]
    if start := start_of(term):
        found.append(Wording(start, _SAME_START, is_start=True))
    if term.isascii() and term.isalpha() and len(term) <= 20:  # "healthcheck" for "health check"
        found += (Wording(f"{term[:at]} {term[at:]}") for at in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1))
    return found


def _joined_forms(question: str) -> list[tuple[list[str], Wording]]:
    """Return runs of terms that an answer may write as one: "healthcheck", or "BOM" for "byte order mark"."""
    words = re.findall(r"[A-Za-z]{2,}", question)[: 2 * _MOST_WORDS]
    found = [(terms(f"{first} {second}"), Wording((first + second).lower())) for first, second in pairwise(words)]
    for run in (words[at : at + length] for length in (3, 4) for at in range(len(words) - length + 1)):
        if all(map(terms, run)):
            found.append((terms(" ".join(run)), Wording("".join(word[0] for word in run).lower(), is_acronym=True)))
    return found
