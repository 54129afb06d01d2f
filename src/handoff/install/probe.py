"""Runs an agent's hook for `doctor`: the installed command, in the way that the agent would."""

import json
import os
import subprocess
from pathlib import Path

from handoff.hooks.agents.agent import Agent, Json
from handoff.install import program
from handoff.install.hook_command import hook_arguments, hook_command, windows_command
from handoff.repo.files import find_program

_SECONDS = 60


def run_hook(agent: Agent, event: str, payload: Json, root: Path) -> bytes:
    """Return what the hook prints."""
    command, stdin = _command_line(agent, event), json.dumps(payload)
    if agent.sends_here_document and os.name != "nt":
        command[-1] += f" <<'PAYLOAD'\n{stdin}\nPAYLOAD"
        stdin = ""
    environment = program.lasting_environment()
    environment.pop("HANDOFF_HOOKS", None)
    folder = (root / agent.hook_file).parent if agent.runs_hooks_beside_their_file else root
    return subprocess.run(
        command, input=stdin.encode(), cwd=folder, env=environment, capture_output=True, timeout=_SECONDS
    ).stdout


def _command_line(agent: Agent, event: str) -> list[str]:
    if agent.plugin:
        return [program.for_hooks() or "handoff", *hook_arguments(agent, event)]
    if os.name != "nt":
        return [find_program("sh") or "/bin/sh", "-c", hook_command(agent, event)]
    if line := windows_command(agent, event):
        return [find_program("pwsh") or "powershell.exe", "-NoProfile", "-NonInteractive", "-Command", line]
    git_bash = Path(find_program("git") or "git").parent.parent / "bin" / "sh.exe"
    return [find_program("sh") or str(git_bash), "-c", hook_command(agent, event)]
