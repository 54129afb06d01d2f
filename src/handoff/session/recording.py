"""The small writes: a note, and stating, confirming or forgetting a fact."""

from typing import NamedTuple

from handoff.documents import entry as entries
from handoff.documents import fact_lines, markdown
from handoff.documents.fact_lines import FactLine
from handoff.documents.handoff_file import with_renewed_facts
from handoff.documents.summary import headline, refuse_if_too_large
from handoff.documents.text import one_line
from handoff.errors import HandoffError
from handoff.facts.ledger import Fact, find_fact, new_fact
from handoff.facts.status import Checked, check_facts
from handoff.session.draft import Draft, with_draft
from handoff.session.sessions import Caller
from handoff.workspace.repository import Workspace

# It does not repeat the fact, which someone may reword or delete.
FACTS_TITLE = "Facts"
NOTE_SECTIONS = {"done": entries.DONE, "decision": entries.DECISIONS, "dead-end": entries.DEAD_ENDS}


class NewFact(NamedTuple):
    text: str
    places: tuple[str, ...] = ()
    kind: str = ""
    reason: str = ""
    pinned: bool = False
    replaces: str = ""


def _required(draft: Draft, text: str, what: str) -> str:
    refuse_if_too_large(len(text.encode(errors="replace")), what)
    if not (text := draft.scrub(text).strip()):
        raise HandoffError(f"the {what} is empty", "give its text in quotes")
    return text


def add_note(workspace: Workspace, caller: Caller, text: str, section: str) -> tuple[str, list[str]]:
    """Returns the entry's id and remarks."""

    def write(draft: Draft) -> tuple[str, list[str]]:
        line = _required(draft, text, "note")
        title = draft.entry.title if draft.entry.title not in ("", FACTS_TITLE) else headline(line)
        if draft.session:
            draft.session.has_ended = False
        sections = {NOTE_SECTIONS[section]: [markdown.bullet(markdown.escape(line))]}
        draft.save(draft.entry_with(entries.NOTE, title, sections))
        return draft.entry.id, draft.remarks

    return with_draft(workspace, caller, write)


def remember(workspace: Workspace, caller: Caller, new: NewFact) -> tuple[Checked, list[str]]:
    if new.kind not in ("", *fact_lines.KINDS):
        raise HandoffError(f"there is no kind {new.kind!r}", f"use one of {', '.join(fact_lines.KINDS)}")

    def write(draft: Draft) -> tuple[Checked, list[str]]:
        line = draft.statements.from_text(_required(draft, new.text, "fact"))
        draft.pin_lines_added_by_hand()
        line = line._replace(
            citations=tuple(dict.fromkeys(draft.statements.cite(list(new.places)) + line.citations)),
            kind=new.kind,
            reason=one_line(draft.scrub(new.reason)),
            pinned=new.pinned,
            explicit=True,
            replaces=new.replaces and _find(draft, new.replaces).id,
        )
        line = draft.state_fact(line)
        if line.action == fact_lines.CONFIRMED:
            draft.remarks.append(f"already known as {line.id}")
        elif line.replaces and not line.citations and _find(draft, line.replaces).citations:
            draft.remarks.append(
                f"the old fact cited code and this one does not; see `handoff confirm {line.id} --cite`"
            )
        return _save(draft, line.id)

    return with_draft(workspace, caller, write)


def confirm(workspace: Workspace, caller: Caller, typed: str, places: list[str]) -> tuple[Checked, list[str]]:
    def write(draft: Draft) -> tuple[Checked, list[str]]:
        draft.pin_lines_added_by_hand()
        fact = _find(draft, typed)
        if fact.retired:
            raise HandoffError(f"fact {fact.id} is retired", "state it anew with `handoff remember`")
        citations = draft.statements.cite(places) if places else draft.statements.anchored_anew(fact)
        draft.fact_lines.append(FactLine(fact_lines.CONFIRMED, fact.id, fact.text, citations))
        return _save(draft, fact.id)

    return with_draft(workspace, caller, write)


def forget(workspace: Workspace, caller: Caller, typed: str) -> tuple[Checked, list[str]]:
    def write(draft: Draft) -> tuple[Checked, list[str]]:
        draft.pin_lines_added_by_hand()
        fact = _find(draft, typed)
        if fact.retired:
            return check_facts(workspace, [fact], draft.now)[0], [f"fact {fact.id} was retired already"]
        draft.fact_lines.append(FactLine(fact_lines.FORGOT, fact.id, fact.text))
        return _save(draft, fact.id)

    return with_draft(workspace, caller, write)


def _find(draft: Draft, typed: str) -> Fact:
    pending = [new_fact(line) for line in draft.fact_lines if line.action == fact_lines.STATED]
    return find_fact(list({fact.id: fact for fact in draft.facts + pending}.values()), typed)


def _save(draft: Draft, fact_id: str) -> tuple[Checked, list[str]]:
    if draft.session:
        draft.session.asked_to_remember = False

    def renewed(facts: list[str]) -> bytes:
        """A hand-written handoff is left as it is."""
        file, budget = draft.handoff_on_disk, draft.workspace.config.handoff_bytes
        return (
            with_renewed_facts(file.text, draft.handoff, facts, budget).encode() if draft.handoff.is_ours else file.data
        )

    draft.save(draft.entry_with(entries.FACTS, draft.entry.title or FACTS_TITLE, {}), renewed)
    item = check_facts(draft.workspace, [find_fact(draft.facts, fact_id)], draft.now)[0]
    if item.needs_review:
        draft.remarks.append(f"its {item.verdict}; if it still holds, run `handoff confirm {item.fact.id}`")
    return item, draft.remarks
