"""When each hook last fired, and what went wrong. A hook cannot tell the user itself."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from handoff.project.store import Store
from handoff.text.secrets import redact
from handoff.text.strings import clean, clip, one_line

_ERRORS = "hook-errors.log"
_MOST_ERRORS = 100


def _fired_path(store: Store, hook: str) -> Path:
    return store.path("fired-" + hook.replace(" ", "-"))


def note_fired(store: Store, hook: str) -> None:
    with suppress(OSError):
        _fired_path(store, hook).touch()


def last_fired(store: Store, hook: str) -> datetime | None:
    path = _fired_path(store, hook)
    return datetime.fromtimestamp(path.stat().st_mtime) if path.exists() else None


def note_error(store: Store, hook: str, error: Exception) -> None:
    line = f"{datetime.now():%Y-%m-%d %H:%M:%S} {hook}: {type(error).__name__}: {error}"
    lines = [*_errors(store)[-_MOST_ERRORS:], clip(one_line(redact(clean(line))), 500)]
    store.path(_ERRORS).write_text("\n".join(lines) + "\n", encoding="utf-8")


def last_error(store: Store, hook: str) -> str:
    return next((line.replace(f" {hook}: ", " ", 1) for line in reversed(_errors(store)) if f" {hook}: " in line), "")


def _errors(store: Store) -> list[str]:
    path = store.path(_ERRORS)
    return clean(path.read_text(encoding="utf-8", errors="replace")).splitlines() if path.exists() else []
