"""The config that `init` prints, given to the real husky, lefthook and pre-commit."""

import os
import re
import shutil
import sys

import pytest
from real_agents import MODULES, native


def husky(repo, printed):
    for name, line in re.findall(r"(?m)^\s*# (\S+)\n(.+)", printed):
        repo.write(name, line + "\n")
    repo.execute(shutil.which("node"), str(MODULES / "husky/bin.js"))


def lefthook(repo, printed):
    repo.write("lefthook-local.yml", printed)
    repo.execute(native("lefthook-linux-*/bin/lefthook"), "install")


def pre_commit(repo, printed):
    repo.write(".pre-commit-config.yaml", "repos:\n" + printed)
    repo.env["PYTHONPATH"] = str(MODULES.parent / "pre-commit")
    events = [f"--hook-type={event}" for event in re.findall(r"stages: \[(.+)\]", printed)]
    repo.execute(sys.executable, "-m", "pre_commit", "install", *events)


@pytest.mark.parametrize(
    ("sign", "text", "install"),
    [
        (".husky/keep", "", husky),
        (".config/lefthook.yml", "colors: false\n", lefthook),
        (".pre-commit-config.yaml", "repos: []\n", pre_commit),
    ],
)
def test_the_printed_config_runs_handoff(bare, sign, text, install):
    for name in ("bash", "tr"):
        os.symlink(shutil.which(name), os.path.join(bare.env["PATH"].split(os.pathsep)[1], name))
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
