"""What a summary does to the list of open tasks."""

import re
from collections.abc import Sequence

from handoff.errors import HandoffError
from handoff.formats.entry import Section
from handoff.formats.handoff_file import key_of
from handoff.formats.summary import Summary
from handoff.formats.write import TaskChanges
from handoff.memory.memory import Memory
from handoff.sessions.session import Session
from handoff.text import markdown
from handoff.text.ids import sameness_key
from handoff.text.strings import clip, count, one_line


def task_changes(memory: Memory, summary: Summary, session: Session | None) -> tuple[TaskChanges, list[str]]:
    """Return what a summary does to the tasks, and remarks."""
    handoff = memory.handoff
    current = {key_of(task): task for task in handoff.tasks}
    shown = {key_of(task): task for task in session.shown} if session else {}
    numbered = session.shown if session and session.shown else handoff.tasks
    closing = {key_of(text) for text in summary.finished}
    remarks = []
    for typed in summary.close:
        key = _task_to_close(typed, numbered, memory)
        closing.add(key)
        if key not in current:
            remarks.append(f'task "{clip(one_line(typed), 80)}" was closed already')
    listed = {key_of(text): markdown.escape(text) for text in summary.next}
    if summary.is_whole_list:
        closing |= shown.keys() - listed.keys()
        own_closures = session.closed_tasks if session else []
        for key in [key for key in listed if key in shown and key not in current and key not in own_closures]:
            remarks.append(f'not reopened, as it was closed since your briefing: "{clip(listed.pop(key), 80)}"')
    added = [task for key, task in listed.items() if key not in current and key not in closing]
    closed = [task for key, task in current.items() if key in closing]
    return TaskChanges(added, closed, list(listed) if summary.is_whole_list and shown else []), remarks


def _task_to_close(typed: str, numbered: Sequence[str], memory: Memory) -> str:
    """Return the key of the task named by number, by its whole text, or by a part that only one task has."""
    handoff = memory.handoff
    known = {*map(key_of, [*numbered, *handoff.tasks, *handoff.ticked]), *handoff.closed}
    if number := re.fullmatch(r"#?([0-9]{1,6})", typed):
        if 1 <= int(number[1]) <= len(numbered):
            return key_of(numbered[int(number[1]) - 1])
        raise HandoffError(
            f"there is no task {typed}: the list has {count(len(numbered), 'task')}",
            "run `handoff status` and close it by its text",
        )
    if key_of(typed) in known:
        return key_of(typed)
    partial = [task for task in handoff.tasks if sameness_key(typed) in sameness_key(task)]
    partial = partial or [task for task in [*numbered, *handoff.ticked] if sameness_key(typed) in sameness_key(task)]
    if len(partial) == 1:
        return key_of(partial[0])
    if not partial and _was_closed(typed, memory):
        return key_of(typed)
    problem = f"{len(partial)} tasks match" if partial else "no task matches"
    raise HandoffError(f'{problem} "{clip(typed, 80)}"', "run `handoff status` and close it by its whole text")


def _was_closed(typed: str, memory: Memory) -> bool:
    closed = (task for entry in memory.log.entries(Section.CLOSED) for task in entry.items(Section.CLOSED))
    return any(sameness_key(typed) in sameness_key(task) for task in closed)
