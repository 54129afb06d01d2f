"""Giving up an attempt with `git reset --hard`, `restore` or `clean` also discards the entry that says why it failed.

So a copy of each entry is kept for a day outside the work tree, for `lost_lessons` to put back.
"""

from typing import NamedTuple

from handoff.formats import fact_line
from handoff.formats.entry import Additions, Entry, Section
from handoff.formats.metadata import ID_MARK, Kind
from handoff.memory.memory import Memory
from handoff.memory.reverted import note_of
from handoff.repo.git import OR_MISSING, literal
from handoff.repo.packages import state_name
from handoff.text import markdown

_FILE = "written-entries"
_KEPT_SECONDS = 24 * 60 * 60
_MOST_COPIES = 20
_MOST_COMMITS = 50


class _Copy(NamedTuple):
    id: str
    source: str
    time: float


def _file_of(memory: Memory) -> str:
    return state_name(_FILE, memory.package)


def keep_copy(memory: Memory, entry: Entry) -> None:
    if not memory.layout.is_tracked or not memory.repo.git.exists:
        return
    copies = _copies(memory)
    others = [_as_it_stands(memory, copy) for copy in copies if copy.id != entry.id]
    own = [_Copy(entry.id, entry.source, memory.repo.now.timestamp())] if _worth_keeping(entry) else []
    if others + own != copies:
        memory.repo.private_state.save(_file_of(memory), (others + own)[-_MOST_COPIES:])


def _as_it_stands(memory: Memory, copy: _Copy) -> _Copy:
    """Return a copy without what a person has deleted from its entry since."""
    if f"{copy.source}\n\n## ".encode() in memory.log_file.data:  # as it was, which needs no parsing to tell
        return copy
    if entry := memory.entry(copy.id):
        return copy._replace(source=entry.source)
    # Its heading is gone, so what is left of it is no entry any more.
    heading, *lines = copy.source.split("\n")
    still_there = [line for line in lines if line.encode() in memory.log.data]
    return copy._replace(source="\n".join([heading.partition(" — ")[0] + " — Notes", *still_there]))


def _copies(memory: Memory) -> list[_Copy]:
    if not memory.layout.is_tracked:
        return []
    copies = memory.repo.private_state.load(_file_of(memory), list[_Copy]) or []
    return [copy for copy in copies if abs(memory.repo.now.timestamp() - copy.time) < _KEPT_SECONDS]


def discarded_notes(memory: Memory) -> list[Entry]:
    """Return a note with the lessons of each entry that git has discarded.

    It has that entry's id, so that the lessons keep theirs and the session goes on in it.
    """
    missing = [copy for copy in _copies(memory) if not memory.has_entry(copy.id)]
    entries = [entry for copy in missing for entry in memory.parse_log(copy.source.encode()).entries()]
    lost = [entry for entry in entries if _worth_keeping(entry) and _was_discarded(memory, entry)]
    return [note_of(entry, _worth_keeping(entry), memory.repo.now) for entry in lost]


def drop_copies_of_missing(memory: Memory) -> None:
    """Forget the entries that are still missing once the discarded ones are back: a person has deleted those."""
    copies = _copies(memory)
    present = [copy for copy in copies if memory.has_entry(copy.id)]
    if present != copies:
        memory.repo.private_state.save(_file_of(memory), present)


def _was_discarded(memory: Memory, entry: Entry) -> bool:
    """Return whether git took a missing entry, rather than a person, and has it nowhere else."""
    if _is_in_history(memory, entry):
        return False
    if memory.layout.uses_pull_requests:
        # Git leaves no empty folder behind. Otherwise it and a person delete a file alike, and a lesson that comes
        # back unwanted costs less than one that is lost.
        folder = memory.layout.pending.path
        is_left_empty = folder.is_dir() and not any(folder.iterdir())
        return not is_left_empty
    # Git notes a file's time when it writes it. An editor does not, even if the text is as it was.
    return not memory.repo.git.run("diff-files", "--name-only", "--", *literal([memory.layout.log.git_name])).output


def _is_in_history(memory: Memory, entry: Entry) -> bool:
    git = memory.repo.git
    commits = git.run("rev-list", f"-{_MOST_COMMITS}", "--branches", "HEAD", "--", ok=OR_MISSING).text.split()
    if entry.byline.unescaped().branch != git.status.branch:
        commits += git.run("rev-list", "-3", "refs/stash", "--", ok=OR_MISSING).text.split()
    search = ("grep", "-q", "-F", "-e", ID_MARK + entry.id, *commits, "--", *literal(memory.layout.all_git_names))
    return bool(commits) and git.run(*search, ok=OR_MISSING).is_yes


def _worth_keeping(entry: Entry) -> Additions:
    """Return an entry's lessons and notes. What an `end` listed as done went with the work."""
    sections = [Section.DECISIONS, Section.DEAD_ENDS]
    if entry.kind == Kind.NOTE:
        sections.append(Section.DONE)
    additions = {section: list(map(markdown.bullet, entry.items(section))) for section in sections}
    additions[Section.LEARNED] = list(map(fact_line.render_line, entry.facts))
    return {section: lines for section, lines in additions.items() if lines}
