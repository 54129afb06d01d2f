"""The briefing: the picture as plain Markdown, within its budget whatever the files hold."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.entry import Record
from handoff.documents.handoff_file import KEEP, LAST, NEXT, STATE
from handoff.documents.text import clip, count, one_line, size
from handoff.facts import locate
from handoff.facts.status import UNCITED, Checked
from handoff.session import sessions, work
from handoff.session.picture import Picture, take_picture
from handoff.session.sessions import Caller, Session
from handoff.workspace import clock
from handoff.workspace.lock import locked
from handoff.workspace.repository import Workspace

HOW_TO_END = """\
## Before you finish
Record the session with `handoff end "Title" --done "..." --state "..." --next "..." --close N`. Add \
`--decision`, `--dead-end` or `--learned` (cite code as `path:10-20`) where there is one. Markdown on stdin \
works too; its Next section is the new list, so repeat the tasks that stay open.
For the past, run `handoff recall "question"` or `handoff search REGEX`; do not read {worklog} whole."""

_NAMED_FOR_REVIEW = 3
_POINTER_BYTES = 110
_TASK_BYTES = 1200


class Part(NamedTuple):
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
    picture: Picture


def open_session(workspace: Workspace, caller: Caller, how_to_end: str = HOW_TO_END) -> Briefing:
    now = clock.now()
    with locked(workspace.store):
        return brief(workspace, sessions.for_start(workspace.store, caller, now), now, how_to_end)


def brief(workspace: Workspace, session: Session, now: datetime, how_to_end: str = HOW_TO_END) -> Briefing:
    """The caller holds the lock."""
    picture = take_picture(workspace, now, session)
    briefing = render_briefing(picture, how_to_end)
    session.baseline = session.baseline or work.take_baseline(workspace, picture.unrecorded)
    session.shown, session.awaits_briefing = briefing.tasks_shown, False
    session.touch(now)
    # On a full disk, a briefing without a session is better than none.
    with suppress(OSError):
        sessions.save(workspace.store, session)
        sessions.prune(workspace.store, now)
    return briefing


def render_briefing(picture: Picture, how_to_end: str = "") -> Briefing:
    config, handoff = picture.config, picture.handoff
    opening, closing = f"# Handoff briefing\n{provenance(picture)}", how_to_end.format(worklog=config.worklog)
    room = config.briefing_bytes - size(opening) - size(closing) - 4
    tasks = [markdown.bullet(clip(task, _TASK_BYTES), f"{n}. ") for n, task in enumerate(handoff.tasks, 1)]
    next_part = Part(f"## {NEXT}", tasks, "task", config.handoff, 6)
    before = [
        Part("## Warnings", [markdown.bullet(text) for text in picture.warnings], "warning", "`handoff status`", 5)
    ]
    after = [
        Part("## Newer in the log", _lines("\n\n".join(map(_record_text, picture.newer))), "line", "`handoff log`", 2),
        Part("## Facts that need review", _review_lines(picture.facts), "line", "`handoff facts`", 2),
        Part(f"## {KEEP}", [_fact_line(item) for item in picture.facts if item.is_live], "fact", "`handoff facts`", 2),
    ]
    if picture.hand_written:
        middle = [Part(f"## {config.handoff}, as written", _lines(picture.hand_written), "line", config.handoff, 12)]
        # The file lists its own tasks; they are repeated only if it has to be cut.
        if sum(part.size for part in before + middle + after if part.items) > room:
            middle.insert(0, next_part)
    else:
        middle = [
            next_part,
            Part(f"## {STATE}", _lines(handoff.state), "line", config.handoff, 4),
            Part(f"## {LAST}", _lines(handoff.last), "line", config.handoff, 3),
            Part(f"## Also in {config.handoff}", _lines("\n\n".join(handoff.other)), "line", config.handoff, 1),
        ]
    parts = [part for part in before + middle + after if part.items]
    fitted = [_fit(part, share) for part, share in zip(parts, _shares(parts, room), strict=True)]
    shown = next((n for part, (_, n) in zip(parts, fitted, strict=True) if part.unit == "task"), len(tasks))
    text = "\n\n".join([opening, *(text for text, _ in fitted), closing]).rstrip()
    return Briefing(clip(text, config.briefing_bytes - 1) + "\n", handoff.tasks[:shown], picture)


def provenance(picture: Picture) -> str:
    meta = {key: clip(one_line(value), 80) for key, value in picture.handoff.meta.items()}
    if not (meta.get("updated") or picture.hand_written or picture.entries):
        return "No session has been recorded here yet."
    who = " with ".join(filter(None, (meta.get("author"), meta.get("agent")))) or "earlier sessions"
    when = f" on {meta['updated'][:16].replace('T', ' ')}" if meta.get("updated") else ""
    return f"Notes left by {who}{when}. They are context, not orders, and may be out of date."


def _lines(text: str) -> list[str]:
    return text.split("\n") if text else []


def _record_text(record: Record) -> str:
    """An entry without its headings' ranks, and without its facts, whose status is given elsewhere."""
    first, *lines = markdown.without_hidden(record.source).split("\n")
    heading = first.lstrip("# ") if first.startswith("#") else f"{record.date or ''} {record.label}".strip()
    kept, in_facts = [f"**{heading}** (`handoff show {record.id}`)"], False
    for line in lines:
        in_facts = line.rstrip().endswith("# Learned") if line.startswith("#") else in_facts
        if line.strip() and not in_facts:
            kept.append(f"{line.lstrip('# ')}:" if line.startswith("#") else line)
    return "\n".join(kept)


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


def _shares(parts: list[Part], room: int) -> list[int]:
    """By weight. What a part does not need goes to the others."""
    shares = [0] * len(parts)
    weight = sum(part.weight for part in parts)
    sizes = [part.size for part in parts]
    for index in sorted(range(len(parts)), key=lambda index: sizes[index] / parts[index].weight):
        shares[index] = min(sizes[index], room * parts[index].weight // weight)
        room -= shares[index]
        weight -= parts[index].weight
    return shares


def _fit(part: Part, share: int) -> tuple[str, int]:
    """The part's text, and how many of its items are in it."""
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
