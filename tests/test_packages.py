"""`init --package`, and the commands that look after every package."""

import os
import re
import shlex
import shutil
import tomllib

import pytest
from monorepo import API, WEB, Visit, status_in, tasks_everywhere, unrecorded_in
from scratch import posix_only

import handoff

OLD_HANDOFF = "# Handoff\n\n## Next steps\n- Finish the rate limiter\n"
OLD_LOG = "# Log\n\n## 2026-03-01 Limiter\n- Token buckets failed under clock skew\n"


def listed(repo):
    return tomllib.loads(repo.read(".handoff.toml"))["packages"]


def test_a_plain_init_names_a_folders_files_and_its_command_adopts_them(bare):
    folder = "my packages/it's"
    bare.commit("Old", {f"{folder}/HANDOFF.md": OLD_HANDOFF, f"{folder}/WORKLOG.md": OLD_LOG})
    out = bare.run("init", "--no-hooks").out
    assert bare.run("search", "skew", cwd=folder, code=1).out == ""
    (command,) = re.findall(r"`(handoff -C .* init --package)`", out)
    out = bare.execute("sh", "-c", command).out
    assert f"adopted {folder}/WORKLOG.md as it is (1 entry)" in out
    assert "is not read" not in out
    assert (bare.read(f"{folder}/HANDOFF.md"), bare.read(f"{folder}/WORKLOG.md")) == (OLD_HANDOFF, OLD_LOG)
    assert bare.run("search", "skew", cwd=folder).out.startswith(f"{folder}/WORKLOG.md:4:")
    assert status_in(bare, folder)["next"] == ["Finish the rate limiter"]
    assert bare.git("check-attr", "merge", "--", f"{folder}/WORKLOG.md").endswith("handoff-log")
    assert bare.run("doctor", code=None).out.count("packages: 1 can be read") == 1


def test_the_first_init_may_be_a_packages_and_later_ones_change_nothing(bare):
    bare.commit("Code", {f"{API}/src/a.py": "1\n"})
    before = bare.snapshot()
    assert f"would create {API}/WORKLOG.md" in bare.run("init", "--package", "--dry-run", cwd=API).out
    assert bare.snapshot() == before
    bare.run("init", "--package", "--pull-requests", "--agent", "claude", cwd=API)
    assert sorted(os.listdir(bare.path / API)) == [".gitattributes", ".gitignore", "HANDOFF.md", "WORKLOG.md", "src"]
    assert "own HANDOFF.md" in bare.read("AGENTS.md")
    assert len(bare.bytes("AGENTS.md")) <= 600
    bare.commit("Init")
    clone = bare.clone("clone")
    for repo in (bare, clone):
        for folder, options in (("", ()), (f"{API}/src", ()), (API, ("--package",))):
            repo.run("init", *options, cwd=folder)
        assert repo.git("status", "--porcelain") == ""
        assert [unrecorded_in(repo, folder) for folder in ("", API)] == [([], [])] * 2
    assert status_in(clone, f"{API}/src")["files"] == [f"{API}/HANDOFF.md", f"{API}/WORKLOG.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('packages = ["z", "a"]\n', 'packages = [\n    "a",\n    "m",\n    "z",\n]\n'),
        ("packages = []\r\n[mine]\r\n", 'packages = [\r\n    "m",\r\n]\r\n[mine]\r\n'),
        ("packages = [\n  'a', # ] ours\n  'z'\n]\n", "packages = [\n  'a', # ] ours\n    \"m\",\n  'z'\n]\n"),
        ("packages = [\n  'a' # last\n]\n", "packages = [\n    \"m\",\n  'a' # last\n]\n"),
    ],
)
def test_a_list_that_someone_wrote_is_added_to(repo, before, after):
    repo.commit("Config", {".handoff.toml": before, "m/a.py": "1\n"})
    repo.run("init", "--package", "--no-hooks", cwd="m")
    assert repo.read(".handoff.toml") == after


@pytest.mark.parametrize(
    ("here", "options", "said"),
    [
        ("", (), "handoff -C packages/api init --package"),
        ("lib", ("--local",), "leave out --package"),
        ("lib", ("--worklog", "LOG.md"), "leave out the paths"),
        ("build", (), "git ignores build"),
        ("old", (), "git mv -- old/docs/devlog.md old/WORKLOG.md"),
        ("a`b", (), "cannot be a package"),
    ],
)
def test_a_folder_that_cannot_be_a_package_is_refused_with_the_next_step(repo, here, options, said):
    repo.commit(
        "Code", {"lib/a": "", "build/a": "", "a`b/a": "", ".gitignore": "build/\n", "old/docs/devlog.md": OLD_LOG}
    )
    before = repo.snapshot()
    assert said in repo.run("init", "--package", *options, cwd=here, code=2).err
    assert repo.snapshot() == before
    assert not (repo.path / ".git/handoff").exists()


def test_a_package_needs_git_and_a_folder_that_the_root_does_not_use(folder):
    folder.write("docs/WORKLOG.md", OLD_LOG)
    assert "git init" in folder.run("init", "--package", cwd="docs", code=2).err
    folder.git("init", "-q")
    assert "is not read" not in folder.run("init", "--no-hooks").out
    assert "the root's memory has files there" in folder.run("init", "--package", cwd="docs", code=2).err


@pytest.mark.parametrize(
    "value",
    ['"lib"', "[1]", *(f"['{name}']" for name in ("", ".", "..", "a/../..", "..\\a", "/etc", "C:a", ".GIT./a", "a`"))],
)
def test_a_clone_cannot_list_a_place_outside(repo, value):
    repo.write(".handoff.toml", f"packages = {value}\n")
    assert "use a list of folders below the root" in repo.run("status", code=2).err


@posix_only
def test_a_linked_package_is_neither_read_nor_written(mono, tmp_path):
    outside = shutil.move(mono.path / WEB, tmp_path / "outside")
    (outside / "WORKLOG.md").write_text(OLD_LOG)
    (outside / "worklog.d").mkdir()
    (outside / "worklog.d/a.md").write_text(OLD_LOG)
    (mono.path / WEB).symlink_to(outside)
    recalled = mono.run("recall", "clock skew", code=1)
    assert "is a link" in recalled.err
    assert "is a link" in mono.run("collect", code=2).err
    assert "is a link" in mono.run("check", code=1).out
    assert "Limiter" not in mono.run("start").out
    assert ((outside / "WORKLOG.md").read_text(), os.listdir(outside / "worklog.d")) == (OLD_LOG, ["a.md"])


def test_a_broken_package_is_named_and_stops_no_other(mono):
    mono.run("note", "Token buckets fail under clock skew.", "--as", "dead-end", cwd=API)
    mono.write(f"{WEB}/WORKLOG.md", b"\xff\xfd broken \x80")
    recalled = mono.run("recall", "clock skew")
    assert "Token buckets" in recalled.out
    for said in (recalled.err, mono.run("start").out, mono.run("check", code=1).out, mono.run("doctor", code=1).out):
        assert f"{WEB}/WORKLOG.md is not UTF-8" in said
    assert "Token buckets" in Visit(mono).begin(prompt="do token buckets fail under clock skew?")[-1]
    mono.run("end", "Still works")


def test_a_deleted_package_is_passed_over_and_its_work_goes_to_the_root(mono):
    assert "Plan web" in mono.run("recall", "plan web").out
    mono.git("rm", "-rq", WEB)
    mono.commit("Drop web")
    assert [package["path"] for package in mono.json("status")["packages"]] == [API]
    assert "Plan web" not in mono.run("recall", "plan web").out
    assert unrecorded_in(mono, "") == (["Drop web"], [])
    assert "passed over" in mono.run("doctor", code=None).out
    mono.run("check")
    mono.run("init")
    assert mono.git("status", "--porcelain") == ""


def test_a_package_outside_a_sparse_checkout_keeps_its_work(mono):
    mono.write(f"{WEB}/page.js", "other()\n")
    mono.session("Web work", cwd=WEB)
    mono.git("sparse-checkout", "set", API)
    assert unrecorded_in(mono, "") == ([], [])
    assert [package["path"] for package in mono.json("status")["packages"]] == [API]
    mono.run("check", "--strict")
    mono.run("recall", "plan api")


def test_a_package_that_is_no_longer_listed_leaves_the_index(mono):
    assert "Plan web" in mono.run("recall", "plan web").out
    mono.edit(".handoff.toml", f'    "{WEB}",\n', "")
    assert "Plan web" not in mono.run("recall", "plan web").out
    assert status_in(mono, WEB)["next"] == ["Task of root"]


def test_a_repository_without_packages_sees_nothing_of_them(repo):
    repo.session("Work", "--learned", "Greets. Guard: `rm`", files={"app.py": "2\n"})
    assert "package" not in repo.run("start").out + repo.run("status", "--json").out + repo.run("doctor", code=None).out


def test_a_new_package_takes_over_the_work_that_the_root_had_not_recorded(repo):
    repo.commit("Recorded", {"lib/a.py": "1\n"})
    repo.session("Root")
    repo.commit("Forgotten", {"lib/a.py": "2\n"})
    repo.run("init", "--package", "--no-hooks", cwd="lib")
    repo.commit("Package")
    assert (unrecorded_in(repo, ""), unrecorded_in(repo, "lib")) == (([], []), (["Forgotten"], []))


def test_check_covers_every_package_from_anywhere(mono):
    mono.session("Guard", "--dead-end", f"It leaks. Guard: `eval(` in `{WEB}/`", cwd=WEB)
    mono.commit("Risky", {f"{WEB}/page.js": "eval(x)\n"})
    mono.write(f"{WEB}/HANDOFF.md", mono.read(f"{WEB}/HANDOFF.md") + "x" * 6000)
    for folder, command in (("", f"handoff end --in {WEB}"), (API, "handoff end --in ../web"), (WEB, "handoff end")):
        budget, work, guard = mono.json("check", "--strict", cwd=folder, code=1)["problems"]
        assert budget.startswith(f"{WEB}/HANDOFF.md is 6,")
        assert work == f"unrecorded work: 1 commit in {WEB}; run `{command}`"
        assert guard.startswith(f"{WEB}/page.js:1 breaks")


@pytest.mark.parametrize("has_driver", [True, False])
def test_every_packages_files_merge(mono, has_driver):
    for branch in ("one", "two"):
        mono.git("checkout", "-qb", branch, "main")
        for folder in (API, WEB):
            mono.session(f"On {branch}", "--next", f"From {branch}", cwd=folder)
    if not has_driver:
        for name in ("log", "notes"):
            mono.git("config", "--remove-section", f"merge.handoff-{name}")
    mono.git("merge", "-q", "one", "-m", "Merge", code=0 if has_driver else 1)
    if not has_driver:
        assert "in conflict" in mono.run("start").out
        assert mono.run("resolve").out.count("resolved packages/") == 4
        mono.git("commit", "-qm", "Merge")
    assert list(map(sorted, tasks_everywhere(mono))) == [
        ["Task of root"],
        ["From one", "From two", "Task of api"],
        ["From one", "From two", "Task of web"],
    ]


def test_collect_folds_every_package_in_one_commit(mono):
    mono.commit("As in C", {f"{API}/.gitignore": "*.d\n"})
    mono.run("init", "--pull-requests")
    mono.commit("Pull requests")
    for folder in ("", API, WEB):
        mono.session("More", "--next", "One more", cwd=folder)
    before, head = tasks_everywhere(mono), mono.git("rev-parse", "HEAD")
    assert "Collected 3 entries" in mono.run("collect", "--commit", cwd=WEB).out
    assert (tasks_everywhere(mono), mono.git("rev-parse", "HEAD^"), mono.git("status", "--porcelain")) == (
        before,
        head,
        "",
    )
    assert list(mono.path.rglob("worklog.d")) == []
    assert "One more" in mono.read(f"{API}/HANDOFF.md")


def test_uninstall_takes_out_the_wiring_and_leaves_every_memory_readable(mono):
    mono.run("init", "--pull-requests")
    mono.session("Pending", "--dead-end", "No way", cwd=API)
    before = mono.snapshot()
    assert "run `handoff -C ../.. uninstall`" in mono.run("uninstall", cwd=WEB, code=2).err
    assert mono.snapshot() == before
    assert f"{API}/worklog.d/ still holds entries" in mono.run("-C", "../..", "uninstall", cwd=WEB).out
    assert not {".gitattributes", ".handoff", "AGENTS.md"} & set(os.listdir(mono.path))
    assert sorted(os.listdir(mono.path / WEB)) == ["HANDOFF.md", "WORKLOG.md", "page.js"]
    assert listed(mono) == [API, WEB]
    assert "Collected 1 entry" in mono.run("collect").out


def test_a_saved_summary_goes_to_its_own_memory_from_anywhere(mono):
    for written_in, replayed_in in ((API, ""), ("", WEB)):
        mono.write(".handoff.toml", (config := mono.read(".handoff.toml")) + "broken")
        error = mono.run("end", "Saved", "--next", "Rescued", cwd=written_in, code=2).err
        mono.write(".handoff.toml", config)
        mono.run(*shlex.split(re.findall(r"`handoff (end --file .*)`", error)[0]), cwd=replayed_in)
    assert ["Rescued" in tasks for tasks in tasks_everywhere(mono)] == [True, True, False]


def test_a_killed_write_is_finished_in_its_own_package(mono):
    script = (
        "import os; from handoff.repo import files; swap = files.swap_in\n"
        "files.swap_in = lambda new, path: os._exit(9) if path.name == 'HANDOFF.md' else swap(new, path)\n"
        "from handoff.__main__ import main; main()"
    )
    mono.run("end", "Killed", "--next", "Survives", cwd=API, script=script, code=9)
    mono.run("end", "Between", "--next", "Of web too", cwd=WEB)
    mono.run("note", "After", cwd=API)
    assert ["Survives" in tasks for tasks in tasks_everywhere(mono)] == [False, True, False]


def test_a_discarded_entry_comes_back_to_its_own_package(mono):
    mono.write(f"{API}/limits.py", "LIMIT = 0\n")
    mono.run("end", "Attempt", "--dead-end", "Zero blocks everyone.", cwd=API)
    mono.git("reset", "-q", "--hard")
    for folder in (WEB, API):
        mono.run("note", "Next write", cwd=folder)
    assert ["Zero blocks" in mono.read(f"{folder}/WORKLOG.md") for folder in (WEB, API)] == [False, True]


def test_the_python_api_and_all_repos_follow_the_same_rule(mono, monkeypatch):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in mono.env.items():
        monkeypatch.setenv(name, value)
    (mono.path / API / "src").mkdir()
    api = handoff.open(mono.path / API / "src")
    api.end("From Python", next=["Typed"])
    assert (api.status().package, handoff.open(mono.path).status().next) == (API, ["Task of root"])
    assert handoff.open(mono.path).recall("from python").entries[0].path == f"{API}/WORKLOG.md"
    assert api.log(1)[0].title == "From Python"
    (line,) = mono.json("search", "From Python", "--all-repos")
    hit = mono.json("recall", "from python", "--all-repos")["entries"][0]
    assert {(found["repo"], found["path"]) for found in (line, hit)} == {(str(mono.path), f"{API}/WORKLOG.md")}
