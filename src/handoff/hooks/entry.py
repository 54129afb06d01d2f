"""What every hook does first and last: find the project, and let no failure reach its caller."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff.errors import HandoffError
from handoff.hooks import hook_log
from handoff.memory.layout import find_layout
from handoff.repo import opt_in
from handoff.repo.repo import Repo


def repo_in_use(folder: str, project_folder: str = "", via: str = "") -> Repo | None:
    # Only the project's own hook is sure to run in the project. Another may run among the person's settings.
    own_folder = "" if via and folder else os.getcwd()
    # The agent may have changed its folder to somewhere outside the project.
    starts = filter(os.path.isdir, dict.fromkeys((folder, own_folder, project_folder)))
    for start in starts:
        repo = Repo(Path(start))
        if _has_memory(repo):
            return repo if _may_act_in(repo, via) else None
    return None


def _may_act_in(repo: Repo, via: str) -> bool:
    """Return whether a hook has any business here. The project's own always has."""
    return not via or opt_in.has_opted_in(str(repo.root))


def _has_memory(repo: Repo) -> bool:
    try:
        layout = find_layout(repo)
    except HandoffError:
        return True  # one that is set up wrongly, which the hook will find too, and report
    return layout.exist or bool(repo.git.left_out_by_sparse_checkout(layout.git_names))


@contextmanager
def logging_errors(hook: str, via: str = "") -> Iterator[list[Path]]:
    """Log a failure in the state folder, and go on. The block adds the project's root to the list once it knows it."""
    roots: list[Path] = []
    try:
        yield roots
    except Exception as error:
        with suppress(Exception):
            repo = Repo(roots[0] if roots else Path.cwd())
            if repo.is_in_use and _may_act_in(repo, via):
                hook_log.note_error(repo.state, hook, error)
