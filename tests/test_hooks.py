"""Each agent's session, through its hooks."""

import os
import sys

import pytest
from replay import AGENTS, FILES, Replay
from scratch import built_once, posix_only


@pytest.fixture
@built_once
def wired(bare):
    bare.run("init", "--agent", "all")
    bare.session("Earlier", "--next", "The open task", at="2026-03-01T09:00:00Z")
    return bare


@pytest.mark.parametrize("agent", AGENTS)
def test_a_whole_session(wired, agent):
    wired.write("old_dirt.py", "1")
    session = Replay(wired, agent, in_shell=True)
    (briefing,) = session.begin()
    assert "1. The open task" in briefing
    assert session.stop() is None
    assert session.fire(1, prompt="go on") is None

    wired.write("mine.py", "1")
    assert "handoff end" in session.stop()
    assert session.stop(continued=True) is None
    assert wired.git("status", "--porcelain") == "?? mine.py\n?? old_dirt.py"
    session.shell("end", "Mine", "--close", "1")
    assert (wired.entries()[0]["agent"], wired.tasks(), len(wired.entries())) == (agent, [], 3)

    wired.write("mine.py", "2")
    session.minute = 19
    assert session.stop() is None
    session.minute = 20
    assert session.stop()
    session.minute = 45
    assert session.stop(continued=True) is None
    session.shell("end", "Mine again")
    assert len(wired.entries()) == 3
    assert session.stop() is None
    assert len(session.begin("resume")) == 1


@pytest.mark.parametrize("agent", ["copilot", "cursor"])
def test_agents_that_also_run_claudes_hooks_are_served_once(wired, agent):
    session = Replay(wired, agent)
    extra = {"session_id": "s1", "timestamp": "2026-03-01T10:00:00Z"}
    assert "The open task" in session.context(session.fire(0))
    assert session.fire(0, through="claude", **extra) is None
    assert "The open task" in session.context(session.fire(0, through="claude", source="compact", **extra))
    assert session.fire(0, source="compact") is None


def test_a_subagent_is_never_reminded(wired):
    parent = Replay(wired, "copilot", "parent")
    parent.begin()
    child = Replay(wired, "copilot", "child")
    assert child.fire(1, prompt="subtask") is None
    wired.write("work.py", "1")
    transcript = {"transcriptPath": "/home/.copilot/session-state/parent/events.jsonl"}
    assert child.stop(**transcript) is None
    assert parent.stop(**transcript)


def test_a_start_with_no_id_joins_the_hooks_session(wired):
    session = Replay(wired, "gemini")
    session.begin()
    wired.write("mine.py", "1")
    assert "Another session" not in session.shell("start").out
    session.shell("end", "Mine")
    assert wired.titles() == ["Mine", "Earlier"]


def test_the_next_briefing_says_where_a_killed_session_stood(wired):
    killed = Replay(wired, "claude")
    killed.begin(prompt="Fix the rounding " + "x" * 5000)
    wired.write("half.py", "1")
    killed.stop(last_assistant_message="Half way through")
    later = Replay(wired, "codex", "s2")
    later.minute = 200
    (briefing,) = later.begin()
    assert all(text in briefing for text in ("Fix the rounding", "Half way through", "half.py"))
    assert len(briefing) < 2000
    later.shell("end", "Finished")
    assert "rounding" not in wired.read("WORKLOG.md") + wired.read("HANDOFF.md")


def test_open_sessions_are_counted(wired):
    briefings = [Replay(wired, "claude", name).begin()[0] for name in ("s1", "s2", "s3")]
    assert "2 other sessions are open here (claude, active just now);" in briefings[-1]


def test_a_session_that_has_exited_is_not_reported_as_open(wired):
    first = Replay(wired, "claude")
    first.begin()
    first.stop()
    assert "Another session is open" in Replay(wired, "codex", "s2").begin()[0]
    Replay(wired, "codex", "s2").stop()
    Replay(wired, "codex", "s2").fire(3)
    first.fire(3)
    assert "## Warnings" not in Replay(wired, "claude", "s3").begin()[0]


@pytest.mark.parametrize(
    ("prompt", "asks"),
    [
        ("Remember that we use pnpm", True),
        ("앞으로는 탭을 써", True),
        ("이거 기억해", True),
        ("I can't remember why", False),
    ],
)
def test_the_reminder_passes_on_a_request_to_remember(wired, prompt, asks):
    session = Replay(wired, "claude")
    session.begin(prompt=prompt)
    wired.write("work.py", "1")
    reminder = session.stop()
    assert "--learned" in reminder
    assert ("handoff remember" in reminder) == asks


@pytest.mark.parametrize("agent", FILES)
def test_a_teammate_without_the_tool_notices_nothing(wired, agent):
    wired.env["PATH"] = os.pathsep.join(wired.env["PATH"].split(os.pathsep)[1:])
    assert [Replay(wired, agent, in_shell=True).fire(index) for index in range(4)] == [None] * 4
    assert wired.execute("git", "commit", "-q", "--allow-empty", "-m", "x").err == ""


def test_a_failing_hook_logs_and_lets_the_agent_go_on(wired):
    for arguments, payload in ((["claude", "stop"], "[1,"), (["nobody", "start"], "{}"), (["claude"], "{}")):
        result = wired.run("hook", *arguments, stdin=payload)
        assert result.out + result.err == ""
    assert "not a JSON object" in wired.read(".handoff/hook-errors.log")
    assert wired.run("hook", "claude", "start", stdin="{}", env={"HANDOFF_HOOKS": "off"}).out == ""


def test_hooks_do_nothing_without_the_two_files(bare):
    assert bare.run("hook", "claude", "start", stdin="{}").out == ""
    assert not (bare.path / ".handoff").exists()


def test_a_payload_with_byte_order_marks_on_a_pipe_left_open(wired):
    reading, writing = os.pipe()
    os.write(writing, '\ufeff\ufeff{"conversation_id": "c"}'.encode())
    assert b"The open task" in wired.spawn("hook", "cursor", "start", stdin=reading).communicate(timeout=60)[0]
    os.close(reading)
    os.close(writing)


@pytest.mark.parametrize("event", ["start", "prompt", "stop"])
@pytest.mark.parametrize("caches", ["warm", "deleted", "outdated by a hand edit"])
def test_the_hook_path_imports_nothing_heavy(wired, event, caches):
    wired.run("remember", "Greets", "--cite", "app.py:1")
    Replay(wired, "claude").begin()
    wired.commit("work", {"a.py": "1"})
    for cache in wired.path.glob(".handoff/cache-*") if caches == "deleted" else ():
        cache.unlink()
    if caches == "outdated by a hand edit":
        wired.edit("HANDOFF.md", "The open task", "The edited task")
        wired.edit("WORKLOG.md", "The open task", "The edited task")

    def heavy_imports():
        command = [sys.executable, "-X", "importtime", "-m", "handoff", "hook", "claude", event]
        result = wired.execute(*command, stdin='{"session_id": "s1"}', env={"HANDOFF_NOW": "2026-03-01T10:01:00Z"})
        imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.err.splitlines()}
        assert "handoff" in imported
        heavy = {"typer", "rich", "git", "regex", "markdown_it", "frontmatter", "yaml", "dataclasses"}
        return bool(result.out), imported & heavy

    assert heavy_imports() == (event != "prompt", set())


def commit_output(repo, name):
    repo.write(name, name)
    repo.git("add", name)
    return repo.execute("git", "commit", "-qm", name).err


def test_git_speaks_up_from_the_third_unrecorded_commit_but_not_in_a_rebase(wired):
    assert [commit_output(wired, name) for name in "abc"] == [
        "",
        "",
        "handoff: 3 commits are not in WORKLOG.md yet; run `handoff end`\n",
    ]
    assert "handoff" not in wired.execute("git", "rebase", "--force-rebase", "HEAD~3").err


@pytest.mark.executable
def test_git_says_when_a_pull_changed_the_handoff(wired):
    other = wired.clone("other")
    other.run("init")
    wired.commit("code", {"a.py": "1"})
    assert other.execute("git", "pull", "-q").err == ""
    wired.session("News")
    assert "HANDOFF.md has changed; run `handoff status`" in other.execute("git", "pull", "-q").err


@posix_only
@pytest.mark.executable
def test_before_a_push(repo):
    repo.git("init", "-q", "--bare", "../remote.git")
    repo.write(".git/hooks/pre-push", "#!/bin/sh -eu\nset -eu\ncat > ../pushed\nexit 0\n")
    (repo.path / ".git/hooks/pre-push").chmod(0o755)
    repo.run("init")

    def push(code=0):
        return repo.execute("git", "push", "-q", "../remote.git", "main", code=code).err

    repo.commit("work", {"a.py": "1"})
    assert "unrecorded work (1 commit)" in push()
    assert repo.read("../pushed").startswith("refs/heads/main")
    repo.git("config", "handoff.blockPush", "true")
    repo.commit("more", {"a.py": "2"})
    repo.run("end", "Work")
    assert "would stay behind" in push(code=1)
    repo.commit("log")
    assert push() == ""


@posix_only
@pytest.mark.parametrize(
    ("pushed", "is_stopped"),
    [("other", False), ("v1", False), (":old", False), ("HEAD:new", True), ("other main", True), ("HEAD~1:old", True)],
)
def test_only_a_push_of_this_branch_is_stopped(repo, pushed, is_stopped):
    repo.git("init", "-q", "--bare", "../remote.git")
    repo.git("push", "-q", "../remote.git", "main:old")
    repo.write(".git/hooks/pre-push", "#!/bin/sh\ncat > ../refs\n")
    (repo.path / ".git/hooks/pre-push").chmod(0o755)
    repo.run("init")
    repo.git("config", "handoff.blockPush", "true")
    repo.git("branch", "other")
    repo.commit("work", {"a.py": "1"})
    repo.commit("more", {"a.py": "2"})
    repo.git("tag", "v1")
    told = repo.execute("git", "push", "-q", "../remote.git", *pushed.split(), code=int(is_stopped)).err
    assert ("unrecorded work" in told) == is_stopped
    if not is_stopped:
        assert repo.read("../refs").count("\n") == 1
        repo.git("config", "handoff.blockPush", "false")
        repo.git("push", "-q", "../remote.git", "other:old", "other")
        repo.git("push", "-q", "../remote.git", "other")
        assert repo.read("../refs") == ""


@pytest.mark.skipif(not os.path.exists("/bin/bash"), reason="needs bash")
def test_a_hook_of_the_users_never_goes_on_without_its_refs(repo):
    repo.write(".git/hooks/pre-push", "#!/bin/bash\ncat\n")
    (repo.path / ".git/hooks/pre-push").chmod(0o755)
    repo.run("init")
    # Bash keeps a here-document in a file, unless it is new and that is short.
    refs = "printf 'refs/tags/v%s 1 refs/tags/v 0\\n' {1..9000}"
    assert repo.execute("/bin/bash", "-c", f"{refs} | .git/hooks/pre-push").out.count("\n") == 9000
    full_disk = "trap '' XFSZ; ulimit -f 0"
    assert repo.execute("/bin/bash", "-c", f"{full_disk}; {refs} | .git/hooks/pre-push", code=1).out == ""


def test_committing_old_dirt_is_not_the_sessions_own_work(wired):
    wired.write("old.py", "1")
    session = Replay(wired, "claude")
    session.begin()
    wired.commit("as found")
    assert session.stop() is None


def test_a_pull_that_rebases_says_so_too(wired):
    other = wired.clone("other")
    other.run("init")
    other.commit("local", {"local.py": "1"})
    wired.session("News")
    assert other.execute("git", "pull", "-q", "--rebase").err.count("HANDOFF.md has changed") == 1
    assert other.execute("git", "commit", "-q", "--amend", "-m", "reworded").err == ""


@pytest.mark.parametrize("agent", ["claude", "gemini"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("WORKLOG.md", b"# Log\n- caf\xe9\n"),
        ("HANDOFF.md", b"# Handoff\n- caf\xe9\n"),
        (".handoff.toml", 'expiry_days = "30"'),
        (".handoff.toml", "worklog = "),
        (".handoff.toml", 'worklog = "../LOG.md"'),
    ],
)
def test_a_start_hook_that_cannot_read_the_files_says_so(wired, agent, name, content):
    wired.write(name, content)
    session = Replay(wired, agent)
    (told,) = session.begin()
    assert told.startswith("[handoff] No briefing: ")
    assert name in told or "LOG.md" in told
    wired.git("checkout", "-q", ".")
    wired.git("clean", "-qf")
    assert "The open task" in "".join(session.begin())


def test_no_reminder_while_a_subagent_still_runs(wired):
    session = Replay(wired, "claude")
    session.begin()
    wired.write("work.py", "1")
    assert session.stop(background_tasks=[{"id": "a", "type": "subagent"}]) is None
    done = {"id": "a", "type": "subagent", "status": "completed"}
    assert session.stop(background_tasks=[done, {"id": "c", "type": "workflow", "status": "running"}]) is None
    assert session.stop(background_tasks=[done, {"id": "b", "type": "shell", "status": "running"}])


def test_the_switch_silences_every_hook(wired):
    other = wired.clone("other")
    other.run("init")
    other.env["HANDOFF_HOOKS"] = "off"
    before = sorted(other.path.glob(".handoff/*"))
    for agent in AGENTS:
        assert Replay(other, agent).begin() == []
    assert [commit_output(other, name) for name in "abc"] == [""] * 3
    other.git("config", "handoff.blockPush", "true")
    assert other.execute("git", "push", "-q", "origin", "main:pushed").err == ""
    assert sorted(other.path.glob(".handoff/*")) == before
