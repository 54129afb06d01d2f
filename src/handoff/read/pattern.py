"""POSIX extended regular expressions, as GNU grep reads them, for the `regex` package."""

import re
import unicodedata
from importlib import import_module
from typing import Any

from handoff.errors import HandoffError

_ESCAPES = {"<": r"\m", ">": r"\M", "d": "[0-9]", "`": "^", "'": "$"} | {
    sign: f"\\{sign}" for sign in "bBwWsS123456789"
}
_SECONDS_A_LINE = 2
_TOKEN = r"\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\{(?:\d+,?\d*|,\d*)\}|."


def _lines_of(patterns: list[str]) -> list[str]:
    return [line for text in patterns for line in unicodedata.normalize("NFC", text).split("\n")]


def needed_words(patterns: list[str], fixed: bool) -> list[str]:
    """Return texts of which every matching line holds at least one. An empty one means that any line may match."""
    return [word for pattern in _lines_of(patterns) for word in ([pattern] if fixed else _longest_literals(pattern))]


def _longest_literals(pattern: str) -> list[str]:
    """Return for each alternative, its longest run of plain characters outside any group."""
    alternatives, depth = [[""]], 0
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        runs = alternatives[-1]
        depth = max(depth + (token == "(") - (token == ")"), 0)
        if token == "|" and not depth:
            alternatives.append([""])
        elif _is_repeat(token):
            runs[-1:] = [runs[-1][:-1], ""]
        elif not depth and re.fullmatch(r"[^.^$()|\\\[]|\\[^\w<>`']", token):
            runs[-1] += token[-1]
        else:
            runs.append("")
    return [max(runs, key=len) for runs in alternatives]


def _is_repeat(token: str) -> bool:
    return token in ("*", "+", "?") or (token[0] == "{" and len(token) > 1)


def compile_patterns(patterns: list[str], fixed: bool, ignore_case: bool, words: bool) -> list[re.Pattern[str]]:
    """Return one for each pattern, and for each line of one. Kept apart, their back-references stay right."""
    compiled = []
    for pattern in _lines_of(patterns):
        # Plain words need no time limit, and so can do without `regex`, which is slow to load.
        engine: Any = re if fixed or not re.search(r"[\[\\*+?{(]", pattern) else import_module("regex")
        try:
            source = re.escape(pattern) if fixed else _translated(pattern)
            source = rf"(?<!\w)(?:{source})(?!\w)" if words else source
            compiled.append(engine.compile(source, re.IGNORECASE if ignore_case else 0))
        except (re.error, engine.error, OverflowError, RecursionError) as error:
            reason = getattr(error, "msg", "it is too large")
            raise HandoffError(f"bad pattern {pattern!r}: {reason}", "use -F to search for it as plain text") from None
    return compiled


def matches(pattern: Any, line: str) -> bool:
    if isinstance(pattern, re.Pattern):
        return pattern.search(line) is not None
    try:
        return pattern.search(line, timeout=_SECONDS_A_LINE) is not None
    except TimeoutError:
        raise HandoffError("the pattern takes too long on one line", "take a repeat out of the other") from None


def _translated(pattern: str) -> str:
    groups: list[list[str]] = [[]]  # the pieces of each group that is open
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        pieces = groups[-1]
        if _is_repeat(token):
            # `a+?` is a repeat of a repeat here, and not a lazy one.
            pieces[-1:] = [piece if piece == "|" else f"(?:{piece}){token}" for piece in pieces[-1:]]
        elif token == "(":
            groups.append([])
        elif token == ")" and len(groups) > 1:
            groups.pop()
            groups[-1].append(f"({''.join(pieces)})")
        else:
            pieces.append(_atom(token))
    if len(groups) > 1:
        raise re.error("unmatched (")
    return "".join(groups[0])


def _atom(token: str) -> str:
    if token in ("[", "[]", "[^]", "\\"):
        raise re.error("trailing backslash" if token == "\\" else "unmatched [")
    if re.fullmatch(r"\[:\w+:\]", token):
        raise re.error(f"a character class is written [{token}]")
    if token[0] == "\\":
        return f"(?:{_ESCAPES.get(token[1]) or re.escape(token[1])})"
    if token[0] == "[":
        return token.replace("\\", "\\\\")
    return token if token in ".^$|" else re.escape(token)
