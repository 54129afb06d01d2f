"""A repository that release 0.1.0 wrote gives the answers that it gave then."""

import json
import re

import pytest
from released import NOW, QUESTIONS, restore
from scratch import FIXTURES

RELEASE = FIXTURES / "release-0.1.0"
ANSWERS = json.loads((RELEASE / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def lived_in(folder):
    return restore(folder, RELEASE)


def with_keys_of(released, answer):
    """The answer without the keys that have been added since. Excerpts are chosen anew, so any will do."""
    if isinstance(released, dict) and isinstance(answer, dict) and answer.get("excerpt"):
        answer = answer | {"excerpt": released["excerpt"]}
    if isinstance(released, dict) and isinstance(answer, dict):
        return {key: with_keys_of(released[key], answer[key]) for key in released if key in answer}
    if isinstance(released, list) and isinstance(answer, list) and len(released) == len(answer):
        return list(map(with_keys_of, released, answer))
    return answer


def test_the_fixture_has_every_kind_of_entry_and_fact():
    kinds = {entry["kind"] for entry in ANSWERS["log --all"]}
    assert kinds == {"end", "auto", "rebuilt", "note", "facts", "hand-written"}
    assert {fact["status"] for fact in ANSWERS["facts --all"]} == {"intact", "uncited", "changed", "gone", "retired"}


@pytest.mark.parametrize("asked", QUESTIONS)
def test_json_answers(lived_in, asked):
    answer = lived_in.json(*asked.split(), at=NOW)
    if asked == "status":
        # The release's last warning quotes the open session's prompt, which is now under `talk`.
        assert answer["talk"] == ["User: Quote the commas"]
        answer["warnings"].append(ANSWERS[asked]["warnings"][-1])
    assert with_keys_of(ANSWERS[asked], answer) == ANSWERS[asked]


def test_the_briefing_and_the_open_sessions_entry(lived_in):
    def lines(text):
        """Without the layout, the advice and the hash of the summary, none of which is stored meaning."""
        text = re.sub(r" said=\w+", "", text.partition("## Before you finish")[0])
        return list(filter(None, text.split("\n")))

    # Whole sections may have been added since, and nothing else.
    briefing = lived_in.run("start", "--session", "open", at=NOW).out
    briefing = re.sub(r"(?s)## (?:Unrecorded talk|Tried and decided)\n.*?(?=\n## )", "", briefing)
    assert lines(briefing) == lines((RELEASE / "briefing.md").read_text(encoding="utf-8"))
    lived_in.run("end", "Quote commas", "--done", "Fields are quoted.", "--close", "3", "--session", "open", at=NOW)
    entry = "## " + lived_in.read("WORKLOG.md").split("\n## ")[1]
    assert lines(entry) == lines((RELEASE / "entry.md").read_text(encoding="utf-8"))
    assert len(lived_in.entries()) == len(ANSWERS["log --all"])


def test_the_installed_hooks_and_the_driver_still_run(lived_in):
    hooks = json.loads(lived_in.read(".claude/settings.json"))["hooks"]
    start = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert "Quote commas" in lived_in.execute("sh", "-c", start, stdin='{"session_id": "new"}').out
    lived_in.session("On main")
    lived_in.git("checkout", "-q", "topic")
    lived_in.session("On topic")
    assert "HANDOFF.md has changed" in lived_in.execute("git", "merge", "-q", "main").err
    assert {"On main", "On topic"} <= set(lived_in.titles())


def test_an_earlier_versions_index_is_deleted(lived_in):
    lived_in.write(".handoff/index-0.1.0.sqlite", "large")
    lived_in.run("recall", "redis lock")
    assert not (lived_in.path / ".handoff/index-0.1.0.sqlite").exists()


def test_init_upgrades_the_hooks_and_says_what_to_do(lived_in):
    assert "restart it" in lived_in.run("init").out
    hooks = json.loads(lived_in.read(".claude/settings.json"))["hooks"]
    assert [len(handlers) for handlers in hooks.values()] == [1] * 5
    assert "PostToolUse" in hooks
