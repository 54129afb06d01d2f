"""The facts in an answer: those that match, and a label for any stale one that an excerpt quotes."""

from handoff.facts.ledger import Fact
from handoff.facts.status import check_facts
from handoff.memory.memory import Memory
from handoff.search.results import fact_ids


def stale_labels(memory: Memory, standing: list[Fact], lines: list[str]) -> dict[str, str]:
    quoted = fact_ids(lines)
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
