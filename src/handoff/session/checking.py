"""`check`: what must not be committed."""

from collections.abc import Iterator

from handoff.documents.conflicts import conflict_line, conflict_warning
from handoff.documents.secrets import find_secrets
from handoff.documents.text import clip, count
from handoff.facts.ledger import standing_facts
from handoff.facts.status import check_facts
from handoff.history.unrecorded import find_unrecorded
from handoff.session import work
from handoff.session.overview import overview_of
from handoff.workspace import clock
from handoff.workspace.files import MEGABYTE, Snapshot
from handoff.workspace.repository import Workspace


def problems(workspace: Workspace, strict: bool) -> Iterator[str]:
    config = workspace.config
    handoff, log = workspace.read_handoff(), workspace.read_log()
    for file in (handoff, log):
        if line := conflict_line(file.data):
            yield conflict_warning(file.name, line)
        for line in _lines_with_secrets(file):
            yield f"{file.name}:{line} holds a credential (a secret); replace it with [redacted], and revoke it"
    overview = overview_of(workspace)
    for entry in overview.duplicates:
        yield f"{log.name} has a duplicate entry id, {entry}; delete the copy"
    if len(handoff.data) > config.handoff_bytes:
        yield (
            f"{handoff.name} is {len(handoff.data):,} bytes, over its budget of {config.handoff_bytes:,}; "
            "shorten it, or run `handoff end`"
        )
    if not conflict_line(handoff.data) and (problem := workspace.parse_handoff(handoff.data).problem):
        yield f"{handoff.name}: {problem}; correct it, or run `handoff end`"
    if not strict:
        return
    unrecorded = find_unrecorded(workspace, overview.accounts)
    if unrecorded:
        yield f"unrecorded work: {work.in_brief(unrecorded)}; run `handoff end`"
    if unrecorded.others:
        yield f"unrecorded work: {count(unrecorded.others, 'commit')} by other authors; run `handoff end`"
    now = clock.now()
    for item in check_facts(workspace, standing_facts(workspace, now), now):
        if item.needs_review:
            fact = item.fact
            yield f'fact {fact.id} ("{clip(fact.text, 60)}"): {item.verdict}; run `handoff confirm` or `handoff forget`'


def _lines_with_secrets(file: Snapshot) -> list[int]:
    lines: dict[int, None] = {}
    position, line = 0, 1
    while position < len(file.data):
        end = file.data.find(b"\n\n", position + MEGABYTE) + 1 or len(file.data)
        text, counted = file.data[position:end].decode(), 0
        for start, _ in find_secrets(text):
            line += text.count("\n", counted, start)
            lines[line], counted = None, start
        line += text.count("\n", counted)
        position = end
    return list(lines)
