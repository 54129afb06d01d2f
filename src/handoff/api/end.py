"""`end`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from handoff.api.answers import as_json
from handoff.api.call import Call, memory_for
from handoff.api.caller import caller_of
from handoff.errors import HandoffError
from handoff.formats.summary import Summary
from handoff.read.new_lessons import remarks_on
from handoff.sessions.session import Caller
from handoff.write.commit import commit_memories, is_commit_wanted, risks_of_loss
from handoff.write.end import Ended, end_session
from handoff.write.rescue import discard_if_rescued, folder_for, keeping_summary

__all__ = ["Ended", "Summary", "end", "ended_as_json", "refuse"]


def end(
    call: Call,
    summary: Summary,
    markdown: str = "",
    *,
    file: Path | None = None,
    commit: bool | None = None,
    dry_run: bool = False,
    on_recorded: Callable[[Ended], None] | None = None,
) -> Ended:
    """Record the session that `summary` and `markdown` describe together. If that fails, they are saved.

    `file` is where the Markdown came from. With `commit` None, git config decides. `on_recorded` is called before
    the commit, which may fail or ask for a passphrase. Each warning is also remarked, as soon as it is known.
    """
    with keeping_summary(call.folder, _as_given(call), summary, markdown, enabled=not dry_run):
        memory = memory_for(call._replace(folder=folder_for(call.folder, markdown)), store_pending=not dry_run)
        caller = caller_of(call, memory.repo)
    ended = end_session(memory, caller, summary, markdown, dry_run)
    changed, warnings = [memory], ended.warnings
    if memory.repo.packages:
        from handoff.write.facts import retire_in_other_logs  # it loads all the sources of lessons

        retired = retire_in_other_logs(memory, caller, ended.lessons)
        changed, warnings = changed + retired.memories, warnings + retired.remarks
    ended = ended._replace(warnings=warnings + remarks_on(memory, ended.lessons))
    call.remark_all(ended.warnings)
    if dry_run:
        return ended
    if file:
        discard_if_rescued(memory.repo, file)
    if on_recorded:
        on_recorded(ended)
    if is_commit_wanted(memory.repo.git, commit) and (committed := commit_memories(changed, ended.title)):
        return ended._replace(commit=committed)
    risks = risks_of_loss(memory) if ended.id else []
    call.remark_all(risks)
    return ended._replace(warnings=ended.warnings + risks)


def refuse(call: Call, summary: Summary, markdown: str, error: HandoffError) -> NoReturn:
    """Save the summary of an `end` that cannot be run as it was asked for, and raise the error with its place."""
    with keeping_summary(call.folder, _as_given(call), summary, markdown):
        raise error


def ended_as_json(ended: Ended, dry_run: bool = False) -> dict[str, Any]:
    """A dry run has the texts that it would write, and a real one has its commit."""
    left_out = ("commit",) if dry_run else ("entry", "handoff")
    return {name: as_json(value) for name, value in ended._asdict().items() if name not in left_out}


def _as_given(call: Call) -> Caller:
    """Return the caller as far as it is known without the memory."""
    return Caller(call.agent or call.default_agent, call.session)
