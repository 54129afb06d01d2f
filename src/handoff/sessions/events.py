"""What an agent's hooks tell us, in words that are the same for every agent."""

from typing import NamedTuple

START, PROMPT, STOP, ANSWER, EXIT = "start", "prompt", "stop", "answer", "exit"


class Event(NamedTuple):
    name: str
    session: str
    folder: str = ""
    prompt: str = ""
    answer: str = ""
    is_follow_up: bool = False  # this turn was forced by a stop hook
    follow_ups: int = 0  # for agents that count those instead
    is_subagent: bool = False
    was_aborted: bool = False
