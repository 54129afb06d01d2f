"""Writes the plugin's files from the agents' data files. `make plugin` runs it, and a test compares them.

Each agent has a manifest and a hooks file of its own, so that its hooks name it and it meets no other's events.
"""

import json
import posixpath
import shlex
from importlib.metadata import metadata
from pathlib import Path

from handoff import __version__
from handoff.hooks.agents.agent import Agent, filled
from handoff.hooks.agents.identity import AGENTS
from handoff.install import json_settings
from handoff.install.agent_entries import hook_settings
from handoff.install.hook_command import USUAL_PLACE
from handoff.repo import opt_in
from handoff.sessions.events import START

PROJECT = Path(__file__).parent.parent
NAME, DISTRIBUTION, FOLDER = "handoff", "handoff-md", "plugin"
SKILL = "skills/handoff-lessons/SKILL.md"  # written by hand, in FOLDER
HOW_TO_GET_IT = (
    f"This repository uses handoff, which is not on PATH. Install its Python package, {DISTRIBUTION}: run "
    "`pipx install git+URL` with this plugin's URL. `handoff` on PyPI is another project."
)
MISSING_SCRIPT = """\
# Made by `make plugin`. Says how to get handoff, when a session begins without it in a repository that has chosen it.
payload=$(cat)
command -v handoff >/dev/null 2>&1 && exit 0
[ -x {usual_place} ] && exit 0
case $HANDOFF_HOOKS in [oO][fF][fF] | 0 | [fF][aA][lL][sS][eE]) exit 0 ;; esac
printf %s "$payload" | grep -Eq '"source": ?"(resume|compact)"' && exit 0

has_opted_in() {{
{signs}
    [ -e .git ] && [ -d "$(git rev-parse --git-common-dir)/{private_name}" ]
}} 2>/dev/null

case $1 in
{agents}
esac
cd -P "${{folder:-.}}" 2>/dev/null || exit 0
until has_opted_in; do
    if [ -e .git ] || [ "$PWD" = / ] || ! cd ..; then exit 0; fi
done
printf "$reply\\n" {how_to_get_it}
"""


def plugin_files() -> dict[str, str]:
    """Return the text of each file that is made, by its path."""
    agents = [agent._replace(via=opt_in.PLUGIN) for agent in AGENTS.values() if agent.packaging]
    about = {"name": NAME, "description": metadata(DISTRIBUTION)["Summary"]}
    marketplace = about | {"owner": {"name": NAME}, "plugins": [about | {"source": f"./{FOLDER}"}]}
    files = {f"{FOLDER}/missing.sh": _missing_script(agents)}
    for agent in agents:
        packaging = agent.packaging
        root = packaging.get("root", FOLDER)
        manifest = about | {"version": __version__, "author": {"name": NAME}}
        if packaging.get("names_hooks", True):
            manifest["hooks"] = f"./{packaging['hooks']}"
        made = {
            packaging["manifest"]: _as_json(manifest),
            packaging["hooks"]: _hooks(agent),
            SKILL: (PROJECT / FOLDER / SKILL).read_text(encoding="utf-8"),
        }
        files |= {posixpath.join(root, name): text for name, text in made.items()}
        if "marketplace" in packaging:
            files[packaging["marketplace"]] = _as_json(marketplace)
    return files


def _hooks(agent: Agent) -> str:
    """Return the hooks that `init` would write, and one more at the start."""
    settings = hook_settings(agent)
    command = agent.packaging["if_missing"]
    if_missing = filled(agent.handler, command=command, windows_command="exit 0", timeout=agent.timeout)
    hooks = json.loads(json_settings.installed("", settings))
    hooks["hooks"][agent.events[START]].append(if_missing)
    return _as_json(hooks)


def _missing_script(agents: list[Agent]) -> str:
    signs = [
        f"    [ -f {name} ] && grep -qF {shlex.quote(sign)} {name} && return" for name, sign in opt_in.SIGNS.items()
    ]
    return MISSING_SCRIPT.format(
        usual_place=USUAL_PLACE,
        signs="\n".join(signs),
        how_to_get_it=shlex.quote(HOW_TO_GET_IT),
        private_name=opt_in.PRIVATE_NAME,
        agents="\n".join(map(_case_for, agents)),
    )


def _case_for(agent: Agent) -> str:
    """Return the line that sets the project's folder, and the reply that only the person sees."""
    notice = filled(agent.replies.get("notice") or agent.replies["notice_line"], text="%s")
    folder = f"${agent.folder_variable}" if agent.folder_variable else "."
    return f"{agent.name}) folder={folder} reply={shlex.quote(json.dumps(notice))} ;;"


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for name, text in plugin_files().items():
        (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / name).write_text(text, encoding="utf-8", newline="\n")
