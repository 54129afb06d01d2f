"""`init`, `uninstall` and `doctor`, from a folder and the options to what is to be printed."""

from collections.abc import Callable
from pathlib import Path

from handoff.errors import HandoffError
from handoff.hooks.agents.identity import AGENTS
from handoff.install import global_wiring, packages, setup
from handoff.install.doctor import Diagnosis, examine
from handoff.install.wiring import Choices, Outcome
from handoff.memory.memory import Memory, open_memory, root_memory
from handoff.read.first_look import first_look
from handoff.repo.config import CONFIG_NAME, read_settings
from handoff.repo.git import refuse_old_git
from handoff.repo.packages import ROOT
from handoff.repo.repo import Repo
from handoff.text.strings import count
from handoff.write.collect import with_sandboxed_writes_stored

AGENT_NAMES = list(AGENTS)


def init(
    folder: Path,
    choices: Choices,
    *,
    paths: dict[str, str | None],
    pull_requests: bool | None,
    local: bool,
    is_package: bool = False,
    dry_run: bool,
    remark: Callable[[str], None],
) -> tuple[list[str], Outcome]:
    """Wire the repository. Return a line for each file that was adopted, and what was changed."""
    memory = _chosen_memory(folder, paths, pull_requests, local)
    adopted = [] if setup.wiring_of(memory).is_initialized() else _adopted(memory, remark)
    if is_package:
        repo = memory.repo
        package = packages.package_to_add(repo, has_own_paths=any(paths.values()))
        choices = choices._replace(package=package)
        memory = root_memory(Repo(repo.folder, repo.chosen | {"packages": [*repo.packages.listed, package]}))
        if package not in repo.packages.listed:
            adopted += _adopted(memory.of(package), remark)
    return adopted, setup.install(memory, choices, dry_run)


def init_global(choices: Choices, others: dict[str, object], dry_run: bool) -> Outcome:
    """Wire the person's own settings. `others` has the value of each option that is for one repository."""
    if given := [option for option, value in others.items() if value]:
        raise HandoffError(f"{given[0]} is for one repository", "run `handoff init` with it there, without --global")
    return global_wiring.install(choices, dry_run)


def uninstall_global(dry_run: bool) -> Outcome:
    return global_wiring.uninstall(dry_run)


def what_is_known(folder: Path) -> list[str]:
    """Index what the repository knows, after `init`, and return the lines that tell of it."""
    try:
        return first_look(root_memory(Repo(folder, {})))
    except HandoffError as error:  # the wiring stands all the same
        return [f"Nothing is indexed yet: {error}"]


def uninstall(folder: Path, dry_run: bool) -> Outcome:
    memory = root_memory(Repo(folder, {}))
    _refuse_package(memory.repo)
    if not memory.layout.exist:  # an earlier release may have been set up there
        _refuse_home(memory.repo, "run it in a project's folder, or add --global")
    if not dry_run:
        memory = with_sandboxed_writes_stored(memory)
    return setup.uninstall(memory, dry_run)


def doctor(folder: Path) -> list[Diagnosis]:
    return examine(open_memory(folder).of(ROOT))


def _refuse_package(repo: Repo) -> None:
    if repo.package_here:
        raise HandoffError(
            f"{repo.package_here} is a package, and has no wiring but the whole repository's",
            f"to take that out, run `{repo.program_in(ROOT)} uninstall`; "
            f"to make it a plain folder again, delete it from the packages in {CONFIG_NAME}",
        )


def _refuse_home(repo: Repo, hint: str) -> None:
    if Path.home().resolve().is_relative_to(repo.root):
        problem = f"{repo.root} is or holds your home folder, where this would change your agents' own settings"
        raise HandoffError(problem, hint)


def _chosen_memory(folder: Path, typed: dict[str, str | None], pull_requests: bool | None, local: bool) -> Memory:
    repo = Repo(folder, {"local": local})
    _refuse_home(repo, "run it in a project's folder, after `git init` there, or add --global")
    if repo.git.exists:
        refuse_old_git(repo.root)
    if local or repo.private_folder:
        if not repo.git.exists:
            raise HandoffError("a private memory lives in git's folder, and there is none", "run `git init` first")
        if pull_requests or any(typed.values()):
            raise HandoffError("a private memory has a place of its own", "leave out --pull-requests and the paths")
        return Memory(Repo(repo.folder, {"local": True}))
    settings = read_settings(repo.root)
    paths = {key: repo.name_of(path) or path for key, path in typed.items() if path}
    for key, path in paths.items():
        if settings.get(key, path) != path:
            raise HandoffError(f"{CONFIG_NAME} already sets {key}", "change it there, then run `handoff init`")
    mode = {} if pull_requests is None else {"pull_requests": pull_requests}
    return root_memory(Repo(repo.folder, {**paths, **mode}))


def _adopted(memory: Memory, remark: Callable[[str], None]) -> list[str]:
    lines = []
    if memory.layout.handoff.path.exists():
        lines.append(f"adopted {memory.layout.handoff.name} as it is")
    if memory.layout.log.path.exists():
        try:
            entries = count(len(memory.log.spans), "entry", "entries")
        except HandoffError as error:
            remark(str(error))
            entries = "not readable yet"
        lines.append(f"adopted {memory.layout.log.name} as it is ({entries})")
    return lines
