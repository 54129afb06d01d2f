"""Commit messages: a body is a decision with its reason, and a revert is a dead end."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handoff.formats.entry import Byline
from handoff.formats.freeform.commit_message import (
    Message,
    is_bot,
    names_what_it_reverts,
    read_message,
)
from handoff.formats.freeform.commit_ties import other_pull_requests
from handoff.formats.item import COMMIT, DEAD_END, DECISION, LONGEST_LESSON, Item
from handoff.formats.person import person_of
from handoff.memory.memory import Memory
from handoff.memory.sources.source import Source, SourceLesson, Unit, UnitList, head_of, stamps_of_head
from handoff.memory.sources.undoing import Undone, says_it_undoes, undone_by
from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git, as_lines
from handoff.text.ids import make_id
from handoff.text.secrets import displayed, redact
from handoff.text.strings import clean, clip

INDEXED_COMMITS = 10_000  # the newest; `older_commits` searches the rest
_COST = 1000
_MOST_FILES = 20  # a commit that changes more is about none of them
_LONGEST_MESSAGE = 20_000
_EACH_NAMED = ("log", "--no-walk=unsorted", "--stdin", "--no-notes", "-z")


class _Commit(NamedTuple):
    hash: str
    seconds: str
    date: str
    author: str
    address: str
    subject: str
    message: str  # whole, with the subject


def lesson_id(seconds: str, subject: str) -> str:
    """Made of what a rebase keeps, so that a lesson stays forgotten."""
    return make_id(f"{seconds} {subject}".encode())


def list_units(memory: Memory) -> UnitList[str]:
    git = memory.repo.git
    stamps, head = stamps_of_head(git), head_of(git)
    hashes = git.run("rev-list", "--no-merges", f"-{INDEXED_COMMITS}", head, "--").text.split() if head else []
    return UnitList([Unit(name, name, _COST) for name in hashes], stamps)


def read_units(memory: Memory, units: list[Unit[str]]) -> Iterator[SourceLesson]:
    git = memory.repo.git
    undone = {commit: _undone_by(git, commit) for commit in _commits(git, [unit.what for unit in units])}
    messages = {
        commit: _message_of(commit, undoes_one=bool(earlier or _undone_pull_requests(commit)))
        for commit, earlier in undone.items()
    }
    telling = {commit: message for commit, message in messages.items() if message}
    changed_by = _changed_files(git, [commit.hash for commit in telling])
    for commit, message in telling.items():
        changed = changed_by.get(commit.hash, [])
        work = tuple(path for path in changed if not memory.owns(path))
        if work or not changed:
            yield _lesson(commit, message, work if len(work) <= _MOST_FILES else (), undone[commit])


def _undone_by(git: Git, commit: _Commit) -> Undone | None:
    is_unnamed = says_it_undoes(commit.subject) and not names_what_it_reverts(commit.message)
    return undone_by(git, commit.hash) if is_unnamed else None


def _undone_pull_requests(commit: _Commit) -> tuple[str, ...]:
    return tuple(other_pull_requests(commit.subject)) if says_it_undoes(commit.subject) else ()


def _lesson(commit: _Commit, message: Message, files: tuple[str, ...], undone: Undone | None) -> SourceLesson:
    """Only an exact undoing retires a commit. Any other is a guess, and comes beside it."""
    if undone and undone.is_exact:
        message = message._replace(reverted=(undone.hash,))
    guessed = (undone.hash,) if undone and not undone.is_exact else ()
    takes_back = guessed + _undone_pull_requests(commit)
    byline, key = Byline(author=displayed(commit.author)), person_of(commit.author, commit.address).key
    return SourceLesson(commit.hash, _item(commit, message), message.subject, files, byline, takes_back, key)


def _message_of(commit: _Commit, undoes_one: bool) -> Message | None:
    if is_bot(commit.author):
        return None
    # Most commits say nothing, and need no search for credentials.
    written = commit.message[:_LONGEST_MESSAGE]
    if (message := read_message(*_opening_and_body(written), undoes_one)) is None:
        return None
    safe = redact(written)
    return message if safe == written else read_message(*_opening_and_body(safe), undoes_one)


def _opening_and_body(message: str) -> tuple[str, str]:
    opening, *body = re.split(r"\n\s*\n", message.strip(), maxsplit=1)
    return opening, "".join(body)


def _item(commit: _Commit, message: Message) -> Item:
    return Item(
        lesson_id(commit.seconds, commit.subject),
        DEAD_END if message.is_revert else DECISION,
        clip(message.text, LONGEST_LESSON),
        lead="Dead end: " if message.is_revert else "",
        retires=message.reverted,
        date=commit.date,
        source=COMMIT,
        path=commit.hash,
    )


def _commits(git: Git, hashes: list[str]) -> list[_Commit]:
    output = git.run(*_EACH_NAMED, "--format=%H%n%at%n%aI%n%an%n%ae%n%s%n%B", feed=as_lines(hashes)).output
    records = (record.decode(errors="replace").split("\n", 6) for record in output.split(b"\0"))
    return [_Commit(*map(clean, fields)) for fields in records if len(fields) == len(_Commit._fields)]


def _changed_files(git: Git, hashes: list[str]) -> dict[str, list[str]]:
    """Return each commit's files. They are unknown at a shallow clone's edge, and in a clone without trees."""
    known = set(hashes) - set(git.shallow_commits)
    if not known:
        return {}
    output = git.run(
        *_EACH_NAMED, "--format=%x00%x00%H", "--name-only", *PLAIN_DIFF, feed=as_lines(known), ok=OR_MISSING
    ).output
    records = (record.strip("\0").split("\0") for record in output.decode(errors="replace").split("\0\0"))
    return {name: [path.removeprefix("\n") for path in paths] for name, *paths in records}


SOURCE = Source(list_units, read_units)
