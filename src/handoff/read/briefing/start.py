"""`start`: opens a session and briefs it."""

from contextlib import suppress

from handoff.formats.hashes import loose_hash
from handoff.memory.memory import Memory
from handoff.read.briefing.render import HOW_TO_END, Briefing, render_briefing
from handoff.read.briefing.status import read_status
from handoff.sessions import registry
from handoff.sessions.baseline import take_baseline, with_files_elsewhere
from handoff.sessions.last_end import forget_last_end
from handoff.sessions.session import Caller, Session, Shown


def open_session(memory: Memory, caller: Caller, how_to_end: str = HOW_TO_END) -> Briefing:
    return brief(memory, registry.for_start(memory.repo, caller), how_to_end)


def brief(memory: Memory, session: Session, how_to_end: str = HOW_TO_END) -> Briefing:
    repo = memory.repo
    briefing = render_briefing(read_status(memory, session), how_to_end)
    baseline = session.baseline or take_baseline(repo, with_files_elsewhere(memory, briefing.status.unrecorded))
    states = tuple(map(loose_hash, memory.handoff.states.values()))
    shown = Shown(briefing.text, tuple(briefing.tasks_shown), states, memory.package)
    # On a full disk, a briefing without a session is better than none.
    with suppress(OSError):
        registry.update(repo, session, lambda found: found.with_baseline(baseline).briefed(shown, repo.now))
        registry.prune(repo)
        if not session.id:
            forget_last_end(repo, memory.package, session.caller)
    return briefing
