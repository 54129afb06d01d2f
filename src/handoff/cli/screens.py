"""What a person at a terminal sees of a status, an entry or an answer."""

from typing import TYPE_CHECKING

from handoff.api.answers import CheckedFact, LogEntry
from handoff.cli.terminal import grid, inline, plain, show, show_heading, show_markdown
from handoff.cli.views import day, day_and_time, guards_text, joined, lesson_text, place
from handoff.text import markdown
from handoff.text.strings import count

if TYPE_CHECKING:
    from rich.table import Table

    from handoff.api.recall import Recalled
    from handoff.api.session import Standing

STATUS_STYLES = {"intact": "green", "uncited": "dim", "changed": "yellow", "gone": "red"}
_KINDS_NAMED = {"rebuilt": "reconstructed", "auto": "automatic"}
_FACTS_SHOWN = 10


def show_status(standing: "Standing") -> None:
    details = standing.details
    _show_title(standing)
    _show_section("Warnings", "\n".join(map(markdown.bullet, standing.warnings)), "bold yellow")
    if details.hand_written:
        show()
        show_markdown(details.hand_written)
    else:
        _show_handoff(standing)
    if details.newer:
        show_heading("Newer in the log")
        show_entries(details.newer, indent=2)
    _show_section("Unrecorded talk", "\n".join(f"- {line}" for line in standing.talk))
    _show_section("Tried and decided", details.tried_and_decided)
    if standing.facts:
        show_heading("Keep in mind")
        review_first = sorted(standing.facts, key=lambda fact: not fact.needs_review)
        _show_facts(review_first[:_FACTS_SHOWN], indent=2)
        if len(standing.facts) > _FACTS_SHOWN:
            show(inline(f"…and {len(standing.facts) - _FACTS_SHOWN:,} more: `handoff facts`", "dim"), 2)
    _show_section("Packages", details.packages)
    _show_section("Guards", guards_text(standing.guards))
    if standing.personal:
        show_heading("About you")
        _show_facts(standing.personal, indent=2)
    if not (details.entries or details.hand_written):
        show()
        show(inline('Nothing is recorded yet. After some work, run `handoff end "What you did"`.'))


def _show_title(standing: "Standing") -> None:
    keys = standing.details.front_matter
    updated = day_and_time(keys["updated"]) if keys.get("updated") else ""
    entries = count(standing.details.entries, "entry", "entries")
    about = joined(" · ", updated, keys.get("author"), keys.get("agent"), keys.get("branch"), entries)
    show(plain(standing.files[0], "bold") + plain(f"  {about}", "dim"))


def _show_handoff(standing: "Standing") -> None:
    _show_section("Goal", standing.goal)
    if standing.next:
        show_heading("Next")
        tasks = enumerate(standing.details.tasks, 1)
        show(grid((plain(f"{number}.", "green"), inline(task)) for number, task in tasks), 2)
    _show_section("Current state", standing.state)
    for title, text in standing.details.own_sections:
        _show_section(title, text)
    _show_section("Also", standing.details.other_text)
    _show_section("Last session", standing.last_session.replace("**\n\n- ", "**\n- ", 1))


def _show_section(title: str, text: str, style: str = "bold") -> None:
    if text:
        show_heading(title, style)
        show_markdown(text, 2)


def _show_facts(facts: list[CheckedFact], indent: int = 0) -> None:
    rows = [
        (plain(fact.id, "dim"), plain(fact.status, STATUS_STYLES.get(fact.status, "dim")), inline(fact.cited_text))
        for fact in facts
    ]
    show(grid(rows, labels=2), indent)


def show_entries(entries: list[LogEntry], indent: int = 0) -> None:
    rows = []
    for entry in entries:
        title = inline(entry.label)
        if about := joined(" · ", entry.package, entry.agent, entry.branch, _KINDS_NAMED.get(entry.kind)):
            title += plain(f"  {about}", "dim")
        rows.append((plain(day_and_time(entry.date), "green"), plain(entry.id, "dim"), title))
    show(grid(rows, labels=2, gap=2), indent)


def entry_heading(when: str, title: str, about: str) -> "Table":
    beside = inline(title, "bold") + plain(f"  {about}", "dim")
    return grid([(plain(when, "green"), beside)], gap=2)


def show_recalled(recalled: "Recalled") -> None:
    if recalled.facts:
        _show_facts(recalled.facts)
    for index, hit in enumerate(recalled.entries):
        if index or recalled.facts:
            show()
        show(entry_heading(day(hit.date), hit.title, f"{hit.id} {place(hit.repo, hit.path, hit.line)}"))
        show(inline(hit.excerpt), 2)
    for index, lesson in enumerate(recalled.beside_the_log):
        if index or recalled.facts or recalled.entries:
            show()
        show(entry_heading((lesson.date or "")[:10], f"From {lesson.origin}", lesson.id))
        show(inline(lesson_text(lesson)), 2)
