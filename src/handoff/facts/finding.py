"""What the check of one citation finds."""

from handoff.formats.fact_line import Cited
from handoff.light_typing import NamedTuple

INTACT, REFORMATTED, EDITED, GONE = "intact", "reformatted", "edited", "gone"


class Finding(NamedTuple):
    verdict: str
    place: Cited  # where the code stands now
    now: str = ""  # the lines that stand there, where they differ from the cited ones
