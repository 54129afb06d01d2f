"""`init --package`: which folders can be one, the list in `.handoff.toml`, and the files that are not listed yet."""

import json
import posixpath
import re
import shlex
import tomllib
from collections.abc import Sequence

from handoff.errors import HandoffError
from handoff.memory.layout import layout_of
from handoff.memory.memory import Memory
from handoff.repo.config import HANDOFF_NAME, WORKLOG_NAME, discover, may_be_a_package
from handoff.repo.packages import FILE_NAMES
from handoff.repo.repo import Repo
from handoff.sessions.history.origin import move_origin_back, note_origin
from handoff.sessions.history.unrecorded import find_unrecorded
from handoff.text.secrets import displayed
from handoff.text.strings import listing, newline_of

_COMMENT = r"#[^\n]*"
_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_LIST = re.compile(rf"(?m)^[ \t]*packages[ \t]*=[ \t]*\[((?:[\s,]|{_COMMENT}|{_STRING})*+)\]")
_MOST_NAMED = 5


def package_to_add(repo: Repo, has_own_paths: bool) -> str:
    """Return the folder where the user stands, or raise if it cannot be a package."""
    if repo.private_folder:
        hint = "a private memory is one for the whole repository; leave out --package"
        raise HandoffError("packages are listed in a tracked file, and this memory is private", hint)
    if not repo.git.exists:
        raise HandoffError("a package is a folder of a git repository, and there is none", "run `git init` at the root")
    if repo.folder == repo.root:
        hint = "name the package's folder, as in `handoff -C packages/api init --package`"
        raise HandoffError("this is the repository's root, which is no package", hint)
    if has_own_paths:
        raise HandoffError(f"a package's files are {HANDOFF_NAME} and {WORKLOG_NAME}", "leave out the paths")
    package = repo.relative(repo.folder)
    if not may_be_a_package(package) or "\\" in package:
        raise HandoffError(f"{displayed(package)} cannot be a package", "choose a plainly named folder of the project")
    if repo.git.ignored([f"{package}/"]):
        raise HandoffError(f"git ignores {package}, so no other clone would have it", "choose a tracked folder")
    layout_of(repo, package)
    _refuse_other_names(repo, package)
    return package


def _refuse_other_names(repo: Repo, package: str) -> None:
    """Raise rather than start an empty file beside the one that a package keeps under another name."""
    folder = repo.root / package
    for key, name in (("handoff", HANDOFF_NAME), ("worklog", WORKLOG_NAME)):
        kept = discover(folder, key)
        if kept not in (None, name) and not (folder / name).exists():
            if repo.packages.is_memory_file(f"{package}/{kept}"):
                continue  # a package inside it
            move = shlex.join(["git", "mv", "--", f"{package}/{kept}", f"{package}/{name}"])
            raise HandoffError(
                f"{package} keeps {displayed(str(kept))}, and a package's file must be {name}",
                f"at the root, run `{displayed(move)}`, and then this again",
            )


def note_origin_of(root: Memory, package: str) -> None:
    """Note where a new package's history starts: now, or before the commits there that no entry has recorded yet."""
    before = Memory(Repo(root.repo.root / package))
    if before.package == package:
        return  # it is not new
    commits = find_unrecorded(before).commits if before.layout.exist else []
    inside = [commit for commit in commits if any(change.path.startswith(f"{package}/") for change in commit.changes)]
    if inside:
        parents = inside[-1].parents
        move_origin_back(root.of(package), parents[0] if parents else "")
    else:
        note_origin(root.of(package))


def list_lines(packages: Sequence[str]) -> list[str]:
    """One path a line, sorted, so that two branches can each add one."""
    return ["packages = [", *map(_list_line, sorted(packages)), "]"]


def _list_line(package: str) -> str:
    return f"    {json.dumps(package, ensure_ascii=False)},"


def with_listed(text: str, package: str) -> str:
    """Return the config with one more package in its list. Comments in the list stay."""
    found, newline = _LIST.search(text), newline_of(text.encode()).decode()
    listed = tomllib.loads(text)["packages"]
    if found is None:
        raise ValueError(f'its list of packages cannot be edited; add "{package}" to it')
    if "#" not in re.sub(_STRING, "", found[1]):
        return text[: found.start()] + newline.join(list_lines([*listed, package])) + text[found.end() :]
    lines = re.finditer(rf"(?m)^[ \t]*({_STRING})", found[1])
    later = next((line for line in lines if line[1][1:-1] > package and line.start()), None)
    new = _list_line(package)
    if later is None:
        return text[: found.start(1)] + newline + new + text[found.start(1) :]
    at = found.start(1) + later.start()
    return text[:at] + new + newline + text[at:]


def unlisted_steps(memory: Memory) -> list[str]:
    """Return a step that names the folders with files like ours. They are never taken by a guess."""
    repo = memory.repo
    if not memory.layout.is_tracked:
        return []
    patterns = (f":(glob,icase)*/**/{name}" for name in FILE_NAMES)
    names = repo.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns).fields
    taken = {*repo.packages.listed, *map(posixpath.dirname, memory.layout.git_names)}
    found = {posixpath.dirname(name) for name in names if (repo.root / name).exists()}
    folders = sorted(filter(may_be_a_package, found - taken))
    if not folders:
        return []
    named = listing([displayed(folder) for folder in folders], _MOST_NAMED)
    command = f"{repo.program_in(folders[0])} init --package"
    return [f"A handoff or a log in {named} is not read. To make it that folder's own memory: `{displayed(command)}`."]
