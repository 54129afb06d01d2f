"""The one kind of expected failure. The entry point prints it; nothing below exits."""


class HandoffError(Exception):
    """What went wrong, in one line, and the step that mends it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}; {self.hint}"


def from_system(error: OSError) -> HandoffError:
    place = f": {error.filename}" if error.filename else ""
    may_be_held_open = getattr(error, "winerror", None) in (5, 32)
    hint = (
        "close any program that holds the file open, and try again" if may_be_held_open else "mend that and try again"
    )
    return HandoffError(f"{error.strerror or error}{place}", hint)
