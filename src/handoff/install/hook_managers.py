"""Where a manager owns git's hooks, the user is given the config that runs ours."""

import json
import os

from handoff.hooks.git import EVENTS
from handoff.install.agent_settings import settings_text
from handoff.install.git_hooks import hook_line, hook_script
from handoff.repo.repo import Repo

_LEFTHOOK_FILES = [
    prefix + name + suffix
    for prefix in ("", ".", ".config/")
    for name in ("lefthook", "lefthook-local")
    for suffix in (".yml", ".yaml", ".toml", ".json", ".jsonc")
]
_SIGNS = {"husky": [".husky"], "lefthook": _LEFTHOOK_FILES}


def manager_of_hooks(repo: Repo) -> str | None:
    if not repo.git.exists:
        return None
    for name, signs in _SIGNS.items():
        if any((repo.root / sign).exists() for sign in signs):
            return name
    return "core.hooksPath" if repo.git.setting("core.hooksPath") else None


def steps(repo: Repo) -> list[str]:
    """Return what the user has to do so that git runs our hooks."""
    manager = manager_of_hooks(repo)
    if manager and (events := events_left_out(repo, manager)):
        return [_advice(repo, manager, events)]
    return []


def events_left_out(repo: Repo, manager: str) -> list[str]:
    """Return the events for which the manager's config does not have our line."""
    if manager == "lefthook":
        texts = dict.fromkeys(EVENTS, "".join(settings_text(repo.root, name) for name in _LEFTHOOK_FILES))
    else:
        folder = (repo.root / os.path.expanduser(_script_folder(repo, manager))).resolve()
        texts = {event: settings_text(folder, event) for event in EVENTS}
    return [event for event, text in texts.items() if f"handoff hook git {event}" not in text]


def _script_folder(repo: Repo, manager: str) -> str:
    return ".husky" if manager == "husky" else repo.git.setting("core.hooksPath")


def _advice(repo: Repo, manager: str, events: list[str]) -> str:
    if manager == "lefthook":
        step = "Add this to lefthook-local.yml, then run `lefthook install`"
        lines = [_lefthook_entry(event) for event in events]
    else:
        step = "Add these lines to the script that is named above them"
        folder = _script_folder(repo, manager)
        lines = [f"# {folder}/{event}\n{hook_script(event)}" for event in events]
    if repo.private_folder:
        step = f"To stay private, change no tracked file, and list new ones in .git/info/exclude. {step}"
    return "\n".join([f"Git's hooks are run by {manager} here. {step}:", *lines])


def _lefthook_entry(event: str) -> str:
    takes_stdin = event == "pre-push"
    entry = f"{event}:\n  commands:\n    handoff:\n      run: {json.dumps(hook_line(event, takes_stdin))}"
    return f"{entry}\n      use_stdin: true" if takes_stdin else entry
