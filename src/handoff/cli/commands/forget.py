from handoff.agents.identity import identify
from handoff.cli import output
from handoff.cli.options import FactId, SessionId, Writer
from handoff.session.recording import forget
from handoff.workspace.repository import open_workspace


def command(fact: FactId, agent: Writer = None, session: SessionId = None) -> None:
    """Retire a fact. Its line stays in the log."""
    workspace = open_workspace()
    item, remarks = forget(workspace, identify(workspace.store, agent, session), fact)
    output.remark_all(remarks)
    output.say(f"Forgot {item.fact.id}: {item.fact.text}")
