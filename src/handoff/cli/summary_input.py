"""Where `end` gets its summary besides its options: a file, standard input, or an editor."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from handoff.api import summary_text
from handoff.api.call import Call
from handoff.api.end import Summary
from handoff.errors import HandoffError
from handoff.repo.files import find_program
from handoff.repo.stdin import read_stdin

_IDLE_SECONDS = 1.0


def wants_editor(file: str | None, has_options: bool) -> bool:
    """Return whether a person at a terminal has given no summary."""
    return file is None and not has_options and sys.stdin is not None and sys.stdin.isatty()


def read_markdown(call: Call, file: str | None, has_options: bool) -> str:
    """Return the Markdown in the file, or else on stdin. Beside options, an idle pipe is not waited for."""
    if file is not None and file != "-":
        return summary_text.text_of_file(call, Path(file))
    if file is None and (sys.stdin is None or sys.stdin.isatty()):
        return ""
    received = read_stdin(summary_text.MAX_BYTES, _IDLE_SECONDS if has_options and file is None else None)
    if not received.is_complete:
        what = "went quiet, so only what had come was read" if received.data else "stayed idle and was skipped"
        call.remark(f"stdin {what}; `--file -` waits for it")
    return summary_text.text_of_pipe(call, received.data)


def edit_summary(call: Call) -> Summary:
    """Return the summary from the editor. Its skeleton lists the open tasks, and deleting one closes it."""
    usual = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    skeleton = summary_text.new_skeleton(call)
    try:
        program, *options = (word.strip('"') for word in shlex.split(editor, posix=os.name != "nt"))
        status = subprocess.run([find_program(program) or program, *options, str(skeleton.path)]).returncode
    except (OSError, ValueError):
        skeleton.path.unlink()
        raise HandoffError(f"cannot start the editor {editor!r}", "set $EDITOR, or give the summary as flags") from None
    return summary_text.summary_written_into(call, skeleton, status)
