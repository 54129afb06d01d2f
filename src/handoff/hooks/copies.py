"""One event may reach several copies of a hook: the project's, the person's, a plugin's and another agent's.

Which of them an agent runs depends on its folder and on what it trusts, so no file tells. Each copy counts the times
that it has seen an event, and the first to reach a new number serves it. So an event that really comes again, such as
the retry of a refused call, is served again.
"""

from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.repo.lock import locked
from handoff.repo.repo import Repo
from handoff.sessions.events import Event
from handoff.text.ids import checksum

_NOTE = "fired-copies"
_LOCK_SECONDS = 2
# Long enough for slow hooks between two copies. After it, a copy that has been removed no longer counts.
_KEPT_SECONDS = 120


class _Tally(NamedTuple):
    served_at: float
    seen: dict[str, int]  # by copy


def is_first_to_see(repo: Repo, agent: str, event: Event, copy: str) -> bool:
    """Count an event for a copy, and return whether it is the one to serve it."""
    # Only what reads the same in both forms of payload, where an agent also runs another's hooks.
    what = (agent, event.name, event.session, event.subagent, event.prompt, event.command, *event.paths, *event.edits)
    try:
        with locked(repo.state.path(f"{_NOTE}.lock"), _LOCK_SECONDS):
            return _count(repo, checksum(ascii(what)), copy)
    except (OSError, HandoffError):
        return True  # twice is better than never


def _count(repo: Repo, key: str, copy: str) -> bool:
    now = repo.now.timestamp()
    stored = repo.state.load(_NOTE, dict[str, _Tally]) or {}
    tallies = {name: tally for name, tally in stored.items() if abs(now - tally.served_at) < _KEPT_SECONDS}
    served_at, seen = tallies.get(key, _Tally(now, {}))
    times = seen.get(copy, 0) + 1
    is_first = times > max(seen.values(), default=0)
    tallies[key] = _Tally(now if is_first else served_at, seen | {copy: times})
    repo.state.save(_NOTE, tallies)
    return is_first
