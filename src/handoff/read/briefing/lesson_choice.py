"""Chooses the briefing's lessons: those that bear on the open work, and a few new ones. The rest come as hints."""

from collections.abc import Iterable

from handoff.formats.item import FACT, LESSONS, TRIED_AND_DECIDED, Item
from handoff.memory.index import PIECE_BYTES, Index
from handoff.memory.memory import Memory
from handoff.read.briefing.lessons import MOST_FILES, Lessons, claim_key
from handoff.read.file_lessons import lessons_for_file
from handoff.read.match import Matcher
from handoff.repo.git import PLAIN_DIFF
from handoff.text.ids import plain_key
from handoff.text.strings import clip, size

_BEARING_BYTES, _OTHER_BYTES = 2000, 600
_LINE_BYTES = 500
_MOST_COMMITS = 30
_MOST_TRIED = 30
_LEAST_SCORE = 0.18


def choose_lessons(memory: Memory, subject: str, dirty: list[str], told: str) -> Lessons:
    files = [*dirty, *filter(memory.is_nearest_to, _files_of_branch(memory))][:MOST_FILES]
    return memory.read_index(lambda index: _choose(memory, index, subject, files, told), PIECE_BYTES)


def _files_of_branch(memory: Memory) -> list[str]:
    """Return the files of the newest commits that no other branch has."""
    git = memory.repo.git
    if not git.status.head:
        return []
    local = (f"--exclude={git.status.branch}", "--branches")
    fetched = (f"--exclude=*/{git.status.branch}", "--exclude=*/HEAD", "--remotes")
    options = (f"-{_MOST_COMMITS}", "--format=", "--name-only", "-z", *PLAIN_DIFF)
    fields = git.run("log", *options, "HEAD", "--not", *local, *fetched, "--").fields
    paths = dict.fromkeys(field.strip("\n") for field in fields)
    return [path for path in paths if path and not memory.owns(path)]


def _choose(memory: Memory, index: Index, subject: str, files: list[str], told: str) -> Lessons:
    index, *above = map(index.recent, memory.repo.packages.above(memory.package))
    matcher, told = Matcher(index), plain_key(told)
    retired_ids = index.retired_ids(memory.package)
    every = index.items_of_kinds(TRIED_AND_DECIDED)[::-1]
    standing = [item for item in every if item.id not in retired_ids]
    bearing = _bearing_on(memory, index, matcher, subject, files if standing else [])
    for other in above:
        bearing += (match.item for match in Matcher(other).related(subject, (FACT,), _LEAST_SCORE))
    chosen = _fitted([item for item in bearing if item.kind != FACT], _BEARING_BYTES, {}, matcher, told)
    chosen = _fitted(standing, _OTHER_BYTES, chosen, matcher, told)
    earlier = _as_listed(chosen.values(), memory.package)
    not_chosen = set(map(_key, standing)) - chosen.keys()
    return Lessons(
        earlier=earlier,
        untold=[item for item in earlier if _key(item) not in told],
        left_out=sum(key not in told for key in not_chosen),
        bearing_facts=[item.id for item in bearing if item.kind == FACT],
        ids=_said_in(told, standing),
        retired=list(_said_in(told, [item for item in every if item.id in retired_ids])),
    )


def _as_listed(items: Iterable[Item], package: str) -> list[Item]:
    """Return lessons newest first. Only one from another log has to say where it is from."""
    placed = (item._replace(package="") if item.package == package else item for item in items)
    return sorted(placed, key=lambda item: (item.age, item.row), reverse=True)


def _bearing_on(memory: Memory, index: Index, matcher: Matcher, subject: str, files: list[str]) -> list[Item]:
    """Return the lessons that bear on a text or on one of the files, with successors in place of retired ones."""
    related = [match.item for match in matcher.related(subject, LESSONS, _LEAST_SCORE)]
    for path in files:
        found = lessons_for_file(memory.repo, index, [path])
        related += found.naming + found.made_about
    return [lesson for item in dict.fromkeys(related) for lesson in index.in_force_for(item)]


def _fitted(items: list[Item], room: int, chosen: dict[str, Item], matcher: Matcher, told: str) -> dict[str, Item]:
    """Return the chosen lessons and as many more as fit, each with any later line that takes it back."""
    for item in [item for item in items if _key(item) not in chosen][:_MOST_TRIED]:
        group = {_key(found): _clipped(found) for found in (item, matcher.superseded_by(item)) if found}
        new = [found for key, found in group.items() if key not in chosen and key not in told]
        cost = sum(size(found.as_line(found.text)) + 1 for found in new)
        if cost <= room:
            chosen = group | chosen
            room -= cost
    return chosen


def _said_in(told: str, newest_first: list[Item]) -> dict[str, str]:
    return {key: item.id for item in reversed(newest_first) if (key := _key(item)) in told}


def _key(item: Item) -> str:
    return claim_key(item.text)


def _clipped(item: Item) -> Item:
    return item._replace(text=clip(item.text, _LINE_BYTES))
