from typing import Annotated

import typer

from handoff.cli.answers import print_results
from handoff.cli.options import Json, Most
from handoff.search.why import why
from handoff.workspace.repository import open_workspace


def command(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]", help="A file or folder, or a line of a file.")],
    most: Most = 5,
    as_json: Json = False,
) -> int:
    """Show the entries and facts behind a file or a line."""
    workspace = open_workspace()
    nothing = f"no entry or fact is about {place}; try `git log` or `handoff recall`"
    return print_results(why(workspace, place, most), workspace.config.worklog, as_json, nothing)
