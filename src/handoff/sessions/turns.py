"""What a session keeps of its last turn, so that the next briefing can say where it stood."""

import re

from handoff.text.secrets import redact
from handoff.text.strings import clean, clip, one_line

# Some agents hand a reminder back as if the user had typed it; this is how it is known again.
REMINDER_PREFIX = "[handoff]"
_KEPT_BYTES = 400
_ASKS_TO_REMEMBER = (
    r"\bremember(?: that\b| this\b| to\b|[:,])|from now on|going forward|keep in mind|(?:don't|do not) forget"
    r"|기억해|기억하세요|앞으로는|잊지 ?마|명심|覚えて|今後は|これからは|记住|記住|从现在起|以后都"
)


def as_kept(text: str) -> str:
    # Redaction comes first, as a credential that is cut in half is no longer recognised.
    return clip(one_line(redact(clean(text[: 20 * _KEPT_BYTES]))), _KEPT_BYTES)


def is_our_reminder(prompt: str) -> bool:
    return prompt.lstrip().startswith(REMINDER_PREFIX)


def asks_to_remember(prompt: str) -> bool:
    return re.search(_ASKS_TO_REMEMBER, prompt[:100_000].lower()) is not None
