"""No answer depends on when `collect` ran, or on how a file in `worklog.d/` was written."""

import re

import pytest
from scratch import built_once

from handoff.formats.entry_items import items_of
from handoff.formats.pending import parse_pending


@pytest.fixture
@built_once
def team(repo):
    repo.run("init", "--pull-requests", "--no-hooks")
    repo.commit("Pull requests")
    return repo


def at(hour):
    return f"2026-03-02T{hour}:00:00Z"


def collected(repo, collects):
    if collects:
        repo.run("collect", "--commit")


@pytest.mark.parametrize("collects", [False, True])
def test_the_newest_goal_holds(team, collects):
    team.session("Base", "--goal", "First goal", at=at("09"))
    team.git("checkout", "-qb", "a")
    team.session("A", "--goal", "Older goal", at=at(10))
    team.session("More", at=at(12))
    team.git("checkout", "-qb", "b", "main")
    team.session("B", "--goal", "Newer goal", at=at(11))
    team.git("checkout", "-q", "main")
    team.git("merge", "-q", "a")
    collected(team, collects)
    team.git("merge", "-q", "b", "-m", "Merge")
    assert team.json("status")["goal"] == "Newer goal"


@pytest.mark.parametrize("collects", [False, True])
def test_a_replaced_state_does_not_return_after_a_cherry_pick(team, collects):
    team.git("checkout", "-qb", "fix")
    team.session("Found", "--state", "Broken", at=at(10))
    team.session("Mended", "--state", "Works again", at=at(11))
    team.git("checkout", "-q", "main")
    team.git("cherry-pick", "fix")
    collected(team, collects)
    team.git("merge", "-q", "fix", "-m", "Merge")
    assert team.json("status")["state"] == "Works again"


@pytest.mark.parametrize("collects", [False, True])
def test_a_task_typed_in_again_is_open(team, collects):
    team.session("Base", "--next", "Add an index")
    team.run("collect", "--commit")
    team.session("One", "--next", "Renew the certificate")
    team.session("Two", "--close", "Renew")
    team.commit("Due again", {"HANDOFF.md": team.read("HANDOFF.md") + "- [ ] Renew the certificate\n"})
    collected(team, collects)
    assert team.tasks() == ["Add an index", "Renew the certificate"]


def test_a_state_that_a_reviewer_cuts_out_replaces_nothing(team):
    team.session("Base", "--state", "Frozen")
    team.run("collect", "--commit")
    team.run("end", "Docs", "--done", "Wrote docs", "--state", "A wrong claim")
    (file,) = team.path.glob("worklog.d/*.md")
    file.write_text(file.read_text(encoding="utf-8").partition("### State")[0], encoding="utf-8")
    assert team.json("status")["state"] == "Frozen"


@pytest.mark.parametrize(
    "text",
    [
        "## 2026-03-09 09:00 +00:00 — R\n\n<!-- handoff id=k3v9x2ma kind=end -->\n\n"
        "### State\n\nLive\n\n### Next\n\n- Renew\n",
        "# R\n\n## Current state\nLive\n\n## Next steps\n- Renew\n",
        "# R\n\n**State:** Live\n\n## To do\n1. Renew\n",
        "# R\r\n\r\n## 현재 상태\r\nLive\r\n\r\n## 다음 할 일\r\n- [ ] Renew\r\n",
    ],
)
def test_a_hand_written_file_counts_in_any_usual_shape(team, text):
    team.session("Base", "--next", "Renew", at=at(10))
    team.session("Renewed", "--close", "1", at=at(11))
    team.commit("By hand", {"worklog.d/2026-03-09-refunds.md": text})
    for collects in (False, True):
        collected(team, collects)
        status = team.json("status")
        assert (status["next"], status["state"]) == (["Renew"], "Live")


LESSON_SHAPES = [
    "# R\n\n## What didn't work\n- {0}\n\n## Key decisions\n- {1}\n\n## Lessons learned\n- {2}\n",
    "## Gotchas\n{2}\n\n## Failed attempts\n1. {0}\n\n## Decided\n{1}\n",
    "# R\n\n**Tried:**\n- {0}\n\n**Decision:** {1}\n\n**Takeaways**\n- {2}\n",
    "# R\n\n- Dead end: {0}\n- Decision: {1}\n- Learned: {2}\n",
    "R\n=\n\nDead ends\n---\n- {0}\n\nDecisions\n---\n- {1}\n\nLearned\n---\n- {2}\n",
    "# R\n\n## 실패\n- {0}\n\n## 결정\n- {1}\n\n## 배운 점\n- {2}\n",
    "## 2026-03-09 — R\n\n<!-- handoff id=k3v9x2ma kind=end -->\n\n## Tried\n- {0}\n## Decided\n- {1}\n## TIL\n- {2}\n",
]
LESSONS = {"dead_end": "Mmap failed on NFS", "decision": "Fire at night", "fact": "Clay shrinks by a tenth"}


@pytest.mark.parametrize(
    "shape",
    [*LESSON_SHAPES, "# R\n## Dead ends\n### Disks\n- {0}\n## Decisions\n- {1}\n## Lessons\n### Glaze\n- {2}\n"],
)
def test_a_hand_written_file_has_the_lessons_that_end_would_find(shape):
    text = shape.format(*LESSONS.values())
    entry = parse_pending("worklog.d/a.md", text.encode()).entry
    said = [item for item in items_of(entry) if any(lesson in item.text for lesson in LESSONS.values())]
    assert sorted((item.kind, item.text) for item in said) == sorted(LESSONS.items())
    assert [fact.text for fact in entry.facts] == [LESSONS["fact"]]


def test_such_facts_outlast_collect_and_the_logs_own_entries_gain_none(team):
    team.write("WORKLOG.md", "# Log\n\n## 2026-01-05 — Old\n\n### Lessons learned\n\n- Glaze runs\n")
    team.commit("By hand", {"worklog.d/2026-03-01-a.md": LESSON_SHAPES[0].format(*LESSONS.values())})
    for collects in (False, True):
        collected(team, collects)
        assert [fact["text"] for fact in team.json("facts", at=at(10))] == [LESSONS["fact"]]


@pytest.mark.parametrize("collects", [False, True])
@pytest.mark.parametrize("name", ["0-mine.md", "2026-03-09-090000-byhand01.md", "2026-03-09-090000-{id}.md"])
def test_a_reworded_copy_is_an_entry_of_its_own_and_a_stale_one_is_none(team, collects, name):
    team.session("Lathe", "--next", "Oil the lathe", "--learned", "The lathe is old")
    (original,) = team.path.glob("worklog.d/*.md")
    text, original_id = original.read_text(encoding="utf-8"), original.stem[-8:]
    collected(team, collects)
    copy = (
        text.replace("Lathe", "Kiln").replace("Oil the lathe", "Fire the kiln").replace("lathe is old", "kiln is new")
    )
    files = {f"worklog.d/{name.format(id=original_id)}": copy, "worklog.d/stale.md": text}
    for _ in range(2):
        team.commit("By hand, and again after a squash", files)
        kinds = {entry["title"]: entry["kind"] for entry in team.entries()}
        assert (kinds["Lathe"], kinds["Kiln"]) == ("end", "hand-written")
        assert team.titles().count("Kiln") == team.titles().count("Lathe") == 1
        assert {"Oil the lathe", "Fire the kiln"} <= set(team.json("status")["next"])
        assert {fact["text"] for fact in team.json("facts")} == {"The lathe is old", "The kiln is new"}
        team.run("collect", "--commit")
        assert not (team.path / "worklog.d").exists()


@pytest.mark.parametrize("collects", [False, True])
@pytest.mark.parametrize("first", ["a", "b"])
def test_states_stand_newest_first(team, collects, first):
    for branch, hour in (("a", 10), ("b", 11)):
        team.git("checkout", "-qb", branch, "main")
        team.session("Work", "--state", f"State of {branch}", at=at(hour))
    team.git("checkout", "-q", "main")
    team.git("merge", "-q", first)
    collected(team, collects)
    team.git("merge", "-q", "a", "b", "-m", "Merge")
    assert re.findall(r"State of (\w)", team.json("status")["state"]) == ["b", "a"]


@pytest.mark.parametrize("command", [("collect",), ("end", "Two")])
def test_a_commit_with_an_ignored_handoff_stages_nothing_and_names_the_next_step(repo, command):
    repo.run("init", "--no-hooks", "--pull-requests")
    repo.git("rm", "-q", "--cached", "HANDOFF.md")
    repo.write(".gitignore", "HANDOFF.md\n")
    repo.session("One")
    refused = repo.run(*command, "--commit", code=2).err
    assert "written but not committed, as git ignores HANDOFF.md" in refused
    assert "Use -f" not in refused
    assert repo.git("diff", "--cached", "--name-only") == ""
    repo.write(".gitignore", "")
    assert "Committed" in repo.run("collect", "--commit").out
    assert repo.git("ls-files", "HANDOFF.md") == "HANDOFF.md"
