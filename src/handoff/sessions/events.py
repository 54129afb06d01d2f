"""What an agent's hooks tell us, in words that are the same for every agent."""

from collections.abc import Sequence
from typing import NamedTuple

START, PROMPT, STOP, ANSWER, EXIT = "start", "prompt", "stop", "answer", "exit"
BEFORE = "before"  # a command or an edit, which can still be refused
FILE = "file"  # after any tool that we follow, also the shell
FAILURE = "failure"  # after a command that failed, in an agent that has an event of its own for that
SUBAGENT = "subagent"  # before one starts, in an agent whose other events do not say that they are a subagent's
FINISH = "finish"  # a subagent has, in an agent whose stop event is only the parent's
PROBE_SESSION = "handoff-doctor"
# How our replies start. Some agents hand one back as if the user had typed it, and this is how it is known again.
REPLY_PREFIX = "[handoff]"


class Edit(NamedTuple):
    """What a tool is to write into one file."""

    path: str
    new: str
    old: str | None  # the text that it replaces; None for the whole file


class Event(NamedTuple):
    name: str
    session: str
    folder: str = ""
    prompt: str = ""
    answer: str = ""
    is_follow_up: bool = False  # this turn was forced by a stop hook
    follow_ups: int = 0  # for agents that count those instead
    was_aborted: bool = False
    is_planning: bool = False  # the agent may not write anything now
    starts_plan: bool = False  # nor until the next prompt, in an agent whose other events do not say so
    has_running_subagents: bool = False
    paths: Sequence[str] = ()  # that a tool has read or edited
    edited: Sequence[str] = ()  # those among them that it changed
    is_compaction: bool = False
    is_resume: bool = False  # of a conversation that still holds its briefing
    is_scripted: bool = False  # a program takes the last turn's text for the answer
    command: str = ""  # a shell command that ran, or is about to
    command_folder: str = ""  # where it starts
    edits: Sequence[Edit] = ()
    error: str = ""  # its output, if it failed or the agent does not say whether it did
    added: str = ""  # the text that an edit or a write added
    subagent: str = ""  # the id of the subagent that the event comes from
    starts_reader: bool = False  # the subagent that starts has no tool to edit with
    ends_subagent: bool = False


class Reply(NamedTuple):
    """What a hook has to say."""

    text: str  # for the model
    notice: str = ""  # one line for the person, which the model does not see


NO_REPLY = Reply("")
