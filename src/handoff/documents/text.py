"""Small operations on text that every format needs."""

import os
import re
import unicodedata

try:
    # hashlib gives this same function, but loads OpenSSL first, which is a tenth of a hook's time.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

_ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789"
_LETTERS = 22
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"


def without_controls(text: str) -> str:
    """Drop what a terminal would act on. Line ends become LF; tabs stay."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(f"{_SEQUENCE}|{_CONTROL}", "", text) if re.search(_CONTROL, text) else text


def clean(text: str) -> str:
    """Text that is safe to print and to encode, with Hangul and kana composed."""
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
    """At most `budget` UTF-8 bytes, ending in an ellipsis if anything was cut."""
    if len(text) <= budget and size(text) <= budget:
        return text
    return text[:budget].encode()[: max(budget - 3, 0)].decode(errors="ignore").rstrip() + "…"


def sameness_key(text: str) -> str:
    """Equal for two wordings that differ only in case, spacing, escapes, bold or final punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\\", "").replace("**", "")
    return "".join(folded.split()).rstrip(".!?;:,。") or folded


def base32(number: int, length: int) -> str:
    return "".join(_ALPHABET[number >> 5 * place & 31] for place in range(length))


def digest(value: str | bytes, length: int) -> str:
    """A short stable hash. These are stored in users' files, so the method can never change."""
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    return base32(int.from_bytes(blake2b(data, digest_size=16).digest()), length)


def make_id(seed: bytes | None = None) -> str:
    """Eight characters, random unless seeded. The first is a letter, so an id is never a number."""
    noise = blake2b(os.urandom(16) if seed is None else seed, digest_size=8).digest()
    return _ALPHABET[noise[0] % _LETTERS] + base32(int.from_bytes(noise[1:]), 7)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: list[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown
