from itertools import islice
from typing import Annotated

import typer

from handoff.answers import log_entry
from handoff.cli import output, views
from handoff.cli.options import ByAgent, Json, Most, OnBranch, Since, Until
from handoff.cli.screens import show_entries
from handoff.memory.memory import open_memory
from handoff.search.filters import admitted_entries, make_filter
from handoff.text.strings import clip


def command(
    most: Most = 10,
    everything: Annotated[bool, typer.Option("--all", help="List every entry.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    as_json: Json = False,
) -> None:
    """List the newest entries."""
    wanted = make_filter(since, until, agent=agent, branch=branch)
    memory = open_memory()
    output.remark_on_conflict(memory.paths.log.name, memory.log_conflict())
    admitted = admitted_entries(memory, wanted)
    entries = list(islice(admitted, None if everything else most))
    if as_json:
        output.say_json([log_entry(entry) for entry in entries])
        return
    if not entries:
        output.remark("no entry passes the filter" if memory.log.spans else "the log has no entries yet")
    elif output.is_terminal():
        show_entries(entries)
    else:
        for entry in entries:
            about = ", ".join(filter(None, (entry.byline.agent, entry.byline.branch)))
            line = f"{views.day_and_time(entry.date)}  {entry.id}  {clip(entry.label, 300)}"
            output.say(f"{line} ({about})" if about else line.rstrip())
    if next(admitted, None):
        output.remark("there are older entries; use -n or --all")
