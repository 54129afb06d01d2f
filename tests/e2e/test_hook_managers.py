"""Our git hooks beside the real husky, lefthook, pre-commit and prek."""

import os
import re
import shutil
import sys

import pytest
from real_agents import MODULES, native


def husky(repo, printed):
    for name, lines in re.findall(r"(?m)^# (\S+)\n((?:[^#\n].*\n)+)", printed):
        repo.write(name, lines)
    repo.execute(shutil.which("node"), str(MODULES / "husky/bin.js"))


def lefthook(repo, printed):
    repo.write("lefthook-local.yml", printed)
    repo.execute(native("lefthook-linux-*/bin/lefthook"), "install")


def pre_commit(repo, *arguments):
    repo.env["PYTHONPATH"] = str(MODULES.parent / "pre-commit")
    repo.execute(sys.executable, "-m", "pre_commit", *arguments)


def prek(repo, *arguments):
    repo.execute(str(MODULES.parent / "pre-commit/bin/prek"), *arguments)


@pytest.fixture(autouse=True)
def _their_tools(bare):
    for name in ("bash", "tr"):
        os.symlink(shutil.which(name), os.path.join(bare.env["PATH"].split(os.pathsep)[1], name))


@pytest.mark.parametrize(
    ("sign", "text", "install"),
    [
        (".husky/keep", "", husky),
        (".config/lefthook.yml", "colors: false\n", lefthook),
    ],
)
def test_the_printed_config_runs_handoff(bare, sign, text, install):
    bare.write(sign, text)
    install(bare, bare.run("init", "--agent", "claude").out.partition("Git's hooks are run by")[2].partition("\n")[2])
    bare.commit("Wire")
    for number in range(2):
        bare.commit("Work", {f"{number}.py": "1"})
    bare.write("last.py", "1")
    bare.git("add", "-A")
    committed = bare.execute("git", "commit", "-m", "Work")
    assert "are not in WORKLOG.md yet" in committed.out + committed.err

    bare.git("init", "-q", "--bare", "../server.git")
    bare.git("remote", "add", "origin", "../server.git")
    bare.git("config", "handoff.blockPush", "true")
    pushed = bare.execute("git", "push", "origin", "main", code=1)
    assert "push stopped" in pushed.out + pushed.err
    bare.git("push", "origin", "main~4:refs/heads/older")


THEIR_CONFIG = """repos:
- repo: local
  hooks:
  - {id: theirs, name: theirs, entry: "true", language: system, always_run: true}
"""


@pytest.mark.parametrize("is_there_first", [True, False])
@pytest.mark.parametrize("manager", [pre_commit, prek])
def test_our_hook_outlasts_an_install_and_sees_a_new_entry(bare, manager, is_there_first):
    bare.commit("Config", {".pre-commit-config.yaml": THEIR_CONFIG})
    if is_there_first:
        manager(bare, "install", "-t", "pre-push")
    bare.run("init", "--agent", "claude")
    bare.commit("Wire")
    manager(bare, "install", "-t", "pre-push")
    bare.run("doctor")
    bare.git("init", "-q", "--bare", "../server.git")
    bare.git("remote", "add", "origin", "../server.git")
    bare.commit("Work", {"a.py": "1"})
    bare.run("end", "Work")
    pushed = bare.execute("git", "push", "origin", "main")
    assert (pushed.out + pushed.err).count("would stay behind") == 1
    assert "theirs" in pushed.out + pushed.err
    bare.git("config", "handoff.blockPush", "true")
    bare.execute("git", "push", "origin", "main:other", code=1)
    bare.git("push", "origin", "main~1:refs/heads/older")
    bare.run("uninstall")
    assert [path.name for path in bare.path.glob(".git/hooks/*")] == ["pre-push"]
