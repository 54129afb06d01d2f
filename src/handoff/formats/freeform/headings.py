"""The headings of a hand-written log, found by a line scanner that survives unclosed fences."""

import re
from functools import lru_cache
from typing import NamedTuple

from handoff.formats.freeform.titles import leads_with_date
from handoff.text import markdown
from handoff.text.dates import WrittenDate, find_date
from handoff.text.strings import clean

_MARK = (
    rb"\n {0,3}(?:(?P<hashes>#{1,6})"
    rb"(?:[ \t]|\xc2\xa0|\xe3\x80\x80|\xe2\x80[\x80-\x8b\xaf]|(?=\d{4}[-./\d])|(?<=##)(?=[^\s#]))"
    rb"|(?P<fence>`{3,}|~{3,})|(?P<comment><!--))(?P<rest>[^\n]*)"
)
# A fence is judged by this many marks ahead, which keeps the scan linear.
_LOOK_AHEAD = 400


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str
    written: WrittenDate | None


class Start(NamedTuple):
    """Where an entry begins."""

    offset: int
    limit: int  # the entry ends here at the latest
    title: str
    written: WrittenDate | None
    counter: int | None = None
    above: int | None = None  # where a newer entry goes, if not at `offset`


class Skeleton(NamedTuple):
    body_start: int  # after the front matter
    headings: list[Heading]
    quoted: list[tuple[int, int]]  # fences and comments


@lru_cache(maxsize=512)
def read_line(raw: bytes) -> tuple[str, WrittenDate | None]:
    text = clean(raw[:2000].decode(errors="ignore")).strip()
    if "<" in text:
        text = re.sub(r"</?(?:a|b|i|p|br|li|h\d|em|strong|span|summary|details|time)\b[^<>]*>", "", text).strip()
    if text.endswith((" #", "##")):
        text = text.rstrip("#").rstrip()
    return text, find_date(text)


def skeleton_of(data: bytes) -> Skeleton:
    # In Latin-1, an offset in the text is the same offset in the bytes.
    top = data[:65536].decode("latin-1")
    _, body = markdown.split_front_matter(top)
    body_start = len(top) - len(body)
    # The newline put in front makes a match's start the offset of its line in `data`.
    marks = list(re.compile(_MARK).finditer(b"\n" + data, body_start))
    headings: list[Heading] = []
    quoted: list[tuple[int, int]] = []
    skip_until = 0
    for index, mark in enumerate(marks):
        start = mark.start()
        if start < skip_until:
            continue
        if mark["hashes"]:
            text, written = read_line(mark["rest"])
            headings.append(Heading(start, mark.end(), len(mark["hashes"]), text=text, written=written))
        elif mark["fence"] and b"`" not in mark["rest"]:
            skip_until = _fence_end(data, marks, index)
            quoted.append((start, skip_until))
        elif mark["comment"]:
            # A comment that is not closed before the next one opens is not one.
            next_opening = data.find(b"<!--", mark.end("comment"))
            if (end := data.find(b"-->", start, next_opening if next_opening > 0 else None)) >= 0:
                skip_until = end
                quoted.append((start, end))
    return Skeleton(body_start, headings, quoted)


def _fence_end(data: bytes, marks: list[re.Match[bytes]], index: int) -> int:
    """Return where a fence stops hiding headings: its closing line, or the entry that shows it was left open."""
    fence = marks[index]["fence"]
    is_example = marks[index]["rest"].strip().lower() in (b"md", b"markdown")
    first_entry = None
    stop = index + _LOOK_AHEAD
    for mark in marks[index + 1 : stop]:
        if mark["fence"] and mark["fence"].startswith(fence):
            if not mark["rest"].strip():
                return mark.end()
            if not is_example:
                return first_entry or mark.start()
        elif mark["hashes"] and _opens_an_entry(mark["rest"]):
            first_entry = first_entry or mark.start()
            if not is_example and _follows_a_rule(data, mark.start()):
                return mark.start()
    if first_entry:
        return first_entry
    return marks[stop].start() if stop < len(marks) else len(data)


def _follows_a_rule(data: bytes, offset: int) -> bool:
    return data[max(offset - 16, 0) : offset].rstrip().endswith(b"\n---")


def _opens_an_entry(raw: bytes) -> bool:
    text, written = read_line(raw)
    return written is not None and written.year > 0 and leads_with_date(text, written)
