"""A summary before `end` has it: bytes from a file or a pipe, or a skeleton for an editor."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.api.call import Call, memory_for
from handoff.errors import HandoffError
from handoff.formats.freeform import summary_reader
from handoff.formats.summary import MAX_BYTES, Summary, refuse_if_too_large
from handoff.formats.task_names import TaskList
from handoff.repo.config import load_config
from handoff.repo.files import decode
from handoff.repo.repo import find_root
from handoff.repo.state_places import RESCUED_PREFIX
from handoff.repo.templates import template
from handoff.text import markdown
from handoff.text.secrets import redact
from handoff.write.rescue import error_after_saving

__all__ = ["MAX_BYTES", "Skeleton", "new_skeleton", "summary_written_into", "text_of_file", "text_of_pipe"]


class Skeleton(NamedTuple):
    path: Path
    text: str
    tasks: list[str]  # the open ones, which it lists


def text_of_file(call: Call, path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise HandoffError(f"cannot read {path}: {error.strerror}", "check the path after --file") from None
    return _decoded(call, data, str(path))


def text_of_pipe(call: Call, data: bytes) -> str:
    """Return the text. A pipe cannot be read again, so bytes that are refused are saved."""
    try:
        return _decoded(call, data, "the summary")
    except HandoffError as error:
        # Latin-1 carries any bytes through redaction.
        redacted = redact(data.decode("latin-1")).encode("latin-1")
        raise error_after_saving(find_root(call.folder), redacted, error) from None


def _decoded(call: Call, data: bytes, name: str) -> str:
    refuse_if_too_large(len(data))
    encoding = ""
    # A broken config is reported later, once the summary is safe.
    with suppress(HandoffError):
        encoding = load_config(find_root(call.folder)).encoding
    return decode(data, name, encoding).data.decode()


def new_skeleton(call: Call) -> Skeleton:
    """Write the skeleton of a summary. It lies among the rescued ones, so that a crash of the editor loses nothing."""
    memory = memory_for(call, store_pending=False)
    tasks = memory.handoff.tasks
    text = template("summary.md", tasks="\n".join(markdown.bullet(task, "- [ ] ") for task in tasks))
    path = memory.repo.memory_state.path(f"{RESCUED_PREFIX}editing-{os.getpid()}.md")
    path.write_text(text, encoding="utf-8")
    return Skeleton(path, text, tasks)


def summary_written_into(call: Call, skeleton: Skeleton, editor_status: int) -> Summary:
    """Return the summary that was written into a skeleton, and delete the file."""
    text = text_of_file(call, skeleton.path).replace("\r\n", "\n")
    if editor_status and text != skeleton.text:
        hint = f"your text is kept: `handoff end --file {shlex.quote(str(skeleton.path))}`"
        raise HandoffError(f"the editor exited with {editor_status}", hint)
    skeleton.path.unlink()
    for comment in re.findall(r"<!--.*-->\n", template("summary.md", tasks="")):
        text = text.replace(comment, "")
    return _summary_of(re.sub(r"\A# *\n", "", text), skeleton.tasks)


def _summary_of(text: str, open_tasks: list[str]) -> Summary:
    """A task that was deleted from the list is closed, unless the whole list went with its heading."""
    summary = summary_reader.parse_summary(text)
    known = TaskList(open_tasks)
    deleted = []
    if re.search(r"(?m)^## Next\s*$", text):
        kept = {known.find(task) for task in summary.next}
        deleted = [markdown.unescape(task) for task in open_tasks if task not in kept]
    added = tuple(task for task in summary.next if not known.same(task))
    return summary._replace(next=added, finished=(*summary.finished, *deleted), is_whole_list=False)
