"""The little that a session needs to know of the log. It is cached, so its cost does not grow with the log."""

import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from handoff.documents import entry as entries
from handoff.documents.conflicts import conflict_line
from handoff.documents.entry import Record
from handoff.history.coverage import Account
from handoff.history.unrecorded import Unrecorded, find_unrecorded
from handoff.workspace.repository import Workspace

if TYPE_CHECKING:
    from handoff.documents.worklog import Entry, Worklog

_RECENT = 12
_RECENT_CHARACTERS = 3000
_NEAR_THE_TOP = 200
_ACCOUNTS = 40
_ACCOUNTS_PER_AUTHOR = 6
_WORK = re.compile(rb" kind=(?:end|auto|rebuilt) (?:by=(\w+))?")


class Overview(NamedTuple):
    total: int
    top: int
    conflict: int  # its line, or 0
    duplicates: list[str]
    format: int
    recent: list[Record]  # newest first, clipped, without entries that hold only facts
    accounts: list[Account]
    spans: dict[str, tuple[int, int]]  # of the entries nearest the top, by id


def overview_of(workspace: Workspace) -> Overview:
    overview = Overview(*workspace.from_log("overview", lambda: _summarize(workspace.current_log())))
    return overview._replace(
        recent=[Record(*fields) for fields in overview.recent],
        accounts=[Account(*fields) for fields in overview.accounts],
    )


def keep_overview(workspace: Workspace, stamp: str, overview: Overview) -> None:
    workspace.store.keep("overview", workspace.log_key(stamp), overview)


def unrecorded_work(workspace: Workspace) -> Unrecorded:
    return find_unrecorded(workspace, overview_of(workspace).accounts)


def after_prepending(workspace: Workspace, old: Overview, data: bytes, growth: int, added: int) -> Overview:
    """The overview of `data`, which has `added` new entries on top. Of a long log only the top is read again."""
    if len(old.spans) < _NEAR_THE_TOP or any(record.id not in old.spans for record in old.recent):
        return _summarize(workspace.parse_log(data))
    top = workspace.parse_log(data[: max(end for _, end in old.spans.values()) + growth])
    new = _summarize(top)
    seen, authors = {entry.id for entry in top.entries}, {account.marks.get("by") for account in new.accounts}
    older = [
        Account(marks, is_latest and marks.get("by") not in authors)
        for marks, is_latest in old.accounts
        if marks["id"] not in seen
    ]
    return new._replace(total=old.total + added, duplicates=old.duplicates, accounts=new.accounts + older)


def _summarize(log: "Worklog") -> Overview:
    ours = [entry for entry in log.entries if entry.marks]
    formats = (re.search(rb" format=(\d{1,6})", entry.marks) for entry in ours if b" format=" in entry.marks)
    recent = []
    for entry in log.newest_first:
        if not entry.holds_only_facts:
            record = log.read(entry._replace(end=min(entry.end, entry.start + 4 * _RECENT_CHARACTERS))).redacted()
            recent.append(record._replace(source=record.source[:_RECENT_CHARACTERS]))
        if len(recent) == _RECENT:
            break
    return Overview(
        total=len(log.entries),
        top=log.top,
        conflict=conflict_line(log.data),
        duplicates=[name for name, times in Counter(entry.id for entry in ours).items() if times > 1],
        format=max((int(found[1]) for found in formats if found), default=entries.FORMAT),
        recent=recent,
        accounts=_accounts(log, ours),
        spans={entry.id: (entry.start, entry.end) for entry in ours[:_NEAR_THE_TOP]},
    )


def _accounts(log: "Worklog", ours: list["Entry"]) -> list[Account]:
    """The newest entries that account for work, and each author's newest however old.

    They go by their place in the file, since a back-filled entry is dated in the past.
    """
    accounts: list[Account] = []
    authors: Counter[bytes] = Counter()
    branches = set()
    for entry in ours:
        if not (work := _WORK.search(entry.marks)):
            continue
        authors[work[1]] += 1
        if len(accounts) < _ACCOUNTS or authors[work[1]] <= _ACCOUNTS_PER_AUTHOR:
            record = log.read(entry._replace(end=min(entry.end, entry.start + 4000)))
            accounts.append(Account(record.marks, (work[1], record.branch) not in branches))
            branches.add((work[1], record.branch))
    return accounts
