"""Where `end` gets its Markdown: a file, standard input, or an editor."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from handoff.cli import output
from handoff.errors import HandoffError
from handoff.formats.handoff_file import key_of
from handoff.formats.summary import MAX_BYTES, Summary, refuse_if_too_large
from handoff.formats.summary_reader import parse_summary
from handoff.memory.memory import Memory
from handoff.project.files import find_program
from handoff.project.stdin import read_stdin
from handoff.project.store import RESCUED_PREFIX
from handoff.project.templates import template
from handoff.text import markdown
from handoff.text.encoding import decode
from handoff.text.secrets import redact

_IDLE_SECONDS = 1.0


def read_markdown(memory: Memory, file: str | None, has_flags: bool) -> str | None:
    """Return the summary's Markdown, or None where a person at a terminal should get the editor."""
    if file not in (None, "-"):
        return _decoded(memory, _read_file(Path(file or "")), file or "")
    if file is None and (sys.stdin is None or sys.stdin.isatty()):
        return "" if has_flags or sys.stdin is None else None
    received = read_stdin(MAX_BYTES, _IDLE_SECONDS if has_flags and file is None else None)
    if not received.is_complete:
        what = "went quiet, so only what had come was read" if received.data else "stayed idle and was skipped"
        output.remark(f"stdin {what}; `--file -` waits for it")
    return _decoded(memory, received.data, None)


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise HandoffError(f"cannot read {path}: {error.strerror}", "check the path after --file") from None


def _decoded(memory: Memory, raw: bytes, file: str | None) -> str:
    refuse_if_too_large(len(raw))
    try:
        return decode(raw, file or "the summary", memory.project.config.encoding)[0].decode()
    except HandoffError as error:
        if file:
            raise
        # What came down a pipe cannot be read again. Latin-1 carries any bytes through redaction.
        path = memory.project.store.rescue(redact(raw.decode("latin-1")).encode("latin-1"))
        raise HandoffError(error.message, f"{error.hint}. The summary is saved: `handoff end --file {path}`") from None


def edit_summary(memory: Memory) -> Summary:
    """Return the summary from the editor. Its skeleton lists the open tasks, and deleting one closes it."""
    tasks = memory.handoff.tasks
    skeleton = template("summary.md", tasks="\n".join(markdown.bullet(task, "- [ ] ") for task in tasks))
    path = memory.project.store.path(f"{RESCUED_PREFIX}editing-{os.getpid()}.md")
    path.write_text(skeleton, encoding="utf-8")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        program, *options = (word.strip('"') for word in shlex.split(editor, posix=os.name != "nt"))
        status = subprocess.run([find_program(program) or program, *options, str(path)]).returncode
    except (OSError, ValueError):
        path.unlink()
        raise HandoffError(f"cannot start the editor {editor!r}", "set $EDITOR, or give the summary as flags") from None
    text = _decoded(memory, _read_file(path), str(path)).replace("\r\n", "\n")
    if status and text != skeleton:
        raise HandoffError(f"the editor exited with {status}", f"your text is kept: `handoff end --file {path}`")
    path.unlink()
    for hint in re.findall(r"<!--.*-->\n", template("summary.md", tasks="")):
        text = text.replace(hint, "")
    summary = parse_summary(re.sub(r"\A# *\n", "", text))
    listed, known = {key_of(task) for task in summary.next}, {key_of(task) for task in tasks}
    deleted = [markdown.unescape(task) for task in tasks if key_of(task) not in listed] if summary.is_whole_list else []
    added = tuple(task for task in summary.next if key_of(task) not in known)
    return summary._replace(next=added, finished=(*summary.finished, *deleted), is_whole_list=False)
