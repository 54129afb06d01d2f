"""Run by `make test-windows`. There is no Windows git to be had, so the folder is a plain one."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import Repo


class UnderWine(Repo):
    def python(self, *arguments, **options):
        return self.execute(shutil.which("wine"), os.environ["WINDOWS_PYTHON"], *arguments, **options)

    def run(self, *arguments, **options):
        return self.python("-m", "handoff", *arguments, **options)


@pytest.fixture
def windows(folder):
    wine = {name: value for name, value in os.environ.items() if name.startswith("WINE")}
    repo = UnderWine(folder.path, folder.env | wine)
    assert repo.python("-c", "import os; print(os.name)").out.strip() == "nt"
    repo.run("init", "--agent", "claude")
    return repo


def test_the_main_loop(windows):
    windows.write("src/money.py", "CENTS = 100\r\n")
    windows.run("end", "환불", "--dead-end", "레디스 락 만료", "--next", "Go on", "--learned", "Cents. src/money.py:1")
    assert "1. Go on" in windows.run("start").out
    assert windows.json("recall", "레디스")["entries"][0]["title"] == "환불"
    assert windows.json("facts")[0]["status"] == "intact"
    windows.run("init", "--pull-requests")
    windows.run("end", stdin="# Second\r\n## Next\r\n- More\r\n")
    assert windows.json("collect")["entries"] == 1
    assert windows.titles() == ["Second", "환불"]


def test_the_hooks(windows):
    windows.write("a.py", "1")

    def fire(event, **fields):
        return windows.run("hook", "claude", event, stdin=json.dumps({"session_id": "s"} | fields)).out

    assert "# Handoff briefing" in fire("start")
    windows.run(
        "end", "Old", "--dead-end", "Threads in a.py deadlock.", "--dead-end", "A Redis lock paid refunds twice."
    )
    assert "paid refunds twice" in fire("prompt", prompt="Put a Redis lock around refunds")
    assert "deadlock" in fire("file", tool_input={"file_path": "Z:" + str(windows.path / "a.py").replace("/", "\\")})
    assert (fire("stop"), fire("exit")) == ("", "")
    assert not (windows.path / ".handoff/hook-errors.log").exists()


def test_the_lock(windows):
    titles = [f"Session {number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda title: windows.run("end", title, "--next", title), titles))
    assert sorted(windows.titles()) == sorted(windows.tasks()) == titles


def test_a_closed_pipe(windows):
    windows.run("end", "One")
    script = """
import subprocess as s, sys
child = s.Popen([sys.executable, "-m", "handoff", "log"], stdin=s.DEVNULL, stdout=s.PIPE, stderr=s.PIPE)
child.stdout.close()
print(child.stderr.read(), child.wait())
"""
    assert windows.python("-c", script).out.strip() == "b'' 0"


@pytest.mark.parametrize("name", ["HANDOFF.md", "WORKLOG.md"])
def test_a_file_that_is_held_open(windows, name):
    before = windows.read("WORKLOG.md")
    script = f"""
import subprocess as s, sys
with open({name!r}):
    print(s.run([sys.executable, "-m", "handoff", "end", "Held"], stdin=s.DEVNULL, capture_output=True).stderr.decode())
"""
    said = windows.python("-c", script).out
    assert "holds the file open" in said
    assert windows.read("WORKLOG.md") == before
    (saved,) = windows.path.glob(".handoff/rescued-*")
    windows.run("end", "--file", f".handoff/{saved.name}")
    assert windows.titles() == ["Held"]
