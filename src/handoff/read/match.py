"""Which items bear on a text, and which later item takes one back. Hints, the briefing and `recall` all ask here.

A term weighs more the fewer items have it. An item's score is the weight that it shares with a text, over the root of
all the text's weight, so that a long text needs more in common. Each sentence is also tried alone. To be told unasked,
an item also has to stand out from the others.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from math import log2, sqrt
from typing import NamedTuple

from handoff.formats.clauses import clauses_of
from handoff.formats.freeform.teaching import signs_of_a_lesson
from handoff.formats.item import DECISION, FILES, LESSONS, LOG, TASK, Item
from handoff.memory.index import Index
from handoff.text.everyday import subject_stems
from handoff.text.strings import size
from handoff.text.telling import is_part_of_a_word, root_of, start_of, stems_of, telling_terms
from handoff.text.terms import terms

_WEAK = 0.15  # enough where something else speaks for it too
_STRONG = 0.37  # how far a lesson must stand out to be told unasked
_STRONG_IN_SOURCES = 0.45  # nobody wrote those to be told unasked
_CROWD = slice(3, 7)  # the items just below the best show what a text scores by chance
_OF_THE_CROWD = 0.7
_MOST_TERMS = 160
_MOST_ROWS = 400  # a term that more items have tells nothing, and would cost time
_MOST_SENTENCES = 60
_CANDIDATES = 80
# Of the best shared word, as any two texts may have one in common. A When clause is made of words that requests have.
_CHANCE, _CHANCE_WITH_CUE = 0.2, 0.9
_SENTENCE = 0.9  # for a match with only one sentence, as each is another chance
# What a shared term counts, by where an item has it. In a When clause it counts 1.
_TEXT_BESIDE_CUE = 0.8
_OTHER_FORM = 0.7  # the stemmer knows only English, so words that start alike stand in for other languages' forms
_CONTEXT = 0.8
_NEIGHBOURS = 0.6
_REPEATED = 1.5  # a word that an item has twice is its subject
_NAME_IN_TITLE = 1.5  # a function's name there says what a lesson is about, unless its When clause does
_UNKNOWN_PART = 0.4  # two characters that no item has are mostly a cut across two words
# What a score counts, by how surely the item is a lesson.
_UNCUED = 0.8
_HAND_WRITTEN = (0.25, 0.68, 0.88)  # with no, one, or more signs of a lesson
_LONG_IN_SOURCES = 1500  # bytes, beyond which a pasted report shares some words with any prompt
_SENTENCE_END = r"(?<=[.?!])\s+|(?<=[。？！])|\n"
_CORRECTS = (
    r"(?i)\b(?:after all|now\b|no longer|any ?more|w(?:as|ere) (?:wrong|mistaken)|supersede|revers(?:es|ed|ing)\b)"
    r"|이제|더 이상|번복|철회|틀렸|잘못이었|撤回|誤り|不再"
)
# What was given up follows these words in English, and stands before them in Korean and Japanese.
_GIVES_UP = (
    r"(?i)\b(?:instead of|rather than|no longer (?:us|need)\w+|drop(?:ped)?|replaced?|removed?|revert(?:ed)?"
    r"|abandon(?:ed)?|ripped out|stop(?:ped)? using|(?:switch|mov|migrat)\w* (?:away )?(?:from|off))"
    r"((?: (?!(?:with|by|for|to|in|and|as|because|since)\b)[^ ;,]+){1,3})"
    r"|(\S+ ?)(?:대신|제거|교체|폐기|をやめ|の代わり|を廃止)|(?:放弃|移除|不再用)(\w{2,8})"
)
_SAME_SUBJECT = 1.5  # about two rare words
_NAMED_SUBJECT = 0.6
_SHARE_OF_A_RIVAL = 0.3
_MOST_RIVALS = 8
Weights = dict[str, float]  # by stem


class Match(NamedTuple):
    item: Item
    score: float


class Likeness(NamedTuple):
    weight: float  # that two texts share
    share: float  # of the first one's weight


class _TermRows(NamedTuple):
    """The rows of the items that have a term."""

    root: str  # what the term's forms start with
    text: set[int]
    cue: set[int]  # in their When clause, or in the subject or heading of a commit or a document
    context: set[int]  # in their entry's title or changed files
    other_form: set[int]


class Matcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._rows: dict[str, _TermRows] = {}

    def related(self, text: str, kinds: tuple[str, ...] | None = None, least: float = 0) -> list[Match]:
        """Return what bears on a text, best first: items of these kinds, or all that may be lessons."""
        parts = self._parts(text)
        items = self._index.items_at(self._likeliest_rows(parts[0]))
        wanted = (item for item in items if (item.kind in kinds if kinds else item.may_be_a_lesson))
        return [match for match in self._ranked(parts, wanted) if match.score and match.score >= least]

    def outstanding(self, text: str, least: float = _STRONG) -> list[Match]:
        """Return the lessons that bear on a text far more than others do, best first."""
        matches = self.related(text)
        scores = list({item.text: score for item, score in matches}.values())
        by_chance = _OF_THE_CROWD * sum(scores[_CROWD]) / (_CROWD.stop - _CROWD.start)
        return [Match(item, score - by_chance) for item, score in matches if score - by_chance >= least]

    def related_in_sources(self, text: str) -> list[Match]:
        """Return the lessons from beside the log that bear on a text. A term's rarity is that among them."""
        sources = self._index.sources()
        matches = Matcher(sources).outstanding(text, _STRONG_IN_SOURCES) if sources.size else []
        subject = subject_stems(f"{text[:6000]} {text[-6000:]}") if matches else set()
        # Among thousands of commits, some will have any three everyday words.
        return [match for match in matches if subject & subject_stems(match.item.text)]

    def bearing_on(self, text: str, items: list[Item]) -> list[Item]:
        """Return those of some lessons that bear on a text at all, best first."""
        return [item for item, score in self.ranked(text, items) if score >= _WEAK]

    def bearing_in_sources(self, text: str, items: list[Item]) -> list[Item]:
        """Return those of some lessons from beside the log that bear on a text, best first."""
        matches = Matcher(self._index.sources()).ranked(text, items)
        return [item for item, score in matches if score >= _STRONG_IN_SOURCES]

    def ranked(self, text: str, items: Iterable[Item]) -> list[Match]:
        """Return these items by how they bear on a text, and otherwise the newest first."""
        return self._ranked(self._parts(text), items)

    def likeness(self, one: str, other: str) -> Likeness:
        weights, other_stems = self._weights(one), set(stems_of(telling_terms(other)).values())
        shared = sum(weight for stem, weight in weights.items() if stem in other_stems)
        return Likeness(shared, shared / (sum(weights.values()) or 1))

    def superseded_by(self, item: Item) -> Item | None:
        """Return a later item that is for the same moment or plainly takes this one back, without a `Replaces`."""
        claim = clauses_of(item.text).claim
        rows = self._likeliest_rows(self._weights(item.text))
        later = (other for other in self._index.items_at(rows) if other.is_later_than(item) and other.id != item.id)
        takers = [
            other for other in later if self._has_same_moment(other, item) or self._takes_back(other, item, claim)
        ]
        standing = [other for other in takers if not self._index.is_retired(other)]
        return max(standing, key=lambda other: (other.kind in LESSONS, other.age), default=None)

    def may_be_contradicted_by(self, item: Item) -> Item | None:
        """Return an older lesson that stands, and that this one takes back or shares its subject with."""
        claim = clauses_of(item.text).claim
        for other, _ in self.related(claim, LESSONS)[:_MOST_RIVALS]:
            said = clauses_of(other.text).claim
            if other.entry == item.entry or other.id == item.id or said == claim or self._index.is_retired(other):
                continue
            likeness = self.likeness(said, claim)
            is_same_subject = likeness.weight >= _SAME_SUBJECT and likeness.share >= _SHARE_OF_A_RIVAL
            if is_same_subject or self._takes_back(item, other, said):
                return other
        return None

    def _takes_back(self, later: Item, item: Item, claim: str) -> bool:
        if later.kind in (FILES, TASK) or later.text == item.text:
            return False
        said = clauses_of(later.text).claim
        given_up = " ".join("".join(groups) for groups in re.findall(_GIVES_UP, said))
        corrects = later.may_be_a_lesson and re.search(_CORRECTS, said)
        if (given_up or corrects) and self.likeness(claim, said).weight >= _SAME_SUBJECT:
            return bool(corrects) or self.likeness(claim, given_up).weight > 0
        # Giving up what a dead end warns of agrees with it.
        may_be_reversed = item.kind == DECISION and later.entry != item.entry
        if not may_be_reversed or not given_up:
            return False
        named = self.likeness(given_up, claim)
        return named.weight >= _NAMED_SUBJECT and named.share >= (0.5 if later.kind in LESSONS else 1)

    def _has_same_moment(self, one: Item, other: Item) -> bool:
        """Return whether two lessons' writers named the same moment, and speak of the same thing."""
        if one.entry == other.entry:
            return False
        first, second = clauses_of(one.text), clauses_of(other.text)
        return bool(first.phrases & second.phrases) and self.likeness(first.claim, second.claim).weight >= _SAME_SUBJECT

    def _parts(self, text: str) -> list[Weights]:
        """Return the weights of a whole text, and then those of each sentence."""
        # A traceback says what went wrong at its end, so that is read early.
        ends_first = f"{text[:600]}\n{text[-600:]}\n{text[600:6000]}" if len(text) > 1200 else text
        whole = self._weights(ends_first)
        sentences = [sentence for sentence in re.split(_SENTENCE_END, text[-6000:]) if sentence.strip()]
        if len(sentences) < 2:
            return [whole]
        stems = (stems_of(terms(sentence)).values() for sentence in sentences[-_MOST_SENTENCES:])
        return [whole, *({stem: whole[stem] for stem in found if stem in whole} for found in stems)]

    def _weights(self, text: str) -> Weights:
        telling = dict(list(telling_terms(text).items())[:_MOST_TERMS])
        weights: Weights = {}
        for term, stem in stems_of(telling).items():
            if stem not in self._rows:
                self._rows[stem] = self._look_up(term, stem, is_name=telling[term] > 1)
            items_with_term = len(self._rows[stem].text)
            if not items_with_term and is_part_of_a_word(term):
                weights[stem] = telling[term] * _UNKNOWN_PART
            elif items_with_term < _MOST_ROWS:
                weights[stem] = max(weights.get(stem, 0), telling[term] * _rarity(items_with_term, self._index.size))
        return weights

    def _look_up(self, term: str, stem: str, is_name: bool) -> _TermRows:
        text, cue, context = (self._index.rows_with_term(term, part, _MOST_ROWS) for part in ("text", "cue", "context"))
        start = "" if is_name else start_of(term)
        other_form = self._index.rows_with_start(start, _MOST_ROWS) if start else []
        return _TermRows(root_of(term, stem), set(text), set(cue), set(context), set(other_form))

    def _likeliest_rows(self, weights: Weights) -> list[int]:
        shared: dict[int, float] = defaultdict(float)
        for stem, weight in weights.items():
            _, text, cue, context, other_form = self._rows[stem]
            for row in text | context | other_form:
                shared[row] += weight * (1 + (row in text) + (row in cue))
        return nlargest(_CANDIDATES, sorted(shared), key=shared.__getitem__)

    def _ranked(self, parts: list[Weights], items: Iterable[Item]) -> list[Match]:
        whole, *sentences = parts
        matches = []
        for item in items:
            credits = self._credits(item, whole)
            chance = _CHANCE_WITH_CUE if clauses_of(item.text).when else _CHANCE
            by_sentence = (_SENTENCE * _score(credits, sentence, chance) for sentence in sentences)
            score = _sureness(item) * _brevity(item) * max([_score(credits, whole, chance), *by_sentence])
            matches.append(Match(item, round(score, 6)))
        return sorted(matches, key=lambda match: (match.score, match.item.age, -match.item.row), reverse=True)

    def _credits(self, item: Item, weights: Weights) -> dict[str, float]:
        """Return how much each term counts that an item shares."""
        own = self._own_credits(item, weights)
        # What stands around an item only adds to a match of its own.
        return self._credits_around(item, weights) | own if own else {}

    def _own_credits(self, item: Item, weights: Weights) -> dict[str, float]:
        has_cue, text = _has_cue(item), item.text.casefold()
        credits: dict[str, float] = {}
        for stem, weight in weights.items():
            rows = self._rows[stem]
            if item.row in rows.text:
                is_beside_cue = has_cue and item.row not in rows.cue
                is_repeated = text.count(rows.root) > 1
                credits[stem] = (_TEXT_BESIDE_CUE if is_beside_cue else 1) * (_REPEATED if is_repeated else 1)
            elif item.row in rows.other_form:
                credits[stem] = _OTHER_FORM
            elif item.row in rows.context and weight > 1 and item.kind in LESSONS:
                credits[stem] = _CONTEXT if has_cue else _NAME_IN_TITLE
        return credits

    def _credits_around(self, item: Item, weights: Weights) -> dict[str, float]:
        neighbours = {item.row + step for step in (-2, -1, 1, 2)} if item.is_hand_written else set()
        beside = {stem: _NEIGHBOURS for stem in weights if not neighbours.isdisjoint(self._rows[stem].text)}
        return beside | {stem: _CONTEXT for stem in weights if item.row in self._rows[stem].context}


def _has_cue(item: Item) -> bool:
    """A commit's subject and a document's heading serve as one."""
    return item.source != LOG or bool(clauses_of(item.text).when)


def _sureness(item: Item) -> float:
    if clauses_of(item.text).when:
        return 1
    if item.kind in LESSONS:
        return _UNCUED
    return _HAND_WRITTEN[min(signs_of_a_lesson(item.text), len(_HAND_WRITTEN) - 1)]


def _brevity(item: Item) -> float:
    return 1 if item.source == LOG else sqrt(_LONG_IN_SOURCES / max(size(item.text), _LONG_IN_SOURCES))


def _score(credits: dict[str, float], weights: Weights, chance: float) -> float:
    shared = [weights[stem] * credit for stem, credit in credits.items() if stem in weights]
    return (sum(shared) - chance * min(max(shared, default=0), 1)) / sqrt(sum(weights.values()) + 1)


def _rarity(items_with_term: int, total: int) -> float:
    """Return 1 for a term that only one item has, and less the more have it."""

    def idf(count: int) -> float:
        return log2(1 + (max(total, 20) - count + 0.5) / (count + 0.5))

    return idf(max(items_with_term, 1)) / idf(1)
