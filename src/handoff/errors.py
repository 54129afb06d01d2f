"""The one kind of expected failure. The entry point prints it; nothing below exits."""

CLOSE_IT = "close any program that holds the file open"


class HandoffError(Exception):
    """What went wrong, in one line, and the step that mends it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}; {self.hint}"


def may_be_held_open(error: BaseException) -> bool:
    """Return whether this is how Windows refuses to replace a file that another program has open."""
    return getattr(error, "winerror", None) in (5, 32)


def from_system(error: OSError) -> HandoffError:
    place = f": {error.filename}" if error.filename else ""
    step = CLOSE_IT if may_be_held_open(error) else "mend that"
    return HandoffError(f"{error.strerror or error}{place}", f"{step} and try again")
