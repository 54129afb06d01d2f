"""The `handoff` that hooks will find. That need not be the one which is running now."""

import json
import os
import re
import shlex
import subprocess
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from handoff import __version__
from handoff.install.hook_command import USUAL_PLACE
from handoff.repo.files import find_program

_DISTRIBUTION = "handoff-md"
_START_SECONDS = 60
_PATH_STEP = "run `pipx ensurepath` or `uv tool update-shell`"
_THROWAWAY = re.compile(r"/(?:archive|builds|environments)-v\d+/|/(?:\.cache|Caches)/pipx/|/pipx/(?:\.cache|Cache)/")


class Problem(NamedTuple):
    detail: str
    fix: str
    stops_hooks: bool = True


def lasting_environment() -> dict[str, str]:
    """Return the environment without the folder that `uvx` or `pipx run` put on PATH for this one command."""
    folders = [folder for folder in os.get_exec_path() if not _is_throwaway(folder)]
    return {**os.environ, "PATH": os.pathsep.join(folders)}


def _is_throwaway(folder: str) -> bool:
    return bool(_THROWAWAY.search(Path(folder).as_posix()))


def on_path() -> str | None:
    return find_program("handoff", lasting_environment())


def for_hooks() -> str | None:
    """Return the program that a hook runs: the one on PATH, or else the one in the usual place."""
    usual = os.path.expanduser(USUAL_PLACE)
    return on_path() or (usual if os.path.lexists(usual) else None)


def problem() -> Problem | None:
    """Return what is wrong with that program, as far as starting it shows."""
    program = for_hooks()
    if program is None and find_program("handoff"):
        return Problem("runs from a temporary folder and is not installed, so no hook can run it", _install_step())
    if program is None:
        return Problem("is not on PATH, so no hook can run it", _PATH_STEP)
    version = _version_of(program)
    if version is None:
        return Problem(f"at {program} does not start, as happens after an upgrade of Python", _install_step())
    if __version__ not in version.split():
        detail = f"at {program}, which the hooks run, is not this version ({__version__})"
        return Problem(detail, _install_step(), stops_hooks=False)
    if not on_path():
        return Problem("is not on PATH, so agents cannot run `handoff end`", _PATH_STEP, stops_hooks=False)
    return None


def _version_of(program: str) -> str | None:
    try:
        said = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_START_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return said.stdout.decode(errors="replace")


def _install_step() -> str:
    source = shlex.quote(_source())
    return f"run `uv tool install --force {source}` or `pipx install --force {source}`"


def _source() -> str:
    """Return where this copy came from. The name `handoff` alone is someone else's package."""
    try:
        origin = json.loads(metadata.distribution(_DISTRIBUTION).read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return _DISTRIBUTION
    url = str(origin["url"])
    if "vcs_info" in origin:
        return f"{origin['vcs_info']['vcs']}+{url}"
    return url2pathname(urlsplit(url).path) if url.startswith("file:") else url
