"""Our hidden comments: how they are written, found and read, and the data in an entry's.

Commit hashes do not survive a rebase or a squash, so an entry also knows its work by content.
The words are `id`; `s`, the seconds of its time; `kind`; `by` and `said`, hashes of the author's address and of the
summary; and those of `RecordedWork`: `head`, `base`, `partial`, `commits`, `span`, `files`, `dirty`, `dirs` and `sums`.
"""

import re
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

# How our comments start. No character in these is special in a regular expression.
ANY_MARK = "<!-- handoff"  # those that mark a place go on with a colon
DATA_MARK = f"{ANY_MARK} "  # of an entry or a fact
ID_MARK = f"{DATA_MARK}id="  # of an entry

HIDDEN = re.compile(rf"(?m)(?:^| ){ANY_MARK}[ :][^<>\n]*-->[ \t\r]*$")
# An entry's comment in the bytes of a log, with the line end above it.
ENTRY_COMMENT = re.compile(rf"\n{DATA_MARK}(?P<words>id=(?P<id>[a-z0-9]{{4,32}})[^<>\n]*)-->".encode())
_SECONDS = re.compile(rb" s=([0-5]?\d) ")


class Kind(StrEnum):
    """An entry's kind, from the one that says least about its session to the one that says most."""

    FACTS = "facts"
    NOTE = "note"
    REBUILT = "rebuilt"
    AUTO = "auto"
    END = "end"


class CommitMark(NamedTuple):
    """How an entry knows a commit again after a rebase."""

    identity: str  # author time and subject
    parent: str
    content: str


class Step(NamedTuple):
    """One path going from one content to another, as three short hashes."""

    path: str
    old: str
    new: str


class FolderMark(NamedTuple):
    """What stands in for the steps of a folder that has too many uncommitted files to list."""

    path: str
    content: str
    files: int


class RecordedWork(NamedTuple):
    """The work that an entry accounts for."""

    head: str  # everything behind `head` and `base` is recorded, unless `is_partial`
    base: str  # outlives a rewrite of the work
    is_partial: bool
    commits: list[CommitMark]
    span: range  # the author times of commits that are too many to list
    files: list[Step]  # committed
    has_more_files: bool
    dirty: list[Step]  # uncommitted
    folders: list[FolderMark]
    checksums: list[str]  # tell which of the files in `folders` have changed since


class Metadata(NamedTuple):
    """Kept word by word, so that a later version's keys stay when the entry is added to."""

    words: dict[str, str]  # empty for a hand-written entry

    @property
    def id(self) -> str:
        return self.words.get("id", "")

    @property
    def kind(self) -> str:
        return self.words.get("kind", "")

    @property
    def author(self) -> str:
        """A hash of the author's address."""
        return self.words.get("by", "")

    @property
    def summary(self) -> str:
        """A hash of the summary, if the entry's last write was an `end`."""
        return self.words.get("said", "")

    @property
    def format(self) -> int:
        found = re.match(r"\d{1,6}", self.words.get("format", ""))
        return int(found[0]) if found else 1

    @property
    def accounts_for_work(self) -> bool:
        return self.kind in (Kind.END, Kind.AUTO, Kind.REBUILT)

    @property
    def work(self) -> RecordedWork:
        span = re.fullmatch(r"(\d{1,12})\.(\d{1,12})", self.words.get("span", ""))
        folders = (re.fullmatch(r"(\w{4})(\w{5})(\d{1,9})", token) for token in self._listed("dirs"))
        return RecordedWork(
            head=self.words.get("head", ""),
            base=self.words.get("base", ""),
            is_partial="partial" in self.words,
            commits=[CommitMark(token[:5], token[5:8], token[8:]) for token in self._listed("commits")],
            span=range(int(span[1]), int(span[2]) + 1) if span else range(0),
            files=self._steps("files"),
            has_more_files="*" in self._listed("files"),
            dirty=self._steps("dirty"),
            folders=[FolderMark(found[1], found[2], int(found[3])) for found in folders if found],
            checksums=re.findall("....", self.words.get("sums", "")),
        )

    def _listed(self, key: str) -> list[str]:
        return list(filter(None, self.words.get(key, "").split(",")))

    def _steps(self, key: str) -> list[Step]:
        return [Step(token[:4], token[4:7], token[7:]) for token in self._listed(key) if token != "*"]

    def comment(self, seconds: int) -> str:
        """Return the hidden comment. It has the seconds of the entry's time, which the heading leaves out."""
        return hidden_comment(self.words | {"s": str(seconds) if seconds else ""})

    def for_write(self, entry_id: str, kind: str, author: str) -> "Metadata":
        """Return the data after one more write to the entry. Its kind never goes down."""
        kinds: list[str] = list(Kind)
        kind = max(kind, self.kind, key=kinds.index) if self.kind in kinds else kind
        first = {"id": entry_id, "kind": kind, "by": author}
        return Metadata(first | {key: value for key, value in self.words.items() if key not in (*first, "said")})

    def with_work(self, work: RecordedWork, summary: str = "") -> "Metadata":
        words = {
            "head": work.head,
            "base": work.base,
            "partial": "1" if work.is_partial else "",
            "commits": ",".join(map("".join, work.commits)),
            "span": f"{work.span[0]}.{work.span[-1]}" if work.span else "",
            "files": ",".join([*map("".join, work.files), *(["*"] if work.has_more_files else [])]),
            "dirty": ",".join(map("".join, work.dirty)),
            "dirs": ",".join(f"{folder.path}{folder.content}{folder.files}" for folder in work.folders),
            "sums": "".join(work.checksums),
            "said": summary,
        }
        return Metadata(self.words | words)


def parse_comment(text: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in text.split())}


def hidden_comment(words: dict[str, str]) -> str:
    return DATA_MARK + " ".join(f"{key}={value}" for key, value in words.items() if value) + " -->"


def seconds_in(words: bytes) -> bytes:
    """Return, as two digits, the seconds in the words of an entry's comment. It spares a scan `parse_comment`."""
    found = _SECONDS.search(words)
    return found[1].zfill(2) if found else b"00"


def without_hidden(text: str) -> str:
    """Remove our hidden comments. One that is a paragraph of its own leaves one blank line, and not two."""
    if ANY_MARK not in text:
        return text
    kept: list[str] = []
    for above, line in pairwise(["", *text.split("\n")]):
        is_spare = not line.strip() and HIDDEN.match(above) and kept and not kept[-1].strip()
        if not HIDDEN.match(line) and not is_spare:
            kept.append(HIDDEN.sub("", line))
    return "\n".join(kept)
