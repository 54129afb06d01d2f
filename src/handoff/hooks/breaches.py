"""Which guards a tool's call would break."""

import os
import re
from contextlib import suppress
from itertools import takewhile

from handoff.errors import HandoffError
from handoff.formats.clauses import Guard
from handoff.formats.guards import breaches_in, command_words, covers
from handoff.hooks import shell
from handoff.hooks.suspicion import has_telltales
from handoff.hooks.wrappers import from_subcommand, places_for_options
from handoff.memory.layout import find_layout, own_files
from handoff.read.guards import LessonGuard, guards_in_force
from handoff.repo import files
from handoff.repo.repo import Repo
from handoff.sessions.events import Edit, Event

_LARGEST_FILE = 16 * files.MEGABYTE


def broken_guards(repo: Repo, event: Event) -> list[LessonGuard]:
    commands = shell.commands_in(event.command)
    is_own = own_files(repo)
    edits = [*event.edits, *shell.edits_of(commands, event.command_folder)]
    named = [(name, edit) for edit in edits if (name := repo.name_of(edit.path)) and not is_own(name)]
    # A call may reach into a package that the session is not in.
    folders = map(repo.name_of, shell.folders_of(commands, event.command_folder))
    places = [*(name for name, _ in named), *filter(None, folders)]
    suspects = guards_in_force(repo, find_layout(repo), lambda trigger: has_telltales(event, trigger), places)

    def is_broken(guard: Guard) -> bool:
        if guard.path:
            return any(covers(guard, name) and _adds(guard, edit, _text_of(repo, name)) for name, edit in named)
        return any(runs(command, guard) for command in commands)

    return [suspect for suspect in suspects if is_broken(suspect.guard)]


def runs(command: shell.Command, guard: Guard) -> bool:
    """Return whether a command starts with a guard's words, or does so behind its variables and wrappers."""
    program, *arguments = command_words(guard)
    return any(
        _has_arguments(words[1:], arguments) or _has_arguments(from_subcommand(words), arguments)
        for words in command.layers
        if _is_same_program(words[0], program)
    )


def _has_arguments(typed: list[str], guarded: list[str]) -> bool:
    """After a subcommand, the guard's options may also stand later, as in `git push origin --force`."""
    subcommand = list(takewhile(lambda word: not word.startswith("-"), guarded))
    options = guarded[len(subcommand) :]
    if not subcommand or not options or typed[: len(subcommand)] != subcommand:
        return typed[: len(guarded)] == guarded
    rest = typed[len(subcommand) :]
    return any(rest[at : at + len(options)] == options for at in places_for_options(rest))


def _is_same_program(typed: str, guarded: str) -> bool:
    """Either may leave out folders that the other names."""
    if "/" in guarded and not set(typed) & set("./\\"):
        return False  # a program on the PATH, and not that script
    shorter, longer = sorted(map(_parts_of_program, (typed, guarded)), key=len)
    return bool(shorter) and longer[-len(shorter) :] == shorter


def _parts_of_program(word: str) -> list[str]:
    if re.match(r"\w+=", word):
        return [word]  # a variable, whose value may be the path of a program
    path = re.sub(r"(?<=\w)(?:\.exe|\.cmd|@[\w.^~-]+)$", "", word).replace("\\", "/")
    return [part for part in os.path.normpath(path).split(os.sep) if part not in ("", ".", "..")]


def _adds(guard: Guard, edit: Edit, current: str) -> bool:
    """Return whether a file would have a guard's text more often after an edit than it has now."""
    if edit.old is None:
        before, after = current, edit.new
    elif edit.old and edit.old in current:
        before, after = current, current.replace(edit.old, edit.new)
    else:
        before, after = edit.old, edit.new
    return breaches_in(guard, after) > breaches_in(guard, before)


def _text_of(repo: Repo, name: str) -> str:
    with suppress(HandoffError, OSError):
        return files.read(repo.root / name, name, _LARGEST_FILE).text
    return ""
