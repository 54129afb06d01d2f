"""`init` and `uninstall`: choose the agents, carry out the wiring's plan, and say what is left to do."""

from importlib.util import find_spec

from handoff.errors import HandoffError
from handoff.hooks.agents.agent import Agent
from handoff.hooks.agents.identity import AGENTS, running_agents
from handoff.install import driver, hook_managers, packages, program, silencers
from handoff.install.agent_checks import setup_fault
from handoff.install.agent_entries import allow_settings, is_wired
from handoff.install.git_hooks import ForeignHook
from handoff.install.ignore_files import worktrees_still_wired
from handoff.install.parts import WiringPlan
from handoff.install.private import PrivateWiring
from handoff.install.wiring import ALLOWED_NOTE, Choices, Outcome, SharedWiring, Wiring
from handoff.memory.ignore_rules import rule_hiding_pending
from handoff.memory.memory import Memory
from handoff.repo import repositories, state_places
from handoff.repo.files import find_program
from handoff.repo.repo import Repo
from handoff.sessions.history.origin import note_origin
from handoff.write.rescue import rescued_summaries

_MCP_MISSING = (
    'The MCP server cannot start without its extra. In your clone of handoff: `pipx install --force ".[mcp]"`.'
)


def wiring_of(memory: Memory) -> Wiring:
    return PrivateWiring(memory) if memory.repo.private_folder else SharedWiring(memory)


def is_installed(agent: Agent) -> bool:
    return any(map(find_program, agent.programs))


def install(memory: Memory, choices: Choices, dry_run: bool) -> Outcome:
    wiring = wiring_of(memory)
    agents = _chosen_agents(wiring, choices.agents)
    outcome = wiring.plan_install(agents, choices)
    is_first_run = not wiring.is_initialized()
    if not dry_run:
        if choices.package and outcome.plan.edits:
            packages.note_origin_of(memory, choices.package)
        _carry_out(memory, outcome, is_first_run)
    only_adds_package = choices.package and not is_first_run and choices == Choices(package=choices.package)
    steps = [] if only_adds_package else _agent_steps(outcome.plan, agents, choices)
    steps += [*outcome.steps, *_faults(memory.repo, agents, choices), *packages.unlisted_steps(memory)]
    # An exception cannot reach into a folder that is ignored as a whole.
    if not dry_run and (rule := rule_hiding_pending(memory.repo.git, memory.layout)):
        steps.append(f"Git ignores {memory.layout.pending.name}/, so no entry reaches a teammate. Remove {rule}.")
    return outcome._replace(steps=steps)


def named_agents(names: tuple[str, ...]) -> list[Agent]:
    """Return the agents that the values of `--agent` stand for."""
    wanted = {part.strip().lower() for name in names for part in name.split(",")}
    if unknown := wanted - {*AGENTS, "all"}:
        raise HandoffError(f"there is no agent {min(unknown)!r}", f"choose from {', '.join(AGENTS)} or all")
    return [agent for agent in AGENTS.values() if wanted & {agent.name, "all"}]


def _chosen_agents(wiring: Wiring, names: tuple[str, ...]) -> list[Agent]:
    """Return the agents that were chosen before, and those that are named or else found."""
    wanted = {agent.name for agent in named_agents(names)}
    if not wanted and wiring.looks_for_agents():
        wanted = {agent.name for agent in AGENTS.values() if _is_used(agent, wiring.repo)}
    known = wiring.known_agents()
    return [agent for agent in AGENTS.values() if agent in known or agent.name in wanted]


def _is_used(agent: Agent, repo: Repo) -> bool:
    return is_installed(agent) or agent in running_agents() or any((repo.root / sign).exists() for sign in agent.signs)


def _carry_out(memory: Memory, outcome: Outcome, is_first_run: bool) -> None:
    repo = memory.repo
    if memory.layout.shared_folder:
        memory.layout.shared_folder.mkdir(exist_ok=True)
    with memory.locked():
        if is_first_run and repo.git.exists:
            note_origin(memory)
        # The config goes first: an attribute that names an unknown driver is only an ordinary merge.
        for key in outcome.git_config:
            repo.git.run("config", "--local", key, driver.SETTINGS[key])
        outcome.plan.apply()
        repositories.add(repo)
        if in_home := [edit.file.name for edit in outcome.plan.edits if edit.is_in_home]:
            repo.state.save(ALLOWED_NOTE, in_home)


def _agent_steps(plan: WiringPlan, agents: list[Agent], choices: Choices) -> list[str]:
    """Return what the user has to do in the agents, after a run that changed something."""
    if not plan.edits:
        return []
    steps = trust_steps(plan, agents) if choices.hooks else []
    if choices.allow:
        steps += [f"{agent.title}: to skip its prompts, {agent.allow_step}." for agent in agents if agent.allow_step]
    elif any(allow_settings(agent) or agent.allow_step for agent in agents):
        steps.append("To let agents run handoff without asking each time: `handoff init --allow`.")
    return steps


def trust_steps(plan: WiringPlan, agents: list[Agent]) -> list[str]:
    if not agents and not any(is_wired(agent.for_user(), plan.repo.root) for agent in AGENTS.values()):
        return ["No agent has hooks here. Name yours: `handoff init --agent claude`."]
    upgraded = {edit.file.name for edit in plan.edits if edit.after and "handoff" in (edit.before or "")}
    steps = []
    for agent in agents:
        step = agent.retrust_step if agent.hook_file in upgraded else agent.trust_step
        if step:
            steps.append(f"{agent.title}: {step}.")
    return steps


def program_faults() -> list[str]:
    problem = program.problem()
    return [f"handoff {problem.detail}. To mend that, {problem.fix}."] if problem else []


def _faults(repo: Repo, agents: list[Agent], choices: Choices) -> list[str]:
    """Return what would keep the chosen parts from working."""
    faults = program_faults() if choices.hooks else []
    if choices.mcp and not find_spec("mcp"):
        faults.append(_MCP_MISSING)
    if not choices.hooks:
        return faults
    for agent in agents:
        problems = list(silencers.faults_in_settings(repo, agent))
        if repo.git.is_linked_worktree and (problem := setup_fault(agent, repo)):
            problems.insert(0, problem)
        faults += [f"{agent.title}: {problem.detail}; {problem.fix}." for problem in problems]
    return faults + hook_managers.steps(repo)


def uninstall(memory: Memory, dry_run: bool) -> Outcome:
    repo = memory.repo
    plan, sections, steps = wiring_of(memory).plan_uninstall()
    plan.skipped = {name: error for name, error in plan.skipped.items() if not isinstance(error, ForeignHook)}
    for layout in memory.read_each(memory.every_package, lambda each: each.layout):
        if layout.has_pending_files:
            step = f"{layout.pending.name}/ still holds entries. Run `handoff collect` before you remove the program."
            steps.insert(0, step)
    for root in worktrees_still_wired(repo):
        steps.append(f"The worktree {root} has wiring of its own. Run `handoff uninstall` there too.")
    if dry_run:
        return Outcome(plan, sections, steps)
    with memory.locked():
        plan.apply()
        for section in sections:
            repo.git.run("config", "--local", "--remove-section", section)
    repositories.remove(repo)
    for folder in dict.fromkeys(path.parent for path in rescued_summaries(repo)):
        steps.append(f"{folder} still holds summaries that were never recorded; read them, then delete it.")
    repo.database.close()
    state_places.clear(repo.state)
    state_places.clear(repo.private_state)
    return Outcome(plan, sections, steps)
