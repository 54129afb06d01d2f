"""The one way to ask git. A failure raises with git's reason, unless the caller has named it as an answer."""

import os
import re
from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from handoff.errors import HandoffError
from handoff.repo.files import find_program
from handoff.text.strings import clean, one_line

if TYPE_CHECKING:
    from subprocess import CompletedProcess

OLDEST = (2, 25)
ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # a plain `git status` takes the index lock and breaks a concurrent `git add`
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}
_FOR_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# Git sets these for its hooks, and they would point our calls at the wrong tree or index.
PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# Users' settings that would change the output that we parse.
_OVERRIDES = (
    *(f"color.{part}=false" for part in ("ui", "diff", "grep", "status", "branch")),
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "log.decorate=false"),
    *("i18n.logOutputEncoding=UTF-8", "core.quotePath=false", "diff.relative=false", "grep.column=false"),
)
# Left alone, git keeps every part of a pack that it has read in memory: 300 MB for a walk through a long history.
_MEMORY_LIMITS = ("core.packedGitWindowSize=4m", "core.packedGitLimit=32m", "core.deltaBaseCacheLimit=32m")
OFF = ("off", "false", "no", "0")  # how a setting is switched off
OR_NO = (0, 1)  # the statuses of a question to which git says "no" or "none" with 1
OR_MISSING = range(256)  # those of a question about something that may not exist
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")


class GitFailed(HandoffError):
    """Git could not answer. That is never the same as an empty answer."""


class Answer(NamedTuple):
    status: int
    output: bytes

    @property
    def is_yes(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        """What git printed, or nothing if it said no."""
        return self.output.decode(errors="surrogateescape").removesuffix("\n") if self.is_yes else ""

    @property
    def fields(self) -> list[str]:
        """What git printed with `-z`."""
        return [field for field in self.text.split("\0") if field]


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


def as_lines(texts: Iterable[str]) -> bytes:
    """Return the input of a command that takes `--stdin`."""
    return "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")


def run(folder: Path, *arguments: str, feed: bytes = b"", ok: Container[int] = (0,), may_fetch: bool = False) -> Answer:
    """Run git in a folder, and raise unless its status is `ok`. With `may_fetch`, a partial clone may download."""
    environment = {name: value for name, value in os.environ.items() if name not in PLACE_VARIABLES}
    environment |= ENVIRONMENT | _FOR_QUESTIONS
    overrides = [*_OVERRIDES, *_MEMORY_LIMITS]
    if not may_fetch:
        environment["GIT_NO_LAZY_FETCH"] = "1"
        overrides.append("protocol.allow=never")  # for a git that is too old to know the variable
    settings = [part for setting in overrides for part in ("-c", setting)]
    try:
        done = _finished(["git", *settings, "-C", str(folder), *arguments], environment, feed)
    except FileNotFoundError:
        raise GitFailed("git is not on PATH", "install it, or add its folder to PATH") from None
    if done.returncode not in ok:
        raise failure(folder, arguments[0], done.stderr.decode(errors="replace"))
    return Answer(done.returncode, done.stdout)


def _finished(command: list[str], environment: dict[str, str], feed: bytes) -> "CompletedProcess[bytes]":
    # Most tool hooks ask git nothing.
    import signal
    import subprocess

    if os.name == "nt" or signal.getsignal(signal.SIGCHLD) != signal.SIG_IGN:
        return subprocess.run(command, env=environment, input=feed, capture_output=True)
    # Where SIGCHLD is ignored every child seems to succeed, so a shell has to report the status.
    done = subprocess.run(
        ["/bin/sh", "-c", '"$@"; printf " %d" $? >&2', "sh", *command], env=environment, input=feed, capture_output=True
    )
    reason, _, status = done.stderr.rpartition(b" ")
    return subprocess.CompletedProcess(command, int(status), done.stdout, reason)


def failure(folder: Path, command: str, reason: str, hint: str = "run `git status` to see what is wrong") -> GitFailed:
    """Return the error for a git command that failed."""
    refuse_old_git(folder)
    if "safe.directory" in reason:
        hint = f"if you trust it, run `git config --global --add safe.directory {folder.as_posix()}`"
        reason = reason.strip().partition("\n")[0]
    reason = one_line(clean(reason)) or "it gave no reason; a hook may have refused"
    return GitFailed(f"git {command} failed: {reason}", hint)


def refuse_old_git(folder: Path) -> None:
    """Raise if git is too old. Such a one gives some wrong answers without failing."""
    version = re.search(r"(\d+)\.(\d+)", run(folder, "--version", ok=OR_MISSING).text)
    if version and (int(version[1]), int(version[2])) < OLDEST:
        raise GitFailed(f"git {version[0]} is too old", "install git {}.{} or newer".format(*OLDEST))


class Git:
    """One repository. In a folder without git, the answer to every question is no."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # A linked worktree that is mounted alone in a container points to a folder that is not there.
        self.is_cut_off = (root / ".git").is_file() and not self.directory.is_dir()
        self.exists = os.path.lexists(root / ".git") and not self.is_cut_off
        # Without its lock git cannot note that a file is unchanged, and may hash a large log on every call.
        self.unwatched = ""

    def run(self, *arguments: str, feed: bytes = b"", ok: Container[int] = (0,), may_fetch: bool = False) -> Answer:
        if not self.exists:
            return Answer(1, b"")
        return run(self.root, *arguments, feed=feed, ok=ok, may_fetch=may_fetch)

    def setting(self, name: str) -> str:
        return self.run("config", "--get", name, ok=OR_NO).text

    def settings(self, section: str, *scope: str) -> dict[str, str]:
        """Return a section of git's config. Outside a repository, the user's global one still applies."""
        if not self.exists and not find_program("git"):
            return {}
        rows = run(self.root, "config", *scope, "-z", "--get-regexp", f"^{section}\\.", ok=OR_MISSING).fields
        return {key: value for key, _, value in (row.partition("\n") for row in rows)}

    def is_on(self, name: str) -> bool:
        return self.run("config", "--type=bool", "--get", name, ok=OR_NO).text == "true"

    def ignored(self, paths: list[str]) -> set[str]:
        """Return those that git ignores, and those that it will not say anything about, as in a submodule."""
        if not paths or not self.exists:
            return set()
        feed = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        answer = self.run("check-ignore", "-z", "--stdin", feed=feed, ok=OR_MISSING)
        if answer.status in OR_NO:
            return {name.removeprefix("./") for name in answer.fields}
        if len(paths) == 1:
            return set(paths)
        half = len(paths) // 2
        return self.ignored(paths[:half]) | self.ignored(paths[half:])

    def is_ancestor(self, commit: str, of: str = "HEAD") -> bool:
        if not is_hash(commit) or not of:
            return False
        return self.run("merge-base", "--is-ancestor", commit, of, ok=OR_MISSING).is_yes

    def file_at(self, revision: str, path: str) -> bytes | None:
        return self.blob(f"{revision}:{path}")

    def blob(self, name: str) -> bytes | None:
        answer = self.run("cat-file", "blob", name, ok=OR_MISSING)
        return answer.output if answer.is_yes else None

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
        names = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
        # Asking costs a process, so that is kept for the storage in which these are not files.
        if (self.common_directory / "reftable").is_dir():
            return any(self.run("rev-parse", "-q", "--verify", name, ok=OR_NO).text for name in names)
        return any((self.directory / name).exists() for name in names)

    @property
    def is_linked_worktree(self) -> bool:
        return self.exists and (self.directory / "commondir").exists()

    @cached_property
    def remotes(self) -> list[str]:
        return self.run("remote").text.split()

    def worktrees(self) -> list[Path]:
        """Return the root of each worktree, the primary checkout first."""
        return [Path(fields["worktree"]) for fields in self.worktree_records()]

    def worktree_records(self) -> list[dict[str, str]]:
        """Return what git says of each worktree: `worktree`, and where it has them `HEAD` and `branch`."""
        records = []
        for record in self.run("worktree", "list", "--porcelain").text.split("\n\n"):
            rows = (row.partition(" ") for row in record.split("\n"))
            records.append({name: value for name, _, value in rows})
        return [fields for fields in records if "worktree" in fields]

    def left_out_by_sparse_checkout(self, names: list[str]) -> list[str]:
        """Return the tracked files, at or below these names, that a sparse checkout keeps off the disk."""
        if not names or not self.exists or not (self.directory / "info" / "sparse-checkout").exists():
            return []
        rows = self.run("ls-files", "-t", "-z", "--", *literal(names)).fields
        skipped = [row.removeprefix("S ") for row in rows if row.startswith("S ")]
        return [name for name in skipped if not os.path.lexists(self.root / name)]

    @cached_property
    def identity(self) -> tuple[str, str]:
        """The name and address that a commit made now would carry; empty where none is set up."""
        author = self.run("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", ok=OR_MISSING).text
        name, _, rest = author.partition(" <")
        return one_line(clean(name)), rest.partition(">")[0].lower()

    @cached_property
    def status(self) -> GitStatus:
        """Of everything but `unwatched`."""
        return self._status([f":(exclude,literal){self.unwatched}"] if self.unwatched else [])

    def status_of(self, *paths: str) -> GitStatus:
        return self._status(literal(paths))

    def _status(self, pathspecs: list[str]) -> GitStatus:
        options = ("--porcelain=v2", "--branch", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        return _parse_status(self.run("status", *options, "--", *pathspecs).fields)


def _parse_status(records: list[str]) -> GitStatus:
    """Read the records of `git status --porcelain=v2 --branch`."""
    headers: dict[str, str] = {}
    dirty: dict[str, str] = {}
    unmerged = []
    for record in records:
        kind, _, rest = record.partition(" ")
        if kind == "#":
            name, _, value = rest.partition(" ")
            headers[name] = "" if value in ("(initial)", "(detached)") else value
        elif kind == "?":
            dirty.setdefault(rest, "")
        elif kind == "1":
            *_, blob_at_head, _blob_in_index, path = rest.split(" ", 7)
            is_new = not blob_at_head.strip("0")
            dirty[path] = "" if is_new else blob_at_head
        elif kind == "u":
            *_, path = rest.split(" ", 9)
            unmerged.append(path)
    _ahead, _, behind = headers.get("branch.ab", "+0 -0").rpartition("-")
    return GitStatus(
        head=headers.get("branch.oid", ""),
        branch=headers.get("branch.head", ""),
        upstream=headers.get("branch.upstream", ""),
        behind=int(behind),
        dirty=tuple(dirty.items()),
        unmerged=tuple(unmerged),
    )
