"""An error as one line and a next step."""

import sys

from handoff.errors import HandoffError, from_system
from handoff.text.secrets import redact
from handoff.text.strings import clean


def report_failure(error: Exception) -> int:
    if isinstance(error, OSError):
        error = from_system(error)
    elif not isinstance(error, HandoffError):
        error = HandoffError(
            f"unexpected {error!r}", "this is a bug; run it with HANDOFF_DEBUG=1 and report the output"
        )
    print(f"handoff: {redact(clean(str(error)))}", file=sys.stderr)
    return 2
