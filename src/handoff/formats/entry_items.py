"""An entry as the things that it says: whole bullets and paragraphs, each with its kind and an id."""

import re
from collections.abc import Iterator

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
    known = {item.text for item in found if item.kind in LESSONS}
    lessons = [lesson for lesson in lessons if lesson.text not in known]
    new = [lesson for lesson in lessons if not any(_overlap(lesson.text, text) for text in known)]
    kept = [item for item in found if item.kind != OTHER or not any(_overlap(item.text, it.text) for it in new)]
    return sorted(kept + new, key=lambda item: item.line)


def _overlap(one: str, other: str) -> bool:
    """Return whether two texts are cut from the same lines: one has a label before it, or details after it."""
    shorter, longer = sorted((one, other), key=len)
    return longer.startswith(shorter) or longer.endswith(shorter)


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
    own = [item.id] if is_struck_through(item.text) else []
    replaced = [] if own else clauses.replaces
    return item._replace(retires=tuple(dict.fromkeys([*item.retires, *own, *replaced])))


def is_struck_through(text: str) -> bool:
    """Return whether a line is crossed out: all of it, or a whole statement at its start that a remark follows."""
    struck = re.match(r"(?:[^~:]{0,24}: )?(?:~~(.+?)~~|<(?:s|del|strike)>(.+?)</(?:s|del|strike)>)(.*)", text)
    if struck is None:
        return False
    crossed, rest = struck[1] or struck[2], clauses_of(struck[3]).claim.strip()
    is_a_sentence = crossed.endswith((".", "。", "!")) or bool(re.match(r"[(\[—–→.-]|~~", rest))
    return not rest or is_a_sentence or len(crossed) > len(rest)


def _items_in(section: SectionText, is_our_entry: bool) -> Iterator[Item]:
    is_ours = section.name in _OURS
    kind = _KINDS.get(section.name if is_ours or not section.name else topic_of(section.name), OTHER)
    if kind == FACT:
        yield from _fact_items(fact_line.parse_lines(section.body), section.text)
        return
    lines = (markdown.unescape(section.text) if is_our_entry else section.text).split("\n")
    if section.text.startswith("#"):
        lines[0] = ""
        if section.name and not is_ours and kind == OTHER:
            yield Item("", OTHER, section.name)
    if section.name == Section.KEPT:
        yield from _take_kept_lessons(lines)
    texts = _texts(lines, skips_byline=is_our_entry, keeps_sublists=kind in TRIED_AND_DECIDED)
    if is_ours and kind != OTHER:
        kinds = [(line, text, kind) for line, text in texts]
    else:
        kinds = _with_sublists_joined(_with_labelled_kinds(texts, kind), lines)
    for line, text, own_kind in kinds:
        yield from _items_for(text, own_kind, section.name, line)


def _take_kept_lessons(lines: list[str]) -> list[Item]:
    """Return the lessons of a kept handoff, and blank their lines. A gotcha is a dead end, a rule a decision."""
    lessons: list[Item] = []
    for topic, start, body in list(lesson_sections(lines)):
        kind = DECISION if topic in ("decisions", "rules") else DEAD_END
        for line, text in _texts(_without_table_heads(body), skips_byline=False, keeps_sublists=True):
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


def _with_labelled_kinds(texts: list[tuple[int, str]], kind: str) -> Iterator[tuple[int, str, str]]:
    """Add each text's kind. "Decision: ..." names its own, and a label alone names that of the list below."""
    below_label = None
    for line, text in texts:
        label = re.match(_LABEL, text) or re.fullmatch(r"\*\*([^*]{2,24})\*\*", text)
        if label and label.end() == len(text):
            below_label = _KINDS.get(topic_of(label[1]))
        elif label and (named := _KINDS.get(topic_of(label[1], exact=True), "")) in TRIED_AND_DECIDED:
            yield line, text[label.end() :], named
        else:
            yield line, text, below_label or kind


def _with_sublists_joined(texts: Iterator[tuple[int, str, str]], lines: list[str]) -> list[tuple[int, str, str]]:
    """Make what is indented below a lesson a part of it."""

    def indent(line: int) -> int:
        return len(lines[line]) - len(lines[line].lstrip())

    joined: list[tuple[int, str, str]] = []
    for line, text, kind in texts:
        if joined and joined[-1][2] in TRIED_AND_DECIDED and indent(line) > indent(joined[-1][0]):
            first_line, lesson, lesson_kind = joined.pop()
            joined.append((first_line, f"{lesson} - {text}", lesson_kind))
        else:
            joined.append((line, text, kind))
    return joined


def _pieces(text: str) -> list[str]:
    """Cut a long text, at the ends of sentences where it has any."""
    if size(text) <= _LONGEST + 100 and len(text) <= _LONGEST:
        return [text]
    most = max(_LONGEST * len(text) // size(text) // 50 * 50, 200)
    least = most // 3
    pattern = rf".{{1,{most}}}$|.{{{least},{most}}}(?:[.!?] |。)|.{{{least},{most}}} |.{{1,{most}}}"
    return [piece.strip() for piece in re.findall(pattern, text)]


def _texts(lines: list[str], skips_byline: bool, keeps_sublists: bool) -> list[tuple[int, str]]:
    """Return the bullets, rows and paragraphs of a text, each with its line's number and with wrapped lines joined."""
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
    return [(number, one_line(" ".join(group))) for number, group in groups.items()]


def _is_indented(groups: dict[int, list[str]], lines: list[str]) -> bool:
    """Return whether the latest text began indented, as in a list that is indented as a whole."""
    return bool(groups) and lines[next(reversed(groups))].startswith(("  ", "\t"))


def changed_files(items: list[Item]) -> list[str]:
    """Return the files that an entry's Changes name."""
    lists = (item.text for item in items if item.kind == FILES and re.match("(?:More f|F)iles: ", item.text))
    return [path for text in lists for path in re.findall("`([^`]+)`", text)]
