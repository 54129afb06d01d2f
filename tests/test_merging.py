import pytest
from scratch import FIXTURES, built_once

from handoff.formats.conflicts import Merged, Sides
from handoff.formats.merge.log import merge_logs
from handoff.memory.merging import merge_text

BOTH = ("HANDOFF.md", "WORKLOG.md")
BOILERPLATE = ["--done", "same line", "--decision", "same decision", "--dead-end", "same dead end"]


def session(repo, title, day, *flags):
    flags = [*BOILERPLATE, "--next", f"after {title}", "--state", f"state of {title}", *flags]
    return repo.session(title, *flags, at=f"2026-03-{day:02}T10:00:00Z")


@pytest.fixture
@built_once
def forked(repo):
    session(repo, "base", 1, "--next", "closed by topic")
    repo.git("checkout", "-q", "-b", "topic")
    session(repo, "topic 1", 2, "--close", "closed by topic")
    session(repo, "topic 2", 4)
    repo.git("checkout", "-q", "main")
    session(repo, "main 1", 3)
    return repo


def assert_joined(repo, titles=("topic 2", "main 1", "topic 1", "base")):
    entries = repo.entries()
    assert [entry["title"] for entry in sorted(entries, key=lambda entry: entry["line"])] == list(titles)
    for entry in entries:
        assert f"- same dead end\n\n### State\n\nstate of {entry['title']}\n" in entry["text"]
    assert sorted(repo.tasks()) == sorted(f"after {title}" for title in titles)
    repo.run("check")


@pytest.mark.parametrize(
    "commands",
    ["merge topic", "rebase topic", "rebase main topic", "merge --squash topic", "cherry-pick topic~ topic"],
)
def test_git_joins_both_sides(forked, commands):
    forked.git(*commands.split())
    assert_joined(forked)
    status = forked.json("status")
    assert status["state"] == "- **topic (Tester):** state of topic 2\n- **main (Tester):** state of main 1"
    assert status["last_session"].startswith("**topic 2**")


def test_picking_only_the_second_session(forked):
    forked.git("cherry-pick", "topic")
    assert forked.titles() == ["topic 2", "main 1", "base"]
    assert "after topic 1" not in forked.tasks()


def test_reverting_an_older_session(forked):
    forked.git("checkout", "-q", "topic")
    forked.git("revert", "--no-edit", "topic~")
    assert forked.titles() == ["topic 2", "base"]
    assert sorted(forked.tasks()) == ["after base", "after topic 2", "closed by topic"]


@pytest.mark.parametrize("how", ["stash", "autostash"])
def test_an_uncommitted_session_survives_a_pull(repo, how):
    other = repo.clone("other")
    other.run("init")
    session(repo, "theirs", 1)
    session(other, "mine", 2)
    other.git("reset", "-q", "HEAD~")
    for command in ["stash", "pull", "stash pop"] if how == "stash" else ["pull --rebase --autostash"]:
        other.git(*command.split())
    assert_joined(other, ("mine", "theirs"))


def test_a_closed_task_does_not_return_after_a_squash(forked):
    forked.git("merge", "--squash", "topic")
    forked.commit("squashed")
    session(forked, "main 2", 5, "--close", "after topic 1")
    forked.git("checkout", "-q", "topic")
    session(forked, "topic 3", 6)
    forked.git("checkout", "-q", "main")
    forked.git("merge", "topic")
    assert forked.titles() == ["topic 3", "main 2", "topic 2", "main 1", "topic 1", "base"]
    assert "after topic 1" not in forked.tasks()
    assert "after topic 3" in forked.tasks()


def test_states_stay_a_flat_list(forked):
    forked.git("merge", "topic")
    forked.git("checkout", "-q", "topic")
    session(forked, "topic 3", 6)
    forked.git("checkout", "-q", "main")
    forked.git("merge", "topic")
    assert (
        forked.json("status")["state"] == "- **topic (Tester):** state of topic 3\n- **main (Tester):** state of main 1"
    )


def test_one_side_edited_by_hand(forked):
    forked.git("reset", "-q", "--hard", "main~")
    forked.edit("WORKLOG.md", 'title" -->\n', 'title" -->\n\n## 2026-03-03 — By hand\n- typed\n')
    forked.edit("WORKLOG.md", "state of base", "state of base, corrected")
    forked.edit("HANDOFF.md", "- [ ] after base", "- [x] after base\n- [ ] typed task")
    forked.edit("HANDOFF.md", "state of base", "typed state")
    forked.edit("HANDOFF.md", "- same line", "- same line\n- typed remark")
    forked.commit()
    forked.git("merge", "topic")
    assert forked.titles() == ["topic 2", "By hand", "topic 1", "base"]
    assert "corrected" in forked.entries()[-1]["text"]
    assert sorted(forked.tasks()) == ["after topic 1", "after topic 2", "typed task"]
    assert all(text in forked.read("HANDOFF.md") for text in ("typed state", "state of topic 2", "typed remark"))


@pytest.mark.parametrize("sample", sorted((FIXTURES / "logs").glob("*.md")), ids=lambda path: path.name[:2])
def test_an_adopted_log(bare, sample):
    bare.write("WORKLOG.md", sample.read_bytes())
    bare.write("HANDOFF.md", "# Notes\n## Next steps\n- old task\n")
    bare.run("init", "--no-hooks")
    bare.commit()
    old = [entry["text"] for entry in bare.entries()]
    bare.git("checkout", "-q", "-b", "topic")
    session(bare, "topic", 2)
    bare.git("checkout", "-q", "main")
    session(bare, "main", 1)
    ours = bare.bytes("WORKLOG.md")
    bare.git("merge", "topic")
    entries = bare.entries()
    assert [entry["title"] for entry in entries[:2]] == ["topic", "main"]
    assert [entry["text"] for entry in entries[2:]] == old
    top = ours.index(b"## 2026-03-01 10:00")
    assert bare.bytes("WORKLOG.md").startswith(ours[:top])
    assert bare.bytes("WORKLOG.md").endswith(ours[top:])
    assert sorted(bare.tasks()) == ["after main", "after topic", "old task"]


def test_what_cannot_be_decided_gets_markers(forked):
    for branch in ("topic", "main"):
        forked.git("checkout", "-q", branch)
        forked.edit("WORKLOG.md", "state of base", f"corrected on {branch}")
        forked.commit()
    forked.git("merge", "topic", code=1)
    assert "<<<<<<< ours\ncorrected on main\n=======\ncorrected on topic\n>>>>>>> theirs" in forked.read("WORKLOG.md")
    assert "by hand" in forked.run("resolve", code=1).out


@pytest.mark.parametrize("program", [None, "exit 1", "exit 0", "kill -9 $$"])
def test_a_missing_or_broken_program_falls_back_to_markers(forked, program):
    import os

    tools = forked.path.parent / "fake"
    if program:
        forked.write(tools / "handoff", f"#!/bin/sh\n{program}\n")
        (tools / "handoff").chmod(0o755)
    path = os.pathsep.join([str(tools), *forked.env["PATH"].split(os.pathsep)[1:]])
    forked.git("merge", "topic", code=1, env={"PATH": path})
    for name in BOTH:
        assert all(text in forked.read(name) for text in ("<<<<<<<", "topic 2", "main 1"))


@pytest.mark.parametrize("then", ["", "git add", "commit and clone", "diff3"])
def test_resolve_gives_what_the_driver_gives(forked, then):
    other = forked.clone("other")
    forked.git("merge", "topic")
    other.git("-c", f"merge.conflictStyle={'diff3' if then == 'diff3' else 'merge'}", "merge", "origin/topic", code=1)
    if then == "git add":
        other.git("add", "-A")
    if then == "commit and clone":
        other.commit("markers and all")
        other = other.clone("third")
    other.run("resolve")
    assert [other.read(name) for name in BOTH] == [forked.read(name) for name in BOTH]
    assert other.git("ls-files", "--unmerged") == ""


def test_readers_name_resolve_and_writers_refuse(forked):
    other = forked.clone("other")
    other.git("merge", "origin/topic", code=1)
    before = other.snapshot()
    for command in ("start", "status", "log", "show 1", "search base", "recall base", "facts", "why app.py", "check"):
        result = other.run(*command.split(), code=None)
        assert "handoff resolve" in result.out + result.err, command
    for command in ("end x", "note x", "remember x"):
        assert "handoff resolve" in other.run(*command.split(), code=2).err
    assert [other.snapshot()[name] for name in BOTH] == [before[name] for name in BOTH]


def test_resolve_keeps_an_edit_made_during_the_conflict(forked):
    other = forked.clone("other")
    other.git("merge", "origin/topic", code=1)
    other.edit("WORKLOG.md", "state of base", "state of base\nadded during the conflict")
    other.run("resolve")
    assert_joined(other)
    assert "added during the conflict" in other.entries()[-1]["text"]


def test_check_finds_duplicates_secrets_and_bloat(repo):
    repo.session("One")
    repo.run("check")
    log = repo.read("WORKLOG.md")
    repo.write("WORKLOG.md", log + "\n" + log[log.index("\n## ") :] + "password=hunter2x\n")
    repo.write("HANDOFF.md", repo.read("HANDOFF.md") + "x" * 6000)
    output = repo.run("check", code=1).out
    assert all(text in output for text in ("duplicate entry id", "credential", "over its budget"))
    assert "hunter2x" not in output


def test_a_task_added_after_the_other_side_closed_its_namesake_stays(repo):
    repo.git("checkout", "-q", "-b", "topic")
    session(repo, "topic 1", 1, "--next", "Run tests")
    session(repo, "topic 2", 2, "--close", "Run tests")
    repo.git("checkout", "-q", "main")
    session(repo, "main", 3, "--next", "Run tests")
    repo.git("merge", "topic")
    assert "Run tests" in repo.tasks()


def test_hand_edits_after_the_older_sides_end_reach_the_log(forked):
    forked.edit("HANDOFF.md", "- same line", "- same line\n- typed remark")
    forked.edit("HANDOFF.md", "- [ ] after main 1", "- [x] after main 1")
    forked.commit()
    forked.git("merge", "topic")
    forked.run("end", "Later")
    assert all(text in forked.entries()[0]["text"] for text in ("typed remark", "### Closed\n\n- after main 1"))


def test_two_sides_may_each_delete_what_the_other_left():
    upper, lower = b"## 2025-01-02\n- b\n\n", b"## 2025-01-01\n- a\n"
    assert merge_logs(Sides(upper + lower, upper, lower), merge_text) == Merged(b"", True)


def test_a_preamble_that_one_side_adds_keeps_its_spacing():
    entry = b"## 2025-01-01\n- a\n"
    merged = merge_logs(Sides(entry, entry + b"- b\n", b"Rules.\n" + entry), merge_text)
    assert merged == Merged(b"Rules.\n" + entry + b"- b\n", True)


def test_lines_of_an_own_list_that_differ_only_in_a_sign_both_stay(repo):
    lines = ["- ✅ staging", "- ❌ staging", "- High: 5 retries", "- Low: 5 retries"]
    repo.run("end", "base")
    repo.edit("HANDOFF.md", "## Next", "\n".join(["## Checks", "", *lines, "", "## Next"]))
    repo.commit("base")
    for branch in ("topic", "other"):
        repo.git("checkout", "-q", "-b", branch, "main")
        repo.edit("HANDOFF.md", lines[-1], f"{lines[-1]}\n- on {branch}")
        repo.commit(branch)
    repo.git("merge", "topic")
    assert "\n".join([*lines, "- on other", "- on topic"]) in repo.read("HANDOFF.md")


def test_an_empty_bullet_in_an_own_list_is_merged(repo):
    repo.run("end", "base")
    repo.edit("HANDOFF.md", "## Next", "## Checks\n\n- lint\n\n## Next")
    repo.commit("base")
    for branch, added in (("topic", "- on topic"), ("other", "- \n- on other")):
        repo.git("checkout", "-q", "-b", branch, "main")
        repo.edit("HANDOFF.md", "- lint", f"- lint\n{added}")
        repo.commit(branch)
    repo.git("merge", "topic")
    assert "- lint\n- \n- on other\n- on topic\n" in repo.read("HANDOFF.md")
