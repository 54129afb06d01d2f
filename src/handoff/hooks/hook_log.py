"""When each hook last fired, what it hinted or refused, and what went wrong. A hook cannot tell the user itself."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from handoff.repo.state import StateFolder
from handoff.text.strings import clean, clip, one_line

_ERRORS, _HINTS, _REFUSALS = "hook-errors.log", "hints.log", "refusals.log"
_MOST_LINES = 100


def _fired_path(state: StateFolder, hook: str) -> Path:
    return state.path("fired-" + hook.replace(" ", "-"))


def note_fired(state: StateFolder, hook: str) -> None:
    with suppress(OSError):
        _fired_path(state, hook).touch()


def last_fired(state: StateFolder, hook: str) -> datetime | None:
    path = _fired_path(state, hook)
    return datetime.fromtimestamp(path.stat().st_mtime) if path.exists() else None


def note_error(state: StateFolder, hook: str, error: Exception) -> None:
    _append(state, _ERRORS, [as_line(f"{hook}: {type(error).__name__}: {error}")])


def as_line(error: str) -> str:
    """Return an error's text, which may quote the user's files, as one short line with no credential."""
    from handoff.text.secrets import redact  # slow to load, and seldom needed

    return clip(one_line(redact(clean(error))), 500)


def last_error(state: StateFolder, hook: str) -> str:
    label = f" {hook}: "
    errors = [line for line in _lines(state, _ERRORS) if label in line]
    return errors[-1].replace(label, " ", 1) if errors else ""


def _lines(state: StateFolder, name: str) -> list[str]:
    path = state.path(name)
    return clean(path.read_text(encoding="utf-8", errors="replace")).splitlines() if path.exists() else []


def _append(state: StateFolder, name: str, texts: list[str]) -> None:
    lines = [f"{datetime.now():%Y-%m-%d %H:%M} {text}" for text in texts]
    with suppress(OSError):
        state.write(name, "\n".join([*_lines(state, name)[-_MOST_LINES:], *lines, ""]).encode())


def note_hint(state: StateFolder, text: str) -> None:
    _append(state, _HINTS, [line[2:] for line in text.split("\n")[1:]])


def note_refusals(state: StateFolder, guards: list[str]) -> None:
    _append(state, _REFUSALS, guards)


def last_refusals(state: StateFolder, most: int) -> list[str]:
    return _lines(state, _REFUSALS)[-most:]


def last_hints(state: StateFolder, most: int) -> list[str]:
    return _lines(state, _HINTS)[-most:]
