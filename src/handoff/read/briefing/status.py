"""Where things stand: what `start` tells an agent and `status` tells a person."""

from datetime import datetime
from itertools import chain, takewhile
from typing import NamedTuple

from handoff.facts.ledger import active_facts
from handoff.facts.moved import note_moved_facts
from handoff.facts.personal import personal_facts_or_warning
from handoff.facts.status import Checked, check_facts, expired_since_last_entry
from handoff.formats.entry import LEADS, Entry
from handoff.formats.handoff_file import Handoff
from handoff.formats.metadata import Kind
from handoff.formats.task_names import with_age
from handoff.memory.layout import Layout
from handoff.memory.memory import Memory
from handoff.memory.overview import Overview
from handoff.memory.task_origins import task_origins
from handoff.memory.work_tree import dirty_work
from handoff.read.briefing.lessons import Lessons, lessons_for_briefing
from handoff.read.briefing.packages import Package, packages_below, warnings_of_work_below
from handoff.read.briefing.returning import news_for_returner
from handoff.read.briefing.talk import unrecorded_talk
from handoff.read.briefing.warnings import OLD_DAYS, warnings_for
from handoff.repo.branches import unmerged_branches
from handoff.repo.config import Config
from handoff.sessions import registry
from handoff.sessions.history.unrecorded import Unrecorded, find_unrecorded
from handoff.sessions.session import Caller, Session
from handoff.text.dates import instant
from handoff.text.secrets import redact
from handoff.text.strings import clean, clip, count

_MOST_BRANCHES = 20


class Status(NamedTuple):
    config: Config
    layout: Layout
    handoff: Handoff
    hand_written: str  # the whole file, if it is not in our format
    newer: list[Entry]  # sessions in the log that the handoff does not know of
    entries: int
    unrecorded: Unrecorded
    facts: list[Checked]  # live or in need of review, best first
    warnings: list[str]
    talk: list[str]
    lessons: Lessons
    facts_at_hand: list[str]  # ids
    private_branch: str  # the current one, where all branches share the memory
    personal: list[Checked]
    packages: list[Package]  # inside this memory's folder
    task_ages: dict[str, int]  # in days, of the old ones
    end_command: str

    def with_age(self, task: str, most_bytes: int | None = None) -> str:
        text = clip(task, most_bytes) if most_bytes else task
        return with_age(text, self.task_ages[task]) if task in self.task_ages else text


def read_status(memory: Memory, session: Session | None = None) -> Status:
    handoff, unrecorded = memory.handoff, find_unrecorded(memory)
    branches = unmerged_branches(memory.repo.git, memory.repo.git.status.head)[:_MOST_BRANCHES]
    hand_written = "" if handoff.is_ours else redact(clean(memory.handoff_text)).strip("\n")
    newer = _newer_sessions(memory.overview, handoff, has_handoff=bool(memory.handoff_text.strip()))
    own_sections = "\n".join(section.text for section in handoff.own)
    told = "\n".join([hand_written[:20_000], own_sections[:20_000], handoff.last, *(entry.source for entry in newer)])
    problems: list[str] = []
    own_facts, *above = memory.read_each(memory.repo.packages.above(memory.package), _checked_facts, problems.append)
    facts = list(chain(own_facts, *above))
    lessons = lessons_for_briefing(memory, told, branches)
    personal, personal_warnings = personal_facts_or_warning(memory.repo)
    warnings = warnings_for(memory, session, unrecorded, branches) + warnings_of_work_below(memory)
    below = packages_below(memory)
    warnings += news_for_returner(memory) + below.news
    return Status(
        config=memory.repo.config,
        layout=memory.layout,
        handoff=handoff,
        hand_written=hand_written,
        newer=newer,
        entries=memory.overview.total,
        unrecorded=unrecorded,
        facts=[item for item in facts if item.is_live or item.needs_review],
        warnings=warnings + _expired(memory, own_facts) + problems + personal_warnings,
        talk=unrecorded_talk(memory.repo, memory.package, session),
        lessons=lessons,
        facts_at_hand=_facts_at_hand(memory, facts, lessons),
        private_branch="" if memory.layout.is_tracked else memory.repo.git.status.branch,
        personal=personal,
        packages=below.packages,
        task_ages=_ages_of_old_tasks(memory),
        end_command=memory.command("end"),
    )


def _ages_of_old_tasks(memory: Memory) -> dict[str, int]:
    added = {task: instant(origin.date) for task, origin in task_origins(memory).items()}
    ages = {task: (memory.repo.now - moment).days for task, moment in added.items() if moment}
    return {task: days for task, days in ages.items() if days >= OLD_DAYS}


def _checked_facts(memory: Memory) -> list[Checked]:
    """Return a memory's facts, and note for the hints where their code has moved."""
    facts = check_facts(memory, active_facts(memory))
    moved: dict[str, list[str]] = {}
    for item in facts:
        for cited, found in zip(item.fact.citations, item.findings, strict=True):
            if found.place.path != cited.path:
                moved.setdefault(found.place.path, []).append(item.fact.id)
    note_moved_facts(memory.repo, memory.package, moved)
    return facts


def _facts_at_hand(memory: Memory, facts: list[Checked], lessons: Lessons) -> list[str]:
    """Return the ids of the facts that are pinned, or bear on the open work or on a file that is being changed."""
    changing, bearing = set(dirty_work(memory)), set(lessons.bearing_facts)
    return [
        item.fact.id
        for item in facts
        if item.fact.pinned
        or not bearing.isdisjoint(item.fact.ids)
        or any(found.place.path in changing for found in item.findings)
    ]


def _expired(memory: Memory, checked: list[Checked]) -> list[str]:
    number = expired_since_last_entry(memory, checked)
    how = "`handoff facts --all` lists them, and `handoff confirm ID` keeps one"
    return [f"{count(number, 'fact')} expired since the last entry: {how}."] if number else []


def status_for(memory: Memory, caller: Caller) -> Status:
    """Return the status as this caller's session would see it, without opening one."""
    status = read_status(memory, registry.for_writer(memory.repo, caller))
    return status._replace(talk=unrecorded_talk(memory.repo, memory.package, None))


def _newer_sessions(overview: Overview, handoff: Handoff, has_handoff: bool) -> list[Entry]:
    updated = instant(handoff.meta.get("updated"))
    if updated is None:
        return _newer_than_undated(overview, handoff, has_handoff)
    above = list(takewhile(lambda entry: entry.id != handoff.meta.get("entry"), overview.recent))
    newer = [entry for entry in above if entry.kind != Kind.REBUILT and not _is_before_the_day(entry, updated)]
    if len(above) == len(overview.recent):
        # The handoff's entry is not in sight, so only dates can tell.
        return [entry for entry in newer if (instant(entry.date) or updated) > updated]
    own = overview.recent[len(above)]
    # Only `end` leaves a summary's hash, and a later note takes it away.
    is_extended = not own.metadata.summary and _has_untold_lines(own, handoff.last)
    return [*newer, own] if is_extended else newer


def _newer_than_undated(overview: Overview, handoff: Handoff, has_handoff: bool) -> list[Entry]:
    """A hand-written handoff has no date that could be trusted, so only our own entries count as newer."""
    is_blank = not has_handoff or (handoff.is_ours and not handoff.last)
    return [entry for entry in overview.recent[:1] if is_blank or entry.is_ours]


def _is_before_the_day(entry: Entry, updated: datetime) -> bool:
    moment = instant(entry.date)
    return moment is not None and moment.date() < updated.date() and moment <= updated


def _has_untold_lines(entry: Entry, last_session: str) -> bool:
    items = (item for name in LEADS for item in entry.items(name))
    return any(item.partition("\n")[0] not in last_session for item in items)
