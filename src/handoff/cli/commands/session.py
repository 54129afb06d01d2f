"""`start` and `status`."""

from handoff.api import session as api
from handoff.cli import output, screens, views
from handoff.cli.options import AgentName, InPackage, Json, SessionId
from handoff.cli.output import call_here


def start(folder: InPackage = None, agent: AgentName = None, session: SessionId = None, as_json: Json = False) -> None:
    """Open a session and print its briefing.

    Agents with hooks get this without asking.
    """
    standing = api.start(call_here(agent, session, folder))
    if as_json:
        output.say_json(standing)
    else:
        output.say(standing.briefing.rstrip("\n"))


def status(folder: InPackage = None, as_json: Json = False) -> None:
    """Show where things stand, without opening a session."""
    standing = api.status(call_here(folder=folder))
    if as_json:
        output.say_json(standing)
    elif output.is_terminal():
        screens.show_status(standing)
    else:
        output.say(standing.briefing.rstrip("\n"))
        if standing.guards:
            output.say(f"\n## Guards\n{views.guards_text(standing.guards)}")
