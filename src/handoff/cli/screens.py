"""What a person at a terminal sees of a picture, an entry or an answer."""

from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from handoff.cli.terminal import grid, inline, plain, show, show_heading, show_markdown
from handoff.cli.views import day_and_time
from handoff.documents import markdown
from handoff.documents.entry import Record
from handoff.documents.text import count

if TYPE_CHECKING:
    from handoff.facts.status import Checked
    from handoff.search.results import Results
    from handoff.session.picture import Picture

STATUS_STYLES = {"intact": "green", "uncited": "dim", "changed": "yellow", "gone": "red"}
_FACTS_SHOWN = 10


def show_picture(picture: "Picture") -> None:
    handoff, meta = picture.handoff, picture.handoff.meta
    fields = (meta.get("updated") and day_and_time(meta["updated"]), *map(meta.get, ("author", "agent", "branch")))
    about = " · ".join(filter(None, (*fields, count(picture.entries, "entry", "entries"))))
    show(Text.assemble(plain(picture.config.handoff, "bold"), plain(f"  {about}", "dim")))
    if picture.warnings:
        show_heading("Warnings", "bold yellow")
        show_markdown("\n".join(map(markdown.bullet, picture.warnings)), 2)
    if picture.hand_written:
        show()
        show_markdown(picture.hand_written)
    elif handoff.tasks:
        show_heading("Next")
        rows = ((plain(f"{n}.", "green"), inline(markdown.unescape(task))) for n, task in enumerate(handoff.tasks, 1))
        show(grid(rows), 2)
    sections = {"Current state": handoff.state, "Last session": handoff.last, "Also": "\n".join(handoff.other)}
    for title, text in sections.items():
        if text and not picture.hand_written:
            show_heading(title)
            show_markdown(markdown.unescape(text), 2)
    if picture.newer:
        show_heading("Newer in the log")
        show_entries(picture.newer, indent=2)
    if picture.facts:
        show_heading("Keep in mind")
        _show_facts(sorted(picture.facts, key=lambda item: item.is_live)[:_FACTS_SHOWN], 2)
        if len(picture.facts) > _FACTS_SHOWN:
            show(inline(f"…and {len(picture.facts) - _FACTS_SHOWN:,} more: `handoff facts`", "dim"), 2)
    if not (picture.entries or picture.hand_written):
        show()
        show(inline('Nothing is recorded yet. After some work, run `handoff end "What you did"`.'))


def _show_facts(facts: "list[Checked]", indent: int = 0) -> None:
    rows = (
        (
            plain(item.fact.id, "dim"),
            plain(item.status, STATUS_STYLES.get(item.status, "dim")),
            inline(markdown.unescape(item.line)),
        )
        for item in facts
    )
    show(grid(rows, labels=2), indent)


def show_entries(records: list[Record], indent: int = 0) -> None:
    def title(record: Record) -> Text:
        kind = {"rebuilt": "reconstructed", "auto": "automatic"}.get(record.kind)
        about = " · ".join(filter(None, (record.agent, record.branch, kind)))
        return Text.assemble(inline(record.label), plain(about and f"  {about}", "dim"))

    rows = ((plain(day_and_time(r.date), "green"), plain(r.id, "dim"), title(r)) for r in records)
    show(grid(rows, labels=2, gap=2), indent)


def entry_heading(date: str | None, title: str, about: str) -> Table:
    beside = Text.assemble(inline(title, "bold"), plain(f"  {about}", "dim"))
    return grid([(plain(day_and_time(date), "green"), beside)], gap=2)


def show_results(results: "Results", log_name: str) -> None:
    if results.facts:
        _show_facts(results.facts)
    for index, hit in enumerate(results.entries):
        if index or results.facts:
            show()
        show(entry_heading(hit.date and hit.date[:10], hit.title, f"{hit.id} {log_name}:{hit.line}"))
        show(inline(hit.excerpt), 2)
