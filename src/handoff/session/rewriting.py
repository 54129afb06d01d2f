"""The handoff that `end` leaves, and what it must save from the old one first."""

import re

from handoff.documents import entry as entries
from handoff.documents import handoff_file, markdown
from handoff.documents.entry import Record
from handoff.documents.handoff_file import Handoff, key_of
from handoff.documents.summary import Summary
from handoff.documents.text import clip, size
from handoff.history.unrecorded import Unrecorded
from handoff.session import work
from handoff.session.draft import Draft
from handoff.session.tasks import TaskChanges

_FROM_GIT = "- Recorded from git: "
_MOST_FROM_GIT = 3
_NOTE_BYTES = 600


def with_state_and_tasks(draft: Draft, summary: Summary, tasks: TaskChanges) -> Handoff:
    """The new handoff, as yet without Last session and facts."""
    old = draft.handoff
    meta = draft.byline._asdict() | {"entry": draft.entry.id, "updated": draft.now.isoformat()}
    new = handoff_file.blank()._replace(meta=meta, user_meta=old.user_meta)
    added = old.added | dict.fromkeys(map(key_of, tasks.added), int(draft.now.timestamp()))
    new = new.with_tasks(tasks.open, added, [*map(key_of, tasks.closed), *old.closed])
    if summary.state is not None:
        return new.with_state(markdown.escape(summary.state))
    if old.is_ours:
        return new.with_state(old.state, old.has_edited_state)
    # From a hand-written file, the state is carried over only if it leaves room for the rest.
    fits = size(old.state) + sum(map(size, tasks.open)) <= draft.workspace.config.handoff_bytes * 2 // 3
    return new.with_state(markdown.escape(old.state) if fits else f"See `handoff show {draft.entry.id}`.")


def last_session(draft: Draft, entry: Record, tells_of_work: bool, from_git: Unrecorded) -> str:
    """A write that only keeps the books leaves the old one. What git alone knows is added to it."""
    old = draft.handoff.last if draft.handoff.is_ours else ""
    if tells_of_work or not old:
        earlier = [draft.record_of(name) for name in draft.session_entries if name != entry.id]
        return draft.scrub(_digest_of([*earlier, entry], with_changes=not tells_of_work))
    if not from_git:
        return old
    lines = old.split("\n")
    dropped = [line for line in lines if line.startswith(_FROM_GIT)][: 1 - _MOST_FROM_GIT]
    added = f"{_FROM_GIT}{markdown.escape_inline(work.title_from_git(from_git))} (`handoff show {entry.id}`)"
    return "\n".join([*(line for line in lines if line not in dropped), added])


def _digest_of(records: list[Record], with_changes: bool) -> str:
    """All of a session's entries, oldest first, under the title of the last."""
    *earlier, title = (markdown.escape_inline(record.title) for record in records if record.kind != entries.FACTS)
    bodies = [entries.section_bodies(record.source) for record in records]
    lines = [markdown.escape(text) for text in earlier]
    for name, lead in (entries.LEADS | ({entries.CHANGES: ""} if with_changes else {})).items():
        lines += [lead + item for body in bodies for item in markdown.bullets(body.get(name, ""))]
    lines += filter(None, (_excerpt(body.get(entries.NOTES, "")) for body in bodies))
    return "\n".join([f"**{title}**", *(markdown.bullet(line) for line in dict.fromkeys(lines) if line != title)])


def _excerpt(notes: str) -> str:
    """Up to the first fence, and without labels that are one word and have nothing under them."""
    text = re.split(r"\n *(?:```|~~~)", "\n" + notes)[0]
    return clip(re.sub(r"(?m)^\*\*\w+\*\*(?:\n\n|\Z)", "", text).strip(), _NOTE_BYTES)


def about_to_be_lost(draft: Draft, new: Handoff) -> str:
    """The hand-written text that the rewrite does not carry over for certain."""
    old = draft.handoff
    if not old.is_ours:
        return draft.handoff_on_disk.text
    lost = list(old.other)
    if old.has_edited_last:
        lost.append(f"## {handoff_file.LAST}\n{old.last}")
    if old.has_edited_state and old.state != new.state:
        lost.append(f"## {handoff_file.STATE}\n{old.state}")
    return "\n\n".join(lost)


def rendered(draft: Draft, handoff: Handoff, facts: list[str]) -> bytes:
    fitted = handoff_file.fitted(handoff, facts, draft.workspace.config.handoff_bytes)
    return draft.handoff_on_disk.with_own_line_ends(handoff_file.render(fitted))
