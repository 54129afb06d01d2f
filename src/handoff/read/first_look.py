"""What `init` finds beside the log, with one find to try."""

import posixpath
import re

from handoff.formats.item import BRANCH, COMMIT, DEAD_END, DECISION, DOCUMENT, Item
from handoff.memory.index import SourceIndex, entry_row_of
from handoff.memory.memory import Memory
from handoff.read.filters import Filter
from handoff.read.source_lessons import best_lessons
from handoff.read.source_ranking import SourceRanking
from handoff.text.strings import clip, count, listing

_MOST_NAMED = 4
_MOST_TRIED = 10
_WORDS_ASKED = 7
_QUOTE_BYTES = 240


def first_look(memory: Memory) -> list[str]:
    """Index the log and the other sources, so that the first prompt gets hints, and say what is in those."""

    def tell(index: SourceIndex) -> list[str]:
        by_source = {source: index.paths_of(source) for source in (COMMIT, DOCUMENT, BRANCH)}
        found = [_told(source, paths) for source, paths in by_source.items() if paths]
        lines = ["Beside the log, hints and `recall` draw on:", *found, *_example(memory, index)] if found else []
        return lines + [f"Left out: {problem}" for problem in index.problems]

    return memory.read_sources(tell)


def _told(source: str, paths: list[str]) -> str:
    if source == COMMIT:
        return f"  {count(len(paths), 'commit message')}"
    if source == BRANCH:
        names = list(dict.fromkeys(path.partition(":")[0] for path in paths))
        return f"  {count(len(paths), 'lesson')} on unmerged branches: {listing(names, _MOST_NAMED)}"
    return f"  {count(len(paths), 'lesson')} in documents: {listing(_places(paths), _MOST_NAMED)}"


def _places(paths: list[str]) -> list[str]:
    """Return the files, with a folder in place of several."""
    by_folder: dict[str, list[str]] = {}
    for path in sorted(set(paths)):
        by_folder.setdefault(posixpath.dirname(path) or path, []).append(path)
    return [names[0] if len(names) == 1 else f"{folder}/" for folder, names in by_folder.items()]


def _example(memory: Memory, index: SourceIndex) -> list[str]:
    """Return a command and what it gives: a new dead end with its reason, or else a new decision."""
    for item in index.standing([*index.newest(DEAD_END, _MOST_TRIED), *index.newest(DECISION, _MOST_TRIED)]):
        question = _question_for(index, item)
        answers = best_lessons(memory, index, SourceRanking(index, question), Filter())
        if answers and answers[0].id == item.id and (item.source != COMMIT or " — " in item.text):
            quote = f"  {clip(item.text, _QUOTE_BYTES)} (from {answers[0].origin})"
            return [f'For example, `handoff recall "{question}"` gives:', quote]
    return []


def _question_for(index: SourceIndex, item: Item) -> str:
    """Return a lesson's first words, without any sign that a shell would act on, and without what may be a date."""
    (entry,) = index.entries([entry_row_of(item.row)])
    is_under_anothers_heading = item.source == DOCUMENT and not item.text.startswith(f"{entry.title} — ")
    text = item.text if is_under_anothers_heading else entry.title
    return " ".join(re.findall(r"[^\W\d]\w*", text)[:_WORDS_ASKED])
