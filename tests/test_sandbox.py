"""An agent that starts in a subfolder, in a sandbox that allows only that folder and the temporary one."""

import shutil
from pathlib import Path

import forked
import pytest
from monorepo import API, mono  # noqa: F401
from replay import Replay
from scratch import posix_only

pytestmark = posix_only
MODES = pytest.mark.parametrize("mode", [(), ("--pull-requests",), ("--local",)], ids=str)
# As on a read-only mount: the modes allow what the system then refuses.
SANDBOX = """
import errno, os, sys
allowed, access = (os.getcwd(), os.path.realpath(os.environ["TMPDIR"]), "/dev/"), os.access
def is_forbidden(path):
    return not isinstance(path, int) and not os.path.realpath(path).startswith(allowed)
def refuse_writes(event, arguments):
    writes = event in ("os.mkdir", "os.remove", "os.rmdir", "os.rename")
    writes = writes or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and any(map(is_forbidden, arguments[: 2 if event == "os.rename" else 1])):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))
os.access = lambda path, mode: access(path, mode) and not (mode & os.W_OK and is_forbidden(path))
sys.dont_write_bytecode = True
sys.addaudithook(refuse_writes)
"""
LEFT_BY_0_2 = """## 2026-02-28 09:00 +00:00 — Sandboxed

<!-- handoff id=g3a3p01a kind=end said=zya9v0 w.order=1772269200 w.last=g3a3p01a -->

Branch: `master`

### Next

- Task
"""


class Sandboxed(Replay):
    def __init__(self, repo, folder="src"):
        super().__init__(repo, "codex")
        self.folder = folder
        (repo.path / folder).mkdir(exist_ok=True)

    def fire(self, index, through=None, **fields):
        return super().fire(index, through, cwd=str(self.repo.path / self.folder), **fields)

    def shell(self, *arguments, env=None, code=0):
        env = {"CODEX_THREAD_ID": self.id} | self.now | (env or {})
        return self.repo.run(*arguments, env=env, cwd=self.folder, script=SANDBOX + forked.COMMAND, code=code)


def wired(bare, *mode):
    bare.run("init", "--agent", "codex", *mode)
    bare.run("end", "Plan", "--next", "First", "--next", "Second", at="2026-02-27T09:00:00Z")
    if "--local" not in mode:
        bare.commit("Wire")
    return bare


def clear_temporary_folder(repo):
    shutil.rmtree(repo.env["TMPDIR"])
    Path(repo.env["TMPDIR"]).mkdir()


@MODES
def test_the_next_hook_stores_what_was_written(bare, mode):
    repo = wired(bare, *mode)
    session = Sandboxed(repo)
    session.begin()
    repo.write("src/new.py", "x = 1\n")
    session.shell("note", "A lock deadlocks", "--as", "dead-end")
    session.shell("remember", "Money is in cents")
    assert "the next hook stores this" in session.shell("end", "Sandboxed", "--close", "1", "--next", "Third").err
    assert "Sandboxed" in session.shell("log").out
    assert "deadlocks" in session.shell("recall", "lock").out
    assert session.stop() is None
    clear_temporary_folder(repo)
    assert ("Sandboxed" in repo.read("WORKLOG.md")) if not mode else not repo.git("diff", "--name-only")
    assert (repo.path / "worklog.d").exists() == ("--pull-requests" in mode)
    assert (repo.titles(), sorted(repo.tasks())) == (["Sandboxed", "Plan"], ["Second", "Third"])
    briefing = Replay(repo, "codex", "s2").begin()[0]
    assert [briefing.count(text) for text in ("deadlocks", "in cents", "Unrecorded")] == [1, 1, 0]


def test_a_private_entry_that_0_2_left_waiting_is_stored(bare):
    repo = wired(bare, "--local")
    repo.write(".handoff/worklog.d/2026-02-28-090000-g3a3p01a.md", LEFT_BY_0_2)
    Replay(repo, "codex").begin()
    assert "Sandboxed" in repo.read(".git/handoff/WORKLOG.md")
    assert not (repo.path / ".handoff/worklog.d").exists()


def test_a_private_entry_is_held_back_in_the_same_way_where_only_gits_folder_is_forbidden(bare):
    repo = wired(bare, "--local")
    (repo.path / ".git/handoff").chmod(0o555)
    assert "the next hook stores this" in repo.run("end", "Sandboxed").err
    assert "a sandbox" in repo.run("collect", code=2).err
    (repo.path / ".git/handoff").chmod(0o755)
    assert "entries wait in" in repo.run("doctor", code=None).out


def test_task_numbers_are_those_of_the_briefing(bare):
    repo = wired(bare)
    session = Sandboxed(repo)
    session.begin()
    repo.run("end", "Elsewhere", "--close", "1", "--next", "Third", env=session.now)
    session.shell("end", "Sandboxed", "--close", "2")
    session.run("handoff end")
    assert repo.tasks() == ["Third"]


def test_a_pending_entry_is_amended_after_it_was_fetched(bare):
    repo = wired(bare, "--pull-requests")
    session = Sandboxed(repo)
    session.begin()
    for lesson in ("A lock deadlocks", "A queue reorders"):
        session.shell("note", lesson, "--as", "dead-end")
        session.run("handoff note")
    (entry, _) = repo.entries()
    assert [entry["text"].count(line) for line in ("- A lock deadlocks", "- A queue reorders")] == [1, 1]


def test_a_command_outside_stores_it_too(bare):
    repo = wired(bare)
    session = Sandboxed(repo)
    session.begin()
    session.shell("end", "Sandboxed")
    assert "sandbox" in session.shell("collect", code=2).err
    repo.run("log")
    assert "Sandboxed" in repo.read("WORKLOG.md")


def test_a_stored_entry_is_amended_only_from_outside(bare):
    repo = wired(bare)
    session = Sandboxed(repo)
    session.begin()
    session.shell("end", "Sandboxed")
    session.run("handoff end")
    assert "a sandbox keeps" in session.shell("end", "Renamed", "--amend", code=2).err
    Replay(repo, "codex").shell("end", "Renamed", "--amend")
    assert repo.titles() == ["Renamed", "Plan"]


def test_the_log_is_read_where_nothing_may_be_written(bare):
    Sandboxed(wired(bare)).begin()
    script = SANDBOX + "allowed = ('/dev/',)\n" + forked.COMMAND
    assert "Plan" in bare.run("log", cwd="src", script=script).out


def test_it_waits_in_the_work_tree_while_the_log_is_read_only(bare):
    repo = wired(bare)
    session = Sandboxed(repo)
    session.begin()
    session.shell("end", "Sandboxed")
    (repo.path / "WORKLOG.md").chmod(0o444)
    session.run("handoff end")
    clear_temporary_folder(repo)
    assert (repo.titles()[0], "Sandboxed" in repo.read("WORKLOG.md")) == ("Sandboxed", False)


@MODES
@pytest.mark.parametrize("lack", ["hooks", "a shared temporary folder"])
def test_where_nothing_would_fetch_it_the_error_has_the_next_step(bare, tmp_path, mode, lack):
    repo = wired(bare, *mode)
    session, own = Sandboxed(repo), tmp_path / "own"
    own.mkdir()
    if lack != "hooks":
        session.begin()
    error = session.shell("end", "Sandboxed", env={"TMPDIR": str(own)}, code=2).err
    assert ("run it outside the sandbox" in error, "chmod" in error) == (True, False)
    repo.run("end", "--file", error.split("--file ")[1].strip("`\n"))
    assert repo.titles() == ["Sandboxed", "Plan"]


@pytest.mark.parametrize("start", [API, f"{API}/src"])
def test_an_entry_goes_to_its_package(mono, start):  # noqa: F811
    mono.run("init", "--agent", "codex")
    session = Sandboxed(mono, start)
    session.begin()
    session.shell("end", "Sandboxed")
    assert "Sandboxed" in session.shell("log").out
    session.run("handoff end")
    assert ["Sandboxed" in mono.read(name) for name in ("WORKLOG.md", f"{API}/WORKLOG.md")] == [False, True]
