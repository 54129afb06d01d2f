"""`note`."""

from typing import Annotated, Literal

import typer

from handoff.api import note as api
from handoff.cli import output
from handoff.cli.options import AgentName, Guards, InPackage, Replaces, SessionId, When
from handoff.cli.output import call_here


def note(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One line.")],
    section: Annotated[
        Literal["done", "decision", "dead-end"],
        typer.Option("--as", metavar="KIND", help="done (default), decision or dead-end.", show_default=False),
    ] = "done",
    when: When = None,
    guard: Guards = None,
    replaces: Replaces = "",
    folder: InPackage = None,
    agent: AgentName = None,
    session: SessionId = None,
) -> None:
    """Add one line to this session's entry now."""
    call = call_here(agent, session, folder)
    noted = api.note(call, api.NewNote(text, section, ", ".join(when or ()), replaces, tuple(guard or ())))
    call.remark_all(noted.warnings)
    ids = "".join(f" Its id is {lesson.id}." for lesson in noted.lessons)
    output.say(f"Noted in {noted.id}.{ids}")
