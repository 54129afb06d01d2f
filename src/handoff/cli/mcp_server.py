"""Five MCP tools over the same functions as the commands. Their schemas are context, so they are terse."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from handoff import __version__
from handoff.agents import AGENTS
from handoff.agents.identity import identify
from handoff.cli import views
from handoff.documents.conflicts import conflict_line, conflict_warning
from handoff.documents.summary import Summary
from handoff.documents.text import clip, size, without_controls
from handoff.errors import HandoffError
from handoff.search.grep import Query, Search
from handoff.search.recall import Question
from handoff.search.recall import recall as ask
from handoff.session import recording
from handoff.session.briefing import open_session
from handoff.session.committing import commit_if_wanted
from handoff.session.ending import end_session
from handoff.session.sessions import Caller
from handoff.workspace.repository import Workspace, open_workspace

_MOST_BYTES = 9000
_MOST_LINES = 60
_HOW_TO_END = """\
## Before you finish
Call the `end` tool. A Next section in its summary is the new list, so repeat the tasks that stay open.
For the past, call `recall` or `search`."""


def _caller(workspace: Workspace, context: Context[Any, Any]) -> Caller:
    parameters = context.session.client_params
    client = parameters.client_info.name if parameters else ""
    named = next((name for name in AGENTS if name in client.lower()), None)
    caller = identify(workspace.store, named)
    return caller if caller.agent else identify(workspace.store, client)


def briefing(context: Context[Any, Any]) -> str:
    """Call first: open tasks, state and facts from earlier sessions."""
    workspace = open_workspace()
    return open_session(workspace, _caller(workspace, context), _HOW_TO_END).text


def end(context: Context[Any, Any], summary: str, title: str = "", close: list[str | int] = []) -> str:  # noqa: B006
    """Call last: record the session. summary: Markdown with sections Done, Decisions, Dead ends, Learned, State, Next. close: task numbers or texts."""  # noqa: E501
    workspace = open_workspace()
    ended = end_session(workspace, _caller(workspace, context), Summary(title, close=tuple(map(str, close))), summary)
    committed = commit_if_wanted(workspace, ended.title)
    return "\n".join([views.ended_text(ended), *ended.remarks, *([f"Committed {committed}."] if committed else [])])


def remember(
    context: Context[Any, Any],
    fact: str,
    cite: list[str] = [],  # noqa: B006
    pin: bool = False,
    replaces: str = "",
) -> str:
    """Store a lasting fact. cite: path:10-20. replaces: id of an outdated fact."""
    workspace = open_workspace()
    new = recording.NewFact(fact, tuple(cite), pinned=pin, replaces=replaces)
    item, remarks = recording.remember(workspace, _caller(workspace, context), new)
    return "\n".join([views.fact_text(item), *remarks])


def recall(question: str, n: int = 5) -> str:
    """Ask the work log a question; returns ranked entries and facts."""
    workspace = open_workspace()
    remarks: list[str] = []
    results = ask(workspace, Question(question, min(max(n, 1), 20)), remarks.append)
    name = workspace.config.worklog
    remarks += [conflict_warning(name, results.conflict)] if results.conflict else []
    return "\n".join([*remarks, views.results_text(results, name) or "Nothing found."])


def search(pattern: str, ignore_case: bool = False) -> str:
    """grep -E over the work log."""
    workspace = open_workspace()
    found, name = Search(workspace, Query([pattern], ignore_case=ignore_case)), workspace.config.worklog
    left_out, found.hits = found.hits[_MOST_LINES:], found.hits[:_MOST_LINES]
    lines = [conflict_warning(name, line)] if (line := conflict_line(found.data)) else []
    lines += [clip(text, 300) for text in found.as_grep_prints(name)] or [found.hint() or "No match."]
    return "\n".join(lines + ([f"[{len(left_out):,} more lines left out: narrow the pattern]"] if left_out else []))


def _bounded(tool: Callable[..., str]) -> Callable[..., str]:
    @wraps(tool)
    def call(*arguments: Any, **named: Any) -> str:
        try:
            text = without_controls(tool(*arguments, **named))
        except (HandoffError, OSError) as error:
            raise ToolError(clip(str(error), _MOST_BYTES)) from None
        return text if size(text) <= _MOST_BYTES else clip(text, _MOST_BYTES - 30) + "\n[the rest is left out]"

    return call


class _TerseServer(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema.pop("title", None)
            for field in tool.input_schema["properties"].values():
                field.pop("title", None)
                field.pop("default", None)
        return tools


def build_server() -> MCPServer[Any]:
    instructions = "This repository's memory. Call `briefing` first, unless you have one, and `end` before you finish."
    server = _TerseServer("handoff", version=__version__, instructions=instructions, log_level="WARNING")
    for tool in (briefing, end, remember, recall, search):
        server.add_tool(_bounded(tool), structured_output=False)
    return server
