"""The docs are true, and the package works once installed."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from scratch import BIN, PROJECT, posix_only

import handoff
from handoff.cli.app import COMMANDS

PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted((PROJECT / "docs").glob("*.md"))]


def readme_block(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (PROJECT / "README.md").read_text(encoding="utf-8"))[1]


def test_the_readmes_four_commands_run(bare):
    examples = map(shlex.split, readme_block("console").splitlines())
    outputs = {arguments[0]: bare.run(*arguments).out for _, _, *arguments in examples}
    assert list(outputs) == ["init", "start", "end", "search"]
    assert "Redis lock" in outputs["search"]


def test_the_command_reference_is_current(folder):
    made = folder.execute(sys.executable, "-X", "utf8", str(PROJECT / "scripts/command_reference.py")).out
    assert made.splitlines() == (PROJECT / "docs/commands.md").read_text(encoding="utf-8").splitlines(), "run make docs"


def test_the_docs_explain_every_command_and_their_links_lead_somewhere():
    texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
    prose = "".join(text for page, text in texts.items() if page.name != "commands.md")
    assert [name for name in COMMANDS if f"handoff {name}" not in prose] == []
    for page, text in texts.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = (page.parent / target if target else page).read_text(encoding="utf-8")
            assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '[ -]')}$", linked), (page.name, anchor)


@posix_only
def test_the_demo_plays_what_the_readme_shows(folder):
    def without_ids_and_dates(text):
        return re.sub(r"\d{4}-\d\d-\d\d|(?:(?<=Noted in )|(?<=id is )|(?<=[Ff]org[eo]t )|(?<=\[))\w{8}\b", "", text)

    played = folder.execute(sys.executable, str(PROJECT / "scripts/demo.py")).out
    assert without_ids_and_dates(readme_block("text")) in without_ids_and_dates(played)
    assert "1. Fix rounding" in played
    assert played.endswith("(The hook says nothing, and the command runs.)\n")


def test_the_public_names(folder):
    assert handoff.__all__ == ["HandoffError", "Repository", "__version__", "open"]
    assert folder.run("--version").out == f"handoff {handoff.__version__}\n"


@pytest.mark.network
def test_the_built_wheel_has_its_templates(bare, tmp_path):
    uv = shutil.which("uv", path=PROJECT / ".tools" / BIN.name) or shutil.which("uv")
    if uv is None:
        pytest.skip("needs uv, which `make test` installs")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, PROJECT], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    bare.env["PYTHONPATH"] = str(tmp_path / "site")
    assert str(tmp_path) in bare.execute(sys.executable, "-c", "import handoff; print(handoff.__file__)").out
    assert sorted(os.listdir(tmp_path / "site/handoff/templates")) == sorted(os.listdir(PROJECT / "templates"))
    bare.run("init", "--agent", "all")
    bare.run("end", "From the wheel", "--next", "Go on")
    assert "1. Go on" in bare.run("start").out


def test_our_own_imports_stand_at_the_top():
    deferred = [
        f"{path.relative_to(PROJECT / 'src/handoff').as_posix()}: {node.module}"
        for path in (PROJECT / "src").rglob("*.py")
        for function in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("handoff")
    ]
    assert 0 < len(deferred) <= 34, deferred
