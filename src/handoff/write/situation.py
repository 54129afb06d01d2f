"""All that `end` reads, gathered under the lock, so that its plan needs no file and no git."""

from typing import NamedTuple

from handoff.facts.fact_writer import FactWriter
from handoff.facts.ledger import Ledger
from handoff.formats.change import Change, TaskChanges
from handoff.formats.entry import Entry
from handoff.formats.fact_line import FactLine
from handoff.formats.handoff_file import Handoff
from handoff.formats.metadata import RecordedWork
from handoff.formats.summary import Summary
from handoff.repo import clock
from handoff.sessions.history.unrecorded import account_for
from handoff.sessions.session import Session
from handoff.text.dates import timestamp_of
from handoff.write.amending import Amendment, amendment
from handoff.write.attribution import Attribution, reconstructed, subjects_without_home
from handoff.write.draft import Draft
from handoff.write.tasks import plan_tasks
from handoff.write.writer import Writer


class Situation(NamedTuple):
    draft: Draft  # for an amendment, without what is to be replaced
    session: Session | None
    handoff: Handoff
    handoff_text: str
    handoff_name: str
    handoff_bytes: int  # its budget
    is_back_dated: bool  # the clock was set to before the handoff's date
    worked_elsewhere: bool  # as in `Writer`
    work: Attribution  # as the entry words it
    recorded_work: RecordedWork
    reconstructed: list[Entry]
    tasks: TaskChanges
    withdrawn: list[str]  # the tasks that an amended Next had added
    learned: list[FactLine]
    ledger: Ledger  # from before the write
    remarks: list[str]


def gather(writer: Writer, summary: Summary, work: Attribution) -> Situation:
    memory, handoff = writer.memory, writer.memory.handoff
    amended = amendment(writer, summary) if summary.amend else Amendment(writer.draft, [], [])
    draft = amended.draft
    is_back_dated = clock.is_set() and draft.now.timestamp() < timestamp_of(handoff.meta.get("updated"))
    for_tasks = summary._replace(is_whole_list=False) if is_back_dated else summary
    tasks, remarks_on_tasks = plan_tasks(memory, for_tasks, writer.session, writer.worked_elsewhere)
    facts = FactWriter(memory, Change([draft.entry]) if summary.amend else None)
    learned = facts.log_added_by_hand() + facts.state_all(summary.learned)
    return Situation(
        draft=draft,
        session=writer.session,
        handoff=handoff,
        handoff_text=memory.handoff_text,
        handoff_name=memory.layout.handoff.name,
        handoff_bytes=memory.repo.config.handoff_bytes,
        is_back_dated=is_back_dated,
        worked_elsewhere=writer.worked_elsewhere,
        work=Attribution(*(subjects_without_home(memory.repo.root, part) for part in work)),
        recorded_work=account_for(memory, work.own, work.left_out, draft.entry.metadata),
        reconstructed=reconstructed(memory, draft, work),
        tasks=tasks,
        withdrawn=amended.withdrawn,
        learned=learned,
        ledger=facts.ledger,
        remarks=amended.remarks + facts.remarks + remarks_on_tasks,
    )
