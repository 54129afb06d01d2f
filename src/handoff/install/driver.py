"""The merge driver's wiring: two attributes, which are tracked, and two git settings, which cannot be."""

import json
import re

from handoff.install.parts import BlockPart
from handoff.memory.memory import Memory
from handoff.repo.repo import Repo
from handoff.repo.templates import template

# If a driver's program is missing, git keeps our side alone and shows no markers. So the command
# trusts only our two answers, and on anything else falls back to git's own merge.
_COMMAND = (
    'PATH="$PATH:$HOME/.local/bin"; '
    'case "$(handoff merge-driver {kind} %O %A %B 2>/dev/null)" in merged*) exit 0;; conflict*) exit 1;; esac; '
    "git merge-file -L ours -L base -L theirs %A %O %B"
)
SETTINGS = {
    "merge.handoff-log.driver": _COMMAND.format(kind="log"),
    "merge.handoff-notes.driver": _COMMAND.format(kind="handoff"),
}


def attributes_part(memory: Memory) -> BlockPart:
    """A package has a file of its own, so that it moves with the folder, and two new packages do not conflict in it."""
    folder = f"{memory.package}/" if memory.package else ""
    lines = (f"{_pattern(name.removeprefix(folder))} merge={driver}" for name, driver in _drivers(memory).items())
    return BlockPart(memory.repo, f"{folder}.gitattributes", template("gitattributes", attributes="\n".join(lines)))


def _drivers(memory: Memory) -> dict[str, str]:
    return {memory.layout.log.git_name: "handoff-log", memory.layout.handoff.git_name: "handoff-notes"}


def _pattern(name: str) -> str:
    pattern = "/" + re.sub(r"([*?\[\\])", r"\\\1", name)
    return json.dumps(pattern, ensure_ascii=False) if " " in name else pattern


def missing_settings(repo: Repo, *scope: str) -> dict[str, str]:
    """Return those that git would not find, in all its config or in a scope such as `--local`."""
    if not repo.git.exists:
        return {}
    current = repo.git.settings("merge", *scope)
    return {key: value for key, value in SETTINGS.items() if current.get(key) != value}


def local_sections(repo: Repo) -> list[str]:
    """Return the sections of this clone's git config that are ours."""
    keys = repo.git.run("config", "--local", "--name-only", "--list").text.split()
    sections = {key.rpartition(".")[0] for key in keys}
    return sorted(sections & {"handoff", *(key.rpartition(".")[0] for key in SETTINGS)})


def overridden_files(memory: Memory) -> list[str]:
    """Return those of our files for which git would use another driver."""
    wanted: dict[str, str] = {}
    for of_one in memory.read_each(memory.every_package, _drivers):
        wanted |= of_one
    answer = memory.repo.git.run("check-attr", "-z", "merge", "--", *wanted).fields
    names, drivers = answer[0::3], answer[2::3]  # git gives the name, the attribute and its value in turn
    return [name for name, used in zip(names, drivers, strict=False) if used != wanted.get(name)]
