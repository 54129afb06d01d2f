from handoff.cli import output
from handoff.memory.memory import open_memory
from handoff.memory.merging import resolve


def command() -> int:
    """Mend a merge conflict in the two files.

    Does what the merge driver would have done, and stages the result. Exits 1 if something is left
    for you to decide.
    """
    outcome = resolve(open_memory())
    for name, line in outcome.items():
        output.say(f"{name}:{line}: both sides changed the same text; edit it by hand" if line else f"resolved {name}")
    if not outcome:
        output.say("There is no conflict.")
    return int(any(outcome.values()))
