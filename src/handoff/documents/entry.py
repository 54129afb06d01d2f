"""One log entry as we write it: a heading, a hidden line, a byline and sections."""

import re
from datetime import datetime
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.dates import heading_time
from handoff.documents.secrets import redact
from handoff.documents.text import clip

FORMAT = 1
DONE, DECISIONS, DEAD_ENDS, LEARNED, STATE = "Done", "Decisions", "Dead ends", "Learned", "State"
NEXT, CLOSED, NOTES, RESCUED, CHANGES = "Next", "Closed", "Notes", "Kept from the handoff", "Changes"
SECTION_ORDER = (DONE, DECISIONS, DEAD_ENDS, LEARNED, STATE, NEXT, CLOSED, NOTES, RESCUED, CHANGES)
# The sections that tell of a session, and what marks their lines where the heading is not shown.
LEADS = {DONE: "", DEAD_ENDS: "Dead end: ", DECISIONS: "Decision: "}
_PROSE_SECTIONS = (STATE, NOTES, RESCUED)

# An entry's `kind`, from the one that says least about its session to the one that says most.
FACTS, NOTE, REBUILT, AUTO, END = "facts", "note", "rebuilt", "auto", "end"
KINDS = (FACTS, NOTE, REBUILT, AUTO, END)
_BYLINE_PART = r"(?:Agent|Author|Branch|Commit): |\*Written automatically"
_GENERATED_HEAD = re.compile(rf"#+ .*\s*<!-- handoff .*(?:\s*^((?:{_BYLINE_PART}).*))?", re.MULTILINE)
_REMARKS = {REBUILT: "Reconstructed from git", AUTO: "Written automatically from git"}


class Byline(NamedTuple):
    agent: str = ""
    author: str = ""
    branch: str = ""
    commit: str = ""


class Record(NamedTuple):
    """An entry, read. `marks` is the hidden line's data, and is empty for a hand-written entry."""

    id: str
    date: str | None
    title: str
    line: int
    agent: str
    author: str
    branch: str
    marks: dict[str, str]
    source: str

    @classmethod
    def unwritten(cls, entry_id: str = "") -> "Record":
        """An entry that is not in the log yet."""
        return cls(entry_id, None, "", 0, "", "", "", {}, "")

    @property
    def kind(self) -> str:
        return self.marks.get("kind", END)

    @property
    def text(self) -> str:
        """What a reader sees."""
        text = markdown.without_hidden(self.source)
        return markdown.unescape(text) if self.marks else text

    def redacted(self) -> "Record":
        """For a copy that is kept elsewhere: someone may have typed a credential into the log."""
        return self._replace(title=redact(self.title), source=redact(self.source))

    @property
    def label(self) -> str:
        """The title, with the first words where that says nothing."""
        lines = markdown.without_hidden(self.source[:2000]).partition(LEARNED if self.kind == FACTS else "\n")[2]
        first = next(filter(None, (line.replace("**", "").strip("#-=*>| \t") for line in lines.split("\n"))), "")
        return f"{self.title}: {clip(first, 60)}" if self.kind == FACTS else self.title or clip(first, 100)


def parse_marks(text: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in text.split())}


def hidden_comment(marks: dict[str, str]) -> str:
    return "<!-- handoff " + " ".join(f"{key}={value}" for key, value in marks.items() if value) + " -->"


def parse_byline(source: str) -> Byline:
    """Read from the visible text, so that a correction by hand counts. Hand-written entries may have one."""
    fields: dict[str, str] = {}
    pattern = r"(?im)(?:^[-*> ]{0,4}| · )(agent|author|branch)\**:\** *(`+ .*? `+|[^\n]*?)(?= · |$)"
    for name, value in re.findall(pattern, source[:4000].partition("\n#")[0]):
        fields.setdefault(name.lower(), re.sub(r"^(`+) ?(.*?) ?\1$", r"\2", value.strip()))
    return Byline(**fields)


def render_head(moment: datetime, title: str, byline: Byline, marks: dict[str, str], existing: str = "") -> str:
    """`existing` is an earlier version of the entry. What someone has added to its head by hand is carried over."""
    old = _GENERATED_HEAD.match(existing)
    added = [part for part in ((old and old[1]) or "").split(" · ") if part and not re.match(_BYLINE_PART, part)]
    fields = {
        "Agent": markdown.escape_inline(byline.agent),
        "Author": markdown.escape_inline(byline.author.replace(" · ", " ")),
        "Branch": byline.branch and markdown.code(byline.branch),
        "Commit": byline.commit and markdown.code(byline.commit),
    }
    visible = [f"{name}: {value}" for name, value in fields.items() if value]
    if remark := _REMARKS.get(marks["kind"]):
        visible.append(f"*{remark}*")
    heading = f"## {heading_time(moment)} — {markdown.escape_inline(title)}"
    comment = hidden_comment(marks | {"s": str(moment.second or "")})
    head = "\n".join(filter(None, (heading, comment, " · ".join(visible + added))))
    return head + split_sections(existing)[0][1][old.end() if old else 0 :].rstrip()


def split_sections(source: str) -> list[tuple[str, str]]:
    """(name, text) pairs that join back into `source`. The first, unnamed, is the entry's head."""
    lines = source.split("\n")
    fenced = markdown.fenced_lines(lines) if "```" in source or "~~~" in source else set()
    cuts = [n for n, line in enumerate(lines) if n and line.startswith("### ") and n not in fenced]
    return [
        (lines[start][4:].strip() if start else "", "\n".join(lines[start:end]))
        for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True)
    ]


def section_bodies(source: str) -> dict[str, str]:
    return {name: text.partition("\n")[2].strip("\n") for name, text in split_sections(source)[1:]}


def compose(head: str, additions: dict[str, list[str]], existing: str = "") -> str:
    """An entry with `additions` at the ends of its sections. The sections of `existing` stay."""
    sections = split_sections(existing)[1:]
    for rank, name in enumerate(SECTION_ORDER):
        if not additions.get(name):
            continue
        glue = "\n\n" if name in _PROSE_SECTIONS else "\n"
        added = glue.join(additions[name])
        names = [other for other, _ in sections]
        if name in names:
            at = names.index(name)
            sections[at] = (name, sections[at][1].rstrip() + glue + added)
        else:
            later = [at for at, other in enumerate(names) if other in SECTION_ORDER[rank:]]
            sections.insert(min(later, default=len(names)), (name, f"### {name}\n{added}"))
    return "\n\n".join([head, *(text.rstrip("\n") for _, text in sections)]) + "\n"
