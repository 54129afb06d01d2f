"""The facts in an answer: those that match, and a label for any stale one that an excerpt quotes."""

from datetime import datetime

from handoff.facts import ledger
from handoff.facts.ledger import Fact
from handoff.search.results import fact_ids
from handoff.workspace.repository import Workspace


def stale_labels(workspace: Workspace, now: datetime, standing: list[Fact], lines: list[str]) -> dict[str, str]:
    quoted = fact_ids(lines)
    if not quoted:
        return {}
    from handoff.facts.status import check_facts

    facts = [fact for fact in standing if quoted & {fact.id, *fact.aliases}]
    labels = dict.fromkeys(quoted, "retired or expired")
    for item in check_facts(workspace, facts, now):
        for name in (item.fact.id, *item.fact.aliases):
            labels[name] = "needs review" if item.needs_review else item.status
            if item.is_live:
                del labels[name]
    return labels


def searchable_text(fact: ledger.Fact) -> str:
    return " ".join((fact.text, fact.reason, *(cited.path for cited in fact.citations)))
