"""What `recall` and `why` answer with."""

from collections.abc import Sequence
from typing import NamedTuple

from handoff.facts.status import Checked
from handoff.formats.item import FILES, TITLE, TRIED_AND_DECIDED, Item
from handoff.memory.lesson import Lesson
from handoff.text.strings import clip, size

_EXCERPT_BYTES = 800
_LONGEST_ITEM = 1200
_FACTORS = dict.fromkeys(TRIED_AND_DECIDED, 1.3) | {FILES: 0.5}
_LEAST_SHARE = 0.35  # of the best item's score, for another to be shown
MOST_LESSONS = 5


class Hit(NamedTuple):
    id: str
    date: str | None
    title: str
    path: str
    line: int
    excerpt: str
    repo: str | None = None  # these two only across repositories
    score: float | None = None


class Results(NamedTuple):
    entries: list[Hit]
    facts: list[Checked]
    mode: str = ""
    conflict: int = 0  # the line of conflict markers in the log
    lessons: Sequence[Lesson] = ()


def telling_items(items: list[Item], scores: dict[int, float]) -> list[Item]:
    """Return the items for an excerpt, whole and best first. Dead ends and decisions are preferred."""

    def score(place: int) -> float:
        return scores.get(place, 0) * _FACTORS.get(items[place].kind, 1)

    # The title is shown anyway.
    places = [place for place, item in enumerate(items) if item.kind != TITLE]
    places.sort(key=lambda place: (-score(place), items[place].kind not in TRIED_AND_DECIDED))
    has_a_match = any(map(score, places))
    chosen: list[Item] = []
    for place in places[: 3 if has_a_match else 2]:
        fits = sum(size(item.text) for item in (*chosen, items[place])) <= _EXCERPT_BYTES
        if not chosen or (fits and score(place) >= _LEAST_SHARE * score(places[0])):
            chosen.append(items[place])
    return chosen or items[:1]


def excerpt(items: list[Item], labels: dict[str, str]) -> str:
    """Return items as one text. A lesson that no longer stands says so first, and each has its id to act on."""

    def shown(item: Item) -> str:
        label = f"[{labels[item.id]}] " if item.id in labels else ""
        name = f" [{item.id}]" if item.kind in TRIED_AND_DECIDED else ""
        return label + item.lead + clip(item.text, _LONGEST_ITEM) + name

    return " / ".join(map(shown, items))
