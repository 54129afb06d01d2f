"""What a session should know before it trusts the handoff."""

from datetime import datetime

from handoff.formats.conflicts import conflict_warning
from handoff.formats.entry import FORMAT
from handoff.memory.branch_times import newest_sessions
from handoff.memory.lost_packages import lost_package_problems
from handoff.memory.memory import Memory
from handoff.repo.branches import Branch
from handoff.repo.git import OR_MISSING, is_hash, literal
from handoff.repo.main_branch import main_branch
from handoff.sessions import registry
from handoff.sessions.history.unrecorded import Unrecorded
from handoff.sessions.history.wording import commit_line, in_brief
from handoff.sessions.session import Session
from handoff.text import markdown
from handoff.text.dates import instant, timestamp_of
from handoff.text.secrets import displayed
from handoff.text.strings import clip, count, listing

OLD_DAYS = 14
_OLD_COMMITS = 30
_MOST_PARENTS = 200


def warnings_for(memory: Memory, session: Session | None, unrecorded: Unrecorded, branches: list[Branch]) -> list[str]:
    overview, handoff, layout = memory.overview, memory.handoff, memory.layout
    conflicts = ((layout.handoff.name, memory.handoff_conflict), (layout.log.name, overview.conflict))
    found = [conflict_warning(name, line) + "." for name, line in conflicts if line]
    if max(handoff.format, overview.format) > FORMAT:
        found.append("These files were written by a newer handoff; upgrade before writing.")
    if handoff.problem:
        found.append(f"{layout.handoff.name}: {handoff.problem}; the next `handoff end` mends it.")
    if overview.duplicates:
        found.append(f"{layout.log.name} repeats entry {listing(overview.duplicates, 3)}; delete the copy.")
    found += [f"{problem}." for problem in memory.pending_problems[:5]]
    found += [f"{problem}." for problem in lost_package_problems(memory.repo)[:5]]
    found += _unrecorded(unrecorded)
    found += _other_sessions(memory, session)
    found += _upstream(memory) + _other_branches(memory, branches)
    return found + _age(memory) + _from_another_branch(memory)


def _unrecorded(unrecorded: Unrecorded) -> list[str]:
    found = []
    if unrecorded:
        details = [commit_line(commit) for commit in unrecorded.commits[:5]]
        if len(unrecorded.commits) > 5:
            details.append(f"…and {count(len(unrecorded.commits) - 5, 'more commit')}")
        if unrecorded.files:
            details.append(listing([markdown.code(displayed(path, 80)) for path in unrecorded.files], 8))
        lines = [f"Unrecorded work, which no entry describes: {in_brief(unrecorded)}."]
        found.append("\n".join(lines + [f"- {detail}" for detail in details]))
    if unrecorded.others:
        found.append(f"Not in the log: {count(unrecorded.others, 'commit')} by other authors.")
    return found


def _other_sessions(memory: Memory, own: Session | None) -> list[str]:
    now = memory.repo.now
    others = [other for other in registry.every(memory.repo) if other.is_open(now) and not _may_be(other, own)]
    if not others:
        return []
    names = [f"{displayed(other.agent, 40) or 'unnamed'}, active {_ago(now, other.active)}" for other in others]
    if len(others) > 1:
        listed = "; ".join(list(dict.fromkeys(names))[:3])
        return [f"{len(others)} other sessions are open here ({listed}); uncommitted changes may be theirs."]
    article = "Another session is" if own else "A session is"
    return [f"{article} open here ({names[0]}); uncommitted changes may be its own."]


def _may_be(session: Session, own: Session | None) -> bool:
    """One without an id is known only by its agent."""
    return own is not None and (session.key == own.key or (not session.id and session.agent == own.agent))


def _ago(now: datetime, moment: float) -> str:
    minutes = int(now.timestamp() - moment) // 60
    for length, unit in ((24 * 60, "day"), (60, "hour"), (1, "minute")):
        if minutes >= length:
            return f"{count(minutes // length, unit)} ago"
    return "just now"


def _upstream(memory: Memory) -> list[str]:
    git = memory.repo.git
    names = literal(memory.layout.all_git_names)
    if not names or not git.status.behind or not git.run("rev-list", "-1", "HEAD..@{upstream}", "--", *names).text:
        return []
    return [f"A newer handoff is on {markdown.code(displayed(git.status.upstream))}, as last fetched; pull first."]


def _other_branches(memory: Memory, branches: list[Branch]) -> list[str]:
    if not branches or not memory.layout.is_tracked:
        return []
    dates = [memory.handoff.meta.get("updated"), *(entry.date for entry in memory.overview.recent)]
    newest_here, newest_at = max(map(timestamp_of, dates)), newest_sessions(memory, branches)
    names = [markdown.code(displayed(branch.name, 80)) for branch in branches if newest_at[branch.tip] > newest_here]
    where = "another branch" if len(names) == 1 else "other branches"
    return [f"Newer entries are on {where}: {listing(names, 4)}."] if names else []


def _age(memory: Memory) -> list[str]:
    """Return a warning if the handoff is old, in days or in commits."""
    updated, commit = _last_written(memory)
    if updated is None:
        return []
    days, commits = (memory.repo.now - updated).days, _commits_since(memory, commit)
    if days < OLD_DAYS and commits < _OLD_COMMITS:
        return []
    since = f", and {count(commits, 'commit')} behind" if commits else ""
    return [f"The handoff is {count(max(days, 0), 'day')} old{since}; check it against the code."]


def _last_written(memory: Memory) -> tuple[datetime | None, str]:
    """Return when, and at which commit, the handoff was written. Of a hand-written one, only git knows."""
    git, handoff, name = memory.repo.git, memory.handoff, memory.layout.handoff.git_name
    if handoff.is_ours or not name or not git.status.head or name in dict(git.status.dirty):
        return instant(handoff.meta.get("updated")), handoff.meta.get("commit", "")
    commit, _, date = git.run("log", "-1", "--format=%H %cI", "--", *literal([name])).text.partition(" ")
    return instant(date), commit


def _commits_since(memory: Memory, commit: str) -> int:
    git = memory.repo.git
    if not is_hash(commit) or git.status.head.startswith(commit):
        return 0
    since = (f"{commit}..HEAD", "--", *memory.repo.packages.pathspecs_of(memory.package))
    return int(git.run("rev-list", "--count", "--max-count=1000", *since, ok=OR_MISSING).text or 0)


def _from_another_branch(memory: Memory) -> list[str]:
    git = memory.repo.git
    written_on, here = memory.handoff.meta.get("branch", ""), displayed(git.status.branch, 120)
    if not written_on or not here or written_on == here:
        return []
    # Once a branch is merged and deleted, its handoff is simply this one's.
    refs = (f"refs/heads/{written_on}", f"refs/remotes/*/{written_on}")
    tips = git.run("for-each-ref", "--format=%(objectname)", *refs).text.split()
    if not tips or _is_merged(memory, written_on, tips):
        return []
    return [f"The handoff was written on branch {markdown.code(clip(written_on, 120))}; this is {markdown.code(here)}."]


def _is_merged(memory: Memory, branch: str, tips: list[str]) -> bool:
    """Return whether the handoff's branch has been merged, into the main one or into this one."""
    git = memory.repo.git
    main = main_branch(git)
    if main and main.name != branch and any(_has_arrived(memory, tips, ref) for ref in main.refs):
        return True
    if not git.status.head or (main and main.name == branch) or not _has_arrived(memory, tips, "HEAD"):
        return False
    # A branch that starts from another has all its work too.
    return set(tips).isdisjoint(git.run("rev-list", "--first-parent", f"-{_MOST_PARENTS}", "HEAD", "--").text.split())


def _has_arrived(memory: Memory, tips: list[str], revision: str) -> bool:
    """A squash or a rebase leaves none of a branch's commits, but it does bring the handoff's entry."""
    git, layout, entry = memory.repo.git, memory.layout, memory.handoff.meta.get("entry")
    if not layout.is_tracked or not entry:
        return git.is_ancestor(tips[0], revision)
    paths = literal([layout.handoff.git_name, layout.pending.git_name])
    return git.run("grep", "-qF", "-e", entry, revision, "--", *paths, ok=OR_MISSING).is_yes
