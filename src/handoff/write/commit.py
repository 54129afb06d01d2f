"""Commits the two files, when the user has asked for that."""

import os
import shlex
from contextlib import suppress

from handoff.errors import HandoffError
from handoff.memory.ignore_rules import hidden_entries, hidden_pending_warning, rule_hiding_pending
from handoff.memory.layout import Layout
from handoff.memory.memory import Memory
from handoff.repo.git import ENVIRONMENT, PLACE_VARIABLES, Git, GitFailed, failure, literal, refuse_old_git
from handoff.text.strings import listing


def is_commit_wanted(git: Git, asked: bool | None) -> bool:
    """With `asked` None, the user's git config decides."""
    return git.is_on("handoff.commit") if asked is None else asked


def commit_memories(memories: list[Memory], title: str) -> str:
    """Commit the two files and the pending ones, and return the commit, or nothing if they have not changed."""
    git = memories[0].repo.git
    if not git.exists:
        raise HandoffError("there is no git repository to commit to", "the files are written; run `git init` first")
    _refuse_if_ignored(git, [name for memory in memories for name in memory.layout.git_names])
    paths = literal(path for memory in memories for path in _stage_memory(git, memory.layout))
    if not paths or not git.run("diff", "--cached", "--name-only", "--", *paths).text:
        return ""
    message = (git.setting("handoff.commitMessage") or "Handoff: {title}").replace("{title}", title or "update")
    _change(git, "commit", "--quiet", f"--message={message}", "--", *paths)
    return git.run("rev-parse", "--short", "HEAD").text


def _refuse_if_ignored(git: Git, names: list[str]) -> None:
    """Forcing a file in could publish it, and committing the rest would give other clones half a memory."""
    if ignored := sorted(git.ignored(names)):
        raise HandoffError(
            f"the files are written but not committed, as git ignores {listing(ignored, 4)}",
            f"to commit them, remove the rule that `git check-ignore -v {shlex.quote(ignored[0])}` shows; "
            "or else leave out --commit, and turn handoff.commit off",
        )


def _stage_memory(git: Git, layout: Layout) -> list[str]:
    """Stage the two files and the pending ones, and return the paths to commit."""
    if not layout.git_names:
        return []
    folder = layout.pending.git_name
    # Git wants force even for a tracked file, if that lies in an ignored folder.
    _stage_by_force(git, [place.git_name for place in layout.both if place.path.exists()])
    if rule_hiding_pending(git, layout):
        _stage_by_force(git, hidden_entries(git, layout))
    elif git.status_of(folder).dirty:
        _change(git, "add", "--", *literal([folder]))
    # Git refuses a path that matches nothing.
    return layout.all_git_names if git.status_of(folder).dirty else layout.git_names


def stage_hidden_entries(git: Git, layout: Layout) -> None:
    """Stage the entries that an ignore rule hides, so that the user's next commit takes them. Call it after a write."""
    # A sandbox may forbid this. The entry is written all the same, and `end`, `check` and `doctor` name the rule.
    with suppress(GitFailed):
        _stage_by_force(git, hidden_entries(git, layout))


def _stage_by_force(git: Git, names: list[str]) -> None:
    if names:
        _change(git, "add", "--force", "--", *literal(names))


def _change(git: Git, command: str, *arguments: str) -> None:
    """Stage or commit, in the user's own locale and with the terminal that a signature may need."""
    refuse_old_git(git.root)
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    import git as gitpython  # this alone would double the time of a command

    runner = gitpython.Git(git.root)
    # GitPython cannot unset a variable, so one that is set gets this repository's value.
    places = (git.directory, git.root, git.directory / "index", "", git.common_directory)
    own = {name: str(place) for name, place in zip(PLACE_VARIABLES, places, strict=True) if name in os.environ}
    runner.update_environment(**ENVIRONMENT, **own)
    status, output, reason = runner.execute(
        ["git", command, *arguments], with_extended_output=True, with_exceptions=False
    )
    if status:
        raise failure(git.root, command, reason or str(output), "the files are written; commit them yourself")


def risks_of_loss(memory: Memory) -> list[str]:
    """Return a warning if an entry that is left uncommitted here is likely to be lost."""
    git = memory.repo.git
    if not git.exists or not memory.layout.is_tracked:
        return []
    if hidden := hidden_pending_warning(git, memory.layout):
        return [hidden]
    if git.is_rebasing or git.is_merging:
        command = "rebase" if git.is_rebasing else "merge or pick"
        return [f"a {command} is under way, and aborting it may erase this entry; `handoff show 1` prints it to keep"]
    if place := _short_lived_place(git):
        return [f"the entry is not committed, and would go with {place}; commit it, or use --commit"]
    return []


def _short_lived_place(git: Git) -> str | None:
    if git.is_linked_worktree:
        return "this worktree"
    if os.environ.get("CI", "") not in ("", "false", "0"):
        return "this CI job"
    if os.environ.get("CLAUDE_CODE_REMOTE"):
        return "this cloud session"
    return None
