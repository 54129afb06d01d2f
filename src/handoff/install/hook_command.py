"""The text of a hook's command. It succeeds, and is silent, where handoff is not installed."""

import json
import shlex

from handoff.hooks.agents.agent import Agent, filled
from handoff.repo.opt_in import ELSEWHERE, PRIVATE_NAME, SIGNS, VIA
from handoff.sessions.events import START, Reply

# Where pipx and uv put it. A program that was started from the desktop often lacks this on its PATH.
USUAL_PLACE = "~/.local/bin/handoff"
BROKEN_INSTALL = "handoff is installed but does not start. Reinstall it."
_IS_MISSING = f'[ -z "$(command -v handoff)" -a ! -e {USUAL_PLACE} -a ! -L {USUAL_PLACE} ]'
# The gist of `has_opted_in`, for when Python cannot be asked.
_HAS_NOT_OPTED_IN = (
    f'! {{ grep -q {SIGNS[".gitattributes"]} "$(git rev-parse --show-toplevel)/.gitattributes"'
    f' || [ -d "$(git rev-parse --git-common-dir)/{PRIVATE_NAME}" ]; }} 2>/dev/null'
)


def hook_arguments(agent: Agent, event: str) -> list[str]:
    """Return what a hook gives to `handoff`."""
    if not agent.via:
        return ["hook", agent.name, event]
    return ["hook", agent.name, event, VIA + agent.via, *([ELSEWHERE] if agent.runs_hooks_beside_their_file else [])]


def hook_command(agent: Agent, event: str) -> str:
    """Return the hook's command."""
    when_broken = reply_when_broken(agent) if event == START else []
    text_for = _for_all_shells if agent.has_one_command_for_all_shells else _for_sh
    return text_for(" ".join(hook_arguments(agent, event)), when_broken, fires_everywhere=bool(agent.via))


def reply_when_broken(agent: Agent) -> list[str]:
    """Return the reply of a start hook that cannot start handoff."""
    if agent.briefs_on != START:
        return [json.dumps(filled(agent.replies["notice"], text=BROKEN_INSTALL))]
    return agent.reply_lines(START, Reply(BROKEN_INSTALL, BROKEN_INSTALL))


def windows_command(agent: Agent, event: str) -> str:
    """Return what it gives to PowerShell on Windows, or nothing if it needs Git Bash."""
    if agent.has_one_command_for_all_shells:
        return hook_command(agent, event)
    status = _powershell_status(tells_if_broken=event == START and not agent.via)
    arguments = " ".join(hook_arguments(agent, event))
    return agent.powershell_command.replace("$arguments", arguments).replace("$status", status)


def _for_sh(arguments: str, when_broken: list[str], fires_everywhere: bool) -> str:
    """Return the command. It prints the lines of `when_broken` if handoff is there, but fails."""
    return " || ".join(_attempts(arguments, when_broken, fires_everywhere, quietly=" 2>/dev/null"))


def _for_all_shells(arguments: str, when_broken: list[str], fires_everywhere: bool) -> str:
    """Return a command that sh and PowerShell both run.

    PowerShell runs the first words, takes all from <# to #> for a comment, and exits. To sh the backticks are empty,
    and the first words fail on their input without starting anything. It runs the group, which must come last:
    Cursor appends the payload as a here-document.
    """
    group = " || ".join(_attempts(arguments, when_broken, fires_everywhere, quietly=""))
    for_powershell = f"handoff {arguments} `# <#` 2>/dev/null </dev/null/PowerShell"
    status = _powershell_status(bool(when_broken) and not fires_everywhere)
    return f"{for_powershell} || {{ {group}; }} 2>`#>; exit {status}; `/dev/null"


def _powershell_status(tells_if_broken: bool) -> str:
    """Return what PowerShell is to exit with. A missing program leaves no status, and the agent shows any other."""
    return "$LASTEXITCODE" if tells_if_broken else "0"


def _attempts(arguments: str, when_broken: list[str], fires_everywhere: bool, quietly: str) -> list[str]:
    calls = [f"{program} {arguments}{quietly}" for program in ("handoff", USUAL_PLACE)]
    return [*calls, after_a_failure(when_broken, fires_everywhere)]


def after_a_failure(when_broken: list[str], fires_everywhere: bool) -> str:
    """Return the command for when handoff could not be run."""
    if not when_broken:
        return "true"
    reasons_for_silence = [_IS_MISSING, _HAS_NOT_OPTED_IN] if fires_everywhere else [_IS_MISSING]
    return " || ".join([*reasons_for_silence, shlex.join(["printf", r"%s\n", *when_broken])])
