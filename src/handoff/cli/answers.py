"""Prints the answers that two commands share, as JSON, for a terminal, or as plain text."""

from typing import TYPE_CHECKING

from handoff.cli import output, views

if TYPE_CHECKING:
    from handoff.search.results import Results
    from handoff.session.briefing import Briefing


def print_briefing(briefing: "Briefing", as_json: bool, for_a_person: bool) -> None:
    if as_json:
        output.say_json(views.picture_json(briefing.picture))
    elif for_a_person:
        from handoff.cli.screens import show_picture

        show_picture(briefing.picture)
    else:
        output.say(briefing.text.rstrip("\n"))


def print_results(results: "Results", log_name: str, as_json: bool, when_empty: str) -> int:
    output.remark_on_conflict(log_name, results.conflict)
    is_empty = not (results.entries or results.facts)
    if as_json:
        output.say_json(views.results_json(results))
    elif is_empty:
        output.remark(when_empty)
    elif output.is_terminal():
        from handoff.cli.screens import show_results

        show_results(results, log_name)
    else:
        output.say(views.results_text(results, log_name))
    return int(is_empty)
