"""The short hashes by which the handoff and pending files name a task, a State or another text, and lists of them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from handoff.text.ids import digest, plain_key, sameness_key

HASH_LENGTH = 5
_HASH = rf"(\w{{{HASH_LENGTH}}})"


@lru_cache(maxsize=4096)
def text_hash(text: str) -> str:
    """Return a hash that ignores case, spacing and final punctuation."""
    return digest(sameness_key(text), HASH_LENGTH)


def loose_hash(text: str) -> str:
    """Return a hash that also outlasts a formatter."""
    return digest(plain_key(text), HASH_LENGTH)


def text_hashes(text: str) -> list[str]:
    """Return `text_hash`, and `loose_hash` if that is another."""
    return list(dict.fromkeys((text_hash(text), loose_hash(text))))


def render_times(times: Mapping[str, int]) -> str:
    """Return a word for each hash, with its time in hexadecimal."""
    return " ".join(f"{key}{time:x}" for key, time in times.items())


def parse_times(words: str) -> dict[str, int]:
    return {key: int(time, 16) for key, time in re.findall(rf"\b{_HASH}([0-9a-f]{{1,10}})\b", words)}


def render_rewordings(new_by_old: Mapping[str, str]) -> str:
    """Return a word for each rewording: the old hash and then the new one."""
    return " ".join(old + new for old, new in new_by_old.items())


def parse_rewordings(words: str) -> dict[str, str]:
    return dict(re.findall(_HASH * 2, words))
