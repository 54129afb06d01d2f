"""`end`."""

from pathlib import Path
from typing import Annotated

import typer

from handoff.api import end as api
from handoff.api.call import Call
from handoff.api.end import Ended, Summary
from handoff.cli import output, views
from handoff.cli.options import AgentName, DryRun, InPackage, Json, SessionId
from handoff.cli.output import call_here
from handoff.cli.spinner import spinner
from handoff.cli.summary_input import edit_summary, read_markdown, wants_editor
from handoff.errors import HandoffError

Texts = list[str] | None


def end(
    title: Annotated[
        str, typer.Argument(metavar="[TITLE]", help="One line about the session.", show_default=False)
    ] = "",
    done: Annotated[Texts, typer.Option("--done", metavar="TEXT", help="What was done.")] = None,
    decision: Annotated[Texts, typer.Option("--decision", metavar="TEXT", help="What and why. When: ...")] = None,
    dead_end: Annotated[Texts, typer.Option("--dead-end", metavar="TEXT", help="What failed. When: ...")] = None,
    learned: Annotated[
        Texts, typer.Option("--learned", metavar="TEXT", help="A fact; cite code as path:10-20.")
    ] = None,
    goal: Annotated[str | None, typer.Option("--goal", metavar="TEXT", help="Set the lasting goal.")] = None,
    state: Annotated[str | None, typer.Option("--state", metavar="TEXT", help="Replace the current state.")] = None,
    next_: Annotated[Texts, typer.Option("--next", metavar="TEXT", help="Add a task.")] = None,
    close: Annotated[
        Texts, typer.Option("--close", metavar="N[,N]|TEXT", help="Close tasks, by number or text.")
    ] = None,
    file: Annotated[str | None, typer.Option("--file", metavar="PATH|-", help="Read Markdown from here.")] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Write the entry from git alone.")] = False,
    amend: Annotated[bool, typer.Option("--amend", help="Replace these sections in this session's entry.")] = False,
    commit: Annotated[
        bool | None,
        typer.Option("--commit/--no-commit", help="Commit the two files. Default: git config handoff.commit."),
    ] = None,
    no_stdin: Annotated[bool, typer.Option("--no-stdin", help="Leave stdin alone, as in a loop.")] = False,
    folder: InPackage = None,
    dry_run: DryRun = False,
    agent: AgentName = None,
    session: SessionId = None,
    as_json: Json = False,
) -> None:
    """Record the session in the log, and rewrite the handoff.

    The summary comes from options, Markdown on stdin or in --file, or else $EDITOR. Options for lists are repeatable.
    """
    options = Summary(
        title,
        done=tuple(done or ()),
        decisions=tuple(decision or ()),
        dead_ends=tuple(dead_end or ()),
        learned=tuple(learned or ()),
        state=state,
        next=tuple(next_ or ()),
        close=tuple(close or ()),
        goal=goal,
        auto=auto,
        amend=amend,
    )
    spinner.stop()  # the wait for a person or a pipe is not ours
    try:
        call = call_here(agent, session, folder)
    except HandoffError as error:
        call = call_here(agent, session)
        api.refuse(call, *_gathered(call, options, file, no_stdin), error)
    summary, markdown = _gathered(call, options, file, no_stdin)
    spinner.start()

    def on_recorded(ended: Ended) -> None:
        spinner.stop()  # git may ask for a passphrase
        if not as_json:
            output.say(views.ended_text(ended))

    source = Path(file) if file else None
    ended = api.end(call, summary, markdown, file=source, commit=commit, dry_run=dry_run, on_recorded=on_recorded)
    if as_json:
        output.say_json(api.ended_as_json(ended, dry_run))
    elif dry_run:
        output.say(views.preview_text(ended))
    elif ended.commit:
        output.say(f"Committed {ended.commit}.")


def _gathered(call: Call, options: Summary, file: str | None, no_stdin: bool) -> tuple[Summary, str]:
    """Return the options and the Markdown that goes with them, or else what was written in the editor."""
    if no_stdin and file == "-":
        raise HandoffError("--no-stdin and `--file -` contradict each other", "leave one out")
    if no_stdin and not file:
        return options, ""
    has_options = options.auto or not options.is_empty
    if wants_editor(file, has_options):
        return edit_summary(call)._replace(amend=options.amend), ""
    try:
        return options, read_markdown(call, file, has_options)
    except HandoffError as error:
        if not options.is_empty:
            api.refuse(call, options, "", error)
        raise
