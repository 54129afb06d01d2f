"""Ids, and the short hashes that know a text again."""

import os
import re
import unicodedata
import zlib

_ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789"
_LETTERS = 22


def sameness_key(text: str) -> str:
    """Return a key that ignores case, spacing, escapes, bold and final punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\\", "").replace("**", "")
    return "".join(folded.split()).rstrip(".!?;:,。") or folded


def plain_key(text: str) -> str:
    """Return a `sameness_key` that also ignores what formatters change: emphasis, list markers and table rules."""
    if re.search(r"[*_+|<]|\d[.)] ", text):
        text = re.sub(r"(?m)^(\s*)(?:[*+]|\d+[.)])(?= )", r"\1-", text.replace("\\", ""))
        text = re.sub(r"\*|(?<![^\W_])_+|_+(?![^\W_])|(?<=\|) *:?-+:? *|<(?=https?:)|(?<=\S)>(?!\S)", "", text)
    return sameness_key(text)


def base32(number: int, length: int) -> str:
    return "".join(_ALPHABET[number >> 5 * place & 31] for place in range(length))


def checksum(text: str) -> str:
    """Return a hash for names and keys in untracked state. Unlike `digest`, it is never stored with the memory."""
    data = text.encode(errors="surrogateescape")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def digest(value: str | bytes, length: int) -> str:
    """Return a short stable hash. These are stored in users' files, so the method can never change."""
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    return base32(int.from_bytes(_blake2b(data, 16)), length)


def make_id(seed: bytes | None = None) -> str:
    """Return eight characters, random unless seeded. The first is a letter, so an id is never a number."""
    noise = os.urandom(8) if seed is None else _blake2b(seed, 8)
    return _ALPHABET[noise[0] % _LETTERS] + base32(int.from_bytes(noise[1:]), 7)


def _blake2b(data: bytes, size: int) -> bytes:
    import hashlib  # loads OpenSSL, which a hook with nothing to say does without

    return hashlib.blake2b(data, digest_size=size).digest()
