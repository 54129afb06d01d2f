"""The entry point. Hooks and the merge driver go past the command-line framework, which is slow to load."""

import gc
import io
import os
import sys

from handoff.errors import HandoffError

# Git sets these for its hooks, and they would point our commands at the wrong tree or index.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def main() -> int:
    arguments = sys.argv[1:]
    _prepare_process()
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        status = _close_stdout()
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        if os.environ.get("HANDOFF_DEBUG"):
            raise
        status = _report(error)
    # Everything is written by now, and a last collection would only cost time.
    gc.freeze()
    return status


def _prepare_process() -> None:
    # The collector finds next to nothing to free in a run this short, and takes a tenth of its time.
    gc.disable()
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # File names and arguments must mean the same in every locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in _GIT_VARIABLES:
        os.environ.pop(name, None)
    # Windows would otherwise prefer a git.exe that lies in the repository.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"]:
        from handoff.agents.hooks import run_hook

        return run_hook(arguments[1:])
    if arguments[:1] == ["merge-driver"]:
        from handoff.session.merging import run_driver

        return run_driver(arguments[1:])
    from handoff.cli.app import run

    return run(arguments)


def _close_stdout() -> int:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _report(error: Exception) -> int:
    from handoff.documents.secrets import redact
    from handoff.documents.text import clean

    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        error = HandoffError(f"{error.strerror or error}{place}", "mend that and try again")
    elif not isinstance(error, HandoffError):
        error = HandoffError(
            f"unexpected {error!r}", "this is a bug; run it with HANDOFF_DEBUG=1 and report the output"
        )
    print(f"handoff: {redact(clean(str(error)))}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
