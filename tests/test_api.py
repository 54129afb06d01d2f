"""`handoff.open`."""

import inspect
import os
import pydoc
import re
import sys
import typing

import pytest
from scratch import PROJECT

import handoff
from handoff.api.answers import as_json


def test_the_documented_example_runs(repo):
    repo.commit("money", {"src/money.py": "def to_cents(amount):\n    return round(amount * 100)\n"})
    page = (PROJECT / "docs/python.md").read_text(encoding="utf-8")
    example, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.DOTALL).groups()
    assert repo.execute(sys.executable, "-c", example).out == printed


def test_it_gives_what_the_commands_give_and_prints_nothing(in_process, capfd):
    memory = handoff.open()
    in_process.write("work.py", "1\n")
    assert memory.note("Chose SQLite", "decision").id
    assert memory.remember("It greets", cite=["app.py:1"]).citations[0].path == "app.py"
    ended = memory.end("Stored", done="one text", dead_ends=["Redis"], state="green", next=["a", "b"])
    assert (ended.title, ended.next, ended.repeated) == ("Stored", ["a", "b"], False)
    assert memory.end("Closed one", close=[1]).closed == ["a"]
    assert "- one text" in memory.log()[1].text
    answers = {"status": memory.status(), "log": memory.log(), "facts": memory.facts()}
    answers |= {"search Redis": memory.search("Redis"), "recall redis": memory.recall("redis")}
    assert capfd.readouterr() == ("", "")
    for command, answer in answers.items():
        assert as_json(answer) == in_process.json(*command.split())


def test_one_object_sees_every_change(in_process):
    memory = handoff.open(in_process.path)
    assert memory.status().unrecorded.files == []
    in_process.write("new.py", "1\n")
    assert memory.status().unrecorded.files == ["new.py"]
    in_process.run("end", "From the command")
    assert [entry.title for entry in memory.log()] == ["From the command"]


def test_neither_the_folder_nor_git_dir_matters(in_process, monkeypatch):
    in_process.git("config", "handoff.commit", "true")
    other = in_process.clone("other")
    other.git("checkout", "-q", "-b", "elsewhere")
    other.write("app.py", "print('other')\nprint('more')\n")
    memory = handoff.open(".")
    monkeypatch.chdir(other.path)
    for name, path in (("GIT_DIR", ".git"), ("GIT_WORK_TREE", ""), ("GIT_INDEX_FILE", ".git/index")):
        monkeypatch.setenv(name, str(other.path / path))
    assert memory.remember("It greets", cite=["app.py"]).citations[0].end == 1
    assert memory.end("Here").commit == in_process.git("rev-parse", "--short", "HEAD")
    assert (memory.log()[0].branch, other.entries(), in_process.git("status", "--porcelain")) == ("main", [], "")
    assert os.environ["GIT_DIR"] == str(other.path / ".git")


def test_errors(in_process, tmp_path):
    memory = handoff.open()
    calls = [
        lambda: handoff.open(tmp_path / "home"),
        lambda: handoff.open(in_process.path / "nowhere"),
        lambda: memory.search("("),
        lambda: memory.remember("x", cite=["../x"]),
        lambda: memory.note("x", "rumour"),
        memory.end,
    ]
    for call in calls:
        with pytest.raises(handoff.HandoffError):
            call()


def test_the_public_types_can_be_inspected():
    methods = [value for name, value in vars(handoff.Repository).items() if not name.startswith("_")]
    to_see, seen = [handoff.open, handoff.HandoffError.__init__, *methods], set()
    while to_see:
        thing = to_see.pop()
        to_see += typing.get_args(thing)
        if thing in seen or typing.get_origin(thing) or not getattr(thing, "__module__", "").startswith("handoff"):
            continue
        seen.add(thing)
        assert inspect.signature(thing).parameters
        to_see += typing.get_type_hints(thing).values()
    assert {"Repository", "Standing", "Citation", "Hit", "FoundLine", "Ended"} <= {thing.__name__ for thing in seen}
    assert list(inspect.signature(handoff.Repository.recall).parameters) == ["self", "question", "n"]
    page = pydoc.render_doc(handoff, renderer=pydoc.plaintext)
    assert "open(" in page
    assert "Return the entries and facts that best answer a question." in page


def test_a_changed_fact_has_its_past_as_in_the_command(in_process):
    memory = handoff.open()
    memory.remember("It greets", cite=["app.py:1"])
    in_process.write("app.py", "print('hello', name)\n")
    (citation,) = as_json(memory.facts())[0]["citations"]
    assert (citation["was"], citation["changed_in"]) == ("print('hello')", None)
    assert set(citation) == {"path", "start", "end", "now", "was", "was_in", "changed_in"}
    assert as_json(memory.facts()) == in_process.json("facts")


def test_a_personal_fact_stays_out_of_the_repository(in_process):
    assert handoff.open().remember("Answer in Korean", personal=True).personal
    assert in_process.git("status", "--porcelain") == ""
    assert "Answer in Korean" in in_process.run("start").out
