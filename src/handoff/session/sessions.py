"""The sessions that are open in this worktree. Change one only while holding the lock."""

import time
from datetime import datetime
from typing import NamedTuple

from handoff.documents.text import digest, make_id
from handoff.workspace.store import Store

_PREFIX = "session-"
_IDLE_SECONDS = 2 * 60 * 60
_JUST_OPENED_SECONDS = 10 * 60
_KEPT_SECONDS = 14 * 24 * 60 * 60
_MOST_KEPT = 60


class Caller(NamedTuple):
    """Who is writing. Either part may be unknown."""

    agent: str = ""
    session: str = ""


class Baseline(NamedTuple):
    """What was unrecorded when a session began, and so is not its own work."""

    head: str
    reflog: str
    commits: list[str]  # identities
    files: dict[str, str]  # each path's stamp
    contents: dict[str, str]  # each path's blob, where there were few enough to read


class Session:
    # A plain class, because importing dataclasses would cost the hooks a fifth of their time.
    def __init__(self, caller: Caller, now: datetime) -> None:
        self.agent, self.id = caller
        self.key = make_id()  # tells it from an earlier session of the same caller
        self.started = self.active = now.timestamp()
        self.started_tick = self.active_tick = time.time_ns()  # orders events within one second
        self.baseline: Baseline | None = None
        self.shown: list[str] = []  # the tasks of its briefing, in their order there
        self.closed_tasks: list[str] = []
        self.entries: list[str] = []
        self.by_hook = False
        self.awaits_briefing = False
        self.in_turn = False
        self.has_ended = False  # `end` has run, and no prompt has come since
        self.has_exited = False
        self.reminded: float | None = None
        self.follow_ups = 0
        self.prompt = self.answer = ""
        self.asked_to_remember = False

    @property
    def caller(self) -> Caller:
        return Caller(self.agent, self.id)

    def is_idle(self, now: datetime) -> bool:
        return now.timestamp() - self.active >= _IDLE_SECONDS

    def was_reminded_within(self, minutes: int, now: datetime) -> bool:
        return self.reminded is not None and now.timestamp() - self.reminded < minutes * 60

    def touch(self, now: datetime) -> None:
        self.active, self.active_tick, self.has_exited = now.timestamp(), time.time_ns(), False

    def worked_alongside(self, later: "Session") -> bool:
        """True if this one was there before `later` began and has been active since."""
        began = (later.started, later.started_tick)
        return (self.started, self.started_tick) < began < (self.active, self.active_tick)


def _name(caller: Caller) -> str:
    # An id names its session alone, so `end --session ID` needs no `--agent`.
    return _PREFIX + digest(caller.session or f"\0{caller.agent}", 12)


def _load(store: Store, name: str) -> Session | None:
    fields = store.load(name)
    if not fields:
        return None
    session = Session(Caller(), datetime.now())
    vars(session).update(fields)
    session.baseline = fields["baseline"] and Baseline(*fields["baseline"])
    return session


def load(store: Store, caller: Caller) -> Session | None:
    """The caller's own record, however long it has been idle."""
    return _load(store, _name(caller))


def save(store: Store, session: Session) -> None:
    store.save(_name(session.caller), vars(session))


def close(store: Store, caller: Caller) -> None:
    store.delete(_name(caller))


def every(store: Store) -> list[Session]:
    """The most recently active first."""
    sessions = filter(None, (_load(store, name) for name in store.names(_PREFIX)))
    return sorted(sessions, key=lambda session: (session.active, session.active_tick), reverse=True)


def prune(store: Store, now: datetime) -> None:
    for index, session in enumerate(every(store)):
        if session.is_idle(now) and (index >= _MOST_KEPT or now.timestamp() - session.active > _KEPT_SECONDS):
            close(store, session.caller)


def renewed(earlier: Session | None, caller: Caller, now: datetime) -> Session:
    """The session that a caller is in: the earlier one, or a new one if that has been idle too long."""
    if earlier and earlier.agent and caller.agent not in ("", earlier.agent):
        earlier = None  # another agent's session that happens to have this id
    if earlier and not earlier.is_idle(now):
        earlier.agent = earlier.agent or caller.agent
        return earlier
    session = Session(caller, now)
    if earlier:
        # The conversation goes on, so the model still has its old briefing and the numbers in it.
        session.agent, session.shown, session.by_hook = caller.agent or earlier.agent, earlier.shown, earlier.by_hook
    return session


def _opened_by_hook(store: Store, agent: str, now: datetime) -> Session | None:
    found = (s for s in every(store) if s.by_hook and s.agent == agent and not s.has_exited and not s.is_idle(now))
    return next(found, None)


def for_start(store: Store, caller: Caller, now: datetime) -> Session:
    if caller.session:
        return renewed(load(store, caller), caller, now)
    joined = _opened_by_hook(store, caller.agent, now)
    return joined if joined and now.timestamp() - joined.active < _JUST_OPENED_SECONDS else Session(caller, now)


def for_writer(store: Store, caller: Caller, now: datetime) -> Session | None:
    """Some agents tell their hooks the session's id but not their shell, so the agent's name has to do."""
    own = load(store, caller)
    if caller.session:
        return renewed(own, caller, now)
    joined = _opened_by_hook(store, caller.agent, now)
    return max(filter(None, (own, joined)), key=lambda session: (session.active, session.active_tick), default=None)
