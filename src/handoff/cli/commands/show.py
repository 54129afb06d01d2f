from typing import Annotated

import typer

from handoff.cli import output, views
from handoff.cli.options import Json
from handoff.workspace.repository import open_workspace


def command(
    entry: Annotated[str, typer.Argument(metavar="ID|N", help="An id, or a number: 1 is the newest.")] = "1",
    as_json: Json = False,
) -> None:
    """Print one entry whole."""
    workspace = open_workspace()
    log = workspace.current_log()
    output.remark_on_conflict(workspace.config.worklog, log.data)
    record = log.read(log.find(entry))
    if as_json:
        output.say_json(views.entry_json(record))
    elif output.is_terminal():
        from handoff.cli.terminal import show_markdown

        show_markdown(record.text)
    else:
        output.say(record.text)
