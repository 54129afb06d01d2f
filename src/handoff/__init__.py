"""Memory for coding agents in two Markdown files, kept in git."""

from handoff.errors import HandoffError

__version__ = "0.1.0"
__all__ = ["HandoffError", "__version__"]
