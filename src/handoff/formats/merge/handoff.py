"""Joins two versions of HANDOFF.md three ways, a section at a time."""

import re
from itertools import zip_longest
from typing import TypeVar

from handoff.formats import handoff_file
from handoff.formats.conflicts import Merged, Sides, conflict_line, marked
from handoff.formats.entry import FORMAT
from handoff.formats.handoff_file import Handoff, key_of
from handoff.formats.handoff_reader import parse_handoff
from handoff.formats.merge.log import TextMerge
from handoff.text import markdown
from handoff.text.dates import timestamp_of
from handoff.text.strings import size

_LABELLED = re.compile(r"\*\*([^\n]+? \([^\n]*?\)):\*\*\s?(.*)", re.DOTALL)
_BY_HAND = "edited (by hand)"
T = TypeVar("T")


def merge_handoffs(sides: Sides, merge_text: TextMerge, budget: int) -> Merged:
    """Merge three versions of the handoff, which have LF line ends."""
    if sides.base == sides.ours or sides.ours == sides.theirs:
        return Merged(sides.theirs, True)
    base, ours, theirs = (parse_handoff(side.decode()) for side in sides)
    if not (ours.is_ours or theirs.is_ours) or max(ours.format, theirs.format) > FORMAT:
        return merge_text(sides)

    def join_text(before: str, mine: str, other: str) -> str:
        texts = (f"{text}\n".lstrip("\n").encode() for text in (before, mine, other))
        return merge_text(Sides(*texts)).data.decode().strip("\n")

    theirs_is_newer = _is_rewritten(theirs, base) and (not _is_rewritten(ours, base) or _moment(theirs) > _moment(ours))
    newer, older = (theirs, ours) if theirs_is_newer or not ours.is_ours else (ours, theirs)
    last, spare = _last_session(base, newer, older)
    if not older.is_ours:
        spare = _added_lines(sides.base.decode(), (sides.ours if older is ours else sides.theirs).decode())
    state = _state(base, newer, older)
    if state is None:
        state = join_text(base.state, ours.state, theirs.state)
    merged = _with_tasks(newer, base, ours, theirs)
    merged = merged.with_last(last, any(side.has_edited_last and side.last == last for side in (ours, theirs)))
    # Text by hand is not in the log yet, and has to stay marked so.
    edited = [side.state for side in (ours, theirs) if side.has_edited_state]
    merged = merged.with_state(state, any(text != base.state or text == state for text in edited))
    keep = _three_way(base.keep, newer.keep, older.keep)
    generated = f"{ours.meta.get('facts', '')} {theirs.meta.get('facts', '')}"
    user_meta = _pick(base.user_meta, newer.user_meta, older.user_meta)
    merged = merged._replace(
        meta=merged.meta | {"facts": generated},
        keep=keep,
        other=_other(base, ours, theirs) + spare,
        user_meta=join_text(base.user_meta, ours.user_meta, theirs.user_meta) if user_meta is None else user_meta,
    )
    data = handoff_file.render(_within(merged, budget)).encode()
    return Merged(data, not conflict_line(data))


def _pick(base: T, ours: T, theirs: T) -> T | None:
    """Return the side that changed, or None if both did."""
    return ours if theirs in (base, ours) else theirs if ours == base else None


def _moment(handoff: Handoff) -> tuple[float, str]:
    return timestamp_of(handoff.meta.get("updated")), handoff.meta.get("entry", "")


def _is_rewritten(side: Handoff, base: Handoff) -> bool:
    return side.is_ours and _moment(side) != _moment(base)


def _added_lines(before: str, after: str) -> list[str]:
    """Return hand-written lines that would be lost. They stay in the file until the next `end` logs them."""
    known = set(before.split("\n"))
    added = [line for line in after.split("\n") if line not in known and line.strip()]
    return ["## From the other branch\n" + markdown.escape("\n".join(added))] if added else []


def _last_session(base: Handoff, newer: Handoff, older: Handoff) -> tuple[str, list[str]]:
    if (only_change := _pick(base.last, newer.last, older.last)) is not None and older.is_ours:
        return only_change, []
    return newer.last, _added_lines(base.last, older.last) if older.has_edited_last else []


def _state(base: Handoff, newer: Handoff, older: Handoff) -> str | None:
    """Return the merged State, or None if both sides edited it by hand and nothing tells the two apart."""
    if (only_change := _pick(base.state, newer.state, older.state)) is not None:
        return only_change
    if newer.has_edited_state and older.has_edited_state:
        return None
    before = _labelled_states(base.state) or {}
    fresh, stale = (_labelled_states(side.state) or {_label(side): side.state} for side in (newer, older))
    states = {}
    for label in fresh | stale:
        chosen = _pick(before.get(label, ""), fresh.get(label, ""), stale.get(label, ""))
        if text := (fresh.get(label) or stale[label]) if chosen is None else chosen:
            states[label] = text
    if len(states) == 1:
        return next(iter(states.values()))
    return "\n".join(_state_item(label, text) for label, text in states.items())


def _state_item(label: str, text: str) -> str:
    # A list or a fence must start on a line of its own.
    glue = "\n" if re.match(r"[-*+] |\d+[.)] |```|~~~|\\", text) else " "
    return markdown.bullet(f"**{label}:**{glue}{text}")


def _label(side: Handoff) -> str:
    who = side.meta.get("author") or side.meta.get("agent") or "unknown"
    # The front matter tells of the last `end`, and not of who has edited the file since.
    return _BY_HAND if side.has_edited_state else f"{side.meta.get('branch') or 'no branch'} ({who})"


def _labelled_states(state: str) -> dict[str, str] | None:
    found = [_LABELLED.fullmatch(item) for item in markdown.bullets(state)]
    states = {item[1]: item[2] for item in found if item}
    return states if states and len(states) == len(found) else None


def _three_way(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Merge two lists: added on either side stays, and removed on either side goes."""
    before, mine, other = ({key_of(text): text for text in side} for side in (base, ours, theirs))
    kept = (key for key in mine | other if key not in before or (key in mine and key in other))
    return [other[key] if mine.get(key) == before.get(key) else mine.get(key) or other[key] for key in kept]


def _with_tasks(merged: Handoff, base: Handoff, ours: Handoff, theirs: Handoff) -> Handoff:
    # A task that was closed in the base and is open now has been opened again on purpose.
    closed_before = {*base.closed, *map(key_of, base.ticked)}
    gone = set()
    for closer, other in ((ours, theirs), (theirs, ours)):
        keys = {*closer.closed, *map(key_of, closer.ticked)} - closed_before
        gone |= keys - {key for key, added in other.added.items() if added > _moment(closer)[0]}
    tasks = [task for task in _three_way(base.tasks, ours.tasks, theirs.tasks) if key_of(task) not in gone]
    closed = [key for pair in zip_longest(ours.closed, theirs.closed) for key in pair if key]
    added = dict(sorted([*ours.added.items(), *theirs.added.items()]))
    return merged.with_tasks(tasks, added, closed)._replace(ticked=_three_way(base.ticked, ours.ticked, theirs.ticked))


def _other(base: Handoff, ours: Handoff, theirs: Handoff) -> list[str]:
    """Merge people's own sections. One that both sides changed is a conflict."""
    old_headings = {text.partition("\n")[0] for text in base.other}
    sections: dict[str, str] = {}
    for text in _three_way(base.other, ours.other, theirs.other):
        heading = text.partition("\n")[0]
        if heading in sections and heading in old_headings:
            sections[heading] = marked(sections[heading].encode(), text.encode()).decode().rstrip()
        else:
            sections[text if heading in sections else heading] = text
    # Text with no heading would join the section above it.
    return [text if text.startswith(("## ", "<<<<<<<")) else f"## Notes\n{text}" for text in sections.values()]


def _within(handoff: Handoff, budget: int) -> Handoff:
    """Fit two sides' facts into the budget. Those written by hand stay, as the log does not have them yet."""
    by_hand = handoff.kept_by_hand
    ours = handoff.meta["facts"].split()
    facts = [line for line in handoff.keep if key_of(line) in ours]
    fitted = handoff_file.fitted(handoff, facts, budget - sum(size(line) + 20 for line in by_hand))
    return fitted._replace(keep=by_hand + fitted.keep)
