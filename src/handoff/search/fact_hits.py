"""The facts in an answer: those that match, and a label for any stale one that an excerpt quotes."""

from collections.abc import Iterable

from handoff.facts.ledger import Fact
from handoff.facts.status import check_facts
from handoff.formats.passages import Passage
from handoff.memory.memory import Memory


def stale_labels(memory: Memory, standing: list[Fact], passages: Iterable[Passage]) -> dict[str, str]:
    quoted = {passage.fact for passage in passages if passage.fact}
    if not quoted:
        return {}
    facts = [fact for fact in standing if quoted & {fact.id, *fact.aliases}]
    labels = dict.fromkeys(quoted, "retired or expired")
    for item in check_facts(memory, facts):
        for name in (item.fact.id, *item.fact.aliases):
            labels[name] = "needs review" if item.needs_review else item.status
            if item.is_live:
                del labels[name]
    return labels


def searchable_text(fact: Fact) -> str:
    return " ".join((fact.text, fact.reason, *(cited.path for cited in fact.citations)))
