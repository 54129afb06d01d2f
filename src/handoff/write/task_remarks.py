"""What `end` says about tasks that it has left open, each with the command that closes it.

`end` is the start of that command, which may name a package.
"""

import re
import shlex

from handoff.formats.person import Person
from handoff.formats.task_names import bare_wording, tasks_containing
from handoff.text import markdown
from handoff.text.strings import clip, listing, one_line
from handoff.text.telling import stems_of
from handoff.text.terms import terms

_MOST_KEPT_NAMED = 10
_MOST_DONE_NAMED = 3
_LEAST_SHARE = 0.75  # of a task's words, in a line that reads like it
# No shell gives these a meaning between double quotes.
_PLAIN_WORDS = r"\w[\w ,.:;/()\[\]#+=@'-]{0,100}(?<=\w)(?!\w)"


def on_kept(kept: dict[str, list[Person]], open_tasks: list[str], end: str) -> list[str]:
    """Return remarks on the tasks that a new list left out, and that are not known to be the writer's."""
    remarks = []
    for task, authors in list(kept.items())[:_MOST_KEPT_NAMED]:
        names = listing([clip(author.name, 60) or "another author" for author in authors], 3)
        why = f"{names} added it" if authors else "another author may have added it"
        remarks.append(f"kept {_quoted(task)}, as {why}; to close it: {close_command(task, open_tasks, end)}")
    if len(kept) > _MOST_KEPT_NAMED:
        remarks.append(f"kept {len(kept) - _MOST_KEPT_NAMED:,} more of other authors' tasks; see `handoff status`")
    return remarks


def on_done(done: list[str], tasks: list[str], open_tasks: list[str], end: str) -> list[str]:
    """Return remarks on those of `tasks` that read like one of the `done` lines."""
    if not done or not tasks:
        return []
    stems = stems_of({term for text in (*done, *tasks) for term in terms(text)})

    def stems_in(text: str) -> set[str]:
        return {stems.get(term, term) for term in terms(text)}

    lines = list(map(stems_in, done))

    def reads_like_one(task: str) -> bool:
        if not any(line & stems_in(task) for line in lines):  # mostly so, and the bare wording is slow to work out
            return False
        wordings = (markdown.unescape(bare_wording(task)), task)
        return any(_covers(line, stems_in(wording)) for wording in wordings for line in lines)

    alike = list(filter(reads_like_one, dict.fromkeys(tasks)))
    return [
        f"{_quoted(task)} is still open; if this session did it: {close_command(task, open_tasks, end)}"
        for task in alike[:_MOST_DONE_NAMED]
    ]


def _covers(line: set[str], task: set[str]) -> bool:
    """One word says too little, and another number means another ticket or version."""
    missing = task - line
    has_other_number = any(character.isdigit() for stem in missing for character in stem)
    return len(task) > 1 and len(missing) <= (1 - _LEAST_SHARE) * len(task) and not has_other_number


def _quoted(task: str) -> str:
    return f'"{clip(one_line(markdown.unescape(task)), 80)}"'


def close_command(task: str, open_tasks: list[str], end: str) -> str:
    """Name the task by its words. A number would mean another task once the session or the list has changed."""
    for words in sorted(re.findall(_PLAIN_WORDS, task), key=len, reverse=True):
        is_number = not any(map(str.isalpha, words))
        if not is_number and (words == task or tasks_containing(words, open_tasks) == [task]):
            return f'`{end} --close "{words}"`'
    return markdown.code(f"{end} --close {shlex.quote(one_line(task))}")
