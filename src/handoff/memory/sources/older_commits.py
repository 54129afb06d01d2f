"""The commits that are too old for the index. Git searches them when a command asks, so none is out of reach."""

import re
from contextlib import AbstractContextManager, nullcontext

from handoff import progress
from handoff.formats.freeform.commit_message import is_more_than_a_subject
from handoff.formats.item import COMMIT
from handoff.memory.index import SourceIndex
from handoff.memory.memory import Memory
from handoff.memory.sources.commits import INDEXED_COMMITS, lesson_id
from handoff.repo.git import OR_MISSING, Git, literal
from handoff.text.strings import clean

_MOST_OF_A_FILE = 100
_MOST_MATCHES = 30_000  # this bounds the memory
_FEWEST_WORDS, _MOST_WORDS = 3, 8
_SHORTEST = 3  # bytes
_IN_SUBJECT = 1.6
_EACH_COMMIT = ("log", "--no-merges", "--no-notes", "-z")


def has_older_commits(index: SourceIndex) -> bool:
    """Return whether the history may go on beyond the commits that the index has."""
    (known,) = index.connection.execute("SELECT count(*) FROM entries WHERE source = ?", (COMMIT,)).fetchone()
    return bool(known >= INDEXED_COMMITS)


def with_commits(memory: Memory, index: SourceIndex, hashes: list[str]) -> AbstractContextManager[None]:
    """Lend the index the first of these commits that it lacks. It keeps none, so no later answer depends on this."""
    if not hashes:
        return nullcontext()
    from handoff.memory.source_indexing import lent_commits  # slow to load, and only a long history needs it

    return lent_commits(index.connection, memory, hashes)


def with_words(git: Git, weights: dict[str, float]) -> list[str]:
    """Return the commits that may explain something and have a rarer word, those with most of the weight first."""
    patterns = [f"--grep={word}" for word in _rarer(weights)]
    if not patterns:
        return []
    with progress.doing("Searching older commits"):
        options = (f"--max-count={_MOST_MATCHES}", "--format=%H%n%s%n%b", "-i", "-F", *patterns)
        output = git.run(*_EACH_COMMIT, *options, "HEAD", "--", ok=OR_MISSING).output
    scores = {}
    for record in re.finditer(rb"(\w+)\n([^\n\0]*)\n([^\0]*)", output):
        subject, body = (text.decode(errors="replace") for text in record.group(2, 3))
        if body.strip() or is_more_than_a_subject(subject):
            scores[record[1].decode()] = _shared_weight(subject.casefold(), body.casefold(), weights)
    return sorted(scores, key=lambda name: -scores[name])


def _shared_weight(subject: str, body: str, weights: dict[str, float]) -> float:
    shared = 0.0
    for word, weight in weights.items():
        if word in subject:
            shared += _IN_SUBJECT * weight
        elif word in body:
            shared += weight
    return shared


def _rarer(weights: dict[str, float]) -> list[str]:
    """Git would find a common or a short word in most commits."""
    words = sorted((word for word in weights if len(word.encode()) >= _SHORTEST), key=lambda word: -weights[word])
    also = (word for word in words[_FEWEST_WORDS:_MOST_WORDS] if weights[word] >= weights[words[0]] / 2)
    return [*words[:_FEWEST_WORDS], *also]


def changing(git: Git, paths: list[str]) -> list[str]:
    """Return the newest commits that changed one of these paths. A clone without trees has none."""
    options = ("--no-merges", f"--max-count={_MOST_OF_A_FILE}")
    return git.run("rev-list", *options, "HEAD", "--", *literal(paths), ok=OR_MISSING).text.split()


def with_id(git: Git, start: str) -> list[str]:
    """Return the commits whose lesson would have an id that starts like this."""
    options = (f"--skip={INDEXED_COMMITS}", "--format=%H %at %s")
    rows = re.finditer(rb"(\w+) (\d+) ([^\0]*)", git.run(*_EACH_COMMIT, *options, "HEAD", "--").output)
    ids = ((row[1], lesson_id(row[2].decode(), clean(row[3].decode(errors="replace")))) for row in rows)
    return [name.decode() for name, found in ids if found.startswith(start)]
