"""Where the two files are. Hooks that need no more than this import nothing else of the memory."""

import os
import posixpath
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.repo.config import CONFIG_NAME, HANDOFF_NAME, INSTRUCTION_NAMES, PENDING_NAME, WORKLOG_NAME, is_usual_name
from handoff.repo.files import is_behind_sandbox, stamp_from, stamp_of, status_of
from handoff.repo.git import literal
from handoff.repo.lock import may_write_in
from handoff.repo.packages import ROOT, state_name
from handoff.repo.repo import Repo
from handoff.repo.state_places import STATE_NAME
from handoff.text.ids import checksum, make_id

# Agents keep their hooks and MCP servers in files of these names.
_AGENT_SETTINGS = (
    r"\.\w+/(?:hooks\.json|mcp(?:_config)?\.json|\w+/handoff\.\w+)|\.(?:claude|gemini|qwen)/settings(?:\.local)?\.json"
    r"|\.codex/config\.toml|\.mcp\.json|opencode\.jsonc?|\.opencode/\.gitignore|\.handoff/.*"
)


class Place(NamedTuple):
    path: Path  # with links resolved
    name: str  # as people know it
    git_name: str = ""  # as git knows it; empty for a file outside the work tree


class Layout(NamedTuple):
    handoff: Place
    log: Place
    pending: Place  # the folder where entries wait to be collected; its own name is never resolved
    is_tracked: bool = True  # each branch has its own version; otherwise all branches and worktrees share one
    uses_pull_requests: bool = False
    package: str = ROOT
    outbox: Path | None = None  # where entries wait if a sandbox keeps this command from the two files

    @property
    def leaves_pending(self) -> bool:
        """Whether a write makes a pending file, and leaves the two files as they are."""
        return self.uses_pull_requests or self.outbox is not None

    @property
    def may_have_pending(self) -> bool:
        return self.outbox is not None or os.path.lexists(self.pending.path)

    @property
    def has_pending_files(self) -> bool:
        return any(self.pending.path.glob("[!.]*"))

    @property
    def both(self) -> tuple[Place, Place]:
        return self.handoff, self.log

    @property
    def places(self) -> tuple[Place, Place, Place]:
        return self.handoff, self.log, self.pending

    @property
    def shared_folder(self) -> Path | None:
        """The folder of an untracked memory, for what all worktrees have to share."""
        return None if self.is_tracked else self.log.path.parent

    @property
    def ignore_file(self) -> str:
        """The ignore file beside the pending folder, which has the last word on it."""
        return posixpath.join(posixpath.dirname(self.pending.git_name), ".gitignore")

    def named_by_whole_paths(self) -> "Layout":
        handoff, log, pending = (place._replace(name=str(place.path)) for place in self.places)
        return self._replace(handoff=handoff, log=log, pending=pending)

    def is_pending(self, git_name: str) -> bool:
        return git_name.startswith(f"{self.pending.git_name}/")

    @property
    def all_git_names(self) -> list[str]:
        """The two files and the pending folder."""
        return [place.git_name for place in self.places if place.git_name]

    @property
    def exist(self) -> bool:
        return any(place.path.exists() for place in self.both)

    @property
    def git_names(self) -> list[str]:
        return [place.git_name for place in self.both if place.git_name]


def find_layout(repo: Repo) -> Layout:
    """Return the places of the nearest memory at or above where the user stands."""
    return layout_of(repo, repo.package_here)


def layout_of(repo: Repo, package: str) -> Layout:
    """Return where the config puts a memory's two files, and refuse places that a clone must not choose."""
    return repo.once(f"layout of {package}", lambda: _work_out_layout(repo, package))


def _work_out_layout(repo: Repo, package: str) -> Layout:
    layout = _root_layout(repo) if package == ROOT else _package_layout(repo, package)
    if _is_out_of_reach(repo, layout):
        return layout._replace(outbox=outbox_in(repo.state.folder, package))
    return layout


def _is_out_of_reach(repo: Repo, layout: Layout) -> bool:
    """Return whether a sandbox forbids the two files. It may forbid git's folder, or all but a subfolder."""
    folder = layout.log.path.parent
    if layout.is_tracked:
        return _uses_relay(repo) and is_behind_sandbox(folder)
    return folder.is_dir() and not may_write_in(folder)


def _uses_relay(repo: Repo) -> bool:
    return is_behind_sandbox(repo.root) and repo.state.is_relayed


def outbox_in(state_folder: Path, package: str) -> Path:
    return state_folder / state_name(PENDING_NAME, package)


def folders_to_fetch_from(repo: Repo) -> list[Path]:
    """Return the state folders that have an outbox, unless a sandbox holds this command back too."""
    if repo.state.is_relayed or layout_of(repo, ROOT).outbox:
        return []
    folders = [repo.state.folder] if repo.private_folder else []
    if relay := repo.state.relay():
        folders.append(relay)
    return [folder for folder in folders if any(name.endswith(PENDING_NAME) for name in os.listdir(folder))]


def _package_layout(repo: Repo, package: str) -> Layout:
    root = layout_of(repo, ROOT)
    names = (f"{package}/{name}" for name in (HANDOFF_NAME, WORKLOG_NAME, PENDING_NAME))
    handoff, log, pending = (Place(repo.root / name, name, name) for name in names)
    for place in (handoff, log):
        # Through a link, two memories could share a file, or one could lie outside the repository.
        if Path(os.path.realpath(place.path)) != place.path:
            raise HandoffError(f"{place.name} is a link, or lies behind one", "give the package real files of its own")
    layout = Layout(handoff, log, pending, uses_pull_requests=root.uses_pull_requests, package=package)
    if not set(layout.all_git_names).isdisjoint(root.all_git_names):
        hint = f"move those, or leave it out of the packages in {CONFIG_NAME}"
        raise HandoffError(f"{package} cannot be a package, as the root's memory has files there", hint)
    return layout


def _root_layout(repo: Repo) -> Layout:
    if repo.private_folder:
        return _private_layout(repo, repo.private_folder)
    log = _place(repo, repo.config.worklog)
    beside = posixpath.join(posixpath.dirname(log.git_name), PENDING_NAME)
    pending = Place(log.path.with_name(PENDING_NAME), beside, beside)
    layout = Layout(_place(repo, repo.config.handoff), log, pending, uses_pull_requests=repo.config.pull_requests)
    names = {place.path.name.upper() for place in layout.both}
    if layout.handoff.path == layout.log.path or names & {name.upper() for name in INSTRUCTION_NAMES}:
        raise HandoffError(
            "the handoff and the log must be two files, and neither an instruction file",
            f"correct their paths in {CONFIG_NAME}",
        )
    return layout


def _private_layout(repo: Repo, folder: Path) -> Layout:
    shown = repo.relative(folder) if folder.is_relative_to(repo.root) else folder.as_posix()
    return Layout(
        Place(folder / HANDOFF_NAME, f"{shown}/{HANDOFF_NAME}"),
        Place(folder / WORKLOG_NAME, f"{shown}/{WORKLOG_NAME}"),
        Place(outbox_in(repo.state.folder, ROOT), f"{STATE_NAME}/{PENDING_NAME}"),
        is_tracked=False,
    )


def _place(repo: Repo, name: str) -> Place:
    path = repo.markdown_path(name)
    place = Place(path, name, repo.relative(path))
    # People do ignore their own HANDOFF.md. But a clone must not name `CLAUDE.local.md` as the handoff.
    if is_usual_name(path.name) or not path.exists():
        return place
    if repo.git.ignored([place.git_name]) and repo.git.run("ls-files", "--", CONFIG_NAME, *literal([name])).text:
        raise HandoffError(f"{name} is a file that git ignores", "track it, or name another in " + CONFIG_NAME)
    return place


def memory_files(repo: Repo) -> Callable[[str], bool]:
    """Return a test for the handoffs, the logs and the pending entries of all memories."""
    root = layout_of(repo, ROOT)
    return lambda path: path in root.git_names or root.is_pending(path) or repo.packages.is_memory_file(path)


def own_files(repo: Repo) -> Callable[[str], bool]:
    """Return a test for the files that `init` and `end` write. Changing them is not work."""
    root, is_memory = layout_of(repo, ROOT), memory_files(repo)
    linked = (Path(os.path.realpath(repo.root / name)) for name in INSTRUCTION_NAMES)
    names = {repo.relative(path) for path in linked if path.is_relative_to(repo.root)}
    names |= {root.handoff.name, root.log.name, CONFIG_NAME, ".gitattributes", *INSTRUCTION_NAMES}
    names |= {f"{package}/.gitattributes" for package in repo.packages.listed}
    if repo.config.pull_requests:
        names |= {root.ignore_file, *(f"{package}/.gitignore" for package in repo.packages.listed)}

    def is_own(path: str) -> bool:
        return path in names or is_memory(path) or re.fullmatch(_AGENT_SETTINGS, path) is not None

    return is_own


def log_stamp_of(repo: Repo, layout: Layout, stamp: str | None = None) -> str:
    """Return a text that changes whenever the log or a pending file does. `stamp` is the log's, where that is known."""
    return _stamp(str(layout.log.path), str(layout.pending.path), stamp) + _how_logs_are_read(repo)


def log_stamps(repo: Repo) -> dict[str, str]:
    """Return the stamp of each memory's log. Every hook asks, so it makes no `Layout` and no `Path` for a package."""
    stamps = {ROOT: log_stamp_of(repo, layout_of(repo, ROOT))}
    root, ending = str(repo.root), _how_logs_are_read(repo)
    for package in repo.packages.listed:
        stamps[package] = _stamp(f"{root}/{package}/{WORKLOG_NAME}", f"{root}/{package}/{PENDING_NAME}") + ending
    return stamps


def stamp_of_all_logs(repo: Repo) -> str:
    return checksum("".join(log_stamps(repo).values()))


def _stamp(log: str, pending: str, stamp: str | None = None) -> str:
    status = status_of(log)
    changed = status.st_ctime if status else 0
    stamp = stamp_from(status) if stamp is None else stamp
    if folder := stamp_of(pending):
        with suppress(NotADirectoryError, FileNotFoundError), os.scandir(pending) as found:
            statuses = [file.stat(follow_symlinks=False) for file in found]
            changed = max([changed, *(status.st_ctime for status in statuses)])
            folder += str(sum(status.st_ctime_ns + status.st_mtime_ns + status.st_size for status in statuses))
    # Where file times are whole seconds, a second edit soon after the first leaves the same stamp.
    is_settled = changed % 1 != 0 or time.time() - changed > 3
    return stamp + folder + ("" if is_settled else make_id())


def _how_logs_are_read(repo: Repo) -> str:
    in_outboxes = repo.state.folder.glob(f"*{PENDING_NAME}/*") if _uses_relay(repo) else []
    waiting = "".join(map(stamp_of, sorted(in_outboxes)))
    # What a revert takes out of the log is salvaged only once it is committed.
    return waiting + repo.config.encoding + ("reverting" if (repo.git.directory / "REVERT_HEAD").exists() else "")


class LeftOut(HandoffError):
    """The memory is tracked, but a sparse checkout keeps it off the disk."""


def refuse_if_left_out(repo: Repo, layout: Layout) -> None:
    """Raise rather than read no history, or start an empty one over the tracked one."""
    missing = [place.git_name for place in layout.places if place.git_name and not os.path.lexists(place.path)]
    if left_out := repo.git.left_out_by_sparse_checkout(missing):
        folder = posixpath.dirname(left_out[0]) or f"/{left_out[0]}"
        raise LeftOut(f"{left_out[0]} is outside the sparse checkout", f"run `git sparse-checkout add {folder}`")
