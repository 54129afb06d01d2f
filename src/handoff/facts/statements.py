"""Decides what line the log gets when someone states a fact: a new one, or a confirmation."""

import re
from difflib import SequenceMatcher
from functools import cached_property
from heapq import nlargest

from handoff.documents import fact_lines
from handoff.documents.fact_lines import Cited, FactLine
from handoff.documents.text import clip, make_id, one_line, sameness_key
from handoff.errors import HandoffError
from handoff.facts import locate
from handoff.facts.cite import MOST_CITATIONS, cite, places_in, without_trailing
from handoff.facts.ledger import Fact, new_fact
from handoff.facts.trees import Tree
from handoff.workspace.repository import Workspace

_NEAR = 0.8
_MOST_COMPARED = 1000
_MOST_NEAR_CHECKS = 20


class Statements:
    def __init__(self, workspace: Workspace, facts: list[Fact], remarks: list[str]) -> None:
        self._workspace = workspace
        self._tree = Tree(workspace)
        self._facts = [fact for fact in facts if not fact.retired]
        self._near_checks = 0
        self.remarks = remarks

    @cached_property
    def _known(self) -> dict[str, Fact]:
        return {sameness_key(fact.text): fact for fact in self._facts}

    def cite(self, places: list[str]) -> tuple[Cited, ...]:
        if len(places) > MOST_CITATIONS:
            raise HandoffError(f"a fact can have {MOST_CITATIONS} citations at most", "cite only what it rests on")
        return tuple(dict.fromkeys(cite(self._workspace, self._tree, place) for place in places))

    def from_text(self, text: str) -> FactLine:
        """A fact whose citations are code spans in its text. One that is refused stays as plain text."""
        text = one_line(text)
        cited: dict[str, Cited] = {}
        for place in places_in(self._workspace, text):
            try:
                cited[place] = cite(self._workspace, self._tree, place)
            except HandoffError as error:
                self.remarks.append(f"{error.message}; the fact is kept without that citation")
        return FactLine(fact_lines.STATED, make_id(), without_trailing(text, list(cited)), tuple(cited.values()))

    def state(self, line: FactLine) -> FactLine:
        key = sameness_key(line.text)
        if known := self._known.get(key):
            citations = () if self._repeats_old_places(line, known) else line.citations
            replaces = "" if line.replaces == known.id else line.replaces
            return line._replace(action=fact_lines.CONFIRMED, id=known.id, citations=citations, replaces=replaces)
        if near := self._near_copy(line):
            self.remarks.append(
                f'this is close to fact {near.id} ("{clip(near.text, 100)}"); '
                f"if it supersedes that one, run `handoff forget {near.id}`"
            )
        self._known[key] = new_fact(line)
        return line

    def _repeats_old_places(self, line: FactLine, known: Fact) -> bool:
        """Line numbers copied from the old fact point at other code once the cited code has moved."""
        if not line.citations or [c.label for c in line.citations] != [c.label for c in known.citations]:
            return False
        return all(found.verdict == locate.INTACT for found in locate.locate_all(self._tree, list(known.citations)))

    def _near_copy(self, line: FactLine) -> Fact | None:
        self._near_checks += 1
        if self._near_checks > _MOST_NEAR_CHECKS:
            return None
        text = line.text.casefold()[:400]
        words = set(re.findall(r"\w+", text))

        def shared(fact: Fact) -> float:
            other = set(re.findall(r"\w+", fact.text.casefold()[:400]))
            return len(words & other) / max(len(words | other), 1)

        others = [fact for fact in reversed(self._facts[-_MOST_COMPARED:]) if fact.id != line.replaces]
        # Where words are not set apart, as in Chinese, they cannot narrow the search.
        for fact in nlargest(5, others, key=shared) if " " in text else others[:100]:
            if shared(fact) >= 0.7 or SequenceMatcher(None, fact.text.casefold()[:400], text, False).ratio() >= _NEAR:
                return fact
        return None

    def anchored_anew(self, fact: Fact) -> tuple[Cited, ...]:
        """The fact's citations on the code as it stands now."""
        findings = locate.locate_all(self._tree, list(fact.citations))
        if gone := next((found for found in findings if found.verdict == locate.GONE), None):
            raise HandoffError(
                f"the code at {gone.place.label} is gone",
                f"run `handoff confirm {fact.id} --cite PATH:LINES`, or `handoff forget {fact.id}`",
            )
        return self.cite([str(self._workspace.root / found.place.label) for found in findings])
