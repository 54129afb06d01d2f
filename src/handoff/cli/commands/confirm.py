from handoff.agents.identity import identify
from handoff.cli import output, views
from handoff.cli.options import Cites, FactId, SessionId, Writer
from handoff.session.recording import confirm
from handoff.workspace.repository import open_workspace


def command(fact: FactId, cite: Cites = None, agent: Writer = None, session: SessionId = None) -> None:
    """Say that a fact still holds, and cite the code as it is now."""
    workspace = open_workspace()
    item, remarks = confirm(workspace, identify(workspace.store, agent, session), fact, cite or [])
    output.remark_all(remarks)
    output.say(f"Confirmed: {views.fact_text(item)}")
