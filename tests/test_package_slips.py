"""Slips and mishaps in a monorepo: the wrong folder, a package that moves, an absence, a line typed by hand."""

import re
import shlex

import pytest
from monorepo import API, WEB, Visit, status_in, tasks_everywhere

PLANNED = [["Task of root"], ["Task of api"], ["Task of web"]]


def suggested(text, holding):
    """Return the arguments of the first command in a text that holds these words."""
    return shlex.split(next(command for command in re.findall("`handoff ([^`]*)`", text) if holding in command))


def become(repo, name):
    repo.git("config", "user.name", name)
    repo.git("config", "user.email", f"{name}@example.com")


def test_what_a_session_is_told_to_run_in_a_package_is_allowed_and_acts_there(mono):
    mono.run("init", "--allow")
    allowed = re.findall(r"Bash\(handoff (\w+) \*\)", mono.read(".claude/settings.local.json"))
    session = Visit(mono)
    start = suggested(session.begin()[0].replace("PATH", API), "start")
    mono.write(f"{API}/limits.py", "LIMIT = 20\n")
    reminded, briefed = suggested(session.stop(), "end"), suggested(session.shell(*start).out, "end")
    assert {start[0], reminded[0]} <= set(allowed)
    assert reminded[:3] == briefed[:3] == ["end", "--in", API]
    session.shell(*reminded[:3], "Raise", "--close", "1")
    assert tasks_everywhere(mono) == [["Task of root"], [], ["Task of web"]]


@pytest.mark.parametrize(("shell", "typed"), [("", API), (WEB, "../api"), (WEB, API)])
def test_in_names_the_memory_for_each_verb(mono, shell, typed):
    mono.run("note", "Noted there.", "--in", typed, cwd=shell)
    mono.run("remember", "Known there.", "--cite", "limits.py:1", "--in", typed, cwd=shell)
    assert {name.rpartition("/")[0] for name in mono.git("diff", "--name-only").split()} == {API}
    for verb in (["status"], ["log", "--full"], ["search", "there"]):
        assert "Known there" in mono.run(*verb, "--in", typed, cwd=shell).out


@pytest.mark.parametrize("typed", ["../other", "inner", "packages/apu"])
def test_in_stays_in_the_repository_and_loses_no_summary(mono, typed):
    for name in ("../other", "inner"):
        mono.git("init", "-q", name)
        mono.write(f"{name}/WORKLOG.md", "# Log\n")
    error = mono.run("end", "--in", typed, stdin="# Astray\n## Done\n- Much\n", code=2).err
    assert re.search("outside this repository|there is no folder", error)
    assert "Much" in mono.read(suggested(error, "--file")[-1])
    assert not any("Astray" in mono.read(f"{name}/WORKLOG.md") for name in (".", "../other", "inner"))


@pytest.mark.parametrize("summary", ["## Next\n- Another\n", "## Done\n- Did the task of api\n"])
def test_a_suggested_close_acts_on_the_memory_that_has_the_task(mono, summary):
    mono.run("end", "Namesake", "--next", "Task of api, at the root")
    become(mono, "Other")
    session = Visit(mono)
    session.begin()
    session.shell("start", "--in", API)
    session.shell(*suggested(session.shell("end", "Work", "--in", API, stdin=summary).err, "--close"))
    root, api, _ = tasks_everywhere(mono)
    assert ("Task of api, at the root" in root, "Task of api" in api) == (True, False)


def test_closing_another_memorys_task_says_where_it_is(mono):
    error = mono.run("end", "Done", "--close", "Task of web", code=2).err
    mono.run(*suggested(error, "--close"))
    assert tasks_everywhere(mono) == [["Task of root"], ["Task of api"], []]


@pytest.mark.parametrize(("here", "name"), [("", "root"), (API, "api")])
@pytest.mark.parametrize("has_work_here", [False, True])
def test_a_summary_of_work_in_another_package_closes_and_replaces_nothing(mono, here, name, has_work_here):
    become(mono, "Other")
    mono.run("end", "Mine", "--next", "Own task", cwd=here, at="2026-02-28T09:00:00Z")
    session = Visit(mono, here)
    session.begin()
    mono.write(f"{WEB}/page.js", "paint()\n")
    if has_work_here:
        mono.write(f"{here or '.'}/new.py", "1\n")
    session.shell("end", "Header", stdin="## State\nHeader styled.\n## Next\n- Style the footer\n")
    status = status_in(mono, here)
    assert ("Own task" in status["next"], f"State of {name}" in status["state"]) == (not has_work_here,) * 2


@pytest.mark.parametrize(("owner", "typed_in"), [("", WEB), (API, ""), (API, WEB)])
@pytest.mark.parametrize("name", ["WORKLOG.md", "worklog.d/2026-03-02-deploys.md"])
def test_a_replaces_typed_into_another_log_retires_the_fact(mono, owner, typed_in, name):
    old = mono.json("remember", "We deploy on Tuesdays.", "--pin", cwd=owner)["id"]
    mono.commit("Fact")
    assert "[" + old in mono.run("start", cwd=owner).out
    path = f"{typed_in or '.'}/{name}"
    entry = f"## 2026-03-02 Deploys\n\n### Learned\n- Releases go out hourly. Replaces: {old}\n"
    mono.write(path, (mono.read(path) + "\n" if name == "WORKLOG.md" else "") + entry)
    for folder in ("", API, WEB):
        assert old not in [fact["id"] for fact in status_in(mono, folder)["facts"] + mono.json("facts", cwd=folder)]
        assert old not in [fact["id"] for fact in mono.json("recall", "Tuesdays", cwd=folder, code=None)["facts"]]
    assert [fact["status"] for fact in mono.json("facts", "--all", cwd=owner) if fact["id"] == old] == ["retired"]
    mono.run("remember", "Tags are signed.", cwd=owner)
    assert "Tuesdays" not in mono.read(f"{owner or '.'}/HANDOFF.md").partition("Keep in mind")[2]
    again = mono.json("remember", "We deploy on Tuesdays.", cwd=owner)["id"]
    assert again in [fact["id"] for fact in mono.json("facts", cwd=owner)]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_moved_package_is_named_and_takes_no_write_until_it_is_listed(mono, is_committed):
    server = "packages/server"
    mono.git("mv", API, server)
    if is_committed:
        assert f"has moved to {server}" in mono.execute("git", "commit", "-qm", "Move").err
    assert f"{API} has moved to {server}" in Visit(mono).begin()[0]
    assert f"`handoff -C {server} init --package`" in mono.run("check", code=1).out
    error = mono.run("end", "Moved", "--state", "State of server.", cwd=server, code=2).err
    assert "init --allow" not in mono.run(*suggested(error, "init"), cwd=server).out
    mono.run(*suggested(error, "--file"))
    status = status_in(mono, server)
    assert (status["next"], status_in(mono, "")["state"]) == (["Task of api"], "State of root.")
    assert "State of server" in status["state"]
    mono.run("check")


def test_a_deleted_package_is_not_taken_for_one_that_moved_to_an_example(mono):
    mono.commit("Example", {"example/WORKLOG.md": mono.read(f"{API}/WORKLOG.md")})
    mono.git("rm", "-rq", API)
    mono.commit("Delete")
    mono.run("check")
    mono.run("end", "Deleted", cwd="example")


def test_an_entry_that_arrives_for_a_deleted_package_is_named(mono):
    mono.run("init", "--pull-requests")
    mono.commit("Mode")
    mono.git("checkout", "-qb", "late")
    mono.run("end", "Late", "--next", "Late task", "--commit", cwd=WEB)
    mono.git("checkout", "-q", "main")
    mono.git("rm", "-rq", WEB)
    mono.commit("Delete")
    assert "memory of" not in mono.execute("git", "merge", "--no-edit", "late").err
    for text in (mono.run("status").out, mono.run("check", code=1).out):
        assert f"{WEB}/worklog.d has 1 entry that no memory reads" in text
    mono.git("mv", f"{WEB}/worklog.d", "worklog.d")
    assert "Late task" in status_in(mono, "")["next"]
    mono.run("check")


def add_package_on_a_branch(repo, name):
    repo.git("checkout", "-qb", name, "main")
    repo.write(f"packages/{name}/main.py", "")
    repo.run("init", "--package", "--no-hooks", cwd=f"packages/{name}")
    repo.commit(name)


@pytest.mark.parametrize("start", ["repo", "mono"])
def test_two_new_neighbours_conflict_only_in_the_list_and_the_error_says_to_keep_both(request, start):
    repo = request.getfixturevalue(start)
    for name in ("cli", "docs"):
        add_package_on_a_branch(repo, name)
    repo.git("merge", "cli", code=1)
    assert repo.git("diff", "--name-only", "--diff-filter=U") == ".handoff.toml"
    for command in ("status", "resolve", "init"):
        assert "each added a package, keep both lines" in repo.run(command, code=2).err
    repo.write(".handoff.toml", re.sub(r"(?m)^[<=>]{7}.*\n", "", repo.read(".handoff.toml")))
    repo.commit("Merge")
    assert "merge driver: is set up" in repo.run("doctor", code=None).out


def test_two_new_packages_that_are_no_neighbours_merge(mono):
    for name in ("cli", "worker"):
        add_package_on_a_branch(mono, name)
    mono.git("merge", "cli", "-m", "Merge")
    assert "packages: 4 can be read" in mono.run("doctor", code=None).out


def test_the_root_tells_a_returner_what_is_new_in_their_packages(mono):
    become(mono, "Away")
    mono.run("end", "Mine", cwd=WEB, at="2026-03-01T09:00:00Z")
    assert "Since your last" not in mono.run("status").out
    become(mono, "Stayed")
    for day, folder in ((2, WEB), (3, WEB), (4, API)):
        mono.run("end", f"Day {day}", cwd=folder, at=f"2026-03-0{day}T09:00:00Z")
    become(mono, "Away")
    (line,) = re.findall("Since your last.*", mono.run("status").out)
    assert f"in `{WEB}`, others have written 2 entries" in line
    assert [entry["title"] for entry in mono.json(*suggested(line, "log"))] == ["Day 3", "Day 2"]


@pytest.mark.parametrize("mode", ["--pull-requests", "--no-pull-requests"])
def test_an_older_entry_that_was_merged_during_an_absence_is_new(mono, mode):
    mono.run("init", mode)
    become(mono, "Slow")
    mono.run("end", "Seen", cwd=API, at="2026-02-28T09:00:00Z")
    mono.commit("Mode")
    mono.git("checkout", "-qb", "slow")
    mono.run("end", "Long in review", "--commit", cwd=API, at="2026-03-01T09:00:00Z")
    mono.git("checkout", "-q", "main")
    become(mono, "Away")
    mono.run("end", "Before leaving", "--commit", cwd=API, at="2026-03-02T09:00:00Z")
    mono.run("collect", "--commit")
    assert "Since your last" not in mono.run("status", cwd=API).out
    mono.git("merge", "--squash", "slow")
    mono.commit("Squashed")
    (line,) = re.findall("Since your last.*", mono.run("status", cwd=API).out)
    assert "1 entry" in line
    assert "Long in review" in mono.run(*suggested(line, "log"), cwd=API).out
    mono.run("end", "Back", cwd=API, at="2026-03-09T09:00:00Z")
    assert "Since your last" not in mono.run("status", cwd=API).out


@pytest.mark.parametrize("stands_on", ["main", "topic", "merged"])
def test_a_reviewer_at_the_root_sees_what_a_branch_does_in_every_package(mono, stands_on):
    fact = mono.json("remember", "Limits are per minute.", cwd=API)["id"]
    mono.commit("Fact")
    mono.git("checkout", "-qb", "topic")
    mono.run("forget", fact, cwd=API)
    mono.run("note", "It is slow.", "--as", "dead-end", "--guard", "npm ci", cwd=WEB)
    mono.commit("Lessons")
    if stands_on != "topic":
        mono.git("checkout", "-q", "main")
    if stands_on == "merged":
        mono.git("merge", "topic")
        mono.git("branch", "-d", "topic")
    report = mono.run("log", "--branch", "topic", "--full")
    for said in (f"# {WEB}\n", f"{fact}, retired: Limits are per minute", "added, guarded: It is slow"):
        assert said in report.out
    assert report.err == ""
    assert {entry["package"] for entry in mono.json("log", "--branch", "topic")} == {API, WEB}


@pytest.mark.parametrize("path", [f"{API}/limits.py", API, "packages"])
def test_the_log_of_a_path_comes_from_its_package(mono, path):
    mono.write(f"{API}/limits.py", "LIMIT = 20\n")
    mono.run("end", "Raised", cwd=API)
    for folder in ("", WEB):
        assert mono.json("log", path, cwd=folder)[0]["title"] == "Raised"
