"""What git still has of cited code that has changed, and which facts a branch touches."""

from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.facts.anchors import decode_anchor
from handoff.facts.finding import Finding
from handoff.facts.in_file import find_exact
from handoff.facts.locate import shown_code
from handoff.facts.trees import Tree
from handoff.formats.fact_line import Cited
from handoff.memory.memory import Memory
from handoff.repo.git import OR_MISSING, OR_NO, PLAIN_DIFF, literal
from handoff.text.secrets import displayed

_MOST_VERSIONS = 40


class Past(NamedTuple):
    was: str
    commit: str  # the last one that had these lines
    changed_in: str  # hash and subject; empty if the change is not committed


class History:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._work_tree = Tree(memory)
        self._trees: dict[str, Tree] = {}

    def past_of(self, cited: Cited, finding: Finding) -> Past | None:
        git = self._memory.repo.git
        anchor = decode_anchor(cited.anchor)
        if not anchor or not git.status.head or not self._work_tree.may_read(cited.path):
            return None
        paths = list(dict.fromkeys((finding.place.path, cited.path)))
        changed_in = ""
        rows = git.run("log", f"-{_MOST_VERSIONS}", "--format=%h %s", "--", *literal(paths), may_fetch=True).text
        for row in filter(None, rows.split("\n")):
            commit = row.partition(" ")[0]
            tree = self._trees.setdefault(commit, Tree(self._memory, commit))
            for file in filter(None, map(tree.file, paths)):
                if (start := find_exact(file, anchor, cited.start - 1)) is not None:
                    return Past(shown_code(file.lines[start : start + anchor.length]), commit, changed_in)
            changed_in = displayed(row, 100)
        return None


def fork_from(memory: Memory, revision: str) -> str:
    """Return the commit at which this branch left `revision`."""
    git = memory.repo.git
    commit = git.run("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=OR_MISSING).text
    if not commit:
        raise HandoffError(f"git knows no revision {revision!r}", "name a branch or commit, such as origin/main")
    return git.run("merge-base", commit, "HEAD", ok=OR_NO).text or commit


def changed_since(memory: Memory, revision: str) -> list[str]:
    """Return the paths that this branch has changed since it left `revision`, committed or not."""
    git, fork = memory.repo.git, fork_from(memory, revision)
    tracked = git.run("diff", "--name-only", "-z", *PLAIN_DIFF, fork, "HEAD", "--", may_fetch=True).text.split("\0")
    return [path for path in {*tracked, *dict(git.status.dirty)} if path]
