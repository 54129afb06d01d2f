"""`search`."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from handoff.api import search as api
from handoff.api.answers import LogEntry
from handoff.api.scope import Scope
from handoff.api.search import Found, FoundLine, Query
from handoff.cli import output, views
from handoff.cli.options import AllRepos, ByAgent, ByAuthor, InPackage, Json, OnBranch, Since, Until
from handoff.cli.output import call_here
from handoff.cli.screens import entry_heading
from handoff.cli.terminal import grid, plain, show
from handoff.errors import HandoffError
from handoff.text.strings import clean

if TYPE_CHECKING:
    from rich.text import Text

Number = int | None
_NO_ENTRY = "(outside any entry)"


class _Context(NamedTuple):
    """The lines around each hit. To grep, None is not 0: only a number makes it print `--` at a gap."""

    before: Number
    after: Number

    @property
    def lines(self) -> tuple[int, int]:
        return self.before or 0, self.after or 0


def search(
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
    heading: Annotated[
        bool | None, typer.Option("--heading/--no-heading", help="Group hits by entry, as on a terminal.")
    ] = None,
    entries: Annotated[bool, typer.Option("--entries", help="Print matching entries whole.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    author: ByAuthor = None,
    folder: InPackage = None,
    all_repos: AllRepos = False,
    as_json: Json = False,
    _habit: Annotated[bool, typer.Option("-E", "-n", "-r", "-H", hidden=True)] = False,
) -> int:
    """Search the log, as grep would.

    Piped, it prints what `grep -EHn` does. -E, -H, -n and -r change nothing.
    """
    around = _context(before, after, both=context)
    patterns, files = _patterns_and_files(words, regexp)
    if quiet and most != 0:
        most = 1
    query = Query(patterns, fixed=fixed, ignore_case=ignore_case, whole_words=whole_words, invert=invert, most=most)
    logs = api.search(call_here(folder=folder), query, Scope(since, until, agent, branch, author, all_repos), files)
    has_hits = any(found.count for found in logs)
    if quiet:
        return 0 if has_hits else 1
    if only_name or only_count:
        _print_counts(logs, only_name)
    elif as_json:
        _print_json(logs, around, whole=entries)
    elif entries or _has_headings(heading):
        _print_by_entry(logs, around, whole=entries)
    else:
        _print_as_grep(logs, around)
    if has_hits:
        return 0
    if hint := api.hint_for(logs):
        output.remark(hint)
    return 1


def _context(before: Number, after: Number, both: Number) -> _Context:
    if any(number is not None and number < 0 for number in (before, after, both)):
        raise HandoffError("a context cannot be negative", "give a number of lines")
    return _Context(both if before is None else before, both if after is None else after)


def _patterns_and_files(words: list[str] | None, regexps: list[str] | None) -> tuple[list[str], list[str]]:
    """Split the arguments as grep does: the first is the pattern, unless -e gives one."""
    if regexps:
        return regexps, words or []
    if not words:
        raise HandoffError("there is no pattern", "give one, as in `handoff search refund`")
    return words[:1], words[1:]


def _has_headings(asked: bool | None) -> bool:
    return output.is_terminal() if asked is None else asked


def _print_as_grep(logs: list[Found], around: _Context) -> None:
    for found in logs:
        if found.count:
            output.say("\n".join(found.as_grep_prints(around.before, around.after)))


def _print_counts(logs: list[Found], only_names: bool) -> None:
    for found in logs:
        for path, hits in found.count_by_file().items():
            if not only_names:
                output.say(f"{path}:{hits}")
            elif hits:
                output.say(path)


def _print_json(logs: list[Found], around: _Context, whole: bool) -> None:
    if whole:
        output.say_json([entry for found in logs for entry in found.entries()])
    else:
        output.say_json([line for found in logs for line in found.lines(*around.lines)])


def _print_by_entry(logs: list[Found], around: _Context, whole: bool) -> None:
    for number, found in enumerate(found for found in logs if found.count):
        if number:
            output.say("")
        if found.repo:
            output.say(f"== {found.repo}")
        groups = found.by_entry(*around.lines)
        width = max((len(str(line.line)) for _, lines in groups for line in lines), default=0)
        for index, (entry, lines) in enumerate(groups):
            if index:
                output.say("")
            if output.is_terminal():
                _show_entry(found, entry, lines, whole, width)
            else:
                _say_entry(entry, lines, whole)


def _say_entry(entry: LogEntry | None, lines: list[FoundLine], whole: bool) -> None:
    if entry and whole:
        output.say(entry.text)
        return
    output.say(f"{views.day_and_time(entry.date)}  {entry.title}  [{entry.id}]" if entry else _NO_ENTRY)
    has_context = any(not line.match for line in lines)
    for index, line in enumerate(lines):
        if index and line.after_gap and has_context:
            output.say("--")
        output.say(f"{line.line}{':' if line.match else '-'}{line.text}")


def _show_entry(found: Found, entry: LogEntry | None, lines: list[FoundLine], whole: bool, width: int) -> None:
    def highlighted(text: str, is_match: bool) -> "Text":
        styled = plain(clean(text), "" if is_match else "dim")
        for start, end in found.spans_in(styled.plain):
            styled.stylize("bold red", start, end)
        return styled

    if entry and whole:
        show(highlighted(entry.text, is_match=True))
        return
    show(entry_heading(views.day_and_time(entry.date), entry.title, entry.id) if entry else plain(_NO_ENTRY, "dim"))
    show(grid((plain(str(line.line).rjust(width + 2), "dim"), highlighted(line.text, line.match)) for line in lines))
