"""Hooks that fire everywhere act only where handoff was chosen, and several copies of a hook act as one."""

import json
import subprocess
import sys
from collections import Counter

import forked
import pytest
from recorded import calls_in
from scratch import FIXTURES, Repo, posix_only

from handoff.hooks.agents.identity import AGENTS

COPIES = [[], ["--via=global"], ["--via=plugin"]]
NOTES = {"HANDOFF.md": "## Next\n- Their task\n", "WORKLOG.md": "# Log\n"}


def payload(repo, **fields):
    return json.dumps({"session_id": "s1", "cwd": str(repo.path)} | fields)


def everywhere(repo, event="start", **options):
    return repo.run("hook", "claude", event, "--via=global", **{"stdin": payload(repo)} | options).out


def in_turn(repo, event, copies=COPIES, at=None, **fields):
    """The replies that one event gets from several copies."""
    runs = [repo.run("hook", "claude", event, *copy, stdin=payload(repo, **fields), at=at) for copy in copies]
    return [run.out for run in runs if run.out]


def at_once(repo, event, **fields):
    hooks = [repo.spawn("hook", "claude", event, *copy, stdin=subprocess.PIPE) for copy in COPIES]
    for hook in hooks:
        hook.stdin.write(payload(repo, **fields).encode())
        hook.stdin.flush()
    return [reply.decode() for hook in hooks if (reply := hook.communicate()[0])]


@pytest.mark.parametrize("fire", [in_turn, at_once])
def test_everything_happens_once(repo, fire):
    repo.session("Earlier", "--dead-end", 'Clearing it breaks the sums. When: "TillError"', "--next", "The task")
    repo.session("Later", "--dead-end", "The name is taken. Guard: `cargo publish`")
    publish = {"tool_name": "Bash", "tool_input": {"command": "cargo publish"}}
    (briefing,) = fire(repo, "start")
    assert "The task" in briefing
    (line,) = fire(repo, "prompt", prompt="Remember that we ship on Fridays")
    assert "handoff remember" in line
    (refusal,) = fire(repo, "before", **publish)
    assert '"deny"' in refusal
    assert fire(repo, "before", **publish) == []
    (hint,) = fire(repo, "failure", tool_name="Bash", tool_input={"command": "make"}, error="TillError")
    assert "breaks the sums" in hint
    repo.write("work.py", "1")
    (reminder,) = fire(repo, "stop", last_assistant_message="Fridays it is")
    assert "unrecorded work" in reminder
    later = repo.run("start").out
    assert (later.count("we ship on Fridays"), later.count("Fridays it is")) == (1, 1)
    assert not (repo.path / ".handoff/hook-errors.log").exists()


def test_an_event_that_really_comes_again_is_served_again_in_any_order(repo):
    orders = [COPIES, COPIES[::-1], COPIES[:1], COPIES[1:] + COPIES[:1], COPIES[:1]]
    assert [len(in_turn(repo, "start", copies, source="compact")) for copies in orders] == [1] * 5


def test_a_copy_that_is_gone_stops_counting(repo):
    for _ in range(3):
        in_turn(repo, "start", COPIES[:1], at="2026-03-01T10:00:00Z", source="compact")
    assert len(in_turn(repo, "start", COPIES[1:], at="2026-03-01T10:03:00Z", source="compact")) == 1


def test_calls_that_run_side_by_side_are_each_served(repo):
    repo.session("Old", "--dead-end", "Taken. Guard: `cargo publish`", "--dead-end", "Slow. Guard: `npm publish`")
    in_turn(repo, "start")
    calls = [("cargo", COPIES[0]), ("npm", COPIES[1]), ("cargo", COPIES[1]), ("npm", COPIES[0])]
    replies = [in_turn(repo, "before", [copy], tool_input={"command": f"{tool} publish"}) for tool, copy in calls]
    assert list(map(len, replies)) == [1, 1, 0, 0]


def test_copilots_two_forms_of_payload_are_one_event(repo):
    for call in calls_in(repo, (FIXTURES / "payloads/copilot.jsonl").read_text(encoding="utf-8")):
        repo.run("hook", call["hook"], call["event"], stdin=json.dumps(call["payload"]), at="2026-03-01T10:00:00Z")
    tallies = json.loads(repo.read(".handoff/fired-copies")).values()
    assert len(tallies) > 10
    assert all(Counter(seen)["copilot "] == Counter(seen)["claude "] for _, seen in tallies)


def test_a_project_file_that_does_not_fire_silences_nothing(hooked):
    below = Repo(hooked.path / "src/deep", hooked.env)
    assert "Handoff briefing" in everywhere(below)


def test_an_empty_git_folder_is_no_repository(repo):
    (repo.path / "src/.git").mkdir(parents=True)  # as in Codex's sandbox, when it starts there
    below = Repo(repo.path / "src", repo.env)
    below.run("end", "From below")
    assert repo.titles() == ["From below"]
    assert "From below" in everywhere(below)


def test_doctor_knows_of_a_plugin_once_it_has_fired(repo):
    assert "none has hooks" in repo.run("doctor").out
    in_turn(repo, "start", COPIES[2:])
    told = repo.run("doctor").out
    assert "claude plugin: last fired" in told
    assert "none has hooks" not in told


@pytest.mark.parametrize("sign", [".gitattributes", "AGENTS.md"])
def test_either_sign_is_enough(repo, sign):
    (repo.path / sign).unlink()
    assert "Handoff briefing" in everywhere(repo.clone("clone"))
    assert "Handoff briefing" in everywhere(repo)


def test_a_package_in_a_fresh_clone(repo):
    package = Repo(repo.path / "api", repo.env)
    package.run("init", "--package")
    package.session("In the package", "--next", "The package's task")
    below = Repo(repo.clone("clone").path / "api", repo.env)
    (briefing,) = in_turn(below, "start", COPIES[1:])
    assert "The package's task" in briefing


def test_a_folder_without_git(folder):
    folder.run("init", "--no-hooks")
    assert "Handoff briefing" in everywhere(folder)


def test_a_private_memory_in_a_linked_worktree(bare):
    bare.run("init", "--local", "--no-hooks")
    bare.git("worktree", "add", "-q", "../linked")
    assert "Handoff briefing" in everywhere(Repo(bare.path.parent / "linked", bare.env))


def test_a_hook_that_runs_among_the_persons_settings(repo):
    sent = json.dumps({"conversation_id": "c", "workspace_roots": [str(repo.path)]})
    options = {"stdin": sent, "cwd": repo.env["HOME"], "env": {"CURSOR_PROJECT_DIR": str(repo.path)}}
    assert "Handoff briefing" in repo.run("hook", "cursor", "start", "--via=global", **options).out


@pytest.mark.parametrize("place", ["theirs", "project/vendor/theirs"])
def test_elsewhere_they_say_and_write_nothing(repo, place):
    theirs = Repo(repo.path.parent / place, repo.env)
    theirs.git("init", "-q")
    theirs.commit("Notes", NOTES | {"AGENTS.md": "<!-- handoff:start -->\nAnother tool's\n<!-- handoff:end -->\n"})
    before = set(repo.path.parent.rglob("*"))
    for event in AGENTS["claude"].events:
        assert everywhere(theirs, event) == ""
    assert everywhere(theirs, stdin="not JSON") == ""
    # As where the agent's settings are kept in a repository that has chosen handoff.
    assert everywhere(theirs, cwd=repo.path) == ""
    assert everywhere(Repo(repo.path.parent / "tmp", repo.env), cwd=repo.path) == ""
    assert set(repo.path.parent.rglob("*")) == before


def test_uninstall_takes_the_choice_back(repo):
    repo.run("uninstall")
    assert everywhere(repo) == ""


@pytest.mark.parametrize("start", ["bare", "repo"])
def test_uninstall_turns_them_off_for_a_private_memory_until_the_next_init(request, start):
    repo = request.getfixturevalue(start)
    repo.run("init", "--local", "--no-hooks")
    repo.run("end", "Private", "--next", "The private task")
    repo.run("uninstall")
    assert (everywhere(repo), repo.titles()) == ("", ["Private"])
    repo.run("init", "--no-hooks")
    assert "The private task" in everywhere(repo)


@posix_only
def test_elsewhere_they_load_next_to_nothing_and_read_the_whole_payload(bare):
    bare.commit("Notes", NOTES)
    (bare.path / "AGENTS.md").symlink_to("/dev/zero")
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n" + forked.COMMAND
    loaded = set(bare.execute(sys.executable, "-c", script, "hook", "claude", "file", "--via=plugin").out.split())
    assert "handoff.repo.opt_in" in loaded
    assert loaded & {"handoff.repo.repo", "typing", "pathlib", "json", "re", "enum"} == set()
    hook = bare.spawn("hook", "claude", "file", "--via=plugin", stdin=subprocess.PIPE)
    hook.stdin.write(b" " * 300_000)  # which fails if the hook has gone
    assert hook.wait() == 0  # with the pipe left open
    assert hook.communicate() == (b"", b"")
