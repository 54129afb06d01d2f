"""HANDOFF.md as values, and how it is written. `handoff_reader` is the way back."""

import json
import re
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from handoff.formats import states
from handoff.formats.hashes import (
    parse_rewordings,
    parse_times,
    render_times,
    text_hash,
    text_hashes,
)
from handoff.formats.metadata import parse_comment
from handoff.text import markdown
from handoff.text.strings import clip, newline_of, size

TITLE = "Handoff"
GOAL = "Goal"
LAST = "Last session"
STATE = "Current state"
NEXT = "Next"
KEEP = "Keep in mind"
OUR_KEYS = ("format", "entry", "updated", "agent", "author", "branch", "commit", "hashes")
# Lists of short hashes. In `meta` each has a key of its own; in the file they share the line `hashes`.
HASH_KEYS = (
    "last",  # tells the tool's text from the user's, as do `state`, `facts` and `goal`
    "state",
    "facts",
    "added",  # tells a merge what happened to tasks, as do `closed`, `reopened` and `reworded`
    "closed",
    "goal",
    "plain",  # knows those texts again after a formatter
    "by",  # whose State it is
    "reopened",
    "reworded",
    "overtaken",  # States that were replaced before they arrived
    "since",  # dates the Goal and each State
)
# What a merge could not place. It stays under this heading until the next `end` puts it into the log.
UNPLACED = "From the other branch"
_MOST_ADDED = 8
# Enough closed tasks to outlast a branch, and few enough for one line.
_MOST_CLOSED = 40
_LEAST_LAST_BYTES = 300
_KEEP_OVERHEAD = 95  # the heading, the pointer and the front matter key
_FACT_OVERHEAD = 4  # the bullet and the line end
_HASH_OVERHEAD = 6
_SPARE_BYTES = 30  # for hashes and blank lines that come with the text that is added


class OwnSection(NamedTuple):
    """A section of the user's, which every rewrite leaves where it is."""

    text: str  # with its heading, if it has one
    below: str  # the name of our section above it; empty at the top

    @property
    def heading(self) -> str:
        return self.text.partition("\n")[0] if self.text.startswith("#") else ""


class Handoff(NamedTuple):
    """All text is Markdown as the file holds it."""

    meta: dict[str, str]
    last: str
    state: str
    tasks: list[str]
    ticked: list[str]  # tasks that someone has checked off in the file
    keep: list[str]
    own: list[OwnSection]
    other: list[str]  # text that has no place here, and goes into the log
    user_meta: str  # front matter lines that are not ours
    keep_lines: list[int]  # where the Keep in mind section starts and ends
    problem: str = ""
    can_splice: bool = True  # Keep in mind can be replaced on its own
    goal: str = ""
    title: str = TITLE

    @property
    def is_ours(self) -> bool:
        return "format" in self.meta

    @property
    def format(self) -> int:
        number = re.match(r"\d{1,6}", self.meta.get("format", ""))
        return int(number[0]) if number else 1

    @property
    def closed(self) -> list[str]:
        """Keys of recently closed tasks, newest first. They stop a merge from reopening them."""
        return self.meta.get("closed", "").split()

    @property
    def added(self) -> dict[str, int]:
        """When the newest open tasks were added. That tells a task added anew from one that a merge brings back."""
        return parse_times(self.meta.get("added", ""))

    @property
    def reworded(self) -> dict[str, str]:
        """The hash of each reworded task, by the hashes of its earlier wordings."""
        return parse_rewordings(self.meta.get("reworded", ""))

    def with_tasks(self, tasks: list[str], added: dict[str, int], closed: list[str]) -> "Handoff":
        """Set the open tasks. `closed` has keys, newest first."""
        still_open = {key for task in tasks for key in text_hashes(task)}
        newest = sorted((key for key in added if key in still_open), key=lambda key: (-added[key], key))
        hashes = {
            "added": render_times({key: added[key] for key in newest[:_MOST_ADDED]}),
            "closed": " ".join([key for key in dict.fromkeys(closed) if key not in still_open][:_MOST_CLOSED]),
        }
        return self._replace(tasks=tasks, meta=self.meta | hashes)

    def is_generated(self, part: str, text: str) -> bool:
        """Return whether we wrote this text as the "last", "state", "goal" or one of the "facts"."""
        ours = {*self.meta.get(part, "").split(), *self.meta.get("plain", "").split()}
        return text_hash(text) in ours or not ours.isdisjoint(text_hashes(text))

    def is_edited(self, part: str) -> bool:
        text = getattr(self, part)
        return bool(text) and not self.is_generated(part, text)

    def with_text(self, part: str, text: str, is_edited: bool = False) -> "Handoff":
        """Set the "last", "state" or "goal". Text that is not edited comes from the log, so a rewrite may drop it."""
        changed: dict[str, Any] = {
            part: text,
            "meta": self.meta | {part: "" if is_edited or not text else text_hash(text)},
        }
        return self._replace(**changed)

    @property
    def label(self) -> str:
        """Where and by whom the last `end` was run."""
        return states.label_of(self.meta.get("branch", ""), self.meta.get("author") or self.meta.get("agent", ""))

    @property
    def states(self) -> dict[str, str]:
        """The State by who wrote it. It has several parts if its writers did not see each other's."""
        if by_label := states.labelled(self.state):
            return by_label
        if not self.state:
            return {}
        if self.is_edited("state"):
            return {states.BY_HAND: self.state}
        return {unquote(self.meta.get("by", "")) or self.label: self.state}

    def with_states(self, texts: dict[str, str], is_edited: bool = False) -> "Handoff":
        """Set the State. A lone one has no label in the text, so the front matter names its writer if need be."""
        writer = ""
        if len(texts) == 1 and not is_edited and self.label not in texts:
            writer = quote(next(iter(texts)), safe="()/")
        new = self.with_text("state", states.joined(texts), is_edited)
        return new._replace(meta=new.meta | {"by": writer})

    @property
    def kept_by_hand(self) -> list[str]:
        """The lines under Keep in mind that we did not put there."""
        return [line for line in self.keep if not self.is_generated("facts", line) and not _is_pointer(line)]


def blank() -> Handoff:
    return Handoff(
        meta={}, last="", state="", tasks=[], ticked=[], keep=[], own=[], other=[], user_meta="", keep_lines=[]
    )


def _is_pointer(line: str) -> bool:
    return re.fullmatch(r"…and [\d,]+ more: `handoff facts`", line) is not None


def render(handoff: Handoff) -> str:
    """Return the whole file: our sections, each followed by those of the user's that stood below it."""
    tasks = [markdown.bullet(task, "- [ ] ") for task in handoff.tasks]
    tasks += [markdown.bullet(task, "- [x] ") for task in handoff.ticked]
    ours = {
        "": f"# {handoff.title}",
        GOAL: _section(GOAL, handoff.goal) if handoff.goal else "",
        LAST: _section(LAST, handoff.last),
        STATE: _section(STATE, handoff.state),
        NEXT: _section(NEXT, "\n".join(tasks)),
        KEEP: _keep_section(handoff.keep),
    }
    parts = [_front_matter(handoff)]
    for name, text in ours.items():
        parts.append(text)
        parts += [own.text for own in handoff.own if own.below == name]
    if handoff.other:
        parts += [f"## {UNPLACED}", *handoff.other]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(name: str, text: str) -> str:
    return f"## {name}\n\n{text}".rstrip()


def _front_matter(handoff: Handoff) -> str:
    values = [meta_line(key, handoff.meta.get(key, "")) for key in OUR_KEYS if key not in ("format", "hashes")]
    lines = ["---", "format: 1", *values, _hashes_line(handoff), handoff.user_meta, "---"]
    return "\n".join(filter(None, lines))


def _hashes_line(handoff: Handoff) -> str:
    texts = [("goal", handoff.goal), ("last", handoff.last), ("state", handoff.state)]
    texts += [("facts", line) for line in handoff.keep]
    # These know our texts again after a formatter has been at them.
    plain = []
    for part, text in texts:
        if text and handoff.is_generated(part, text):
            plain += text_hashes(text)[1:]
    meta = handoff.meta | {"plain": " ".join(plain)}
    lists = {key: ",".join(meta.get(key, "").split()) for key in HASH_KEYS}
    return meta_line("hashes", " ".join(f"{key}={hashes}" for key, hashes in lists.items() if hashes))


def unpack_hashes(meta: dict[str, str]) -> dict[str, str]:
    """Give each list on the line `hashes` a key of its own."""
    packed = parse_comment(meta.get("hashes", ""))
    return meta | {key: packed.get(key, "").replace(",", " ") for key in HASH_KEYS} | {"hashes": ""}


def meta_line(key: str, value: str) -> str:
    # A JSON string is a YAML string, except that YAML ends a line or refuses at these characters.
    quoted = json.dumps(value, ensure_ascii=False)
    quoted = re.sub("[\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)
    return f"{key}: {quoted}" if value else ""


def _keep_section(lines: list[str]) -> str:
    return _section(KEEP, "\n".join(map(markdown.bullet, lines))) if lines else ""


def _cost(fact: str) -> int:
    return size(fact) + _FACT_OVERHEAD + _HASH_OVERHEAD * len(text_hashes(fact))


def _with_facts(handoff: Handoff, facts: list[str], room: int) -> Handoff:
    """Keep in mind filled with the first of `facts` that fit in `room` bytes."""
    shown = []
    room -= _KEEP_OVERHEAD
    for fact in facts:
        if (cost := _cost(fact)) <= room:
            shown.append(fact)
            room -= cost
    pointer = [f"…and {len(facts) - len(shown):,} more: `handoff facts`"] if len(shown) < len(facts) else []
    meta = handoff.meta | {"facts": " ".join(map(text_hash, shown))}
    return handoff._replace(meta=meta, keep=shown + pointer)


def fitted(handoff: Handoff, facts: list[str], budget: int) -> Handoff:
    """Return the handoff within its budget if it can be: facts and Last session give way, the rest never does."""
    room = _room_for_facts(handoff._replace(last=""), budget)
    reserve = _KEEP_OVERHEAD if facts else 0
    wanted = reserve + sum(_cost(fact) for fact in facts)
    # Facts get up to half of the room, but not the little that Last session needs to say anything.
    last_room = max(room - min(wanted, room // 2), min(room - reserve, _LEAST_LAST_BYTES))
    if not handoff.is_edited("last"):
        handoff = handoff.with_text("last", trimmed(handoff.last, last_room, handoff.meta.get("entry", "")))
    return _with_facts(handoff, facts, room - _size_with_crlf(handoff.last))


def _room_for_facts(handoff: Handoff, budget: int) -> int:
    return budget - _size_with_crlf(render(_with_facts(handoff, [], 0))) - _SPARE_BYTES


def _size_with_crlf(text: str) -> int:
    """Return a text's size in a clone with CRLF line ends, where the budget must hold too."""
    return size(text) + text.count("\n")


def trimmed(last: str, budget: int, entry: str) -> str:
    """Return as much of a Last session as fits, with a pointer to the entry that has the rest."""
    if _size_with_crlf(last) <= budget:
        return last
    pointer = f"- …the rest: `handoff show {entry}`"
    kept: list[str] = []
    room = budget - size(pointer)
    for block in markdown.list_items(last.split("\n")):
        cost = _size_with_crlf(block.source) + 2
        if cost > room:
            if room > 80:
                kept.append(clip(block.lines[0], room - 2))
            break
        kept.append(block.source)
        room -= cost
    if len(kept) == 1:
        return f"{kept[0].rstrip()}\n\n{pointer}"  # a list needs a blank line below the title
    return "\n".join([*kept, pointer])


def _splice_keep(text: str, old: Handoff, new: Handoff) -> str:
    """Return the file with a new Keep in mind section and its front matter line, and all else as it is."""
    lines = text.split("\n")
    carriage_return = "\r" if lines[0].endswith("\r") else ""
    start, end = old.keep_lines or (len(lines), len(lines))
    spliced = lines[:start]
    while not spliced[-1].strip():
        spliced.pop()
    spliced[-1] = spliced[-1].removesuffix("\r") + carriage_return
    if new.keep:
        spliced += [line + carriage_return for line in ["", *_keep_section(new.keep).split("\n")]]
    if lines[end:]:
        spliced += [carriage_return, *lines[end:]]
    else:
        spliced.append("")

    closing_rule = markdown.front_matter(spliced, TITLE).end
    front = [line for line in spliced[:closing_rule] if not line.startswith("hashes:")]
    if hashes := _hashes_line(new):
        front.append(hashes + carriage_return)
    return "\n".join(front + spliced[closing_rule:])


def with_renewed_facts(text: str, old: Handoff, facts: list[str], budget: int) -> str:
    """Return the file with only Keep in mind changed, unless Last session is ours and has to give some room back."""
    rewritten = render(fitted(old, facts, budget)).replace("\n", newline_of(text.encode()).decode())
    if not old.can_splice:
        return rewritten
    renewed = _with_facts(old, facts, budget - _size_with_crlf(_splice_keep(text, old, _with_facts(old, [], 0))))
    is_crowded = len(renewed.meta["facts"].split()) < len(facts)
    if is_crowded and render(old) == text.replace("\r\n", "\n"):
        return rewritten
    return _splice_keep(text, old, renewed)


def with_facts_that_fit(handoff: Handoff, facts: list[str], budget: int) -> Handoff:
    """Return the handoff with Keep in mind filling what is left of its budget, and all else as it is."""
    return _with_facts(handoff, facts, _room_for_facts(handoff, budget))
