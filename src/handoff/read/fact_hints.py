"""A fact as a hint, checked against the code first."""

from handoff.facts.ledger import Fact, active_facts, all_facts
from handoff.facts.status import EXPIRED, check_facts
from handoff.formats.item import Item
from handoff.memory.memory import Memory
from handoff.text import markdown


def fact_as_hint(memory: Memory, item: Item, path: str, may_be_old: bool) -> Item | None:
    """Return a fact as it stands now, or None if it is not to be told. With `path`, its code must be in that file."""
    found = _facts_with_id(memory, item.id, may_be_old)
    if not found:
        return None
    checked = check_facts(memory, found)[0]
    if checked.is_live:
        lead = "Fact: "
    elif checked.needs_review:
        lead = f"Fact, which needs review ({checked.verdict}): "
    elif checked.status == EXPIRED and may_be_old and not checked.fact.citations:
        lead = "Old fact, not confirmed lately: "
    else:
        return None
    if path and not checked.cites(path):
        return None
    fact = checked.fact
    text = markdown.unescape(checked.line) + (f" — Why: {fact.reason}" if fact.reason else "")
    return item._replace(id=fact.id, text=text, lead=lead, date=fact.date)


def _facts_with_id(memory: Memory, name: str, may_be_old: bool) -> list[Fact]:
    """The active ones are kept, so they are tried first."""
    found = [fact for fact in active_facts(memory) if name in fact.ids]
    if found or not may_be_old:
        return found
    return [fact for fact in all_facts(memory) if name in fact.ids]
