"""What a summary does to the list of open tasks."""

import re
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.handoff_file import Handoff, key_of
from handoff.documents.summary import Summary
from handoff.documents.text import clip, count, one_line, sameness_key
from handoff.errors import HandoffError
from handoff.session.sessions import Session


class TaskChanges(NamedTuple):
    open: list[str]
    added: list[str]
    closed: list[str]
    remarks: list[str]


def apply_tasks(handoff: Handoff, summary: Summary, session: Session | None, log: bytes) -> TaskChanges:
    current = {key_of(task): task for task in handoff.tasks}
    shown = {key_of(task): task for task in session.shown} if session else {}
    numbered = session.shown if session and session.shown else handoff.tasks
    closing = {key_of(text) for text in summary.finished}
    remarks = []
    for typed in summary.close:
        key = _task_to_close(typed, numbered, handoff, log)
        closing.add(key)
        if key not in current:
            remarks.append(f'task "{clip(one_line(typed), 80)}" was closed already')
    listed = {key_of(text): markdown.escape(text) for text in summary.next}
    if summary.is_whole_list:
        closing |= shown.keys() - listed.keys()
        own_closures = session.closed_tasks if session else []
        for key in [key for key in listed if key in shown and key not in current and key not in own_closures]:
            remarks.append(f'not reopened, as it was closed since your briefing: "{clip(listed.pop(key), 80)}"')
    ordered = listed | current if summary.is_whole_list and shown else current | listed
    still_open = [current.get(key, task) for key, task in ordered.items() if key not in closing]
    added = [task for key, task in listed.items() if key not in current and key not in closing]
    closed = [task for key, task in current.items() if key in closing]
    return TaskChanges(still_open, added, handoff.ticked + closed, remarks)


def _task_to_close(typed: str, numbered: list[str], handoff: Handoff, log: bytes) -> str:
    """By number, by its whole text, or by a part of it that only one task has."""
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
    if not partial and _was_closed(typed, log):
        return key_of(typed)
    problem = f"{len(partial)} tasks match" if partial else "no task matches"
    raise HandoffError(f'{problem} "{clip(typed, 80)}"', "run `handoff status` and close it by its whole text")


def _was_closed(typed: str, log: bytes) -> bool:
    sections = re.finditer(rb"\n### Closed\r?\n((?:[- ][^\n]*\n?)+)", log)
    return any(sameness_key(typed) in sameness_key(found[1].decode(errors="ignore")) for found in sections)
