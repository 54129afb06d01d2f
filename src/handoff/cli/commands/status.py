from handoff.agents.identity import identify
from handoff.cli import output
from handoff.cli.answers import print_briefing
from handoff.cli.options import Json
from handoff.session import sessions
from handoff.session.briefing import render_briefing
from handoff.session.picture import take_picture
from handoff.workspace import clock
from handoff.workspace.repository import open_workspace


def command(as_json: Json = False) -> None:
    """Show where things stand, without opening a session."""
    workspace, now = open_workspace(), clock.now()
    own = sessions.for_writer(workspace.store, identify(workspace.store), now)
    briefing = render_briefing(take_picture(workspace, now, own))
    print_briefing(briefing, as_json, for_a_person=output.is_terminal())
