"""Finds credentials, so that they become `[redacted]` before anything is written."""

import re
from collections.abc import Iterator
from itertools import chain

from handoff.text import secret_formats, secret_names
from handoff.text.strings import clean, clip, one_line

REDACTED = "[redacted]"
# With one of these on it, a line is left alone. They are the marks that gitleaks and detect-secrets honour.
_ALLOWED = ("gitleaks:allow", "pragma: allowlist secret")


def find_secrets(text: str) -> list[tuple[int, int]]:
    """Return the spans of credentials, in order and not overlapping."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_candidates(text)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def redact(text: str) -> str:
    if not text:
        return text
    parts, position = [], 0
    for start, end in find_secrets(text):
        parts += [text[position:start], REDACTED]
        position = end
    return "".join(parts) + text[position:]


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    spans = chain(secret_formats.find(text, lowered), secret_names.find(text, lowered))
    if not any(mark in lowered for mark in _ALLOWED):
        return spans
    lines = [found.span() for found in re.finditer(".+", text) if any(mark in found[0].lower() for mark in _ALLOWED)]
    return (span for span in spans if not any(start <= span[0] < end for start, end in lines))


def displayed(text: str, budget: int = 200) -> str:
    """Return a name or subject from git as one safe line."""
    return clip(one_line(redact(clean(text))), budget)
