"""Which rule makes git ignore a path, and whether one hides the pending entries."""

import os
import posixpath
from fnmatch import fnmatchcase
from typing import NamedTuple

from handoff.memory.layout import Layout
from handoff.repo.git import OR_MISSING, Git, literal
from handoff.text.secrets import displayed

# The names that we give to pending files, by time and id. It is a glob for git and for `fnmatch`.
ENTRY_FILES = "????-??-??-??????-????????.md"


class Rule(NamedTuple):
    file: str
    line: str
    pattern: str

    @property
    def is_exception(self) -> bool:
        return self.pattern.startswith("!")

    @property
    def is_in_work_tree(self) -> bool:
        return posixpath.basename(self.file) == ".gitignore" and not os.path.isabs(self.file)

    def __str__(self) -> str:
        return displayed(f"`{self.pattern}` in {self.file}:{self.line}", 200)


def deciding_rule(git: Git, name: str) -> Rule | None:
    """Return the rule that decides whether git ignores a new file of this name, if any does."""
    feed = b"./" + os.fsencode(name) + b"\0"
    fields = git.run("check-ignore", "--verbose", "--no-index", "-z", "--stdin", feed=feed, ok=OR_MISSING).fields
    return Rule(*fields[:3]) if fields else None


def rule_hiding_pending(git: Git, layout: Layout) -> Rule | None:
    """Return the rule that keeps new pending entries from being committed. `*.d`, usual in C and C++, is one."""
    if not layout.uses_pull_requests:
        return None
    rule = deciding_rule(git, posixpath.join(layout.pending.git_name, ENTRY_FILES.replace("?", "0")))
    return None if rule is None or rule.is_exception else rule


def hidden_entries(git: Git, layout: Layout) -> list[str]:
    """Return the uncommitted entries that we wrote, if a rule hides them by accident.

    A rule that hides the log as well is no accident.
    """
    if not rule_hiding_pending(git, layout) or git.ignored([layout.log.git_name]):
        return []
    folder = layout.pending.git_name
    untracked = git.run("ls-files", "-z", "--others", "--", *literal([folder])).fields
    staged = [name for name, blob_at_head in git.status_of(folder).dirty if not blob_at_head]
    return sorted({name for name in untracked + staged if fnmatchcase(name.removeprefix(f"{folder}/"), ENTRY_FILES)})


def hidden_pending_warning(git: Git, layout: Layout) -> str:
    """Return what is wrong and how to mend it, or nothing if git sees new pending entries."""
    rule = rule_hiding_pending(git, layout)
    if rule is None:
        return ""
    return (
        f"git ignores new entries in {layout.pending.name}/ ({rule}), so they may never reach a teammate; "
        f"run `handoff init`, then commit {layout.ignore_file} and the entries"
    )
