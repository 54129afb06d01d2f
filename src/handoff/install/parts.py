"""A part of the wiring is one thing in one file. A plan collects what the parts would change."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff.errors import HandoffError
from handoff.install import json_settings, marked_block
from handoff.install.agent_settings import JsonSettings, Settings
from handoff.repo import files
from handoff.repo.files import MEGABYTE, TextFile, stamp_of
from handoff.repo.git import OR_MISSING, literal
from handoff.repo.repo import Repo

_EMPTIES_NOTE = "wired-json"  # in the state folder: by settings file, what was empty in it before `init`


class Part(ABC):
    """Both directions map a file's text, None for no file, to its new text. ValueError means "left alone"."""

    is_executable = False
    is_in_home = False  # only an agent's own module can say so, never a tracked file
    encoding = ""  # for a file that is not Unicode, in place of the configured one

    def __init__(self, repo: Repo, name: str) -> None:
        self.repo = repo
        self.name = name

    def path(self) -> Path:
        if self.is_in_home:
            return Path(os.path.realpath(os.path.expanduser(self.name)))
        path = files.inside(self.repo.root, self.name)
        if Path(self.name).suffix != path.suffix or (not path.suffix and path.name != Path(self.name).name):
            raise ValueError("it is a link to another kind of file")
        return path

    @abstractmethod
    def install(self, text: str | None) -> str | None: ...

    @abstractmethod
    def remove(self, text: str) -> str | None: ...

    def before_writing(self, original: str | None) -> None:  # noqa: B027
        """Note what `remove` will need to know."""


class BlockPart(Part):
    """A marked block at the end of a file."""

    def __init__(self, repo: Repo, name: str, block: str) -> None:
        super().__init__(repo, name)
        self.block = block

    def position(self, text: str) -> int:
        return len(text)

    def install(self, text: str | None) -> str | None:
        return marked_block.with_block(text, self.block, self.position(text or ""))

    def remove(self, text: str) -> str | None:
        return marked_block.without_block(text)


class TomlTablePart(BlockPart):
    def install(self, text: str | None) -> str | None:
        import tomllib

        new = super().install(text)
        tomllib.loads(new or "")
        return new


class OwnFilePart(Part):
    def __init__(self, repo: Repo, name: str, text: str) -> None:
        super().__init__(repo, name)
        self._text = text

    def _is_ours(self, text: str) -> bool:
        return "Written by `handoff init" in text[:100]

    def install(self, text: str | None) -> str | None:
        if text is not None and not self._is_ours(text):
            raise ValueError("it is not the file that we wrote")
        return text if text and _without_layout(text) == _without_layout(self._text) else self._text

    def remove(self, text: str) -> str | None:
        return None if self._is_ours(text) else text


def _without_layout(code: str) -> str:
    """Return code without what formatters add, remove and swap."""
    return re.sub(r"""[\s,;()'"\\]""", "", code)


class JsonPart(Part):
    def __init__(self, repo: Repo, settings: JsonSettings) -> None:
        super().__init__(repo, settings.file)
        self._settings = settings

    def install(self, text: str | None) -> str | None:
        return json_settings.installed(text or "", self._settings)

    def remove(self, text: str) -> str | None:
        return json_settings.removed(text, self._settings, self._empties()) if "handoff" in text else text

    def before_writing(self, original: str | None) -> None:
        # The person's own settings may name handoff for other reasons, and git remembers nothing of them.
        sign_of_ours = "handoff hook " if self.is_in_home else "handoff"
        if original is None or sign_of_ours not in original:
            empties = {} if original is None else json_settings.empties_of(original)
            self.repo.state.save(_EMPTIES_NOTE, self._noted() | {self.name: empties})

    def _noted(self) -> dict[str, json_settings.Empties]:
        return self.repo.state.peek(_EMPTIES_NOTE, dict[str, json_settings.Empties]) or {}

    def _empties(self) -> json_settings.Empties:
        """Return the file's empty containers from before `init`: as noted then, or else as git remembers them."""
        noted = self._noted().get(self.name)
        if noted is not None:
            return dict(noted)
        git = self.repo.git
        search = ("log", "--format=%H", "--no-textconv", "-Shandoff", "--", *literal([self.name]))
        changes = git.run(*search, ok=OR_MISSING).text.split()
        before = git.file_at(f"{changes[-1]}^" if changes else "HEAD", self.name)
        if before is None:
            return {}
        try:
            return json_settings.empties_of(files.decode(before, self.name, self.repo.config.encoding).text)
        except (ValueError, HandoffError):
            return {}


def part_for(repo: Repo, settings: Settings) -> Part:
    if isinstance(settings, JsonSettings):
        return JsonPart(repo, settings)
    kind = OwnFilePart if settings.whole else TomlTablePart
    part = kind(repo, settings.file, settings.text)
    part.is_in_home = settings.file.startswith("~/")
    return part


class FileEdit:
    """A file's text before and after a plan. None stands for no file."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.before = file.text if file.stamp else None
        self.after = self.before
        self.parts: list[Part] = []

    @property
    def verb(self) -> str:
        if self.before is None:
            return "create"
        return "remove" if self.after is None else "update"

    @property
    def is_in_home(self) -> bool:
        return any(part.is_in_home for part in self.parts)


class WiringPlan:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._edits: dict[Path, FileEdit] = {}
        self.skipped: dict[str, Exception] = {}  # files that are left alone, and why
        self.kept_folders = {repo.root, Path.home()}  # even if we leave them empty

    @property
    def edits(self) -> list[FileEdit]:
        return [edit for edit in self._edits.values() if edit.after != edit.before]

    def install(self, parts: list[Part]) -> None:
        for part in parts:
            with self._skipping(part):
                edit = self._edit_of(part)
                edit.after = part.install(edit.after)
                edit.parts.append(part)

    def remove(self, parts: list[Part]) -> None:
        for part in parts:
            with self._skipping(part):
                edit = self._edit_of(part)
                if edit.after is not None:
                    edit.after = part.remove(edit.after)

    def _edit_of(self, part: Part) -> FileEdit:
        """Return the edit of a part's file. Parts that share a file, by name or through a link, make one edit."""
        path = part.path()
        if path not in self._edits:
            self._edits[path] = FileEdit(self._read(part, path))
        return self._edits[path]

    def _read(self, part: Part, path: Path) -> TextFile:
        try:
            return files.read(path, part.name, 16 * MEGABYTE, part.encoding or self.repo.config.encoding)
        except files.NotUtf8 as error:
            if part.is_in_home:  # a project's config is no place for the encoding of the person's own file
                raise HandoffError(error.message, "retype that line, or save the file as UTF-8") from None
            raise

    @contextmanager
    def _skipping(self, part: Part) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError, HandoffError) as error:
            self.skipped[part.name] = error

    def apply(self) -> None:
        """Write the edits. The caller holds the lock."""
        for edit in self.edits:
            try:
                self._write(edit)
            except (OSError, HandoffError) as error:
                self.skipped[edit.file.name] = error
                edit.after = edit.before

    def _write(self, edit: FileEdit) -> None:
        path = edit.file.path
        if edit.after is None:
            if stamp_of(path) != edit.file.stamp:
                raise files.ChangedMeanwhile(edit.file.name)
            path.unlink()
            self._remove_empty_folders(path)
            return
        for part in edit.parts:
            part.before_writing(edit.before)
        files.replace(edit.file, edit.after.encode(), self.repo.state.path("staged-wiring"))
        if edit.before is None and any(part.is_executable for part in edit.parts):
            path.chmod(path.stat().st_mode | 0o111)

    def _remove_empty_folders(self, path: Path) -> None:
        with suppress(OSError):
            for folder in path.parents[:2]:
                if folder in self.kept_folders or ".git" in folder.parts:
                    break
                folder.rmdir()
