"""Search hits under their entries: grouped, as whole entries, or as JSON."""

from itertools import groupby

from handoff.cli import output, views
from handoff.documents.entry import Record
from handoff.documents.text import clean
from handoff.search.grep import Row, Search


def print_by_entry(search: Search, before: int, after: int, whole: bool, as_json: bool) -> None:
    rows = search.lines.rows(search.hits, before, after)
    groups = [
        (entry and search.log.read(entry), list(group))
        for entry, group in groupby(rows, key=lambda row: search.log.entry_at_line(row.number))
    ]
    groups = [(record, group) for record, group in groups if any(row.is_match for row in group)]
    if as_json and whole:
        output.say_json([views.entry_json(record) for record, _ in groups if record])
    elif as_json:
        output.say_json([_hit_json(record, row) for record, group in groups for row in group])
    else:
        for index, (record, group) in enumerate(groups):
            if index:
                output.say("")
            (_show if output.is_terminal() else _say)(search, record, group, whole)


def _hit_json(record: Record | None, row: Row) -> views.Json:
    entry = {name: record and getattr(record, name) for name in ("id", "date", "title")}
    return {"line": row.number, "text": clean(row.text), "match": row.is_match} | entry


def _say(search: Search, record: Record | None, rows: list[Row], whole: bool) -> None:
    if record and whole:
        output.say(record.text)
        return
    output.say(f"{views.day_and_time(record.date)}  {record.title}  [{record.id}]" if record else "(outside any entry)")
    for index, row in enumerate(rows):
        if index and row.after_gap and any(not other.is_match for other in rows):
            output.say("--")
        output.say(f"{row.number}{':' if row.is_match else '-'}{row.text}")


def _show(search: Search, record: Record | None, rows: list[Row], whole: bool) -> None:
    from rich.text import Text

    from handoff.cli.screens import entry_heading
    from handoff.cli.terminal import grid, plain, show

    def highlighted(line: str, is_match: bool) -> Text:
        text = plain(clean(line), "" if is_match else "dim")
        for found in (found for pattern in search.patterns for found in pattern.finditer(text.plain)):
            text.stylize("bold red", *found.span())
        return text

    if record and whole:
        show(highlighted(record.text, True))
        return
    show(entry_heading(record.date, record.title, record.id) if record else plain("(outside any entry)", "dim"))
    width = len(str(search.hits[-1])) + 2
    show(grid((plain(str(row.number).rjust(width), "dim"), highlighted(row.text, row.is_match)) for row in rows))
