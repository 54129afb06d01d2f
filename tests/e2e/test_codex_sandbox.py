"""Codex's own sandbox, which allows the folder where it starts and the temporary ones. Run by `make e2e`."""

import tempfile
from pathlib import Path

import pytest
from real_agents import codex
from scratch import Repo, scratch_environment
from scripted_model import Run
from test_real_agents import REMINDER


@pytest.fixture
def folder(tmp_path):
    """The project lies outside /tmp, all of which the sandbox may write."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as place:
        yield Repo(Path(place).resolve() / "project", scratch_environment(tmp_path.resolve()))


@pytest.mark.parametrize(
    ("start_in", "mode", "log"),
    [
        ("src", (), "WORKLOG.md"),
        ("src", ("--pull-requests",), "worklog.d/*.md"),
        ("src", ("--local",), ".git/handoff/WORKLOG.md"),
        ("", ("--local",), ".git/handoff/WORKLOG.md"),
    ],
    ids=str,
)
def test_a_hook_stores_what_the_sandbox_held_back(equipped, model, start_in, mode, log):
    equipped.commit("Code", {"src/a.py": "1\n"})
    equipped.run("init", "--global", "--agent", "codex")
    equipped.run("init", "--no-hooks", *mode)
    equipped.run("end", "Earlier", "--next", "First", "--next", "Second")
    start = equipped.path / start_in
    model.play(Run("echo work > work.txt"), Run("handoff end Sandboxed --close 1"), "Handed off.")
    codex(Repo(start, equipped.env | {"PWD": str(start)}), model, "Do the work")

    assert "so the next hook stores this" in model.requests[-1]
    assert REMINDER not in model.requests[-1]
    assert any("Sandboxed" in file.read_text() for file in equipped.path.glob(log))
    assert (equipped.titles(), equipped.tasks()) == (["Sandboxed", "Earlier"], ["Second"])
    assert not (equipped.path / ".handoff/hook-errors.log").exists()
