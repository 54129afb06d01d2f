"""`handoff hook AGENT file`. It follows every read and edit, so it first looks whether it has anything to say.

That look reads two notes that the full hook leaves in the store. A planted or damaged one can only make it silent.
"""

import json
import os

from handoff.project.stamps import stamp_of
from handoff.sessions.touched import NAMES_NOTE, note_name, touched_paths
from handoff.text.file_names import names_of

_PAYLOAD_LIMIT = 16 * 1024 * 1024


def run(arguments: list[str]) -> int:
    data, payload = _read_payload()
    try:
        if payload is not None and _has_nothing_to_say(payload):
            return 0
    except (ValueError, TypeError, OSError):
        pass  # the full hook makes the notes anew
    from handoff.hooks.agent import run as run_in_full

    return run_in_full(arguments, data)


def _read_payload() -> tuple[bytes, dict[str, object] | None]:
    """Read until the JSON is whole, as an agent may leave the pipe open."""
    data = b""
    while len(data) <= _PAYLOAD_LIMIT and (chunk := os.read(0, 1 << 20)):
        data += chunk
        try:
            if data.rstrip().endswith(b"}"):
                return data, json.loads(data.decode(errors="replace").lstrip("\ufeff"))
        except ValueError:
            continue
    return data, None


def _has_nothing_to_say(payload: dict[str, object]) -> bool:
    paths = touched_paths(payload)
    if not paths:
        return True
    folder = os.path.realpath(str(payload.get("cwd") or os.getcwd()))
    while not os.path.lexists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    header, _, names = _read(folder, NAMES_NOTE).partition("\n")
    if any(stamp_of(os.path.join(folder, path)) != stamp for path, stamp in json.loads(header)):
        return False
    paths = [path for path in paths if any(f"\n{name}\n" in names for name in names_of(path))]
    session = payload.get("session_id") or payload.get("sessionId") or payload.get("conversation_id") or ""
    handled = _read(folder, note_name(str(session))).split("\n") if paths else []
    return all(path in handled for path in paths)


def _read(root: str, name: str) -> str:
    path = os.path.join(root, ".handoff", name)
    if os.path.islink(path) or not os.path.isfile(path):
        raise FileNotFoundError(path)
    with open(path, encoding="utf-8") as note:
        return note.read()
