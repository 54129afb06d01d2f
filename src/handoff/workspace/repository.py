"""The repository that a command runs in, and its two files."""

import os
import re
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handoff.documents.handoff_file import Handoff
from handoff.documents.text import digest
from handoff.errors import HandoffError
from handoff.workspace import files
from handoff.workspace.config import (
    CONFIG_NAME,
    HANDOFF_NAME,
    INSTRUCTION_NAMES,
    WORKLOG_NAME,
    Config,
    is_usual_name,
    load_config,
)
from handoff.workspace.files import MEGABYTE, Snapshot
from handoff.workspace.git import Git, literal
from handoff.workspace.store import Store

if TYPE_CHECKING:
    from handoff.documents.worklog import Worklog

LOG_LIMIT = 256 * MEGABYTE
HANDOFF_LIMIT = 16 * MEGABYTE
_WORTH_CACHING = 100_000
# Agents keep their hooks and MCP servers in files of these names.
_AGENT_SETTINGS = (
    r"\.\w+/(?:hooks\.json|mcp\.json|\w+/handoff\.\w+)|\.(?:claude|gemini)/settings(?:\.local)?\.json"
    r"|\.codex/config\.toml|\.mcp\.json|opencode\.jsonc?|\.opencode/\.gitignore|\.handoff/.*"
)


class Workspace:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root
        self.config = config or load_config(root)
        self.git = Git(root)
        self.store = Store(root, self.git)
        self.handoff_path = self.markdown_path(self.config.handoff)
        self.log_path = self.markdown_path(self.config.worklog)
        self.git.unwatched = self.log_name
        self._parsed: tuple[str, Worklog] | None = None
        names = {self.handoff_path.name.upper(), self.log_path.name.upper()}
        if self.handoff_path == self.log_path or names & {name.upper() for name in INSTRUCTION_NAMES}:
            raise HandoffError(
                "the handoff and the log must be two files, and neither an instruction file",
                f"correct their paths in {CONFIG_NAME}",
            )

        self._refuse_private_files()

    def _refuse_private_files(self) -> None:
        """People do ignore their own HANDOFF.md. But a clone must not name `CLAUDE.local.md` as the handoff."""
        for name, path in ((self.config.handoff, self.handoff_path), (self.config.worklog, self.log_path)):
            is_chosen_by_clone = (
                not is_usual_name(path.name) and path.exists() and self.git.ignored([self.relative(path)])
            )
            if is_chosen_by_clone and self.git.read("ls-files", "--", CONFIG_NAME, *literal([name])):
                raise HandoffError(f"{name} is a file that git ignores", "track it, or name another in " + CONFIG_NAME)

    def markdown_path(self, name: str) -> Path:
        path = files.inside(self.root, name)
        if path.suffix.lower() not in (".md", ".markdown"):
            raise HandoffError(f"{name} does not lead to a Markdown file", "name or link a file that ends in .md")
        return path

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def name_of(self, typed: str, base: Path | None = None) -> str | None:
        """A path that someone typed, from the current folder or else from the root. None if it is outside."""
        options = [Path(os.path.realpath(folder / typed)) for folder in (base or Path.cwd(), self.root)]
        path = next((option for option in options if option.exists()), options[0])
        return self.relative(path) if path.is_relative_to(self.root) else None

    @property
    def is_set_up(self) -> bool:
        return self.handoff_path.exists() or self.log_path.exists()

    @cached_property
    def log_name(self) -> str:
        """As git knows it, which differs from the configured name where that is a link."""
        return self.relative(self.log_path)

    @cached_property
    def handoff_name(self) -> str:
        return self.relative(self.handoff_path)

    @cached_property
    def _own_names(self) -> set[str]:
        linked = (Path(os.path.realpath(self.root / name)) for name in INSTRUCTION_NAMES)
        names = {self.relative(path) for path in linked if path.is_relative_to(self.root)}
        names |= {self.config.handoff, self.config.worklog, self.handoff_name, self.log_name}
        return names | {CONFIG_NAME, ".gitattributes", *INSTRUCTION_NAMES}

    def is_own(self, path: str) -> bool:
        """True for the files that `init` and `end` write. Changing them is not work."""
        return path in self._own_names or (path[0] in ".o" and re.fullmatch(_AGENT_SETTINGS, path) is not None)

    def read_log(self) -> Snapshot:
        return files.read(self.log_path, self.config.worklog, LOG_LIMIT, self.config.encoding)

    def read_handoff(self) -> Snapshot:
        return files.read(self.handoff_path, self.config.handoff, HANDOFF_LIMIT, self.config.encoding)

    def parse_log(self, data: bytes) -> "Worklog":
        from handoff.documents.outline import Outline, outline_of
        from handoff.documents.worklog import Worklog

        def outline(text: bytes) -> Outline:
            if len(text) < _WORTH_CACHING:
                return outline_of(text)
            return Outline(*self.store.cached("outline", digest(text, 20), lambda: outline_of(text)))

        return Worklog(data, outline)

    def current_log(self) -> "Worklog":
        """The log, parsed once for as long as it stays the same."""
        if self._parsed is None or self._parsed[0] != files.stamp_of(self.log_path) or not self.has_settled_log:
            file = self.read_log()
            self._parsed = (file.stamp, self.parse_log(file.data))
        return self._parsed[1]

    def drop_parsed_log(self) -> None:
        """A writer holds the old log and the new one, and a third copy would be one too many."""
        self._parsed = None

    def from_log(self, name: str, compute: Callable[[], object], also: str = "") -> Any:
        """Something derived from the whole log, cached so that most commands never read the log."""
        if not self.has_settled_log:
            return compute()
        return self.store.cached(name, self.log_key(files.stamp_of(self.log_path), also), compute)

    def log_key(self, stamp: str, also: str = "") -> str:
        return stamp + also + self.config.encoding

    @property
    def has_settled_log(self) -> bool:
        """Where file times are whole seconds, a second edit soon after the first leaves the same stamp."""
        changed = self.log_path.stat().st_ctime if self.log_path.exists() else 0
        return changed % 1 != 0 or time.time() - changed > 3

    def parse_handoff(self, data: bytes) -> Handoff:
        def parse() -> Handoff:
            from handoff.documents.handoff_reader import parse_handoff

            return parse_handoff(data.decode()).redacted()

        return Handoff(*self.store.cached("handoff", digest(data, 20), parse))


def find_root(start: Path) -> Path:
    """Looks for `.git` itself: asking git from inside a tracked folder could load a planted config."""
    start = Path(os.path.realpath(start))
    folders = (start, *start.parents)
    for markers in ((".git",), (CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME)):
        for folder in folders:
            if any(os.path.lexists(folder / marker) for marker in markers):
                return folder
    return start


def open_workspace(start: Path | None = None) -> Workspace:
    workspace = Workspace(find_root(start or Path.cwd()))
    if not workspace.is_set_up:
        config = workspace.config
        raise HandoffError(f"there is no {config.handoff} or {config.worklog} here", "run `handoff init`")
    return workspace
