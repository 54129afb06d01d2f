"""What the briefing carries beyond the last session, and the reminders that catch a session's end."""

import pytest
from markdown_it import MarkdownIt
from replay import Replay

BLOCKERS = "\n## Blockers\n\n- Waiting for the bank's sandbox key.\n"


def test_the_goal_and_own_sections_outlive_every_rewrite(repo):
    repo.session("Plan", "--goal", "Refunds are idempotent.", "--state", "One.")
    repo.write("HANDOFF.md", repo.read("HANDOFF.md") + BLOCKERS)
    repo.session("Second", "--state", "Two.")
    repo.run("end", stdin="# Third\n## State\nThree.\n## Next\n- A task\n")
    status, briefing = repo.json("status"), repo.run("start").out
    assert (status["goal"], status["state"], status["next"]) == ("Refunds are idempotent.", "Three.", ["A task"])
    assert BLOCKERS in repo.read("HANDOFF.md")
    assert "## Goal\nRefunds are idempotent.\n" in briefing
    assert "## Blockers\n- Waiting for the bank's sandbox key.\n" in briefing


def test_own_sections_merge_one_by_one(repo):
    repo.session("Plan", "--goal", "Old goal.")
    repo.commit("Blockers", {"HANDOFF.md": repo.read("HANDOFF.md") + BLOCKERS + "\n## Links\n\n- wiki\n"})
    repo.git("checkout", "-qb", "topic")
    repo.edit("HANDOFF.md", "- wiki", "- the new wiki")
    repo.session("Topic", "--goal", "New goal.")
    repo.git("checkout", "-q", "main")
    repo.edit("HANDOFF.md", "sandbox key", "production key")
    repo.session("Main")
    repo.git("merge", "-q", "topic", "-m", "Merge")
    merged = repo.read("HANDOFF.md")
    assert [merged.count(text) for text in ("New goal.", "production key", "the new wiki", "## Links")] == [1] * 4
    assert not any(text in merged for text in ("Old goal.", "sandbox key"))


def test_an_adopted_handoff_keeps_its_goal_and_blockers(bare):
    written = "# Notes\n\n## Objective\nShip exports.\n\n## Constraints\n- No new services.\n" + BLOCKERS
    bare.commit("Notes", {"HANDOFF.md": written + "\n## Next steps\n- Write the exporter\n"})
    bare.run("init", "--no-hooks")
    bare.session("One", "--state", "One.")
    bare.session("Two", "--state", "Two.")
    briefing = bare.run("start").out
    assert bare.json("status")["goal"] == "Ship exports."
    assert [briefing.count(text) for text in ("No new services.", "sandbox key", "Write the exporter")] == [1] * 3


def test_a_lesson_on_an_open_task_outranks_many_newer_ones(repo):
    repo.run("end", "Old", "--dead-end", "Websockets for the ticker drop behind the proxy.", "--next", "Live ticker")
    repo.commit()
    others = [f"--decision=Widget{n} has colour{n} because palette{n} wants shade{n} {'x' * 60}." for n in range(60)]
    repo.session("Many", *others)
    repo.session("Last")
    earlier = repo.json("status")["earlier"]
    assert "Websockets for the ticker drop behind the proxy." in [lesson["text"] for lesson in earlier]
    assert len(earlier) < 40


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sessions are kept in Redis.", "Dropped Redis; a signed cookie holds the login."),
        ("세션은 레디스에 저장한다.", "레디스 대신 쿠키를 쓴다."),
    ],
)
def test_a_reversal_stands_above_what_it_reverses(repo, old, new):
    repo.session("First", "--decision", old, "--next", old)
    repo.session("Second", "--decision", new)
    repo.session("Third")
    lessons = repo.run("start").out.partition("## Tried and decided")[2]
    assert lessons.index(new) < lessons.index(old)


def test_talk_reaches_another_agent_until_it_is_recorded(hooked):
    first = Replay(hooked, "claude")
    first.begin(prompt="<ide_opened_file>The user opened a.py</ide_opened_file>Which queue do we take?")
    first.stop(last_assistant_message="SQS, since the account has it already.")
    first.prompt("Thanks!")
    first.stop(last_assistant_message="You're welcome!")
    second = Replay(hooked, "codex", "s2")
    talk = second.begin(prompt="ok")[0].partition("## Unrecorded talk\n")[2].partition("\n\n")[0]
    assert talk == (
        "- User (another open session): Which queue do we take?\n"
        "- claude (another open session): SQS, since the account has it already."
    )
    assert hooked.git("status", "--porcelain") == ""
    second.shell("end", "Chose SQS")
    assert "## Unrecorded talk" not in Replay(hooked, "claude", "s3").begin()[0]


def test_a_new_commit_shortens_the_quiet_time(hooked):
    session = Replay(hooked, "claude")
    session.begin()
    hooked.write("a.py", "1")
    assert session.stop()
    session.minute += 6
    session.prompt("go on")
    hooked.write("b.py", "1")
    assert session.stop() is None
    session.prompt("commit it")
    hooked.commit("Done")
    assert "handoff end" in session.stop()


@pytest.mark.parametrize("prompt", ["Remember: we never deploy on Fridays", "금요일에는 배포하지 않는다는 거 기억해"])
def test_remember_is_heard_with_no_file_changed(hooked, prompt):
    session = Replay(hooked, "claude")
    session.begin()
    assert "handoff remember" in session.prompt(prompt)
    assert session.prompt("Do you remember the test's name?") == ""


@pytest.mark.parametrize(("setting", "is_told_later"), [("quiet", True), ("off", False)])
def test_reminders_can_be_turned_down(hooked, setting, is_told_later):
    hooked.git("config", "handoff.reminders", setting)
    session = Replay(hooked, "claude")
    assert "# Handoff briefing" in session.begin()[0]
    hooked.write("a.py", "1")
    assert session.stop() is None
    assert ("unrecorded work" in session.prompt("go on")) == is_told_later
    assert session.prompt("go on") == ""


def test_no_reminder_in_plan_mode(hooked):
    session = Replay(hooked, "claude")
    session.begin()
    hooked.write("plan.md", "1")
    assert session.stop(permission_mode="plan") is None


def test_expiry_is_announced_once(repo):
    repo.session("Learn", "--learned", "Staging is slow on Mondays.", at="2026-01-01T10:00:00Z")
    later = "2026-12-01T10:00:00Z"
    assert "1 fact expired" in repo.run("start", at=later).out
    repo.session("Later", at=later)
    assert "expired" not in repo.run("start", at=later).out


def test_a_branch_with_newer_entries_is_named(repo):
    repo.session("Main", at="2026-03-01T10:00:00Z")
    repo.git("checkout", "-qb", "exports")
    repo.session("On the branch")
    repo.git("checkout", "-q", "main")
    assert "exports" in repo.run("start").out
    repo.git("merge", "-q", "exports")
    assert "Newer entries" not in repo.run("start").out


def test_going_on_with_files_left_by_another_agent_makes_one_entry(hooked):
    Replay(hooked, "claude").begin()
    hooked.write("a.py", "1")
    second = Replay(hooked, "codex", "s2")
    second.begin()
    hooked.write("a.py", "2")
    second.shell("end", "Finished a.py")
    assert hooked.titles() == ["Finished a.py"]


def test_amend_replaces_what_it_names(repo):
    repo.run("end", "Tpyo", "--done", "Wrong.", "--decision", "Kept.", "--next", "Wrong task")
    repo.run("end", "Typo", "--amend", "--done", "Right.", "--next", "Right task")
    (entry,) = repo.entries()
    assert (entry["title"], repo.tasks()) == ("Typo", ["Right task"])
    assert [text in entry["text"] for text in ("Right.", "Kept.", "Wrong")] == [True, True, False]
    repo.commit()
    assert "committed" in repo.run("end", "Again", "--amend", code=2).err
    assert repo.titles() == ["Typo"]


def test_close_takes_a_list(repo):
    repo.session("Plan", *(f"--next=Task {name}" for name in "abcd"))
    repo.run("end", "Three", "--close", "1,2, 4")
    assert repo.tasks() == ["Task c"]


def test_the_budget_holds_whatever_the_files_hold(repo):
    lessons = [f"--dead-end=Way {n} {'멀다 ' * 300}" for n in range(30)]
    repo.session("Large", "--goal", "목표 " * 3000, *lessons)
    own = "".join(f"\n## Part {n}\n\n{'word ' * 900}\n" for n in range(40))
    repo.write("HANDOFF.md", repo.read("HANDOFF.md") + own)
    repo.session("Last", "--next", "The task")
    briefing = repo.run("start").stdout
    assert len(briefing) <= 9000
    assert b"1. The task" in briefing


def test_work_that_overturns_a_decision_stands_above_it(repo):
    repo.session("Jobs", "--decision", "Use Celery for background jobs")
    repo.session("Later", "--done", "Replaced Celery with RQ for background jobs", "--done", "Removed a stray print")
    repo.session("Last")
    assert [lesson["kind"] for lesson in repo.json("status")["earlier"]] == ["done", "decision"]


@pytest.mark.parametrize(
    ("asked", "said", "kept"),
    [
        ("Force-push? It is quick.", "yes please", "yes please"),
        ("실행할까요?", "좋아요", "좋아요"),
        ("Done.", "감사로그는 계속유지", "감사로그는 계속유지"),
        ("Done.", "감사합니다", None),
        ("Done.", "<user-card> is blank.\nNever ship so.", "<user-card> is blank. Never ship so."),
        ("Done.", "frame\n" * 900 + "So do not upgrade numpy", "So do not upgrade numpy"),
    ],
)
def test_talk_keeps_what_was_typed(hooked, asked, said, kept):
    session = Replay(hooked, "claude")
    session.begin(prompt="Begin")
    for question in (f"First: {asked}", f"Second: {asked}"):
        session.stop(last_assistant_message=question)
        session.prompt(said)
    lines = [line for line in hooked.json("status")["talk"][1:] if line.startswith("User: ")]
    assert [line.endswith(kept) for line in lines] == ([True, True] if kept else [])


def test_an_end_does_not_cover_talk_that_its_session_never_heard(hooked):
    one, other = Replay(hooked, "claude"), Replay(hooked, "codex", "s2")
    other.begin()
    one.begin(prompt="The staging port is 8443")
    other.shell("end", "A typo")
    assert hooked.json("status")["talk"] == ["User: The staging port is 8443"]


def test_amend_spares_what_came_before_the_last_end(repo):
    for arguments in (["note", "A note"], ["end", "A", "--done", "Morning", "--next", "Early task"]):
        repo.run(*arguments, "--session", "s")
    repo.run("end", "B", "--done", "Afternon", "--next", "Lat task", "--session", "s")
    result = repo.run("end", "--amend", "--done", "Afternoon", "--next", "Late task", "--session", "s")
    assert 'took out: "Afternon", "Lat task"' in result.err
    assert repo.tasks() == ["Early task", "Late task"]
    assert all(text in repo.read("WORKLOG.md") for text in ("A note", "Morning", "Afternoon"))


def test_a_list_under_a_label_keeps_the_label(repo):
    repo.run("end", "B", stdin="## Done\n- x\n## Blockers\n- Legal\n- No staging\n")
    assert "- **Blockers**\n  - Legal\n  - No staging" in repo.json("status")["last_session"]


def test_a_note_on_another_branch_is_a_newer_entry(repo):
    repo.session("Here", at="2026-03-01T09:00:00Z")
    repo.git("checkout", "-qb", "side")
    repo.run("note", "Only a note", at="2026-03-02T09:00:00Z")
    repo.commit("note")
    repo.git("checkout", "-q", "main")
    assert "Newer entries are on another branch: `side`." in repo.json("status", at="2026-03-03T09:00:00Z")["warnings"]


@pytest.mark.parametrize("mode", [(), ("--pull-requests",)])
def test_only_a_session_on_another_branch_is_a_newer_entry(bare, mode):
    bare.run("init", "--no-hooks", *mode)
    bare.session("Here", at="2026-03-01T09:00:00Z")
    for branch, command in (("facts", "remember"), ("session", "end")):
        bare.git("checkout", "-qb", branch, "main")
        bare.run(command, "Money is cents", at="2026-03-02T09:00:00Z")
        bare.commit(branch)
    bare.git("checkout", "-q", "main")
    assert bare.json("status", at="2026-03-03T09:00:00Z")["warnings"] == [
        "Newer entries are on another branch: `session`."
    ]


@pytest.mark.parametrize(("fence", "info"), [("```", "Python3"), ("~~~", ""), ("````", "md\n```sh")])
def test_a_code_block_that_is_cut_off_is_closed(repo, fence, info):
    repo.write("HANDOFF.md", f"# Notes\n\n{fence}{info}\n" + "print(1)\n" * 3000 + f"{fence}\n")
    assert "<h2>Before you finish</h2>" in MarkdownIt().render(repo.run("start").out)
