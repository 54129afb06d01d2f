"""Answers as short plain text, for the commands and the MCP server alike."""

import os
from typing import TYPE_CHECKING

from handoff.api.answers import CheckedFact, lesson_receipt
from handoff.text.strings import clip, count, one_line

if TYPE_CHECKING:
    from handoff.api.end import Ended
    from handoff.api.recall import Lesson, Recalled
    from handoff.api.session import ActiveGuard

_TASKS_ECHOED = 15
_LESSON_BYTES = 800


def joined(separator: str, *parts: str | None) -> str:
    """Join the parts that are there."""
    return separator.join(part for part in parts if part)


def day(date: str | None) -> str:
    return date[:10] if date else "undated"


def day_and_time(date: str | None) -> str:
    return date[:16].replace("T", " ") if date else "undated"


def fact_text(fact: CheckedFact) -> str:
    verdict = f"needs review: {fact.verdict}" if fact.needs_review else fact.verdict
    return f"{clip(fact.cited_text, 600)} [{joined(', ', fact.id, verdict, fact.repo, fact.package)}]"


def guards_text(guards: "list[ActiveGuard]") -> str:
    return "\n".join(
        f"- {guard.label}: {clip(guard.reason, 160)} [{joined(', ', guard.id, guard.package)}]" for guard in guards
    )


def recalled_text(recalled: "Recalled") -> str:
    lines = [f"Fact: {fact_text(fact)}" for fact in recalled.facts]
    for hit in recalled.entries:
        lines.append(f"{day(hit.date)} {clip(hit.title, 160)} [{hit.id}, {place(hit.repo, hit.path, hit.line)}]")
        if hit.excerpt:
            lines.append(f"  {hit.excerpt}")
    for lesson in recalled.beside_the_log:
        lines += [
            joined(" ", (lesson.date or "")[:10], f"From {lesson.origin} [{lesson.id}]"),
            f"  {lesson_text(lesson)}",
        ]
    return "\n".join(lines)


def lesson_text(lesson: "Lesson") -> str:
    label = "[retired] " if lesson.retired else ""
    return label + ("Dead end: " if lesson.kind == "dead_end" else "") + clip(lesson.text, _LESSON_BYTES)


def place(repo: str | None, path: str, line: int) -> str:
    """Return PATH:LINE. Across repositories, that is the whole path."""
    return f"{os.path.normpath(os.path.join(repo, path)) if repo else path}:{line}"


def ended_text(ended: "Ended") -> str:
    if not ended.id:
        return "Nothing to record."
    lines = [f"{'Already recorded as' if ended.repeated else 'Recorded'} {ended.id}: {ended.title}"]
    if ended.reconstructed:
        lines.append(f"Reconstructed earlier unrecorded work as {ended.reconstructed}.")
    lines += [f"Lesson {lesson_receipt(lesson.id, lesson.text)}" for lesson in ended.lessons[:_TASKS_ECHOED]]
    lines += [f"Closed: {_task(task)}" for task in ended.closed]
    lines += [f"Reworded: {_task(task)}" for task in ended.reworded]
    lines += [f"Added: {_task(task)}" for task in ended.added[:_TASKS_ECHOED]]
    if len(ended.added) > _TASKS_ECHOED:
        lines.append(f"…and {count(len(ended.added) - _TASKS_ECHOED, 'more task')}")
    if ended.next and (ended.closed or ended.added):
        lines.append(f"{count(len(ended.next), 'open task')} in all.")
    return "\n".join(lines)


def preview_text(ended: "Ended") -> str:
    """Return what a dry run of `end` would write."""
    return f"{ended.entry}\n{ended.handoff}".strip() or ended_text(ended)


def _task(task: str) -> str:
    return clip(one_line(task), 200)
