"""What a commit's message says in its author's own words, without what tools and templates have put there."""

import re
from typing import NamedTuple

from handoff.text.strings import one_line, size

_BOT = r"(?i)\[bot\]|(?:^|[ _-])(?:ro)?bot$|^(?:dependabot|renovate|greenkeeper|github.actions|semantic-release)"
_REVERT = r"(?i:revert(?:s|ed)?)\b"
_REVERTED = (
    r"This reverts commit ([0-9a-f]{7,64})(?:, reversing\s+changes made to \w+| \(.{0,200}?, \d{4}-\d\d-\d\d\))?\.?"
)
_NOT_PROSE = (
    # Trailers.
    r"(?i:\w+(?:-\w+)*-(?:by|id|to|on|url|from|revid|session)|cc|bug|refs?|link|see|test(?:ed| plan)?|reviewers?"
    r"|differential revision|(?:fix|clos|resolv)e[sd]|issue|pr|ticket|pair(?:ed with)?|solo) ?: ?"
    r"|[A-Z][A-Z_]+=\S+$|\(cherry picked from |\W*Generated with |Squashed commit of|Conflicts:"
    # References with no words of their own.
    r"|(?i:(?:\b(?:fix(?:e[sd])?|clos(?:e[sd])?|resolves?|refs?|see|also|and|part of|related to)\b"
    r"|[\w/-]{0,80}#\d+|https?://\S+|[\s,.:;*-])++)$|\[[^\]]+\]: \S+$"
    # A template's headings and boxes, rules, and what `git merge --squash` lists.
    r"|#+(?:\s|$)|[-*] \[[ xX]\]|\W+$|commit [0-9a-f]{40}|(?:Author|Date|Merge): "
)
_ADDRESS = r"<?(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+>?"
_LABEL = r"[\w-]+(?: [\w-]+){0,2} ?: "
_BESIDE_NAMES = ("and", "with", "de", "van", "von", "der")
_BULLET = r"\s*[-*+•] +"
_GIVES_A_REASON = (
    r"(?i)\b(?:because|since|so that|so (?:we|it|the)|otherwise|instead|rather than|due to|avoids?|prevents?|caus\w+)\b"
    r"|때문|위해|ため|ので|因为|为了|避免"
    r"|(?-i:[a-z)`]{3}\. [A-Z][a-z]+(?: \S+){4})"  # or it goes on with a second sentence
)
_LEAST_BYTES = 25
_LINE_BYTES = 72  # git's custom for a subject


class Message(NamedTuple):
    subject: str
    reason: str
    is_revert: bool
    reverted: tuple[str, ...]  # the hashes that git's own sentence names

    @property
    def text(self) -> str:
        return f"{self.subject.rstrip('.')} — {self.reason}" if self.reason else self.subject


def is_bot(author: str) -> bool:
    return re.search(_BOT, author) is not None


def names_what_it_reverts(body: str) -> bool:
    return re.search(_REVERTED, body) is not None


def is_more_than_a_subject(opening: str) -> bool:
    """Some projects write the whole message as one paragraph, all of which git takes for the subject."""
    if size(opening) <= _LINE_BYTES:
        return False
    return size(opening) > 2 * _LINE_BYTES or re.search(_GIVES_A_REASON, opening) is not None


def read_message(opening: str, body: str, undoes_one: bool = False) -> Message | None:
    """Return a message that explains itself or undoes a commit, and None for any other.

    The opening is its first paragraph, with the lines as they were written.
    """
    first_line, _, rest = opening.partition("\n")
    prose = one_line(" ".join([first_line, *_statements(rest)]))
    explains = is_more_than_a_subject(prose)
    subject = prose if explains else one_line(opening)
    reverted = tuple(re.findall(_REVERTED, body))
    body = re.sub(rf"(?s)<!--.*?(?:-->|$)|{_REVERTED}", "", body)
    if body.startswith("Squashed commit of") or subject.startswith("Squashed commit of"):
        return None
    reason = one_line(" ".join(text for text in _statements(body) if text.casefold() != subject.casefold()))
    if size(reason) < _LEAST_BYTES and not (explains or reverted or undoes_one):
        return None
    # A revert of a revert brings the work back.
    is_revert = bool(re.match(_REVERT, subject)) and not re.match(rf'{_REVERT} "{_REVERT}', subject)
    return Message(one_line(subject), reason, is_revert, reverted)


def _statements(body: str) -> list[str]:
    """Return the paragraphs, and those bullets that give a reason: the others only list what was done."""
    blocks, is_credit = [""], False
    not_prose, bullet = re.compile(_NOT_PROSE), re.compile(_BULLET)
    for line in body.split("\n"):
        is_credit = _is_credit(line, follows_one=is_credit)
        if is_credit or not line.strip() or not_prose.match(line.strip()):
            blocks.append("")
        elif bullet.match(line):
            blocks.append(line)
        else:
            blocks[-1] += f" {line.strip()}"
    kept = (block for block in blocks if not re.match(_BULLET, block) or re.search(_GIVES_A_REASON, block))
    return [re.sub(f"^{_BULLET}", "", block).strip() for block in kept if block]


def _is_credit(line: str, follows_one: bool) -> bool:
    """Return whether a line names people, under any label or wrapped. A sentence that has an address does not."""
    if re.match(r"(?i)\s*[\w-]+-by ?:", line):
        return True
    if "@" not in line or not re.search(_ADDRESS, line):
        return follows_one and line.startswith((" ", "\t"))
    label = re.match(_LABEL, line.strip())
    if (follows_one and "<" in line) or (label and line.rstrip().endswith(">")):
        return True
    rest = re.sub(_ADDRESS, "", line.strip()[label.end() if label else 0 :])
    has_only_names = all(not word[0].islower() or word in _BESIDE_NAMES for word in rest.split())
    return has_only_names and bool(label or follows_one or "<" in line)
