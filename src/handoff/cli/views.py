"""Values as JSON and as short plain text, for the commands and the MCP server alike."""

from typing import TYPE_CHECKING, Any

from handoff.documents import markdown
from handoff.documents.text import clip, count, one_line

if TYPE_CHECKING:
    from handoff.documents.entry import Record
    from handoff.facts.status import Checked
    from handoff.search.results import Results
    from handoff.session.ending import Ended
    from handoff.session.picture import Picture

Json = dict[str, Any]
_TASKS_ECHOED = 15


def day_and_time(date: str | None) -> str:
    return date[:16].replace("T", " ") if date else "undated"


def entry_json(record: "Record") -> Json:
    return {
        "id": record.id,
        "date": record.date,
        "title": record.title,
        "agent": record.agent or None,
        "author": record.author or None,
        "branch": record.branch or None,
        "kind": record.kind if record.marks else "hand-written",
        "line": record.line,
        "text": record.text,
    }


def fact_json(item: "Checked") -> Json:
    fact = item.fact
    return {
        "id": fact.id,
        "text": fact.text,
        "kind": fact.kind,
        "status": item.status,
        "citations": [
            {"path": found.path, "start": found.start, "end": found.end} | ({"now": found.now} if found.now else {})
            for found in item.findings
        ],
        "only_formatting": item.only_formatting,
        "reason": fact.reason or None,
        "pinned": fact.pinned,
        "author": fact.author or None,
        "agent": fact.agent or None,
        "date": fact.date,
        "entry": fact.entry or None,
    }


def picture_json(picture: "Picture") -> Json:
    unrecorded, handoff = picture.unrecorded, picture.handoff
    return {
        "state": markdown.unescape(handoff.state),
        "next": [markdown.unescape(task) for task in handoff.tasks],
        "last_session": markdown.unescape(handoff.last),
        "unrecorded": {
            "commits": [{"hash": commit.hash, "subject": commit.subject} for commit in unrecorded.commits],
            "files": unrecorded.files,
            "commits_by_others": unrecorded.others,
        },
        "facts": [fact_json(item) for item in picture.facts],
        "warnings": picture.warnings,
    }


def results_json(results: "Results") -> Json:
    found: Json = {"entries": [hit._asdict() for hit in results.entries], "facts": list(map(fact_json, results.facts))}
    return found | ({"mode": results.mode} if results.mode else {})


def fact_text(item: "Checked") -> str:
    note = f"needs review: {item.verdict}" if item.needs_review else item.verdict
    return f"{clip(markdown.unescape(item.line), 600)} [{item.fact.id}, {note}]"


def results_text(results: "Results", log_name: str) -> str:
    lines = [f"Fact: {fact_text(item)}" for item in results.facts]
    for hit in results.entries:
        lines.append(f"{(hit.date or 'undated')[:10]} {clip(hit.title, 160)} [{hit.id}, {log_name}:{hit.line}]")
        lines += [f"  {hit.excerpt}"] if hit.excerpt else []
    return "\n".join(lines)


def ended_json(ended: "Ended") -> Json:
    tasks = {"next": ended.tasks.open, "added": ended.tasks.added, "closed": ended.tasks.closed}
    return {
        "id": ended.id or None,
        "title": ended.title,
        "repeated": ended.is_repeat,
        "reconstructed": ended.reconstructed or None,
        **{name: [markdown.unescape(task) for task in texts] for name, texts in tasks.items()},
        "warnings": ended.remarks,
    }


def ended_text(ended: "Ended") -> str:
    if not ended.id:
        return "Nothing to record."
    lines = [f"{'Already recorded as' if ended.is_repeat else 'Recorded'} {ended.id}: {ended.title}"]
    if ended.reconstructed:
        lines.append(f"Reconstructed earlier unrecorded work as {ended.reconstructed}.")
    lines += [f"Closed: {_task(task)}" for task in ended.tasks.closed]
    lines += [f"Open: {_task(task)}" for task in ended.tasks.open[:_TASKS_ECHOED]]
    if len(ended.tasks.open) > _TASKS_ECHOED:
        lines.append(f"…and {count(len(ended.tasks.open) - _TASKS_ECHOED, 'more open task')}")
    return "\n".join(lines)


def _task(task: str) -> str:
    return clip(one_line(markdown.unescape(task)), 200)
