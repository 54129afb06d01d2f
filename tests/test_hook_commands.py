"""The installed commands, in each shell that may run them, and with a program that is missing or broken."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from replay import FILES, Replay
from scratch import BIN, posix_only

from handoff.hooks.agents.identity import AGENTS
from handoff.install.hook_command import hook_command, windows_command

pytestmark = posix_only
SHELLS = [name for name in ("dash", "bash", "zsh") if shutil.which(name)]
needs_powershell = pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
BROKEN = "does not start"


def off_path(repo):
    """Take handoff off PATH, and return its usual place."""
    repo.env["PATH"] = repo.env["PATH"].partition(os.pathsep)[2]
    usual = Path(repo.env["HOME"], ".local/bin/handoff")
    usual.parent.mkdir(parents=True, exist_ok=True)
    return usual


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


BREAKS = {
    "its Python is gone": lambda path: script(path, "#!/removed/bin/python\n"),
    "its package is gone": lambda path: script(path, "#!/bin/sh\necho ModuleNotFoundError >&2; exit 1\n"),
    "its link leads nowhere": lambda path: path.symlink_to("/removed/bin/handoff"),
}


def with_here_document(repo, shell, command, **fields):
    payload = json.dumps({"conversation_id": "c", "cursor_version": "1", "workspace_roots": [str(repo.path)]} | fields)
    result = repo.execute(shutil.which(shell), "-c", f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF")
    assert result.err == ""
    return result.out


@pytest.mark.parametrize("shell", SHELLS)
def test_a_here_document_is_the_payload_and_stays_text(hooked, shell):
    prompt = "Move the $(echo 1 > ran) `echo 1 > ran` walnut shelf'; echo 1 > ran\nCURSOR_HOOK_EOF\necho 1 > ran"
    hooks = [AGENTS["cursor"], AGENTS["claude"]]
    told = [with_here_document(hooked, shell, hook_command(agent, "start")) for agent in hooks]
    assert [text.count("# Handoff briefing") for text in told] == [1, 0]
    with_here_document(hooked, shell, hook_command(hooks[0], "prompt"), prompt=prompt)
    assert "walnut shelf" in hooked.run("start").out

    usual = off_path(hooked)
    for install in (lambda path: None, BREAKS["its Python is gone"]):
        install(usual)
        for agent in hooks:
            for event in agent.events:
                with_here_document(hooked, shell, hook_command(agent, event), prompt=prompt)
    assert not (hooked.path / "ran").exists()


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("agent", FILES)
def test_a_command_starts_the_program_once(folder, agent, shell):
    script(off_path(folder), '#!/bin/sh\necho "$@"; cat\n')
    folder.env["PATH"] += f"{os.pathsep}{folder.env['HOME']}/.local/bin"
    for event in AGENTS[agent].events:
        result = folder.execute(shutil.which(shell), "-c", hook_command(AGENTS[agent], event), stdin="payload")
        assert (result.out, result.err) == (f"hook {agent} {event}\npayload", "")


@pytest.mark.parametrize("fault", BREAKS)
@pytest.mark.parametrize("agent", FILES)
def test_a_broken_install_is_named_at_the_start_and_only_then(hooked, agent, fault):
    BREAKS[fault](off_path(hooked))
    session = Replay(hooked, agent, in_shell=True)
    reply = session.fire(0)
    assert agent == "gemini" or BROKEN in session.context(reply)
    assert [BROKEN in notice for notice in session.notices] == [True] * (agent != "cursor")
    assert [session.fire(index) for index in (1, 2, 3, 4, -1)] == [None] * 5


def in_powershell(repo, line, **options):
    assert not {"||", "&&"} & set((line.partition("<#")[0] + line.partition("#>")[2]).split())  # unknown to 5.1
    env = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_ROOT": os.environ.get("DOTNET_ROOT", "")}
    line = line.replace("/dev/null", "/missing/null")
    return repo.execute(shutil.which("pwsh"), "-NoProfile", "-Command", line, env=env, **options)


@needs_powershell
@pytest.mark.parametrize("agent", FILES)
def test_powershell_runs_the_hook(hooked, agent):
    line = windows_command(AGENTS[agent], AGENTS[agent].briefs_on)
    assert in_powershell(hooked, line, stdin='{"session_id": "s"}').out.count("# Handoff briefing") == 1


@needs_powershell
@pytest.mark.parametrize("form", ["@'\nPAYLOAD\n'@ | & COMMAND", "'PAYLOAD' | & { $input | COMMAND }"])
def test_powershell_pipes_cursors_payload_in(hooked, form):
    line = form.replace("COMMAND", hook_command(AGENTS["cursor"], "prompt"))
    in_powershell(hooked, line.replace("PAYLOAD", '{"conversation_id": "c", "prompt": "Move the walnut shelf"}'))
    assert "walnut shelf" in hooked.run("start").out


@needs_powershell
@pytest.mark.parametrize("agent", ["claude", "copilot"])
def test_in_powershell_only_a_broken_start_fails(folder, agent):
    usual = off_path(folder)
    folder.env["PATH"] += f"{os.pathsep}{usual.parent}"
    commands = [windows_command(AGENTS[agent], event) for event in ("start", "before")]
    assert [in_powershell(folder, line, code=None).returncode for line in commands] == [0, 0]
    BREAKS["its package is gone"](usual)
    assert [in_powershell(folder, line, code=None).returncode for line in commands] == [1, 0]


@pytest.mark.parametrize(
    ("agent", "ending"),
    [
        ("claude", "2>/dev/null || ~/.local/bin/handoff hook claude start 2>/dev/null || true"),
        (
            "cursor",
            "`# <#` 2>/dev/null; if [ $? = 127 ]; then ~/.local/bin/handoff hook cursor start 2>/dev/null; fi; "
            "exit 0 #>; exit 0",
        ),
    ],
)
def test_a_command_from_0_2_works_until_init_replaces_it(hooked, agent, ending):
    current = hooked.read(FILES[agent])
    command = hook_command(AGENTS[agent], "start")
    hooked.edit(FILES[agent], json.dumps(command), f'"handoff hook {agent} start {ending}"')
    assert "# Handoff briefing" in Replay(hooked, agent, in_shell=True).begin()[0]
    assert "run `handoff init`" in hooked.run("doctor", code=1).out
    hooked.run("init")
    assert hooked.read(FILES[agent]) == current


def from_elsewhere(repo, *arguments, **options):
    return repo.execute(sys.executable, "-m", "handoff", *arguments, **options).out


@pytest.mark.parametrize("place", [".cache/uv/archive-v0/Zq81k/bin", ".cache/pipx/5b1f/bin"])
def test_a_copy_that_uvx_will_throw_away_is_no_install(bare, place):
    usual, temporary = off_path(bare), Path(bare.env["HOME"], place)
    temporary.mkdir(parents=True)
    (temporary / "handoff").symlink_to(BIN / "handoff")
    bare.env["PATH"] = f"{temporary}{os.pathsep}{bare.env['PATH']}"
    assert "uv tool install" in from_elsewhere(bare, "init", "--agent", "claude")
    report = from_elsewhere(bare, "doctor", code=1)
    assert "is not installed, so no hook can run it" in report
    assert "works" not in report
    assert "ln -s" not in report

    usual.symlink_to(BIN / "handoff")
    bare.env["PATH"] += f"{os.pathsep}{usual.parent}"
    assert from_elsewhere(bare, "init") == "Everything is in place already.\n"
    assert "claude start: works" in from_elsewhere(bare, "doctor")


@pytest.mark.parametrize("fault", BREAKS)
def test_init_and_doctor_name_a_broken_install(hooked, fault):
    BREAKS[fault](off_path(hooked))
    assert BROKEN in from_elsewhere(hooked, "init")
    report = from_elsewhere(hooked, "doctor", code=1)
    assert BROKEN in report
    assert "works" not in report
