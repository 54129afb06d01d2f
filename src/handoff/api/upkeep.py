"""`check`, `resolve` and `collect`. The verbs that wire a repository are in `install`."""

from collections.abc import Callable
from typing import NamedTuple

from handoff.api.call import Call, memory_for
from handoff.errors import HandoffError
from handoff.memory import merging
from handoff.memory.lost_packages import lost_package_problems
from handoff.read.check import problems
from handoff.read.guarded_lines import find_breaches
from handoff.write import collect as collecting
from handoff.write.collect import Collected
from handoff.write.commit import commit_memories


class CheckResult(NamedTuple):
    ok: bool
    problems: list[str]


def check(call: Call, strict: bool = False) -> CheckResult:
    """Return what must not be committed. With `strict`, unrecorded work and changed citations count too."""
    memory = memory_for(call)
    if strict and memory.repo.git.shallow_commits:
        call.remark("this clone is shallow, so older unrecorded work cannot be seen; run `git fetch --unshallow`")
    breaches = find_breaches(memory)
    call.remark_all(breaches.remarks)
    found: list[str] = []
    for own in memory.read_each(memory.every_package, lambda each: list(problems(each, strict)), found.append):
        found += own
    found += lost_package_problems(memory.repo) + breaches.problems
    return CheckResult(ok=not found, problems=found)


def resolve(call: Call) -> dict[str, int]:
    """Mend the files in conflict, and return for each the line of what is still undecided, or 0."""
    memory = memory_for(call)
    outcomes = memory.read_each(merging.packages_to_resolve(memory), merging.resolve, call.remark)
    return {name: line for outcome in outcomes for name, line in outcome.items()}


def collect(
    call: Call, commit: bool = False, dry_run: bool = False, before_commit: Callable[[], None] | None = None
) -> Collected:
    """Fold each memory's pending entries into its two files."""
    memory, failures = memory_for(call, store_pending=False), list[str]()
    results = memory.read_each(
        collecting.packages_to_collect(memory), lambda each: (each, collecting.collect(each, dry_run)), failures.append
    )
    collected = Collected(
        entries=sum(own.entries for _, own in results),
        files=sum(own.files for _, own in results),
        warnings=list(dict.fromkeys(warning for _, own in results for warning in own.warnings)),
        commit=None,
    )
    call.remark_all(collected.warnings)
    if commit and not dry_run:
        if before_commit:
            before_commit()
        committed = commit_memories([each for each, _ in results], "collect the pending entries")
        collected = collected._replace(commit=committed or None)
    if failures:
        call.remark_all(failures)
        raise HandoffError("not every memory could be collected", "the others are; mend that, and run this again")
    return collected
