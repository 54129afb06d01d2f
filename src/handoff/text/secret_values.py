"""Judges a value by itself. Words, identifiers, paths and code are no credentials."""

import re

Extent = tuple[int, int]  # where a value starts and ends in a text

_TECHNICAL = (
    r"(?i)(?:oauth|sha|md|argon|pbkdf|scram|utf|base|aes|rsa|ed|hs|rs|es|tls|ipv|http|uint|int|varchar|fido|pkcs|v"
    r"|1password|2fa)[\d-]*(?:\d|$)"
    # A password may start like one of these, but goes on to a symbol or to more digits.
    r"(?!\w*[!@#$%^&*]|\d*(?!alpha|beta|rc)[a-z]{2,}\d)"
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
_HEX_OR_UUID = r"(?i)(?<![a-z0-9])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{16,}|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-"
_WORDS_RUN_TOGETHER = r"[a-z]{14,}(?<!ion)(?<!ed)(?<!ly)(?<!ing)(?<!ble)(?<!ive)"
_MENTION_AMOUNT_OR_FILE = r"^@|^\d+[a-z]{1,5}$|\w/\w.*\.\w{2,4}$|\.[a-z]{2,4}$"
_TIME = r"\d{4}-\d\d-\d\dT\d\d:[\d:.+Z-]+"
_SLUG_OR_COMMIT = r"[a-z]+(?:[_/-][a-z]+)+[_-]\w+|[0-9a-f]{7}"


def stands_in(value: str) -> bool:
    """Return whether a value only stands in for a credential, as `$PASSWORD` and `<token>` do."""
    return re.match(_STANDS_IN, value) is not None


def is_random(value: str) -> bool:
    """Return whether a value looks drawn at random, and not made of words."""
    if re.search(_HEX_OR_UUID, value):
        return True
    if re.fullmatch(_TIME, value):
        return False
    if re.fullmatch("[a-z]{18,}|[A-Z]{18,}", value):
        return len(re.findall("(?i)[aeiou]", value)) < len(value) / 4
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = filter(_can_be_pronounced, pieces)
    # A random text changes between capitals, small letters and digits every other character or so.
    switches = len(pieces) - len(re.findall(r"[A-Za-z0-9]+", value))
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    is_wordy = sum(map(len, words)) >= 0.75 * letters and switches < len(value) / 4.5
    return len(value) >= 12 and not is_wordy and switches >= len(value) / 8


def _can_be_pronounced(piece: str) -> bool:
    has_vowel = re.search("(?i)[aeiouy]", piece) is not None
    return len(piece) > 2 and has_vowel and not re.search("(?i)[^aeiouy]{5}", piece)


def is_made_up(value: str) -> bool:
    """Return whether a value looks like a password that a person chose."""
    if len(value) < 6 or re.match(_TECHNICAL, value) or is_code(value):
        return False
    if re.search(_MENTION_AMOUNT_OR_FILE, value) or re.fullmatch(f"{_SLUG_OR_COMMIT}|{_TIME}", value):
        return False
    is_mixed = re.search("[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]|[!@#^&*]\w", value)
    return bool(is_mixed or re.fullmatch(_WORDS_RUN_TOGETHER, value))


def is_path(value: str) -> bool:
    return re.search(r"(?:^|/)[a-z_-]{3,}/.*[a-z]{3}|\.[a-z]{2,7}$|^[a-z]+:[a-z]+:", value) is not None


def is_code(value: str) -> bool:
    """Return whether a value that is not in quotes is a variable, a call or a type."""
    return re.match(_CODE, value) is not None
