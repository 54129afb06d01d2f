"""`log` and `show`."""

from typing import Annotated

import typer

from handoff.api import log as api
from handoff.api.answers import LogEntry
from handoff.api.scope import Scope
from handoff.cli import output, screens, views
from handoff.cli.options import AllRepos, ByAgent, ByAuthor, InPackage, Json, OnBranch, Since, Until
from handoff.cli.output import call_here
from handoff.cli.terminal import show_markdown
from handoff.text.strings import clip

_LISTED = 10


def log(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Only entries that changed one.")
    ] = None,
    most: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="How many entries: 10, or all in a report.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every entry.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    author: ByAuthor = None,
    section: Annotated[
        str | None, typer.Option("--section", metavar="A,B", help="Report these sections, such as done,decisions.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Report whole entries.")] = False,
    folder: InPackage = None,
    all_repos: AllRepos = False,
    as_json: Json = False,
) -> None:
    """List the newest entries, or print a report in Markdown."""
    is_report = full or section is not None
    if everything:
        most = None
    elif most is None and not is_report:
        most = _LISTED
    scope = Scope(since, until, agent, branch, author, all_repos)
    listing = api.log(call_here(folder=folder), most, scope, paths or (), sections=section, full=full)
    if as_json:
        output.say_json(listing.entries)
        return
    if listing.report:
        output.say(listing.report)
    elif listing.entries and not is_report:
        _print_entries(listing.entries)
    elif any((listing.entries, paths, since, until, agent, branch, author)):
        output.remark("no entry passes the filter")
    else:
        output.remark("the log has no entries yet")
    if listing.lesson_changes:
        heading = "## Lessons that these entries change\n" if is_report else "Lessons that these entries change:"
        output.say(f"\n{heading}\n{listing.lesson_changes}")
    if listing.has_older:
        output.remark("there are older entries; use -n or --all")


def _print_entries(entries: list[LogEntry]) -> None:
    """Print a line for each entry. On a terminal, those of one repository are a table instead."""
    if output.is_terminal() and not entries[0].repo:
        screens.show_entries(entries)
        return
    for entry in entries:
        line = f"{views.day_and_time(entry.date)}  {entry.id}  {clip(entry.label, 300)}"
        about = views.joined(", ", entry.repo, entry.package, entry.agent, entry.branch)
        output.say(f"{line} ({about})" if about else line.rstrip())


def show(
    typed: Annotated[
        str, typer.Argument(metavar="ID|N", help="An entry's or lesson's id; else 1, the newest.", show_default=False)
    ] = "1",
    as_json: Json = False,
) -> None:
    """Print one entry whole."""
    entry = api.show(call_here(), typed)
    if as_json:
        output.say_json(entry)
    elif output.is_terminal():
        show_markdown(entry.text)
    else:
        output.say(entry.text)
