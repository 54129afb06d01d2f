"""Reading standard input without hanging: agents often leave it open and send nothing."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

_CHUNK = 1 << 20
_TICK_SECONDS = 0.02


class Input(NamedTuple):
    data: bytes  # more than the limit if there was too much, but not all of it
    is_complete: bool


def read_stdin(limit: int, patience: float | None, is_enough: Callable[[bytes], bool] | None = None) -> Input:
    """Read until the end, past `limit`, after `patience` seconds of silence, or until a pause when it `is_enough`."""
    chunks: list[bytes] = []
    # A thread, because Windows cannot wait on a pipe with a time limit.
    reader = Thread(target=_read_into, args=(chunks, limit), daemon=True)
    reader.start()
    seen = silent_ticks = 0
    while True:
        reader.join(_TICK_SECONDS)
        arrived = len(chunks)
        silent_ticks = silent_ticks + 1 if arrived == seen else 0
        seen = arrived
        if not reader.is_alive() or (silent_ticks == 1 and is_enough and is_enough(b"".join(chunks))):
            return Input(b"".join(chunks), is_complete=True)
        if patience is not None and silent_ticks * _TICK_SECONDS > patience:
            return Input(b"".join(chunks), is_complete=False)


def _read_into(chunks: list[bytes], limit: int) -> None:
    total = 0
    with suppress(OSError):
        while total <= limit and (chunk := _next_chunk()):
            chunks.append(chunk)
            total += len(chunk)


def _next_chunk() -> bytes:
    while True:
        try:
            return os.read(0, _CHUNK)
        except BlockingIOError:  # whoever shares the pipe may have set it not to wait
            time.sleep(_TICK_SECONDS)
