from collections import Counter
from typing import Annotated

import typer

from handoff.cli import output
from handoff.cli.options import ByAgent, Json, OnBranch, Since, Until
from handoff.cli.search_output import print_by_entry
from handoff.errors import HandoffError
from handoff.memory.memory import Memory, open_memory
from handoff.search.filters import make_filter
from handoff.search.grep import Query, Search

Number = int | None


def command(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="PATTERN", help="An extended regular expression.")
    ] = None,
    regexp: Annotated[
        list[str] | None, typer.Option("-e", "--regexp", metavar="PATTERN", help="One more pattern.")
    ] = None,
    ignore_case: Annotated[bool, typer.Option("-i", "--ignore-case", help="Ignore case.")] = False,
    fixed: Annotated[bool, typer.Option("-F", "--fixed-strings", help="Patterns are plain text.")] = False,
    whole_words: Annotated[bool, typer.Option("-w", "--word-regexp", help="Match whole words.")] = False,
    invert: Annotated[bool, typer.Option("-v", "--invert-match", help="Select the other lines.")] = False,
    only_count: Annotated[bool, typer.Option("-c", "--count", help="Print only how many lines.")] = False,
    only_name: Annotated[bool, typer.Option("-l", "--files-with-matches", help="Print only the file's name.")] = False,
    quiet: Annotated[bool, typer.Option("-q", "--quiet", help="Print nothing.")] = False,
    most: Annotated[Number, typer.Option("-m", "--max-count", metavar="N", help="Stop after N lines.")] = None,
    after: Annotated[Number, typer.Option("-A", "--after-context", metavar="N", help="Lines after each hit.")] = None,
    before: Annotated[
        Number, typer.Option("-B", "--before-context", metavar="N", help="Lines before each hit.")
    ] = None,
    context: Annotated[Number, typer.Option("-C", "--context", metavar="N", help="Lines on both sides.")] = None,
    heading: Annotated[bool | None, typer.Option("--heading/--no-heading", help="Group hits by entry.")] = None,
    entries: Annotated[bool, typer.Option("--entries", help="Print matching entries whole.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    as_json: Json = False,
    _habit: Annotated[bool, typer.Option("-E", "-n", "-r", "-H", hidden=True)] = False,
) -> int:
    """Search the log, as grep would.

    Piped, the output is that of `grep -EHn`. On a terminal, hits are grouped by entry. -E, -n and -r
    are accepted and change nothing. Exits 1 if nothing matches.
    """
    if any(number and number < 0 for number in (after, before, context)):
        raise HandoffError("a context cannot be negative", "give a number of lines")
    memory = open_memory()
    limit = 1 if (quiet or (only_name and not memory.has_waiting_folder)) and most != 0 else most
    wanted = make_filter(since, until, agent=agent, branch=branch)
    query = Query(
        _patterns(memory, words or [], regexp or []),
        fixed,
        ignore_case,
        whole_words=whole_words,
        invert=invert,
        most=limit,
        filter=wanted,
    )
    search = Search(memory, query)
    name = memory.paths.log.name
    output.remark_on_conflict(name, memory.log_conflict())
    around = [next((n for n in (side, context) if n is not None), None) for side in (before, after)]
    if quiet:
        return int(not search.hits)
    if only_name or only_count:
        counts = Counter(memory.locate(line).path for line in search.hits) or ({} if only_name else {name: 0})
        for path, hits in counts.items():
            output.say(path if only_name else f"{path}:{hits}")
    elif as_json or entries or (output.is_terminal() if heading is None else heading):
        print_by_entry(search, around[0] or 0, around[1] or 0, entries, as_json)
    elif search.hits:
        output.say("\n".join(search.as_grep_prints(*around)))
    if not search.hits and (hint := search.hint()):
        output.remark(hint)
    return int(not search.hits)


def _patterns(memory: Memory, words: list[str], regexps: list[str]) -> list[str]:
    """Return the patterns among the arguments. The log's own name may follow, as it would for grep."""
    patterns, rest = (regexps, words) if regexps else (words[:1], words[1:])
    if not patterns:
        raise HandoffError("there is no pattern", "give one, as in `handoff search refund`")
    if unknown := [
        word
        for word in rest
        if memory.project.name_of(word) not in (".", memory.paths.log.git_name, memory.paths.waiting.git_name)
    ]:
        raise HandoffError(f"unexpected argument {unknown[0]!r}", "put a pattern with spaces in quotes")
    return patterns
