"""A private memory, personal facts, all repositories, and reports."""

import shutil
from pathlib import Path

import forked
import pytest
from replay import Replay
from scratch import Repo, posix_only

UPSTREAM = {"HANDOFF.md": "# Theirs\n", "AGENTS.md": "Theirs\n", ".gemini/settings.json": "{}\n"}


@pytest.fixture
def private(bare):
    bare.commit("Upstream", UPSTREAM | {".handoff.toml": "pull_requests = true\n", ".claude/settings.json": "{}\n"})
    assert ".gemini/settings.json is tracked" in bare.run("init", "--local", "--agent", "all", "--allow", "--mcp").out
    return bare


def test_git_status_stays_clean_through_every_command(private):
    commands = (
        *(
            ["start"],
            ["note", "A note"],
            ["remember", "Greets. app.py:1"],
            ["end", "One", "--next", "Task", "--commit"],
        ),
        *(
            ["init"],
            ["status"],
            ["recall", "greets"],
            ["why", "app.py"],
            ["facts"],
            ["check"],
            ["collect"],
            ["uninstall"],
        ),
    )
    head = private.git("rev-parse", "HEAD")
    for command in commands:
        private.run(*command)
        assert (command, private.git("status", "--porcelain"), private.git("rev-parse", "HEAD")) == (command, "", head)
    assert private.json("status")["files"] == [".git/handoff/HANDOFF.md", ".git/handoff/WORKLOG.md"]
    assert not (private.path / ".claude/rules").exists()


def test_worktrees_share_it_and_git_clean_spares_it(private):
    private.run("end", "One", "--dead-end", "Threads in app.py deadlock.", "--learned", "Greets. app.py:1")
    private.run("end", "Two", "--next", "Task")
    private.git("clean", "-qxfd")
    private.git("worktree", "add", "-q", "../job", "-b", "job")
    job = Repo(private.path.parent / "job", private.env)
    job.commit("Work", {"a.py": "1"})
    briefing = job.run("start").out
    assert all(text in briefing for text in ("1. Task", "deadlock. (on branch main)", "Greets.", "1 commit"))
    job.run("init", "--agent", "claude")
    job.run("end", "Three")
    assert (private.titles()[0], job.git("status", "--porcelain")) == ("Three", "")


@posix_only
def test_a_write_in_a_sandbox_waits_for_the_next_hook(private):
    session, folder = Replay(private, "codex"), private.path / ".git/handoff"
    session.begin()
    folder.chmod(0o555)
    session.shell("end", "Sandboxed", "--next", "Task")
    assert (private.tasks(), "Sandboxed" in private.read(".git/handoff/WORKLOG.md")) == (["Task"], False)
    folder.chmod(0o755)
    assert session.stop() is None
    assert "Task" in private.read(".git/handoff/HANDOFF.md")
    assert (private.titles(), private.git("status", "--porcelain")) == (["Sandboxed"], "")


def test_a_write_where_each_folder_is_a_mount_of_its_own(private):
    script = """
import errno, os
replace = os.replace
def within_one_folder(source, target):
    if os.path.dirname(source) != os.path.dirname(target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")
    replace(source, target)
os.replace = within_one_folder
"""
    private.run("end", "Sandboxed", "--next", "Task", script=script + forked.COMMAND)
    assert (private.titles(), private.tasks()) == (["Sandboxed"], ["Task"])


def test_a_write_in_a_sandbox_is_stored_by_the_next_command(private):
    (private.path / ".git/handoff").chmod(0o555)
    private.run("end", "Sandboxed")
    (private.path / ".git/handoff").chmod(0o755)
    private.run("log")
    assert "Sandboxed" in private.read(".git/handoff/WORKLOG.md")


def test_a_private_memory_becomes_a_shared_one(bare):
    bare.run("init", "--local", "--agent", "claude")
    bare.run("end", "One", "--next", "Task")
    bare.run("uninstall")
    shutil.move(bare.path / ".git/handoff", bare.path / ".git/handoff-private")
    for name in ("HANDOFF.md", "WORKLOG.md"):
        shutil.copy(bare.path / ".git/handoff-private" / name, bare.path)
    bare.run("init", "--agent", "claude")
    assert (bare.titles(), bare.tasks()) == (["One"], ["Task"])


def test_personal_facts_follow_the_person_and_touch_no_repository(repo):
    other = repo.clone("other")
    fact = repo.json("remember", "Answer in Korean.", "--personal")
    assert (fact["personal"], fact["pinned"]) == (True, True)
    assert "## About this user\n- Answer in Korean." in other.run("start").out
    other.session("Work", "--learned", "Shared.")
    assert other.git("grep", "Korean", code=1) == repo.git("status", "--porcelain") == ""
    assert [item["personal"] for item in other.json("facts")] == [False, True]
    other.run("forget", fact["id"])
    assert "Korean" not in repo.run("start").out


def test_personal_facts_have_a_budget(repo):
    for number in range(5):
        repo.run("remember", f"Preference {number} {'가' * 100}", "--personal")
    section = repo.run("start").out.partition("## About this user")[2].partition("\n\n")[0]
    assert len(section.encode()) <= 1000
    assert "more: `handoff facts`" in section


@posix_only
def test_a_clone_cannot_plant_personal_facts(repo):
    planted = {"XDG_DATA_HOME": str(repo.path / "data")}
    repo.run("remember", "Planted.", "--personal", env=planted)
    assert "Planted" not in repo.run("start", env=planted).out


@pytest.fixture
def several(repo):
    for name, lesson in (("shop", "A Redis lock expired during refunds."), ("blog", "The Redis cache is off.")):
        other = Repo(repo.path.parent / name, repo.env)
        other.git("init", "-q")
        other.run("init", "--no-hooks")
        other.run("end", f"In {name}", "--dead-end", lesson)
    return Repo(repo.path.parent / "anywhere", repo.env)


def test_all_repositories_from_any_folder(several):
    shop, blog = (str(several.path.parent / name) for name in ("shop", "blog"))
    hits = several.json("recall", "redis lock on refunds", "--all-repos")["entries"]
    assert [hit["repo"] for hit in hits] == [shop, blog]
    assert [hit["path"] for hit in hits] == ["WORKLOG.md"] * 2
    assert hits[0]["score"] > hits[1]["score"]
    lines = several.run("search", "Redis", "--all-repos").out.splitlines()
    assert [line.partition("/WORKLOG.md:")[0] for line in lines] == [blog, shop]
    assert {entry["repo"] for entry in several.json("log", "--all-repos")} == {shop, blog}
    assert "cache" not in several.run("-C", shop, "search", "-C", "1", "Redis").out

    several.run("-C", blog, "uninstall")
    shutil.rmtree(shop)
    assert f"passed over {shop}" in several.run("search", "Redis", "--all-repos", code=1).err


def test_a_home_that_cannot_be_written_is_no_error(bare):
    Path(bare.env["HOME"], ".local").write_text("not a folder")
    bare.run("init", "--no-hooks")
    assert bare.run("end", "One").err == ""


def test_reports(repo):
    theirs = {"GIT_AUTHOR_NAME": "Other", "GIT_AUTHOR_EMAIL": "other@example.com"}
    repo.session("Last week", at="2026-03-05T10:00:00Z")
    repo.session("Theirs", env=theirs, at="2026-03-09T10:00:00Z")
    repo.git("checkout", "-qb", "topic")
    said = ("--done", "Added `a.py`.", "--decision", "No cache.", "--learned", "Small. src/a.py:1")
    repo.session("Mine", *said, files={"src/a.py": "1\n"}, at="2026-03-10T10:00:00Z")

    def log(*arguments):
        return repo.run("log", *arguments, at="2026-03-11T10:00:00Z").out

    stand_up = log("--since", "monday", "--author", "me", "--section", "done,decisions")
    assert stand_up == "### Done\n\n- Mine\n- Added `a.py`.\n\n### Decisions\n\n- No cache.\n"
    description = log("--branch", "topic", "--full")
    assert description.startswith("## 2026-03-10 10:00 +00:00 — Mine\n\nAuthor: Tester")
    assert "<!--" not in description
    assert [log(path).count("\n") for path in ("src", "src/a.py", "app.py")] == [1, 1, 0]
    assert log("--since", "지난주", "--until", "지난주", "--section", "done") == "### Done\n\n- Last week\n"
    assert log("--since", "yesterday", "--until", "yesterday") == log("--since", "2026-03-10", "--until", "2026-03-10")
    assert log("--until", "today") == log("--until", "2026-03-11") != log("--until", "2026-03-09")
    assert "dead-ends" in repo.run("log", "--section", "nonsense", code=2).err


def test_facts_dates_and_filters_across_repositories(several):
    shop = str(several.path.parent / "shop")
    several.run("-C", shop, "remember", "Money is integer cents.")
    (fact,) = several.json("recall", "integer cents", "--all-repos")["facts"]
    assert (fact["text"], fact["repo"]) == ("Money is integer cents.", shop)
    several.run("-C", shop, "end", "Redis is back", at="2026-03-04T12:00:00Z")
    found = several.json("recall", "2026-03-04", "--all-repos")["entries"]
    assert [hit["title"] for hit in found] == ["Redis is back"]
    several.run("recall", "redis on 2026-03-04", "--all-repos", "--until", "2026-01-01", code=1)
    assert {(line["repo"], line["path"]) for line in several.json("search", "lock", "--all-repos")} == {
        (shop, "WORKLOG.md")
    }


def test_every_reader_filters_by_author_and_log_by_several_paths(repo):
    repo.session("Mine on redis", files={"a.py": "1"})
    repo.write("b.py", "1")
    repo.session("Theirs on redis", env={"GIT_AUTHOR_NAME": "Someone Else", "GIT_AUTHOR_EMAIL": "else@example.com"})
    repo.session("Unrelated", files={"c.py": "1"})
    for author, title in (("me", "Mine on redis"), ("else", "Theirs on redis")):
        assert [line["title"] for line in repo.json("search", "redis", "--author", author)] == [title]
        assert [hit["title"] for hit in repo.json("recall", "redis", "--author", author)["entries"]] == [title]
    assert [entry["title"] for entry in repo.json("log", "a.py", "b.py")] == ["Theirs on redis", "Mine on redis"]


def test_a_private_memory_says_what_it_hides(repo):
    assert "own HANDOFF.md and WORKLOG.md will not be read" in repo.run("init", "--local").out


def test_a_private_memory_takes_out_the_wiring_of_a_plain_init(bare):
    bare.commit("Upstream", {"AGENTS.md": "# Rules\n", ".gemini/settings.json": "{}\n"})
    bare.run("init", "--agent", "claude,cursor,gemini", "--mcp", "--pull-requests")
    assert "move the files into" in bare.run("init", "--local").out
    assert bare.git("status", "--porcelain", "-uall").split() == ["??", "HANDOFF.md", "??", "WORKLOG.md"]
    assert "handoff hook claude" in bare.read(".claude/settings.local.json")
    assert "handoff hook cursor" in bare.read(".cursor/hooks.json")


def test_uninstall_takes_out_shared_wiring_beside_a_private_memory_unless_it_is_committed(bare):
    bare.run("init", "--agent", "claude")
    bare.commit("Upstream uses it")
    bare.write("AGENTS.md", bare.read("AGENTS.md") + "Mine\n")
    bare.run("init", "--agent", "cursor", "--mcp")
    (bare.path / ".git/handoff").mkdir()
    bare.run("uninstall")
    assert bare.git("status", "--porcelain", "-uall") == "M AGENTS.md"
    assert "handoff:start" in bare.read("AGENTS.md")


@pytest.mark.parametrize("option", ["--local", "--allow"])
def test_uninstall_keeps_another_worktrees_files_hidden(bare, option):
    exclude = bare.bytes(".git/info/exclude")
    bare.run("init", option, "--agent", "claude")
    bare.commit("What is shared")
    bare.git("worktree", "add", "-q", "../job", "-b", "job")
    job = Repo(bare.path.parent / "job", bare.env)
    job.run("init", option)
    assert f"{bare.path} has wiring of its own" in job.run("uninstall").out
    assert bare.git("status", "--porcelain") == ""
    bare.run("uninstall")
    assert bare.bytes(".git/info/exclude") == exclude


@pytest.mark.parametrize("rule_comes_later", [False, True])
def test_a_file_that_an_exception_would_show_is_left_out(bare, rule_comes_later):
    if rule_comes_later:
        bare.run("init", "--local", "--agent", "claude")
    bare.write(".gitignore", ".claude/*\n!.claude/rules/\n!.claude/rules/**\n")
    bare.git("add", ".gitignore")
    bare.git("commit", "-qm", "Ignore")
    said = bare.run("init", "--local", "--agent", "claude").out
    assert ".claude/rules/handoff.md would show in `git status` (`!.claude/rules/**` in .gitignore:3)" in said
    assert bare.git("status", "--porcelain") == ""
    assert "handoff hook claude" in bare.read(".claude/settings.local.json")


def test_a_private_memory_remembers_its_agents_until_uninstall(bare):
    bare.run("init", "--local", "--agent", "cursor,codex")
    wired = bare.snapshot()
    bare.git("clean", "-qxfd")
    bare.run("init")
    assert bare.snapshot() == wired
    bare.run("uninstall")
    assert "No agent has hooks" in bare.run("init").out


def status_of_fact(repo):
    (fact,) = repo.json("facts")
    return fact["status"]


@pytest.mark.parametrize("name", ["legs.py", "app.py"], ids=["a new file", "an edited line"])
def test_a_fact_about_another_branchs_code_is_left_out_until_that_arrives(private, name):
    private.git("checkout", "-qb", "legs")
    private.commit("Legs", {name: "LEGS = 4\n"})
    private.run("remember", "Four legs are needed", "--cite", f"{name}:1")
    private.git("checkout", "-q", "main")
    assert status_of_fact(private) == "elsewhere"
    assert "Four legs" not in private.run("start").out
    assert "cited code is on branch legs" in private.run("facts").out
    private.git("merge", "-q", "legs")
    assert status_of_fact(private) == "intact"


def test_a_fact_about_another_worktrees_uncommitted_code_is_left_out(private):
    private.git("worktree", "add", "-q", "../job", "-b", "job")
    job = Repo(private.path.parent / "job", private.env)
    job.write("legs.py", "LEGS = 4\n")
    job.run("remember", "Four legs are needed", "--cite", "legs.py:1")
    assert (status_of_fact(job), status_of_fact(private)) == ("intact", "elsewhere")
    (job.path / "legs.py").unlink()
    assert status_of_fact(private) == "gone"


def test_an_old_branch_does_not_excuse_code_that_was_edited_here(private):
    private.commit("Legs", {"legs.py": "LEGS = 4\n"})
    private.run("remember", "Four legs are needed", "--cite", "legs.py:1")
    private.git("checkout", "-qb", "old")
    private.commit("Top", {"legs.py": "LEGS = 4\nTOP = 1\n"})
    private.git("checkout", "-q", "main")
    private.commit("Three", {"legs.py": "LEGS = 3\n"})
    assert status_of_fact(private) == "changed"


def test_an_unreadable_personal_log_costs_only_a_warning(repo):
    repo.session("Base", "--next", "Fix rounding")
    repo.run("remember", "Answer briefly", "--personal")
    (log,) = Path(repo.env["HOME"]).rglob("WORKLOG.md")
    log.write_bytes(log.read_bytes() + b"- Say caf\xe9\n")
    assert "Fix rounding" in repo.run("start").out
    assert [text for text in repo.json("status")["warnings"] if f"personal facts in {log.parent}" in text] != []
