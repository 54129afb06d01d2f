"""What a session in a package, or at the root of a repository with packages, is told and may change."""

import re
import sys

import pytest
from monorepo import API, WEB, Visit, status_in, tasks_everywhere, unrecorded_in

SKEW = "Token buckets fail under clock skew. When: throttle requests per customer"
HYDRATION = "Streaming hydration flickers in Safari. When: speed up the first paint"
VENDORING = "Vendoring protobuf doubled the build. When: pin the protobuf compiler"
PROMPTS = {
    SKEW: "Throttle requests per customer",
    HYDRATION: "Speed up the first paint",
    VENDORING: "Pin the protobuf compiler",
}


def note(repo, folder, text, *options):
    """Return the id of a new dead end."""
    repo.run("note", text, "--as", "dead-end", *options, cwd=folder, at="2026-02-28T09:00:00Z")
    lessons = repo.json("recall", text, cwd=folder)["lessons"]
    return next(lesson["id"] for lesson in lessons if lesson["text"].startswith(text))


def hint(repo, folder, prompt):
    """For a subagent. It gets no briefing, which would have the few lessons already."""
    session = Visit(repo, folder)
    reply = session.fire(1, prompt=prompt, agent_id=prompt)
    return session.context(reply, 1) if reply else ""


def test_a_package_is_briefed_on_itself_and_the_roots_facts(mono):
    for folder, fact in (("", "Commits are signed."), (API, "Limits are per minute."), (WEB, "Pages are static.")):
        mono.run("remember", fact, "--pin", cwd=folder)
    note(mono, "", VENDORING)
    briefing = Visit(mono, API).begin()[0]
    for said in (f"memory of `{API}`", "Task of api", "State of api", "Commits are signed", "Limits are per minute"):
        assert said in briefing
    assert not re.search("of web|of root|Pages are static|Vendoring|## Packages", briefing)
    assert "signed" not in mono.read(f"{API}/HANDOFF.md")
    assert [fact.get("package") for fact in mono.json("facts", cwd=API)] == [API, None]
    assert [fact.get("package") for fact in mono.json("facts")] == [None, API, WEB]


def test_the_root_gets_a_line_for_each_package_and_none_of_their_tasks(mono):
    mono.run("start")
    mono.run("end", "Newest", "--next", "Second of web", cwd=WEB, at="2026-02-28T09:00:00Z")
    briefing = mono.run("start").out
    assert (
        f"- `{WEB}`: 2 open tasks; last: 2026-02-28 Newest\n- `{API}`: 1 open task; last: 2026-02-27 Plan api\n"
        in briefing
    )
    assert not re.search("of api|of web", briefing)


def test_many_packages_fit_the_budget_and_a_hook_reads_none_of_them(mono):
    names = [f"services/service-number-{number:03}" for number in range(200)]
    for number, name in enumerate(names):
        mono.write(f"{name}/WORKLOG.md", f"# Log\n\n## 2026-01-05 Moved to queue q{number}x\n\n- Guard rails\n")
    mono.edit(".handoff.toml", "packages = [\n", "packages = [\n" + "".join(f'"{name}",\n' for name in names))
    mono.commit("Many")
    briefing = Visit(mono).begin()[0]
    (left_out,) = re.findall(r"\[(\d+) more packages left out", briefing)
    assert len(briefing.encode()) <= 9000
    assert "Task of root" in briefing
    assert briefing.count(" open task") + int(left_out) == len(mono.json("status")["packages"]) == 202
    assert mono.json("recall", "q137x")["entries"][0]["path"] == f"{names[137]}/WORKLOG.md"
    script = (
        "import sys; sys.addaudithook(lambda name, given: name == 'open' and print(given[0], file=sys.stderr))\n"
        "from handoff.__main__ import main; main()"
    )
    payload = '{"session_id": "s1", "prompt": "Fix the login", "tool_input": {"command": "make"}}'
    for event in ("start", "prompt", "before", "file", "stop"):
        opened = mono.execute(sys.executable, "-c", script, "hook", "claude", event, stdin=payload).err
        assert ".handoff.toml" in opened
        assert "services/" not in opened


@pytest.mark.parametrize(("here", "known"), [("", [SKEW, HYDRATION, VENDORING]), (API, [SKEW, VENDORING])])
def test_hints_and_recall_come_from_the_logs_in_view(mono, here, known):
    places = {SKEW: API, HYDRATION: WEB, VENDORING: ""}
    for text, place in places.items():
        note(mono, place, text)
    for text, prompt in PROMPTS.items():
        told, recalled = hint(mono, here, prompt), mono.json("recall", prompt, cwd=here, code=None)
        found = [lesson for lesson in recalled["lessons"] if lesson["text"] == text]
        assert (text in told, bool(found), text[:20] in str(recalled["entries"])) == (text in known,) * 3
        assert not found or ("(in packages/" in told) == bool(places[text])
        for lesson in found:
            assert lesson["path"] == f"{places[text]}/WORKLOG.md".lstrip("/")
            assert text in mono.read(lesson["path"]).split("\n")[lesson["line"] - 1]


def test_a_file_brings_its_own_packages_lessons_and_facts(mono):
    mono.commit("Namesake", {f"{API}/page.js": "other()\n"})
    note(mono, WEB, "Lazy loading broke page.js")
    mono.run("remember", "Rendering starts here.", "--cite", "page.js:1", cwd=WEB)
    for folder in ("", API):
        session = Visit(mono, folder, session=f"in {folder}")
        assert session.touch(f"{API}/page.js") == ""
        told = session.touch(f"{WEB}/page.js")
        assert "Lazy loading" in told
        assert f"Rendering starts here. (`{WEB}/page.js:1`)" in told
        why = mono.json("why", str(mono.path / WEB / "page.js"), cwd=folder)
        assert ({hit["path"] for hit in why["entries"]}, len(why["facts"])) == ({f"{WEB}/WORKLOG.md"}, 1)


def test_guards_hold_at_the_root_in_their_package_and_where_a_call_reaches(mono):
    note(mono, "", "History was lost.", "--guard", "git push --force")
    note(mono, WEB, "The name is taken.", "--guard", "npm publish")
    note(mono, WEB, "It leaks.", "--guard", f"eval( in {WEB}/")
    assert f"(in {WEB})" in Visit(mono).tries("npm publish")
    session = Visit(mono, API, session="s2")
    session.begin()
    assert session.tries("npm publish") == ""
    assert "History was lost" in session.tries("git push --force")
    assert "The name is taken" in session.tries("cd ../web && npm publish")
    assert "It leaks" in session.refusal("Write", {"file_path": str(mono.path / WEB / "a.js"), "content": "eval(x)"})
    assert [len(status_in(mono, folder)["guards"]) for folder in ("", API, WEB)] == [3, 1, 3]


@pytest.mark.parametrize(("owner", "here"), [("", API), (API, ""), (API, WEB)])
def test_an_id_works_from_any_memory(mono, owner, here):
    log = f"{owner}/WORKLOG.md".lstrip("/")
    facts = [
        mono.json("remember", text, "--pin", cwd=owner)["id"] for text in ("Alpha.", "Bravo.", "Charlie.", "Delta.")
    ]
    dead_end = note(mono, owner, SKEW)
    mono.commit("Lessons")
    entry = mono.json("show", dead_end, cwd=here)
    assert (entry["path"], mono.json("show", entry["id"], cwd=here)) == (log, entry)
    assert f"from {log}" in mono.run("confirm", facts[0], cwd=here).err
    mono.run("forget", facts[1], cwd=here)
    mono.run("remember", "Echo.", "--replaces", facts[2], cwd=here)
    mono.run("note", "Sliding windows do work.", "--as", "decision", "--replaces", dead_end, cwd=here)
    assert {name.rpartition("/")[0] for name in mono.git("diff", "--name-only").split()} == {owner}
    mono.commit("Corrections")
    ended = mono.run("end", "Summary", "--decision", f"Foxtrot. Replaces: {facts[3]}", "--commit", cwd=here)
    assert "no lesson" not in ended.err
    assert mono.git("status", "--porcelain") == ""
    assert [fact["text"] for fact in status_in(mono, owner)["facts"]] == ["Alpha.", "Echo."]
    assert not re.search("Bravo|Charlie|Delta", mono.read(log.replace("WORKLOG", "HANDOFF")).partition("Keep in")[2])
    told = hint(mono, owner, PROMPTS[SKEW])
    assert ("Sliding windows" in told, "Token buckets" in told) == (True, False)


def test_a_package_that_began_as_a_copy_forgets_for_itself(mono):
    lesson = note(mono, API, "It is taken.", "--guard", "npm publish")
    mono.write(f"{WEB}/WORKLOG.md", mono.read(f"{API}/WORKLOG.md"))
    assert "-C" in mono.run("forget", lesson, code=2).err
    mono.run("forget", lesson, cwd=WEB)
    assert [len(status_in(mono, folder)["guards"]) for folder in (API, WEB)] == [1, 0]


def test_an_unmerged_branchs_lessons_in_a_package_are_found(mono):
    mono.git("checkout", "-qb", "spike")
    mono.session("Spike", "--dead-end", SKEW, cwd=API)
    mono.git("checkout", "-q", "main")
    for folder in ("", API):
        (lesson,) = mono.json("recall", "token buckets clock skew", cwd=folder)["lessons"]
        assert lesson["path"] == f"spike:{API}/WORKLOG.md"


def test_work_is_split_by_path_and_each_end_records_only_its_own(mono):
    mono.commit("Both", {f"{API}/limits.py": "LIMIT = 20\n", f"{WEB}/page.js": "paint()\n", "app.py": "2\n"})
    mono.commit("Only api", {f"{API}/new.py": "1\n"})
    mono.write(f"{WEB}/dirty.js", "1\n")
    expected = {"": (["Both"], []), API: (["Only api", "Both"], []), WEB: (["Both"], [f"{WEB}/dirty.js"])}
    for folder, files in (("", ["app.py"]), (API, ["limits.py", "new.py"]), (WEB, ["dirty.js", "page.js"])):
        assert {place: unrecorded_in(mono, place) for place in expected} == expected
        warnings = " ".join(mono.json("status")["warnings"])
        assert [f"work in `{place}`" in warnings for place in (API, WEB)] == [bool(expected[API][0]), True]
        mono.run("end", "Recorded", cwd=folder)
        (listed,) = re.findall("Files: (.*)", mono.json("show", "1", cwd=folder)["text"])
        assert listed == ", ".join("`" + f"{folder}/{name}`".lstrip("/") for name in files)
        expected[folder] = ([], [])
    mono.commit("The rest")
    mono.clone("fresh").run("check", "--strict")


def test_a_package_inside_another_has_its_own_work_and_both_sets_of_facts(mono):
    inner = f"{API}/admin"
    mono.write(f"{inner}/a.py", "1\n")
    mono.run("init", "--package", cwd=inner)
    mono.run("remember", "Limits are per minute.", cwd=API)
    assert [unrecorded_in(mono, folder)[1] for folder in ("", API, inner)] == [[], [], [f"{inner}/a.py"]]
    assert "Limits are per minute" in mono.run("start", cwd=inner).out
    assert [package["path"] for package in status_in(mono, API)["packages"]] == [inner]


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize(("here", "path"), [("", API), (WEB, "../api")])
def test_a_reminder_names_the_package_and_its_command_satisfies_it(mono, here, path, commits):
    mono.commit("Someone's earlier work", {f"{WEB}/page.js": "old()\n"})
    mono.write(f"{WEB}/dirt.js", "1\n")
    session = Visit(mono, here)
    session.begin()
    assert session.stop() is None
    mono.write(f"{API}/limits.py", "LIMIT = 20\n")
    if commits:
        mono.git("commit", "-qam", "Raise")
    reminder = session.stop()
    assert f"({'1 commit' if commits else '1 uncommitted file'} in {API})" in reminder
    assert f'`handoff end --in {path} "Title" --done "..." --state "..." --next "..."`' in reminder
    assert "Reconstructed" not in session.shell("-C", path, "end", "Raise", "--done", "More").out
    session.minute = 60
    assert (session.stop(), unrecorded_in(mono, API)) == (None, ([], []))


def test_a_root_end_leaves_a_packages_work_in_sight_and_ends_the_reminders(mono):
    session = Visit(mono)
    session.begin()
    mono.commit("Both", {f"{API}/limits.py": "LIMIT = 20\n", "app.py": "2\n"})
    assert f'`handoff end --in {API} "Title"' in session.shell("end", "At the root").err
    assert f"(1 commit in {API})" in session.stop()
    session.minute = 30
    assert session.stop() is None
    assert unrecorded_in(mono, API) == (["Both"], [])
    assert f"handoff end --in {API}" in mono.run("hook", "git", "pre-push").err
    mono.write(f"{API}/more.py", "1\n")
    session.minute = 60
    assert f"(1 commit and 1 uncommitted file in {API})" in session.stop()
    assert "Reconstructed" not in session.shell("-C", API, "end", "In the package").out
    assert f"{API}/WORKLOG.md would stay behind" in mono.run("hook", "git", "pre-push").err


@pytest.mark.parametrize("stands_in", ["", "more/0"])
def test_a_change_to_many_packages_is_asked_about_once(mono, stands_in):
    folders = [f"more/{number}" for number in range(6)]
    for name in folders:
        mono.write(f"{name}/a.py", "1\n")
        mono.run("init", "--package", cwd=name)
    mono.commit("More packages")
    session = Visit(mono)
    session.begin()
    mono.commit("Rename everywhere", {f"{name}/a.py": "2\n" for name in folders})
    session.folder = stands_in
    assert "1 commit in more/2; more in other packages" in session.stop()
    session.minute = 30
    assert session.stop()
    session.shell("-C", str(mono.path), "end", "Renamed")
    session.minute = 60
    assert session.stop() is None
    assert "More packages have unrecorded work" in mono.run("status").out


def test_a_suggested_command_works_in_the_shell_that_it_was_said_to(mono):
    mono.commit("Web", {f"{WEB}/page.js": "paint()\n"})
    commands = {"": f"end --in {WEB}", API: "end --in ../web", "..": f"-C {mono.path / WEB} end"}
    for shell, command in commands.items():
        assert f"`handoff {command}" in mono.run("-C", str(mono.path / API), "end", "Api", cwd=shell).err
    mono.git("init", "-q", "--bare", "../server")
    assert (
        "`handoff end --in ../web" in mono.execute("git", "push", str(mono.path.parent / "server"), "main", cwd=API).err
    )


def test_undone_edits_are_asked_about_in_their_package(mono):
    session = Visit(mono)
    session.begin()
    session.fire(4, tool_name="Edit", tool_input={"file_path": str(mono.path / API / "limits.py"), "new_string": "x"})
    assert f"that were undone in {API})" in session.stop()


def test_a_session_that_has_moved_takes_no_task_or_state_along(mono):
    mono.git("config", "user.name", "Visitor")
    session = Visit(mono)
    session.begin()
    session.folder = API
    summary = "# Passing\n## State\nOf the visitor.\n## Next\n- Task of root\n- Found in api\n"
    remarks = session.shell("end", "--close", "1", "--file", "-", stdin=summary).err
    assert "`handoff end --in ../.. --close 1`" in remarks
    session.shell("end", "Again", "--state", "Newer.")
    assert tasks_everywhere(mono) == [["Task of root"], ["Task of api", "Found in api"], ["Task of web"]]
    assert re.findall(r":\*\* (.*)", status_in(mono, API)["state"]) == ["Newer.", "State of api."]
    session.shell("-C", "../..", "end", "--close", "1")
    assert tasks_everywhere(mono)[0] == []


@pytest.mark.parametrize("session", [(), ("--session", "s")])
def test_each_briefing_keeps_its_own_numbers(mono, session):
    for folder in (API, WEB):
        mono.run("start", *session, cwd=folder)
    for folder in (API, WEB):
        mono.run("end", "--file", "-", *session, stdin="# Done\n## State\nNew.\n## Next\n- Instead\n", cwd=folder)
        assert status_in(mono, folder)["state"] == "New."
    mono.run("end", "Amended", "--amend", *session, cwd=API)
    assert tasks_everywhere(mono) == [["Task of root"], ["Instead"], ["Instead"]]
    assert "session is open" not in mono.run("status").out


def test_a_resume_in_another_package_gets_that_ones_whole_briefing(mono):
    session = Visit(mono, API)
    session.begin()
    session.folder = WEB
    assert session.begin("resume")[0].startswith("# Handoff briefing")
    session.folder = API
    assert "Nothing has changed" in session.begin("resume")[0]


def test_talk_stays_with_the_memory_that_it_was_about(mono):
    session = Visit(mono, API)
    session.begin(prompt="Let us keep the limit at ten")
    session.stop()
    mono.run("end", "Elsewhere", cwd=WEB)
    assert ["limit at ten" in str(status_in(mono, folder)["talk"]) for folder in ("", API, WEB)] == [False, True, False]


def test_a_reviewer_at_the_root_sees_what_a_branch_does_in_each_package(mono):
    old = mono.json("remember", "Pages are static.", cwd=WEB)["id"]
    mono.commit("Fact")
    mono.git("checkout", "-qb", "change")
    mono.run("forget", old)
    mono.commit("Forget")
    new = mono.json("remember", "Limits are per minute.", "--pin", cwd=API)["id"]
    report = mono.run("facts", "--diff", "main").out
    assert f"In `{API}`:\n- Fact {new}, added, pinned" in report
    assert f"In `{WEB}`:\n- Fact {old}, retired" in report
    listed = mono.json("facts", "--diff", "main")
    assert {fact["package"]: fact["changes"] for fact in listed} == {API: ["added", "pinned"], WEB: ["retired"]}


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("place", [".", "src/", "./src", f"{WEB}/src/"])
def test_the_place_of_a_packages_guard_is_in_that_package(mono, place, by_hand):
    paths = [f"{WEB}/src/a.js", f"{API}/src/a.js", "src/a.js"]
    mono.commit("Old lines", dict.fromkeys(paths, "eval(old)\n"))
    if by_hand:
        entry = f"\n## 2026-02-28 Leaks\n\n### Dead ends\n\n- It leaks. Guard: `eval(` in `{place}`\n\n## "
        mono.write(f"{WEB}/WORKLOG.md", mono.read(f"{WEB}/WORKLOG.md").replace("\n## ", entry, 1))
    else:
        assert "not there" not in mono.run("note", "It leaks.", "--guard", f"eval( in {place}", cwd=WEB).err
    mono.commit("Guard")
    content = "eval(old)\neval(new)\n"
    edits = [{"file_path": str(mono.path / path), "content": content} for path in paths]
    refused = [bool(Visit(mono, session=f"s{number}").refusal("Write", edit)) for number, edit in enumerate(edits)]
    assert refused == [True, False, False]
    mono.commit("New lines", dict.fromkeys(paths, content))
    (problem,) = mono.json("check", code=1)["problems"]
    assert problem.startswith(f"{WEB}/src/a.js:2 breaks")


@pytest.mark.parametrize("place", ["tool/", "tool/main.py", "tool/tool/"])
def test_a_package_may_guard_a_folder_of_its_own_name(repo, place):
    paths = ["tool/tool/main.py", "tool/tests/main.py"]
    repo.commit("Old lines", dict.fromkeys(paths, "pass\n"))
    repo.run("init", "--package", "--no-hooks", cwd="tool")
    assert "not there" not in repo.run("note", "It leaks.", "--guard", f"eval( in {place}", cwd="tool").err
    repo.commit("Guard")
    repo.commit("New lines", dict.fromkeys(paths, "eval(new)\n"))
    (problem,) = repo.json("check", code=1)["problems"]
    assert problem.startswith("tool/tool/main.py:1 breaks")


def test_a_packages_guard_for_a_place_that_only_the_root_has_is_remarked_on(mono):
    mono.commit("Shared", {"shared/a.js": "x\n"})
    said = mono.run("note", "It leaks.", "--guard", "eval( in shared/", cwd=WEB).err
    assert f"{WEB}/shared" in said and "the root's log" in said
    assert f"{WEB}/shared" in mono.run("check").err
