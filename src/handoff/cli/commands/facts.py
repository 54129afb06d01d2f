from typing import Annotated

import typer

from handoff.cli import output, views
from handoff.cli.options import Json
from handoff.documents import markdown
from handoff.errors import HandoffError
from handoff.facts import ledger, locate
from handoff.facts.past import History, Past, changed_since
from handoff.facts.status import EXPIRED, Checked, check_facts
from handoff.session.overview import overview_of
from handoff.session.picture import with_unlogged
from handoff.workspace import clock
from handoff.workspace.repository import Workspace, open_workspace

_MOST_TRACED = 50


def command(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only facts that cite these.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also expired and retired facts.")] = False,
    diff: Annotated[
        str | None, typer.Option("--diff", metavar="REV", help="Only facts that cite files changed since REV.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the facts, each checked against the code."""
    workspace, now = open_workspace(), clock.now()
    output.remark_on_conflict(workspace.config.worklog, overview_of(workspace).conflict)
    facts = ledger.all_facts(workspace) if everything else ledger.standing_facts(workspace, now)
    facts = with_unlogged(facts, workspace.parse_handoff(workspace.read_handoff().data))
    checked = [item for item in check_facts(workspace, facts, now) if everything or item.status != EXPIRED]
    for names in ([_names(workspace, paths)] if paths else []) + ([changed_since(workspace, diff)] if diff else []):
        checked = [item for item in checked if any(map(item.cites, names))]
    history = History(workspace)
    traced = {item.fact.id: _pasts(history, item) for item in [i for i in checked if i.needs_review][:_MOST_TRACED]}
    if as_json:
        output.say_json([_json(item, traced.get(item.fact.id, [])) for item in checked])
    elif not checked:
        output.remark(_why_none(workspace, bool(paths or diff)))
    else:
        for item in checked:
            _print(item, traced.get(item.fact.id, []))


def _why_none(workspace: Workspace, is_narrowed: bool) -> str:
    if is_narrowed:
        return "no fact cites that"
    if ledger.all_facts(workspace):
        return "every fact has expired or is retired; --all lists them"
    return 'no facts yet; store one with `handoff remember "..."`'


def _names(workspace: Workspace, paths: list[str]) -> list[str]:
    names = [workspace.name_of(path) for path in paths]
    if None in names:
        raise HandoffError(f"{paths[names.index(None)]} is outside the repository", "name a path inside it")
    return list(filter(None, names))


def _pasts(history: History, item: Checked) -> list[Past | None]:
    pairs = zip(item.fact.citations, item.findings, strict=True)
    return [None if found.verdict == locate.INTACT else history.past_of(cited, found) for cited, found in pairs]


def _json(item: Checked, pasts: list[Past | None]) -> views.Json:
    fact = views.fact_json(item)
    for citation, past in zip(fact["citations"], pasts, strict=False):
        citation |= {"was": past.was, "was_in": past.commit, "changed_in": past.changed_in or None} if past else {}
    return fact


def _details(item: Checked, pasts: list[Past | None]) -> list[tuple[str, str]]:
    """Lines below the fact, each with its style on a terminal."""
    fact = item.fact
    who = " with ".join(filter(None, (fact.author, fact.agent)))
    about = (item.findings and item.verdict, fact.kind, fact.pinned and "pinned", who, fact.date and fact.date[:10])
    lines = [(" · ".join(str(part) for part in about if part), "dim")]
    lines += [(f"Why: {fact.reason}", "")] if fact.reason else []
    for found, past in zip(item.findings, pasts, strict=False):
        if past:
            since = f"changed in {past.changed_in}" if past.changed_in else "the change is not committed"
            lines += [(f"was, in {past.commit} ({since}):", "dim"), *((f"- {t}", "red") for t in past.was.split("\n"))]
        if found.now:
            lines += [(f"now, at {found.place.label}:", "dim"), *((f"+ {t}", "green") for t in found.now.split("\n"))]
    return lines


def _print(item: Checked, pasts: list[Past | None]) -> None:
    text, details = markdown.unescape(item.line), _details(item, pasts)
    if not output.is_terminal():
        output.say("\n    ".join([f"{item.fact.id}  {item.status}  {text}", *(line for line, _ in details)]))
        return
    from handoff.cli.screens import STATUS_STYLES
    from handoff.cli.terminal import grid, inline, plain, show

    status = plain(item.status.ljust(7), STATUS_STYLES.get(item.status, "dim"))
    show(
        grid(
            [(plain(item.fact.id, "dim"), status, inline(text)), *(("", "", plain(*line)) for line in details)],
            labels=2,
        )
    )
