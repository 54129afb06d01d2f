"""What a summary does to the list of open tasks. A guess may add a task, but never closes one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.change import TaskChanges
from handoff.formats.entry import Section
from handoff.formats.freeform.list_items import items_in_our_format
from handoff.formats.handoff_file import Handoff
from handoff.formats.hashes import text_hash, text_hashes
from handoff.formats.person import Person
from handoff.formats.summary import Summary
from handoff.formats.task_names import TaskList, task_key, tasks_containing, without_age, words_of
from handoff.memory.memory import Memory
from handoff.repo.packages import package_label
from handoff.sessions.session import Session
from handoff.text import markdown
from handoff.text.strings import clip, count, one_line
from handoff.write import task_remarks
from handoff.write.task_owners import Owners

_MOST_CLOSED_BY_OMISSION = 5
_BY_TEXT = '"its text"'
TASK_NUMBERS = r"(?:#?[0-9]{1,6}[, ]*+)+"

# Each text of a summary's Next, with the open task that it repeats, if any.
Listed = dict[str, str | None]


class TaskPlan(NamedTuple):
    changes: TaskChanges
    remarks: list[str]


def plan_tasks(memory: Memory, summary: Summary, session: Session | None, worked_elsewhere: bool) -> TaskPlan:
    """Work out which tasks a summary adds, closes, rewords and moves to the top."""
    handoff = memory.handoff
    current = TaskList(handoff.tasks)
    numbered = list(session.shown.tasks) if session else []
    shown = list(filter(None, numbered))

    named, remarks = _named_by_close(summary.close, numbered or handoff.tasks, memory)
    listed = _listed(_ungrouped(summary.next, current), current, summary.is_whole_list)
    for text in _closed_meanwhile(listed, session, current):
        del listed[text]
        remarks.append(f'not reopened, as it was closed since your briefing: "{clip(text, 80)}"')
    repeated = {task for task in listed.values() if task}
    closing = _closed_outright(summary, named, repeated, current)

    # Sentences under Next are only taken for the new list if they repeat a task.
    is_new_list = summary.is_whole_list and (bool(repeated) or not summary.is_prose_list)
    kept: dict[str, list[Person]] = {}
    if is_new_list:
        left_out = _left_out(summary, shown or handoff.tasks, current, settled=repeated | closing)
        omission = _omission(memory, left_out, session if shown else None, worked_elsewhere)
        closing.update(omission.closed)
        remarks += omission.remarks
        kept = omission.kept

    changes = _changes(handoff.tasks, listed, closing, sets_order=is_new_list and bool(shown))
    return TaskPlan(changes, remarks + _on_tasks_left_open(memory, summary, changes, kept, repeated))


def without_ages(summary: Summary, handoff: Handoff, session: Session | None) -> Summary:
    """Take off the ages that were copied from the briefing with their tasks."""
    tasks = TaskList([*handoff.tasks, *filter(None, session.shown.tasks if session else ())])

    def plain(text: str) -> str:
        bare = without_age(text)
        return bare if bare != text and _has_task(bare, tasks) else text

    return summary._replace(
        next=tuple(map(plain, summary.next)),
        close=tuple(map(plain, summary.close)),
        finished=tuple(map(plain, summary.finished)),
    )


def _has_task(text: str, tasks: TaskList) -> bool:
    return any(map(tasks.find, _ungrouped([text], tasks))) or bool(tasks.with_other_remark(text))


class _Omission(NamedTuple):
    closed: list[str]
    kept: dict[str, list[Person]]  # with the others who added each, as far as the log tells
    remarks: list[str]


def _omission(memory: Memory, left_out: list[str], briefed: Session | None, worked_elsewhere: bool) -> _Omission:
    """Work out what becomes of the tasks that a new list leaves out. Only the writer's own can be closed so."""
    if not left_out:
        return _Omission([], {}, [])
    if briefed is None:
        return _Omission([], {}, [_only_added(memory, "this session had no briefing", left_out)])
    if worked_elsewhere:
        return _Omission([], {}, [_only_added(memory, "this session's work is in another memory", left_out)])
    owners = Owners(memory)
    kept = {task: others for task in left_out if (others := owners.logged_others(task))}
    rest = [task for task in left_out if task not in kept]
    if len(rest) > _MOST_CLOSED_BY_OMISSION:
        # A session without an id ends here, and its numbers with it.
        which = _numbers_of(rest, briefed, memory.handoff) if briefed.id else _BY_TEXT
        why = f"it would close more than {_MOST_CLOSED_BY_OMISSION}"
        return _Omission([], kept, [_only_added(memory, why, rest, which)])
    closed = list(filter(owners.is_mine, rest))
    return _Omission(closed, kept | {task: [] for task in rest if task not in closed}, [])


def _numbers_of(tasks: list[str], session: Session, handoff: Handoff) -> str:
    current = TaskList(handoff.tasks)
    numbers = [number for number, task in enumerate(session.shown.tasks, 1) if task and current.find(task) in tasks]
    return ",".join(map(str, numbers))


def _only_added(memory: Memory, why: str, left_out: list[str], which: str = _BY_TEXT) -> str:
    tasks, end = count(len(left_out), "task"), memory.command("end")
    return f"Next only added, as {why}; to close the {tasks} that it left out: `{end} --close {which}`"


def _on_tasks_left_open(
    memory: Memory, summary: Summary, changes: TaskChanges, kept: dict[str, list[Person]], repeated: set[str]
) -> list[str]:
    staying = [task for task in memory.handoff.tasks if task not in changes.closed]
    after = [*staying, *changes.added, *changes.reworded.values()]
    unmentioned = [task for task in staying if task not in repeated and task not in kept]
    done = [text for text in (summary.title, *summary.done) if text]
    end = memory.command("end")
    return task_remarks.on_kept(kept, after, end) + task_remarks.on_done(done, unmentioned, after, end)


def _named_by_close(closes: Iterable[str], numbered: list[str], memory: Memory) -> tuple[set[str], list[str]]:
    """Return the open tasks that `--close` names, and a remark for each that was closed already."""
    current = TaskList(memory.handoff.tasks)
    named = set()
    remarks = []
    for value in closes:
        for typed in _numbers_or_text(value):
            wording = _task_to_close(typed, numbered, memory)
            task = _as_it_is_now(wording, current, memory.handoff) if wording else None
            if task:
                named.add(task)
            else:
                remarks.append(f'task "{clip(one_line(typed), 80)}" was closed already')
    return named, remarks


def _closed_outright(summary: Summary, named: set[str], repeated: set[str], current: TaskList) -> set[str]:
    """Return the tasks that `--close` or a ticked box closes."""
    ticked = {task for text in summary.finished if (task := current.find(text))}
    # A list may repeat a task from habit, but `--close 1 --next` with its text opens it again.
    if summary.is_whole_list:
        return named | (ticked - repeated)
    return (named | ticked) - repeated


def _changes(tasks: list[str], listed: Listed, closing: set[str], sets_order: bool) -> TaskChanges:
    added = []
    reworded = {}
    order = []
    for text, task in listed.items():
        if task is None:
            added.append(text)
            order.append(text)
        elif task not in closing and _says_more(text, task):
            reworded[text_hash(task)] = text
            order.append(text)
        else:
            order.append(task)
    closed = [task for task in tasks if task in closing]
    return TaskChanges(
        added=added, closed=closed, reworded=reworded, first=list(map(text_hash, order)) if sets_order else []
    )


def _as_it_is_now(wording: str, current: TaskList, handoff: Handoff) -> str | None:
    """Return the open task that an earlier wording has become, or None if it has been closed."""
    if same := current.same(wording):
        return same
    if text_hash(wording) in handoff.closed or wording in handoff.ticked:
        return None
    return current.find(wording)


def _numbers_or_text(typed: str) -> list[str]:
    return re.findall(r"\d+", typed) if re.fullmatch(TASK_NUMBERS, typed) else [typed]


def _ungrouped(texts: Iterable[str], current: TaskList) -> list[str]:
    """Return the tasks. A bullet that is no task itself, but has one below it, only heads a group."""
    tasks = []
    for text in texts:
        name, _, rest = text.partition("\n")
        members = [item.text for item in items_in_our_format(rest)] if markdown.starts_with_item(rest) else []
        if current.find(name) or not any(map(current.find, members)):
            tasks.append(text)
            continue
        for member in members:
            tasks.append(member if current.find(member) else f"{name.rstrip(':')}: {member}")
    return tasks


def _listed(texts: Iterable[str], current: TaskList, is_whole_list: bool) -> Listed:
    """Pair each text with the open task that it repeats, the surest matches first. No two repeat the same one."""
    distinct: dict[str, str] = {}
    for text in texts:
        distinct.setdefault(task_key(text), markdown.escape(text))
    listed: Listed = dict.fromkeys(distinct.values())
    finders = [current.same, current.find]
    if is_whole_list:
        # A task that comes back with another remark would otherwise be closed and added again.
        finders.append(current.with_other_remark)
    taken = set()
    for find in finders:
        for text in _new_texts(listed):
            if (task := find(text)) and task not in taken:
                listed[text] = task
                taken.add(task)
    return listed


def _new_texts(listed: Listed) -> list[str]:
    return [text for text, task in listed.items() if task is None]


def _says_more(text: str, task: str) -> bool:
    return not set(words_of(text)) <= set(words_of(task))


def _closed_meanwhile(listed: Listed, session: Session | None, current: TaskList) -> list[str]:
    """Return the texts that repeat a task which this session was shown, and which someone else has closed since."""
    if session is None:
        return []
    gone = TaskList(
        task
        for task in session.shown.tasks
        if task and not current.find(task) and text_hash(task) not in session.written.closed_tasks
    )
    return [text for text in _new_texts(listed) if gone.find(text)]


def _left_out(summary: Summary, shown: list[str], current: TaskList, settled: set[str]) -> list[str]:
    """Return the open tasks that were shown, and that a new list does not so much as mention."""
    other_texts = [text for text in summary.next if current.same(text) is None]
    said = " ".join(words_of(" ".join([*other_texts, *summary.notes])))
    left_out = []
    for task in dict.fromkeys(map(current.same, shown)):
        if task is None or task in settled:
            continue
        words = words_of(task.partition("\n")[0])
        is_mentioned = len(words) > 1 and f" {' '.join(words)} " in f" {said} "
        if not is_mentioned:
            left_out.append(task)
    return left_out


def _with_number(number: int, numbered: list[str], memory: Memory) -> str:
    hint = f"run `{memory.command('status')}` and close it by its text"
    if not 1 <= number <= len(numbered):
        raise HandoffError(f"there is no task {number}: the list has {count(len(numbered), 'task')}", hint)
    if not numbered[number - 1]:
        raise HandoffError(f"task {number} was left out of this session's briefing", hint)
    return numbered[number - 1]


def _task_to_close(typed: str, numbered: list[str], memory: Memory) -> str | None:
    """Return the task named by number, by its whole text, or by a part that only one task has. None if it is closed."""
    handoff = memory.handoff
    if re.fullmatch(r"[0-9]{1,6}", typed):
        return _with_number(int(typed), numbered, memory)
    numbered = list(filter(None, numbered))
    if task := TaskList([*numbered, *handoff.ticked, *handoff.tasks]).same(typed):
        return task
    if not set(text_hashes(typed)).isdisjoint(handoff.closed):
        return None
    partial = tasks_containing(typed, handoff.tasks) or tasks_containing(typed, [*numbered, *handoff.ticked])
    if len(partial) == 1:
        return partial[0]
    hint = f"run `{memory.command('status')}` and close it by its whole text"
    if partial:
        raise HandoffError(f'{len(partial)} tasks match "{clip(typed, 80)}"', hint)
    closed = (task for entry in memory.log.entries(Section.CLOSED) for task in entry.items(Section.CLOSED))
    if tasks_containing(typed, closed):
        return None
    if task := TaskList(handoff.tasks).find(typed):
        return task
    raise HandoffError(f'no task matches "{clip(typed, 80)}"', _where_it_is_open(typed, memory) or hint)


def _where_it_is_open(typed: str, memory: Memory) -> str:
    """Return how to close a task that another memory has, or nothing if none does."""
    others = (package for package in memory.every_package if package != memory.package)
    for other, tasks in memory.read_each(others, lambda each: (each, each.handoff.tasks)):
        if found := tasks_containing(typed, tasks):
            command = task_remarks.close_command(found[0], tasks, other.command("end"))
            return f"{package_label(other.package)} has one, which {command} closes"
    return ""
