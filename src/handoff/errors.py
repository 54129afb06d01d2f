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
    return HandoffError(f"{error.strerror or error}{place}", "mend that and try again")
