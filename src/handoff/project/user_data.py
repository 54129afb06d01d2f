"""The folder for what belongs to the person and not to a repository."""

import os
from pathlib import Path

from handoff.project.cache import Cache
from handoff.project.project import Project

_FOLDER = Cache("data-folder", str)


def data_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("handoff", appauthor=False)


def data_folder_for(project: Project) -> Path | None:
    """Return the folder, from a cache, as hooks cannot afford platformdirs. None if the repository holds it.

    An agent's tracked settings can set variables, and so a clone could point it at files of its own.
    """
    key = repr([os.environ.get(name) for name in ("HOME", "XDG_DATA_HOME", "LOCALAPPDATA", "USERPROFILE")])
    folder = Path(os.path.realpath(_FOLDER.get(project.store, key, lambda: str(data_folder()))))
    return None if folder.is_relative_to(project.root) else folder
