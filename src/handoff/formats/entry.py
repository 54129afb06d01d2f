"""One log entry: a heading, a hidden line, a byline and sections. Only this module knows what a section looks like."""

import re
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from handoff.formats import fact_line
from handoff.formats.fact_line import FactLine
from handoff.formats.item import HAND_WRITTEN
from handoff.formats.location import Location
from handoff.formats.metadata import DATA_MARK, Kind, Metadata, without_hidden
from handoff.formats.person import Person
from handoff.formats.summary import MAX_BYTES, Summary
from handoff.text import markdown
from handoff.text.dates import heading_time
from handoff.text.secrets import redact
from handoff.text.strings import clip

FORMAT = 1
# The title of an entry of facts does not repeat the fact, which someone may reword or delete.
FACTS_TITLE = "Facts"


class Section(StrEnum):
    """The sections that we write, in their order."""

    GOAL = "Goal"
    DONE = "Done"
    DECISIONS = "Decisions"
    DEAD_ENDS = "Dead ends"
    LEARNED = "Learned"
    STATE = "State"
    NEXT = "Next"
    CLOSED = "Closed"
    NOTES = "Notes"
    KEPT = "Kept from the handoff"
    CHANGES = "Changes"


Additions = dict[Section, list[str]]
# The sections that tell of a session, and what marks their lines where the heading is not shown.
LEADS: dict[str, str] = {Section.DONE: "", Section.DEAD_ENDS: "Dead end: ", Section.DECISIONS: "Decision: "}
PROSE = (Section.GOAL, Section.STATE, Section.NOTES, Section.KEPT)
_BYLINE_PART = r"(?:Agent|Author|Branch|Commit): |[*_]Written automatically"
_GENERATED_HEAD = rf"(?m)#+ .*\s*{DATA_MARK}.*(?:\s*^((?:{_BYLINE_PART}).*))?"
_REMARKS: dict[str, str] = {Kind.REBUILT: "Reconstructed from git", Kind.AUTO: "Written automatically from git"}


class Byline(NamedTuple):
    agent: str = ""
    author: str = ""
    branch: str = ""
    commit: str = ""

    def unescaped(self) -> "Byline":
        """Return a byline that was read from an entry, as it has to be given to write another."""
        return Byline(*map(markdown.unescape_inline, self))

    def person(self, author_key: str) -> Person:
        return Person(markdown.unescape_inline(self.author), author_key)


class SectionText(NamedTuple):
    name: str  # empty for the entry's head, which stands above the first section
    text: str  # with its heading

    @property
    def body(self) -> str:
        """The text below the heading, with ordinary spaces after its bullets."""
        return "\n".join(markdown.with_plain_markers(self.text.split("\n")[1:])).strip("\n")


class Entry(NamedTuple):
    """With only an id, an entry that is yet to be written."""

    id: str
    date: str | None = None
    title: str = ""
    byline: Byline = Byline()
    metadata: Metadata = Metadata({})
    source: str = ""
    location: Location = Location()

    @property
    def is_ours(self) -> bool:
        """False for a hand-written entry."""
        return bool(self.metadata.words)

    @property
    def kind(self) -> str:
        return self.metadata.kind or Kind.END

    @property
    def person(self) -> Person:
        return self.byline.person(self.metadata.author)

    @property
    def text(self) -> str:
        """What a reader sees."""
        visible = without_hidden(self.source).rstrip("\n")
        return markdown.unescape(visible) if self.is_ours else visible

    @property
    def label(self) -> str:
        """The title, with the first words where that says nothing."""
        if self.kind == Kind.FACTS:
            return f"{self.title}: {clip(_first_words(self.body(Section.LEARNED)), 60)}"
        return self.title or clip(_first_words(self.source.partition("\n")[2]), 100)

    @property
    def sections(self) -> list[SectionText]:
        """The head and the sections. Their texts join back into `source`."""
        lines = self.source.split("\n")
        # A heading in the first line is the entry's own.
        below = [found for found in markdown.sections(lines, deepest=4) if found.start > 0]
        head = lines[: below[0].start] if below else lines
        return [
            SectionText("", "\n".join(head)),
            *(SectionText(found.name.rstrip(": "), "\n".join(lines[found.start : found.end])) for found in below),
        ]

    def body(self, section: str) -> str:
        return "\n".join(found.body for found in self.sections if found.name == section)

    def items(self, section: str) -> list[str]:
        return markdown.bullets(self.body(section))

    @property
    def facts(self) -> list[FactLine]:
        facts = fact_line.parse_lines(self.body(Section.LEARNED))
        if not self.was_pending_by_hand:
            return facts
        rest = self.without(Section.LEARNED) if facts else self
        return facts + fact_line.parse_lines("\n".join(map(markdown.bullet, rest.as_summary().learned)))

    @property
    def was_pending_by_hand(self) -> bool:
        """Whether someone wrote it as a file in `worklog.d/`, which stands in for a summary."""
        return self.kind == HAND_WRITTEN

    def as_summary(self) -> Summary:
        """Read the text below the heading as `end` would."""
        from handoff.formats.freeform.summary_reader import parse_summary  # slow to load, and seldom needed

        return parse_summary(self.source.partition("-->")[2][:MAX_BYTES])

    def without(self, section: str) -> "Entry":
        return self._replace(source="\n".join(found.text for found in self.sections if found.name != section))

    def redacted(self) -> "Entry":
        """Return a copy that may be kept elsewhere: someone may have typed a credential into the log."""
        return self._replace(title=redact(self.title), source=redact(self.source))

    def written(
        self, moment: datetime, title: str, byline: Byline, metadata: Metadata, additions: Additions
    ) -> "Entry":
        """Return this entry with a new head, and with `additions` at the ends of its sections."""
        old_head, *sections = self.sections
        for name in Section:
            if additions.get(name):
                _add_to_section(sections, name, additions[name])
        head = _head(moment, title, byline, metadata, old_head.text)
        source = "\n\n".join([head, *(found.text.rstrip("\n") for found in sections)])
        return Entry(id=self.id, date=moment.isoformat(), title=title, byline=byline, metadata=metadata, source=source)


def _first_words(text: str) -> str:
    """Return the first line that says anything, without its Markdown."""
    for line in without_hidden(text[:2000]).split("\n"):
        if words := line.replace("**", "").strip("#-=*>| \t").strip():
            return words
    return ""


def _add_to_section(sections: list[SectionText], name: Section, texts: list[str]) -> None:
    """Append to a section. One that is missing is made, above those that we write after it."""
    separator = "\n\n" if name in PROSE else "\n"
    added = separator.join(texts)
    if name == Section.NOTES:
        # Formatters want a blank line between a bold label and its list, table or code.
        added = re.sub(r"(?m)^(\*\*.+\*\*)\n(?=[-|`]|\d\.)", "\\1\n\n", added)
    names = [section.name for section in sections]
    if name in names:
        place = names.index(name)
        sections[place] = SectionText(name, sections[place].text.rstrip() + separator + added)
        return
    order = list(Section)
    later = order[order.index(name) :]
    place = next((place for place, other in enumerate(names) if other in later), len(names))
    sections.insert(place, SectionText(name, f"### {name}\n\n{added}"))


def _head(moment: datetime, title: str, byline: Byline, metadata: Metadata, old_head: str) -> str:
    """Return the heading, hidden line and byline, with what someone has added to the old head by hand."""
    parts = _byline_parts(byline, metadata.kind)
    text_below = old_head
    if generated := re.match(_GENERATED_HEAD, old_head):
        old_parts = (generated[1] or "").split(" · ")
        parts += [part for part in old_parts if part and not re.match(_BYLINE_PART, part)]
        text_below = old_head[generated.end() :]
    paragraphs = [
        f"## {heading_time(moment)} — {markdown.escape_inline(title)}",
        metadata.comment(moment.second),
    ]
    if parts:
        paragraphs.append(" · ".join(parts))
    return "\n\n".join(paragraphs) + text_below.rstrip()


def _byline_parts(byline: Byline, kind: str) -> list[str]:
    parts = []
    if byline.agent:
        parts.append(f"Agent: {markdown.escape_inline(byline.agent)}")
    if byline.author:
        parts.append(f"Author: {markdown.escape_inline(byline.author.replace(' · ', ' '))}")
    if byline.branch:
        parts.append(f"Branch: {markdown.code(byline.branch)}")
    if byline.commit:
        parts.append(f"Commit: {markdown.code(byline.commit)}")
    if kind in _REMARKS:
        parts.append(f"_{_REMARKS[kind]}_")
    return parts


def commit_in_byline(source: str) -> str:
    """Return the commit at which one of our entries was last written, if it says."""
    found = re.search(r"Commit: `([0-9a-f]{7,64})`", source.partition("\n#")[0])
    return found[1] if found else ""


def parse_byline(source: str) -> Byline:
    """Read the byline from the visible text, so that a correction by hand counts."""
    fields: dict[str, str] = {}
    pattern = r"(?im)(?:^[-*> ]{0,4}| · )(agent|author|branch)\**:\** *(`+ .*? `+|[^\n]*?)(?= · |$)"
    for name, value in re.findall(pattern, source[:4000].partition("\n#")[0]):
        fields.setdefault(name.lower(), re.sub(r"^(`+) ?(.*?) ?\1$", r"\2", value.strip()))
    return Byline(**fields)
