"""The entry point. Hooks and the merge driver go past the command-line framework, which is slow to load."""

import errno
import gc
import io
import os
import sys

from handoff.lazy import defer

# Many runs need none of these. Their users write `module.name`, as `from module import name` loads one.
SELDOM_USED = (
    *(
        "answers",
        "briefing.lesson_choice",
        "briefing.status",
        "cli.screens",
        "cli.search_output",
        "facts.locate",
        "facts.trees",
    ),
    *("formats.adopt.handoff", "formats.adopt.outline", "formats.effects", "formats.entry", "formats.folding"),
    *("formats.handoff_file", "formats.handoff_reader", "formats.summary_reader", "formats.waiting", "formats.worklog"),
    *("history.marking", "history.unrecorded_commits", "memory.all_repositories", "memory.lines", "memory.overview"),
    *("memory.waiting_folder", "recording.collecting", "search.indexing", "search.periods", "search.recall_everywhere"),
    *("text.secret_names", "text.secret_values", "text.secrets", "text.terms"),
)
# Most of these are imported by typer or the standard library, for features that no command uses.
_OTHERS_SELDOM_USED = (
    *("bz2", "fnmatch", "ipaddress", "linecache", "lzma", "math", "select", "shellingham", "subprocess", "textwrap"),
    *("tokenize", "unicodedata", "zlib"),
)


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
        # That is how Windows reports a closed pipe.
        if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
            return _close_stdout()
        if os.environ.get("HANDOFF_DEBUG"):
            raise
        from handoff.cli.failure import report_failure

        status = report_failure(error)
    return status


def run_and_exit() -> None:
    """Run a command, and skip the interpreter's clean-up, which takes a tenth of its time and has nothing to write."""
    status = main()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def _prepare_process() -> None:
    # The collector finds next to nothing to free in a run this short, and takes a tenth of its time.
    gc.disable()
    defer(*(f"handoff.{name}" for name in SELDOM_USED), *_OTHERS_SELDOM_USED)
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
    if arguments[:1] == ["hook"]:
        if os.environ.get("HANDOFF_HOOKS", "").lower() in ("off", "0", "false"):
            return 0
        name = (
            "hooks.git" if arguments[1:2] == ["git"] else "hooks.file" if arguments[2:3] == ["file"] else "hooks.agent"
        )
    else:
        name = "hooks.merge_driver" if arguments[:1] == ["merge-driver"] else "cli.app"
    module = __import__(f"handoff.{name}", fromlist=["run"])
    return int(module.run(arguments if name == "cli.app" else arguments[1:]))


def _close_stdout() -> int:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    run_and_exit()
