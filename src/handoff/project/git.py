"""The one interface to git.

`read` is for questions, and takes a failure for an empty answer. It starts git directly, because hooks
cannot afford GitPython's import. `run` raises on a failure, and goes through GitPython: it is for blame,
long history, config and commits.
"""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from handoff.errors import HandoffError
from handoff.formats.conflicts import Merged, Sides
from handoff.text.strings import clean, one_line

if TYPE_CHECKING:
    from subprocess import CompletedProcess

    from git import Git as GitPython

_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # a plain `git status` takes the index lock and breaks a concurrent `git add`
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Git sets these for its hooks, and they would point our calls at the wrong tree or index.
_PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# Users' settings that would change the output that we parse.
_OVERRIDES = ("log.showSignature=false", "log.follow=false", "log.showRoot=true", "color.ui=false")
OFF = ("off", "false", "no", "0")  # how a setting is switched off
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")


class GitStatus(NamedTuple):
    head: str = ""  # empty before the first commit
    branch: str = ""
    upstream: str = ""
    behind: int = 0
    dirty: tuple[tuple[str, str], ...] = ()  # each changed path, with its blob at HEAD
    unmerged: tuple[str, ...] = ()


def is_hash(text: str) -> bool:
    """Return whether a text is a commit hash. One read from a file passes this before it reaches git."""
    return re.fullmatch("[0-9a-f]{7,64}", text) is not None


def literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _start(arguments: Iterable[str], folder: Path, feed: bytes = b"") -> "CompletedProcess[bytes]":
    import subprocess  # a fifth of the time of a hook that has no question for git

    settings = [part for setting in _OVERRIDES for part in ("-c", setting)]
    command = ["git", *settings, *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _PLACE_VARIABLES}
    return subprocess.run(command, cwd=folder, input=feed, capture_output=True, env=environment | _ENVIRONMENT)


class Git:
    """In a folder without git, every query has an empty answer."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.exists = os.path.lexists(root / ".git")
        # Without its lock git cannot note that a file is unchanged, and may hash a large log on every call.
        self.unwatched = ""

    def output(self, *arguments: str, feed: bytes = b"") -> bytes | None:
        """Return what git prints, or None if it fails."""
        try:
            result = _start(arguments, self.root, feed) if self.exists else None
        except FileNotFoundError:
            result = None
        return result.stdout if result and result.returncode == 0 else None

    def read(self, *arguments: str, feed: bytes = b"") -> str:
        return (self.output(*arguments, feed=feed) or b"").decode(errors="surrogateescape").removesuffix("\n")

    def paths(self, *arguments: str) -> list[str]:
        """Return the answer of a command that was given `-z`."""
        return [path for path in self.read(*arguments).split("\0") if path]

    @cached_property
    def _python(self) -> "GitPython":
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        from git import Git as GitPython

        # GitPython cannot unset a variable, so one that is set gets this repository's value.
        places = (self.directory, self.root, self.directory / "index", "", self.common_directory)
        own = {name: str(place) for name, place in zip(_PLACE_VARIABLES, places, strict=True) if name in os.environ}
        git = GitPython(self.root)
        git.update_environment(GIT_OPTIONAL_LOCKS="0", **own)
        return git

    def run(self, command: str, *arguments: str, hint: str = "run `git status` to see what is wrong") -> str:
        try:
            call = getattr(self._python, command)
            answer = call(*arguments, stdout_as_string=False)
        except Exception as error:
            detail = re.sub(r"^\s*std\w+: '|'$", "", getattr(error, "stderr", "") or getattr(error, "stdout", ""))
            raise HandoffError(
                f"git {command} failed: {one_line(clean(detail or 'it gave no reason; a hook may have refused'))}", hint
            ) from None
        return str(answer.decode(errors="surrogateescape"))

    def setting(self, name: str, is_flag: bool = False) -> str:
        return self.read("config", *(["--type=bool"] if is_flag else []), "--get", name)

    def settings(self, section: str) -> dict[str, str]:
        """Return a section of git's config. Outside a repository, the user's global one still applies."""
        try:
            rows = _start(["config", "-z", "--get-regexp", f"^{section}\\."], self.root).stdout
        except FileNotFoundError:
            return {}
        return dict(os.fsdecode(row).partition("\n")[::2] for row in rows.split(b"\0") if row)

    def is_on(self, name: str) -> bool:
        return self.setting(name, is_flag=True) == "true"

    def ignored(self, paths: list[str]) -> set[str]:
        """Return those that git ignores, and those that it will not say anything about, as in a submodule."""
        if not paths or not self.exists:
            return set()
        feed = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        try:
            result = _start(["check-ignore", "-z", "--stdin"], self.root, feed)
        except FileNotFoundError:
            return set()
        if result.returncode in (0, 1):
            return {os.fsdecode(name[2:]) for name in result.stdout.split(b"\0") if name}
        half = len(paths) // 2
        return self.ignored(paths[:half]) | self.ignored(paths[half:]) if half else set(paths)

    def is_ancestor(self, commit: str, of: str = "HEAD") -> bool:
        return is_hash(commit) and bool(of) and self.output("merge-base", "--is-ancestor", commit, of) is not None

    def file_at(self, revision: str, path: str) -> bytes | None:
        return self.output("cat-file", "blob", f"{revision}:{path}")

    @cached_property
    def directory(self) -> Path:
        """This worktree's own git folder."""
        marker = self.root / ".git"
        if not marker.is_file():
            return marker
        return self.root / os.fsdecode(marker.read_bytes().strip().removeprefix(b"gitdir: "))

    @cached_property
    def common_directory(self) -> Path:
        pointer = self.directory / "commondir"
        return self.directory / os.fsdecode(pointer.read_bytes().strip()) if pointer.exists() else self.directory

    @property
    def shallow_commits(self) -> list[str]:
        """Where a shallow clone's history is cut off."""
        path = self.common_directory / "shallow"
        return path.read_text(encoding="ascii").split() if path.exists() else []

    @property
    def is_rebasing(self) -> bool:
        return any((self.directory / name).exists() for name in ("rebase-merge", "rebase-apply"))

    @property
    def is_merging(self) -> bool:
        return any((self.directory / name).exists() for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD"))

    @cached_property
    def identity(self) -> tuple[str, str]:
        """The name and address that a commit made now would carry; empty where none is set up."""
        name, _, rest = self.read("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT").partition(" <")
        return one_line(clean(name)), rest.partition(">")[0].lower()

    @cached_property
    def status(self) -> GitStatus:
        """Of everything but `unwatched`."""
        return self._status([f":(exclude,literal){self.unwatched}"] if self.unwatched else [])

    def status_of(self, *paths: str) -> GitStatus:
        return self._status(literal(paths))

    def _status(self, pathspecs: list[str]) -> GitStatus:
        options = ("--porcelain=v2", "--branch", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        headers: dict[str, str] = {}
        dirty: dict[str, str] = {}
        unmerged = []
        for record in self.paths("status", *options, "--", *pathspecs):
            if record[0] == "#":
                name, _, value = record[2:].partition(" ")
                headers[name] = "" if value in ("(initial)", "(detached)") else value
            elif record[0] == "?":
                dirty.setdefault(record[2:], "")
            elif record[0] == "1":
                fields = record.split(" ", 8)
                dirty[fields[8]] = fields[6] if fields[6].strip("0") else ""
            elif record[0] == "u":
                unmerged.append(record.split(" ", 10)[10])
        behind = int(headers.get("branch.ab", "-0").rpartition("-")[2])
        head, branch, upstream = (headers.get(f"branch.{name}", "") for name in ("oid", "head", "upstream"))
        return GitStatus(head, branch, upstream, behind=behind, dirty=tuple(dirty.items()), unmerged=tuple(unmerged))


def merge_text(sides: Sides) -> Merged:
    """Merge by lines, as git ordinarily does."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for name, data in sides._asdict().items():
            Path(folder, name).write_bytes(data)
        result = _start(["merge-file", "-p", "ours", "base", "theirs"], Path(folder))
    if not 0 <= result.returncode <= 127:
        raise HandoffError("git could not merge the text", "merge the file by hand")
    return Merged(result.stdout, result.returncode == 0)
