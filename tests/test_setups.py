"""The set-ups that people really have: git's settings, layouts, PATH, agents' quirks and scripts."""

import json
import os
import shutil
from pathlib import Path

import pytest
from replay import AGENTS, Replay
from scratch import BIN, Repo, posix_only

CODE = "def total(items):\n    return sum(item.price for item in items)\n"


def stand_in_for_git(repo, script):
    path = Path(repo.env["PATH"].split(os.pathsep)[1], "git")
    path.unlink()
    path.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    path.chmod(0o755)


def test_a_repository_that_git_refuses_is_an_error_with_its_cure(hooked):
    session = Replay(hooked, "claude")
    hooked.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert "safe.directory" in hooked.run("check", "--strict", code=2).err
    assert "safe.directory" in hooked.run("doctor", code=1).out
    assert "No briefing" in session.context(session.fire(0))
    saved = hooked.run("end", "Kept", code=2).err.rpartition("--file ")[2].strip("`\n")
    del hooked.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"]
    hooked.run("end", "--file", saved)
    assert hooked.titles() == ["Kept"]


@posix_only
def test_an_old_git_is_refused(repo):
    stand_in_for_git(repo, 'case "$*" in *--version) echo "git version 2.17.1"; exit;; esac')
    for command in (["init"], ["why", "app.py:1"]):
        assert "install git 2.25" in repo.run(*command, code=2).err


def test_no_setting_changes_an_answer(repo):
    repo.commit("합계", {"a.py": CODE})
    repo.session("One", "--learned", "Totals are summed. a.py:1-2")
    repo.git("mv", "a.py", "합계.py")
    repo.commit("옮김")
    questions = (["facts"], ["why", "합계.py:1"], ["status"])

    def answers():
        shutil.rmtree(repo.path / ".handoff")
        return [repo.json(*question) for question in questions]

    before = answers()
    settings = dict.fromkeys(("color.ui", "color.grep", "color.diff", "color.status"), "always")
    settings |= {"i18n.logOutputEncoding": "EUC-KR", "blame.ignoreRevsFile": "missing", "log.showSignature": "true"}
    for key, value in (settings | {"log.decorate": "full", "grep.lineNumber": "true", "core.abbrev": "4"}).items():
        repo.git("config", "--global", key, value)
    repo.env["GIT_LITERAL_PATHSPECS"] = "1"
    assert answers() == before
    assert before[0][0]["status"] == "intact"


def test_no_reminder_during_a_cherry_pick_with_reftable(folder):
    if folder.execute("git", "init", "-q", "--ref-format=reftable", code=None).returncode:
        pytest.skip("needs git 2.45")
    folder.run("init", "--agent", "claude")
    folder.commit("first", {"a": "0"})
    folder.git("checkout", "-qb", "side")
    folder.commit("side", {"a": "1"})
    folder.git("checkout", "-q", "main")
    folder.session("main", files={"a": "2"})
    session = Replay(folder, "claude")
    session.begin()
    folder.git("cherry-pick", "side", code=1)
    folder.git("add", "a")
    assert session.stop() is None


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_a_fact_outside_a_sparse_checkout_is_not_gone(repo, options):
    repo.session("One", "--learned", "Totals are summed. src/a.py:1-2", files={"src/a.py": CODE})
    repo.git("config", "uploadpack.allowFilter", "true")
    sparse = repo.clone("sparse", "--sparse", *options)
    (fact,) = sparse.json("facts", at="2027-03-01T09:00:00Z")
    assert (fact["status"], len(fact["citations"])) == ("unchecked" if options else "intact", 1)
    assert ("?" in sparse.git("rev-list", "--objects", "--missing=print", "HEAD")) == bool(options)
    sparse.run("end", "Two")
    assert "Totals are summed" in sparse.read("HANDOFF.md")


def test_a_fact_does_not_expire_for_versions_that_a_partial_clone_lacks(repo):
    repo.session("One", "--learned", "Totals are summed. src/a.py:1-2", files={"src/a.py": CODE})
    repo.commit("Edit", {"src/a.py": CODE.replace("sum", "max")}, env={"GIT_COMMITTER_DATE": "2027-02-27T09:00:00Z"})
    repo.git("config", "uploadpack.allowFilter", "true")
    for clone in (repo, repo.clone("partial", "--filter=blob:none")):
        assert [fact["status"] for fact in clone.json("facts", "--all", at="2027-03-01T09:00:00Z")] == ["changed"]


def test_a_long_stale_fact_expires_in_a_partial_clone(repo):
    repo.session("One", "--learned", "Totals are summed. src/a.py:1-2", files={"src/a.py": CODE, "b.py": "one\n"})
    repo.commit("Edit", {"src/a.py": CODE.replace("sum", "max")}, env={"GIT_COMMITTER_DATE": "2027-01-02T09:00:00Z"})
    repo.commit("Other", {"b.py": "two\n"}, env={"GIT_COMMITTER_DATE": "2027-02-27T09:00:00Z"})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone("partial", "--filter=blob:none")
    assert [fact["status"] for fact in partial.json("facts", "--all", at="2027-03-01T09:00:00Z")] == ["expired"]


def test_a_log_outside_a_sparse_checkout_is_never_started_anew(bare):
    bare.run("init", "--no-hooks", "--handoff", "docs/HANDOFF.md", "--worklog", "docs/WORKLOG.md")
    bare.session("One")
    sparse = bare.clone("sparse", "--sparse")
    for command in (["init"], ["start"], ["end", "Two"]):
        assert "git sparse-checkout add docs" in sparse.run(*command, code=2).err
    assert not (sparse.path / "docs").exists()


def test_a_submodule_belongs_to_the_repository_around_it_until_it_has_its_own(repo):
    part = Repo(repo.path.parent / "part", repo.env)
    part.git("init", "-q")
    part.commit("first")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../part", "part")
    repo.run("end", "From inside", cwd="part")
    repo.run("init", "--no-hooks", cwd="part")
    repo.run("end", "Its own", cwd="part")
    assert repo.titles() == ["From inside"]


def test_a_session_that_moves_to_a_new_worktree(hooked):
    Replay(hooked, "claude").begin()
    hooked.git("worktree", "add", "-q", "../job", "-b", "job")
    job = Repo(hooked.path.parent / "job", hooked.env)
    job.commit("Work", {"a.py": "1"})
    moved = Replay(job, "claude")
    assert "1 commit" in moved.stop()
    assert "not committed" in moved.shell("end", "Job").err
    assert moved.shell("end", "Job done", "--commit").err == ""
    assert "primary checkout" not in job.run("doctor", code=None).out


def test_codex_in_a_linked_worktree(repo):
    repo.git("worktree", "add", "-q", "../job", "-b", "job")
    job = Repo(repo.path.parent / "job", repo.env)
    assert "primary checkout" in job.run("init", "--agent", "codex").out
    assert "primary checkout" in job.run("doctor", code=1).out


def test_an_end_in_a_stopped_rebase_warns(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit("side", {"app.py": "1"})
    repo.git("checkout", "-q", "main")
    repo.commit("main", {"app.py": "2"})
    repo.git("rebase", "main", "side", code=1)
    assert "rebase is under way" in repo.run("end", "Stuck").err


def test_init_refuses_the_home_folder(folder):
    home = Repo(Path(folder.env["HOME"]), folder.env)
    assert "home folder" in home.run("init", code=2).err
    assert not (home.path / "AGENTS.md").exists()


@posix_only
def test_doctor_says_when_a_program_from_the_desktop_would_not_find_handoff(hooked):
    assert "from the desktop" in hooked.run("doctor", code=None).out


@posix_only
@pytest.mark.parametrize("agent", [name for name in AGENTS if name != "opencode"])
def test_a_program_from_the_desktop_finds_handoff(hooked, agent):
    link = Path(hooked.env["HOME"], ".local/bin/handoff")
    link.parent.mkdir(parents=True)
    link.symlink_to(BIN / "handoff")
    hooked.env["PATH"] = hooked.env["PATH"].partition(os.pathsep)[2]
    assert "".join(Replay(hooked, agent, in_shell=True).begin()).count("# Handoff briefing") == 1
    assert hooked.git("grep", "-l", str(hooked.path.parent), code=1) == ""


@posix_only
def test_a_git_client_from_the_desktop_merges(hooked):
    hooked.git("checkout", "-qb", "side")
    hooked.session("Side", at="2026-03-02T09:00:00Z")
    hooked.git("checkout", "-q", "main")
    hooked.session("Main", at="2026-03-01T09:00:00Z")
    Path(hooked.env["HOME"], ".local").mkdir(exist_ok=True)
    Path(hooked.env["HOME"], ".local/bin").symlink_to(BIN)
    merged = hooked.execute("git", "merge", "-q", "side", env={"PATH": hooked.env["PATH"].partition(os.pathsep)[2]})
    assert "HANDOFF.md has changed" in merged.err


def test_cursor_is_answered_for_the_root_whose_hook_ran(hooked):
    other = hooked.clone("other")
    hooked.session("Work here")
    session = Replay(hooked, "cursor")
    assert "Work here" in session.context(session.fire(0, workspace_roots=[str(other.path), str(hooked.path)]))


def test_vs_code_gets_its_own_shape(hooked):
    session = Replay(hooked, "copilot")
    fields = {"timestamp": "2026-03-01T10:00:00Z", "hook_event_name": "SessionStart"}
    assert "# Handoff briefing" in session.fire(0, **fields)["hookSpecificOutput"]["additionalContext"]
    hooked.write("a.py", "1")
    assert session.fire(2, **fields | {"hook_event_name": "Stop"})["hookSpecificOutput"]["decision"] == "block"


def test_a_headless_run_is_asked_for_its_answer_again(hooked):
    hooked.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    session = Replay(hooked, "claude")
    session.begin()
    hooked.write("a.py", "1")
    assert "repeat your final answer" in session.stop()


@posix_only
def test_a_sandboxs_stubs_are_not_work(repo):
    for name in (".bashrc", ".gitkeep"):
        repo.write(name, "")
    (repo.path / ".bashrc").chmod(0o444)
    assert repo.unrecorded() == ([], [".gitkeep"])


def test_gemini_is_not_sent_to_a_here_document(hooked):
    assert ["on stdin" in Replay(hooked, agent, agent).begin()[0] for agent in ("claude", "gemini")] == [True, False]


def test_allow_covers_claudes_powershell_tool(bare):
    bare.run("init", "--agent", "claude", "--allow")
    assert "PowerShell(handoff end *)" in json.loads(bare.read(".claude/settings.local.json"))["permissions"]["allow"]


def test_scripts_word_the_commit_and_keep_their_input(repo):
    repo.git("config", "handoff.commitMessage", "docs: {title}")
    loop = 'while read title; do handoff end "$title" --no-stdin --commit; done'
    repo.execute("sh", "-c", loop, stdin="one\ntwo\n")
    assert repo.git("log", "-2", "--format=%s") == "docs: two\ndocs: one"
