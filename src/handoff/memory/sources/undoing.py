"""Finds what a commit takes back when it says that it does, but not in git's own sentence."""

import re
from typing import NamedTuple

from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git
from handoff.text.telling import stems_of
from handoff.text.terms import terms

_UNDOES = (
    r"(?i)(?:^|[:\]] *|\band )(?:partially |partly )?"
    r"(?:(?:re-?)?revert(?:s|ed)?|undo|back out|roll ?back|go back to)\b"
)
_MOST_EARLIER = 100
_LEAST_SHARE = 0.5  # of the subject's words, which the earlier subject must have too


class Undone(NamedTuple):
    hash: str
    is_exact: bool  # every file is again as it was before that commit


class _Change(NamedTuple):
    hash: str
    subject: str
    files: dict[str, tuple[str, str]]  # each path's blob before and after


def says_it_undoes(subject: str) -> bool:
    return re.search(_UNDOES, subject) is not None


def undone_by(git: Git, commit: str) -> Undone | None:
    """Return the recent commit that this one mirrors, or else the one of its files that its subject speaks of."""
    changes = _changes_up_to(git, commit)
    if not changes or changes[0].hash != commit:
        return None
    own, *older = changes
    earlier = [change for change in older if change.files.keys() & own.files.keys()]
    mirrored = {path: (after, before) for path, (before, after) in own.files.items()}
    for change in earlier:
        if change.files == mirrored:
            return Undone(change.hash, is_exact=True)
    likeliest = max(earlier, key=lambda change: _likeness(own, change), default=None)
    if likeliest and _likeness(own, likeliest)[0] >= _LEAST_SHARE:
        return Undone(likeliest.hash, is_exact=False)
    return None


def _likeness(later: _Change, earlier: _Change) -> tuple[float, int]:
    """Return the share of the later subject that speaks of the earlier commit, and how many files both changed."""
    words = _stems(re.sub(_UNDOES, " ", later.subject))
    is_named = any(map(earlier.hash.startswith, re.findall(r"\b[0-9a-f]{7,64}\b", later.subject)))
    share = 1 if is_named else len(words & _stems(earlier.subject)) / (len(words) or 1)
    return share, len(later.files.keys() & earlier.files.keys())


def _stems(text: str) -> set[str]:
    return set(stems_of(terms(text)).values())


def _changes_up_to(git: Git, commit: str) -> list[_Change]:
    """Return a commit and those before it, the newest first. A clone without trees has none."""
    options = ("--no-merges", "--no-show-signature", "--raw", "--no-abbrev", "--format=%x00%H %s", *PLAIN_DIFF)
    output = git.run("log", f"-{_MOST_EARLIER + 1}", *options, commit, "--", ok=OR_MISSING).output
    changes = []
    for record in output.decode(errors="replace").split("\0")[1:]:
        name, _, subject = record.partition("\n")[0].partition(" ")
        rows = re.findall(r"(?m)^:\d+ \d+ (\w+) (\w+) \w+\t(.+)", record)
        changes.append(_Change(name, subject, {path: (before, after) for before, after, path in rows}))
    return changes
