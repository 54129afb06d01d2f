"""The server, through the SDK's own client."""

import asyncio
import json

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation, ListRootsResult, Root
from scratch import BIN


def with_client(repo, use, started_in=None):
    async def roots(context):
        return ListRootsResult(roots=[Root(uri=repo.path.as_uri())])

    async def run():
        server = StdioServerParameters(
            command=str(BIN / "handoff"), args=["mcp"], cwd=started_in or repo.path, env=repo.env
        )
        client = Implementation(name="codex-mcp-client", version="1")
        async with (
            stdio_client(server) as streams,
            ClientSession(*streams, client_info=client, list_roots_callback=roots) as session,
        ):
            await session.initialize()
            return await use(session)

    return asyncio.run(run())


async def text_of(session, tool, is_error=False, **arguments):
    result = await session.call_tool(tool, arguments)
    assert result.is_error == is_error, result
    return result.content[0].text


def test_five_small_tools(repo):
    tools = with_client(repo, lambda session: session.list_tools()).tools
    assert [tool.name for tool in tools] == ["briefing", "end", "remember", "recall", "search"]
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 2400
    assert [tool.annotations.read_only_hint for tool in tools] == [True, False, False, True, True]
    assert not any(tool.annotations.destructive_hint or tool.annotations.open_world_hint for tool in tools)


def test_started_elsewhere_it_serves_the_clients_root(repo):
    repo.session("Earlier", "--next", "Old task")
    assert "1. Old task" in with_client(repo, lambda session: text_of(session, "briefing"), repo.env["HOME"])


def test_a_session(repo):
    repo.session("Earlier", "--next", "Old task", "--next", "Stays")

    async def use(session):
        assert "1. Old task" in await text_of(session, "briefing")
        assert "unchanged" in await text_of(session, "remember", fact="It greets", cite=["app.py:1"])
        assert "cannot cite" in await text_of(session, "remember", True, fact="x", cite=["../x"])
        summary = "# 환불\n## Done\n" + "".join(f"- refund line {n} {'x' * 200}\n" for n in range(500))
        assert "is saved" in await text_of(session, "end", True, summary=summary, close=[9])
        assert "Closed: Old task" in await text_of(session, "end", summary=summary, close=[1])
        assert "Fact: It greets" in await text_of(session, "recall", question="greeting")
        found = await text_of(session, "search", pattern="refund")
        assert found.startswith("WORKLOG.md:")
        assert "left out" in found
        assert len(found.encode()) <= 9000

    with_client(repo, use)
    assert [(entry["title"], entry["agent"]) for entry in repo.entries()] == [("환불", "codex"), ("Earlier", None)]
    assert repo.tasks() == ["Stays"]
