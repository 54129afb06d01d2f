from typing import Annotated, Literal

import typer

from handoff.agents.identity import identify
from handoff.cli import output
from handoff.cli.options import SessionId, Writer
from handoff.session.recording import add_note
from handoff.workspace.repository import open_workspace


def command(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One line.")],
    section: Annotated[
        Literal["done", "decision", "dead-end"], typer.Option("--as", help="What kind of line.")
    ] = "done",
    agent: Writer = None,
    session: SessionId = None,
) -> None:
    """Add one line to this session's entry now."""
    workspace = open_workspace()
    entry, remarks = add_note(workspace, identify(workspace.store, agent, session), text, section)
    output.remark_all(remarks)
    output.say(f"Noted in {entry}.")
