"""A session, and all that can happen to it. Each method returns the session as it is afterwards."""

import time
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from handoff.sessions import turns
from handoff.sessions.events import BEFORE, EXIT, FILE, PROMPT, START, STOP, SUBAGENT, Event
from handoff.sessions.subagents import Working, still_working, working_after
from handoff.sessions.turns import Turn
from handoff.text.ids import checksum, make_id, plain_key

MINUTES_AFTER_A_COMMIT = 5
_START_SECONDS = 30  # after which a start hook has failed or been stopped
IDLE_SECONDS = 2 * 60 * 60
_TURNS_OF_TALK = 3
_MOST_EDITED = 50
_plain_key_of_briefing = lru_cache(1)(plain_key)


class Caller(NamedTuple):
    """Who is writing. Either part may be unknown."""

    agent: str = ""
    session: str = ""

    @property
    def file_name(self) -> str:
        """Stands for the caller in the names of state files."""
        # An id names its session alone, so `end --session ID` needs no `--agent`.
        return checksum(self.session or f"\0{self.agent}")


class Baseline(NamedTuple):
    """What was unrecorded when a session began, and so is not its own work."""

    head: str
    reflog: str
    commits: list[str]  # identities
    files: dict[str, str]  # each path's stamp
    contents: dict[str, str]  # each path's blob, where there were few enough to read
    package: str = ""  # in `Session.since_end`: the memory that it holds for


class Snapshot(NamedTuple):
    """Enough of a moment to tell in which packages there has been work since."""

    head: str
    files: dict[str, str]  # each changed path's stamp


class Shown(NamedTuple):
    """What a session's last briefing told it."""

    briefing: str = ""
    tasks: tuple[str, ...] = ()  # by their numbers there; one that it had no room for is empty
    states: tuple[str, ...] | None = None  # their loose hashes; None where there was no briefing
    package: str = ""


class Hinted(NamedTuple):
    keys: tuple[str, ...] = ()  # since its last compaction
    size: int = 0


class Reminders(NamedTuple):
    last_at: float | None = None
    last_commit: str = ""
    follow_ups: int = 0
    quiet_line: str = ""  # waits for the next prompt
    asked_to_remember: bool = False
    was_asked_about_talk: bool = False
    told_of: Snapshot | None = None  # with packages: the work at its last reminder


class Written(NamedTuple):
    entries: tuple[str, ...] = ()  # ids, oldest first
    closed_tasks: tuple[str, ...] = ()  # text hashes
    states: tuple[str, ...] = ()  # loose hashes


class Edited(NamedTuple):
    """The files that a session has edited since the log last changed. Git forgets an edit that is undone."""

    paths: tuple[str, ...] = ()
    log_stamp: str = ""


class Subagent(NamedTuple):
    id: str
    can_edit: bool


class Session(NamedTuple):
    agent: str
    id: str
    key: str  # tells it from an earlier session of the same caller
    started: float
    started_tick: int  # orders events within one second
    active: float
    active_tick: int
    baseline: Baseline | None = None
    since_end: tuple[Baseline, ...] = ()  # in place of that, for each memory that it has ended in, the latest last
    shown: Shown = Shown()
    shown_elsewhere: tuple[Shown, ...] = ()  # its briefings on the repository's other memories
    hinted: Hinted = Hinted()
    talk: tuple[Turn, ...] = ()  # since its last `end`
    reminders: Reminders = Reminders()
    written: Written = Written()
    edited: Edited = Edited()
    subagents: tuple[Subagent, ...] = ()  # those running now, in an agent that does not mark their events
    working: tuple[Working, ...] = ()  # likewise, in an agent that does
    refused: tuple[str, ...] = ()  # the keys of the guards that have refused it a call
    is_subagent: bool = False
    by_hook: bool = False
    awaits_briefing: bool = False
    in_turn: bool = False
    is_planning: bool = False  # its last prompt came in plan mode, in an agent that says so only then
    has_ended: bool = False  # `end` has run, and no prompt has come since
    has_exited: bool = False
    was_compacted: bool = False  # its agent has replaced the conversation by a summary
    was_resumed: bool = False

    @property
    def states_seen(self) -> tuple[str, ...] | None:
        """The loose hashes of the States that it was shown or wrote. None if it had no briefing."""
        return None if self.shown.states is None else self.shown.states + self.written.states

    @property
    def briefings(self) -> tuple[Shown, ...]:
        return tuple(shown for shown in (self.shown, *self.shown_elsewhere) if shown.states is not None)

    @property
    def was_only_briefed_elsewhere(self) -> bool:
        return self.shown.states is None and bool(self.shown_elsewhere)

    def turned_to(self, package: str) -> "Session":
        """Return the session with one memory's briefing as `shown`. Another's tasks and States must not count there."""
        shown = next((shown for shown in self.briefings if shown.package == package), Shown(package=package))
        return self._replace(shown=shown, shown_elsewhere=tuple(other for other in self.briefings if other != shown))

    def baseline_in(self, package: str) -> Baseline | None:
        return next((baseline for baseline in self.since_end if baseline.package == package), self.baseline)

    @property
    def caller(self) -> Caller:
        return Caller(self.agent, self.id)

    @property
    def last_active(self) -> tuple[float, int]:
        return self.active, self.active_tick

    def is_idle(self, now: datetime) -> bool:
        return now.timestamp() - self.active >= IDLE_SECONDS

    def is_open(self, now: datetime) -> bool:
        return not (self.has_ended or self.has_exited or self.is_idle(now))

    def worked_alongside(self, later: "Session") -> bool:
        """Return whether this one was there before `later` began and has been active since."""
        return (self.started, self.started_tick) < (later.started, later.started_tick) < self.last_active

    def was_reminded_within(self, minutes: int, now: datetime) -> bool:
        last_at = self.reminders.last_at
        return last_at is not None and now.timestamp() - last_at < minutes * 60

    def may_be_reminded(self, event: Event, minutes: int, now: datetime) -> bool:
        is_follow_up = event.is_follow_up or event.follow_ups > self.reminders.follow_ups
        is_too_soon = self.was_reminded_within(min(minutes, MINUTES_AFTER_A_COMMIT), now)
        is_planning = event.is_planning or self.is_planning
        is_unfinished = event.was_aborted or event.has_running_subagents or still_working(self.working, now)
        return event.name == STOP and not (is_follow_up or is_planning or is_unfinished or is_too_soon)

    def is_being_briefed(self, now: datetime) -> bool:
        return self.awaits_briefing and now.timestamp() - self.active < _START_SECONDS

    def was_briefed_on(self, text: str) -> bool:
        return plain_key(text)[:120] in _plain_key_of_briefing(self.shown.briefing)

    def touched(self, now: datetime) -> "Session":
        return self._replace(active=now.timestamp(), active_tick=time.time_ns(), has_exited=False)

    def subagent_behind(self, event: Event) -> str:
        """Return the id of the subagent that an event comes from, if any. Unmarked ones that run at once share one."""
        if event.subagent or not self.subagents or event.name not in (BEFORE, FILE) or event.ends_subagent:
            return event.subagent
        if event.edited and not any(subagent.can_edit for subagent in self.subagents):
            return ""
        return self.subagents[-1].id

    def on(self, event: Event, now: datetime) -> "Session":
        if event.name == EXIT:
            return self._replace(has_exited=True)
        session = self.touched(now)._replace(by_hook=True)
        if event.subagent and not self.is_subagent:
            return session._replace(working=working_after(self.working, event, now))
        session = session._replace(subagents=self._subagents_after(event))
        if event.name == START:
            session = session._started(event)
        if event.name == PROMPT or (event.name == START and event.prompt):
            return session._replace(is_planning=event.starts_plan)._prompted(turns.typed_by_user(event.prompt))
        if event.name == STOP:
            session = session._replace(reminders=self.reminders._replace(follow_ups=event.follow_ups), in_turn=False)
        return session._answered(event.answer) if event.answer else session

    def _subagents_after(self, event: Event) -> tuple[Subagent, ...]:
        if event.name == SUBAGENT:
            return (*self.subagents, Subagent(make_id(), can_edit=not event.starts_reader))
        if event.ends_subagent:
            return self.subagents[1:]
        # One that was refused or cancelled has no end of its own, but none outlasts the turn.
        return self.subagents if event.name in (BEFORE, FILE) else ()

    def _started(self, event: Event) -> "Session":
        hinted = self.hinted._replace(keys=()) if event.is_compaction else self.hinted
        return self._replace(
            awaits_briefing=True, was_compacted=event.is_compaction, was_resumed=event.is_resume, hinted=hinted
        )

    def _prompted(self, prompt: str) -> "Session":
        if not prompt:
            return self
        from handoff.sessions.remembering import asks_to_remember  # a tool hook does without it

        turn = Turn(turns.as_kept(prompt, turns.PROMPT_BYTES), "", time.time_ns())
        asked = self.reminders.asked_to_remember or asks_to_remember(prompt)
        return self._replace(
            talk=(*self.talk, turn)[-turns.MOST_TURNS :],
            reminders=self.reminders._replace(quiet_line="", asked_to_remember=asked),
            in_turn=True,
            has_ended=False,
        )

    def _answered(self, answer: str) -> "Session":
        # What follows `end` in the same turn only repeats the entry.
        if self.has_ended:
            return self
        earlier, prompt = self.talk, ""
        if earlier and not earlier[-1].answer:
            earlier, prompt = earlier[:-1], earlier[-1].prompt
        turn = Turn(prompt, turns.as_kept(turns.without_private(answer), turns.ANSWER_BYTES), time.time_ns())
        return self._replace(talk=(*earlier, turn)[-turns.MOST_TURNS :])

    def with_edits(self, edited: Edited) -> "Session":
        if not edited.paths:
            return self
        earlier = self.edited.paths if self.edited.log_stamp == edited.log_stamp else ()
        paths = tuple(dict.fromkeys([*earlier, *edited.paths]))
        return self._replace(edited=edited._replace(paths=paths[-_MOST_EDITED:]))

    def with_baseline(self, baseline: Baseline) -> "Session":
        return self if self.baseline else self._replace(baseline=baseline)

    def briefed(self, shown: Shown, now: datetime) -> "Session":
        has_lost_others = self.was_compacted and self.awaits_briefing
        others = () if has_lost_others else self.turned_to(shown.package).shown_elsewhere
        return self.touched(now)._replace(shown=shown, shown_elsewhere=others, awaits_briefing=False)

    def was_hinted(self, keys: list[str], size: int) -> "Session":
        return self._replace(hinted=Hinted((*self.hinted.keys, *keys), self.hinted.size + size))

    def was_refused(self, keys: list[str]) -> "Session":
        return self._replace(refused=(*self.refused, *keys))

    def was_reminded(self, commit: str, quiet_line: str, of_undone_edits: bool, now: datetime) -> "Session":
        reminders = self.reminders._replace(last_at=now.timestamp(), last_commit=commit, quiet_line=quiet_line)
        # Undone edits are asked about once.
        return self._replace(reminders=reminders, edited=Edited() if of_undone_edits else self.edited)

    def was_told_of(self, work: Snapshot | None) -> "Session":
        return self._replace(reminders=self.reminders._replace(told_of=work))

    @property
    def has_only_talked(self) -> bool:
        """Whether it has talked long enough to have settled something, and nothing else has asked it to record that."""
        was_asked = self.reminders.last_at is not None or self.reminders.was_asked_about_talk
        if was_asked or self.edited.paths or self.written.entries or self.is_planning or self.is_subagent:
            return False
        return sum(bool(turn.answer) for turn in self.talk) >= _TURNS_OF_TALK

    def asked_about_talk(self) -> "Session":
        return self._replace(reminders=self.reminders._replace(was_asked_about_talk=True))

    def writing(self, entry_id: str, is_note: bool, is_facts: bool, now: datetime) -> "Session":
        entries = tuple(dict.fromkeys([*self.written.entries, entry_id]))
        return self.touched(now)._replace(
            written=self.written._replace(entries=entries),
            reminders=self.reminders._replace(asked_to_remember=self.reminders.asked_to_remember and not is_facts),
            has_ended=self.has_ended and not is_note,
        )

    def ended(self, closed_tasks: list[str], states: list[str], baseline: Baseline | None, now: datetime) -> "Session":
        before = self.written
        since_end = (*(old for old in self.since_end if old.package != baseline.package), baseline) if baseline else ()
        return self.touched(now)._replace(
            written=Written(before.entries, (*before.closed_tasks, *closed_tasks), (*before.states, *states)),
            reminders=self.reminders._replace(quiet_line="", asked_to_remember=False),
            talk=(),
            edited=Edited(),
            since_end=since_end,
            has_ended=True,
        )


def new_session(caller: Caller, now: datetime) -> Session:
    moment, tick = now.timestamp(), time.time_ns()
    return Session(*caller, key=make_id(), started=moment, started_tick=tick, active=moment, active_tick=tick)


def renewed(earlier: Session | None, caller: Caller, now: datetime) -> Session:
    """Return the session that a caller is in: the earlier one, or a new one if that has been idle too long."""
    if earlier is None or (earlier.agent and caller.agent not in ("", earlier.agent)):
        return new_session(caller, now)  # another agent's session may happen to have this id
    if not earlier.is_idle(now):
        return earlier._replace(agent=earlier.agent or caller.agent)
    # The conversation goes on, so the model still has its old briefing and the numbers in it.
    return new_session(caller, now)._replace(
        agent=caller.agent or earlier.agent,
        shown=earlier.shown,
        shown_elsewhere=earlier.shown_elsewhere,
        talk=earlier.talk,
        hinted=Hinted(earlier.hinted.keys),
        written=Written(states=earlier.written.states),
        refused=earlier.refused,
        by_hook=earlier.by_hook,
    )
