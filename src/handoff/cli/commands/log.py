from itertools import islice
from typing import Annotated

import typer

from handoff.cli import output, views
from handoff.cli.options import ByAgent, Json, Most, OnBranch, Since, Until
from handoff.documents.text import clip
from handoff.search.filters import make_filter
from handoff.workspace.repository import open_workspace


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
    wanted = make_filter(since, until, agent, branch)
    workspace = open_workspace()
    log = workspace.current_log()
    output.remark_on_conflict(workspace.config.worklog, log.data)
    admitted = (r for r in map(log.read, log.newest_first) if wanted.admits(r.date, r.agent, r.branch))
    records = list(islice(admitted, None if everything else most))
    if as_json:
        output.say_json([views.entry_json(record) for record in records])
        return
    if not records:
        output.remark("no entry passes the filter" if log.entries else "the log has no entries yet")
    elif output.is_terminal():
        from handoff.cli.screens import show_entries

        show_entries(records)
    else:
        for record in records:
            about = ", ".join(filter(None, (record.agent, record.branch)))
            line = f"{views.day_and_time(record.date)}  {record.id}  {clip(record.label, 300)}"
            output.say(f"{line} ({about})" if about else line.rstrip())
    if next(admitted, None):
        output.remark("there are older entries; use -n or --all")
