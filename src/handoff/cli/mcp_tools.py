"""The five MCP tools. Their arguments are the commands' options, and their schemas are context, so they are terse.

A tool gets a `Call`, which the server makes. Its remarks reach the client after the text that the tool returns.
"""

from collections.abc import Sequence
from typing import Any

from handoff.api import end as api_end
from handoff.api import facts, session
from handoff.api import recall as api_recall
from handoff.api import search as api_search
from handoff.api.call import Call
from handoff.api.end import Summary
from handoff.api.scope import Scope
from handoff.cli import views
from handoff.errors import HandoffError
from handoff.text.strings import clip

_MOST_LINES = 60
_MOST_ENTRIES = 20
_HOW_TO_END = """\
## Before you finish
Call the `end` tool. Its State replaces the state, and its Next is the new list: repeat the tasks that stay open.
Give dead ends and decisions, each with its reason and `When:` it should come back.
For the past, call `recall` or `search`."""


def briefing(call: Call) -> str:
    """Call first: open tasks, state and facts from earlier sessions."""
    return session.start(call, _HOW_TO_END).briefing


def end(
    call: Call,
    summary: str = "",
    title: str = "",
    done: Sequence[str] = (),
    decisions: Sequence[str] = (),
    dead_ends: Sequence[str] = (),
    learned: Sequence[str] = (),
    state: str = "",
    next: Sequence[str] = (),
    close: Sequence[str | int] = (),
    goal: str = "",
    auto: bool = False,
    amend: bool = False,
    dry_run: bool = False,
) -> str:
    """Call last: record the session. summary: Markdown with sections Done, Decisions, Dead ends, Learned, State,
    Next; or use the fields, where next only adds tasks. close: task numbers or texts. goal: only to change it.
    Give each dead end and decision its reason, then "When:" and five ways a user may ask for it, or an `exact error`.
    "Replaces: ID" retires a wrong one."""
    options = Summary(
        title,
        done=tuple(done),
        decisions=tuple(decisions),
        dead_ends=tuple(dead_ends),
        learned=tuple(learned),
        state=state or None,
        next=tuple(next),
        close=tuple(str(task) for task in close),
        goal=goal or None,
        auto=auto,
        amend=amend,
    )
    ended = api_end.end(call, options, summary, dry_run=dry_run)
    if dry_run:
        return views.preview_text(ended)
    session.close_default_session(call)
    if ended.commit:
        return f"{views.ended_text(ended)}\nCommitted {ended.commit}."
    return views.ended_text(ended)


def refuse_end(call: Call, arguments: dict[str, Any], error: HandoffError) -> None:
    """Raise the error for an `end` whose arguments do not fit, and save every text in them."""
    fields: dict[str, Any] = {}
    markdown, notes = "", []
    for name, value in arguments.items():
        if isinstance(value, bool):
            continue
        texts = tuple(str(item) for item in value) if isinstance(value, list) else (str(value),)
        if name == "summary":
            markdown = "\n".join(texts)
        elif name in ("title", "state", "goal"):
            fields[name] = "\n".join(texts)
        elif name in ("done", "decisions", "dead_ends", "learned", "next", "close"):
            fields[name] = texts
        else:
            notes += [f"{name}: {text}" for text in texts]
    # An empty State or Goal would clear the handoff's when the summary is replayed.
    given = {name: value for name, value in fields.items() if value}
    api_end.refuse(call, Summary(**given, notes=tuple(notes)), markdown, error)


def remember(
    call: Call,
    fact: str,
    cite: Sequence[str] = (),
    kind: str = "",
    reason: str = "",
    pin: bool = False,
    replaces: str = "",
    when: str = "",
    guard: Sequence[str] = (),
    personal: bool = False,
) -> str:
    """Store a lasting fact. cite: path:10-20. replaces: id of an outdated lesson. when: words that should bring it
    back. guard: a command to refuse, or "TEXT in PATH". personal: about the user, kept out of the repository."""
    new = facts.NewFact(
        fact, tuple(cite), kind=kind, reason=reason, pinned=pin, replaces=replaces, when=when, guards=tuple(guard)
    )
    return views.fact_text(facts.remember(call, new, personal))


def recall(
    call: Call,
    question: str,
    n: int = 5,
    since: str = "",
    until: str = "",
    agent: str = "",
    branch: str = "",
    author: str = "",
    all_repos: bool = False,
) -> str:
    """Ask the work log a question; returns ranked entries and facts."""
    scope = Scope(since or None, until or None, agent, branch, author, all_repos)
    return views.recalled_text(api_recall.recall(call, question, min(n, _MOST_ENTRIES), scope)) or "Nothing found."


def search(
    call: Call,
    pattern: str,
    ignore_case: bool = False,
    fixed: bool = False,
    context: int = 0,
    since: str = "",
    until: str = "",
    agent: str = "",
    branch: str = "",
    author: str = "",
    all_repos: bool = False,
) -> str:
    """grep -E over the work log."""
    scope = Scope(since or None, until or None, agent, branch, author, all_repos)
    logs = api_search.search(call, api_search.Query([pattern], fixed=fixed, ignore_case=ignore_case), scope)
    around = context if context > 0 else None
    lines = [line for found in logs for line in found.as_grep_prints(around, around)]
    if not lines:
        return api_search.hint_for(logs) or "No match."
    shown = [clip(line, 300) for line in lines[:_MOST_LINES]]
    if len(lines) > len(shown):
        shown.append(f"[{len(lines) - len(shown):,} more lines left out: narrow the pattern]")
    return "\n".join(shown)
