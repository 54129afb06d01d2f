"""What a guard means: whether it can be meant at all, and which words, places and lines it is about."""

import posixpath
import re

from handoff.formats.clauses import Guard, clauses_of
from handoff.formats.fact_line import is_about_earlier_line
from handoff.formats.item import FACT, REVERTED, Item
from handoff.text.shell_syntax import simple_commands
from handoff.text.strings import as_whole_words

ALLOW_MARK = "handoff: allow"
_SHORTEST_TEXT = 3
# No work gets done without these. Others, such as `pip` or `yarn`, a project may well rule out as a whole.
_EVERYDAY_PROGRAMS = (
    "git gh handoff sh bash zsh pwsh env cd ls cat echo grep rg sed awk find head tail cp mv rm mkdir test "
    "python python3 node cargo go make docker kubectl"
)


def guards_of(item: Item) -> list[Guard]:
    """Return the guards that an item sets up, unless it is retired."""
    # A line that confirms a fact repeats only its start, which may end between a guard and its place.
    if not item.may_be_a_lesson or (item.kind == FACT and is_about_earlier_line(item.text)):
        return []
    guards = [] if item.text.startswith(REVERTED) else clauses_of(item.text).guards
    return [guard for guard in guards if not fault_of(guard)]


def fault_of(guard: Guard) -> str:
    """Return why a guard refuses nothing, and what to write instead. Nothing if it is sound."""
    return _fault_of_text(guard) if guard.path else _fault_of_command(guard)


def _fault_of_text(guard: Guard) -> str:
    place = place_of(guard)
    if len(guard.text) < _SHORTEST_TEXT:
        return f"is too broad; give at least {_SHORTEST_TEXT} characters"
    if "*" in place or "?" in place:
        return "has a pattern for its place; name one file or folder, or `.` for all"
    if place.startswith(("/", "~")) or place[1:3] == ":/" or place.split("/")[0] == "..":
        return "has a place that leads outside; give a path from the folder of its log"
    return ""


def _fault_of_command(guard: Guard) -> str:
    words = command_words(guard)
    if not words or words[0].startswith("-") or words[0].endswith("/"):
        return "is not one plain command; give a program and its first words, or for text in files add `in PATH`"
    if ".*" in guard.text.replace(" .*", "") or guard.text.startswith(("^", "*")):
        return "looks like a pattern; give the exact words"
    if len(words) == 1 and words[0] in _EVERYDAY_PROGRAMS.split():
        return "is too broad; add the words that make the command a mistake"
    return ""


def command_words(guard: Guard) -> list[str]:
    """Return the words of a guard's command, or none if it is not one simple command."""
    commands = simple_commands(guard.text)
    return commands[0].words if len(commands) == 1 and not commands[0].redirected else []


def telltales_of(guard: Guard) -> list[str]:
    """Return texts that every call which breaks a guard holds."""
    if guard.path:
        return [guard.text]
    program, *arguments = command_words(guard)
    return " ".join([posixpath.basename(program.replace("\\", "/")), *arguments]).split()


def place_of(guard: Guard) -> str:
    return posixpath.normpath(guard.path.replace("\\", "/"))


def covers(guard: Guard, path: str) -> bool:
    """Return whether a file is in a guard's place."""
    return bool(guard.path) and (place_of(guard) == "." or f"{path}/".startswith(f"{place_of(guard)}/"))


def breaches_in(guard: Guard, text: str) -> int:
    """Return how often a text has a guard's own as whole words, outside the lines that are marked as allowed."""
    lines = (line for line in text.split("\n") if guard.text in line and ALLOW_MARK not in line)
    return sum(len(re.findall(as_whole_words(guard.text), line)) for line in lines)
