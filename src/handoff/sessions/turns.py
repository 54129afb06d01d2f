"""What was said in a session, kept so that what no entry has recorded still reaches the next one."""

import re
from typing import NamedTuple

from handoff.text.secrets import redact
from handoff.text.strings import clean, clip, one_line

# Some agents hand a reminder back as if the user had typed it; this is how it is known again.
REMINDER_PREFIX = "[handoff]"
MOST_TURNS = 20
PROMPT_BYTES, ANSWER_BYTES = 400, 700
_ASKS_TO_REMEMBER = (
    r"(?<!\bi )(?<!\byou )(?<!'t )(?<!\bnot )\bremember(?: that\b| this\b| to\b| we\b| for\b|[:,]| [-–—] )"
    r"|from now on|going forward|keep in mind"
    r"|(?:don't|do not|never) forget|for future reference|make a note|기억해|기억하세요|앞으로는|잊지 ?마|명심"
    r"|覚えて|今後は|これからは|记住|記住|从现在起|以后都"
)
# Editors and agents wrap what they add to a prompt in tags whose names have two words, or are one of a few.
_ADDED = (
    r"(?sm)(?:^|(?<=>)) *<((?!user_?[qQrR])(?:[a-z]+(?:[_-]|(?=[A-Z]))[\w-]+|attachments?|context"
    r"|selection))(?: [^<>]*)?(?:/>|>.*?(?:</\1>|\Z))"
)
_PLEASANTRIES = (
    r"\b(?:thanks?|thank you|thx|ty|ok(?:ay)?|k|great|good|nice|cool|perfect|awesome|excellent|lgtm|looks|sounds"
    r"|got it|cheers|bye"
    r"|goodbye|hi|hello|hey|sure|yes|yep|yeah|please|so much|a lot|very|well|done|work|job|go on|go ahead"
    r"|continue|do it|see you|later"
    r"|tomorrow|night|that'?s all|that is all|for (?:now|today)|you'?re welcome|you are welcome|welcome"
    r"|no problem|any ?time|my pleasure"
    r"|(?:glad|happy) (?:to|i could) help|let me know if .{0,60}|have a \w+ \w+|is there anything else.{0,40}"
    r"|all set|and|then|again)\b"
    r"|(?:고마|고맙|감사|수고|좋아|좋습|알겠|천만|안녕|오케이|계속|진행해)\w*|\b(?:네|넵|응|ㅇㅇ|ㄱㅅ)\b"
    r"|ありがとう\w{0,7}|お疲れ\w{0,6}|了解\w{0,4}|どういたしまして|はい|続けて|谢谢你?|好的?|不客气|辛苦了|再见|继续"
)


class Turn(NamedTuple):
    prompt: str
    answer: str
    tick: int  # when it was last added to


def typed_by_user(prompt: str) -> str:
    """Return a prompt without what an editor or an agent has added to it."""
    if prompt.lstrip().startswith(REMINDER_PREFIX):
        return ""
    prompt = re.sub(r"</?user_?(?:[qQ]uery|[rR]equest)>", "\n", prompt[:200_000]) if "<" in prompt else prompt
    return (re.sub(_ADDED, "", prompt) if "<" in prompt else prompt).strip()


def as_kept(text: str, budget: int) -> str:
    # Redaction comes first, as a credential that is cut in half is no longer recognised.
    return clip(one_line(redact(clean(text[: 4 * budget]))), budget)


def asks_to_remember(prompt: str) -> bool:
    return re.search(_ASKS_TO_REMEMBER, prompt[:100_000].lower().replace("’", "'")) is not None


def is_pleasantry(text: str) -> bool:
    return len(text) < 200 and not re.search(r"\w", re.sub(_PLEASANTRIES, "", text.lower().replace("’", "'")))
