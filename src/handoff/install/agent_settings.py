"""The shapes of our entries in an agent's settings files, and reading such a file."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from handoff.errors import HandoffError
from handoff.repo import files

KeyPath = tuple[str | int, ...]


class JsonSettings(NamedTuple):
    """Our entries in a JSON file that the user shares."""

    file: str
    items: dict[KeyPath, list[Any]] = {}  # added to the list at each path  # noqa: RUF012
    members: dict[KeyPath, Any] = {}  # set at each path  # noqa: RUF012
    scaffold: dict[str, Any] = {}  # what a new file starts with  # noqa: RUF012
    allows_comments: bool = False


class TextSettings(NamedTuple):
    """A marked block in a file, or with `whole` a file of our own."""

    file: str
    text: str
    whole: bool = False


Settings = JsonSettings | TextSettings


def settings_text(root: Path, name: str) -> str:
    """Return a settings file's text, or nothing if it is missing or may not be read."""
    try:
        # A whole path is the person's own file, whose links may lead anywhere.
        path = Path(os.path.realpath(name)) if os.path.isabs(name) else files.inside(root, name)
        return files.read(path, name, files.MEGABYTE).text
    except (HandoffError, OSError):
        return ""
