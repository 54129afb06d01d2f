"""Where the entries stand in a log."""

from typing import NamedTuple

from handoff.formats.metadata import Metadata, parse_comment


class Span(NamedTuple):
    """Where an entry stands in the log, and what its head says."""

    start: int
    end: int
    id: str
    title: str
    date: str | None
    hidden: str = ""  # the words of its hidden line; empty for a hand-written entry

    @property
    def metadata(self) -> Metadata:
        return Metadata(parse_comment(self.hidden))

    def moved(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset, self.id, self.title, self.date, self.hidden)


class Outline(NamedTuple):
    """The entries of a hand-written log, in the file's order."""

    spans: list[Span]
    newest_first: bool
    top: int  # where a new entry goes
