"""From a change to the pending file that stands for it, and back."""

import re
from collections.abc import Callable
from datetime import datetime

from handoff.formats.applying import apply
from handoff.formats.change import Change, Ending, TaskChanges
from handoff.formats.entry import Entry, Section
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import loose_hash, parse_rewordings, text_hash
from handoff.formats.last_session import digest_of
from handoff.formats.metadata import Kind, without_hidden
from handoff.formats.pending import Effect, Pending, render_pending
from handoff.text import markdown

_TICK = r"^\[[xX]\] "
_KEEP_LAST = ["-"]
_YES = ["1"]


def change_of(pending: Pending, entry_of: Callable[[str], Entry | None]) -> Change:
    """Return what a pending file does. `entry_of` finds the other entries of its session."""
    entry, effect = pending.entry, pending.effect
    byline = entry.byline.unescaped()
    entry = entry._replace(byline=byline._replace(commit=entry.metadata.work.head[:7]))
    if pending.is_by_hand:
        return _written_by_hand(pending, entry)
    return Change(
        [entry],
        pending.order,
        tasks=_tasks_of(entry, effect),
        ending=_ending_of(entry, effect, entry_of),
        state=_text_of(entry, Section.STATE, is_new=bool(effect.state)),
        goal=_text_of(entry, Section.GOAL, is_new=bool(effect.goal)),
        replaces=effect.replaces,
        logged_texts=effect.took,
    )


def _text_of(entry: Entry, section: Section, is_new: bool) -> str | None:
    """Return the new State or Goal. One that a reviewer has cut out replaces nothing."""
    if not is_new:
        return ""
    text = entry.body(section).strip()
    return text if text and not is_placeholder(text) else None


def _tasks_of(entry: Entry, effect: Effect) -> TaskChanges:
    listed = entry.items(Section.NEXT)
    ticked = [task for task in listed if re.match(_TICK, task)]
    unticked = (task.removeprefix("[ ] ") for task in listed if task not in ticked)
    by_hash = {text_hash(task): task for task in unticked if not is_placeholder(task)}
    rewordings = [pair for word in effect.rewords for pair in parse_rewordings(word).items()]
    new_wordings = {new for _, new in rewordings}
    return TaskChanges(
        added=[task for key, task in by_hash.items() if key not in new_wordings],
        closed=[re.sub(_TICK, "", task) for task in entry.items(Section.CLOSED) + ticked],
        reworded={old: by_hash[new] for old, new in rewordings if new in by_hash},
        first=effect.first,
        reopens=effect.reopens,
        reopenings_seen=effect.reopened,
    )


def _ending_of(entry: Entry, effect: Effect, entry_of: Callable[[str], Entry | None]) -> Ending | None:
    if not effect.last:
        return None
    is_from_git = entry.kind == Kind.AUTO
    from_git = entry.title if is_from_git else ""
    if list(effect.last) == _KEEP_LAST:
        return Ending(from_git=from_git)
    earlier = filter(None, (entry_of(name) for name in effect.last if name != entry.id))
    return Ending(digest_of([*earlier, entry], with_changes=is_from_git), effect.last, from_git)


def _written_by_hand(pending: Pending, entry: Entry) -> Change:
    """Read the file as `end` reads a summary, so that it may have any of the usual headings."""
    from handoff.formats.freeform.summary_reader import parse_summary  # slow to load, and seldom needed

    summary = parse_summary(without_hidden(pending.text))
    closed = [re.sub(_TICK, "", task) for task in entry.items(Section.CLOSED)]
    tasks = TaskChanges(
        added=[markdown.escape(task) for task in summary.next if not is_placeholder(task)],
        closed=closed + [markdown.escape(task) for task in summary.finished],
    )
    state = markdown.escape(summary.state) if summary.state and not is_placeholder(summary.state) else None
    return Change([entry], pending.order, tasks=tasks, state=state, is_by_hand=True)


def written_out(change: Change, earlier: Effect, seen: Handoff) -> str:
    """Return the text of a change's file. `earlier` is what that file did so far, and `seen` the handoff with it."""
    entry = _with_only(_with_only(change.entry, Section.STATE, change.state), Section.GOAL, change.goal)
    standing = set(map(loose_hash, [*seen.states.values(), seen.goal]))

    def is_new(text: str | None, section: Section, was_new: bool) -> bool:
        # What an earlier write to this entry set, and someone has replaced since, must not come back.
        return bool(text) or (text is None and was_new and loose_hash(entry.body(section)) in standing)

    tasks = change.tasks
    still_open = set(map(text_hash, apply(seen._replace(meta=seen.meta | {"format": "1"}), "", [change]).tasks))
    effect = Effect(
        order=earlier.order if earlier.order and not change.is_end else [str(change.order)],
        last=_told(change.ending, list(earlier.last)),
        state=_YES if is_new(change.state, Section.STATE, bool(earlier.state)) else [],
        goal=_YES if is_new(change.goal, Section.GOAL, bool(earlier.goal)) else [],
        replaces=_each_once(*(key for key in earlier.replaces if key not in standing), *change.replaces),
        reopens=_each_once(*(key for key in (*earlier.reopens, *tasks.reopens) if key in still_open)),
        reopened=_each_once(*earlier.reopened, *tasks.reopenings_seen),
        rewords=_each_once(*earlier.rewords, *(old + text_hash(new) for old, new in tasks.reworded.items())),
        first=tasks.first or earlier.first,
        took=_each_once(*earlier.took, *change.logged_texts),
    )
    return render_pending(entry, effect)


def _told(ending: Ending | None, earlier: list[str]) -> list[str]:
    if ending is None:
        return earlier
    return list(ending.told) or earlier or _KEEP_LAST


def _with_only(entry: Entry, section: Section, text: str | None) -> Entry:
    """Return the entry with nothing but this text in a section. Older text is kept below."""
    if not text:
        return entry
    older = entry.body(section).removesuffix(text).strip()
    additions = {section: [text], Section.KEPT: [f"An earlier {section}:", older] if older else []}
    moment = datetime.fromisoformat(entry.date or "")
    return entry.without(section).written(moment, entry.title, entry.byline, entry.metadata, additions)


def _each_once(*words: str) -> list[str]:
    return list(dict.fromkeys(words))
