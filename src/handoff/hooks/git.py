"""The one line, if any, that each of git's hooks prints."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from itertools import chain, islice

from handoff import TYPED_IN
from handoff.hooks import hook_log
from handoff.hooks.entry import logging_errors, repo_in_use
from handoff.memory.ignore_rules import hidden_pending_warning
from handoff.memory.lost_packages import lost_package_problems
from handoff.memory.memory import Memory
from handoff.read.briefing import status
from handoff.repo.config import HANDOFF_NAME, PENDING_NAME
from handoff.repo.files import MEGABYTE
from handoff.repo.git import OR_MISSING, literal
from handoff.repo.packages import ROOT
from handoff.repo.repo import Repo
from handoff.repo.stdin import read_stdin
from handoff.sessions.elsewhere import Work, work_elsewhere
from handoff.sessions.history.unrecorded import find_unrecorded
from handoff.sessions.history.wording import in_brief
from handoff.text.strings import count, listing

# The exit status by which the pre-push hook asks its shell line to stop the push.
BLOCK_PUSH = 3
_COMMITS_WORTH_A_LINE = 3
_MOST_MEMORIES = 5  # that a commit waits for


def _unrecorded_commits(memory: Memory) -> Iterator[Work]:
    """Yield each memory's unrecorded work, where that has commits."""
    every = chain([Work(memory, find_unrecorded(memory))], work_elsewhere(memory))
    return (work for work in every if work.unrecorded.commits)


def after_commit(memory: Memory) -> str:
    if problems := lost_package_problems(memory.repo):
        return problems[0]
    for work in islice(_unrecorded_commits(memory), _MOST_MEMORIES):
        if len(work.unrecorded.commits) >= _COMMITS_WORTH_A_LINE:
            commits = count(len(work.unrecorded.commits), "commit")
            return f"{commits} are not in {work.memory.layout.log.name} yet; run `{work.memory.command('end')}`"
    return ""


def after_merge(memory: Memory) -> str:
    repo, layout = memory.repo, memory.layout
    if not layout.is_tracked:
        return ""
    names = literal([layout.handoff.git_name, layout.pending.git_name])
    if repo.packages:
        names += [f":(glob)**/{HANDOFF_NAME}", f":(glob)**/{PENDING_NAME}/*"]
    changed = repo.git.run("diff", "--name-only", "-z", "ORIG_HEAD", "HEAD", "--", *names, ok=OR_MISSING).fields
    packages = sorted({repo.packages.nearest(path) for path in changed if repo.packages.is_memory_file(path)} - {ROOT})
    if layout.handoff.git_name in changed:
        what = layout.handoff.name
    elif any(map(layout.is_pending, changed)):
        what = layout.pending.name
    elif packages:
        what = f"the memory of {listing(packages, 3)}"
    else:
        return ""
    status.read_status(memory)  # fills the caches now, so that the next session does not wait for that
    return f"{what} has changed; run `handoff status` to read it"


def before_push(memory: Memory) -> str:
    if not _may_push_work_of_this_branch(memory):
        return ""
    if warning := hidden_pending_warning(memory.repo.git, memory.layout):
        return warning
    # Changes that are not committed are not being pushed either.
    if work := next(_unrecorded_commits(memory), None):
        where = f" in {work.memory.package}" if work.memory.package else ""
        command = f'{work.memory.command("end")} "Title" --commit'
        return f"unrecorded work{where} ({in_brief(work.unrecorded)}); run `{command}` and push again"
    if behind := _uncommitted(memory):
        names = shlex.join(behind)
        return (
            f"{' and '.join(behind)} would stay behind on this machine; "
            f'run `git add {names} && git commit -m "Update the handoff"`'
        )
    return ""


def _may_push_work_of_this_branch(memory: Memory) -> bool:
    """Git gives a line for each ref: its name and commit here, and then there. Not every hook passes them on."""
    lines = read_stdin(16 * MEGABYTE, patience=2).data.decode(errors="replace").splitlines()
    refs = [fields for fields in map(str.split, lines) if len(fields) >= 4]
    pushed = {commit for *_, commit, target, _ in refs if not target.startswith("refs/tags/")}
    if not refs or memory.repo.git.status.head in pushed:
        return True
    # As with `git push origin HEAD~1:main`.
    return any(commit.hash in pushed for work in _unrecorded_commits(memory) for commit in work.unrecorded.commits)


def _uncommitted(memory: Memory) -> list[str]:
    """Return the files and the pending folders, of any memory, that have uncommitted changes."""
    git, packages = memory.repo.git, memory.repo.packages
    dirty = [*dict(git.status_of(*memory.layout.all_git_names).dirty), *dict(git.status.dirty)]
    touched = sorted({memory.package, *(packages.nearest(path) for path in dirty if packages.is_memory_file(path))})
    names = chain.from_iterable(memory.read_each(touched, lambda each: each.layout.all_git_names))
    return [name for name in names if any(path == name or path.startswith(f"{name}/") for path in dirty)]


def after_rewrite(memory: Memory) -> str:
    """Return the line for a `git pull --rebase`, which runs this hook in place of post-merge."""
    is_pull = re.search(r"^pull\b", memory.repo.git.run("log", "-g", "-1", "--format=%gs", ok=OR_MISSING).text)
    return after_merge(memory) if is_pull else ""


EVENTS = {
    "post-commit": after_commit,
    "post-merge": after_merge,
    "post-rewrite": after_rewrite,
    "pre-push": before_push,
}


def run(arguments: list[str]) -> int:
    """`handoff hook git EVENT`."""
    event = [*arguments, ""][1]
    with logging_errors(f"git {event}"):
        if repo := repo_in_use(""):
            os.environ.setdefault(TYPED_IN, str(repo.folder / os.environ.get("GIT_PREFIX", "")))
            hook_log.note_fired(repo.state, f"git {event}")
            return _serve(repo, event)
    return 0


def _serve(repo: Repo, event: str) -> int:
    memory = Memory(repo)
    is_mid_rebase = memory.repo.git.is_rebasing and event != "post-rewrite"
    line = "" if is_mid_rebase else EVENTS[event](memory)
    if not line:
        return 0
    blocks = event == "pre-push" and memory.repo.git.is_on("handoff.blockPush")
    print(f"handoff: {'push stopped: ' if blocks else ''}{line}", file=sys.stderr)
    return BLOCK_PUSH if blocks else 0
