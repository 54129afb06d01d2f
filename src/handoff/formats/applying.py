"""The only code that sets a handoff's tasks, State and Goal.

The result depends on which changes there are, and not on the order in which their branches were merged, nor on when
some of them were collected.
"""

from collections.abc import Sequence

from handoff.formats import states
from handoff.formats.change import Change, Ending
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import (
    HASH_LENGTH,
    loose_hash,
    parse_times,
    render_rewordings,
    render_times,
    text_hash,
    text_hashes,
)
from handoff.formats.item import HAND_WRITTEN
from handoff.formats.last_session import with_work_from_git
from handoff.formats.task_names import TaskList, task_key
from handoff.text import markdown
from handoff.text.dates import timestamp_of

_MOST_OVERTAKEN = 8
_BY_HAND = "hand"  # stands for an entry's id where a person has reopened a task


def apply(stored: Handoff, text: str, changes: list[Change]) -> Handoff:
    """Return a handoff with changes, oldest first, applied. `text` is that of its file."""
    logged_texts = {key for change in changes for key in change.logged_texts}
    stored_at = int(timestamp_of(stored.meta.get("updated")))
    endings = [change for change in changes if change.ending and change.order >= stored_at]
    if not stored.is_ours:
        if not endings:
            return stored
        stored = _adopted(stored, text, logged_texts)
    new = _with_tasks(_without(stored, logged_texts), changes)
    new = _with_last_session(new, endings, logged_texts)
    since = parse_times(stored.meta.get("since", ""))
    new = _with_goal(_with_states(new, stored, changes, since), changes, since, stored_at)
    times = _times_set(changes, since)
    standing = map(loose_hash, [new.goal, *new.states.values()])
    return new._replace(meta=new.meta | {"since": render_times({key: times[key] for key in standing if key in times})})


def latest_order(handoff: Handoff) -> int:
    """Return the order of the newest change that a handoff has, as far as it tells."""
    updated = int(timestamp_of(handoff.meta.get("updated")))
    return max([updated, *parse_times(handoff.meta.get("since", "")).values()])


def _times_set(changes: list[Change], since: dict[str, int]) -> dict[str, int]:
    """Return the order of the change that last set each State or Goal, by its hash."""
    times = dict(since)
    for change in changes:
        for key in map(loose_hash, filter(None, (change.state, change.goal))):
            times[key] = max(change.order, times.get(key, 0))
    return times


def _adopted(handoff: Handoff, text: str, logged_texts: set[str]) -> Handoff:
    """Start over from a hand-written file. An `end` has logged it, unless it was edited since."""
    untaken = [markdown.verbatim(text)] if text.strip() and loose_hash(text) not in logged_texts else []
    return handoff._replace(meta={"format": "1"}, last="", state="", goal="", keep=[], other=untaken)


def _without(handoff: Handoff, logged_texts: set[str]) -> Handoff:
    """Return a handoff without the hand-written texts that have gone into the log."""
    by_hand = handoff.kept_by_hand
    return handoff._replace(
        keep=[line for line in handoff.keep if line not in by_hand or loose_hash(line) not in logged_texts],
        other=[text for text in handoff.other if loose_hash(text) not in logged_texts],
        ticked=[task for task in handoff.ticked if loose_hash(task) not in logged_texts],
    )


def _with_last_session(handoff: Handoff, endings: list[Change], logged_texts: set[str]) -> Handoff:
    if not endings:
        return handoff
    is_edited = handoff.is_edited("last") and loose_hash(handoff.last) not in logged_texts
    last = handoff.last
    for change in endings:
        ending = change.ending or Ending()
        if ending.last is not None and not is_edited:
            last = ending.last
        elif ending.from_git:
            last = with_work_from_git(last, ending.from_git, change.entry.id)
    newest = endings[-1].entry
    meta = handoff.meta | newest.byline._asdict() | {"format": "1", "entry": newest.id, "updated": newest.date or ""}
    return handoff._replace(meta=meta, problem="").with_text("last", last, is_edited)


def _with_states(handoff: Handoff, stored: Handoff, changes: list[Change], since: dict[str, int]) -> Handoff:
    """A State replaces those that its session could see. Others stay beside it, the newest first."""
    texts = stored.states
    # States that were replaced before they arrived, as after a cherry-pick, each with the order of that change.
    overtaken = parse_times(stored.meta.get("overtaken", ""))
    for change in changes:
        if change.state is None:
            continue
        standing = {*map(loose_hash, texts.values()), loose_hash(stored.goal)}
        if change.state:
            overtaken |= {key: change.order for key in change.replaces if key not in standing}
        texts = _all_but(texts, change.replaces)
        if change.state and change.order >= overtaken.get(loose_hash(change.state), 0):
            others = _all_but(texts, [loose_hash(change.state)])
            texts = {_free_label(change, others): change.state} | others
    is_edited = stored.is_edited("state") and any(text in stored.states.values() for text in texts.values())
    newest = dict(list(overtaken.items())[-_MOST_OVERTAKEN:])
    new = handoff.with_states(_newest_first(texts, _times_set(changes, since)), is_edited)
    new = new._replace(meta=new.meta | {"overtaken": render_times(newest)})
    return new._replace(state=stored.state) if texts == stored.states else new


def _newest_first(texts: dict[str, str], times: dict[str, int]) -> dict[str, str]:
    return dict(sorted(texts.items(), key=lambda pair: (-times.get(loose_hash(pair[1]), 0), pair[0])))


def _all_but(texts: dict[str, str], hashes: Sequence[str]) -> dict[str, str]:
    return {label: text for label, text in texts.items() if loose_hash(text) not in hashes}


def _free_label(change: Change, taken: dict[str, str]) -> str:
    entry = change.entry
    label = states.label_of(entry.byline.branch, entry.byline.author or entry.byline.agent)
    if entry.kind == HAND_WRITTEN:
        label = states.BY_HAND
    details = filter(None, [(entry.date or "")[11:16], entry.id])
    options = [label, *(f"{label[:-1]}, {detail})" for detail in details)]
    return next((option for option in options if option not in taken), options[-1])


def _with_goal(handoff: Handoff, changes: list[Change], since: dict[str, int], stored_at: int) -> Handoff:
    """The newest Goal holds, but only a session that saw it replaces one that was written by hand."""
    set_at = since.get(loose_hash(handoff.goal), stored_at)
    for change in changes:
        if change.goal is None:
            continue
        key = loose_hash(handoff.goal)
        is_newest = not handoff.goal or (not handoff.is_edited("goal") and change.order >= set_at)
        if (handoff.goal and key in change.replaces) or (change.goal and is_newest):
            handoff, set_at = handoff.with_text("goal", change.goal), change.order
    return handoff


def _with_tasks(handoff: Handoff, changes: list[Change]) -> Handoff:
    tasks = _Tasks(handoff)
    tasks.keep_those_added_by_hand(changes)
    for change in changes:
        tasks.apply(change)
    ticked = TaskList(handoff.ticked)
    new = handoff.with_tasks([task for task in tasks.open if not ticked.same(task)], tasks.added, [])
    keys = {key for task in new.tasks for key in text_hashes(task)}
    # All the closed ones stay until the handoff is stored.
    hashes = {
        "closed": " ".join(key for key in reversed(tasks.closed) if key not in keys),
        "reopened": " ".join(word for word in tasks.reopened if _task_of(word) in keys),
        "reworded": render_rewordings({old: now for old, now in tasks.reworded.items() if now in keys}),
    }
    return new._replace(meta=new.meta | hashes)


def reopenings_of(handoff: Handoff, tasks: list[str]) -> list[str]:
    """Return what a change has to have seen in order to close these tasks."""
    keys = set(map(text_hash, tasks))
    return [word for word in handoff.meta.get("reopened", "").split() if _task_of(word) in keys]


def _task_of(reopening: str) -> str:
    """Return the task's hash from a reopening, which is that hash and the id of an entry."""
    return reopening[:HASH_LENGTH]


class _Tasks:
    """The open tasks. One that is closed on any branch stays closed, unless a session that saw this adds it again."""

    def __init__(self, handoff: Handoff) -> None:
        self.open = list(handoff.tasks)
        self.added = handoff.added
        self.closed = dict.fromkeys(reversed(handoff.closed))  # hashes, oldest first
        self.reopened = handoff.meta.get("reopened", "").split()
        self.reworded = handoff.reworded

    def keep_those_added_by_hand(self, changes: list[Change]) -> None:
        """Shield a task that is in the file although a change found it missing: someone has typed it in since."""
        in_file = {text_hash(task) for task in self.open} - self.added.keys()
        for change in changes:
            for key in map(text_hash, change.tasks.added):
                is_typed_in = key in in_file and key not in change.tasks.reopens and not change.is_by_hand
                if is_typed_in and key + _BY_HAND not in self.reopened:
                    self.reopened.append(key + _BY_HAND)

    def apply(self, change: Change) -> None:
        tasks = change.tasks
        # Two tasks of one change are two, however alike: its plan has told them apart.
        known = set(filter(self._find, tasks.added))
        for task in tasks.added:
            self._add(task, change, is_known=task in known)
        for key, wording in tasks.reworded.items():
            self._reword(key, wording)
        reopened = {task_key(task) for task in tasks.added if text_hash(task) in tasks.reopens}
        for task in tasks.closed:
            if task_key(task) not in reopened:
                self._close(task, change)
        places = {key: place for place, key in enumerate(tasks.first)}
        self.open.sort(key=lambda task: places.get(text_hash(task), len(places)))

    def _find(self, task: str) -> str | None:
        """Return the open task that this is, or that it was reworded to."""
        return TaskList(self.open).same(task) or self._with_hash(text_hash(task))

    def _with_hash(self, key: str) -> str | None:
        return next((task for task in self.open if {key, self.reworded.get(key)} & set(text_hashes(task))), None)

    def _add(self, task: str, change: Change, is_known: bool) -> None:
        key = text_hash(task)
        is_closed = not self.closed.keys().isdisjoint(text_hashes(task))
        if key in change.tasks.reopens or (is_closed and change.is_by_hand):
            self.reopened.append(key + change.entry.id)
            self.closed = {other: None for other in self.closed if other not in text_hashes(task)}
        elif is_closed:
            return
        if not is_known and task not in self.open:
            self.open.append(task)
            self.added[key] = int(timestamp_of(change.entry.date))

    def _reword(self, key: str, wording: str) -> None:
        if task := self._with_hash(key):
            self.open[self.open.index(task)] = wording
            self.open = list(dict.fromkeys(self.open))
            earlier = [old for old, now in self.reworded.items() if now == text_hash(task)]
            self.reworded |= dict.fromkeys([*earlier, text_hash(task)], text_hash(wording))

    def _close(self, closed: str, change: Change) -> None:
        task = self._find(closed)
        reopenings = [word for word in self.reopened if _task_of(word) == text_hash(task or closed)]
        if task and not change.is_by_hand and not set(reopenings) <= set(change.tasks.reopenings_seen):
            return
        self.open = [other for other in self.open if other != task]
        self.reopened = [word for word in self.reopened if word not in reopenings]
        for key in (*text_hashes(closed), *text_hashes(task or closed)):
            self.closed.pop(key, None)
            self.closed[key] = None
