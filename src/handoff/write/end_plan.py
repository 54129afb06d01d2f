"""From a summary and a situation to a change. Nothing here reads or writes anything."""

from typing import NamedTuple

from handoff.formats import fact_line, handoff_file, states
from handoff.formats.applying import apply, reopenings_of
from handoff.formats.change import Change, Ending, TaskChanges
from handoff.formats.entry import Entry, Section
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import loose_hash, text_hash, text_hashes
from handoff.formats.last_session import digest_of
from handoff.formats.metadata import Kind
from handoff.formats.summary import Summary
from handoff.formats.task_names import TaskList
from handoff.sessions.history.wording import changes_lines, title_from_git
from handoff.sessions.session import Session
from handoff.text import markdown
from handoff.text.ids import digest, plain_key
from handoff.text.strings import clip, count, listing, one_line, size
from handoff.write.draft import Draft
from handoff.write.end_entry import additions_for, title_for
from handoff.write.redaction import safe
from handoff.write.situation import Situation

_GOAL_BYTES = 1000


class Plan(NamedTuple):
    change: Change
    closed: list[str]  # the tasks that the entry lists as closed
    open_tasks: list[str]  # after the change
    remarks: list[str]


def plan(summary: Summary, situation: Situation) -> Plan:
    draft, old = situation.draft, situation.handoff
    applied_tasks, logged_tasks = _tasks(summary, situation)
    # The entry will hold a hash of the outcome, so the change is first tried with a blank one.
    blank = Entry(draft.entry.id, draft.now.isoformat(), byline=draft.byline)
    change = Change([blank], draft.order, is_end=True, tasks=applied_tasks)
    if not situation.is_back_dated:
        change = _with_state_and_goal(change._replace(ending=Ending()), summary, situation)
    change = change._replace(logged_texts=_logged_texts(situation))
    outcome = apply(old, situation.handoff_text, [change])
    lost = _about_to_be_lost(change, situation)
    entry = _entry(summary, situation, logged_tasks, lost, summary_key(draft, situation.session, summary, outcome))
    ending = None if situation.is_back_dated else _ending(summary, situation, entry)
    change = change._replace(entries=[entry, *situation.reconstructed], ending=ending)
    return Plan(change, list(logged_tasks.closed), outcome.tasks, _remarks(change, situation, lost))


def summary_key(draft: Draft, session: Session | None, summary: Summary, outcome: Handoff) -> str:
    """Return a hash of who said what, and of the State and tasks that came of it."""
    who = (draft.byline.agent, session.id if session else "")
    return digest(repr((who, summary, [plain_key(text) for text in (outcome.state, *outcome.tasks)])), 6)


def _tasks(summary: Summary, situation: Situation) -> tuple[TaskChanges, TaskChanges]:
    """Return the changes to the list, and those to write in the entry. They differ when the entry's Next is amended."""
    old, tasks = situation.handoff, situation.tasks
    listed = TaskList(map(markdown.escape, summary.next))
    listed_again = [task for task in situation.withdrawn if listed.find(task)]
    taken_back = [task for task in situation.withdrawn if not listed.find(task)]
    logged = tasks._replace(added=[*listed_again, *tasks.added], closed=[*old.ticked, *tasks.closed])
    closed = [*logged.closed, *taken_back]
    seen_closed = {*old.closed, *(key for task in closed for key in text_hashes(task))}
    reopens = [text_hash(task) for task in tasks.added if not seen_closed.isdisjoint(text_hashes(task))]
    return tasks._replace(closed=closed, reopens=reopens, reopenings_seen=reopenings_of(old, closed)), logged


def _with_state_and_goal(change: Change, summary: Summary, situation: Situation) -> Change:
    old = situation.handoff
    state = None if summary.state is None else markdown.escape(summary.state)
    goal = None if summary.goal is None else markdown.escape(summary.goal)
    if not old.is_ours:
        # From a hand-written file, a part is carried over only if it leaves room for the rest.
        tasks = [task for task in (*old.tasks, *change.tasks.added) if task not in change.tasks.closed]
        room = situation.handoff_bytes * 2 // 3 - sum(map(size, tasks))
        if state is None:
            state = _carried(old.state, room, change.entry)
        return change._replace(state=state, goal=goal or _carried(old.goal, _GOAL_BYTES, change.entry))
    replaces = [] if state is None else _states_seen(situation)
    if goal is not None:
        replaces.append(loose_hash(old.goal))
    return change._replace(state=state, goal=goal, replaces=replaces)


def _carried(text: str, most_bytes: int, entry: Entry) -> str:
    if text and size(text) > most_bytes:
        return f"See `handoff show {entry.id}`."
    return markdown.escape(text)


def _states_seen(situation: Situation) -> list[str]:
    """Return the hashes of the States that a new one replaces. One that another session wrote meanwhile stays."""
    old = situation.handoff
    keys = list(map(loose_hash, old.states.values()))
    seen = situation.session.states_seen if situation.session else None
    if _is_passing_through(situation) and old.is_ours:
        # It must not undo the word of those who work in this memory.
        byline = situation.draft.byline
        own = (text for label, text in old.states.items() if states.is_by(label, byline.author or byline.agent))
        return list(map(loose_hash, own))
    if seen is None or old.is_edited("state"):
        return keys
    return [key for key in keys if key in seen]


def _is_passing_through(situation: Situation) -> bool:
    return situation.worked_elsewhere or bool(situation.session and situation.session.was_only_briefed_elsewhere)


def _logged_texts(situation: Situation) -> list[str]:
    """Return the hashes of the hand-written texts that go from the handoff into the entry."""
    old = situation.handoff
    if not old.is_ours:
        return [loose_hash(situation.handoff_text)]
    texts = [*old.other, *old.ticked, *old.kept_by_hand]
    if old.is_edited("last") and not situation.is_back_dated:
        texts.append(old.last)
    return list(map(loose_hash, texts))


def _about_to_be_lost(change: Change, situation: Situation) -> str:
    """Return the hand-written text that the rewrite does not carry over for certain."""
    old = situation.handoff
    if not old.is_ours:
        return situation.handoff_text
    parts = (
        ("goal", handoff_file.GOAL, old.goal, change.goal),
        ("last", handoff_file.LAST, old.last, "" if change.ending else None),
        ("state", handoff_file.STATE, old.state, change.state),
    )
    replaced = [
        f"## {heading}\n{text}" for part, heading, text, new in parts if old.is_edited(part) and new not in (None, text)
    ]
    return "\n\n".join([*old.other, *replaced])


def _entry(summary: Summary, situation: Situation, tasks: TaskChanges, lost: str, key: str) -> Entry:
    draft, work = situation.draft, situation.work
    title = title_for(draft.entry, summary, work.own or work.earlier, tasks.closed)
    additions = additions_for(draft.entry, summary, title, tasks) | {
        Section.LEARNED: list(map(fact_line.render_line, situation.learned)),
        Section.KEPT: [markdown.verbatim(safe(lost))] if lost.strip() else [],
        Section.CHANGES: changes_lines(work.own, draft.entry.body(Section.CHANGES)),
    }
    kind = Kind.AUTO if summary.auto and not summary.tells_of_work else Kind.END
    return draft.written(title, draft.metadata(kind).with_work(situation.recorded_work, key), additions)


def _ending(summary: Summary, situation: Situation, entry: Entry) -> Ending:
    """A write that only keeps the books leaves the old Last session, and adds what git alone knows."""
    before, old = situation.draft.entry, situation.handoff
    has_more_done = entry.items(Section.DONE) != before.items(Section.DONE)
    tells_of_work = summary.tells_of_work or summary.amend or has_more_done or before.kind == Kind.NOTE
    if tells_of_work or not old.is_ours or not old.last:
        entries = [*situation.draft.earlier, entry]
        return Ending(safe(digest_of(entries, with_changes=not tells_of_work)), [told.id for told in entries])
    work = situation.work.own or situation.work.earlier
    return Ending(from_git=title_from_git(work) if work else "")


def _remarks(change: Change, situation: Situation, lost: str) -> list[str]:
    old, name = situation.handoff, situation.handoff_name
    remarks = list(situation.remarks)
    if situation.is_back_dated:
        remarks.append(f"{name} is newer than this entry, so only its tasks were changed")
    if lost.strip():
        remarks.append(f"hand-written text from {name} is kept in the log: `handoff show {change.entry.id}`")
    if lost.strip() and not old.is_ours:
        remarks.append(_tasks_carried_over([task for task in old.tasks if task not in change.tasks.closed]))
    if change.goal == "" and old.goal and old.is_ours:
        remarks.append(f'the empty --goal has cleared the Goal, which was "{clip(one_line(old.goal), 300)}"')
    if change.state is not None and old.is_ours and len(_states_seen(situation)) < len(old.states):
        when = "in this memory" if _is_passing_through(situation) else "since your briefing"
        remarks.append(f"another session has written a State {when}; it stays beside yours")
    return remarks


def _tasks_carried_over(tasks: list[str]) -> str:
    if not tasks:
        return "no open task was found in it; add any with --next"
    quoted = [f'"{clip(one_line(task), 60)}"' for task in tasks]
    return f"{count(len(tasks), 'task')} carried over from it: {listing(quoted, 15)}"
