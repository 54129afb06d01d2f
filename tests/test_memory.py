"""One owner for the two files: every reader agrees, whatever the caches hold."""

import shutil
from typing import NamedTuple

import pytest

from handoff.formats.summary import Summary
from handoff.memory.layout import Layout, Place
from handoff.memory.memory import Memory
from handoff.read.briefing.status import read_status
from handoff.repo.lock import locked
from handoff.repo.memo import Memo
from handoff.repo.repo import Repo as Project
from handoff.sessions.session import Caller
from handoff.write.end import end_session


def test_recall_finds_a_fact_added_by_hand(repo):
    repo.run("end", "One", "--learned", "Money is cents")
    repo.edit("HANDOFF.md", "- Money is cents", "- Money is cents\n- Never deploy on Fridays")
    assert [fact["text"] for fact in repo.json("recall", "deploy fridays")["facts"]] == ["Never deploy on Fridays"]


@pytest.mark.parametrize("heading", ["### Learned:", "### Learned\n", "#### Learned"])
def test_a_forgotten_fact_of_a_hand_written_entry_is_not_briefed(repo, heading):
    repo.run("end", "One", at="2026-03-01T10:00:00Z")
    entry = f"## 2026-03-02 — By hand\n- typed\n{heading}\n- Tests need Docker\n"
    repo.edit("WORKLOG.md", 'title" -->\n', f'title" -->\n\n{entry}')
    repo.env["HANDOFF_NOW"] = "2026-03-03T10:00:00Z"
    repo.run("forget", repo.json("facts")[0]["id"])
    briefing = repo.run("start").out
    assert ("typed" in briefing, "Docker" in briefing) == (True, False)


def test_closing_a_closed_task_after_a_formatter(repo):
    repo.run("end", "Plan", "--next", "Fix rounding")
    repo.run("end", "Fixed", "--close", "1")
    repo.edit("WORKLOG.md", "### Closed\n", "### Closed\n\n")
    assert "closed already" in repo.run("end", "Again", "--close", "rounding").err


@pytest.mark.parametrize(("files", "folders"), [(40, 1), (100, 7)])
def test_edits_among_up_to_100_recorded_files_are_told_apart_without_the_store(repo, files, folders):
    names = [f"made/{n % folders}/{n}.py" for n in range(files)]
    for name in names:
        repo.write(name, name)
    repo.run("end", "Many")
    for edits in (1, 2):
        repo.write(names[edits], "edited")
        assert repo.unrecorded() == ([], names[1 : edits + 1])
        shutil.rmtree(repo.path / ".handoff")
        assert repo.unrecorded() == ([], names[1 : edits + 1])


@pytest.mark.parametrize(("files", "folders", "named"), [(101, 1, "made/0/"), (600, 40, "made/")])
def test_an_edit_among_more_is_still_seen_without_the_store(repo, files, folders, named):
    names = [f"made/{n % folders}/{n}.py" for n in range(files)]
    for name in names:
        repo.write(name, name)
    repo.run("end", "Many")
    repo.write(names[1], "edited")
    assert repo.unrecorded() == ([], [names[1]])
    shutil.rmtree(repo.path / ".handoff")
    assert repo.unrecorded() == ([], [named])


def test_an_uncommitted_entry_by_hand_does_not_cover_work_done_after_it(repo):
    repo.session("One")
    repo.edit("WORKLOG.md", 'title" -->\n', 'title" -->\n\n## 2020-01-01 — By hand\n- did a\n')
    repo.write("later.py", "1")
    repo.run("note", "thinking")
    assert repo.unrecorded() == ([], ["later.py"])
    shutil.rmtree(repo.path / ".handoff")
    assert repo.unrecorded() == ([], ["later.py"])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_long_log_says_the_same_without_its_index(repo, by_hand):
    def entry(n):
        hidden = "" if by_hand else f"<!-- handoff id=old{n:05} kind=end -->\n"
        return f"## 2025-01-01 — Old {n}\n{hidden}- {'word ' * 80}\n\n### Learned\n- Fact {n} holds\n\n"

    repo.commit("long", {"WORKLOG.md": repo.read("WORKLOG.md") + "\n" + "".join(map(entry, range(700)))})
    repo.env["HANDOFF_NOW"] = "2025-01-02T10:00:00Z"
    repo.run("note", "early", "--session", "s")
    repo.run("end", "Long", "--file", "-", stdin="word " * 40_000)
    repo.run("forget", repo.json("remember", "fact 699 holds")["id"])
    repo.run("end", "Mine", "--session", "s")
    assert repo.titles()[:5] == ["Mine", "Facts", "Facts", "Long", "Old 0"]
    assert len(repo.json("facts")) == 699
    assert list(repo.path.glob(".handoff/index-*"))
    cached = repo.run("status").out
    shutil.rmtree(repo.path / ".handoff")
    assert repo.run("status").out == cached


def test_a_memory_outside_the_repository(in_process, tmp_path):
    paths = Layout(*(Place(tmp_path / "private" / name, name) for name in ("HANDOFF.md", "WORKLOG.md", "worklog.d")))
    in_process.write("work.py", "1\n")
    end_session(Memory(Project(in_process.path), paths), Caller(), Summary("Private", next=("Go on",)))
    memory = Memory(Project(in_process.path), paths)
    status = read_status(memory)
    assert (status.handoff.tasks, status.unrecorded.files, status.warnings) == (["Go on"], [], [])
    assert [entry.location for entry in memory.log.entries()] == [("WORKLOG.md", 7)]
    assert in_process.git("status", "--porcelain") == "?? work.py"


def test_a_dry_run_shows_what_is_then_written(repo):
    flags = ["One", "--done", "work", "--next", "task", "--learned", "Greets `app.py:1`", "--session", "s"]
    repo.env["HANDOFF_NOW"] = "2026-03-01T10:00:00Z"
    repo.run("remember", "Greets", "--session", "s")
    planned = repo.json("end", *flags, "--dry-run")
    repo.run("end", *flags)
    assert (repo.read("WORKLOG.md").endswith(planned["entry"]), repo.read("HANDOFF.md")) == (True, planned["handoff"])


def test_a_cache_is_not_read_with_other_fields(in_process):
    class Before(NamedTuple):
        names: tuple[str, ...]

    class After(NamedTuple):
        names: tuple[str, ...]
        repo: str = ""

    store, value = Project(in_process.path), {"a": [Before(("x", "y"))]}
    Memo("test", dict[str, list[Before]]).put(store, "key", value)
    assert Memo("test", dict[str, list[Before]]).peek(store, "key") == value
    assert Memo("test", dict[str, list[Before]]).peek(store, "other") is None
    assert Memo("test", dict[str, list[After]]).peek(store, "key") is None


def test_no_hook_waits_for_a_writer(in_process):
    in_process.run("end", "One", "--next", "The task")
    with locked(Project(in_process.path).state.path("lock")):
        assert "The task" in in_process.run("hook", "claude", "start", stdin="{}").out
        in_process.run("hook", "claude", "prompt", stdin='{"prompt": "go"}')
        in_process.write("work.py", "1")
        assert "handoff end" in in_process.run("hook", "claude", "stop", stdin="{}").out
    assert not (in_process.path / ".handoff/hook-errors.log").exists()
