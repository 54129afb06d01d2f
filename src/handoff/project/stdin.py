"""Reading standard input without hanging: agents often leave it open and send nothing."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_CHUNK = 1 << 20


class Input(NamedTuple):
    data: bytes  # more than the limit if there was too much, but not all of it
    is_complete: bool


def read_stdin(limit: int, patience: float | None, is_enough: Callable[[bytes], bool] | None = None) -> Input:
    """Read until the end, past `limit`, or after `patience` seconds of silence."""
    chunks: list[bytes] = []
    progress, finished = threading.Event(), threading.Event()

    def pump() -> None:
        total = 0
        with suppress(OSError):
            while total <= limit and (chunk := os.read(0, _CHUNK)):
                chunks.append(chunk)
                total += len(chunk)
                progress.set()
        finished.set()
        progress.set()

    # A thread, because Windows cannot wait on a pipe with a time limit.
    threading.Thread(target=pump, daemon=True).start()
    pause = 0.02 if is_enough else patience
    while not finished.is_set():
        arrived = progress.wait(pause)
        if not arrived and is_enough and is_enough(b"".join(chunks)):
            return Input(b"".join(chunks), True)
        if not arrived and not (is_enough and progress.wait(patience)):
            break
        progress.clear()
    return Input(b"".join(chunks), finished.is_set())
