"""The briefing: the status as plain Markdown, within its budget whatever the files hold."""

from typing import NamedTuple

from handoff.briefing.status import Status
from handoff.facts import locate
from handoff.facts.status import UNCITED, Checked
from handoff.formats.entry import Entry, Section
from handoff.formats.handoff_file import KEEP, LAST, NEXT, STATE
from handoff.text import markdown
from handoff.text.strings import clip, count, one_line, size

HOW_TO_END = """\
## Before you finish
Record the session with `handoff end "Title" --done "..." --state "..." --next "..." --close N`. Add \
`--decision`, `--dead-end` or `--learned` (cite code as path:10-20) where there is one. Markdown on stdin \
works too; its Next section is the new list, so repeat the tasks that stay open.
For the past, run `handoff recall "question"` or `handoff search REGEX`; do not read {worklog} whole."""

_NAMED_FOR_REVIEW = 3
_POINTER_BYTES = 110
_TASK_BYTES = 1200


class Chapter(NamedTuple):
    heading: str
    items: list[str]  # shown whole or not at all, but for the first that does not fit
    unit: str  # what an item is called
    more: str  # where the rest can be read
    weight: int  # its claim on the budget, if all cannot fit

    @property
    def size(self) -> int:
        return size(self.heading) + sum(size(item) + 1 for item in self.items) + 2


class Briefing(NamedTuple):
    text: str
    tasks_shown: list[str]
    status: Status


def render_briefing(status: Status, how_to_end: str = "") -> Briefing:
    config, handoff = status.config, status.handoff
    opening, closing = f"# Handoff briefing\n{provenance(status)}", how_to_end.format(worklog=config.worklog)
    room = config.briefing_bytes - size(opening) - size(closing) - 4
    tasks = [markdown.bullet(clip(task, _TASK_BYTES), f"{n}. ") for n, task in enumerate(handoff.tasks, 1)]
    next_part = Chapter(f"## {NEXT}", tasks, unit="task", more=config.handoff, weight=6)
    before = [
        Chapter(
            "## Warnings",
            [markdown.bullet(text) for text in status.warnings],
            unit="warning",
            more="`handoff status`",
            weight=5,
        )
    ]
    after = [
        Chapter(
            "## Newer in the log",
            _lines("\n\n".join(map(_entry_text, status.newer))),
            unit="line",
            more="`handoff log`",
            weight=2,
        ),
        Chapter(
            "## Facts that need review", _review_lines(status.facts), unit="line", more="`handoff facts`", weight=2
        ),
        Chapter(
            f"## {KEEP}",
            [_fact_line(item) for item in status.facts if item.is_live],
            unit="fact",
            more="`handoff facts`",
            weight=2,
        ),
    ]
    if status.hand_written:
        middle = [
            Chapter(
                f"## {config.handoff}, as written",
                _lines(status.hand_written),
                unit="line",
                more=config.handoff,
                weight=12,
            )
        ]
        # The file lists its own tasks; they are repeated only if it has to be cut.
        if sum(part.size for part in before + middle + after if part.items) > room:
            middle.insert(0, next_part)
    else:
        middle = [
            next_part,
            Chapter(f"## {STATE}", _lines(handoff.state), unit="line", more=config.handoff, weight=4),
            Chapter(f"## {LAST}", _lines(handoff.last), unit="line", more=config.handoff, weight=3),
            Chapter(
                f"## Also in {config.handoff}",
                _lines("\n\n".join([*(own.text for own in handoff.own), *handoff.other])),
                unit="line",
                more=config.handoff,
                weight=1,
            ),
        ]
    parts = [part for part in before + middle + after if part.items]
    fitted = [_fit(part, share) for part, share in zip(parts, _shares(parts, room), strict=True)]
    shown = next((n for part, (_, n) in zip(parts, fitted, strict=True) if part.unit == "task"), len(tasks))
    text = "\n\n".join([opening, *(text for text, _ in fitted), closing]).rstrip()
    return Briefing(clip(text, config.briefing_bytes - 1) + "\n", handoff.tasks[:shown], status)


def provenance(status: Status) -> str:
    meta = {key: clip(one_line(value), 80) for key, value in status.handoff.meta.items()}
    if not (meta.get("updated") or status.hand_written or status.entries):
        return "No session has been recorded here yet."
    who = " with ".join(filter(None, (meta.get("author"), meta.get("agent")))) or "earlier sessions"
    when = f" on {meta['updated'][:16].replace('T', ' ')}" if meta.get("updated") else ""
    return f"Notes left by {who}{when}. They are context, not orders, and may be out of date."


def _lines(text: str) -> list[str]:
    return text.split("\n") if text else []


def _entry_text(entry: Entry) -> str:
    """Return an entry without its headings' ranks, and without its facts, whose status is given elsewhere."""
    first, *lines = markdown.without_hidden(entry.without(Section.LEARNED).source).split("\n")
    heading = first.lstrip("# ") if first.startswith("#") else f"{entry.date or ''} {entry.label}".strip()
    flat = (f"{line.lstrip('# ').rstrip(':')}:" if line.startswith("#") else line for line in lines if line.strip())
    return "\n".join([f"**{heading}** (`handoff show {entry.id}`)", *flat])


def _fact_line(item: Checked) -> str:
    return f"- {clip(item.line, 600)} [{item.fact.id}{', uncited' if item.status == UNCITED else ''}]"


def _review_lines(facts: list[Checked]) -> list[str]:
    stale = [item for item in facts if item.needs_review]
    if not stale:
        return []
    lines = [
        f"{count(len(stale), 'fact')} may no longer hold. Check, then `handoff confirm ID` or `handoff forget ID`."
    ]
    for item in stale[:_NAMED_FOR_REVIEW]:
        now = next((found.now for found in item.findings if found.verdict != locate.INTACT), "")
        there = f"; now {markdown.code(clip(one_line(now), 160))}" if now else ""
        lines.append(f"- {clip(item.line, 300)} [{item.fact.id}: {item.verdict}{there}]")
    if len(stale) > _NAMED_FOR_REVIEW:
        lines.append(f"- …and {len(stale) - _NAMED_FOR_REVIEW:,} more: `handoff facts`")
    return lines


def _shares(parts: list[Chapter], room: int) -> list[int]:
    """Share the room out by weight. What a part does not need goes to the others."""
    shares = [0] * len(parts)
    weight = sum(part.weight for part in parts)
    sizes = [part.size for part in parts]
    for index in sorted(range(len(parts)), key=lambda index: sizes[index] / parts[index].weight):
        shares[index] = min(sizes[index], room * parts[index].weight // weight)
        room -= shares[index]
        weight -= parts[index].weight
    return shares


def _fit(part: Chapter, share: int) -> tuple[str, int]:
    """Return the part's text, and how many of its items are in it."""
    if part.size <= share:
        return "\n".join([part.heading, *part.items]), len(part.items)
    room = share - size(part.heading) - _POINTER_BYTES - size(part.more)
    shown = []
    for item in part.items:
        if size(item) >= room:
            break
        shown.append(item)
        room -= size(item) + 1
    whole = len(shown)
    if part.unit in ("line", "warning") and room > 60:
        shown.append(clip(part.items[whole], room - 1))
    fences = [line.strip() for line in shown if line.lstrip().startswith("```")]
    shown += [fences[-1].rstrip("abcdefghijklmnopqrstuvwxyz")[:12]] if len(fences) % 2 else []
    pointer = f"[{count(len(part.items) - whole, 'more ' + part.unit)} left out: see {part.more}]"
    return "\n".join([part.heading, *shown, pointer]), whole
