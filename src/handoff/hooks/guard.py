"""What every hook does first and last: find the project, and let no failure reach its caller."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff.hooks import hook_log
from handoff.memory.paths import find_paths
from handoff.project.config import CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME
from handoff.project.git import Git
from handoff.project.project import Project, find_root
from handoff.project.store import STORE_NAME, Store


def project_in_use(folder: str) -> Project | None:
    # The agent may have changed its folder to somewhere outside the project.
    starts = filter(os.path.isdir, dict.fromkeys((folder, os.getcwd(), os.environ.get("CLAUDE_PROJECT_DIR", ""))))
    return next((project for project in map(Project, map(Path, starts)) if _has_memory(project)), None)


def _has_memory(project: Project) -> bool:
    paths = find_paths(project)
    return paths.exist or bool(project.git.left_out_by_sparse_checkout(paths.git_names))


@contextmanager
def logging_errors(hook: str) -> Iterator[list[Path]]:
    """Log a failure in the store, and go on. The block adds the project's root to the list once it knows it."""
    roots: list[Path] = []
    try:
        yield roots
    except Exception as error:
        with suppress(Exception):
            root = roots[0] if roots else find_root(Path.cwd())
            if any((root / name).exists() for name in (STORE_NAME, HANDOFF_NAME, WORKLOG_NAME, CONFIG_NAME)):
                hook_log.note_error(Store(root, Git(root)), hook, error)
