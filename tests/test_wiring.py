"""init, uninstall and doctor."""

import json
import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scratch import examples, posix_only

from handoff.hooks.agents.identity import AGENTS
from handoff.install import json_settings, jsonc, marked_block
from handoff.install.agent_entries import hook_settings, is_wired

EVERYTHING = ("init", "--agent", "all", "--mcp", "--allow")
USERS_FILES = {
    "AGENTS.md": "<!-- OPENSPEC:START -->\n# Their title\ntext\n<!-- OPENSPEC:END -->",
    "CLAUDE.md": "\ufeff---\r\nkey: value\r\n---\r\n# Title\r\n\r\n@AGENTS.md\r\n",
    "GEMINI.md": "",
    ".gitattributes": "*.md merge=union",
    ".claude/settings.json": '{\r\n\t"z": 1.50,\r\n\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"command": "mine"}]}],\r\n'
    '\t\t"SessionStart": []\r\n\t},\r\n\t"a": "\\u00e9"\r\n}',
    ".claude/settings.local.json": '{"permissions":{"allow":["Bash(ls)"]}}\n',
    ".gemini/settings.json": '// mine\n{\n    "theme": "dark" // why\n    /* more */\n}\n',
    ".codex/hooks.json": "{ }\n",
    ".codex/config.toml": 'model = "x"\n[features]\nhooks = true\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n  }\n}\n',
    "opencode.json": '{\n  "share": "disabled",\n}\n',
    ".mcp.json": "",
}


def without_ours(snapshot):
    return {name: value for name, value in snapshot.items() if name not in ("HANDOFF.md", "WORKLOG.md")}


def test_a_new_repository(bare):
    listed = bare.run("init").out
    assert bare.git("status", "--porcelain").split()[1::2] == [
        *(".gitattributes", "AGENTS.md", "CLAUDE.md", "HANDOFF.md", "WORKLOG.md")
    ]
    assert all(name in listed for name in ("AGENTS.md", ".gitattributes", ".git/hooks/pre-push", ".git/config"))
    assert "@AGENTS.md" in bare.read("CLAUDE.md")
    assert len(bare.bytes("CLAUDE.md")) <= 500
    bare.run("init", "--pull-requests")
    assert len(bare.bytes("AGENTS.md")) <= 600


@pytest.mark.parametrize("files", [{}, USERS_FILES], ids=["empty", "with users' files"])
def test_a_second_run_changes_nothing_and_uninstall_gives_every_byte_back(bare, files):
    bare.commit("theirs", files)
    before = bare.snapshot()
    assert "+Read HANDOFF.md first" in bare.run(*EVERYTHING, "--dry-run").out
    assert bare.snapshot() == before
    assert bare.run(*EVERYTHING).err == ""
    assert str(bare.path) not in bare.git("diff") + "".join(map(str, bare.snapshot().values()))
    wired = bare.snapshot()
    bare.run("init")
    assert bare.run(*EVERYTHING).out == "Everything is in place already.\n"
    assert bare.snapshot() == wired
    bare.run("doctor")

    bare.commit("init")
    fresh = bare.clone("fresh")
    fresh.run("init")
    assert fresh.git("status", "--porcelain") == ""
    fresh.run("uninstall")
    assert fresh.git("diff", "HEAD~", "--name-only").split() == ["HANDOFF.md", "WORKLOG.md"]

    bare.run("uninstall")
    assert without_ours(bare.snapshot()) == before
    assert [path.name for path in (bare.path.parent / "home").rglob("*") if path.is_file()] == [".gitconfig"]


def test_where_the_block_goes(bare):
    bare.commit("theirs", USERS_FILES | {"GEMINI.md": "# Big\n\n" + "words\n" * 10000})
    bare.run("init", "--no-hooks")
    assert bare.read("AGENTS.md").endswith("<!-- handoff:end -->\n\n" + USERS_FILES["AGENTS.md"])
    assert "---\r\n# Title\r\n\r\n<!-- handoff:start -->\r\n\r\nHANDOFF.md has" in bare.read("CLAUDE.md")
    assert "handoff end" not in bare.read("CLAUDE.md")
    assert bare.read("CLAUDE.md").count("@AGENTS.md") == 1
    assert bare.read("GEMINI.md").startswith("# Big\n\n<!-- handoff:start")
    assert bare.git("diff", "--name-only").split() == [".gitattributes", "AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    assert not (bare.path / ".git/hooks/post-commit").exists()


@posix_only
@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_link_stays_a_link_and_its_target_is_written_once(bare, link, target):
    bare.write(target, "# Rules\n")
    (bare.path / link).symlink_to(target)
    bare.commit()
    windows = bare.clone("windows", "-c", "core.symlinks=false")
    for repo in (bare, windows):
        repo.run("init")
        assert repo.read(target).count("handoff:start") == 1
        assert "@AGENTS.md" not in repo.read(target)
    assert (bare.path / link).is_symlink()
    assert windows.read(link) == target


def test_agents_are_found_once_and_then_stay_as_wired(bare):
    bare.write(".cursor/rules/a.mdc", "x")
    assert "--allow" in bare.run("init", env={"CLAUDECODE": "1"}).out
    bare.write(".codex/config.toml", "")
    bare.run("init")
    assert [name for name, agent in AGENTS.items() if is_wired(agent, bare.path)] == ["claude", "cursor"]
    assert not (bare.path / ".claude/settings.local.json").exists()
    assert "approve the hooks" in bare.run("init", "--agent", "codex").out
    assert not (bare.path.parent / "home/.codex").exists()
    bare.run("init", "--agent", "vim", code=2)


def test_allow_is_personal_and_covers_only_reading_and_recording(bare):
    bare.run("init", "--agent", "claude", "--allow")
    rules = json.loads(bare.read(".claude/settings.local.json"))["permissions"]["allow"]
    assert "Bash(handoff end *)" in rules
    assert not [rule for rule in rules if "init" in rule or "uninstall" in rule or rule == "Bash(handoff *)"]
    assert "settings.local" not in bare.git("status", "--porcelain", "-uall")


def test_a_later_init_upgrades_only_our_parts(bare):
    bare.run("init", "--agent", "claude")
    bare.edit(".claude/settings.json", '"timeout": 3\n          }', '"timeout": 3\n          }, {"command": "mine"}')
    bare.write("AGENTS.md", bare.read("AGENTS.md") + "\nMy rule\n")
    current = bare.snapshot()
    bare.edit(".claude/settings.json", "claude exit `", "claude exit --old `")
    bare.edit("AGENTS.md", "Read HANDOFF.md first", "An older wording")
    bare.run("init")
    assert bare.snapshot() == current
    bare.run("uninstall")
    assert json.loads(bare.read(".claude/settings.json")) == {
        "hooks": {"SessionEnd": [{"hooks": [{"command": "mine"}]}]}
    }
    assert bare.read("AGENTS.md") == "My rule\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude/settings.json", "// no comments here\n{}"),
        (".codex/config.toml", "[mcp_servers.handoff]\ncommand = 'mine'\n"),
        (".opencode/plugins/handoff.js", "// mine"),
        ("AGENTS.md", "<!-- handoff:start -->\nmy text\n"),
        (".git/hooks/post-commit", "#!/usr/bin/env python3\nprint()\n"),
    ],
)
def test_a_file_that_we_cannot_edit_is_left_alone_and_reported(bare, name, text):
    bare.write(name, text)
    assert f"left alone: {name}" in bare.run(*EVERYTHING).err
    assert bare.read(name) == text
    assert "Everything" not in bare.run("init", "--agent", "all", "--mcp").out
    bare.run("uninstall")
    assert bare.read(name) == text


@pytest.mark.parametrize("mode", [(), ("--local",)])
@pytest.mark.parametrize("sign", [".husky/pre-commit", "lefthook.yml", ".config/lefthook.jsonc", None])
def test_with_a_hook_manager_the_line_is_printed(bare, sign, mode):
    bare.write(sign, "") if sign else bare.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "handoff hook git pre-push" in bare.run("init", *mode).out
    assert not (bare.path / ".git/hooks/pre-push").exists()
    assert not (bare.path.parent / "home/hooks").exists()


@posix_only
def test_an_existing_git_hook_keeps_running_and_comes_back(bare):
    mine = "#!/bin/sh\necho mine >&2\nexit 0"
    bare.write(".git/hooks/post-commit", mine)
    (bare.path / ".git/hooks/post-commit").chmod(0o750)
    before = bare.snapshot()
    bare.run("init")
    assert bare.execute("git", "commit", "-q", "--allow-empty", "-m", "x").err == "mine\n"
    bare.run("uninstall")
    assert without_ours(bare.snapshot()) == before


values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["//", "}", '"']),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("abc"), inner, max_size=2),
)
hooks = st.dictionaries(st.sampled_from(["Stop", "SessionStart", "Other"]), st.lists(values, max_size=2))


@examples(300)
@example({"a": "https://example.com", "hooks": {"Stop": [], "SessionStart": [1], "Other": [2]}}, None)
@given(
    st.fixed_dictionaries({}, optional={"a": values, "hooks": hooks, "z": values}), st.sampled_from([None, 1, 4, "\t"])
)
def test_json_edits_can_be_undone(value, indent):
    text, ours = json.dumps(value, indent=indent), hook_settings(AGENTS["claude"])
    wired = json_settings.installed(text, ours)
    assert jsonc.parse(wired).value == json.loads(wired)
    assert json.loads(wired)["hooks"]["Stop"][:-1] == value.get("hooks", {}).get("Stop", [])
    assert json_settings.installed(wired, ours) == wired
    assert json_settings.removed(wired, ours, json_settings.empties_of(text)) == text


@examples(300)
@given(st.lists(st.sampled_from(["a", "\n", "\r\n", " "]), max_size=8).map("".join), st.integers(0, 8))
def test_a_block_can_be_taken_out_again(text, line):
    starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n"), len(text)]
    wired = marked_block.with_block(text, "# handoff:start\nx\n# handoff:end\n", starts[line % len(starts)])
    assert marked_block.without_block(wired) == text


@pytest.fixture
def wired(bare):
    bare.run("init", "--agent", "claude", "--agent", "codex")
    return bare


def faults(repo, **options):
    result = repo.run("doctor", "--json", code=1, **options)
    return {f["subject"]: f["fix"] for f in json.loads(result.out)["findings"] if f["level"] == "fault"}


@pytest.mark.executable
def test_doctor_runs_the_hooks_and_leaves_no_trace(wired):
    wired.run("hook", "claude", "stop", stdin="not json")
    wired.run("hook", "claude", "exit", stdin="{}")
    for _ in range(2):
        report = wired.run("doctor").out
        assert "claude start: works; never fired" in report
        assert "claude exit: works; last fired" in report
        assert "not a JSON object" in report
    assert not list(wired.path.glob(".handoff/session-*"))


def test_doctor_names_each_fault_and_never_runs_a_foreign_command(wired):
    wired.edit(".claude/settings.json", "claude start ||", "claude start > pwned ||")
    wired.edit("AGENTS.md", "Read", "Skip")
    wired.git("config", "--remove-section", "merge.handoff-log")
    (wired.path / ".git/hooks/pre-push").unlink()
    found = faults(wired)
    assert found.keys() == {".claude/settings.json", "AGENTS.md", "merge driver", ".git/hooks/pre-push"}
    assert set(found.values()) == {"run `handoff init`"}
    assert not (wired.path / "pwned").exists()
    wired.run("init")
    wired.run("doctor")


@posix_only
def test_doctor_checks_the_program_on_path_and_codexs_approval(wired):
    import sys

    tools = wired.env["PATH"].split(os.pathsep)[1]
    assert "not on PATH" in wired.execute(sys.executable, "-m", "handoff", "doctor", env={"PATH": tools}, code=1).out

    def fake(name, script):
        wired.write(f"{tools}/{name}", f"#!/bin/sh\n{script}\n")
        os.chmod(f"{tools}/{name}", 0o755)

    for status, code in (("modified", 1), ("trusted", 0)):
        hooks = [{"command": "handoff hook codex start", "enabled": True, "trustStatus": status}]
        fake("codex", f"echo '{json.dumps({'id': 2, 'result': {'data': [{'hooks': hooks}]}})}'; cat >/dev/null")
        assert ("not approved" in wired.run("doctor", code=code).out) == bool(code)
    fake("handoff", "exit 0")
    assert (
        "did not do its work"
        in wired.execute(sys.executable, "-m", "handoff", "doctor", env={"PATH": tools}, code=1).out
    )


def test_uninstall_leaves_what_is_not_ours_in_the_store(bare):
    bare.write(".handoff/notes.md", "mine")
    bare.run("init")
    bare.run("uninstall")
    assert bare.read(".handoff/notes.md") == "mine"


def test_init_says_when_the_mcp_server_could_not_start(bare):
    without_it = "import sys; sys.modules['mcp'] = None\nfrom handoff.__main__ import main; sys.exit(main())"
    assert "cannot start" in bare.run("init", "--mcp", script=without_it).out
    assert "cannot start" not in bare.run("init", "--mcp").out


@pytest.mark.parametrize("rule", ["*.d", "*.d/", "**/*.d/*", "[0-9]*.md"])
@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude", "../home/.config/git/ignore"])
def test_no_ignore_rule_hides_the_pending_entries(bare, file, rule):
    bare.commit("Ignore", {file: f"{rule}\n*.local.md\n"})
    bare.run("init", "--pull-requests", "--no-hooks")
    assert bare.unrecorded() == ([], [])
    bare.session("Legs", files={"worklog.d/mine.local.md": "Private"})
    assert bare.clone("mate").titles() == ["Legs"]


@pytest.mark.parametrize("undo", [["uninstall"], ["init", "--no-pull-requests"]])
def test_the_exception_reaches_a_teammate_and_is_undone(bare, undo):
    bare.commit("Ignore", {"docs/.gitignore": "*.o"})
    bare.run("init", "--pull-requests", "--no-hooks", "--worklog", "docs/log.md")
    bare.commit("init")
    mate = bare.clone("mate")
    mate.write(".git/info/exclude", "*.d\n")
    mate.run("end", "Legs")
    assert mate.git("status", "--porcelain") == "?? docs/worklog.d/"
    bare.run(*undo)
    assert bare.read("docs/.gitignore") == "*.o"


def test_init_moves_the_exception_below_a_later_rule(bare):
    bare.run("init", "--pull-requests")
    bare.commit("Ignore", {".gitignore": bare.read(".gitignore") + "*.d\n"})
    said = bare.run("hook", "git", "pre-push").err
    assert "git ignores new entries in worklog.d/ (`*.d` in .gitignore:5)" in said
    assert "run `handoff init`" in said
    assert "updated .gitignore" in bare.run("init").out
    assert "ignores" not in bare.run("hook", "git", "pre-push").err
    assert bare.run("init").out == "Everything is in place already.\n"
    bare.run("uninstall")
    assert bare.read(".gitignore") == "*.d\n"


@pytest.fixture(params=["later rule", "global rule and no exception"])
def hidden(bare, request):
    """In pull-request mode, with `*.d` in force."""
    bare.run("init", "--pull-requests", "--no-hooks")
    if request.param == "later rule":
        bare.commit("Ignore", {".gitignore": bare.read(".gitignore") + "*.d\n"})
    else:
        bare.commit("As 0.2 left it", {".gitignore": "", "../home/.config/git/ignore": "*.d\n"})
    return bare


def test_end_check_and_doctor_name_a_rule_that_hides_the_entries(hidden):
    assert "`*.d` in" in hidden.run("end", "Legs").err
    assert "`*.d` in" in hidden.run("check", code=1).out
    assert "`*.d` in" in hidden.run("doctor", code=1).out
    hidden.run("init", "--no-hooks")
    hidden.commit()
    hidden.run("check")
    assert "worklog.d" not in hidden.run("doctor").out
    assert hidden.clone("mate").titles() == ["Legs"]


def test_commit_takes_a_hidden_entry_and_no_other_hidden_file(hidden):
    hidden.write("worklog.d/main.o", "")
    hidden.run("end", "Legs", "--commit")
    assert hidden.git("ls-files", "worklog.d/*.o") == ""
    assert hidden.clone("mate").titles() == ["Legs"]
    hidden.run("collect", "--commit")
    assert (hidden.git("ls-files", "worklog.d"), hidden.git("status", "--porcelain")) == ("", "")
    assert "Legs" in hidden.git("show", "HEAD:WORKLOG.md")


def test_a_hidden_entry_is_staged_unless_the_log_is_hidden_too(hidden):
    stage = (
        "from pathlib import Path; from handoff.memory.memory import open_memory; from handoff.write import commit\n"
        "memory = open_memory(Path.cwd()); commit.stage_hidden_entries(memory.repo.git, memory.layout)"
    )
    hidden.run("end", "Legs")
    hidden.run(script=stage)
    hidden.commit()
    assert hidden.clone("mate").titles() == ["Legs"]
    hidden.git("rm", "-q", "--cached", "WORKLOG.md")
    hidden.commit("Keep the log at home", {".git/info/exclude": "WORKLOG.md\n"})
    hidden.run("end", "Shelves")
    hidden.run(script=stage)
    assert hidden.git("status", "--porcelain") == ""


def test_doctor_misses_the_exception_before_any_rule_needs_it(bare):
    bare.run("init", "--pull-requests", "--no-hooks")
    bare.write(".gitignore", "")
    assert "has no exception" in bare.run("doctor").out


@pytest.mark.parametrize(("file", "mode"), [(".gitignore", "--pull-requests"), (".git/info/exclude", "--local")])
def test_an_ignore_file_in_a_legacy_encoding_gets_our_lines_and_keeps_its_bytes(bare, file, mode):
    original = "# 빌드 &#8212;\n*.d\n".encode("cp949")
    bare.commit("Ignore", {file: original})
    bare.run("init", mode, "--agent", "claude")
    assert bare.bytes(file).startswith(original + b"# handoff:start\n")
    bare.run("uninstall")
    assert bare.bytes(file) == original


def test_init_names_a_rule_that_no_exception_can_defeat(bare):
    bare.commit("Ignore", {".gitignore": "notes/\n"})
    said = bare.run("init", "--pull-requests", "--worklog", "notes/WORKLOG.md").out
    assert "no entry reaches a teammate. Remove `notes/` in .gitignore:1." in said


def test_entries_beside_a_log_of_another_name_can_be_collected_after_uninstall(bare):
    bare.run("init", "--no-hooks", "--pull-requests", "--worklog", "meta/history.md")
    bare.session("Waiting")
    assert "Run `handoff collect`" in bare.run("uninstall").out
    bare.run("collect")
    assert "Waiting" in bare.read("meta/history.md")
