import pytest
from scratch import Repo, built_once

from handoff.sessions.history.commits import FileChange, worktree_blob
from handoff.sessions.history.marking import checksums

NOTHING = ([], [])
LINES = "".join(f"line {n}\n" for n in range(30))


def test_history_from_before_init_and_our_own_files_do_not_count(bare):
    bare.commit("old", {"old.py": "1"})
    bare.run("init", "--agent", "all", "--mcp", "--allow")
    assert bare.unrecorded() == NOTHING
    bare.commit("init")
    assert bare.unrecorded() == bare.clone("fresh").unrecorded() == NOTHING


@pytest.mark.parametrize("adopted", [False, True])
def test_forgotten_work_shows_in_every_clone(bare, adopted):
    if adopted:
        bare.commit("notes", {"WORKLOG.md": "## 2025-01-01 old\n", "HANDOFF.md": "# Mine\n"})
        bare.commit("before init", {"old.py": "1"})
    bare.run("init")
    bare.commit("init")
    bare.commit("forgotten", {"a.py": "1"})
    bare.write("b.py", "1")
    assert bare.unrecorded() == (["forgotten"], ["b.py"])
    assert bare.clone("fresh").unrecorded() == (["forgotten"], [])
    bare.run("check")
    bare.run("check", "--strict", code=1)


def test_the_next_end_reconstructs_it_as_an_entry_of_its_own(repo):
    repo.commit("forgotten", {"a.py": "1"})
    repo.write("left.py", "1")
    assert "forgotten" in repo.run("start").out
    repo.git("add", "left.py")
    repo.write("mine.py", "1")
    repo.git("add", "mine.py")
    repo.git("commit", "-qm", "my commit", "mine.py")
    repo.run("end", "Mine")
    mine, rebuilt = (entry["text"] for entry in repo.entries())
    assert "Reconstructed" in rebuilt
    assert [text in rebuilt for text in ("forgotten", "left.py", "my commit")] == [True, True, False]
    assert [text in mine for text in ("forgotten", "left.py", "my commit")] == [False, False, True]
    assert repo.unrecorded() == NOTHING
    repo.commit()
    assert repo.clone("fresh").unrecorded() == NOTHING


def test_without_a_start_it_is_the_ends_own_and_a_note_accounts_for_nothing(repo):
    repo.commit("work", {"a.py": "1"})
    repo.run("note", "thinking")
    repo.run("remember", "a fact")
    assert repo.unrecorded() == (["work"], [])
    repo.run("end", "Mine")
    assert repo.titles() == ["Mine", "Facts", "thinking"]
    assert repo.unrecorded() == NOTHING


def test_work_that_may_be_another_active_sessions_is_left_to_it(repo):
    repo.run("start", "--session", "a")
    repo.commit("by a", {"a.py": "1"})
    repo.write("dirty.py", "1")
    repo.run("start", "--session", "b")
    repo.run("note", "still here", "--session", "a")
    repo.write("b.py", "1")
    repo.git("add", "b.py")
    repo.git("commit", "-qm", "by b")
    repo.run("end", "B", "--session", "b")
    assert repo.unrecorded() == (["by a"], ["dirty.py"])
    repo.run("end", "A", "--session", "a")
    assert repo.titles() == ["A", "B"]
    assert "by a" in repo.entries()[0]["text"]
    assert repo.unrecorded() == NOTHING


def test_what_an_entry_saw_uncommitted(repo):
    repo.write("seen.py", "x=1")
    (repo.path / "app.py").unlink()
    repo.run("end", "Seen")
    assert repo.unrecorded() == NOTHING
    repo.write("seen.py", "x = 1\n")
    assert repo.unrecorded() == ([], ["seen.py"])
    repo.commit("formatted")
    assert repo.unrecorded() == repo.clone("fresh").unrecorded() == NOTHING
    repo.commit("again", {"seen.py": "x = 2\n"})
    assert repo.unrecorded() == (["again"], [])


def test_other_paths_in_that_commit_are_unrecorded(repo):
    repo.write("seen.py", "1")
    repo.run("end", "Seen")
    repo.commit("mixed", {"extra.py": "1"})
    assert repo.unrecorded() == (["mixed"], [])
    repo.run("end", "--auto")
    assert "Files: `extra.py`\n" in repo.entries()[0]["text"] + "\n"


@pytest.fixture
@built_once
def topic(repo):
    """A recorded branch, and a main that has moved on in the same file."""
    repo.session("Base", files={"shared.py": LINES})
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit("one", {"shared.py": LINES.replace("line 1\n", "one\n")})
    repo.commit("two", {"shared.py": LINES.replace("line 1\n", "two\n"), "b.py": "1"})
    repo.session("Topic", files={"shared.py": LINES.replace("line 1\n", "three\n")})
    repo.git("checkout", "-q", "main")
    repo.session("Main", files={"shared.py": LINES.replace("line 28\n", "main\n")})
    return repo


@pytest.mark.parametrize(
    "commands",
    [
        ["merge topic"],
        ["rebase main topic"],
        ["rebase topic"],
        ["cherry-pick main..topic"],
        ["merge --squash topic", "commit -m squashed", "branch -D topic"],
        ["checkout topic"],
        ["checkout topic", "reset --soft HEAD~3", "commit -m squashed"],
        ["checkout topic", "commit --amend -m reworded"],
    ],
    ids=str,
)
def test_copies_of_recorded_work_are_recorded(topic, commands):
    for command in commands:
        topic.git(*command.split())
    assert topic.unrecorded() == topic.clone("fresh", "--single-branch").unrecorded() == NOTHING
    assert topic.clone("shallow", "--depth", "1").unrecorded() == NOTHING
    topic.commit("new", {"shared.py": "rewritten\n"})
    assert topic.unrecorded() == (["new"], [])


def test_a_rebase_does_not_hide_unrecorded_commits(topic):
    topic.commit("forgotten on main", {"m.py": "1"})
    topic.git("checkout", "-q", "topic")
    topic.commit("forgotten on topic", {"t.py": "1"})
    topic.git("rebase", "main")
    assert topic.unrecorded() == (["forgotten on topic", "forgotten on main"], [])


def test_amending(repo):
    repo.commit("work", {"a.py": "1"})
    repo.run("end", "Work")
    repo.git("commit", "-qa", "--amend", "-m", "reworded")
    assert repo.unrecorded() == NOTHING
    repo.write("a.py", "2")
    repo.git("commit", "-qa", "--amend", "-m", "work")
    assert repo.unrecorded() == (["work"], [])


def test_commits_alike_in_time_and_subject_are_told_apart(repo):
    repo.env |= {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    repo.commit("wip", {"a.py": "1"})
    repo.session("One")
    repo.commit("wip", {"a.py": "2"})
    assert repo.unrecorded() == (["wip"], [])


def test_other_authors_are_counted_and_do_not_record_my_work(repo):
    repo.commit("mine", {"a.py": "1"})
    other = repo.clone("other", email="other@example.com")
    assert other.json("status")["unrecorded"] == {"commits": [], "files": [], "commits_by_others": 1}
    other.run("check", "--strict", code=1)
    other.session("Theirs", files={"b.py": "1"})
    assert "1 commit by other authors" in other.entries()[0]["text"]
    other.run("check", "--strict")
    repo.git("pull", "-q", str(other.path))
    assert repo.unrecorded() == (["mine"], [])


def test_commits_pulled_during_a_session_are_not_its_own(repo):
    laptop = repo.clone("laptop")
    laptop.run("start")
    repo.commit("from the desktop", {"a.py": "1"})
    laptop.git("pull", "-q")
    laptop.run("end", "Laptop")
    assert ["from the desktop" in entry["text"] for entry in laptop.entries()] == [False, True]


def test_a_hand_written_entry_covers_what_came_before(repo):
    repo.session("One")
    repo.commit("before", {"a.py": "1"})
    repo.write("b.py", "1")
    repo.edit("WORKLOG.md", 'title" -->\n', 'title" -->\n\n## 2030-01-01 — By hand\n- did a\n')
    assert repo.unrecorded() == NOTHING
    repo.commit("log")
    repo.commit("after", {"c.py": "1"})
    repo.edit("WORKLOG.md", "did a", "did a, typo fixed")
    repo.commit("typo")
    assert repo.unrecorded() == repo.clone("fresh").unrecorded() == (["after"], [])


def test_an_unborn_head(folder):
    folder.git("init", "-q")
    folder.run("init")
    folder.write("a.py", "1")
    assert folder.unrecorded() == ([], ["a.py"])
    folder.session("First")
    assert folder.unrecorded() == NOTHING
    folder.commit("second", {"b.py": "1"})
    assert folder.unrecorded() == (["second"], [])


def test_worktrees_are_apart(repo):
    repo.git("worktree", "add", "-q", "../side", "-b", "side")
    side = Repo(repo.path.parent / "side", repo.env)
    side.commit("on the side", {"a.py": "1"})
    assert (repo.unrecorded(), side.unrecorded()) == (NOTHING, (["on the side"], []))


def test_a_thousand_commits_and_files_make_a_short_summary(repo):
    repo.git("branch", "base")
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <tester@example.com> {1700000000 + n} +0000\ndata 5\n{n:05}\n"
        + ("from refs/heads/base\n" if n == 0 else "")
        + f"M 644 inline counter\ndata 5\n{n:05}\n"
        for n in range(1000)
    )
    repo.git("fast-import", "--quiet", stdin=stream)
    repo.git("reset", "-q", "--hard")
    for n in range(1000):
        repo.write(f"generated/{n % 50}/{n}.py", str(n))
    briefing = repo.run("start").out
    assert "1,000 commits and 1,000 uncommitted files" in briefing
    assert len(briefing) < 1500
    repo.run("end", "Big")
    assert len(repo.read("WORKLOG.md")) < 3000
    assert repo.unrecorded() == NOTHING
    repo.write("generated/7/7.py", "edited")
    assert repo.unrecorded() == ([], ["generated/7/7.py"])
    repo.commit("all of it")
    assert repo.unrecorded() == repo.clone("fresh").unrecorded() == NOTHING


def test_making_a_recorded_change_again_is_new_work(repo):
    for value in "010":
        repo.session(f"Set {value} at {len(repo.entries())}", files={"flag": value})
    repo.write("flag", "1")
    assert repo.unrecorded() == ([], ["flag"])
    repo.commit("again")
    assert repo.unrecorded() == (["again"], [])


def test_a_worktree_inside_the_repository_is_not_work(repo):
    repo.git("worktree", "add", "-q", ".claude/worktrees/w")
    assert repo.unrecorded() == NOTHING


def record_many_files(repo):
    names = [f"generated/{number:03}.py" for number in range(400)]
    for name in names:
        repo.write(name, name)
    repo.run("end", "Generated")
    return names


def test_among_many_recorded_files_only_the_edited_are_named(repo):
    names = record_many_files(repo)
    for name in names[:80]:
        repo.write(name, "edited")
    assert repo.unrecorded() == ([], names[:80])


def test_committing_some_of_many_recorded_files_leaves_the_rest_recorded(repo):
    names = record_many_files(repo)
    repo.git("add", *names[:150])
    repo.git("commit", "-qm", "Some")
    assert repo.unrecorded() == NOTHING


def test_without_its_note_a_worktree_names_the_folder_and_no_file(repo):
    names = record_many_files(repo)
    (repo.path / ".handoff/written-folders").unlink()
    assert repo.unrecorded() == NOTHING
    repo.write(names[7], "edited")
    assert repo.unrecorded() == ([], ["generated/"])
    repo.run("end", "Edited")
    assert "- Files: `generated/`\n" in repo.read("WORKLOG.md")
    repo.write(names[8], "edited")
    assert repo.unrecorded() == ([], [names[8]])


@pytest.mark.parametrize("edits", [False, True])
def test_a_folder_that_was_found_changed_is_a_sessions_own_once_it_edits_there(repo, edits):
    names = record_many_files(repo)
    (repo.path / ".handoff/written-folders").unlink()
    repo.write(names[7], "edited")
    assert "describes: 1 changed folder." in repo.run("start").out
    if edits:
        repo.write(names[8], "edited")
    assert ("Reconstructed" not in repo.run("end", "Mine").out) == edits
    assert repo.unrecorded() == NOTHING


def test_a_namesakes_commit_is_left_for_them_to_record(repo):
    namesake = {"GIT_AUTHOR_EMAIL": "namesake@example.com"}
    repo.session("Theirs", env=namesake)
    repo.commit("Their work", {"theirs.py": "1"}, env=namesake)
    repo.run("end", "Mine")
    assert "Their work" not in repo.read("WORKLOG.md")
    assert [commit["subject"] for commit in repo.json("status", env=namesake)["unrecorded"]["commits"]] == [
        "Their work"
    ]


def test_the_checksums_that_release_0_2_stored_still_clear_files(repo):
    names = record_many_files(repo)
    (repo.path / ".handoff/written-folders").unlink()
    sums = "".join(checksums([FileChange(name, "", worktree_blob(repo.path / name, 40)) for name in names]))
    repo.edit("WORKLOG.md", " dirs=", f" sums={sums} dirs=")
    (repo.path / names[7]).unlink()
    assert repo.unrecorded() == NOTHING
    repo.write(names[8], "edited")
    assert repo.unrecorded() == ([], ["generated/"])
