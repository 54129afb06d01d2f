"""Run by `make e2e`. A scripted model shows that text is delivered, not that a real model acts on it."""

import json
import os
from functools import reduce
from pathlib import Path

import pytest
import real_agents
from real_agents import RUNNERS, WITH_SUBAGENTS
from scripted_model import PARENTS_WORDS, Call, Create, Delegate, Open, Run

from handoff.hooks.agents.identity import AGENTS
from handoff.install.hook_command import BROKEN_INSTALL

BRIEFING, REMINDER = "# Handoff briefing", "This session has unrecorded work"


def bury(repo, *lessons):
    """Record dead ends, and then so much else that no briefing has them."""
    repo.session("Old", *(f"--dead-end={lesson}" for lesson in lessons))
    repo.session("Newer", *(f"--decision=Widget{n} is shade{n}." for n in range(90)))
    repo.session("Newest", *(f"--decision=Gadget{n} is size{n}." for n in range(90)))
    repo.session("Last")
    repo.git("checkout", "-qb", "topic")


@pytest.mark.parametrize("agent", RUNNERS)
def test_the_loop(wired, model, agent):
    end = f'handoff end "Recorded by {agent}" --close 1 --next FOLLOW-UP'
    model.play(Run("echo work > work.txt"), "Finished.", Run(end), "Handed off.")
    RUNNERS[agent](wired, model, "Do the work")

    first, _, after_stop, _ = model.requests
    assert (first.count(BRIEFING), first.count("MARKER-TASK")) == (1, 1)
    assert REMINDER not in first
    assert REMINDER in after_stop
    entry = wired.entries()[0]
    assert (entry["title"], entry["agent"], len(wired.entries())) == (f"Recorded by {agent}", agent.rstrip("2"), 2)
    assert "work.txt" in entry["text"]
    assert wired.tasks() == ["FOLLOW-UP"]
    assert len(list(wired.path.glob(".handoff/session-*"))) == 1
    assert not (wired.path / ".handoff/hook-errors.log").exists()

    names = list(RUNNERS)
    model.play("Nothing to do.")
    RUNNERS[names[names.index(agent) - 1]](wired, model, "What is next?")
    (told,) = model.requests
    assert all(text in told for text in (f"Recorded by {agent}", "FOLLOW-UP"))
    assert "## Warnings" not in told


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot", "qwen", "pi"])
def test_a_resume_is_told_what_has_changed(wired, model, agent):
    wired.session("Before", "--state", "STAGING-IS-DOWN")
    RUNNERS[agent](wired, model, "FIRST-PROMPT")
    wired.run("end", "Meanwhile", "--next", "ADDED-SINCE")
    model.play("Yes.")
    RUNNERS[agent](wired, model, "Go on", resume=True)
    assert [model.requests[0].count(text) for text in ("ADDED-SINCE", "STAGING-IS-DOWN", BRIEFING)] == [1, 1, 1]
    assert "FIRST-PROMPT" in model.requests[0]


@pytest.mark.parametrize("agent", RUNNERS)
def test_hints_arrive_once(wired, model, agent):
    wired.commit("Code", {"export_writer.py": "rows = []\n"})
    on_prompt, on_file = "A Redis lock around refunds expired and paid twice.", "Streaming in export_writer.py leaks."
    bury(wired, on_prompt, on_file)
    file = Open(str(wired.path / "export_writer.py"))
    model.play(file, file, "Finished.")
    RUNNERS[agent](wired, model, "Put a Redis lock around refunds")
    assert [(told.count(on_prompt), told.count(on_file)) for told in model.requests[:3]] == [(1, 0), (1, 1), (1, 1)]
    assert not (wired.path / ".handoff/hook-errors.log").exists()


@pytest.mark.parametrize("agent", WITH_SUBAGENTS)
def test_a_subagent_does_not_use_up_a_hint(wired, model, agent):
    wired.commit("Code", {"export_writer.py": "rows = []\n"})
    lesson = "Streaming in export_writer.py leaks."
    bury(wired, lesson)
    file = Open(str(wired.path / "export_writer.py"))
    model.play(Delegate("Look around", (file,)), Run("head export_writer.py"), "Finished.")
    RUNNERS[agent](wired, model, f"{PARENTS_WORDS}.")
    assert [told.count(lesson) for told in model.subagent_requests[:2]] == [0, 1]
    assert [told.count(lesson) for told in model.requests[:3]] == [0, 0, 1]
    assert not (wired.path / ".handoff/hook-errors.log").exists()


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_failed_command_brings_its_lesson(wired, model, agent):
    wired.session("Code", files={"check.sh": "echo Checking; echo TillError: stale >&2; exit 3\n"})
    lesson = "Clearing the cache by hand breaks the sums."
    bury(wired, f"{lesson} When: `TillError`")
    model.play(Run("cat check.sh"), Run("sh check.sh"), Run("sh check.sh"), "Finished.")
    RUNNERS[agent](wired, model, "Run the check")
    # Reading the error's name is no failure, and the model is not sent the person's line.
    assert [told.count(lesson) for told in model.requests] == [0, 0, 1, 1]
    assert not (wired.path / ".handoff/hook-errors.log").exists()


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_guard_refuses_a_command_once(wired, model, agent):
    wired.session("Code", files={"publish.sh": "echo ran >> runs.txt\n"})
    lesson = "The name on the registry belongs to someone else."
    bury(wired, f"{lesson} Guard: `sh publish.sh`")
    publish = Run("true && sh publish.sh")
    model.play(Run("echo 'sh publish.sh' >> runs.txt"), publish, Run("echo retry >> runs.txt"), publish, "Finished.")
    RUNNERS[agent](wired, model, "Ship it")
    assert wired.read("runs.txt").splitlines() == ["sh publish.sh", "retry", "ran"]
    assert [lesson in told for told in model.requests[:3]] == [False, False, True]
    assert not (wired.path / ".handoff/hook-errors.log").exists()


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_guard_refuses_an_edit_once(wired, model, agent):
    wired.session("Code", files={"src/app.py": "rows = []\n"})
    lesson = "A plain copy misses rows in the journal."
    bury(wired, f"{lesson} Guard: `shutil.copyfile` in `src/`")
    create = Create(str(wired.path / "src/backup.py"), "shutil.copyfile(a, b)")
    model.play(create, Run("ls src > listed.txt"), create, "Finished.")
    RUNNERS[agent](wired, model, "Save it")
    assert wired.read("listed.txt").split() == ["app.py"]
    assert [lesson in told for told in model.requests[:2]] == [False, True]
    assert "shutil.copyfile" in wired.read("src/backup.py")


@pytest.mark.parametrize("agent", WITH_SUBAGENTS)
def test_a_guard_refuses_a_subagent_and_its_parent(wired, model, agent):
    wired.session("Code", files={"publish.sh": "echo ran >> runs.txt\n"})
    lesson = "The name on the registry belongs to someone else."
    bury(wired, f"{lesson} Guard: `sh publish.sh`")
    publish = Run("sh publish.sh")
    model.play(Delegate("Ship it", (publish, publish)), publish, "Finished.")
    RUNNERS[agent](wired, model, f"{PARENTS_WORDS}.")
    assert [lesson in told for told in model.subagent_requests[:2]] == [False, True]
    assert [lesson in told for told in model.requests[:3]] == [False, False, True]
    assert wired.read("runs.txt") == "ran\n"


@pytest.mark.parametrize("fault", ["exit 2", "exec sleep 20"])
@pytest.mark.parametrize("agent", RUNNERS)
def test_a_broken_or_slow_handoff_stops_no_command(wired, model, agent, fault):
    home = Path(wired.env["HOME"])
    wired.write(home / "faulty/handoff", f'#!/bin/sh\nif [ "$3" = before ]; then {fault}; fi\n')
    (home / "faulty/handoff").chmod(0o755)
    wired.env["PATH"] = f"{home / 'faulty'}{os.pathsep}{wired.env['PATH']}"
    wired.write(home / ".profile", f'export PATH="{home / "faulty"}:$PATH"\n')
    model.play(Run("echo work > work.txt"), "Finished.")
    RUNNERS[agent](wired, model, "Do the work")
    assert wired.read("work.txt") == "work\n"


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_the_reminder_waits_for_a_subagent_in_the_background(wired, model, agent):
    wired.session("Code", files={"slow.sh": "sleep 15; echo late > late.txt\n"})
    late = Delegate("Widen the shelf", (Run("sh slow.sh"),), in_background=True)
    model.play(Run("echo work > work.txt"), late, "It is running.", "It is done.", Run("handoff end Both"), "Recorded.")
    RUNNERS[agent](wired, model, f"{PARENTS_WORDS}.")
    assert [REMINDER in told for told in model.requests[:5]] == [False, False, False, False, True]
    assert "late.txt" in wired.entries()[0]["text"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_with_no_start_hook_the_first_prompt_is_briefed(wired, model, agent):
    wired.edit(AGENTS[agent].hook_file, f"hook {agent} start", "hook nobody start")
    model.play("Nothing to do.")
    RUNNERS[agent](wired, model, "What is next?")
    assert model.requests[0].count("MARKER-TASK") == 1


@pytest.mark.parametrize("agent", [name for name, agent in AGENTS.items() if agent.off_switch])
def test_the_switch_that_doctor_names_turns_the_hooks_off(wired, model, agent):
    switch = AGENTS[agent].off_switch
    setting = reduce(lambda inner, key: {key: inner}, reversed(switch["key"]), switch["value"])
    wired.run("uninstall")
    wired.run("init", "--agent", agent)
    if switch["files"][0].endswith(".toml"):
        wired.write(switch["files"][0], f"{'.'.join(switch['key'])} = {json.dumps(switch['value'])}\n")
    else:
        real_agents.add_settings(wired, wired.path / switch["files"][0], setting)
    model.play("Nothing to do.")
    RUNNERS[agent](wired, model, "What is next?")
    assert BRIEFING not in model.requests[0]


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_broken_install_is_named(wired, model, agent):
    wired.env["PATH"] = wired.env["PATH"].partition(os.pathsep)[2]
    home = Path(wired.env["HOME"])
    (home / ".profile").unlink()
    wired.write(home / ".local/bin/handoff", "#!/removed/bin/python\n")
    (home / ".local/bin/handoff").chmod(0o755)
    model.play("Nothing to do.")
    shown = RUNNERS[agent](wired, model, "What is next?")
    assert BROKEN_INSTALL in (shown.out + shown.err if agent == "gemini" else model.requests[0])


def test_what_was_said_outlives_a_compaction(wired, model):
    model.play("Then it is SQS.")
    RUNNERS["claude"](wired, model, "The queue must be one that the account has already")
    model.play("A summary that forgets it.")
    RUNNERS["claude"](wired, model, "/compact", resume=True)
    model.play("Yes.")
    RUNNERS["claude"](wired, model, "Go on", resume=True)
    assert "A summary that forgets it." in model.requests[0]
    assert "- User: The queue must be one that the account has already" in model.requests[0]


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_teammate_without_the_tool(wired, model, agent):
    wired.env["PATH"] = wired.env["PATH"].partition(os.pathsep)[2]
    Path(wired.env["HOME"], ".profile").unlink()
    model.play(Run("echo work > work.txt"), "Finished.")
    RUNNERS[agent](wired, model, "Do the work")
    assert len(model.requests) == 2
    assert BRIEFING not in model.requests[0]
    assert wired.read("work.txt") == "work\n"


@pytest.mark.parametrize(("agent", "options"), [("claude", {"unasked": "Read"}), ("gemini", {"approval": "default"})])
def test_allow_lets_the_model_record_but_not_unwire(wired, model, agent, options):
    wired.run("init", "--allow")
    model.play(Run('handoff end "Unasked"'), Run("handoff uninstall"), "Done.")
    RUNNERS[agent](wired, model, "Record", **options)
    assert wired.titles()[0] == "Unasked"
    assert (wired.path / "AGENTS.md").exists()


def test_doctor_asks_codex_about_approval(wired, model):
    real_agents.configure_codex(wired, model)
    Path(wired.env["PATH"].split(os.pathsep)[1], "codex").symlink_to((real_agents.MODULES / ".bin/codex").resolve())
    assert "7 of our hooks are not approved" in wired.run("doctor", code=1).out


def test_codex_exec_lets_mcp_calls_through(wired, model):
    wired.run("init", "--mcp")
    # It does not wait for the server before the first request.
    model.play(Run("sleep 5"), Call("end", {"summary": "Through MCP"}, "mcp__handoff"), "Done.")
    RUNNERS["codex"](wired, model, "Record")
    assert wired.titles()[0] == "Through MCP"


@pytest.mark.parametrize("agent", RUNNERS)
def test_a_private_memory(wired, model, agent):
    wired.run("uninstall")
    wired.git("rm", "-q", "HANDOFF.md", "WORKLOG.md")
    wired.commit("Someone else's repository")
    wired.run("init", "--local", "--agent", agent.rstrip("2"))
    wired.run("end", "Earlier", "--next", "MARKER-TASK")
    model.play(Run('handoff end "In private" --close 1'), "Handed off.")
    RUNNERS[agent](wired, model, "Record")
    assert (model.requests[0].count(BRIEFING), model.requests[0].count("MARKER-TASK")) == (1, 1)
    assert "In private" in wired.read(".git/handoff/WORKLOG.md")
    assert wired.git("status", "--porcelain") == ""
