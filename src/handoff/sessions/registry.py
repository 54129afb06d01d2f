"""The stored sessions of a worktree. They have a lock of their own, which is only ever held for a moment.

A session is stored in `.handoff/`, where a sandboxed command can write too. Its briefing and its talk must not rest
in the work tree, so they are kept in the private state, and the session's file holds only their hashes.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from handoff.repo.files import status_of
from handoff.repo.lock import locked
from handoff.repo.packages import state_name
from handoff.repo.repo import Repo
from handoff.repo.state_places import STATE_NAME
from handoff.sessions.last_end import ENDED_PREFIX
from handoff.sessions.session import Caller, Session, Shown, new_session, renewed
from handoff.sessions.turns import Turn
from handoff.text.ids import checksum

_SESSION, _SHOWN, _TALK = "session-", "shown-", "talk-"
_LAST_END = "last-end"
_LOCK = "sessions.lock"
_LOCK_SECONDS = 2
_JUST_OPENED_SECONDS = 10 * 60
_KEPT_SECONDS = 14 * 24 * 60 * 60
_MOST_KEPT = 60
T = TypeVar("T")


class _Record(NamedTuple):
    session: Session  # without its texts
    shown_hash: str
    talk_hash: str


def _hash(value: object) -> str:
    return checksum(repr(value))


def _load(repo: Repo, name: str) -> Session | None:
    record = repo.state.load(_SESSION + name, _Record)
    if record is None:
        return None
    briefings = _load_text(repo, _SHOWN + name, tuple[Shown, ...], record.shown_hash, empty=())
    return record.session._replace(
        shown=briefings[0] if briefings else Shown(),
        shown_elsewhere=briefings[1:],
        talk=_load_text(repo, _TALK + name, tuple[Turn, ...], record.talk_hash, empty=()),
    )


def _load_text(repo: Repo, name: str, kind: type[T], wanted_hash: str, empty: T) -> T:
    if wanted_hash == _hash(empty):
        return empty
    return next((found for found in repo.private_state.versions(name, kind) if _hash(found) == wanted_hash), empty)


def _save(repo: Repo, session: Session, stored: Session | None) -> None:
    name = session.caller.file_name
    if session.briefings != (stored.briefings if stored else ()):
        repo.private_state.save(_SHOWN + name, session.briefings)
    if session.talk != (stored.talk if stored else ()):
        repo.private_state.save(_TALK + name, session.talk)
    without_texts = session._replace(shown=Shown(), shown_elsewhere=(), talk=())
    repo.state.save(_SESSION + name, _Record(without_texts, _hash(session.briefings), _hash(session.talk)))


def load(repo: Repo, caller: Caller) -> Session | None:
    """Return the caller's own session, however long it has been idle."""
    return _load(repo, caller.file_name)


def start_in_another_worktree(repo: Repo, session: Session) -> float | None:
    """Return when a session began that has moved here since."""
    if not session.id or not repo.git.exists or not (repo.git.common_directory / "worktrees").is_dir():
        return None
    roots = (root for root in repo.git.worktrees() if root != repo.root and (root / STATE_NAME).is_dir())
    found = filter(None, (load(Repo(root, root=root), session.caller) for root in roots))
    return min((other.started for other in found), default=None)


def update(repo: Repo, session: Session, change: Callable[[Session], Session]) -> None:
    """Store a change to a session, on top of whatever a hook has done to it since it was loaded."""
    with locked(repo.state.path(_LOCK), _LOCK_SECONDS):
        stored = load(repo, session.caller)
        current = stored._replace(agent=session.agent) if stored and stored.key == session.key else session
        _save(repo, change(current), stored)


def close(repo: Repo, caller: Caller) -> None:
    repo.state.delete(_SESSION + caller.file_name)
    for prefix in (_SHOWN, _TALK):
        repo.private_state.delete(prefix + caller.file_name)


def fetch_from(repo: Repo, stand_in: Path) -> None:
    """Take over what commands in a sandbox have done to the sessions."""
    for name in os.listdir(stand_in):
        # A package's name for the last `end` has a prefix.
        if not (name.startswith((_SESSION, ENDED_PREFIX)) or name.endswith(_LAST_END)):
            continue
        with locked(repo.state.path(_LOCK), _LOCK_SECONDS), suppress(FileNotFoundError):
            theirs, ours = stand_in / name, status_of(repo.state.path(name))
            if not theirs.is_symlink() and (ours is None or ours.st_mtime_ns <= theirs.stat().st_mtime_ns):
                repo.state.write(name, theirs.read_bytes())
            theirs.unlink()


def note_talk_recorded(repo: Repo, package: str, session: Session | None) -> None:
    """Note that talk is recorded, as far as this session was briefed on it. It has not heard what came later."""
    heard = session.started_tick if session and session.by_hook else time.time_ns()
    repo.state.save(state_name(_LAST_END, package), max(heard, talk_recorded_until(repo, package)))


def talk_recorded_until(repo: Repo, package: str) -> int:
    """Return the tick up to which this worktree's talk about a memory is recorded."""
    return repo.state.load(state_name(_LAST_END, package), int) or 0


def _stored(repo: Repo) -> list[Session]:
    sessions = filter(None, (_load(repo, name.removeprefix(_SESSION)) for name in repo.state.names_to_load(_SESSION)))
    return sorted(sessions, key=lambda session: session.last_active, reverse=True)


def every(repo: Repo) -> list[Session]:
    """Return all sessions but those of subagents, the most recently active first."""
    return [session for session in _stored(repo) if not session.is_subagent]


def prune(repo: Repo) -> None:
    """Remove old sessions, and the texts of those whose own file is gone."""
    stored = _stored(repo)
    newest = [session.key for session in stored if not session.is_subagent][:_MOST_KEPT]
    for session in stored:
        is_old = session.key not in newest or repo.now.timestamp() - session.active > _KEPT_SECONDS
        if is_old and session.is_idle(repo.now):
            close(repo, session.caller)
    with locked(repo.state.path(_LOCK), _LOCK_SECONDS):
        kept = {name.removeprefix(_SESSION) for name in repo.state.names(_SESSION)}
        for prefix in (_SHOWN, _TALK):
            for name in repo.private_state.names(prefix):
                if name.removeprefix(prefix) not in kept:
                    repo.private_state.delete(name)


def _opened_by_hook(repo: Repo, agent: str) -> Session | None:
    for session in every(repo):
        if session.by_hook and session.agent == agent and not session.has_exited and not session.is_idle(repo.now):
            return session
    return None


def for_start(repo: Repo, caller: Caller) -> Session:
    if caller.session:
        return renewed(load(repo, caller), caller, repo.now)
    joined = _opened_by_hook(repo, caller.agent)
    if joined and repo.now.timestamp() - joined.active < _JUST_OPENED_SECONDS:
        return joined
    session = new_session(caller, repo.now)
    # Without an id, one person's terminals in two packages are one session, and each keeps its task numbers.
    earlier = load(repo, caller) if repo.packages else None
    if earlier and not earlier.is_idle(repo.now):
        return session._replace(shown_elsewhere=earlier.turned_to(repo.package_here).shown_elsewhere)
    return session


def for_writer(repo: Repo, caller: Caller) -> Session | None:
    own = load(repo, caller)
    if caller.session:
        return renewed(own, caller, repo.now)
    # Some agents tell their hooks the session's id but not their shell, so the agent's name has to do.
    joined = _opened_by_hook(repo, caller.agent)
    return max(filter(None, (own, joined)), key=lambda session: session.last_active, default=None)
