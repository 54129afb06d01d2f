"""Giving up an attempt with git does not delete what it taught. Deleting a line on purpose does."""

import pytest

WOBBLE = "Three legs wobble under load"


def noted(repo, session="s"):
    repo.write("app.py", "LEGS = 3\n")
    repo.run("note", WOBBLE, "--as", "dead-end", "--session", session)
    return repo.json("recall", "wobble")["lessons"][0]["id"]


def wobbles(repo):
    return repo.run("log", "--all", "--full").out.count(f"- {WOBBLE}")


@pytest.mark.parametrize("command", [("reset", "-q", "--hard"), ("restore", "."), ("checkout", "--", "."), ("stash",)])
def test_a_note_comes_back_with_its_sessions_end(repo, command):
    repo.run("start", "--session", "s")
    name = noted(repo)
    repo.git(*command)
    ended = repo.run("end", "Four legs", "--done", "Added four legs", "--session", "s")
    assert "discarded" in ended.err
    assert repo.titles() == ["Four legs"]
    assert wobbles(repo) == 1
    assert WOBBLE in repo.read("HANDOFF.md")
    assert repo.json("recall", "wobble")["lessons"][0]["id"] == name


def test_a_pending_note_comes_back_after_git_clean(repo):
    repo.run("init", "--pull-requests", "--no-hooks")
    repo.commit()
    noted(repo)
    repo.git("clean", "-fdq")
    repo.run("end", "Four legs", "--session", "s")
    assert wobbles(repo) == 1


@pytest.mark.parametrize("has_other_files", [False, True])
@pytest.mark.parametrize("is_committed", [False, True])
def test_the_lessons_of_a_finished_pending_entry_come_back_without_its_work(repo, has_other_files, is_committed):
    repo.run("init", "--pull-requests", "--no-hooks")
    repo.commit()
    if has_other_files:
        repo.session("Earlier")
    repo.run("end", "Legs", "--done", "Added three legs", "--dead-end", WOBBLE, "--next", "Paint them")
    if is_committed:
        repo.commit()
        repo.git("reset", "-q", "--hard", "HEAD~")
    else:
        repo.git("clean", "-fdq")
    assert "what it taught is back" in repo.run("end", "Four legs").err
    assert wobbles(repo) == 1
    assert "Added three legs" not in repo.run("log", "--all", "--full").out
    assert repo.json("status")["next"] == []


def test_a_pending_file_that_a_person_removes_is_not_blamed_on_git_and_the_advice_works(repo):
    repo.run("init", "--pull-requests", "--no-hooks")
    repo.session("Earlier")
    noted(repo)
    (file,) = (path for path in repo.path.glob("worklog.d/*.md") if WOBBLE in path.read_text(encoding="utf-8"))
    file.unlink()
    remark = repo.run("note", "Trying four legs", "--session", "s").err
    (file,) = (path for path in repo.path.glob("worklog.d/*.md") if WOBBLE in path.read_text(encoding="utf-8"))
    assert "git or a person had deleted" in remark
    assert f"is back in worklog.d/{file.name}" in remark
    assert "delete its line there" in remark
    repo.edit(f"worklog.d/{file.name}", f"- {WOBBLE}", "")
    repo.run("end", "Four legs", "--session", "s")
    assert wobbles(repo) == 0


def test_the_lessons_of_a_dropped_commit_come_back_without_its_work(repo):
    repo.session("Legs", "--done", "Added three legs", "--dead-end", WOBBLE, files={"app.py": "LEGS = 3\n"})
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.run("end", "Other", "--session", "another")
    assert wobbles(repo) == 1
    assert "Added three legs" not in repo.read("WORKLOG.md")


def test_an_entry_on_another_branch_is_not_copied(repo):
    repo.git("checkout", "-qb", "topic")
    noted(repo)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.run("end", "Other", "--session", "s")
    assert wobbles(repo) == 0


@pytest.mark.parametrize("whole_entry", [True, False])
def test_what_a_person_deletes_stays_deleted(repo, whole_entry):
    before = repo.read("WORKLOG.md")
    noted(repo)
    repo.write("WORKLOG.md", before if whole_entry else repo.read("WORKLOG.md").replace(f"- {WOBBLE}\n", ""))
    for title in ("One", "Two"):
        repo.run("end", title, "--session", "s")
        assert wobbles(repo) == 0


@pytest.mark.parametrize("mode", [(), ("--pull-requests",)])
def test_a_reverted_entrys_lessons_stay_findable_in_every_clone(repo, mode):
    repo.run("init", "--no-hooks", *mode)
    repo.commit()
    repo.session("Legs", "--dead-end", WOBBLE, "--decision", "Legs are oak", files={"app.py": "LEGS = 3\n"})
    repo.git("revert", "--no-edit", "HEAD")
    clone = repo.clone("clone")
    assert wobbles(clone) == 1
    assert clone.json("recall", "oak")["lessons"][0]["text"] == "(reverted) Legs are oak"
    assert clone.git("status", "--porcelain") == ""
    assert "a revert had taken an entry, so what it taught is back" in repo.run("end", "Next").err
    assert wobbles(repo) == 1


def test_a_salvaged_entry_that_is_deleted_stays_deleted(repo):
    repo.session("Legs", "--dead-end", WOBBLE, files={"app.py": "LEGS = 3\n"})
    repo.git("revert", "--no-edit", "HEAD")
    repo.session("Next")
    log = repo.read("WORKLOG.md")
    repo.commit("Tidy", {"WORKLOG.md": log[: log.rindex("\n## ")]})
    assert wobbles(repo) == 0


def test_the_only_pending_file_stays_deleted_when_a_person_removes_it(repo):
    repo.run("init", "--pull-requests", "--no-hooks")
    repo.commit()
    noted(repo)
    (file,) = repo.path.glob("worklog.d/*.md")
    file.unlink()
    repo.run("end", "Four legs", "--session", "s")
    assert wobbles(repo) == 0


@pytest.mark.parametrize("mode", [(), ("--pull-requests",)])
def test_a_revert_is_known_by_its_changes_whatever_its_message(repo, mode):
    repo.run("init", "--no-hooks", *mode)
    repo.commit()
    repo.session("Legs", "--dead-end", WOBBLE, files={"app.py": "LEGS = 3\n"})
    repo.git("revert", "-n", "HEAD")
    assert wobbles(repo) == 0
    repo.commit("Back out the legs")
    assert wobbles(repo) == 1


def test_an_entry_deleted_beside_new_work_is_no_revert(repo):
    before = repo.read("WORKLOG.md")
    repo.session("Legs", "--dead-end", WOBBLE, files={"app.py": "LEGS = 3\n"})
    repo.commit("More legs", {"app.py": "LEGS = 4\n", "WORKLOG.md": before})
    assert wobbles(repo) == 0


def test_a_deletion_that_a_later_write_has_seen_outlasts_a_reset(repo):
    noted(repo)
    repo.run("note", "Glue is slow", "--as", "dead-end", "--session", "s")
    repo.write("WORKLOG.md", "\n".join(line for line in repo.read("WORKLOG.md").split("\n") if WOBBLE not in line))
    repo.run("note", "Trying four legs", "--session", "another")
    repo.git("restore", ".")
    repo.run("end", "Four legs", "--session", "s")
    assert WOBBLE not in repo.read("WORKLOG.md")
    assert "Glue is slow" in repo.read("WORKLOG.md")


def test_a_write_that_fails_still_says_what_it_put_back(repo):
    noted(repo)
    repo.git("reset", "-q", "--hard")
    refused = repo.run("end", "Four legs", "--close", "7", code=2).err
    assert "there is no task 7" in refused
    assert "what it taught is back in WORKLOG.md" in refused
    assert wobbles(repo) == 1
