"""Folders for untracked state. Anything in one may be missing or damaged at any time."""

import json
import os
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar, get_origin

from handoff.errors import HandoffError
from handoff.repo import files
from handoff.repo.typed_json import from_json
from handoff.text.ids import digest

_RELAY = "relay"  # a mark in the stand-in, and in `home` the note of where that is
T = TypeVar("T")


class StateFolder:
    """A folder of small files. Where it cannot be trusted or written, one in the temporary folder stands in."""

    def __init__(
        self,
        home: Path,
        is_trusted: Callable[[], bool] = lambda: True,
        prepare: Callable[[Path], None] = lambda folder: None,
    ) -> None:
        self.home = home
        self._is_trusted, self._prepare = is_trusted, prepare

    @cached_property
    def _may_read_home(self) -> bool:
        return not self.home.is_symlink() and self._is_trusted()

    @cached_property
    def folder(self) -> Path:
        """Where files are written."""
        if self._may_read_home:
            with suppress(OSError):
                self.home.mkdir(parents=True, exist_ok=True)
                if files.is_writable(self.home):
                    self._prepare(self.home)
                    return self.home
        return self.stand_in()

    def stand_in(self) -> Path:
        """Return the folder, for this user alone, that takes the place of `home`."""
        import tempfile  # slow to load, and seldom needed

        user = os.getuid() if hasattr(os, "getuid") else None
        folder = Path(tempfile.gettempdir(), f"handoff-{user}-{digest(str(self.home), 12)}")
        folder.mkdir(mode=0o700, exist_ok=True)
        if not _is_own_folder(folder):
            raise HandoffError(f"neither {self.home} nor {folder} can be used", f"remove {self.home}")
        return folder

    def open_relay(self) -> None:
        """Tell commands that cannot write `home` that a hook will fetch what they leave in the stand-in."""
        if self.folder == self.home and not self.relay():
            (self.stand_in() / _RELAY).touch()
            self.save(_RELAY, str(self.stand_in()))

    def relay(self) -> Path | None:
        """Return the stand-in that hooks fetch from, if it is still there and may be written."""
        note = self.home / _RELAY
        noted = _load(note, str) if note.is_file() and not note.is_symlink() else None
        if not noted:
            return None
        relay = Path(noted)
        # A sandbox may have a temporary folder of its own at the same path. That one lacks the mark.
        is_usable = _is_own_folder(relay) and (relay / _RELAY).exists() and files.is_writable(relay)
        return relay if is_usable and self._may_read_home else None

    @cached_property
    def is_relayed(self) -> bool:
        """Whether this command's files go into the stand-in that hooks fetch from."""
        relay = self.relay()
        return relay is not None and relay == self.folder

    def path(self, name: str) -> Path:
        """Return a place for a file, cleared of any link or folder that stands there."""
        path = self.folder / name
        make_way(path)
        return path

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in os.listdir(self.folder) if name.startswith(prefix))

    def names_to_load(self, prefix: str) -> list[str]:
        at_home = os.listdir(self.home) if self.is_relayed else []
        return sorted({*self.names(prefix), *(name for name in at_home if name.startswith(prefix))})

    def load(self, name: str, kind: type[T]) -> T | None:
        """Return what `save` stored, or None."""
        value = _load(self.path(name), kind)
        return _load(self.home / name, kind) if value is None and self.is_relayed else value

    def peek(self, name: str, kind: type[T]) -> T | None:
        """Return what `load` would, without making the folder."""
        return self.load(name, kind) if os.path.lexists(self.home) else None

    def versions(self, name: str, kind: type[T]) -> Iterator[T]:
        """Yield what `save` stored in `home` and in its stand-in. A hook may write the one, and a sandbox the other."""
        if self._may_read_home and (value := _load(self.home / name, kind)) is not None:
            yield value
        if (value := _load(self.stand_in() / name, kind)) is not None:
            yield value

    def save(self, name: str, value: object, durable: bool = False) -> None:
        self.write(name, json.dumps(value, separators=(",", ":")).encode(), durable)

    def write(self, name: str, data: bytes, durable: bool = False) -> None:
        staged = self.path(f"tmp-{os.getpid()}-{threading.get_ident()}")
        files.write_new(staged, data, durable)
        files.rename(staged, self.path(name))

    def delete(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)


def _is_own_folder(path: Path) -> bool:
    status = files.status_of(path)
    return status is not None and stat.S_ISDIR(status.st_mode) and files.is_own(status)


def _load(path: Path, kind: type[T]) -> T | None:
    try:
        *_, last_line = path.read_bytes().split(b"\n")  # release 0.2 wrote a checksum above it
        value = from_json(kind, json.loads(last_line))
    except (OSError, ValueError, TypeError, AttributeError):
        return None
    return value if isinstance(value, get_origin(kind) or kind) else None


def make_way(path: Path) -> None:
    """Remove a link or a folder that stands where one of our files belongs."""
    if path.is_symlink():
        path.unlink(missing_ok=True)
    elif path.is_dir():
        import shutil  # slow to load, and seldom needed

        shutil.rmtree(path, ignore_errors=True)
