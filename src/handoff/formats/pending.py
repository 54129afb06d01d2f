"""A pending file: one entry in `worklog.d/`, which also says what it does to the handoff.

Tasks, State and Goal are read from the entry's visible sections, so a correction in a review counts.
Hidden words that start with `w.` hold the rest, and are left out when the entry goes into the log.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats.conflicts import conflict_line
from handoff.formats.entry import FORMAT, Entry
from handoff.formats.freeform.topics import topic_of
from handoff.formats.item import HAND_WRITTEN
from handoff.formats.metadata import DATA_MARK, ID_MARK, hidden_comment
from handoff.formats.worklog import Worklog
from handoff.text import markdown
from handoff.text.dates import instant, timestamp_of
from handoff.text.ids import make_id

_WORD = r" w\.\w+=\S*"
_FACT_COMMENT = rf" {DATA_MARK}(?:fact|confirm|forget)=[^<>]*-->"
# A file that opens with one of these headings has no title.
_SECTION_TOPICS = ("learned", "dead_ends", "decisions", "state", "next", "added", "closed")
_DATE = r"(20\d\d)[-./](\d\d)[-./](\d\d)(?:[ T](\d\d:\d\d)(?::\d\d)?(?: ?([+-]\d\d:\d\d))?)?"


class Effect(NamedTuple):
    """What a pending entry does to the handoff, beyond what its sections say. Each field is a list of words."""

    order: Sequence[str] = ()  # its time, or later if its session had seen a later one
    last: Sequence[str] = ()  # the entries that Last session tells of, or "-" to leave that; none for no `end`
    state: Sequence[str] = ()  # "1" if its State section is a new State
    goal: Sequence[str] = ()  # the same for its Goal
    replaces: Sequence[str] = ()  # the hashes of the States and the Goal that its session saw and replaced
    reopens: Sequence[str] = ()  # the hashes of the tasks that it adds although it saw them closed
    reopened: Sequence[str] = ()  # the reopenings that it saw, of the tasks that it closes
    rewords: Sequence[str] = ()  # an old hash and a new one, joined
    first: Sequence[str] = ()  # the hashes of the tasks that go to the top
    took: Sequence[str] = ()  # the hashes of hand-written texts that it moves from handoff to log


class Pending(NamedTuple):
    name: str  # of its file, from the repository's root
    entry: Entry  # as the log will hold it
    effect: Effect
    text: str  # the entry, and whatever someone has added below it
    lines_added: int = 0  # at the top of a hand-written file, to make an entry of it

    @property
    def order(self) -> int:
        return _number(self.effect.order) or int(timestamp_of(self.entry.date))

    @property
    def is_by_hand(self) -> bool:
        """Whether someone wrote the file without the tool, if only by imitating its neighbours."""
        return not self.effect.order


def _number(words: Sequence[str]) -> int:
    return int(words[0]) if words and re.fullmatch("[0-9]{1,12}", words[0]) else 0


def render_pending(entry: Entry, effect: Effect) -> str:
    words = "".join(f" w.{key}={','.join(values)}" for key, values in effect._asdict().items() if values)
    return re.sub(rf"(?m)^({ID_MARK}.*) -->", lambda found: f"{found[1]}{words} -->", entry.source, count=1) + "\n"


def parse_pending(name: str, data: bytes) -> Pending:
    """Read a pending file, or raise with the reason."""
    text = data.decode().replace("\r\n", "\n")
    if line := conflict_line(data):
        raise HandoffError(f"{name} has conflict markers at line {line}", "take them out")
    if not text.strip():
        raise HandoffError(f"{name} is empty", "write an entry in it, or delete it")
    hidden = re.search(rf"(?m)^{ID_MARK}.*", text)
    if hidden is None:
        return _written_by_hand(name, text, id_by_content(name, text))
    words = dict(re.findall(r" w\.(\w+)=(\S+)", hidden[0]))
    text = (text[: hidden.start()] + re.sub(_WORD, "", hidden[0]) + text[hidden.end() :]).rstrip()
    blank = len(text) - len(text.lstrip("\n"))
    log = Worklog(text[blank:].encode())
    ours = [span for span in log.spans if span.hidden]
    if len(ours) != 1 or ours[0].start != 0:
        raise HandoffError(f"{name} is not one entry", "start it with its heading, and put other text below that")
    entry = log.read(ours[0])
    if entry.metadata.format > FORMAT:
        raise HandoffError(f"{name} has format {entry.metadata.format}", "upgrade handoff")
    if "order" not in words and not entry.metadata.author:
        return _without_comment(name, text, entry.id)  # someone has made the comment up
    effect = Effect(**{key: words[key].split(",") for key in Effect._fields if key in words})
    return Pending(name, entry, effect, text=text[blank:], lines_added=-blank)


def as_own_entry(copy: Pending, original: str) -> Pending:
    """Read a reworded copy of an entry as written by hand. A changed line is no longer the fact that it was."""
    unchanged = set(original.split("\n"))
    lines = [line if line in unchanged else re.sub(_FACT_COMMENT, "", line) for line in copy.text.split("\n")]
    own = _without_comment(copy.name, "\n".join(lines), id_by_content(copy.name, copy.text))
    return own._replace(lines_added=own.lines_added + copy.lines_added)


def id_by_content(name: str, text: str) -> str:
    return make_id(" ".join([_stem(name), *re.findall(r"[^\W_]+", text)]).encode())


def _stem(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".md")


def _without_comment(name: str, text: str, entry_id: str) -> Pending:
    plain = re.sub(rf"\n+{ID_MARK}.*", "", text, count=1)
    item = _written_by_hand(name, plain, entry_id)
    return item._replace(lines_added=item.lines_added + plain.count("\n") - text.count("\n"))


def _written_by_hand(name: str, text: str, entry_id: str) -> Pending:
    """Give a plain text our heading and an id, so that it is one entry wherever in the log it comes to stand."""
    blank = len(text) - len(text.lstrip("\n"))
    lines = text[blank:].rstrip().split("\n")
    has_heading = bool(re.match(r"#+\s", lines[0])) and topic_of(lines[0], exact=True) not in _SECTION_TOPICS
    stem = _stem(name)
    title = lines[0].lstrip("#").strip() if has_heading else stem
    date = _date_in(title, stem)
    title = re.sub(rf"^\[?{_DATE}\]?[\s:—–-]*", "", title) if date else title
    words = {"id": entry_id, "kind": HAND_WRITTEN}
    head = ["## " + " — ".join(filter(None, (date, title))), "", hidden_comment(words)]
    if not has_heading:
        head.append("")
    source = "\n".join(head + _demoted(lines[has_heading:]))
    log = Worklog(source.encode())
    return Pending(name, log.read(log.spans[0]), Effect(), text=source, lines_added=len(head) - has_heading - blank)


def _date_in(title: str, stem: str) -> str:
    """Return the date in a title or else in a file's name, as our headings have it."""
    found = re.search(_DATE, title) or re.search(_DATE, stem)
    if not found:
        return ""
    year, month, day, clock, zone = found.groups()
    date = f"{year}-{month}-{day}"
    return " ".join(filter(None, (date, clock, zone))) if instant(date) else ""


def _demoted(lines: list[str]) -> list[str]:
    """Return lines whose headings start no other entry. They all move down together, so subheadings stay such."""
    fenced = markdown.fenced_lines(lines)
    marks = {number: re.match(r"#{1,6}(?=\s)", line) for number, line in enumerate(lines) if number not in fenced}
    levels = {number: mark.end() for number, mark in marks.items() if mark}
    shift = 3 - min([3, *levels.values()])
    demoted = list(lines)
    for number, level in levels.items():
        text = lines[number][level:]
        # Down to the fourth level, a heading that opens with a date would start an entry.
        highest = 5 if re.match(r" \[?\d{4}[-./]\d", text) else 3
        demoted[number] = "#" * min(max(level + shift, highest), 6) + text
    return demoted
