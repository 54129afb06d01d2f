import pytest

import handoff
from handoff.formats.hashes import text_hashes
from handoff.formats.task_names import TaskList

TWO_TASKS = [
    ("[api] Update the changelog", "[web] Update the changelog"),
    ("[PAY-101] Review", "[PAY-102] Review"),
    ("[P1] [iOS] Ship the build", "[P1] [Android] Ship the build"),
    ("[P1 api] Ship", "[P1 web] Ship"),
    ("**[v1]** Tag it", "**[v2]** Tag it"),
    ("(staging) Rotate the keys", "(prod) Rotate the keys"),
    ("【前端】更新文档", "【后端】更新文档"),
    ("#12: Review", "#13: Review"),
    ("api: bump", "web: bump"),
    ("High-level docs", "Low-level docs"),
    ("Deploy (staging)", "Deploy (prod)"),
    ("Migrate: orders", "Migrate: users"),
    ("Review [it](https://example.com/1)", "Review [it](https://example.com/2)"),
]
ONE_TASK = [
    ("[P1] Fix rounding", "[P2] Fix rounding"),
    ("[api] [high] Fix rounding", "[low] [api] Fix rounding"),
    ("URGENT: [api] Fix rounding", "🔥 **[api]** Fix `rounding`"),
    ("Fix rounding (high priority)", "Fix rounding (P3)"),
    ("Fix rounding", "[api] Fix rounding"),
    ("[api] Fix rounding", "[api] Fix rounding (half done)"),
    ("Review the plan", "Review the [plan](https://example.com/1)"),
]


@pytest.fixture
def planned(repo):
    repo.run("end", "Plan", "--state", "Stable", "--next", "Fix rounding", "--next", "Write docs", "--next", "Ship")
    return repo


def test_tasks_and_state_carry_over_but_are_not_logged_again(planned):
    planned.run("end", "Other", "--next", "fix rounding.")
    assert planned.tasks() == ["Fix rounding", "Write docs", "Ship"]
    assert planned.json("status")["state"] == "Stable"
    assert "Stable" not in planned.entries()[0]["text"]


def test_numbers_are_those_of_this_sessions_briefing(planned):
    planned.run("start", "--session", "a")
    planned.run("end", "Other", "--close", "1")
    assert "Closed: Write docs" in planned.run("end", "Mine", "--session", "a", "--close", "2", "--close", "1").out
    assert planned.tasks() == ["Ship"]
    assert "### Closed\n\n- Write docs" in planned.entries()[0]["text"]


def test_closing_by_text(planned):
    planned.run("end", "a", "--close", "docs")
    planned.run("end", "b", "--close", "Write docs")
    planned.run("end", "c", "--close", "docs")
    assert planned.tasks() == ["Fix rounding", "Ship"]


@pytest.mark.parametrize("typed", ["9", "nothing like it", "i"])
def test_a_bad_close_is_refused_and_the_summary_can_be_replayed(planned, typed):
    planned.run("start")
    error = planned.run("end", "Kept", "--done", "precious", "--next", "New", "--close", typed, code=2).err
    assert planned.titles() == ["Plan"]
    saved = error.rpartition("--file ")[2].strip("`\n")
    planned.edit(saved, f"- {typed}\n", "- rounding\n")
    planned.run("end", "--file", saved)
    assert "precious" in planned.entries()[0]["text"]
    assert planned.tasks() == ["Write docs", "Ship", "New"]


def test_a_next_section_closes_only_what_was_shown_and_left_out(planned):
    planned.run("start", "--session", "a")
    planned.run("end", "Other", "--next", "Added meanwhile", "--close", "Ship")
    planned.run("end", "--session", "a", stdin="# Mine\n## Next\n- New\n- Ship\n- Write docs\n")
    assert planned.tasks() == ["New", "Write docs", "Added meanwhile"]


def test_without_a_start_a_next_section_only_adds(planned):
    planned.run("end", stdin="# Mine\n## Next\n- New\n")
    assert planned.tasks() == ["Fix rounding", "Write docs", "Ship", "New"]


def test_tasks_that_the_briefing_left_out_are_not_closed(repo):
    repo.write(".handoff.toml", "briefing_bytes = 2000\n")
    repo.run("end", "Plan", *[part for n in range(9) for part in ("--next", f"Task {n} " + "x" * 300)])
    briefing = repo.run("start").out
    repo.run("end", stdin="# Cleared\n## Next\nNone\n")
    assert repo.tasks()
    assert all(task not in briefing for task in repo.tasks())


@pytest.mark.parametrize(("one", "other"), TWO_TASKS)
def test_tasks_that_each_have_a_word_of_their_own_are_two(one, other):
    for task, text in ((one, other), (other, one)):
        assert TaskList([task]).find(text) is None
        assert TaskList([task]).with_other_remark(text) is None


@pytest.mark.parametrize(("one", "other"), ONE_TASK)
def test_priority_markdown_and_additions_make_no_other_task(one, other):
    assert TaskList([one]).find(other) == one
    assert TaskList([other]).find(one) == other


@pytest.mark.parametrize("options", [(), ("--pull-requests",)])
def test_tagged_tasks_are_added_and_closed_apart(in_process, options):
    in_process.run("init", "--no-hooks", *options)
    memory = handoff.open(in_process.path)
    first, second = (list(tasks) for tasks in zip(*TWO_TASKS, strict=True))
    memory.end("One", next=first)
    memory.end("Two", next=second)
    assert list(memory.status().next) == first + second
    memory.end("Three", close=first)
    assert list(memory.status().next) == second


def test_a_part_of_a_number_closes_nothing(repo):
    repo.run("end", "Plan", "--next", "[PAY-101] Review")
    assert "no task matches" in repo.run("end", "Done", "--close", "PAY-10", code=2).err
    assert repo.tasks() == ["[PAY-101] Review"]


def test_the_hashes_of_tasks_are_those_that_releases_stored():
    assert text_hashes("[api] Update the changelog") == ["w5fqc"]
    assert text_hashes("[P1] Fix *rounding*.") == ["79mxz", "tw8x7"]
