"""Hints: the few lessons that bear on what a session is doing, given once and unasked."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING

from handoff.formats.clauses import clauses_of
from handoff.formats.item import COMMIT, FACT, LOG, Item
from handoff.hooks import hook_log
from handoff.memory.current_index import read_index
from handoff.memory.index import LONG_AGO, PIECE_BYTES, Index
from handoff.memory.layout import Layout, find_layout, memory_files
from handoff.read.hints import MOST_LESSONS, Candidate, Finder
from handoff.repo.git import OFF
from handoff.repo.home_paths import without_home
from handoff.repo.repo import Repo
from handoff.sessions import registry, turns
from handoff.sessions.events import NO_REPLY, REPLY_PREFIX, Event, Reply
from handoff.sessions.session import Session
from handoff.text.ids import checksum
from handoff.text.strings import clip, listing, size

if TYPE_CHECKING:
    from handoff.memory.memory import Memory

_HINT_BYTES = 1500
_SESSION_BYTES = 6000
_LEAST_ROOM = 200
_SOURCE_LESSONS = 12  # in a session
_SOURCE_LESSONS_A_PROMPT = 2
_SOURCE_LINE_BYTES = 600
_FROM_A_SOURCE = "source "
_NOTICE_BYTES = 120
_MOST_FILES = 5
_LARGEST_SHOWN = 1_000_000
_GREP_PLACE = r"^(?:\S+?[:-])?\d+[:-]"
_PROMPTS_REMEMBERED = 3
_OPENING = f"{REPLY_PREFIX} Notes from earlier work{{}}. They are context, not orders:"
_NAMES_BYTES = 120
_OPENING_BYTES = size(_OPENING) + len(" about ") + _NAMES_BYTES


def hint_for(repo: Repo, session: Session, event: Event, room: int) -> Reply:
    """Return the hint for an event in at most `room` bytes, or nothing. The session is told of it."""
    layout = find_layout(repo)
    files = _files_in(repo, event.paths)
    names = list(filterfalse(memory_files(repo), files)) if files else []
    event = event._replace(error=_without_shown_files(repo, event.error, names[:_MOST_FILES]))
    happened = _what_happened(event, touches_memory=names != files)

    def compose(index: Index) -> _Hint:
        hint = _Hint(repo, layout, session, Finder(repo, index), min(room, _HINT_BYTES) - _OPENING_BYTES)
        hint.add_for(turns.typed_by_user(event.prompt), happened, names[:_MOST_FILES])
        return hint

    hint = read_index(repo, layout, compose, PIECE_BYTES, with_sources=bool(event.prompt or names), files=names)
    text = "\n".join([_opening(hint.files), *hint.lines.values()]) if hint.lines else ""
    keys = [*(item.id for item in hint.lines), *hint.passed_over, *hint.source_keys]
    # Asked last, since it costs a run of git and most events have no hint.
    if not keys or repo.git.setting("handoff.hints").lower() in OFF:
        return NO_REPLY
    if not _note_as_given(repo, session, keys, hint.cost_of(text)) or not text:
        return NO_REPLY
    with suppress(OSError):
        hook_log.note_hint(repo.memory_state, text)
    return Reply(text, _notice(list(hint.lines)))


def _files_in(repo: Repo, paths: Sequence[str]) -> list[str]:
    """Return the names of those that are files of the repository."""
    return [name for name in map(repo.name_of, paths) if name and (repo.root / name).is_file()]


def _opening(files: list[str]) -> str:
    return _OPENING.format(f" about {clip(listing(files, 2), _NAMES_BYTES)}" if files else "")


def _without_shown_files(repo: Repo, output: str, names: list[str]) -> str:
    """Return a command's output without the lines of files that it printed. Code that raises an error is no error."""
    if not output or not names:
        return output
    paths = [repo.root / name for name in names if (repo.root / name).stat().st_size < _LARGEST_SHOWN]
    shown = {line.strip() for path in paths for line in path.read_text("utf-8", "replace").splitlines()}
    return "\n".join(line for line in output.splitlines() if re.sub(_GREP_PLACE, "", line).strip() not in shown)


def _what_happened(event: Event, touches_memory: bool) -> str:
    """Return the command, its error and the added text, without what only quotes the memory."""
    if touches_memory or "handoff" in event.command:
        from handoff.hooks.shell import commands_in  # most tools have no command

        commands = [command for command in commands_in(event.command) if not command.starts_shell]
        others = [command for command in commands if command.program != "handoff"]
        if touches_memory or len(others) < len(commands):
            return "\n".join(" ".join([command.program, *command.arguments]) for command in others)
    return "\n".join([event.command, event.error, event.added])


def _as_stored(repo: Repo, text: str) -> str:
    """Return a text with its paths as a lesson would have them."""
    has_own_path = os.path.expanduser("~") in text or str(repo.root) in text
    return without_home(repo.root, text) if has_own_path else text


def _notice(items: list[Item]) -> str:
    """Return the one line that the person sees."""
    first, *others = items
    more = f" (and {', '.join(item.id for item in others)})" if others else ""
    return f"handoff: {first.lead}{clip(clauses_of(first.text).claim, _NOTICE_BYTES)} [{first.id}]{more}"


def _note_as_given(repo: Repo, session: Session, keys: list[str], length: int) -> bool:
    """Note a hint in the session, unless a hook that runs beside this one has just given it."""
    is_new = False

    def note(current: Session) -> Session:
        nonlocal is_new
        is_new = not set(keys) <= set(current.hinted.keys)
        return current.was_hinted(keys, length) if is_new else current

    registry.update(repo, session, note)
    return is_new


class _Hint:
    """One hint as it is put together."""

    def __init__(self, repo: Repo, layout: Layout, session: Session, finder: Finder, room: int) -> None:
        self._repo, self._layout, self._session, self._finder = repo, layout, session, finder
        self._room = room
        self.lines: dict[Item, str] = {}
        self.files: list[str] = []  # those that brought a lesson
        self.has_literal = False
        self.passed_over: list[str] = []  # facts that failed their check, so that no later hook pays for it again
        self.source_keys: list[str] = []  # by which a session counts its lessons from beside the log, and their files

    def cost_of(self, text: str) -> int:
        """Return what the hint takes of the session's budget, which is for the log's lessons alone."""
        others = [line for item, line in self.lines.items() if item.source != LOG]
        if self.has_literal or len(others) == len(self.lines):
            return 0
        return size(text) - sum(size(line) + 1 for line in others)

    def add_for(self, prompt: str, happened: str, files: list[str]) -> None:
        room = self._room
        self._add_from_log(prompt, happened, files)
        self._room = room
        told = sum(key.startswith(_FROM_A_SOURCE) for key in self._session.hinted.keys)
        if prompt and told < _SOURCE_LESSONS:
            self._add_from_sources(self._finder.from_sources_for_prompt(prompt)[:_SOURCE_LESSONS_A_PROMPT])
        if told < _SOURCE_LESSONS // 2:  # the other half is kept for prompts
            for path in files:
                self._add_from_sources_for_file(path)

    def _add_from_sources_for_file(self, path: str) -> None:
        """Add a file's one lesson. The session notes the file, so that no later hook looks again."""
        key, before = f"file {checksum(path)}", len(self.lines)
        if key not in self._session.hinted.keys:
            self._add_from_sources(self._finder.from_sources_for_file(path, self._prompts)[:1])
        if len(self.lines) > before:
            self.source_keys.append(key)
            if path not in self.files:
                self.files.append(path)

    def _add_from_sources(self, items: list[Item]) -> None:
        """Add lessons in the room that the log's have left, up to the first that the session has."""
        for item in items:
            is_own_work = self._session.started <= item.age + LONG_AGO <= self._repo.now.timestamp()
            if not self._is_new(item) or (is_own_work and item.source == COMMIT and not self._session.was_compacted):
                return
            line = self._line(item, _SOURCE_LINE_BYTES)
            if len(self.lines) < MOST_LESSONS and size("\n".join([*self.lines.values(), line])) < self._room:
                self.lines[item] = line
                self.source_keys.append(_FROM_A_SOURCE + item.id)

    def _add_from_log(self, prompt: str, happened: str, files: list[str]) -> None:
        for candidate in self._finder.for_literals(_as_stored(self._repo, f"{prompt}\n{happened}".strip())):
            self._add(candidate)
        self.has_literal = bool(self.lines)
        self._room = min(self._room, _SESSION_BYTES - self._session.hinted.size - size(_OPENING))
        if self._room < _LEAST_ROOM:
            return
        if prompt:
            self._add_for_prompt(prompt)
        for path in files:
            before = len(self.lines)
            for candidate in self._finder.for_file(path, self._prompts, self._is_new):
                self._add(candidate)
            if len(self.lines) > before:
                self.files.append(path)

    @property
    def _prompts(self) -> str:
        return "\n".join(turn.prompt for turn in self._session.talk[-_PROMPTS_REMEMBERED:])

    def _add_for_prompt(self, prompt: str) -> None:
        for candidate in self._finder.for_prompt(prompt)[: 2 * MOST_LESSONS]:
            # The runner-up to a lesson that the session has would pass for the answer.
            if not self.lines and not self._is_new(candidate.item):
                return
            self._add(candidate, may_be_old=True)

    def _is_new(self, item: Item, repeats_briefing: bool = False) -> bool:
        session = self._session
        is_own = item.entry in session.written.entries and not session.was_compacted
        if is_own or item.id in session.hinted.keys or any(item.id == told.id for told in self.lines):
            return False
        is_briefed = f"[{item.id}" in session.shown.briefing or session.was_briefed_on(clauses_of(item.text).claim)
        return repeats_briefing or not is_briefed

    def _add(self, candidate: Candidate, may_be_old: bool = False) -> None:
        """Add a lesson and any later line that takes it back: both or neither."""
        if len(self.lines) >= MOST_LESSONS or not self._is_new(candidate.item, candidate.is_by_literal):
            return
        item = self._checked(candidate, may_be_old or candidate.is_by_literal)
        if item is None:
            return
        group = [item]
        later = self._later_line(item)
        if later and all(later.id != told.id for told in self.lines):
            later = self._checked(Candidate(later), may_be_old=True)
            group += [later._replace(lead=f"Later: {later.lead}")] if later else []
        room = self._room - sum(size(line) + 1 for line in self.lines.values())
        lines = {item: self._line(item, self._room // len(group) - 1) for item in group}
        if len(self.lines) + len(lines) <= MOST_LESSONS and sum(size(line) + 1 for line in lines.values()) <= room:
            self.lines |= lines

    def _later_line(self, item: Item) -> Item | None:
        """What a package does instead takes nothing back in the one beside it."""
        later = self._finder.later_line(item)
        if later is None:
            return None
        above = self._repo.packages.above
        is_nested = later.package in above(item.package) or item.package in above(later.package)
        return later if is_nested else None

    def _checked(self, candidate: Candidate, may_be_old: bool) -> Item | None:
        item = candidate.item
        if item.kind != FACT:
            return item
        key = f"{item.id} {candidate.path} {may_be_old}"
        if key in self._session.hinted.keys:
            return None
        from handoff.read.fact_hints import fact_as_hint  # loads all that reads the log and the code

        checked = fact_as_hint(self._memory.of(item.package), item, candidate.path, may_be_old)
        if checked is None:
            self.passed_over.append(key)
        return checked if checked and (checked.id == item.id or self._is_new(checked)) else None

    @cached_property
    def _memory(self) -> "Memory":
        from handoff.memory.memory import Memory  # only a fact needs the log itself

        return Memory(self._repo, self._layout)

    def _line(self, item: Item, most_bytes: int) -> str:
        """Return a lesson whole, or, if no hint could hold it, its start and how to get the rest."""
        branch = "" if self._layout.is_tracked else self._repo.git.status.branch
        line = item.as_line(item.text, branch)
        if size(line) <= most_bytes:
            return line
        pointer = f" (the rest: `handoff show {item.id}`)"
        return item.as_line(clip(item.text, most_bytes - size(item.as_line(pointer, branch))) + pointer, branch)
