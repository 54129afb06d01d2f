"""What the check of one citation finds."""

from typing import NamedTuple

from handoff.formats.fact_line import Cited

INTACT, REFORMATTED, EDITED, GONE = "intact", "reformatted", "edited", "gone"
UNCHECKED = "unchecked"  # the file exists, but is too large, unreadable, or not fetched by a partial clone
ELSEWHERE = "elsewhere"  # the code is on another branch, which shares the memory


class Finding(NamedTuple):
    verdict: str
    place: Cited  # where the code stands now
    now: str = ""  # the lines that stand there, where they differ from the cited ones
    branch: str = ""  # the one that has the code, if it is elsewhere

    @property
    def fails(self) -> bool:
        """Whether the code is known to have changed or gone."""
        return self.verdict in (REFORMATTED, EDITED, GONE)
