"""Where a worktree's state is kept.

`.handoff/` is in the work tree, the one place that every sandbox lets a command write. Packagers and image builds
copy the work tree, so what someone typed, and the text of a private memory, go into git's folder instead.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from handoff.repo import files
from handoff.repo.config import PENDING_NAME
from handoff.repo.git import Git, GitFailed
from handoff.repo.state import StateFolder, make_way
from handoff.repo.user_data import data_folder, data_folder_outside
from handoff.text.ids import digest

STATE_NAME = ".handoff"
RESCUED_PREFIX = "rescued-"
UNREDACTED_PREFIX = "unredacted-"
_IN_GIT_FOLDER = "handoff-state"
_UNTRACKED_AT = "untracked-at"
_IGNORE_ALL = b"# The state of handoff in this worktree. It holds no prompt and no credential.\n*\n"
_OUR_FILES = (
    r"(?:cache|session|shown|talk|ended|written|fired|staged|tmp|index|vectors|wired|package)-"
    r"|(?:lock|sessions\.lock|last-end|origin|intent|relay|allowed|untracked-at|moved-facts)$"
    r"|(?:hook-errors|hints|refusals)\.log$"
)
_LEFT_BY_EARLIER_RELEASES = r"(?:cache|touched|session|index|vectors)-|(?:hints\.log|untracked-at)$"


def in_work_tree(git: Git) -> StateFolder:
    home = git.root / STATE_NAME
    return StateFolder(home, is_trusted=lambda: not _may_be_tracked(git), prepare=_prepare)


def outside_work_tree(git: Git) -> StateFolder:
    if git.exists:
        return StateFolder(git.directory / _IN_GIT_FOLDER)
    return _in_data_folder(git.root, f"state/{digest(str(git.root), 12)}")


def for_parsed_config(git: Git) -> Path | None:
    """Return where the parsed config is kept. A clone could plant one anywhere but in git's folder."""
    return git.directory / _IN_GIT_FOLDER / "cache-config" if git.exists else None


def for_unredacted(root: Path) -> StateFolder:
    """Return the folder for the originals of redacted texts. Even git's folder is copied into many images."""
    return _in_data_folder(root, "unredacted")


def _in_data_folder(root: Path, name: str) -> StateFolder:
    return StateFolder(data_folder() / name, is_trusted=lambda: data_folder_outside(root) is not None)


def _may_be_tracked(git: Git) -> bool:
    """Return whether a clone could have planted the folder. If git cannot tell, it could."""
    # Every hook asks this. The answer holds while git's index is the same, and no clone can write into git's folder.
    stamp, noted = files.stamp_of(git.directory / "index"), StateFolder(git.directory / _IN_GIT_FOLDER)
    if stamp and noted.load(_UNTRACKED_AT, str) == stamp:
        return False
    try:
        if git.run("ls-files", "--", f":(icase){STATE_NAME}").output:
            return True
    except GitFailed:
        return True
    if stamp and files.is_writable(git.directory):
        with suppress(OSError):
            noted.save(_UNTRACKED_AT, stamp)
    return False


def _prepare(folder: Path) -> None:
    """Hide the folder from git. One that an earlier release has hidden may hold text that must not stay there."""
    path = folder / ".gitignore"
    make_way(path)
    if path.exists() and path.read_bytes() == _IGNORE_ALL:
        return
    # On a full disk, carrying on here keeps every process on the same lock.
    with suppress(OSError):
        if path.exists() and path.read_bytes() == b"*\n":
            _move_text_out(folder)
        staged = folder / f"tmp-{os.getpid()}-ignore"
        files.write_new(staged, _IGNORE_ALL)
        files.rename(staged, path)


def _move_text_out(folder: Path) -> None:
    for path in folder.iterdir():
        if path.name.startswith(UNREDACTED_PREFIX) and not path.is_symlink():
            original = for_unredacted(folder.parent).path(path.name)
            original.touch(mode=0o600)
            original.write_bytes(path.read_bytes())
            path.unlink()
        elif re.match(_LEFT_BY_EARLIER_RELEASES, path.name):
            make_way(path)
            path.unlink(missing_ok=True)


def clear(state: StateFolder) -> None:
    """Remove what we put into a folder, but for the user's own text. The folder goes too if nothing else is in it."""
    for name in state.names(""):
        if re.match(_OUR_FILES, name) and not name.endswith(PENDING_NAME):
            state.delete(name)
    if set(state.names("")) <= {".gitignore"}:
        state.delete(".gitignore")
        state.folder.rmdir()
