"""Judges a value by itself. Words, identifiers, paths and code are no credentials."""

import re

_TECHNICAL = (
    r"(?i)(?:oauth|sha|md|argon|pbkdf|scram|utf|base|aes|rsa|ed|hs|rs|es|tls|ipv|http|uint|int|varchar|fido|pkcs|v"
    r"|1password|2fa)[\d-]*(?:\d|$)"
)
_STANDS_IN = (
    r"(?i)\[redacted|[$%]\W*\w*[})%]?$|\$[{(]|[{<\[!]|[*•xX.]+$|\.\.\.|(?:your|my|the|example|some)[_ -]"
    r"|~?\.{0,2}(?:/[a-z_.-]+){2}"
    r"|\w+://|.*(?:x{8}|\*{4})"
    r"|(?:none|null|nil|true|false|required|optional|string|empty|changeme|redacted|secret|pass(?:word)?|pwd?)$"
)
_CODE = (
    r"[A-Za-z_][\w.:]*[!?]?[(\[<]|[A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]{2,}\w{0,24})+\W?$|[a-z]+(?:_[a-z]+\d?)+\W?$"
    r"|[A-Z]+(?:_[A-Z]+\d?)+\W?$"
)


def stands_in(value: str) -> bool:
    """Return whether a value only stands in for a credential, as `$PASSWORD` and `<token>` do."""
    return re.match(_STANDS_IN, value) is not None


def is_random(value: str) -> bool:
    """Return whether a value looks drawn at random, and not made of words."""
    if re.search(r"(?i)(?<![a-z0-9])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{16,}|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-", value):
        return True
    if re.fullmatch("[a-z]{18,}|[A-Z]{18,}", value):
        return len(re.findall("(?i)[aeiou]", value)) < len(value) / 4
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [
        piece
        for piece in pieces
        if len(piece) > 2 and re.search("(?i)[aeiouy]", piece) and not re.search("(?i)[^aeiouy]{5}", piece)
    ]
    # A random text changes between capitals, small letters and digits every other character or so.
    switches = len(pieces) - len(re.findall(r"[A-Za-z0-9]+", value))
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    is_wordy = sum(map(len, words)) >= 0.75 * letters and switches < len(value) / 4.5
    return len(value) >= 12 and not is_wordy and switches >= len(value) / 8


def is_made_up(value: str) -> bool:
    """Return whether a value looks like a password that a person chose."""
    is_mixed = re.search("[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]|[!@#^&*]\w", value)
    is_mixed = is_mixed or re.fullmatch(r"[a-z]{14,}(?<!ion)(?<!ed)(?<!ly)(?<!ing)(?<!ble)(?<!ive)", value)
    is_other = (
        re.match(_TECHNICAL, value)
        or re.match(_CODE, value)
        or re.search(r"^@|^\d+[a-z]{1,5}$|\w/\w.*\.\w{2,4}$|\.[a-z]{2,4}$", value)
    )
    return (
        len(value) >= 6
        and bool(is_mixed)
        and not is_other
        and not re.fullmatch(r"[a-z]+(?:[_/-][a-z]+)+[_-]\w+|[0-9a-f]{7}", value)
    )


def is_path(value: str) -> bool:
    return re.search(r"(?:^|/)[a-z_-]{3,}/.*[a-z]{3}|\.[a-z]{2,7}$|^[a-z]+:[a-z]+:", value) is not None


def is_code(value: str) -> bool:
    """Return whether a value that is not in quotes is a variable, a call or a type."""
    return re.match(_CODE, value) is not None
