"""Small operations on text that every format needs."""

import re
import unicodedata

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"


def without_controls(text: str) -> str:
    """Drop what a terminal would act on. Line ends become LF; tabs stay."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(f"{_SEQUENCE}|{_CONTROL}", "", text) if re.search(_CONTROL, text) else text


def clean(text: str) -> str:
    """Return text that is safe to print and to encode, with Hangul and kana composed."""
    text = without_controls(text)
    if text.isascii():
        return text
    text = text.encode("utf-8", "replace").decode()
    if unicodedata.is_normalized("NFC", text):
        return text
    # Full NFC would also swap characters that the writer chose, such as the angstrom sign.
    decomposed = r"[\u1100-\u11ff]+|[\u3041-\u30ff][\u3099\u309a]"
    return re.sub(decomposed, lambda found: unicodedata.normalize("NFC", found[0]), text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def size(text: str) -> int:
    return len(text.encode())


def clip(text: str, budget: int) -> str:
    """Return at most `budget` UTF-8 bytes, ending in an ellipsis if anything was cut."""
    if len(text) <= budget and size(text) <= budget:
        return text
    return text[:budget].encode()[: max(budget - 3, 0)].decode(errors="ignore").rstrip() + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: list[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def newline_of(data: bytes) -> bytes:
    sample = data[:65536]
    return b"\r\n" if sample.count(b"\r\n") * 2 > sample.count(b"\n") else b"\n"


def as_whole_words(text: str) -> str:
    """Return a pattern for a text that is no part of a longer name. Other scripts may follow it without a space."""
    before = r"(?<![A-Za-z0-9_])" if re.match(r"(?a)\w", text) else ""
    after = r"(?![A-Za-z0-9_])" if re.search(r"(?a)\w$", text) else ""
    return before + re.escape(text) + after
