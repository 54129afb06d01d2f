"""Line scanners for front matter, sections and list items, and the escapes that keep users' text from being any.

The scanners serve our own formats, and are quick enough for a hook. Free-form text gets a real parser.

`escape` puts a backslash before anything that could open a heading, a fence, an HTML block, a
conflict or one of our hidden comments. `unescape` is its inverse.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

# Pasted text often has no-break, wide or zero-width spaces, where Markdown only knows the ordinary one.
_ODD_SPACE = r"[\xa0\u1680\u2000-\u200b\u202f\u205f\u3000]"
_HEADING = re.compile(r"(#{1,6})[\s\u200b](.*)")
_LOOSE_HEADING = r" {0,3}(#{1,6}(?=[\s\u200b])|##+(?=[^\W\d]))(.*)"
_MARKER = re.compile(r" *(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)")
_MARKER_AND_BOX = r" *(?:(?:[-*+]|\d{1,9}[.)]) +(?:\[[ xX]\] )?|\[[ xX]\] )"
_FENCE = re.compile(r"( *(?:[-*+] (?:\[[ x]\] )?)?)(`{3,}(?=[^`]*$)|~{3,})")
_STRUCTURE = (
    r"^([ \t>]*(?:(?:[-*+]|\d{1,9}[.)]|\[[ x]\])[ \t][ \t>]*){0,12})(\\*)"
    r"(?=#{1,6}(?:\s|$)|```|~~~|<[!?]|</?[A-Za-z][\w-]*(?:[\s>]|$)|<{7}|-+\s*$|=+\s*$)"
)
_YAML_KEY = r"[\w-]+:"
_YAML_COMMENT = r"#[^#]"
_YAML_LINE = rf"{_YAML_KEY}|{_YAML_COMMENT}|[ \t]|- |\r?$"
_CONFLICT = r"^()(\\*)(?=<{7})"
_OUR_COMMENT = r"(<!-- )(\\*)(?=handoff)"
# Each unclosed fence costs a scan to the end of the text, so only this many are tried.
_MOST_UNCLOSED = 50
_MOST_FRONT_MATTER_LINES = 200


class FrontMatter(NamedTuple):
    """The lines between the rules are `lines[start:end]`. All numbers are 0 where there is no front matter."""

    start: int = 0
    end: int = 0
    body_start: int = 0


class SectionLines(NamedTuple):
    """A heading and the text below it, which are `lines[start:end]`."""

    name: str
    level: int  # 0 for the text above the first heading
    start: int
    end: int


class Block(NamedTuple):
    """A list item with all that is nested in it, or a paragraph outside any."""

    marker: str  # such as "- " or "12. "; empty for a paragraph
    lines: list[str]  # as written, with the blank lines that follow
    start: int  # the number of its first line

    @property
    def is_numbered(self) -> bool:
        return self.marker.strip()[:1].isdigit()

    @property
    def source(self) -> str:
        return "\n".join(self.lines)

    @property
    def text(self) -> str:
        """What it says, without the marker and the indentation that goes with that."""
        first, *rest = self.lines
        width = len(self.marker)
        dedented = (line[:width].lstrip(" ") + line[width:] for line in rest)
        return "\n".join([first[width:], *dedented]).rstrip("\n")


def front_matter(lines: list[str], title: str = "") -> FrontMatter:
    """Find the lines between two rules at the top.

    If the second rule is missing, they end at a `##` heading or at the document's `title`.
    A `#` line that is not the title is a YAML comment.
    """
    first = next((number for number, line in enumerate(lines) if line.strip()), None)
    if first is None or lines[first].rstrip() != "---":
        return FrontMatter()
    headings = ("## ", f"# {title}") if title else ("## ",)
    for number in range(first + 1, min(len(lines), first + _MOST_FRONT_MATTER_LINES)):
        if lines[number].rstrip() == "---":
            return FrontMatter(first + 1, number, body_start=number + 1)
        if lines[number].startswith(headings):
            return FrontMatter(first + 1, number, body_start=number)
    return FrontMatter()


def split_front_matter(text: str) -> tuple[list[str], str]:
    """Return the lines of the front matter and the text below it, for a text in which rules may mean anything.

    Front matter opens the text, is closed, starts with a key, and has only YAML's kinds of line.
    If another rule is followed by the same key, it is the first of a series of blocks instead.
    """
    if not text.startswith("---"):
        return [], text
    lines = text.split("\n")
    start, end, body_start = front_matter(lines)
    inside = lines[start:end]
    key = re.match(_YAML_KEY, next((line for line in inside if not re.match(_YAML_COMMENT, line)), ""))
    if not key or body_start == end or not all(re.match(_YAML_LINE, line) for line in inside):
        return [], text
    if re.search(rf"(?m)^---+\s*^{re.escape(key[0])}", "\n".join(lines[end:])):
        return [], text
    return inside, "\n".join(lines[body_start:])


def lines_of_front_matter(text: str) -> int:
    """Return how many lines `split_front_matter` takes off a text, the two rules included."""
    inside, _ = split_front_matter(text)
    return len(inside) + 2 if inside else 0


def sections(lines: list[str], deepest: int) -> list[SectionLines]:
    """Cut at the headings down to level `deepest`. The text above the first one comes first, even if it is empty."""
    quoted = quoted_lines(lines)
    headings = [("", 0, 0)]
    for number, line in enumerate(lines):
        found = _HEADING.match(line)
        if found and len(found[1]) <= deepest and number not in quoted:
            name = _with_single_spaces(found[2])
            headings.append((re.sub(r" #+$", "", name), len(found[1]), number))
    ends = [start for _, _, start in headings[1:]] + [len(lines)]
    return [SectionLines(name, level, start, end) for (name, level, start), end in zip(headings, ends, strict=True)]


def list_items(lines: list[str]) -> list[Block]:
    """Cut into the items of a list and the paragraphs around them. Code stays with what stands above it.

    Unlike in CommonMark, an unindented line right below an item is a paragraph: someone has appended it.
    """
    plain = with_plain_markers(lines)
    markers: dict[int, str] = {}  # by the number of each block's first line
    marker = ""  # of the block that is being read
    continuing = _continuing_lines(plain)
    for number, line in enumerate(plain):
        if not line.strip() or (markers and number in continuing) or _is_nested(line, marker):
            continue
        continues_paragraph = markers and not marker and plain[number - 1].strip()
        if starts_with_item(line) or not continues_paragraph:
            marker = marker_of(line)
            markers[number] = marker
    return [Block(markers[start], lines[start:end], start) for start, end in pairwise([*markers, len(lines)])]


def _is_nested(line: str, marker: str) -> bool:
    """Return whether a line is indented under the item with this marker. One column too few will do."""
    line = line.expandtabs(4)
    return bool(marker) and len(line) - len(line.lstrip()) >= max(len(marker) - 1, 2)


def _continuing_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines that start no block: code, and a comment after its first line."""
    numbers: set[int] = set()
    for fence in _fences(lines):
        opens_an_item = _MARKER.match(lines[fence.start])
        numbers.update(fence[1:] if opens_an_item else fence)
    for comment in _comments(lines, numbers):
        numbers.update(comment[1:])
    return numbers


def bullets(text: str) -> list[str]:
    """Return the items of a list that `bullet` wrote. A paragraph counts as an item, and a number stays in the text."""
    return [(item.source if item.is_numbered else item.text).strip() for item in list_items(text.split("\n"))]


def bullet(text: str, marker: str = "- ") -> str:
    first, *rest = text.split("\n")
    return "\n".join([marker + first, *(f"  {line}" if line.strip() else "" for line in rest)])


def marker_of(text: str) -> str:
    """Return the bullet or number that opens a text, with the spaces around it, or "" if it is no list item."""
    found = _MARKER.match(_with_plain_marker(text.partition("\n")[0]))
    return found[0] if found else ""


def starts_with_item(text: str) -> bool:
    """Return whether the first line that is not empty opens a list item."""
    return bool(marker_of(text.lstrip("\n")))


def with_plain_markers(lines: list[str]) -> list[str]:
    """Return the lines with ordinary spaces around their bullets, numbers and boxes. Code stays as it is."""
    plain = [_with_plain_marker(line) for line in lines]
    if plain != lines:
        for number in fenced_lines(lines):
            plain[number] = lines[number]
    return plain


def _with_plain_marker(line: str) -> str:
    if line.isascii():
        return line
    found = re.match(_MARKER_AND_BOX, re.sub(_ODD_SPACE, " ", line))
    return found[0] + line[found.end() :] if found else line


def with_plain_headings(lines: list[str]) -> list[str]:
    """Return the lines with their headings unindented, and with one ordinary space after the hashes and each word."""
    fenced = fenced_lines(lines)
    plain = list(lines)
    for number, line in enumerate(lines):
        if number not in fenced and (found := re.match(_LOOSE_HEADING, line)):
            plain[number] = _with_single_spaces(f"{found[1]} {found[2]}")
    return plain


def _with_single_spaces(text: str) -> str:
    return " ".join(text.replace("\u200b", " ").split())


def is_fence(line: str) -> bool:
    return _FENCE.match(line) is not None


def fenced_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in well-closed code fences, the fence lines included."""
    return {number for fence in _fences(lines) for number in fence}


def comment_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in well-closed comments that start a line."""
    return {number for comment in _comments(lines, fenced_lines(lines)) for number in comment}


def quoted_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in code or in comments, where nothing is a heading."""
    fenced = fenced_lines(lines)
    return fenced.union(*_comments(lines, fenced))


def _fences(lines: list[str]) -> list[range]:
    fences: list[range] = []
    unclosed = 0
    for number, line in enumerate(lines):
        opener = _FENCE.match(line)
        if not opener or (fences and number in fences[-1]):
            continue
        last = _closing_line(lines, number, len(opener[1]), opener[2])
        if last is not None:
            fences.append(range(number, last + 1))
            continue
        unclosed += 1
        if unclosed == _MOST_UNCLOSED:
            break
    return fences


def _comments(lines: list[str], fenced: set[int]) -> list[range]:
    comments = []
    opened = None
    for number, line in enumerate(lines):
        if line.startswith("<!--") and number not in fenced:
            opened = number
        if opened is not None and "-->" in line:
            comments.append(range(opened, number + 1))
            opened = None
    return comments


def _closing_line(lines: list[str], opening: int, indent: int, fence: str) -> int | None:
    for number in range(opening + 1, len(lines)):
        line = lines[number]
        content = line.strip(" \t\r")
        depth = len(line) - len(line.lstrip(" "))
        if content and depth < indent:
            return None
        if content.startswith(fence) and not content.strip(fence[0]) and depth <= indent + 3:
            return number if depth == indent and line[depth] == fence[0] else None
    return None


def _rewrite(text: str, backslashes: Callable[[str], str]) -> str:
    def replace(found: re.Match[str]) -> str:
        return found[1] + backslashes(found[2])

    lines = text.split("\n")
    fenced = fenced_lines(lines)
    for number, line in enumerate(lines):
        lines[number] = re.sub(_CONFLICT if number in fenced else _STRUCTURE, replace, line)
    return re.sub(_OUR_COMMENT, replace, "\n".join(lines))


def escape(text: str) -> str:
    if text[:1].isalpha() and "\n" not in text and "<!-- " not in text:
        return text
    return _rewrite(text, lambda run: run + "\\")


def unescape(text: str) -> str:
    return _rewrite(text, lambda run: run[1:]) if "\\" in text else text


def escape_inline(text: str) -> str:
    """Escape one line that will not stand at the start of a line."""
    return re.sub(_OUR_COMMENT, r"\1\2\\", text)


def unescape_inline(text: str) -> str:
    return re.sub(_OUR_COMMENT, lambda found: found[1] + found[2][1:], text)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def code(text: str) -> str:
    if "`" not in text:
        return f"`{escape_inline(text)}`"
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {escape_inline(text)} {ticks}"


def verbatim(text: str) -> str:
    """Return the text in a fence that nothing in it can close."""
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return escape("\n".join([f"{fence}markdown", text.rstrip("\n"), fence]))
