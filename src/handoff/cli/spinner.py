"""Shows on a terminal what a command is busy with, once it has been silent for a second."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, Thread
from typing import TYPE_CHECKING

from handoff import progress

if TYPE_CHECKING:
    from rich.live import Live

_SILENT_SECONDS = 1


def has_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class _Spinner:
    def __init__(self) -> None:
        self._terminal = RLock()  # held by whoever is using it
        self._silent_since = time.monotonic()
        self._is_on = False
        self._live: Live | None = None

    def start(self) -> None:
        self._is_on = has_a_terminal()
        if self._is_on:
            Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        with self.hidden():
            self._is_on = False

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Keep the spinner away while something else uses the terminal."""
        with self._terminal:
            if self._live:
                self._live.stop()
                self._live = None
            try:
                yield
            finally:
                self._silent_since = time.monotonic()

    def _watch(self) -> None:
        while self._is_on:
            time.sleep(0.1)
            with self._terminal:
                if self._is_on and time.monotonic() - self._silent_since > _SILENT_SECONDS:
                    self._draw(["Working", *progress.tasks][-1])

    def _draw(self, task: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        if self._live is None:
            self._dots = Spinner("dots")
            self._live = Live(
                self._dots,
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
            self._live.console.show_cursor()  # after a kill or Ctrl-Z, nothing could bring it back
        self._dots.update(text=f"{task} ({time.monotonic() - self._silent_since:.0f} s)")
        self._live.refresh()


spinner = _Spinner()
