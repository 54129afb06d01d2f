"""What a command is busy with. The code that waits or works says so here, and the command line decides what to show."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

tasks: list[str] = []  # the last is the one in hand
on_long_task: list[Callable[[str], None]] = []
_LONG = 1000


@contextmanager
def doing(task: str) -> Iterator[None]:
    tasks.append(task)
    try:
        yield
    finally:
        tasks.pop()


def counted(task: str, total: int) -> Iterator[int]:
    """Yield the numbers below `total`, and tell how far the task has come."""
    for listener in on_long_task if total >= _LONG else ():
        listener(f"{task.lower()} ({total:,} entries), once")
    for done in range(total):
        with doing(f"{task}: {done:,} of {total:,} entries"):
            yield done
