"""`remember`, `facts`, `confirm` and `forget`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from handoff.api import facts as api
from handoff.api.answers import CheckedFact, Citation, lesson_receipt
from handoff.api.call import Call
from handoff.cli import output, views
from handoff.cli.options import AgentName, Guards, InPackage, Json, Replaces, SessionId, When
from handoff.cli.output import call_here
from handoff.cli.screens import STATUS_STYLES
from handoff.cli.terminal import grid, inline, plain, show

FactKind = Literal["convention", "preference", "context", "solution"]
FactId = Annotated[str, typer.Argument(metavar="ID", help="The fact's id, from `handoff facts`.")]
LessonId = Annotated[str, typer.Argument(metavar="ID", help="From a hint, the briefing, `recall` or `facts`.")]
Cites = Annotated[
    list[str] | None, typer.Option("--cite", metavar="PATH[:A[-B]]", help="Code that it rests on. Repeatable.")
]
StyledLine = tuple[str, str]  # the text, and its style on a terminal


def remember(
    text: Annotated[str, typer.Argument(metavar="FACT", help="One sentence that will still matter.")],
    cite: Cites = None,
    kind: Annotated[
        FactKind | None,
        typer.Option("--kind", metavar="KIND", help="context (default), convention, preference or solution."),
    ] = None,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why it holds.", show_default=False)] = "",
    pin: Annotated[bool, typer.Option("--pin", help="Rank it first, and never let it expire.")] = False,
    when: When = None,
    guard: Guards = None,
    replaces: Replaces = "",
    personal: Annotated[bool, typer.Option("--personal", help="About you; kept outside all repositories.")] = False,
    folder: InPackage = None,
    agent: AgentName = None,
    session: SessionId = None,
    as_json: Json = False,
) -> None:
    """Store a fact, and print its id.

    It lives while its cited code is unchanged, or 28 days if uncited.
    """
    new = api.NewFact(
        text,
        tuple(cite or ()),
        kind=kind or "",
        reason=reason,
        pinned=pin,
        replaces=replaces,
        when=", ".join(when or ()),
        guards=tuple(guard or ()),
    )
    fact = api.remember(call_here(agent, session, folder), new, personal)
    if as_json:
        output.say_json(fact)
        return
    output.say(fact.id)
    if pin or guard or replaces:
        stored = f"{'pinned' if fact.pinned else 'stored'} {lesson_receipt(fact.id, fact.text)}"
        output.remark(views.joined(" · ", stored, replaces and f"Replaces: {replaces}"))


def confirm(fact: FactId, cite: Cites = None, agent: AgentName = None, session: SessionId = None) -> None:
    """Say that a fact still holds, and cite the code as it is now."""
    confirmed = api.confirm(call_here(agent, session), fact, cite or ())
    output.say(f"Confirmed: {views.fact_text(confirmed)}")


def forget(lesson: LessonId, agent: AgentName = None, session: SessionId = None) -> None:
    """Retire a fact, a dead end or a decision. Its line stays in the log."""
    forgotten = api.forget(call_here(agent, session), lesson)
    output.say(f"Forgot {forgotten.id}: {forgotten.text}")


def facts(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only facts that cite these.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also expired and retired facts.")] = False,
    diff: Annotated[
        str | None, typer.Option("--diff", metavar="REV", help="What changed since REV: lessons, and cited files.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the facts, each checked against the code."""
    if diff:
        listed, report = api.review(call_here(), diff, paths or (), everything)
    else:
        listed, report = api.facts(call_here(), paths or (), everything), ""
    if as_json:
        output.say_json(listed)
    elif listed or report:
        for fact in listed:
            _print_fact(fact)
        if report:
            output.say(("\n" if listed else "") + f"Lessons that this branch changes:\n{report}")
    elif diff and not paths:
        output.remark("this branch changes no lesson, and no file that a fact cites")
    elif paths:
        output.remark("no fact cites that")
    elif api.facts(Call(Path.cwd()), everything=True):
        output.remark("every fact has expired or is retired; --all lists them")
    else:
        output.remark('no facts yet; store one with `handoff remember "..."`')


def _print_fact(fact: CheckedFact) -> None:
    details = _details(fact)
    if output.is_terminal():
        status = plain(fact.status.ljust(7), STATUS_STYLES.get(fact.status, "dim"))
        first = (plain(fact.id, "dim"), status, inline(fact.cited_text))
        show(grid([first, *(("", "", plain(text, style)) for text, style in details)], labels=2))
    else:
        output.say(f"{fact.id}  {fact.status}  {fact.cited_text}")
        for text, _ in details:
            output.say(f"    {text}")


def _details(fact: CheckedFact) -> list[StyledLine]:
    about = [fact.verdict] if fact.citations else []
    about += [fact.kind, fact.package or ""]
    if fact.personal:
        about.append("personal")
    elif fact.pinned:
        about.append("pinned")
    about.append(views.joined(" with ", fact.author, fact.agent))
    if fact.date:
        about.append(views.day(fact.date))
    lines = [(views.joined(" · ", *about), "dim")]
    if fact.reason:
        lines.append((f"Why: {fact.reason}", ""))
    if fact.needs_review:
        for citation in fact.citations:
            lines += _change_at(citation)
    return lines


def _change_at(citation: Citation) -> list[StyledLine]:
    """Return the cited code as it was and as it is, like a diff."""
    lines = []
    if citation.was is not None:
        since = f"changed in {citation.changed_in}" if citation.changed_in else "the change is not committed"
        lines.append((f"was, in {citation.was_in} ({since}):", "dim"))
        lines += [(f"- {line}", "red") for line in citation.was.split("\n")]
    if citation.now:
        lines.append((f"now, at {citation.label}:", "dim"))
        lines += [(f"+ {line}", "green") for line in citation.now.split("\n")]
    return lines
