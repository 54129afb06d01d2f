import sys
from typing import Annotated

import typer

from handoff.cli import output
from handoff.cli.options import AllRepos, ByAgent, Json, Most, OnBranch, Since, Until
from handoff.cli.printing import print_results
from handoff.cli.terminal import progress_bar
from handoff.errors import HandoffError
from handoff.memory.memory import open_memory
from handoff.search.filters import make_filter
from handoff.search.recall import Question, recall
from handoff.search.recall_everywhere import recall_everywhere

_NOTHING = "nothing found; try other words, or `handoff search`"
_LONG_BUILD = 1000


def command(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Any text; it may name a date.")],
    most: Most = 5,
    keyword: Annotated[bool, typer.Option("--keyword", help="Use keywords only.")] = False,
    semantic: Annotated[bool, typer.Option("--semantic", help="Add a local model; downloads it once.")] = False,
    since: Since = None,
    until: Until = None,
    agent: ByAgent = None,
    branch: OnBranch = None,
    all_repos: AllRepos = False,
    as_json: Json = False,
) -> int:
    """Ask the log a question, and get ranked entries and facts."""
    if keyword and semantic:
        raise HandoffError("--keyword and --semantic exclude each other", "give one of them")
    question = Question(
        " ".join(words),
        most,
        make_filter(since, until, agent=agent, branch=branch),
        semantic=semantic if keyword or semantic else None,
    )
    if all_repos:
        if semantic:
            raise HandoffError("--all-repos goes by keywords", "leave out --semantic")
        return print_results(recall_everywhere(question, output.remark), "", as_json, _NOTHING)
    memory = open_memory()
    if sys.stderr.isatty():
        with progress_bar() as progress:
            results = recall(memory, question, output.remark, progress)
    else:
        results = recall(memory, question, output.remark, _announce)
    return print_results(results, memory.paths.log.name, as_json, _NOTHING)


def _announce(task: str, done: int, total: int) -> None:
    if done == 1 and total >= _LONG_BUILD:
        output.remark(f"{task.lower()} ({total:,} entries), once")
