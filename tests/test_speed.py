"""What keeps a run short. Nothing is timed here: the benchmark does that."""

import json
import os
import re
import sys

import forked
import pytest
from replay import Replay
from scratch import posix_only

from handoff.repo.kept_toml import parse_toml
from handoff.repo.lock import locked
from handoff.repo.repo import Repo as Project
from handoff.repo.state import StateFolder
from handoff.text import secret_names
from handoff.text.secrets import redact


def loaded_by(repo, *arguments, payload='{"session_id": "s1"}'):
    command = [sys.executable, "-X", "importtime", "-m", "handoff", *arguments]
    result = repo.execute(*command, stdin=payload, env={"HANDOFF_NOW": "2026-03-01T10:01:00Z"})
    return {line.rpartition("|")[2].strip().removeprefix("handoff.") for line in result.err.splitlines()}


def test_warm_runs_load_no_heavy_library(hooked):
    hooked.session("Earlier", "--dead-end", "A lock", "--learned", "Greets app.py:1", at="2026-03-01T09:00:00Z")
    hooked.write("old_dirt.py", "1")
    Replay(hooked, "claude").begin()
    heavy = {"git", "markdown_it", "regex", "rich", "yaml"}
    for event in ("start", "prompt", "file", "stop"):
        loaded = loaded_by(hooked, "hook", "claude", event)
        assert "errors" in loaded
        assert loaded & {*heavy, "typer"} == set()
    assert loaded_by(hooked, "search", "lock") & heavy == set()


@pytest.mark.parametrize("event", ["before", "file"])
def test_a_quiet_tool_hook_loads_no_slow_module(hooked, event):
    Replay(hooked, "claude").begin()
    payload = json.dumps({"session_id": "s1", "tool_name": "Read", "tool_input": {"file_path": "app.py"}})
    for _ in range(2):  # the first run fills the caches
        loaded = loaded_by(hooked, "hook", "claude", event, payload=payload)
    assert "hooks.agents.reading" in loaded
    assert loaded & {"hashlib", "subprocess", "hooks.shell", "install"} == set()


def test_a_command_loads_only_its_own_group(repo):
    repo.run("end", "A lock")
    loaded = loaded_by(repo, "search", "lock")
    assert "read.grep" in loaded
    assert loaded & {"write", "install", "facts", "hooks", "read.briefing", "read.recall"} == set()
    assert loaded_by(repo, "recall", "lock") & {"write", "install", "hooks", "read.briefing", "rich"} == set()
    assert loaded_by(repo, "start") & {"write.end", "install", "read.recall", "rich"} == set()


def test_a_command_can_be_profiled(repo):
    repo.run("end", "An entry")
    printed = repo.execute(sys.executable, "-m", "cProfile", "-m", "handoff", "status").out
    assert "An entry" in printed
    assert re.search(r"\d+ function calls", printed)
    assert "(status)" in printed


def test_a_quiet_turn_hides_no_later_work(hooked):
    hooked.write("old_dirt.py", "1")
    session = Replay(hooked, "claude")
    session.begin()
    assert [session.stop(), session.stop()] == [None, None]
    hooked.write("old_dirt.py", "2")
    assert "1 uncommitted file" in session.stop()


@posix_only
def test_a_wait_shows_on_a_terminal(in_process):
    import pty

    repo, (leader, follower) = in_process, pty.openpty()
    repo.env |= {"TERM": "xterm", "COLUMNS": "200"}
    with locked(Project(repo.path).state.path("lock")):
        waiting, shown = repo.spawn("end", "lock", stderr=follower), b""
        os.close(follower)
        while b"Waiting for another handoff command" not in shown:
            shown += os.read(leader, 4096)
    assert b"lock" in waiting.communicate()[0]
    assert waiting.returncode == 0
    os.close(leader)


@posix_only
def test_a_closed_stderr_and_an_ignored_signal_change_nothing(repo):
    repo.run("end", "Entry")
    assert "Entry" in repo.execute("sh", "-c", "handoff recall entry 2>&-", code=None).out
    ignoring = "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n" + forked.COMMAND
    assert "Entry" in repo.run("status", script=ignoring).out


def test_an_entry_by_hand_right_above_a_long_adopted_log_covers_earlier_work(bare):
    old = "".join(f"## 2020-01-01 — Old {number}\n\n- {'text ' * 40}\n\n" for number in range(1200))
    bare.commit("Log", {"WORKLOG.md": f"# Log\n\n{old}"})
    bare.run("init", "--no-hooks")
    bare.session("Ours")
    bare.commit("Work", {"a.py": "1"})
    assert bare.unrecorded() == (["Work"], [])
    bare.edit("WORKLOG.md", "## 2020-01-01 — Old 0\n", "## 2020-01-02 — By hand\n\n- Work\n\n## 2020-01-01 — Old 0\n")
    bare.commit("By hand")
    assert bare.unrecorded() == ([], [])


def test_every_name_of_a_credential_passes_the_gate():
    names = "|".join([secret_names._PASSWORD, secret_names._SECRET])
    words = set(re.sub(r"\(\?:[^()]*\)\?|.\?", "", names).split("|"))
    assert len(words) > 25
    assert [word for word in words if "Xk9m" in redact(f"{word}=Xk9mP2vL8qR4tY7wZ1nB5cD3fG6h")] == []


@pytest.mark.parametrize(("event", "handler"), [("file", "tool"), ("stop", "stop"), ("exit", "silent")])
def test_a_hook_loads_only_its_own_handler(hooked, event, handler):
    Replay(hooked, "claude").begin()
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n" + forked.COMMAND
    loaded = hooked.execute(sys.executable, "-c", script, "hook", "claude", event, stdin='{"session_id": "s1"}').out
    assert re.findall(r"handoff\.hooks\.handlers\.(\w+)", loaded) == [handler]


def test_a_kept_parse_changes_no_answer(tmp_path):
    kept = tmp_path / "kept.json"
    for rank in (1, 1, 2):
        assert parse_toml(f"rank = {rank}", kept) == {"rank": rank}
    kept.write_text("[damaged")
    assert parse_toml("rank = 2", kept) == {"rank": 2}
    for _ in range(2):
        assert parse_toml("day = 2026-03-01", kept)["day"].year == 2026
    assert list(tmp_path.iterdir()) == [kept]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_hook_parses_the_config_once_and_keeps_that_in_gits_folder(hooked, agent):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n" + forked.COMMAND
    Replay(hooked, "claude").begin()
    for days in (7, 8):
        hooked.write(".handoff.toml", f"expiry_days = {days}\n")
        hook = (sys.executable, "-c", script, "hook", agent, "file")
        loads = ["tomllib" in hooked.execute(*hook, stdin='{"session_id": "s1"}').out.split() for _ in range(2)]
        assert loads == [True, False]
    assert "expiry_days = 8" in hooked.read(".git/handoff-state/cache-config")
    hooked.run("uninstall")
    assert not (hooked.path / ".git/handoff-state").exists()


def test_a_file_hook_works_out_the_layout_once(hooked):
    Replay(hooked, "claude").begin()
    script = """
from handoff.memory import layout
work_out = layout._root_layout
layout._root_layout = lambda repo: print("WORKED-OUT") or work_out(repo)
"""
    payload = '{"session_id": "s1", "tool_name": "Read", "tool_input": {"file_path": "app.py"}}'
    called = hooked.execute(sys.executable, "-c", script + forked.COMMAND, "hook", "claude", "file", stdin=payload).out
    assert called.count("WORKED-OUT") == 1


@pytest.mark.parametrize(
    ("stored", "loaded"),
    [
        ('{"a":1}', {"a": 1}),
        ('0f3k9q2mx8za\n{"a":1}', {"a": 1}),
        ('{"a":', None),
        ("[]", None),
        ("7", None),
        ("", None),
    ],
)
def test_state_is_read_also_as_0_2_wrote_it_and_never_when_damaged(tmp_path, stored, loaded):
    (tmp_path / "note").write_text(stored, encoding="utf-8", newline="")
    assert StateFolder(tmp_path).load("note", dict[str, int]) == loaded
