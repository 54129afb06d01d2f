"""What ties one commit to another: the pull requests that their subjects name, or the same words."""

import re

_PULL_REQUEST = r"(?<![\w/])#\d+\b"
_OWN_PULL_REQUEST = r"\((#\d+)\)\.?$"  # as a forge adds it to the subject of a squash
_MOST_WORDS_ADDED = 5


def own_pull_request(subject: str) -> list[str]:
    return re.findall(_OWN_PULL_REQUEST, subject)


def other_pull_requests(subject: str) -> list[str]:
    return re.findall(_PULL_REQUEST, re.sub(_OWN_PULL_REQUEST, "", subject))


def says_the_same(one: str, other: str) -> bool:
    """Return whether two lessons have the same words, but for a few before one of them, as a copied commit has."""
    shorter, longer = sorted((re.findall(r"\w+", text) for text in (one, other)), key=len)
    added = len(longer) - len(shorter)
    return added <= _MOST_WORDS_ADDED and longer[added:] == shorter
