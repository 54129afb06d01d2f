from handoff.agents.identity import identify
from handoff.cli.answers import print_briefing
from handoff.cli.options import Json, SessionId, Writer
from handoff.session.briefing import open_session
from handoff.workspace.repository import open_workspace


def command(agent: Writer = None, session: SessionId = None, as_json: Json = False) -> None:
    """Open a session and print its briefing.

    Agents with hooks get this without asking.
    """
    workspace = open_workspace()
    print_briefing(open_session(workspace, identify(workspace.store, agent, session)), as_json, for_a_person=False)
