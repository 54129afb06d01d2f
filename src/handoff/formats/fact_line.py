"""The lines under Learned: a fact stated, confirmed or forgotten.

The words and the cited places are read from the visible text, so editing the line edits the fact.
The hidden comment has the id under `fact`, `confirm` or `forget`; `kind`; the flags `pin`, `explicit` and `why` under
`is`; the id that it `replaces`; and each citation's anchor under `at`. A bullet with no comment is an uncited fact.
"""

import re
from typing import NamedTuple

from handoff.formats.metadata import DATA_MARK, hidden_comment, parse_comment
from handoff.text import markdown
from handoff.text.ids import make_id, sameness_key
from handoff.text.strings import clip, one_line

KINDS = ("convention", "preference", "context", "solution")
DEFAULT_KIND = "context"
STATED, CONFIRMED, FORGOT = "fact", "confirm", "forget"

_LEADS = {STATED: "", CONFIRMED: "Confirmed: ", FORGOT: "Forgotten: "}
_REASON = " — Why: "
_PLACES = re.compile(r" \((`[^`]+`(?:, `[^`]+`){0,50})\)$")
_LONGEST_PLACES = 8000  # characters; to look no further back keeps the search linear
_REPEATED_BYTES = 120  # of a fact's text, in a line that confirms or forgets it


class Cited(NamedTuple):
    path: str
    start: int
    end: int
    anchor: str = ""  # how to know the code again; see `facts.anchors`

    @property
    def label(self) -> str:
        if self.end == self.start:
            return f"{self.path}:{self.start}"
        return f"{self.path}:{self.start}-{self.end}"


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
    """Return `src/a.py:8-14` as a path and lines. With no lines, both are 0."""
    found = re.fullmatch(r"(.+?)(?::|#)L?(\d{1,9})(?:[-–]L?(\d{1,9}))?", label)
    if not found:
        return Cited(label, 0, 0)
    return Cited(found[1], int(found[2]), int(found[3] or found[2]))


def places_suffix(citations: tuple[Cited, ...]) -> str:
    if not citations:
        return ""
    labels = ", ".join(f"`{cited.label}`" for cited in citations)
    return f" ({labels})"


def without_places(text: str) -> str:
    words, labels = _split_places(text)
    if labels and re.search(r":\d+(?:-\d+)?$", labels[-1]):
        return words
    return text


def _split_places(text: str) -> tuple[str, list[str]]:
    """Return a text without the code spans that end it in brackets, and what those say."""
    found = _PLACES.search(text, max(len(text) - _LONGEST_PLACES, 0))
    if not found:
        return text, []
    return text[: found.start()], re.findall("`([^`]+)`", found[1])


def visible_text(line: FactLine) -> str:
    reason = _REASON + line.reason if line.reason else ""
    return _LEADS[line.action] + line.text + reason + places_suffix(line.citations)


def is_about_earlier_line(visible: str) -> bool:
    """Return whether a line confirms or forgets a fact, and does not state one."""
    return visible.startswith((_LEADS[CONFIRMED], _LEADS[FORGOT]))


def render_line(line: FactLine) -> str:
    shown = line._replace(
        text=line.text if line.action == STATED else clip(line.text, _REPEATED_BYTES),
        reason=line.reason.replace(_REASON, " — why: "),
    )
    flags = {"pin": line.pinned, "explicit": line.explicit, "why": bool(line.reason)}
    metadata = {
        line.action: line.id,
        "kind": line.kind,
        "is": ",".join(name for name, is_set in flags.items() if is_set),
        "replaces": line.replaces,
        "at": ",".join(cited.anchor for cited in line.citations),
    }
    return f"- {markdown.escape(visible_text(shown))} {hidden_comment(metadata)}"


def parse_lines(body: str) -> list[FactLine]:
    """Return the lines of a Learned section: of each list item its first paragraph, without code blocks."""
    lines = body.split("\n")
    fenced = markdown.fenced_lines(lines)
    items: list[markdown.Block] = []
    for block in markdown.list_items([line for number, line in enumerate(lines) if number not in fenced]):
        if items and _continues(items[-1], block):
            items[-1].lines.extend(block.lines)
        elif block.marker:
            items.append(block)
    facts = (parse_line(item.text.partition("\n\n")[0]) for item in items)
    return [fact for fact in facts if fact.text]


def _continues(item: markdown.Block, block: markdown.Block) -> bool:
    """Return whether a block is more of the fact above it: its wrapped text, or the steps that it leads in to."""
    if block.marker.startswith("  "):
        return True
    last_line = item.lines[-1].strip()
    if not last_line:
        return False
    if block.is_numbered:
        return not item.is_numbered and not last_line.endswith("-->")
    return not block.marker


def parse_line(item: str) -> FactLine:
    """Return the fact in one bullet's text."""
    visible, opener, hidden = one_line(item).rpartition(f" {DATA_MARK}")
    if not opener:
        return written_by_hand(item)
    hidden, _, added_by_hand = hidden.partition("-->")
    metadata = parse_comment(hidden)
    action = next((name for name in (CONFIRMED, FORGOT) if name in metadata), STATED)
    flags = metadata.get("is", "").split(",")
    text = markdown.unescape(visible)
    citations: tuple[Cited, ...] = ()
    if "at" in metadata:
        text, labels = _split_places(text)
        pairs = zip(labels, metadata["at"].split(","), strict=False)
        citations = tuple(parse_place(label)._replace(anchor=anchor) for label, anchor in pairs)
    reason = ""
    if "why" in flags and _REASON in text:
        text, _, reason = text.rpartition(_REASON)
    kind = metadata.get("kind", "")
    return FactLine(
        action=action,
        id=metadata.get(action) or written_by_hand(text).id,
        text=text.removeprefix(_LEADS[action]) + added_by_hand,
        citations=citations,
        kind=kind if kind in KINDS else "",
        reason=reason,
        pinned="pin" in flags,
        explicit="explicit" in flags,
        replaces=metadata.get("replaces", ""),
    )


def written_by_hand(text: str) -> FactLine:
    """Return the fact of a bullet that has no hidden data. Its id comes from its words."""
    text = one_line(text)
    return FactLine(STATED, make_id(sameness_key(text).encode()), text)
