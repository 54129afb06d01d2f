import gc

from handoff.errors import HandoffError


def command() -> None:
    """Serve MCP on stdio, for clients with no shell."""
    try:
        from handoff.cli.mcp_server import build_server
    except ImportError:
        hint = 'install it from your clone of handoff: `pipx install --force ".[mcp]"`'
        raise HandoffError("the MCP server needs the `mcp` extra", hint) from None
    gc.enable()
    build_server().run()
