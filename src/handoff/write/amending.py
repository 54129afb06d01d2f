"""`end --amend`: takes out of the session's entry what the new summary is to replace."""

from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.formats import fact_line
from handoff.formats.entry import PROSE, Entry, Section
from handoff.formats.hashes import text_hash
from handoff.formats.summary import Summary
from handoff.formats.task_names import TaskList
from handoff.sessions.last_end import last_end_of, note_last_end
from handoff.text import markdown
from handoff.text.strings import clip, listing, one_line
from handoff.write.draft import Draft
from handoff.write.task_owners import Owners
from handoff.write.writer import Writer

# By the field of a summary that fills each.
_SECTIONS = {
    "goal": Section.GOAL,
    "done": Section.DONE,
    "decisions": Section.DECISIONS,
    "dead_ends": Section.DEAD_ENDS,
    "state": Section.STATE,
    "next": Section.NEXT,
    "notes": Section.NOTES,
}


class NothingToAmend(HandoffError):
    pass


class Amendment(NamedTuple):
    draft: Draft  # whose entry is now without what its last `end` put into the sections that the summary names
    withdrawn: list[str]  # the tasks that those sections added
    remarks: list[str]


def _keys_in(entry: Entry) -> list[str]:
    """Return a key for each thing that an entry says."""
    said = (text for section in _SECTIONS.values() for text in _texts(entry, section))
    return [*map(text_hash, said), *(line.id for line in entry.facts)]


def _texts(entry: Entry, section: Section) -> list[str]:
    return list(filter(None, entry.body(section).split("\n\n"))) if section in PROSE else entry.items(section)


def amendment(writer: Writer, summary: Summary) -> Amendment:
    entry, replaceable = _to_amend(writer)
    splits = {
        section: _split(entry, section, replaceable) for field, section in _SECTIONS.items() if getattr(summary, field)
    }
    if summary.learned:
        splits[Section.LEARNED] = _split_facts(entry, replaceable)
    for section in splits:
        entry = entry.without(section)
    kept = {section: split.kept for section, split in splits.items()}
    entry = entry.written(writer.draft.now, summary.title or entry.title, entry.byline, entry.metadata, kept)
    draft = writer.draft._replace(entry=entry, byline=writer.draft.byline._replace(agent=entry.byline.agent))
    quoted = [f'"{clip(one_line(text), 200)}"' for split in splits.values() for text in split.gone]
    remarks = [f"--amend took out: {listing(quoted, 20)}"] if quoted else []
    withdrawn = _withdrawn(writer, splits[Section.NEXT].gone, summary) if summary.next else []
    return Amendment(draft, withdrawn, remarks)


def _withdrawn(writer: Writer, gone: list[str], summary: Summary) -> list[str]:
    """An entry's Next also has the tasks that it only reworded. Those of other authors are not its to take back."""
    owners, listed = Owners(writer.memory), TaskList(map(markdown.escape, summary.next))
    current = TaskList(writer.memory.handoff.tasks)
    withdrawn = []
    for text in gone:
        task = current.same(text)
        if listed.find(text) or not task or owners.is_mine(task):
            withdrawn.append(text)
    return withdrawn


class _Split(NamedTuple):
    kept: list[str]  # as they are to be written again
    gone: list[str]


def _split(entry: Entry, section: Section, replaceable: set[str]) -> _Split:
    texts = _texts(entry, section)
    gone = [text for text in texts if text_hash(text) in replaceable and not _is_earlier(text)]
    kept = [text for text in texts if text not in gone]
    return _Split(kept if section in PROSE else list(map(markdown.bullet, kept)), gone)


def _split_facts(entry: Entry, replaceable: set[str]) -> _Split:
    kept = [fact_line.render_line(line) for line in entry.facts if line.id not in replaceable]
    return _Split(kept, [line.text for line in entry.facts if line.id in replaceable])


def _is_earlier(text: str) -> bool:
    """Return whether a text is an earlier title or State, which an `end` only moved."""
    return text.startswith("Earlier: ")


def _to_amend(writer: Writer) -> tuple[Entry, set[str]]:
    """Return the entry of the caller's last `end`, and the keys of what that `end` put there."""
    memory = writer.memory
    hint = "run `handoff end` without --amend, or edit the log"
    last = last_end_of(memory.repo, memory.package, writer.caller)
    entry = memory.entry(last.entry) if last else None
    if last is None or entry is None:
        raise NothingToAmend("this session has no entry to amend", hint)
    if not memory.is_open(entry):
        if memory.layout.outbox:
            raise NothingToAmend("the entry to amend is stored where a sandbox keeps this command from writing", hint)
        raise NothingToAmend("the entry to amend is committed, and a committed one is never changed", hint)
    return entry, set(last.keys)


def note_for_amend(writer: Writer, entry: Entry, is_amendment: bool) -> None:
    """Note what an `end` has added to its entry. `writer` is from before the write."""
    repo, package, before = writer.memory.repo, writer.memory.package, writer.memory.entry(entry.id)
    by_others = set(_keys_in(before)) if before else set()
    last = last_end_of(repo, package, writer.caller)
    if is_amendment and last:
        by_others -= set(last.keys)
    note_last_end(repo, package, writer.caller, entry.id, [key for key in _keys_in(entry) if key not in by_others])
