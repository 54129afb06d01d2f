"""The lines under Learned: a fact stated, confirmed or forgotten.

The words and the cited places are read from the visible text, so editing the line edits the fact.
"""

import re
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.entry import LEARNED, hidden_comment, parse_marks
from handoff.documents.text import clip, make_id, one_line, sameness_key

KINDS = ("convention", "preference", "context", "solution")
DEFAULT_KIND = "context"
STATED, CONFIRMED, FORGOT = "fact", "confirm", "forget"

_REASON = " — Why: "
_PLACES = re.compile(r" \((`[^`]+`(?:, `[^`]+`){0,50})\)$")
_SECTION = re.compile(rf"\n#{{3,4}} {LEARNED}:?[ \t]*(?=\n)(.*?)(?=\n#{{1,4}} |\Z)", re.DOTALL)


class Cited(NamedTuple):
    path: str
    start: int
    end: int
    anchor: str = ""  # how to know the code again; see `facts.anchors`

    @property
    def label(self) -> str:
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end != self.start else "")


class FactLine(NamedTuple):
    action: str
    id: str
    text: str
    citations: tuple[Cited, ...] = ()
    kind: str = ""
    reason: str = ""
    pinned: bool = False
    explicit: bool = False
    replaces: str = ""


def parse_place(label: str) -> Cited:
    """`src/a.py:8-14` as a path and lines. With no lines, both are 0."""
    found = re.fullmatch(r"(.+?)(?::|#)L?(\d{1,9})(?:[-–]L?(\d{1,9}))?", label)
    return Cited(found[1], int(found[2]), int(found[3] or found[2])) if found else Cited(label, 0, 0)


def places_suffix(citations: tuple[Cited, ...]) -> str:
    return f" ({', '.join(f'`{cited.label}`' for cited in citations)})" if citations else ""


def render_line(line: FactLine) -> str:
    lead = {STATED: "", CONFIRMED: "Confirmed: ", FORGOT: "Forgotten: "}[line.action]
    visible = lead + (line.text if line.action == STATED else clip(line.text, 120))
    if line.reason:
        visible += _REASON + line.reason.replace(_REASON, " — why: ")
    flags = {"pin": line.pinned, "explicit": line.explicit, "why": line.reason}
    marks = {
        line.action: line.id,
        "kind": line.kind,
        "is": ",".join(name for name, is_set in flags.items() if is_set),
        "replaces": line.replaces,
        "at": ",".join(cited.anchor for cited in line.citations),
    }
    return f"- {markdown.escape(visible + places_suffix(line.citations))} {hidden_comment(marks)}"


def parse_lines(entry_source: str) -> list[FactLine]:
    lines = entry_source.split("\n")
    if "```" in entry_source:
        fenced = markdown.fenced_lines(lines)
        entry_source = "\n".join(line for number, line in enumerate(lines) if number not in fenced)
    items = [item for body in _SECTION.findall(entry_source) for item in re.split(r"\n[-*+] ", body)[1:]]
    return [line for item in items if (line := _parse_line(item.partition("\n\n")[0])).text]


def _parse_line(item: str) -> FactLine:
    visible, opener, hidden = one_line(item).rpartition(" <!-- handoff ")
    if not opener:
        return written_by_hand(item)
    hidden, _, added = hidden.partition("-->")
    marks = parse_marks(hidden)
    action = next((name for name in (CONFIRMED, FORGOT) if name in marks), STATED)
    flags = marks.get("is", "").split(",")
    text, reason = markdown.unescape(visible), ""
    citations: tuple[Cited, ...] = ()
    if "at" in marks and (places := _PLACES.search(text, max(len(text) - 8000, 0))):
        text = text[: places.start()]
        labels = re.findall("`([^`]+)`", places[1])
        pairs = zip(labels, marks["at"].split(","), strict=False)
        citations = tuple(parse_place(label)._replace(anchor=anchor) for label, anchor in pairs)
    if "why" in flags and _REASON in text:
        text, _, reason = text.rpartition(_REASON)
    kind = marks.get("kind", "")
    return FactLine(
        action,
        marks.get(action) or written_by_hand(text).id,
        text + added,
        citations,
        kind if kind in KINDS else "",
        reason,
        "pin" in flags,
        "explicit" in flags,
        marks.get("replaces", ""),
    )


def written_by_hand(text: str) -> FactLine:
    """A bullet with no hidden data is a fact too. Its id comes from its words."""
    text = one_line(text)
    return FactLine(STATED, make_id(sameness_key(text).encode()), text)
