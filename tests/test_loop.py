"""init, start, end, note, log and show."""

import os
import subprocess

import pytest
from scratch import Repo, posix_only


def test_a_session_reaches_the_next_briefing(repo):
    repo.run("start", "--agent", "claude")
    commit = repo.commit("Add refunds", {"refunds.py": "x = 1\n"})
    repo.write("draft.py", "y = 2\n")
    flags = ["--done", "Reused the order id", "--dead-end", "A Redis lock", "--state", "In staging", "--next", "Round"]
    repo.run("end", "Make refunds safe", "--agent", "claude", *flags, at="2026-03-01T14:03:09+09:00")

    (entry,) = repo.entries()
    assert (entry["title"], entry["agent"], entry["branch"]) == ("Make refunds safe", "claude", "main")
    assert entry["date"] == "2026-03-01T14:03:09+09:00"
    assert repo.read("WORKLOG.md").split("\n")[entry["line"] - 1] == "## 2026-03-01 14:03 +09:00 — Make refunds safe"
    assert f"`{commit[:7]}` Add refunds" in entry["text"]
    assert "Files: `draft.py`, `refunds.py`" in entry["text"]
    assert "<!--" not in entry["text"]
    assert "Decisions" not in entry["text"]

    briefing = repo.run("start", "--agent", "codex").out
    order = ["Notes left by Tester with claude", "1. Round", "In staging", "Dead end: A Redis lock", "handoff end"]
    assert sorted(order, key=briefing.rindex) == order


@pytest.mark.parametrize("command", ["start", "status", "log", "show 1", "search x", "end x", "note x", "facts"])
def test_without_the_files_commands_name_init(bare, command):
    result = bare.run(*command.split(), code=2)
    assert "handoff init" in result.err
    assert result.err.count("\n") == 1
    assert not (bare.path / ".handoff").exists()


def test_reading_leaves_the_tree_clean(repo):
    repo.session("One", "--learned", "Greets (`app.py:1`)")
    for command in ("start", "status", "log", "show 1", "search One", "recall one", "facts", "check", "why app.py"):
        repo.run(*command.split())
    assert repo.git("status", "--porcelain") == ""


def test_works_without_git_and_from_a_subfolder(folder):
    folder.run("init")
    folder.write("deep/er/a.py", "A = 1\n")
    folder.run("end", "No git", "--next", "Go on", "--learned", "A is one `a.py:1`", cwd="deep/er")
    status = folder.json("status", cwd="deep")
    assert status["next"] == ["Go on"]
    assert status["facts"][0]["citations"] == [{"path": "deep/er/a.py", "start": 1, "end": 1}]


def test_works_in_a_linked_worktree(repo):
    repo.git("worktree", "add", "-q", "../side", "-b", "side")
    repo.run("end", "On the side", cwd="../side")
    assert repo.json("log", cwd="../side")[0]["branch"] == "side"
    assert repo.entries() == []


def test_a_session_adds_to_its_entry_until_that_is_committed(repo):
    mine = ["--session", "one"]
    repo.run("note", "Chose SQLite", "--as", "decision", *mine, at="2026-03-01T10:00:00Z")
    repo.run("end", "Someone else", at="2026-03-01T10:10:00Z")
    repo.edit("WORKLOG.md", "- Chose SQLite", "- Chose SQLite\n- Added by hand")
    repo.run("end", "Storage", "--done", "Wrote it", *mine, at="2026-03-01T10:20:00Z")
    assert repo.titles() == ["Storage", "Someone else"]
    assert "- Chose SQLite\n- Added by hand" in repo.entries()[0]["text"]
    assert repo.entries()[0]["line"] < repo.entries()[1]["line"]

    repo.commit()
    committed = repo.entries()[0]["text"]
    repo.run("end", "Tests", "--done", "Tested it", *mine, at="2026-03-01T10:30:00Z")
    assert repo.entries()[1]["text"] == committed
    assert all(text in repo.read("HANDOFF.md") for text in ("**Tests**", "Storage", "Wrote it", "Tested it"))


def test_two_idle_hours_end_a_session(repo):
    repo.run("end", "Early", "--session", "s", at="2026-03-01T10:00:00Z")
    repo.run("end", "Still", "--session", "s", at="2026-03-01T11:59:00Z")
    repo.run("end", "Late", "--session", "s", at="2026-03-01T14:00:00Z")
    assert repo.titles() == ["Late", "Still"]
    assert "- Earlier: Early" in repo.entries()[1]["text"]


def test_writers_without_a_session_get_an_entry_each(repo):
    repo.run("note", "a")
    repo.run("note", "b")
    repo.run("start")
    repo.run("note", "c")
    repo.run("end", "d")
    repo.run("end", "e")
    assert repo.titles() == ["e", "d", "b", "a"]


def test_a_repeated_summary_makes_one_entry_unless_something_changed(repo):
    repo.run("end", "Plan", "--next", "a", "--next", "b")
    for _ in range(2):
        repo.run("end", "Same", "--close", "1")
    assert (repo.titles(), repo.tasks()) == (["Same", "Plan"], ["b"])
    repo.write("new.py", "1\n")
    repo.run("end", "Same", "--close", "1")
    assert len(repo.entries()) == 3


@pytest.mark.parametrize(
    ("env", "flags", "agent"),
    [
        ({"CLAUDECODE": "1"}, [], "claude"),
        ({"CODEX_THREAD_ID": "t"}, [], "codex"),
        ({"CLAUDECODE": "1", "HANDOFF_AGENT": "aider"}, [], "aider"),
        ({"HANDOFF_AGENT": "aider"}, ["--agent", "Gemini"], "gemini"),
        ({}, [], None),
    ],
)
def test_who_is_writing(repo, env, flags, agent):
    repo.run("end", "x", *flags, env=env)
    assert repo.entries()[0]["agent"] == agent


def test_a_newer_note_is_briefed_but_facts_are_no_session(repo):
    repo.run("end", "Old", "--session", "s")
    assert "Newer in the log" not in repo.run("status").out
    repo.run("remember", "Tabs are fine", "--session", "s")
    repo.run("remember", "Spaces are too")
    assert "Newer in the log" not in repo.run("status").out
    repo.run("note", "Found the leak", "--session", "s")
    assert "Found the leak" in repo.run("status").out
    repo.edit("WORKLOG.md", 'title" -->\n', 'title" -->\n\n## 2099-01-01 — By hand\n- typed in\n')
    assert "typed in" in repo.run("status").out


def test_an_empty_summary_is_refused_and_auto_adds_to_the_last_session(repo):
    assert "empty" in repo.run("end", code=2).err
    repo.run("end", " ", "--done", "", code=2)
    repo.session("Real", "--done", "Real work")
    assert repo.run("end", "--auto").out == "Nothing to record.\n"
    repo.commit("Bump", {"v": "2"})
    repo.run("end", "--auto")
    assert "automatically" in repo.entries()[0]["text"]
    assert all(text in repo.read("HANDOFF.md") for text in ("**Real**", "Real work", "Bump"))


def test_dry_run_writes_nothing_and_commit_takes_only_the_two_files(repo):
    assert "— Try" in repo.run("end", "Try", "--dry-run").out
    assert repo.git("status", "--porcelain") == ""
    repo.write("staged.py", "1\n")
    repo.git("add", "staged.py")
    repo.run("end", "Done", "--commit")
    assert repo.git("show", "--name-only", "--format=") == "HANDOFF.md\nWORKLOG.md"
    repo.git("config", "handoff.commit", "true")
    assert repo.json("end", "Again")["commit"]
    assert repo.git("status", "--porcelain") == "A  staged.py"


def test_the_handoff_and_the_briefing_keep_their_budgets(repo):
    done = [part for n in range(300) for part in ("--done", f"한국어로 쓴 아주 긴 줄 {n} " * 3)]
    learned = [part for n in range(100) for part in ("--learned", f"Fact number {n} " + "word " * 20)]
    repo.run("end", "Big", *done, *learned, "--state", "s" * 1500, "--next", "kept")
    handoff = repo.read("HANDOFF.md")
    assert 5000 < len(handoff.encode()) <= 6000
    assert all(text in handoff for text in ("s" * 1500, "kept", f"handoff show {repo.entries()[0]['id']}", "Fact"))

    tasks = [part for n in range(200) for part in ("--next", f"작업 {n} " + "가" * 40)]
    assert "over its budget" in repo.run("end", "Huge", "--state", "상태 " * 5000, *tasks).err
    assert len(repo.tasks()) == 201
    briefing = repo.run("start").stdout
    assert 7000 < len(briefing) <= 9000
    assert all(text in briefing.decode() for text in ("more tasks left out", "## Current state", "handoff end"))
    assert "Kept from the handoff" not in repo.read("WORKLOG.md")


def test_text_added_to_the_handoff_goes_into_the_log_before_it_is_dropped(repo):
    repo.run("end", "One", "--done", "first", "--state", "old state", "--next", "a", "--next", "b")
    repo.edit("HANDOFF.md", "- first", "- first\n- slipped in")
    repo.edit("HANDOFF.md", "old state", "old state, amended")
    repo.edit("HANDOFF.md", "- [ ] a", "- [x] a")
    repo.edit("HANDOFF.md", "- [ ] b", "- [ ] b\n  - detail\n* c\n\n## Mine\nA private section")
    repo.edit("HANDOFF.md", "format: 1\n", "format: 1\nowner: me # keep\n")
    assert "A private section" in repo.run("start").out
    assert "Closed: a" in repo.run("end", "Two", "--state", "new").out
    assert all(text in repo.entries()[0]["text"] for text in ("slipped in", "amended"))
    assert repo.read("HANDOFF.md").endswith("- [ ] c\n\n## Mine\nA private section\n")
    assert repo.tasks() == ["b\n- detail", "c"]
    assert "owner: me # keep" in repo.read("HANDOFF.md")


def test_warnings_about_age_branch_upstream_and_other_sessions(repo):
    repo.session("Old", at="2026-01-01T10:00:00Z")
    other = repo.clone("other")
    repo.session("Newer", at="2026-01-02T10:00:00Z")
    other.git("fetch", "-q")
    other.git("checkout", "-q", "-b", "topic", "--track", "origin/main")
    other.git("reset", "-q", "--hard", "HEAD~")
    other.run("start", "--agent", "codex", "--session", "c", at="2026-03-01T10:00:00Z")
    warnings = "\n".join(other.json("start", "--session", "d", at="2026-03-01T10:05:00Z")["warnings"])
    for text in ("59 days old", "branch `main`", "newer handoff is on `origin/main`", "codex, active 5 minutes ago"):
        assert text in warnings


def test_log_filters_and_show(repo):
    repo.run("end", "Jan", "--agent", "claude", at="2026-01-10T23:30:00+09:00")
    repo.git("checkout", "-q", "-b", "topic")
    repo.run("end", "Mar", "--agent", "codex", at="2026-03-01T10:00:00Z")
    repo.run("end", "Back-filled", at="2026-02-01T10:00:00Z")

    def titles(*flags):
        return [entry["title"] for entry in repo.json("log", *flags, at="2026-03-05T00:00:00Z")]

    assert titles() == ["Mar", "Back-filled", "Jan"]
    assert titles("-n", "1") == titles("--since", "7d") == titles("--agent", "codex") == ["Mar"]
    assert titles("--until", "2026-01-10") == titles("--branch", "main") == ["Jan"]
    assert repo.run("show", "3").out == repo.run("show", repo.entries()[2]["id"]).out
    for bad in (["show", "0"], ["show", "4"], ["show", "zz"], ["log", "--since", "soon"], ["log", "--nope"], ["lgo"]):
        assert repo.run(*bad, code=2).err.count("\n") == 1
    assert "HANDOFF_NOW" in repo.run("end", "x", at="noon", code=2).err


@posix_only
def test_a_pipe_that_is_set_not_to_wait_has_not_ended_when_it_is_empty(repo):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.write(writing, b"## Done\n- the start\n")
    process = repo.spawn("end", "Slow", stdin=reading)
    assert b"went quiet" in process.communicate(timeout=60)[1]
    os.close(reading)
    os.close(writing)


def test_an_idle_pipe_is_skipped_and_a_here_document_is_read(repo):
    reading, writing = os.pipe()
    process = repo.spawn("end", "Idle", stdin=reading)
    assert b"idle" in process.communicate(timeout=60)[1]
    os.close(reading)
    os.close(writing)
    repo.run("end", "Both", "--next", "flag", stdin="## Done\n- piped\n")
    assert "- piped" in repo.entries()[0]["text"]
    assert repo.titles() == ["Both", "Idle"]


@posix_only
def test_a_bare_end_waits_for_a_slow_pipe(repo):
    repo.execute("sh", "-c", "(sleep 2; echo '# Slow') | handoff end")
    assert repo.titles() == ["Slow"]


@posix_only
def test_a_terminal_gets_the_editor(repo):
    import pty

    repo.run("end", "Plan", "--next", "keep", "--next", "drop", "--next", "tick")
    script = "s/^# $/# Edited/; /\\] drop/d; s/\\[ \\] tick/[x] tick/"
    repo.write("../editor", f'#!/bin/sh\ntext=$(sed \'{script}\' "$1"); echo "$text" > "$1"\n')
    (repo.path.parent / "editor").chmod(0o755)
    leader, follower = pty.openpty()
    for editor, status in (("true", 2), (str(repo.path.parent / "editor"), 0)):
        repo.env["EDITOR"] = editor
        process = repo.spawn("end", stdin=follower)
        process.communicate(timeout=60)
        assert process.returncode == status
    os.close(leader)
    os.close(follower)
    assert (repo.titles(), repo.tasks()) == (["Edited", "Plan"], ["keep"])
    assert "Save and close" not in repo.read("WORKLOG.md")


@posix_only
def test_a_closed_pipe_is_quiet(repo):
    repo.write("WORKLOG.md", "".join(f"## 2026-01-01 — entry {n}\n- text\n" for n in range(20000)))
    for command in (["search", "text"], ["log", "--all"]):
        process = repo.spawn(*command, stdout=subprocess.PIPE)
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
@pytest.mark.parametrize("command", ["status", "log", "show 1", "search -C1 list", "recall list", "facts", "doctor"])
def test_a_terminal_gets_colour_and_users_text_as_written(repo, command):
    import pty

    text = "[x] list[str] :100: __init__.py Vec<T> 환불"
    repo.run("end", text, "--done", text, "--learned", text)

    def on_terminal(**env):
        repo.env |= {"TERM": "xterm", "COLUMNS": "200", **env}
        leader, follower = pty.openpty()
        process = repo.spawn(*command.split(), stdout=follower)
        os.close(follower)
        shown = b""
        try:
            while chunk := os.read(leader, 65536):
                shown += chunk
        except OSError:
            pass
        os.close(leader)
        assert process.communicate()[1] == b""
        return shown.decode()

    assert "\x1b[" in on_terminal()
    plain = on_terminal(NO_COLOR="1")
    assert "\x1b[" not in plain
    assert command == "doctor" or text in plain
    assert "\x1b" not in repo.run(*command.split(), env={"FORCE_COLOR": "1"}).out


def test_shell_completion(folder):
    def complete(words):
        env = {"_HANDOFF_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return folder.run(env=env).out.split()

    assert complete("handoff sta") == ["start", "status"]
    assert complete("handoff end --dea") == ["--dead-end"]


def test_caches_filled_by_writes_say_what_a_fresh_read_says(repo):
    entries = (
        f"## 2025-01-01 10:00 +00:00 — Old {n}\n<!-- handoff id=old{n:05} kind=end by=a{n // 240} -->\n"
        f"\n### Learned\n- Old fact {n} <!-- handoff fact=fact{n:04} -->\n"
        for n in range(250)
    )
    repo.commit("a long log", {"WORKLOG.md": repo.read("WORKLOG.md") + "\n" + "\n".join(entries)})
    repo.run("start", "--session", "s")
    repo.run("note", "early", "--session", "s")
    repo.run("remember", "old fact 7")
    repo.write("work.py", "1")
    repo.run("end", "One", "--learned", "New fact", "--session", "s")
    repo.run("forget", "fact0009")
    repo.run("end", "Two", "--learned", "new fact", "--session", "s")
    repo.run("note", "late")
    commands = (["status"], ["status", "--json"], ["facts", "--all", "--json"])
    cached = [repo.run(*command).out for command in commands]
    for cache in repo.path.glob(".handoff/cache-*"):
        cache.unlink()
    assert [repo.run(*command).out for command in commands] == cached
    assert len(repo.entries()) == 254


def test_only_hand_written_text_is_kept_from_the_handoff(repo):
    repo.run("end", "One", "--done", "not safe to deploy", "--state", "red", "--session", "s")
    repo.edit("WORKLOG.md", "not safe", "not yet safe")
    repo.edit("WORKLOG.md", "Author: Tester", "Author: Pair · ticket PAY-12")
    repo.run("end", "Two", "--session", "s")
    assert "Kept from" not in repo.read("WORKLOG.md")
    assert all(text in repo.entries()[0]["text"] for text in ("Author: Pair", "ticket PAY-12"))
    repo.edit("HANDOFF.md", "\nred", "\nsafe to deploy")
    repo.run("end", "Three")
    repo.run("end", "Four", "--state", "green")
    assert "## Current state\nsafe to deploy" in repo.entries()[0]["text"]


def test_two_agents_with_one_session_id_get_an_entry_each(repo):
    for agent in ("claude", "codex"):
        repo.run("end", agent, "--agent", agent, "--session", "1")
    assert [(entry["title"], entry["agent"]) for entry in repo.entries()] == [("codex", "codex"), ("claude", "claude")]


@pytest.mark.parametrize("session", [{}, {"HANDOFF_SESSION": "s1"}])
def test_amend_spares_notes_from_before_and_after_the_end(repo, session):
    repo.env |= session
    repo.run("start")
    repo.run("note", "Polling overloads the queue", "--as", "dead-end")
    repo.run("end", "Queue", "--dead-end", "Batchs time out")
    repo.run("note", "Two workers race", "--as", "dead-end")
    for text in ("Batches tim out", "Batches time out"):
        repo.run("end", "--amend", "--dead-end", text)
    log = repo.read("WORKLOG.md")
    assert all(text in log for text in ("Polling overloads", "Two workers race", "Batches time out"))
    assert "Batchs" not in log
    assert "tim out" not in log


def test_amend_without_an_id_takes_no_other_sessions_entry(bare):
    bare.run("init", "--local")
    other = Repo(bare.path.with_name("other"), bare.env)
    bare.git("worktree", "add", "-q", str(other.path), "-b", "billing")
    bare.run("end", "Parser", "--dead-end", "A regex is slow")
    other.run("end", "Billing", "--dead-end", "Floats drift")
    bare.run("end", "--amend", "--dead-end", "A regex is slow on large input")
    bare.run("search", "Floats drift")
    bare.run("start")
    refused = bare.run("end", "--amend", "--dead-end", "Three legs wobble", code=2).err
    bare.run("end", "--file", refused.rpartition("--file ")[2].strip("`\n"))
    for text in ("large input", "Three legs"):
        bare.run("search", text)
