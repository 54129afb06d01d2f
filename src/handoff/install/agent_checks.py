"""Why an agent would not run our hooks, where only code can find that out. Its file names the functions."""

import json
import os
import re
import subprocess
import threading
import tomllib
from pathlib import Path

from handoff.hooks.agents.agent import Agent, Json
from handoff.install.agent_entries import is_wired
from handoff.install.program import Problem
from handoff.repo.files import find_program
from handoff.repo.repo import Repo

_ANSWER_SECONDS = 20
_OLDEST_OPENCODE = (1, 18, 29)


def approval_fault(agent: Agent, repo: Repo) -> Problem | None:
    """Return why the agent does not trust our hooks."""
    return _fault(agent, "approval_fault", repo)


def setup_fault(agent: Agent, repo: Repo) -> Problem | None:
    """Return what keeps our hooks from running in this checkout, or in this version of the agent."""
    return _fault(agent, "setup_fault", repo)


def _fault(agent: Agent, job: str, repo: Repo) -> Problem | None:
    return _CHECKS[agent.quirks[job]](agent, repo) if job in agent.quirks else None


def codex_primary_checkout_not_wired(agent: Agent, repo: Repo) -> Problem | None:
    if not repo.git.is_linked_worktree or is_wired(agent.for_user(), repo.root):
        return None
    primary = repo.git.worktrees()[0]
    if is_wired(agent, primary):
        return None
    return Problem("it reads hooks only from the primary checkout", f"run `handoff init --agent codex` in {primary}")


def codex_hooks_not_approved(agent: Agent, repo: Repo) -> Problem | None:
    """Return why our hooks would not run. `codex exec` skips those that are not approved, and says nothing."""
    fix = f"mend that; then {agent.trust_step}"
    hooks = _ask_codex_for_hooks(repo.root)
    if hooks is None:
        is_approved = _approvals_in_codex_config(repo.root / agent.hook_file) >= len(agent.events)
        return None if is_approved else Problem("our hooks are not approved", fix)
    ours = [hook for hook in hooks if "handoff hook " in str(hook.get("command"))]
    if not ours:
        return Problem("the project is not trusted, so its hooks are not loaded", fix)
    waiting = sum(hook.get("trustStatus") != "trusted" or hook.get("enabled") is False for hook in ours)
    return Problem(f"{waiting} of our hooks are not approved", fix) if waiting else None


def _ask_codex_for_hooks(root: Path) -> list[Json] | None:
    """Ask Codex for its hooks, as only it knows whether an approval still fits. None if it does not answer."""
    requests = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "handoff", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(root)]}},
    )
    try:
        command = [find_program("codex") or "codex", "app-server"]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError:
        return None
    timer = threading.Timer(_ANSWER_SECONDS, server.terminate)
    timer.start()
    try:
        with server:
            assert server.stdin and server.stdout
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            server.stdin.flush()
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            return list(reply["result"]["data"][0]["hooks"])
    except (OSError, ValueError, LookupError, StopIteration, AttributeError):
        return None
    finally:
        timer.cancel()


def _approvals_in_codex_config(hook_file: Path) -> int:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        state = tomllib.loads(path.read_text(encoding="utf-8"))["hooks"]["state"]
    except (OSError, ValueError, LookupError, TypeError):
        return 0
    return sum(key.startswith(f"{hook_file}:") for key in state)


def opencode_too_old(agent: Agent, repo: Repo) -> Problem | None:
    program = find_program("opencode")
    if not program:
        return None
    try:
        said = subprocess.run([program, "--version"], capture_output=True, timeout=_ANSWER_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", said)
    if version and tuple(map(int, version.groups())) < _OLDEST_OPENCODE:
        return Problem("this version cannot load the plugin", "upgrade to {}.{}.{} or newer".format(*_OLDEST_OPENCODE))
    return None


_CHECKS = {
    check.__name__: check for check in (codex_primary_checkout_not_wired, codex_hooks_not_approved, opencode_too_old)
}
