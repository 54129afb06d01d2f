"""Which lessons a moment calls for: a prompt, a file, or a command, an error or an edit with a lesson's literal."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from handoff.facts.moved import moved_facts
from handoff.formats.clauses import clauses_of
from handoff.formats.item import COMMIT, DEAD_END, FACT, Item
from handoff.memory.index import ABOUT_PATH, CHANGED_PATH, CITED_PATH, FILE_NAME, LITERAL, Index
from handoff.memory.renames import names_of_file
from handoff.read.file_lessons import lessons_for_file
from handoff.repo.git import OR_MISSING
from handoff.repo.repo import Repo
from handoff.text.file_names import names_file, names_of
from handoff.text.strings import as_whole_words, clean, one_line

if TYPE_CHECKING:
    from handoff.read.match import Matcher

MOST_LESSONS = 3
_RUNNER_UP = 0.7  # of the best score
_LONGEST_TEXT = 200_000
_MOST_VANISHED = 10
_MOST_VALUES = 500  # in one query
_FEW_COMMITS, _MOST_COMMITS = 3, 60


class Candidate(NamedTuple):
    item: Item
    is_by_literal: bool = False
    path: str = ""  # a fact comes only if its code turns out to be in this file


class Finder:
    """Finds candidates, best first. None is retired, and facts are yet to be checked."""

    def __init__(self, repo: Repo, index: Index) -> None:
        self._repo, self._index = repo, index

    @cached_property
    def _matcher(self) -> "Matcher":
        from handoff.read.match import Matcher  # most tool calls have no candidate, and need no word lists

        return Matcher(self._index)

    def later_line(self, item: Item) -> Item | None:
        return self._matcher.superseded_by(item)

    def for_literals(self, text: str) -> list[Candidate]:
        text = one_line(clean(text[: _LONGEST_TEXT // 2] + "\n" + text[-_LONGEST_TEXT // 2 :]))
        values = self._index.trigger_values(LITERAL, within=text.casefold()) if text else []
        lengths = {}
        for item in reversed(self._index.triggered_by(LITERAL, values[:_MOST_VALUES])):
            if found := [literal for literal in clauses_of(item.text).literals if _holds(text, literal)]:
                lengths[item] = max(map(len, found))
        longest_first = sorted(lengths, key=lambda item: -lengths[item])
        return [Candidate(item, is_by_literal=True) for item in self._in_force(longest_first)]

    def for_prompt(self, prompt: str) -> list[Candidate]:
        scores: dict[Item, float] = {}
        for item, score in self._matcher.outstanding(prompt):
            for successor in self._index.in_force_for(item):
                scores.setdefault(successor, score)
        best = max(scores.values(), default=0)
        return [Candidate(item) for item in self._in_force(list(scores)) if scores[item] >= _RUNNER_UP * best]

    def for_file(self, path: str, prompts: str, is_new: Callable[[Item], bool]) -> list[Candidate]:
        """Return a file's facts and lessons, those that bear on the session's prompts first."""
        paths = names_of_file(self._repo, path)
        naming, made_about, made_beside = lessons_for_file(self._repo, self._index, paths)
        facts = self._in_force(self._facts_citing(paths))
        # In turns, so that many facts do not crowd out a dead end.
        in_turns = zip_longest(self._in_force(naming + made_about), facts)
        items = [item for pair in in_turns for item in pair if item]
        if prompts and (len(items) > 1 or made_beside) and any(map(is_new, items + made_beside)):
            items = self._in_force(self._matcher.bearing_on(prompts, items + made_beside) + items)
        sure = [Candidate(item) for item in items[:MOST_LESSONS]]
        return sure + [Candidate(item, path=path) for item in self._facts_that_may_have_moved(path)]

    def from_sources_for_prompt(self, prompt: str) -> list[Item]:
        """Return the lessons from beside the log that a prompt calls for."""
        matches = self._matcher.related_in_sources(prompt)
        return self._index.sources().standing(item for item, score in matches if score >= _RUNNER_UP * matches[0].score)

    def from_sources_for_file(self, path: str, prompts: str) -> list[Item]:
        """Return the lessons from beside the log that are plainly about a file, its dead ends first.

        No one commit explains a file that many have changed, so there a commit must bear on the session's prompts.
        """
        sources, paths = self._index.sources(), names_of_file(self._repo, path)
        naming = [item for item in sources.triggered_by(FILE_NAME, names_of(path)) if names_file(item.text, path)]
        about = naming + sources.triggered_by(ABOUT_PATH, paths)
        about.sort(key=lambda item: (item.kind != DEAD_END, -item.age, -item.row))
        commits = [item for item in about if item.source == COMMIT]
        if commits and len(sources.triggered_by(CHANGED_PATH, paths)) > _FEW_COMMITS:
            others = [item for item in about if item.source != COMMIT]
            about = others + (self._matcher.bearing_in_sources(prompts, commits[:_MOST_COMMITS]) if prompts else [])
        return sources.standing(about)

    def _facts_citing(self, paths: list[str]) -> list[Item]:
        moved = moved_facts(self._repo).get(paths[0], [])
        found = [item for name in moved for item in self._index.items_with_id(name)]
        return (found + self._index.triggered_by(CITED_PATH, paths))[::-1]

    def _facts_that_may_have_moved(self, path: str) -> list[Item]:
        """Return, for a file that is not committed yet, the facts whose own files have vanished."""
        vanished = [name for name in self._index.trigger_values(CITED_PATH) if not (self._repo.root / name).exists()]
        if not vanished or self._repo.git.run("cat-file", "-e", f"HEAD:{path}", ok=OR_MISSING).is_yes:
            return []
        return self._in_force(self._index.triggered_by(CITED_PATH, vanished[:_MOST_VALUES])[::-1])[:_MOST_VANISHED]

    def _in_force(self, items: list[Item]) -> list[Item]:
        """Return the items with successors in place of retired ones, and each fact or text once."""
        found: dict[str, Item] = {}
        for item in chain.from_iterable(map(self._index.in_force_for, items)):
            found.setdefault(item.id if item.kind == FACT else item.text, item)
        return list(found.values())


def _holds(text: str, literal: str) -> bool:
    """Return whether a text has a literal as whole words. Only a phrase may differ in case."""
    is_phrase = " " in literal and " -" not in literal
    return bool(re.search(as_whole_words(literal), text, re.IGNORECASE if is_phrase else 0))
