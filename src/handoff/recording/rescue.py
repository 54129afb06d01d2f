"""A summary that could not be recorded is never lost."""

from collections.abc import Iterator
from contextlib import contextmanager

from handoff.errors import HandoffError
from handoff.formats.summary import Summary
from handoff.project.store import Store
from handoff.text.secrets import redact
from handoff.text.strings import clean


@contextmanager
def keeping_summary(store: Store, summary: Summary, text: str = "", enabled: bool = True) -> Iterator[None]:
    """If the block fails, the summary and its Markdown are saved, and the error says where."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if not enabled or (summary.mapped(clean).is_empty and not text.strip()):
            raise
        if isinstance(error, KeyboardInterrupt):
            error = HandoffError("interrupted", "try again")
        elif not isinstance(error, HandoffError):
            reason = error.strerror if isinstance(error, OSError) else repr(error)
            error = HandoffError(f"could not write: {reason}", "mend that")
        safe = redact(clean(f"{summary.as_markdown()}\n{text}")).strip() + "\n"
        path = store.rescue(safe.encode())
        where = f"is saved: `handoff end --file {path}`" if path else f"could not be saved, so here it is:\n{safe}"
        raise HandoffError(error.message, f"{error.hint}. The summary {where}") from None
