"""Where there is work that this checkout lacks: on unmerged branches, and in other worktrees."""

import os
from pathlib import Path
from typing import NamedTuple

from handoff.repo.git import Git

LOCAL_REFS, REMOTE_REFS = "refs/heads", "refs/remotes"


class Branch(NamedTuple):
    name: str
    tip: str
    worktree: Path | None = None  # to read the files there, which may not be committed


def unmerged_branches(git: Git, head: str, with_remotes: bool = False) -> list[Branch]:
    """Return the branches with commits that `head` lacks, the most recently changed first. None if it is empty."""
    if not head:
        return []
    refs = (LOCAL_REFS, REMOTE_REFS) if with_remotes else (LOCAL_REFS,)
    options = (f"--no-merged={head}", "--sort=refname", "--sort=-committerdate")
    rows = git.run("for-each-ref", *options, "--format=%(refname:lstrip=2) %(objectname) %(symref)", *refs).text
    fields = (row.split(" ") for row in rows.split("\n") if row)
    return [Branch(name, tip) for name, tip, alias in fields if not alias]


def other_worktrees(git: Git) -> list[Branch]:
    """Return what each other worktree has checked out. One without a branch goes by its folder's name."""
    found = []
    for fields in git.worktree_records():
        if "HEAD" not in fields:
            continue
        root = Path(os.path.realpath(fields["worktree"]))
        if root != git.root and root.is_dir():
            name = fields.get("branch", root.name).removeprefix(f"{LOCAL_REFS}/")
            found.append(Branch(name, fields["HEAD"], root))
    return found
