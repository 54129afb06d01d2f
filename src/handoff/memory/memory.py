"""The two files, and the pending entries beside them, as one log and one handoff."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from math import inf
from pathlib import Path
from typing import NamedTuple, TypeVar

from handoff.errors import HandoffError, from_system
from handoff.formats import handoff_file, handoff_reader
from handoff.formats.conflicts import conflict_line, our_side_in_place, sides_of
from handoff.formats.entry import FORMAT, Entry
from handoff.formats.freeform import outline
from handoff.formats.handoff_file import Handoff
from handoff.formats.handoff_redaction import redacted_handoff
from handoff.formats.location import Location
from handoff.formats.metadata import ID_MARK
from handoff.formats.pending import Pending
from handoff.formats.span import Outline, Span
from handoff.formats.worklog import Worklog
from handoff.memory import lines, pending_folder
from handoff.memory.current_index import read_index
from handoff.memory.index import Index, SourceIndex
from handoff.memory.layout import (
    Layout,
    find_layout,
    layout_of,
    log_stamp_of,
    log_stamps,
    own_files,
    refuse_if_left_out,
)
from handoff.memory.overview import Overview, overview_of
from handoff.memory.reverted import salvaged_entries
from handoff.repo import files
from handoff.repo.files import MEGABYTE, ChangedMeanwhile, TextFile, stamp_of
from handoff.repo.lock import LOCK_NAME, PATIENCE_SECONDS, locked
from handoff.repo.memo import Memo
from handoff.repo.packages import ROOT, package_label
from handoff.repo.repo import Repo
from handoff.repo.templates import template
from handoff.text.ids import digest

LOG_LIMIT = 256 * MEGABYTE
HANDOFF_LIMIT = 16 * MEGABYTE
_OUTLINE_WORTH_KEEPING = 100_000  # bytes of hand-written text
T = TypeVar("T")


class Applied(NamedTuple):
    handoff: Handoff  # with the pending entries applied
    problems: list[str]  # with files in the pending folder


_STORED_HANDOFF = Memo("handoff", Handoff)
_APPLIED = Memo("applied", Applied)
_OUTLINE = Memo("outline", Outline)
_OVERVIEW = Memo("overview", Overview)


class Memory:
    """The files as they are when it first looks. Like its `Repo`, it serves one operation."""

    def __init__(self, repo: Repo, layout: Layout | None = None) -> None:
        self.repo, self.layout = repo, layout or find_layout(repo)
        self.package = self.layout.package
        refuse_if_left_out(repo, self.layout)
        repo.git.unwatched = repo.git.unwatched or self.layout.log.git_name
        self._others: dict[str, Memory] = {}
        self.log_before: Worklog | None = None  # a write leaves it here, as it spares most of a scan

    @contextmanager
    def locked(self, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
        """Keep other writers out: those of this worktree, and of all that share the files."""
        with ExitStack() as locks:
            locks.enter_context(locked(self.repo.state.path(LOCK_NAME), patience))
            if self.layout.shared_folder and not self.layout.outbox:
                locks.enter_context(locked(self.layout.shared_folder / LOCK_NAME, patience))
            yield

    def reopened(self) -> "Memory":
        return Memory(Repo(self.repo.folder, root=self.repo.root), self.layout)

    @cached_property
    def owns(self) -> Callable[[str], bool]:
        return own_files(self.repo)

    # The repository's other memories.

    def of(self, package: str) -> "Memory":
        """Return the memory of a package, or of the root."""
        if package == self.package:
            return self
        if package not in self._others:
            layout = layout_of(self.repo, package)
            has_whole_paths = self.layout.log.name == str(self.layout.log.path)
            self._others[package] = Memory(self.repo, layout.named_by_whole_paths() if has_whole_paths else layout)
        return self._others[package]

    def read_each(
        self, packages: Iterable[str], read: Callable[["Memory"], T], on_problem: Callable[[str], None] | None = None
    ) -> list[T]:
        """Return `read` of each of these memories. Another that is missing or broken must not stop this one.

        Without `on_problem` nothing is said, as the root's briefing, `check` and `doctor` name a broken one.
        """
        found = []
        for package in filter(self.repo.packages.is_present, packages):
            try:
                found.append(read(self.of(package)))
            except (HandoffError, OSError) as error:
                if package == self.package:
                    raise
                if on_problem:
                    on_problem(_passed_over(package, error))
        return found

    @property
    def every_package(self) -> list[str]:
        """The root, and then each package that is on the disk."""
        return [ROOT, *self.repo.packages.present]

    @property
    def packages_in_view(self) -> list[str]:
        """Those whose lessons a session here gets: at the root all, and in a package its own and those above it."""
        return self.repo.packages.above(self.package) if self.package else self.every_package

    def command(self, verb: str) -> str:
        return self.repo.command_for(self.package, verb)

    def is_nearest_to(self, path: str) -> bool:
        """Return whether work on a file belongs to this memory."""
        return self.repo.packages.nearest(path) == self.package

    # The files as they are stored.

    @cached_property
    def log_stamp(self) -> str:
        """Changes whenever the log or a pending file does."""
        return log_stamp_of(self.repo, self.layout, self._stamp_of_log_file)

    @cached_property
    def log_stamps(self) -> dict[str, str]:
        return log_stamps(self.repo)

    @cached_property
    def _stamp_of_log_file(self) -> str:
        return stamp_of(self.layout.log.path)

    @cached_property
    def log_file(self) -> TextFile:
        # The stamp is taken first, so that nothing is ever kept under a stamp that is newer than its text.
        _ = self.log_stamp
        return files.read(self.layout.log.path, self.layout.log.name, LOG_LIMIT, self.repo.config.encoding)

    @cached_property
    def handoff_file(self) -> TextFile:
        return files.read(self.layout.handoff.path, self.layout.handoff.name, HANDOFF_LIMIT, self.repo.config.encoding)

    @cached_property
    def folder(self) -> pending_folder.Folder:
        return pending_folder.read_folder(self.repo, self.layout, self.log_file.data)

    # The log, with the pending entries on top.

    @cached_property
    def salvaged(self) -> list[Pending]:
        """What `git revert` took out of the log, and the next write puts back."""
        pending_ids = {item.entry.id for item in self.folder.pending}
        return salvaged_entries(self.repo, self.layout, self.log_stamp, self.log_file.data, pending_ids)

    @cached_property
    def pending(self) -> list[Pending]:
        """All entries that are not in the log's file yet, oldest first."""
        return sorted(self.folder.pending + self.salvaged, key=lambda item: (item.order, item.entry.id))

    @cached_property
    def _spliced(self) -> pending_folder.Spliced | None:
        if not self.pending:
            return None
        data = self._stored_log or template("WORKLOG.md").encode()
        top = self.parse_log(data).top if self._stored_log else len(data)
        return pending_folder.spliced(data, top, self.pending)

    @property
    def _data(self) -> bytes:
        return self._spliced.data if self._spliced else self._stored_log

    @cached_property
    def _stored_log(self) -> bytes:
        """Our side of it, if it is in conflict."""
        return our_side_in_place(self.log_file.data)

    @cached_property
    def log(self) -> Worklog:
        """The whole log, parsed. Hooks make do with `overview` and the index."""
        return self.parse_log(self._data)

    def parse_log(self, data: bytes, locate: Callable[[int], Location] | None = None) -> Worklog:
        def outline_of(text: bytes) -> Outline:
            if len(text) < _OUTLINE_WORTH_KEEPING:
                return outline.outline_of(text)
            return _OUTLINE.of(self.package).get(self.repo, digest(text, 20), lambda: outline.outline_of(text))

        return Worklog(data, locate or self.locate, outline_of, self.log_before)

    def lines(self) -> lines.Lines:
        return lines.Lines(self._data)

    def locate(self, line: int) -> Location:
        """Return where a line of the log really is."""
        name = self.layout.log.name
        return self._spliced.locate(line, name) if self._spliced else Location(name, line)

    def log_conflict(self) -> int:
        """Return the line of the log's first conflict, or 0."""
        return conflict_line(self.log_file.data)

    @cached_property
    def overview(self) -> Overview:
        memo = _OVERVIEW.of(self.package)
        return memo.get(self.repo, self.log_stamp, lambda: overview_of(self.log, self.log_conflict()))

    def read_index(self, use: Callable[[Index], T], most_bytes: float = inf) -> T:
        return read_index(self.repo, self.layout, use, most_bytes, self)

    def read_sources(self, use: Callable[[SourceIndex], T]) -> T:
        """Run `use` on the lessons from beside the log."""
        return read_index(self.repo, self.layout, lambda index: use(index.sources()), memory=self, with_sources=True)

    def has_entry(self, entry_id: str) -> bool:
        """Return whether one of our entries is in the log, without parsing that."""
        return (ID_MARK + entry_id).encode() in self._data

    def span_of(self, entry_id: str) -> Span | None:
        """Return where one of our entries stands."""
        if not self.has_entry(entry_id):
            return None
        return next((span for span in self.log.spans if span.id == entry_id), None)

    def entry(self, entry_id: str) -> Entry | None:
        """Return one of our entries, with its text exactly as it stands."""
        if (span := self.span_of(entry_id)) is None:
            return None
        source = self._data[span.start : span.end].decode().replace("\r\n", "\n").rstrip()
        alone = Worklog(source.encode())
        return alone.read(alone.spans[0])._replace(source=source)

    def topmost(self) -> Entry | None:
        """Return the entry that we wrote last."""
        return next((self.entry(span.id) for span in self.log.spans if span.hidden), None)

    def is_open(self, entry: Entry) -> bool:
        """Return whether a write may add to this entry, which it may until the entry is committed."""
        pending = next((item for item in self.folder.pending if item.entry.id == entry.id), None)
        if pending or self.layout.leaves_pending:
            return pending is not None and self.repo.git.file_at("HEAD", pending.name) is None
        mark = files.encode((ID_MARK + entry.id).encode(), self.log_file.form._replace(has_bom=False))
        name = self.layout.log.git_name
        return not name or mark not in (self.repo.git.file_at("HEAD", name) or b"")

    # The handoff, with the pending entries applied.

    @property
    def handoff_text(self) -> str:
        return self.handoff_file.text

    @cached_property
    def handoff_conflict(self) -> int:
        """The line of the handoff's first conflict, or 0."""
        return conflict_line(self.handoff_file.data)

    @property
    def handoff(self) -> Handoff:
        return self._applied.handoff

    @property
    def pending_problems(self) -> list[str]:
        return self._applied.problems

    @cached_property
    def _applied(self) -> Applied:
        if not self.layout.may_have_pending:
            return Applied(self._stored_handoff, [])
        key = f"{self.log_stamp} {digest(self.handoff_file.data, 20)} {self.repo.config.handoff_bytes}"
        memo = _APPLIED.of(self.package)
        return memo.get(self.repo, key, lambda: Applied(self._with_pending_applied(), self.folder.problems))

    def _with_pending_applied(self) -> Handoff:
        # These are slow to load, and most hooks find the result kept.
        from handoff.formats.applying import apply
        from handoff.formats.pending_change import change_of

        stored = self._stored_handoff
        if not self.folder.pending:
            return stored
        handoff = apply(stored, self.handoff_text, [change_of(item, self.entry) for item in self.folder.pending])
        if not handoff.is_edited("last") and handoff.last != stored.last:
            room = self.repo.config.handoff_bytes // 3
            handoff = handoff.with_text("last", handoff_file.trimmed(handoff.last, room, handoff.meta["entry"]))
        return redacted_handoff(handoff)

    @cached_property
    def _stored_handoff(self) -> Handoff:
        """Our side of it, if it is in conflict."""
        data = sides_of(self.handoff_file.data).ours if self.handoff_conflict else self.handoff_file.data
        return _STORED_HANDOFF.of(self.package).get(
            self.repo, digest(data, 20), lambda: redacted_handoff(handoff_reader.parse_handoff(data.decode()))
        )

    # Both.

    def credentials(self) -> list[Location]:
        """Return the lines of any of our files that hold a credential."""
        every = (self.handoff_file, self.log_file, *self.folder.files.values())
        return [Location(file.name, line) for file in every for line in lines.lines_with_secrets(file.data)]

    def refuse_if_unsafe(self) -> None:
        """Raise unless both files may be written."""
        if self.log_file.stamp != self._stamp_of_log_file:
            raise ChangedMeanwhile(self.layout.log.name)
        found = (
            (self.layout.log.name, self.overview.conflict, self.overview.format),
            (self.layout.handoff.name, self.handoff_conflict, self.handoff.format),
        )
        for name, conflict, version in found:
            if conflict:
                raise HandoffError(f"{name} has conflict markers at line {conflict}", "run `handoff resolve`")
            if version > FORMAT:
                problem = f"{name} has format {version}, and this version writes format {FORMAT}"
                raise HandoffError(problem, "upgrade handoff")


def _passed_over(package: str, error: HandoffError | OSError) -> str:
    return f"passed over {package_label(package)}: {from_system(error) if isinstance(error, OSError) else error}"


def root_memory(repo: Repo) -> Memory:
    """Return the root's memory wherever the user stands. The wiring is the root's."""
    return Memory(repo, layout_of(repo, ROOT))


def open_memory(folder: Path | None = None) -> Memory:
    """Return the nearest memory at or above `folder`, by default the current one."""
    memory = Memory(Repo(folder or Path.cwd()))
    if not memory.layout.exist:
        layout = memory.layout
        raise HandoffError(f"there is no {layout.handoff.name} or {layout.log.name} here", "run `handoff init`")
    return memory
