"""Joins two versions of HANDOFF.md three ways, a section at a time."""

from collections.abc import Callable
from itertools import zip_longest

from handoff.formats import handoff_file, states
from handoff.formats.conflicts import Merged, Sides, TextMerge, conflict_line
from handoff.formats.entry import FORMAT
from handoff.formats.handoff_file import Handoff, OwnSection
from handoff.formats.handoff_reader import parse_handoff
from handoff.formats.hashes import (
    render_rewordings,
    text_hash,
    text_hashes,
)
from handoff.formats.task_names import TaskList, task_key
from handoff.text import markdown
from handoff.text.dates import timestamp_of
from handoff.text.ids import plain_key
from handoff.text.strings import size
from handoff.text.terms import likeness

_LEAST_LIKENESS = 0.5  # of a task and its rewording
_MOST_COMPARED = 100
_HAND_FACT_OVERHEAD = 20


def merge_handoffs(sides: Sides, merge_text: TextMerge, budget: int) -> Merged:
    """Merge three versions of the handoff, which have LF line ends."""
    if sides.base == sides.ours or sides.ours == sides.theirs:
        return Merged(sides.theirs, True)
    base, ours, theirs = (parse_handoff(side.decode()) for side in sides)
    if not (ours.is_ours or theirs.is_ours) or max(ours.format, theirs.format) > FORMAT:
        return merge_text(sides)
    newer, older = _newer_first(base, ours, theirs)
    last, unplaced = _last_session(base, newer, older)
    if not older.is_ours:
        hand_written = sides.ours if older is ours else sides.theirs
        unplaced = _added_lines(sides.base.decode(), hand_written.decode())
    hashes = {key: f"{ours.meta.get(key, '')} {theirs.meta.get(key, '')}" for key in ("facts", "plain")}
    # Without these, whoever reworded a task would seem to have added it.
    hashes["reworded"] = render_rewordings(older.reworded | newer.reworded)
    merged = newer._replace(
        meta=newer.meta | hashes,
        keep=_merge_lists(base.keep, newer.keep, older.keep),
        own=_own_sections(base, ours, theirs, merge_text),
        other=_merge_lists(base.other, ours.other, theirs.other) + unplaced,
        title=_only_change(base.title, newer.title, older.title) or newer.title,
        user_meta=_merge_texts(base.user_meta, ours.user_meta, theirs.user_meta, merge_text),
    )
    merged = _with_tasks(merged, base, ours, theirs)
    is_last_edited = any(side.is_edited("last") and side.last == last for side in (ours, theirs))
    merged = merged.with_text("last", last, is_last_edited)
    for part in ("state", "goal"):
        texts = _by_writer(part, base, newer, older)
        if texts is None:
            text = _merge_texts(getattr(base, part), getattr(ours, part), getattr(theirs, part), merge_text)
            texts = {states.BY_HAND: text}
        merged = _with_part(merged, part, texts, _holds_hand_edit(part, texts, base, [ours, theirs]))
    data = handoff_file.render(_within_budget(merged, budget)).encode()
    return Merged(data, not conflict_line(data))


def _newer_first(base: Handoff, ours: Handoff, theirs: Handoff) -> tuple[Handoff, Handoff]:
    """Return the side that the tool wrote last, and then the other."""
    if not ours.is_ours:
        return theirs, ours
    if not _is_rewritten(theirs, base):
        return ours, theirs
    if _is_rewritten(ours, base) and _written_at(ours) >= _written_at(theirs):
        return ours, theirs
    return theirs, ours


def _merge_texts(base: str, ours: str, theirs: str, merge_text: TextMerge) -> str:
    changed = _only_change(base, ours, theirs)
    if changed is not None:
        return changed
    texts = (f"{text}\n".lstrip("\n").encode() for text in (base, ours, theirs))
    return merge_text(Sides(*texts)).data.decode().strip("\n")


def _only_change(base: str, ours: str, theirs: str) -> str | None:
    """Return the side that changed, or None if both did. What a formatter did yields to a real change."""
    for key in (str, plain_key):
        if key(theirs) in (key(base), key(ours)):
            return ours
        if key(ours) == key(base):
            return theirs
    return None


def _written_at(handoff: Handoff) -> tuple[float, str]:
    """Return the time of the last `end`, and its entry's id to break a tie."""
    return timestamp_of(handoff.meta.get("updated")), handoff.meta.get("entry", "")


def _is_rewritten(side: Handoff, base: Handoff) -> bool:
    return side.is_ours and _written_at(side) != _written_at(base)


def _added_lines(before: str, after: str) -> list[str]:
    """Return hand-written lines that would be lost. They stay in the file until the next `end` logs them."""
    known = set(before.split("\n"))
    added = [line for line in after.split("\n") if line not in known and line.strip()]
    return [markdown.escape("\n".join(added))] if added else []


def _last_session(base: Handoff, newer: Handoff, older: Handoff) -> tuple[str, list[str]]:
    """Return the merged Last session, and what someone wrote into the one that it replaces."""
    changed = _only_change(base.last, newer.last, older.last)
    if changed is not None and older.is_ours:
        return changed, []
    if older.is_edited("last"):
        return newer.last, _added_lines(base.last, older.last)
    return newer.last, []


def _by_writer(part: str, base: Handoff, newer: Handoff, older: Handoff) -> dict[str, str] | None:
    """Return the merged "state" or "goal" by its writers' labels, or None if both sides edited it by hand."""
    base_text, newer_text, older_text = (getattr(side, part) for side in (base, newer, older))
    changed = _only_change(base_text, newer_text, older_text)
    if changed is not None:
        return _labelled(part, newer if changed == newer_text else older)
    if newer.is_edited(part) and older.is_edited(part):
        return None
    in_base, in_newer, in_older = states.labelled(base_text), _labelled(part, newer), _labelled(part, older)
    texts = {}
    for label in in_newer | in_older:
        text = _only_change(in_base.get(label, ""), in_newer.get(label, ""), in_older.get(label, ""))
        if text is None:
            text = in_newer.get(label) or in_older[label]
        if text:
            texts[label] = text
    return texts


def _labelled(part: str, side: Handoff) -> dict[str, str]:
    if part == "state":
        return side.states
    label = states.BY_HAND if side.is_edited("goal") else side.label
    return states.labelled(side.goal) or {label: side.goal}


def _holds_hand_edit(part: str, texts: dict[str, str], base: Handoff, sides: list[Handoff]) -> bool:
    """Return whether a merged part has text by hand. That is not in the log yet, and has to stay marked so."""
    edits = [getattr(side, part) for side in sides if side.is_edited(part)]
    return any(text != getattr(base, part) or text == states.joined(texts) for text in edits)


def _with_part(merged: Handoff, part: str, texts: dict[str, str], is_edited: bool) -> Handoff:
    if part == "state":
        return merged.with_states(texts, is_edited)
    return merged.with_text(part, states.joined(texts), is_edited)


def _merge_lists(
    base: list[str], ours: list[str], theirs: list[str], key_of: Callable[[str], str] = plain_key
) -> list[str]:
    """Merge two lists: added on either side stays, and removed on either side goes. Texts with one key are one."""
    before, mine, other = ({key_of(text): text for text in side} for side in (base, ours, theirs))
    merged = []
    for key in mine | other:
        is_removed = key in before and not (key in mine and key in other)
        if is_removed:
            continue
        if key in mine and mine[key] != before.get(key):
            merged.append(mine[key])
        else:
            merged.append(other[key])
    return merged


def _with_tasks(merged: Handoff, base: Handoff, ours: Handoff, theirs: Handoff) -> Handoff:
    gone = _closed_by(ours, theirs, base) | _closed_by(theirs, ours, base)
    listed = _merge_lists(base.tasks, ours.tasks, theirs.tasks, task_key)
    tasks = [task for task in listed if gone.isdisjoint(text_hashes(task))]
    # Each side's list is newest first, and only the start of this one is kept.
    closed = [key for pair in zip_longest(ours.closed, theirs.closed) for key in pair if key]
    # Sorted, so that the later time wins where both sides added a task.
    added = dict(sorted([*ours.added.items(), *theirs.added.items()]))
    ticked = _merge_lists(base.ticked, ours.ticked, theirs.ticked, task_key)
    return merged.with_tasks(tasks, added, closed)._replace(ticked=ticked)


def _closed_by(side: Handoff, other: Handoff, base: Handoff) -> set[str]:
    """Return the keys of the tasks that one side has closed, in the other side's wording too."""
    # A task that was closed in the base and is open now has been opened again on purpose.
    closed = _closed_keys(side) - _closed_keys(base)
    closed_at, _ = _written_at(side)
    added_later = {key for key, added_at in other.added.items() if added_at > closed_at}
    rewordings = _rewordings(base, other)
    reworded = {text_hash(new) for new, old in rewordings.items() if not closed.isdisjoint(text_hashes(old))}
    return (closed - added_later) | reworded


def _closed_keys(side: Handoff) -> set[str]:
    return {*side.closed, *(key for task in side.ticked for key in text_hashes(task))}


def _rewordings(base: Handoff, side: Handoff) -> dict[str, str]:
    """Return, for each task that a side has reworded, what it was. Its old wording left without being closed."""
    before, after = TaskList(base.tasks), TaskList(side.tasks)
    closed = _closed_keys(side)
    gone = [task for task in base.tasks if not after.same(task) and closed.isdisjoint(text_hashes(task))]
    # One that `end` added is new, however like another it is.
    new = [task for task in side.tasks if not before.same(task) and text_hash(task) not in side.added]
    pairs = ((likeness(task, old), task, old) for task in new[:_MOST_COMPARED] for old in gone[:_MOST_COMPARED])
    found: dict[str, str] = {}
    for score, task, old in sorted(pairs, reverse=True):
        if score >= _LEAST_LIKENESS and task not in found and old not in found.values():
            found[task] = old
    return found


def _own_sections(base: Handoff, ours: Handoff, theirs: Handoff, merge_text: TextMerge) -> list[OwnSection]:
    """Merge people's own sections by heading. Lists are joined by item, and other text by line."""
    in_base, in_ours, in_theirs = map(_by_heading, (base, ours, theirs))
    merged = []
    for key, section in (in_ours | in_theirs).items():
        before, mine, other = (side[key].text if key in side else "" for side in (in_base, in_ours, in_theirs))
        both_changed = _only_change(before, mine, other) is None
        if both_changed and section.heading and all(map(_is_list, (before, mine, other))):
            items = _merge_lists(_items(before), _items(mine), _items(other))
            text = "\n".join([section.heading, "", *map(markdown.bullet, items)])
        else:
            text = _merge_texts(before, mine, other, merge_text)
        if text:
            merged.append(section._replace(text=text))
    return merged


def _is_list(section: str) -> bool:
    """Return whether a section has nothing but a list below its heading."""
    _heading, *lines = section.split("\n")
    return all(not line or line.startswith(("- ", "* ", "  ")) for line in lines)


def _items(section: str) -> list[str]:
    _heading, _, body = section.partition("\n")
    return markdown.bullets(body)


def _by_heading(side: Handoff) -> dict[str, OwnSection]:
    sections: dict[str, OwnSection] = {}
    for section in side.own:
        key = plain_key(section.heading)
        while key in sections:
            key += "\0"
        sections[key] = section
    return sections


def _within_budget(handoff: Handoff, budget: int) -> Handoff:
    """Fit two sides' facts into the budget. Those written by hand stay, as the log does not have them yet."""
    by_hand = handoff.kept_by_hand
    facts = [line for line in handoff.keep if handoff.is_generated("facts", line)]
    fitted = handoff_file.fitted(handoff, facts, budget - sum(size(line) + _HAND_FACT_OVERHEAD for line in by_hand))
    return fitted._replace(keep=by_hand + fitted.keep)
