"""The entry point. Hooks and the merge driver go past the command-line framework, which is slow to load."""

import errno
import gc
import io
import os
import sys
from importlib import import_module

from handoff.repo import opt_in


def main() -> int:
    arguments = sys.argv[1:]
    if opt_in.is_out_of_place(arguments):
        opt_in.discard_payload()
        return 0
    _prepare_process()
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        status = _close_stdout()
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        # That is how Windows reports a closed pipe.
        if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
            return _close_stdout()
        if os.environ.get("HANDOFF_DEBUG"):
            raise
        from handoff.cli.failure import report_failure

        status = report_failure(error)
    gc.freeze()  # or else Python collects once more as it exits
    return status


def _prepare_process() -> None:
    # The collector finds next to nothing to free in a run this short, and takes a tenth of its time.
    gc.disable()
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # File names and arguments must mean the same in every locale.
        typed = [argument.encode(errors="surrogateescape") for argument in sys.orig_argv[1:]]
        os.execv(sys.executable, [os.fsencode(sys.executable), b"-X", b"utf8", *typed])
    # Windows would otherwise prefer a git.exe that lies in the repository.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def _run(arguments: list[str]) -> int:
    """Load only the module that serves these arguments, and call its `run`."""
    match arguments:
        case ["hook", *_] if os.environ.get("HANDOFF_HOOKS", "").lower() in ("off", "0", "false"):
            return 0
        case ["hook", "git", *_]:
            module, rest = "hooks.git", arguments[1:]
        case ["hook", *rest]:
            module = "hooks.agent"
        case ["merge-driver", *rest]:
            module = "hooks.merge_driver"
        case _:
            _keep_exit_statuses()
            module, rest = "cli.app", arguments
    return int(import_module(f"handoff.{module}").run(rest))


def _keep_exit_statuses() -> None:
    """Where a parent ignores SIGCHLD, every program seems to succeed. Hooks run only git, whose runner sees to that."""
    import signal

    if hasattr(signal, "SIGCHLD"):
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def _close_stdout() -> int:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
