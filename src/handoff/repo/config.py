"""`.handoff.toml`, and where the two files are when it does not say."""

import codecs
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.repo import files
from handoff.repo.kept_toml import parse_toml

CONFIG_NAME = ".handoff.toml"
HANDOFF_NAME, WORKLOG_NAME = "HANDOFF.md", "WORKLOG.md"
PENDING_NAME = "worklog.d"
INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")

# Without case, hyphens or underscores, in order of preference.
_USUAL_NAMES = {
    "handoff": "handoff handover sessionhandoff 인수인계 引き継ぎ 引継ぎ 交接 交接文档",
    "worklog": "worklog sessionlog devlog 작업일지 작업로그 作業ログ 作業記録 工作日志 开发日志 tuntikirjanpito",
}
_USUAL_FOLDERS = ("docs", "doc", "notes", ".claude", ".agents", ".github")
_SOURCES = ("commit", "document", "branch")
# Agents cut a hook's output at 10,000 bytes, so the briefing can only be made smaller.
_RANGES = {
    "handoff_bytes": (1000, 1_000_000),
    "briefing_bytes": (2000, 9000),
    "reminder_minutes": (0, 100_000),
    "expiry_days": (1, 10_000),
}


class Config(NamedTuple):
    handoff: str = HANDOFF_NAME
    worklog: str = WORKLOG_NAME
    handoff_bytes: int = 6000
    briefing_bytes: int = 9000
    reminder_minutes: int = 20
    expiry_days: int = 28
    encoding: str = ""
    pull_requests: bool = False
    documents: Sequence[str] = ()
    skip_sources: Sequence[str] = ()
    packages: Sequence[str] = ()


def read_settings(root: Path, kept: Path | None = None) -> dict[str, object]:
    if not os.path.lexists(root / CONFIG_NAME):
        return {}
    path = files.inside(root, CONFIG_NAME)
    if path.suffix != ".toml":
        raise HandoffError(f"{CONFIG_NAME} is a link to something other than a TOML file", "remove the link")
    try:
        text = files.read(path, CONFIG_NAME, files.MEGABYTE).text
    except HandoffError as error:
        raise HandoffError(error.message, "save it as a small UTF-8 file") from None
    try:
        return parse_toml(text, kept)
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<< " in f"\n{text}":
            hint = "edit it; where two branches each added a package, keep both lines, and delete the markers"
            raise HandoffError(f"{CONFIG_NAME} has conflict markers", hint) from None
        raise HandoffError(f"{CONFIG_NAME} is not valid TOML: {error}", "correct it or delete it") from None


def load_config(root: Path, chosen: dict[str, object] | None = None, kept: Path | None = None) -> Config:
    """Return the settings. Unknown keys are passed over, as they may be a later version's.

    `kept` is where the parsed file may be kept.
    """
    given = read_settings(root, kept) | (chosen or {})
    settings = {key: value for key, value in given.items() if key in Config._fields}
    packages = _packages_in(root, settings.pop("packages", []))
    for key, value in settings.items():
        _validate(key, value)
    for key, default in (("handoff", HANDOFF_NAME), ("worklog", WORKLOG_NAME)):
        name = settings.get(key) or discover(root, key) or default
        settings[key] = _spelled_as_on_disk(root, str(name))
    return Config(**settings, packages=packages)  # type: ignore[arg-type]


def _packages_in(root: Path, listed: object) -> list[str]:
    hint = 'use a list of folders below the root, such as ["packages/api"]'
    if not isinstance(listed, list):
        raise HandoffError(f"{CONFIG_NAME}: packages is {listed!r}", hint)
    for name in listed:
        if not isinstance(name, str) or not may_be_a_package(name):
            raise HandoffError(f"{CONFIG_NAME}: packages has {name!r}", hint)
    return sorted({_spelled_as_on_disk(root, name) for name in listed})


def may_be_a_package(name: str) -> bool:
    """Return whether a path is a plain one, to a folder below the root that is neither git's nor ours."""
    parts = name.replace("\\", "/").lower().removeprefix("./").removesuffix("/").split("/")
    # Windows takes `.GIT.` for `.git`. Without its dots, `..` is empty.
    is_below = {"", ".git", ".handoff", PENDING_NAME}.isdisjoint(part.rstrip(". ") for part in parts)
    return is_below and _is_plain(name) and name[1:2] != ":"


def _is_plain(path: str) -> bool:
    return path.isprintable() and set('`"<>').isdisjoint(path)


def _validate(key: str, value: object) -> None:
    if key in _RANGES:
        least, most = _RANGES[key]
        if type(value) is not int or not least <= value <= most:
            raise HandoffError(f"{CONFIG_NAME}: {key} is {value!r}", f"use a whole number from {least} to {most}")
    elif key == "pull_requests":
        if not isinstance(value, bool):
            raise HandoffError(f"{CONFIG_NAME}: {key} is {value!r}", "use true or false, without quotes")
    elif key == "documents":
        if not isinstance(value, list) or not all(map(_is_pattern_inside, value)):
            raise HandoffError(
                f"{CONFIG_NAME}: {key} is {value!r}",
                'use a list of paths inside the repository, such as ["notes/*.md"]',
            )
    elif key == "skip_sources":
        if not isinstance(value, list) or any(name not in _SOURCES for name in value):
            raise HandoffError(f"{CONFIG_NAME}: {key} is {value!r}", f"use a list with any of {list(_SOURCES)}")
    else:
        _validate_text(key, value)


def _is_pattern_inside(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and value[:1] not in "/\\" and ".." not in value.split("/")


def _validate_text(key: str, value: object) -> None:
    if not isinstance(value, str):
        raise HandoffError(f"{CONFIG_NAME}: {key} is {value!r}", "put a text in quotes there")
    if key == "encoding":
        try:
            "a".encode(codecs.lookup(value).name)
        except (LookupError, ValueError):
            raise HandoffError(f"{CONFIG_NAME}: unknown encoding {value!r}", 'name one such as "cp949"') from None
    elif not _is_plain(value):
        raise HandoffError(f"{CONFIG_NAME}: {key} is {value!r}", "use a plain path, such as docs/WORKLOG.md")


def _composed(name: str) -> str:
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _spelled_as_on_disk(root: Path, name: str) -> str:
    """Return a name as the disk has it. macOS writes Hangul decomposed, and people type it composed."""
    name = os.path.normpath(name.replace("\\", "/")).replace(os.sep, "/")
    if name.isascii() or os.path.lexists(root / name):
        return name
    folder, slash, wanted = name.rpartition("/")
    for present in _names_in(root / folder):
        if _composed(present) == _composed(wanted):
            return folder + slash + present
    return name


def _plain_stem(name: str) -> str:
    """Return a Markdown file's name as `_USUAL_NAMES` has it, and nothing for any other file."""
    stem, _, suffix = name.rpartition(".")
    if suffix.lower() != "md":
        return ""
    return _composed(stem).lower().replace("-", "").replace("_", "")


def is_usual_name(name: str) -> bool:
    return any(_plain_stem(name) in stems.split() for stems in _USUAL_NAMES.values())


def discover(root: Path, key: str) -> str | None:
    """Return the path of a handoff or a log that is there already, under one of the usual names."""
    usual = _USUAL_NAMES[key].split()
    for folder in ("", *_USUAL_FOLDERS):
        if folder and os.path.islink(root / folder):
            continue
        if names := [name for name in _names_in(root / folder) if _plain_stem(name) in usual]:
            best = min(names, key=lambda name: usual.index(_plain_stem(name)))
            return f"{folder}/{best}" if folder else best
    return None
