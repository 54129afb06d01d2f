"""What an entry accounts for, as the marks on its hidden line.

Commit hashes do not survive a rebase or a squash, so an account also knows its work by content:

- `head`, `base`: everything behind these commits is recorded. `base` outlives a rewrite of the work.
- `commits`: per commit, its author time and subject, its parent, and its content.
- `files`, `dirty`: per committed or uncommitted path, the content before and after.
- `span`, `dirs`: what stands in for those lists when they would be too long.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from handoff.documents.text import digest
from handoff.history.commits import Change, Commit

_MOST_COMMITS = 24
_MOST_PATHS = 32


class Step(NamedTuple):
    """One path going from one content to another, in ten characters."""

    path: str
    old: str
    new: str


def path_key(path: str) -> str:
    return digest(path, 4)


def _blob_key(blob: str) -> str:
    return digest(blob, 3)


def step_of(change: Change) -> Step:
    return Step(path_key(change.path), _blob_key(change.old), _blob_key(change.new))


def content_key(changes: Iterable[Change]) -> str:
    return digest("\0".join(sorted("".join(change) for change in changes)), 5)


def commit_token(commit: Commit) -> str:
    return commit.identity + digest("".join(commit.parents), 3) + content_key(commit.changes)


def folders_of(path: str) -> list[str]:
    """From the nearest to the root, which is the empty string."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) + "/" for depth in range(len(parts), 0, -1)] + [""]


def author_key(email: str) -> str:
    return digest(email, 5)


def listed(marks: dict[str, str], name: str) -> list[str]:
    return list(filter(None, marks.get(name, "").split(",")))


def steps(marks: dict[str, str], name: str) -> list[Step]:
    return [Step(token[:4], token[4:7], token[7:]) for token in listed(marks, name)]


def folded(marks: dict[str, str]) -> dict[str, tuple[str, int]]:
    """By folder key: the content key of its uncommitted paths, and how many they were."""
    tokens = (re.fullmatch(r"(\w{4})(\w{5})(\d{1,9})", token) for token in listed(marks, "dirs"))
    return {token[1]: (token[2], int(token[3])) for token in tokens if token}


def span(marks: dict[str, str]) -> range:
    found = re.fullmatch(r"(\d{1,12})\.(\d{1,12})", marks.get("span", ""))
    return range(int(found[1]), int(found[2]) + 1) if found else range(0)


def tokens_of(changes: Iterable[Change]) -> str:
    return ",".join("".join(step_of(change)) for change in changes)


def describe(commits: list[Commit], dirty: list[Change], earlier: dict[str, str]) -> dict[str, str]:
    """The marks for this work. `earlier` is what the same entry has accounted for already."""
    tokens = [*map(commit_token, commits), *listed(earlier, "commits")]
    times = [*span(earlier)[:1], *span(earlier)[-1:]]
    if len(tokens) > _MOST_COMMITS:
        times += [commit.authored for commit in commits]
    net = {step.path: step for step in steps(earlier, "files")}
    for commit in reversed(commits):
        for step in map(step_of, commit.changes):
            net[step.path] = step._replace(old=net.get(step.path, step).old)
    # What the entry saw uncommitted before, and is clean now, has been committed.
    still_dirty = {path_key(change.path) for change in dirty}
    net = {step.path: step for step in steps(earlier, "dirty") if step.path not in still_dirty} | net
    single, folders = _fold(dirty)
    is_clipped = len(net) > _MOST_PATHS or "*" in listed(earlier, "files")
    net.pop("*", None)
    return {
        "commits": ",".join(tokens[:_MOST_COMMITS]),
        "span": f"{min(times)}.{max(times)}" if times else "",
        "files": ",".join(["".join(step) for step in net.values()][:_MOST_PATHS] + ["*"] * is_clipped),
        "dirty": tokens_of(single),
        "dirs": ",".join(f"{path_key(name)}{content_key(inner)}{len(inner)}" for name, inner in folders.items()),
    }


def _fold(changes: list[Change]) -> tuple[list[Change], dict[str, list[Change]]]:
    """Group the deepest paths by folder until few enough remain."""
    single: list[Change] = changes
    folders: dict[str, list[Change]] = {}
    depth = max((change.path.count("/") for change in changes), default=0)
    while len(single) + len(folders) > _MOST_PATHS:
        groups = defaultdict(list)
        for change in changes:
            parents = folders_of(change.path)[::-1]
            groups[parents[depth] if depth < len(parents) else change.path].append(change)
        single = [inner[0] for inner in groups.values() if len(inner) == 1]
        folders = {name: inner for name, inner in groups.items() if len(inner) > 1}
        depth -= 1
    return single, folders
