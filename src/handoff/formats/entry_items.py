"""An entry as the things that it says: whole bullets and paragraphs, each with its kind and an id."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from handoff.formats import fact_line
from handoff.formats.clauses import clauses_of
from handoff.formats.entry import Entry, Section, SectionText
from handoff.formats.freeform.kept_lessons import lesson_sections
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.freeform.record_status import plainly_does_not_stand, statuses_in, with_status
from handoff.formats.freeform.topics import topic_of
from handoff.formats.item import (
    DEAD_END,
    DECISION,
    FACT,
    FILES,
    LESSONS,
    LONGEST_LESSON,
    NAMES,
    OTHER,
    TASK,
    TITLE,
    TRIED_AND_DECIDED,
    Item,
)
from handoff.formats.metadata import ANY_MARK
from handoff.text import markdown
from handoff.text.ids import make_id
from handoff.text.strings import clip, one_line, size

# By the name of one of our sections, or by the topic of another.
_KINDS: dict[str | None, str] = {
    Section.DEAD_ENDS: DEAD_END,
    Section.DECISIONS: DECISION,
    Section.LEARNED: FACT,
    Section.CHANGES: FILES,
    "dead_ends": DEAD_END,
    "decisions": DECISION,
    **dict.fromkeys((Section.NEXT, Section.CLOSED, Section.STATE, Section.GOAL, "next", "added"), TASK),
}
_OURS = frozenset(Section)
_LEADS: dict[str, str] = {Section.NEXT: "Next: ", Section.CLOSED: "Closed: "}
_LONGEST = 520  # bytes, about, of a piece of prose
_MARKER = r"\s*(?:[-*+]|\d{1,3}[.)])[^\S\n]"
_OPENS = rf"{_MARKER}|\s*\||(?:\*\*)?[^\W\d][\w ]{{0,24}}(?:\*\*)?: "
_LABEL = r"(?:\*\*)?([^:：*]{2,24})(?:\*\*)?[:：](?:\*\*)?\s*"
_CLAUSE = r"(?i)\s*(?:[-*+] )?[*_]*(?:when|guard|replaces)[*_]*[:：]"


class _Text(NamedTuple):
    """A bullet, a row or a paragraph, as one line."""

    line: int
    text: str
    kind: str


def items_of(entry: Entry) -> list[Item]:
    """Return an entry's title, and then all else that it says."""
    found: list[Item] = []
    line = 0
    for section in entry.sections:
        found += (item._replace(line=line + item.line) for item in _items_in(section, entry.is_ours))
        line += section.text.count("\n") + 1
    if entry.was_pending_by_hand:
        found = _with_lessons_of_summary(entry, found)
    # An entry that is one dated bullet has that for its title too.
    is_said_below = entry.title and not entry.is_ours and len(found) == 1 and entry.title[:60] in found[0].text
    items = [_placed(item, entry) for item in (Item("", TITLE, "" if is_said_below else entry.title), *found)]
    return items if entry.is_ours else _with_status_said(entry, items)


def _with_status_said(entry: Entry, items: list[Item]) -> list[Item]:
    """Mark all that a hand-written decision record says, if it is rejected, superseded or only proposed."""
    statuses = statuses_in(entry.source)
    if len(statuses) != 1 or not plainly_does_not_stand(statuses[0]):
        return items
    return [item._replace(text=with_status(item.text, statuses[0])) if item.text else item for item in items]


def _with_lessons_of_summary(entry: Entry, found: list[Item]) -> list[Item]:
    """Return the items, with the lessons that only `end`'s reading finds in the place of their plain text."""
    summary = entry.as_summary()
    lessons = list(_fact_items(entry.facts, entry.source))
    for kind, texts in ((DEAD_END, summary.dead_ends), (DECISION, summary.decisions)):
        for text in texts:
            line = entry.source.count("\n", 0, max(entry.source.find(text.partition("\n")[0]), 0))
            lessons += _items_for(one_line(text), kind, "", line)
    known = [item for item in found if item.kind in LESSONS]
    new = [lesson for lesson in lessons if not _overlaps(lesson, known)]
    kept = [item for item in found if item.kind != OTHER or not _overlaps(item, new)]
    return sorted(kept + new, key=lambda item: item.line)


def _overlaps(item: Item, others: list[Item]) -> bool:
    """Return whether an item is cut from the same lines as another: one has a label before it, or details after it."""
    pairs = (sorted((item.text, other.text), key=len) for other in others)
    return any(longer.startswith(shorter) or longer.endswith(shorter) for shorter, longer in pairs)


def lessons_of(entry: Entry) -> list[Item]:
    """Return an entry's dead ends and decisions."""
    return [item for item in items_of(entry) if item.kind in TRIED_AND_DECIDED]


def _placed(item: Item, entry: Entry) -> Item:
    is_hand_written = not entry.is_ours or entry.was_pending_by_hand
    item = item._replace(entry=entry.id, date=entry.date, branch=entry.byline.branch)
    item = item._replace(is_hand_written=item.is_hand_written or is_hand_written)
    clauses = clauses_of(item.text)
    if not item.id:
        # Any edit changes the id of a hand-written entry, so its date stands in. Marks and clauses do not count.
        seed = (entry.date or "")[:10] if is_hand_written else entry.id
        words = re.findall(r"[^\W_]+", clauses.claim.casefold())
        item = item._replace(id=make_id(" ".join([seed, *words]).encode()))
    if not item.may_be_a_lesson:
        return item
    retired = (item.id,) if _is_struck_through(item.text) else clauses.replaces
    return item._replace(retires=tuple(dict.fromkeys(item.retires + retired)))


def _is_struck_through(text: str) -> bool:
    """Return whether a line is crossed out: all of it, or a whole statement at its start that a remark follows."""
    struck = re.match(r"(?:[^~:]{0,24}: )?(?:~~(.+?)~~|<(?:s|del|strike)>(.+?)</(?:s|del|strike)>)(.*)", text)
    if struck is None:
        return False
    crossed, rest = struck[1] or struck[2], clauses_of(struck[3]).claim.strip()
    is_a_sentence = crossed.endswith((".", "。", "!")) or bool(re.match(r"[(\[—–→.-]|~~", rest))
    return not rest or is_a_sentence or len(crossed) > len(rest)


def _items_in(section: SectionText, is_our_entry: bool) -> Iterator[Item]:
    is_our_section = section.name in _OURS
    kind = _kind_of_section(section.name)
    if kind == FACT:
        yield from _fact_items(fact_line.parse_lines(section.body), section.text)
        return
    lines = (markdown.unescape(section.text) if is_our_entry else section.text).split("\n")
    if section.text.startswith("#"):
        lines[0] = ""
        if section.name and not is_our_section and kind == OTHER:
            yield Item("", OTHER, section.name)
    if section.name == Section.KEPT:
        yield from _take_kept_lessons(lines)
    texts = _texts(lines, kind, skips_byline=is_our_entry)
    if not is_our_section or kind == OTHER:
        texts = _with_sublists_joined(_with_labelled_kinds(texts), lines)
    for text in texts:
        yield from _items_for(text.text, text.kind, section.name, text.line)


def _kind_of_section(name: str) -> str:
    if name and name not in _OURS:
        return _KINDS.get(topic_of(name), OTHER)
    return _KINDS.get(name, OTHER)


def _take_kept_lessons(lines: list[str]) -> list[Item]:
    """Return the lessons of a kept handoff, and blank their lines. A gotcha is a dead end, a rule a decision."""
    lessons: list[Item] = []
    for topic, start, body in list(lesson_sections(lines)):
        kind = DECISION if topic in ("decisions", "rules") else DEAD_END
        for line, text, _ in _texts(_without_table_heads(body), kind, skips_byline=False):
            found = [] if text.endswith(":") else _items_for(text, kind, Section.KEPT, start + line)
            lead = {"learned": "Gotcha: ", "rules": "Rule: "}.get(topic, f"{NAMES[kind]}: ")
            lessons += (item._replace(lead=lead, is_hand_written=True) for item in found)
        lines[start : start + len(body)] = [""] * len(body)
    return lessons


def _without_table_heads(lines: list[str]) -> list[str]:
    below = [*lines[1:], ""]
    return ["" if re.fullmatch(r"\s*\|[ :|-]+", rule) else line for line, rule in zip(lines, below, strict=False)]


def _items_for(text: str, kind: str, section: str, line: int) -> list[Item]:
    """A lesson stays whole, and other text comes in pieces."""
    if kind not in TRIED_AND_DECIDED:
        return [Item("", kind, piece, _LEADS.get(section, ""), line) for piece in _pieces(text)]
    if is_placeholder(text):
        return []
    return [Item("", kind, clip(text, LONGEST_LESSON), f"{NAMES[kind]}: ", line)]


def _fact_items(facts: list[fact_line.FactLine], source: str) -> Iterator[Item]:
    for said in facts:
        at = max(source.find(f"={said.id}"), source.find(said.text[:40]), 0)
        retires = [said.replaces, said.id if said.action == fact_line.FORGOT else ""]
        yield Item(
            said.id,
            FACT,
            clip(fact_line.visible_text(said), LONGEST_LESSON),
            line=source.count("\n", 0, at),
            cites=tuple(cited.path for cited in said.citations),
            retires=tuple(filter(None, retires)),
        )


def _with_labelled_kinds(texts: list[_Text]) -> Iterator[_Text]:
    """Correct each text's kind. "Decision: ..." names its own, and a label alone names that of the list below."""
    below_label = None
    for line, text, kind in texts:
        label = re.match(_LABEL, text) or re.fullmatch(r"\*\*([^*]{2,24})\*\*", text)
        if label and label.end() == len(text):
            below_label = _KINDS.get(topic_of(label[1]))
            continue
        named = _KINDS.get(topic_of(label[1], exact=True), "") if label else ""
        if label and named in TRIED_AND_DECIDED:
            yield _Text(line, text[label.end() :], named)
        else:
            yield _Text(line, text, below_label or kind)


def _with_sublists_joined(texts: Iterable[_Text], lines: list[str]) -> list[_Text]:
    """Make what is indented below a lesson a part of it."""

    def indent(text: _Text) -> int:
        return len(lines[text.line]) - len(lines[text.line].lstrip())

    joined: list[_Text] = []
    for text in texts:
        above = joined[-1] if joined else None
        if above and above.kind in TRIED_AND_DECIDED and indent(text) > indent(above):
            joined[-1] = above._replace(text=f"{above.text} - {text.text}")
        else:
            joined.append(text)
    return joined


def _pieces(text: str) -> list[str]:
    """Cut a long text, at the ends of sentences where it has any."""
    if size(text) <= _LONGEST + 100 and len(text) <= _LONGEST:
        return [text]
    # In characters. Rounded, as each length is another pattern to compile.
    most = max(_LONGEST * len(text) // size(text) // 50 * 50, 200)
    least = most // 3
    pattern = rf".{{1,{most}}}$|.{{{least},{most}}}(?:[.!?] |。)|.{{{least},{most}}} |.{{1,{most}}}"
    return [piece.strip() for piece in re.findall(pattern, text)]


def _texts(lines: list[str], kind: str, skips_byline: bool) -> list[_Text]:
    """Return the bullets, rows and paragraphs of a section, with wrapped lines joined. A lesson keeps its sublist."""
    keeps_sublists = kind in TRIED_AND_DECIDED
    groups: dict[int, list[str]] = {}
    last: list[str] = []
    is_open = False
    for number, line in enumerate(lines):
        is_byline = skips_byline and not groups and line.startswith(("Agent: ", "Author: ", "Branch: "))
        is_part_of_lesson = keeps_sublists and line.startswith(("  ", "\t")) and not _is_indented(groups, lines)
        if is_byline or not line.strip("-`~|:= \t") or line.startswith(ANY_MARK):
            is_open = False
        elif last and (is_part_of_lesson or re.match(_CLAUSE, line) or (is_open and not re.match(_OPENS, line))):
            last.append(line)
        else:
            groups[number] = last = [re.sub(f"^{_MARKER}", "", line)]
            is_open = True
    return [_Text(number, one_line(" ".join(group)), kind) for number, group in groups.items()]


def _is_indented(groups: dict[int, list[str]], lines: list[str]) -> bool:
    """Return whether the latest text began indented, as in a list that is indented as a whole."""
    return bool(groups) and lines[next(reversed(groups))].startswith(("  ", "\t"))


def changed_files(items: list[Item]) -> list[str]:
    """Return the files that an entry's Changes name."""
    lists = (item.text for item in items if item.kind == FILES and re.match("(?:More f|F)iles: ", item.text))
    return [path for text in lists for path in re.findall("`([^`]+)`", text)]
