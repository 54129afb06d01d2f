"""A scratch repository with a HOME of its own, for the demo, the screenshot and the benchmarks."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

BIN = Path(sys.executable).parent


class Sandbox:
    def __init__(self, folder):
        self.path = folder / "shop"
        self.path.mkdir()
        (folder / ".gitconfig").write_text(
            "[user]\nname = You\nemail = you@example.com\n[init]\ndefaultBranch = main\n"
        )
        self.env = {
            "HOME": str(folder),
            "PATH": os.pathsep.join([str(BIN), str(Path(shutil.which("git")).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.run("git", "init", "-q")

    def run(self, *command, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "check": True} | options
        return subprocess.run(command, cwd=self.path, env=self.env | (env or {}), **options)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def commit(self, message):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", message)


@contextmanager
def sandbox():
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(Path(folder).resolve())
