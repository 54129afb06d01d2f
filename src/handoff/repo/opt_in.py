"""Whether a repository has chosen handoff. The person's own hooks and a plugin's fire everywhere, and ask this first.

Most repositories have not, so this loads nothing that Python has not loaded already: not even `pathlib` or `typing`.
"""

import _thread
import os

# Ends the command of a hook that is not the project's own, with one of the two words below.
VIA = "--via="
GLOBAL, PLUGIN = "global", "plugin"
ELSEWHERE = "--elsewhere"  # follows that if the hook's own folder says nothing about the project
# What only `init` writes, by file. A folder without git has only the second.
SIGNS = {".gitattributes": "merge=handoff-log", "AGENTS.md": "given a handoff briefing"}
PRIVATE_NAME = "handoff"  # in git's folder
UNINSTALLED_NAME = "uninstalled"  # a file in that folder, from `uninstall` until the next `init`
_MOST_BYTES = 1 << 20
_PAYLOAD_SECONDS = 0.3


def via_of(arguments: list[str]) -> str:
    """Return how a hook was installed, or nothing for the project's own."""
    return next((argument.removeprefix(VIA) for argument in arguments if argument.startswith(VIA)), "")


def is_out_of_place(arguments: list[str]) -> bool:
    """Return whether this is a hook that fires everywhere, and no folder around it has chosen handoff."""
    if arguments[:1] != ["hook"] or not via_of(arguments) or ELSEWHERE in arguments:
        return False
    # Some agents run such a hook in a folder of their own, and name the project in a variable.
    named = [value for name, value in os.environ.items() if name.endswith("_PROJECT_DIR")]
    return not any(map(_is_at_or_below_one, {os.curdir, *named}))


def _is_at_or_below_one(start: str) -> bool:
    try:
        folder = os.path.realpath(start)
    except OSError:  # it has been deleted
        return False
    while not has_opted_in(folder):
        if os.path.dirname(folder) == folder:
            return False
        folder = os.path.dirname(folder)
    return True


def has_opted_in(root: str) -> bool:
    """Return whether `init` has been run here, in this clone or in another. A file called HANDOFF.md does not tell."""
    private = os.path.join(_common_git_folder(root), PRIVATE_NAME)
    if os.path.isdir(private):
        return not os.path.lexists(os.path.join(private, UNINSTALLED_NAME))
    return any(sign.encode() in _start_of(os.path.join(root, name)) for name, sign in SIGNS.items())


def _common_git_folder(root: str) -> str:
    git = os.path.join(root, ".git")
    if pointer := _start_of(git):  # a linked worktree or a submodule
        git = os.path.join(root, os.fsdecode(pointer.strip().removeprefix(b"gitdir: ")))
        git = os.path.join(git, os.fsdecode(_start_of(os.path.join(git, "commondir")).strip()))
    return git


def _start_of(path: str) -> bytes:
    if not os.path.isfile(path):  # a clone may hold a link to a pipe or a device
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(_MOST_BYTES)
    except OSError:
        return b""


def discard_payload() -> None:
    """Read it to its end, as an agent that cannot write all of a large one reports a failed hook."""
    ended = _thread.allocate_lock()
    ended.acquire()

    def read_all() -> None:
        try:
            while os.read(0, _MOST_BYTES):
                pass
        except OSError:
            pass
        ended.release()

    # Some agents leave the pipe open. `read_stdin` copes with that too, but would double the time of this hook.
    _thread.start_new_thread(read_all, ())
    ended.acquire(timeout=_PAYLOAD_SECONDS)
