"""The words of any work on any code. Two texts that share only these are not about the same thing.

They keep their weight in a match. They only cannot be all that a prompt shares with a lesson from outside the log.
"""

from functools import cache

from handoff.text.telling import stems_of
from handoff.text.terms import terms

_EVERYDAY = """add annotation argument branch broken bug build bump call case change changelog check class clean cleanup
    clear code command comment commit create default delete dependency describe description diff doc docstring
    documentation empty error example explain fail failure false feature field file fix folder format function handle
    helper implement import improve instead issue latest line lint list log look main make merge message method missing
    module move name new number old option output parameter pass path problem project pull push readme refactor release
    remove rename replace repo request return revert review run set short simple simplify small split string support tag
    test true try type typo unit unused update use value variable version warning work write wrong"""


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(stems_of(_EVERYDAY.split()).values())


def subject_stems(text: str) -> set[str]:
    """Return the stems of a text's words, but for the everyday ones."""
    return set(stems_of(terms(text)).values()) - _everyday_stems()
