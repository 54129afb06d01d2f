"""The plugin's files. `make e2e` installs them in the real agents."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from scratch import PROJECT, Repo, posix_only

from handoff.hooks.agents.identity import AGENTS
from handoff.install.hook_command import windows_command

WITH_PLUGIN = [name for name, agent in AGENTS.items() if agent.packaging]


def test_the_files_are_what_the_agents_data_makes():
    made = runpy.run_path(str(PROJECT / "scripts/plugin.py"))["plugin_files"]()
    found = [path for name in ("plugin", "hooks", "skills", ".claude-plugin") for path in (PROJECT / name).rglob("*")]
    found = [path for path in (*found, PROJECT / "gemini-extension.json") if path.is_file()]
    present = {path.relative_to(PROJECT).as_posix(): path.read_text(encoding="utf-8") for path in found}
    assert present == made, "run make plugin"


def test_the_skills_examples_run(repo):
    repo.commit("Money", {"src/money.py": "def to_cents(amount):\n    return round(amount * 100)\n"})
    skill = (PROJECT / "plugin/skills/handoff-lessons/SKILL.md").read_text(encoding="utf-8")
    for example in re.findall(r"(?m)^handoff (.+)", skill):
        if "ID" in example:
            lessons = repo.json("recall", "lock")["lessons"]
            example = example.replace("ID", lessons[0]["id"])
        repo.run(*shlex.split(example))
    assert "cargo publish" in repo.run("status").out


def said_at_the_start(repo, name, source="startup"):
    """Run all the start hooks in an agent's file, and return what they print."""
    agent, tools = AGENTS[name], Path(repo.env["PATH"].rpartition(":")[2])
    if not (tools / "grep").exists():
        (tools / "grep").symlink_to(shutil.which("grep"))
    root = PROJECT / agent.packaging.get("root", "plugin")
    entries = json.loads((root / agent.packaging["hooks"]).read_bytes())["hooks"][agent.events["start"]]
    handlers = [handler for entry in entries for handler in entry.get("hooks", [entry])]
    env = dict.fromkeys(("CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "extensionPath"), str(root))
    sent = json.dumps({"session_id": "s1", "cwd": str(repo.path), "source": source})
    runs = [repo.execute("sh", "-c", one.get("command") or one["bash"], stdin=sent, env=env) for one in handlers]
    assert [run.err for run in runs] == ["", ""]
    return "".join(run.out for run in runs)


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("name", WITH_PLUGIN)
def test_powershell_briefs_only_where_handoff_was_chosen(repo, name):
    agent = AGENTS[name]._replace(via="plugin")

    def printed(line, folder=""):
        sent = json.dumps({"session_id": "s1", "sessionId": "s1", "cwd": str(repo.path / folder)})
        run = repo.execute(shutil.which("pwsh"), "-NoProfile", "-Command", line, stdin=sent, cwd=folder, env=env)
        return run.out + run.err

    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    env["POWERSHELL_UPDATECHECK"] = "Off"
    assert "Handoff briefing" in printed(windows_command(agent, agent.briefs_on))
    assert printed(windows_command(agent, agent.briefs_on), "../tmp") == ""
    if agent.has_one_command_for_all_shells:
        assert printed(agent.packaging["if_missing"]) == ""


def without_the_program(repo, folder=""):
    return Repo(repo.path / folder, repo.env | {"PATH": repo.env["PATH"].partition(":")[2]})


@posix_only
@pytest.mark.parametrize("agent", WITH_PLUGIN)
def test_it_says_once_how_to_get_the_program(repo, agent):
    assert "handoff-md" not in said_at_the_start(repo, agent)
    lacking = without_the_program(repo, "src")
    told = json.loads(said_at_the_start(lacking, agent))
    assert "handoff-md" in told["message" if agent == "copilot" else "systemMessage"]
    assert said_at_the_start(lacking, agent, "resume") == said_at_the_start(lacking, agent, "compact") == ""
    lacking.env["HANDOFF_HOOKS"] = "off"
    assert said_at_the_start(lacking, agent) == ""


@posix_only
@pytest.mark.parametrize("agent", WITH_PLUGIN)
def test_a_broken_program_is_named_only_where_handoff_was_chosen(repo, agent):
    program = Path(repo.env["HOME"], ".local/bin/handoff")
    repo.write(program, "#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    assert "does not start" in said_at_the_start(without_the_program(repo, "src"), agent)
    assert said_at_the_start(without_the_program(repo, "../tmp"), agent) == ""
    repo.run("uninstall")
    assert said_at_the_start(without_the_program(repo), agent) == ""


@posix_only
def test_it_says_so_only_where_handoff_was_chosen(repo):
    theirs = Repo(repo.path / "vendor", repo.env)
    theirs.git("init", "-q")
    theirs.commit("Notes", {"HANDOFF.md": "# Notes\n"})
    assert said_at_the_start(without_the_program(theirs), "claude") == ""
    assert said_at_the_start(without_the_program(repo, "../tmp"), "claude") == ""
    theirs.run("init", "--local")
    assert "handoff-md" in said_at_the_start(without_the_program(theirs), "claude")
