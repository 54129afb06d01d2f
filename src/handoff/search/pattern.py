"""POSIX extended regular expressions, as GNU grep reads them, in Python's syntax."""

import re
import unicodedata

from handoff.errors import HandoffError
from handoff.search.matcher import Group, Node, Repeat, SafeMatcher, needs_safe_matcher, source_of

_CLASSES = {
    "alpha": r"[^\W\d_]",
    "alnum": r"[^\W_]",
    "digit": "[0-9]",
    "xdigit": "[0-9A-Fa-f]",
    "upper": "[A-ZÀ-ÖØ-ÞΑ-ΩЀ-Я]",
    "lower": "[a-zß-öø-ÿα-ωа-џ]",
    "space": r"\s",
    "blank": r"[ \t]",
    "punct": r"(?:[^\w\s\x00-\x1f]|_)",
    "graph": r"[^\s\x00-\x1f]",
    "print": r"[^\x00-\x1f\x7f]",
    "cntrl": r"[\x00-\x09\x0b-\x1f\x7f]",
}
_ESCAPES = {
    "<": r"\b(?=\w)",
    ">": r"\b(?<=\w)",
    "b": r"\b",
    "B": r"\B",
    "w": r"\w",
    "W": r"\W",
    "s": r"\s",
    "S": r"\S",
    "d": "[0-9]",
    "`": "^",
    "'": "$",
}
_TOKEN = r"\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\{(?:\d+,?\d*|,\d*)\}|."


def _each(patterns: list[str]) -> list[str]:
    return [line for text in patterns for line in unicodedata.normalize("NFC", text).split("\n")]


def needed_words(patterns: list[str], fixed: bool) -> list[str]:
    """Texts of which every matching line holds at least one. An empty one means that any line may match."""
    return [word for pattern in _each(patterns) for word in ([pattern] if fixed else _longest_literals(pattern))]


def _longest_literals(pattern: str) -> list[str]:
    """For each alternative, its longest run of plain characters outside any group."""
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


def compile_patterns(
    patterns: list[str], fixed: bool, ignore_case: bool, words: bool
) -> "list[re.Pattern[str] | SafeMatcher]":
    """One for each pattern, and for each line of one. Kept apart, their back-references stay right."""
    compiled: list[re.Pattern[str] | SafeMatcher] = []
    for pattern in _each(patterns):
        try:
            tree: Node = re.escape(pattern) if fixed else Group(_parse(pattern), captures=False)
            tree = Group([[r"(?<!\w)", tree, r"(?!\w)"]], captures=False) if words else tree
            flags = re.IGNORECASE if ignore_case else 0
            regular = re.compile(source_of(tree), flags)
            compiled.append(SafeMatcher(tree, flags) if needs_safe_matcher(tree) else regular)
        except (re.error, OverflowError, RecursionError) as error:
            reason = getattr(error, "msg", "it is too large")
            raise HandoffError(f"bad pattern {pattern!r}: {reason}", "use -F to search for it as plain text") from None
    return compiled


def _parse(pattern: str) -> list[list[Node]]:
    groups: list[list[list[Node]]] = [[[]]]  # the alternatives of each group that is open
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        sequence = groups[-1][-1]
        if _is_repeat(token):
            # `a+?` is a repeat of a repeat here, and not a lazy one.
            sequence[-1:] = [Repeat(node, *_bounds(token)) for node in sequence[-1:]]
        elif token == "|":
            groups[-1].append([])
        elif token == "(":
            groups.append([[]])
        elif token == ")" and len(groups) > 1:
            inner = groups.pop()
            groups[-1][-1].append(Group(inner))
        else:
            sequence.append(_atom(token))
    if len(groups) > 1:
        raise re.error("unmatched (")
    return groups[0]


def _bounds(token: str) -> tuple[int, int | None]:
    least, comma, most = {"*": "0,", "+": "1,", "?": "0,1"}.get(token, token[1:-1]).partition(",")
    return int(least or 0), int(most) if most else None if comma else int(least)


def _atom(token: str) -> str:
    if token in ("[", "\\"):
        raise re.error("unmatched [" if token == "[" else "trailing backslash")
    if token[0] == "\\":
        return _ESCAPES.get(token[1]) or (f"(?:{token})" if token[1] in "123456789" else re.escape(token[1]))
    if token[0] == "[":
        return _bracket(token[1:-1])
    return token if token in ".^$" else re.escape(token)


def _bracket(body: str) -> str:
    negated = body.startswith("^")
    body = body.removeprefix("^")
    if not body:
        raise re.error("unmatched [")
    if re.fullmatch(r":\w+:", body):
        raise re.error(f"a character class is written [[{body}]]")
    names = re.findall(r"\[:(\w+):\]", body)
    if unknown := set(names) - _CLASSES.keys():
        raise re.error(f"unknown character class {min(unknown)}")
    members = re.findall(r"(.)(?:-(.))?", re.sub(r"\[:\w+:\]", "", body), re.DOTALL)
    plain = "".join(re.escape(low) + (f"-{re.escape(high)}" if high else "") for low, high in members)
    if not names:
        return f"[^{plain}]" if negated else f"[{plain}]"
    options = "|".join([*(_CLASSES[name] for name in names), *([f"[{plain}]"] if plain else [])])
    return f"(?:(?!{options}).)" if negated else f"(?:{options})"
