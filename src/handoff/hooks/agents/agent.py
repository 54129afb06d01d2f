# ruff: noqa: RUF012 (the default tables are never changed)
"""An agent, as its TOML file describes it. A text such as "$command" in that file stands for a value."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from handoff.errors import HandoffError
from handoff.repo.kept_toml import parse_toml
from handoff.repo.opt_in import GLOBAL
from handoff.sessions.events import BEFORE, START, STOP, Reply

_FOLDER = Path(__file__).parent
Json = dict[str, Any]


class Agent(NamedTuple):
    name: str  # of its file
    title: str
    rank: int  # its place in lists

    # How it is recognised
    programs: Sequence[str]
    signs: Sequence[str]  # paths in a repository that show it is used there
    variables: Sequence[str]  # set in the commands that its model runs

    # How its hooks are served
    hook_file: str
    events: dict[str, str]  # its name for each of our events
    keys: dict[str, list[str]]  # for each value that we read, where a payload may have it
    # Shapes for `context`, `stop` and `refusal`, with $text and $event. A line for the person is a `notice` among
    # their keys, or a `notice_line` before them.
    replies: dict[str, Json]
    flags: dict[str, dict[str, str]] = {}  # each is set if a pattern is found at its key, or in an item there
    briefs_on: str = START
    subagents_skip_start: bool = False  # they fire the other events, under ids of their own
    starts_beside_prompt: bool = False  # it runs its start hook and its first prompt hook at once
    starts_after_prompt: bool = False  # so a session that a prompt opens will still be briefed by its start
    also_run_by: dict[str, str] = {}  # other agents that run these hooks, and a key that only their payloads have
    session_variable: str = ""
    folder_variable: str = ""  # names the project's folder to a hook
    scripted_variables: dict[str, str] = {}  # how each one's value starts when a program runs the agent

    # What `init` writes
    handler: Json = {}  # one entry of `hook_file`, with $command, $windows_command and $timeout
    hooks_key: str = "hooks"  # what that file has the events under
    plugin: str = ""  # or else the template that is the whole of that file
    matchers: dict[str, str] = {}  # for an event of tools, the tools that fire it
    timeout: int = 30  # in its own unit
    timeouts: dict[str, int] = {}  # for the events that need another
    powershell_command: str = ""  # with $arguments and $status
    has_one_command_for_all_shells: bool = False  # PowerShell may run it on Windows
    sends_here_document: bool = False  # it appends the payload to the command, except on Windows
    scaffold: Json = {}  # what a new `hook_file` starts with
    allows_comments: bool = False
    personal_hook_file: str = ""  # where it has a second one that is not meant to be tracked
    personal_rules: Sequence[str] = ()  # an instruction file of our own, and its front matter
    mcp_server: Json = {}  # `files`, and either `key` and `value`, or `template`
    permissions: Json = {}  # `file`, `rules` with $command, and either `key` or `template`
    allows_here_documents: bool = True  # under those rules

    # One install for every repository
    user_hook_file: str = ""  # what `init --global` writes, from "~/"
    runs_hooks_beside_their_file: bool = False  # so only the payload names the project
    # Variables, each with the start of that path that it replaces. The first one set wins.
    moved_by: dict[str, str] = {}
    # As a plugin: `manifest`, `hooks` and the command `if_missing`, and maybe `marketplace`, `root` and `names_hooks`
    packaging: Json = {}
    via: str = ""  # never in its file: how these hooks are installed, if not in the project

    # What is left for the user to do
    off_switch: Json = {}  # the `key` and `value` that turn all its hooks off. The first of `files` to set it counts
    trust_step: str = ""
    user_trust_step: str = ""  # for `user_hook_file`
    retrust_step: str = "restart it, so that it loads the changed hooks"
    allow_step: str = ""  # where there are no `permissions` to write

    # Functions in `hooks.quirks`, for `event` and `replies`, and in `install.agent_checks`, for `approval_fault` and
    # `setup_fault`
    quirks: dict[str, str] = {}

    def for_user(self) -> "Agent":
        """Return the agent with its hooks in the person's own settings. Their file is an absolute path."""
        file = self.in_home(self.user_hook_file)
        return self._replace(via=GLOBAL, hook_file=file, personal_hook_file="", trust_step=self.user_trust_step)

    def in_home(self, name: str) -> str:
        """Return the whole path of one of its files that is named from "~/"."""
        for variable, start in self.moved_by.items():
            if folder := os.environ.get(variable):
                name = folder + name.removeprefix(start)
                break
        return os.path.abspath(os.path.expanduser(name))

    def reply_lines(self, event: str, reply: Reply) -> list[str]:
        """Return a hook's output. The text is context, at a stop one more turn, and before a tool its refusal."""
        shape = self.replies[{STOP: "stop", BEFORE: "refusal"}.get(event, "context")]
        output = filled(shape, text=reply.text, event=self.events.get(event))
        if reply.notice and "notice_line" in self.replies:
            return [json.dumps(filled(self.replies["notice_line"], text=reply.notice)), json.dumps(output)]
        if reply.notice and "notice" in self.replies:
            output |= filled(self.replies["notice"], text=reply.notice)
        return [json.dumps(output)]

    def quirk(self, job: str) -> Callable[..., Any] | None:
        """Return the function in `hooks.quirks` that its file names for a job."""
        if job not in self.quirks:
            return None
        from handoff.hooks import quirks  # which needs this module

        function: Callable[..., Any] = getattr(quirks, self.quirks[job])
        return function


def filled(shape: Any, **values: object) -> Any:
    """Return a shape from an agent's file with a value in the place of each "$name"."""
    if isinstance(shape, dict):
        return {key: filled(inner, **values) for key, inner in shape.items()}
    if isinstance(shape, list):
        return [filled(inner, **values) for inner in shape]
    if isinstance(shape, str) and shape.startswith("$"):
        return values[shape[1:]]
    return shape


@cache
def load_agent(name: str) -> Agent:
    path = _FOLDER / f"{name}.toml"
    if not name.isalnum() or not path.is_file():
        raise HandoffError(f"there is no agent {name!r}", "run `handoff init`")
    kept = None if sys.dont_write_bytecode else _FOLDER / "__pycache__" / f"{name}.json"
    return Agent(name, **parse_toml(path.read_text(encoding="utf-8"), kept))


def agent_names() -> list[str]:
    return [path.stem for path in _FOLDER.glob("*.toml")]
