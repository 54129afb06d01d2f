"""When a session was last recorded on other branches."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from handoff.errors import HandoffError
from handoff.formats.metadata import Kind
from handoff.formats.worklog import our_heads
from handoff.memory.memory import Memory
from handoff.repo import files
from handoff.repo.branches import Branch
from handoff.repo.git import PLAIN_DIFF, literal
from handoff.repo.memo import Memo
from handoff.text.dates import timestamp_of

_MOST_PENDING_READ = 5
_NEWEST = Memo("newest-sessions", dict[str, float])


def newest_sessions(memory: Memory, branches: list[Branch]) -> dict[str, float]:
    """Return, by each branch's tip, the time of its newest session. Only a tip that is new is read."""
    repo, memo = memory.repo, _NEWEST.of(memory.package)
    key = repo.git.status.head if repo.config.pull_requests else ""
    known = memo.peek(repo, key) or {}
    tips = {branch.tip for branch in branches}
    if not tips <= known.keys():
        known = {tip: known[tip] if tip in known else max(_times_at(memory, tip), default=0.0) for tip in tips}
        memo.put(repo, key, known)
    return known


def _times_at(memory: Memory, tip: str) -> Iterator[float]:
    """Yield the time of the topmost session in a commit's log, and in the newest pending files that it adds."""
    git, names = memory.repo.git, [memory.layout.log.git_name]
    if memory.repo.config.pull_requests:
        options = ("--name-only", "-z", "--diff-filter=A", *PLAIN_DIFF)
        added = git.run("diff", *options, "HEAD", tip, "--", *literal([memory.layout.pending.git_name])).fields
        # The name of a file that a command wrote starts with its time.
        names += [name for name in added if posixpath.basename(name)[:1].isdigit()][-_MOST_PENDING_READ:]
    for name in names:
        with suppress(HandoffError):  # that is the other branch's to mend
            data = files.decode(git.file_at(tip, name) or b"", name, memory.repo.config.encoding).data
            sessions = (head for head in our_heads(data) if head.metadata.kind != Kind.FACTS)
            yield from (timestamp_of(head.date) for head in islice(sessions, 1))
