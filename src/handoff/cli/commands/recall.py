"""`recall` and `why`."""

from typing import Annotated

import typer

from handoff import progress
from handoff.api import recall as api
from handoff.api.recall import Recalled
from handoff.api.scope import Scope
from handoff.cli import output, screens, views
from handoff.cli.options import AllRepos, ByAgent, ByAuthor, Json, Most, OnBranch, Since, Until
from handoff.cli.output import call_here
from handoff.cli.spinner import has_a_terminal
from handoff.errors import HandoffError


def recall(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Any text; it may name a date.")],
    most: Most = 5,
    keyword: Annotated[bool, typer.Option("--keyword", help="Use keywords only.")] = False,
    semantic: Annotated[bool, typer.Option("--semantic", help="Add a local model; downloads it once.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    author: ByAuthor = None,
    all_repos: AllRepos = False,
    as_json: Json = False,
) -> int:
    """Ask the log a question, and get ranked entries and facts."""
    if keyword and semantic:
        raise HandoffError("--keyword and --semantic exclude each other", "give one of them")
    if not has_a_terminal():
        progress.on_long_task.append(output.remark)
    scope = Scope(since, until, agent, branch, author, all_repos)
    recalled = api.recall(call_here(), " ".join(words), most, scope, semantic=semantic if keyword or semantic else None)
    return _print_recalled(recalled, as_json, "nothing found; try other words, or `handoff search`")


def why(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]", help="A file or folder, or a line of a file.")],
    most: Most = 5,
    as_json: Json = False,
) -> int:
    """Show the entries and facts behind a file or a line."""
    recalled = api.why(call_here(), place, most)
    return _print_recalled(recalled, as_json, f"nothing gives a reason for {place}; try `handoff recall`")


def _print_recalled(recalled: Recalled, as_json: bool, when_empty: str) -> int:
    """Print an answer, and return the exit status."""
    is_empty = not (recalled.entries or recalled.facts or recalled.beside_the_log)
    if as_json:
        output.say_json(recalled)
    elif is_empty:
        output.remark(when_empty)
    elif output.is_terminal():
        screens.show_recalled(recalled)
    else:
        output.say(views.recalled_text(recalled))
    return 1 if is_empty else 0
