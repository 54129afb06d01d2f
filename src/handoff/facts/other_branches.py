"""Cited code that is on another branch. All branches share an untracked memory, but each has its own code."""

from handoff.facts.finding import EDITED, ELSEWHERE, GONE, INTACT, REFORMATTED, Finding
from handoff.facts.locate import locate_all
from handoff.facts.trees import Tree
from handoff.formats.fact_line import Cited
from handoff.memory.memory import Memory
from handoff.repo.branches import Branch, other_worktrees, unmerged_branches
from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git
from handoff.repo.repo import Repo

_MOST_BRANCHES = 20
_LIKENESS = {INTACT: 2, REFORMATTED: 1, EDITED: 1, GONE: 0}


def found_on_other_branches(memory: Memory, findings: dict[Cited, Finding]) -> dict[Cited, Finding]:
    """Return new findings for the citations that fail here only because another branch's work has not arrived."""
    failing = {cited: found for cited, found in findings.items() if found.fails}
    if memory.layout.is_tracked or not failing:
        return {}
    elsewhere = {}
    for branch in _other_branches(memory.repo.git):
        for cited in _brought_by(memory, branch, failing):
            elsewhere[cited] = Finding(ELSEWHERE, cited, branch=branch.name)
            del failing[cited]
    return elsewhere


def _other_branches(git: Git) -> list[Branch]:
    """Return the other worktrees, and then the unmerged local branches that none of them has checked out."""
    if not git.status.head:
        return []
    by_name: dict[str, Branch] = {}
    for branch in other_worktrees(git) + unmerged_branches(git, git.status.head):
        by_name.setdefault(branch.name, branch)
    return list(by_name.values())[:_MOST_BRANCHES]


def _brought_by(memory: Memory, branch: Branch, failing: dict[Cited, Finding]) -> list[Cited]:
    """Return the citations that fit the branch better than they fit this one, both now and where the two parted."""
    git = memory.repo.git
    fork = git.run("merge-base", "HEAD", branch.tip, ok=OR_MISSING).text or git.status.head
    changed = set(git.run("diff", "--name-only", "-z", *PLAIN_DIFF, fork, branch.tip, "--", ok=OR_MISSING).fields)
    tree = Tree(memory, branch.tip)
    if branch.worktree and (branch.worktree / ".git").exists():
        checkout = Repo(branch.worktree)
        changed.update(path for path, _ in checkout.git.status.dirty)
        tree = Tree(Memory(checkout))
    citations = [cited for cited in failing if cited.path in changed]
    there, at_fork = locate_all(tree, citations), locate_all(Tree(memory, fork), citations)
    return [
        cited
        for cited, theirs, common in zip(citations, there, at_fork, strict=True)
        if _likeness(theirs) > max(_likeness(common), _likeness(failing[cited]))
    ]


def _likeness(finding: Finding) -> int:
    return _LIKENESS.get(finding.verdict, 0)
