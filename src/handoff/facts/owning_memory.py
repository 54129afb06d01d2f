"""Which memory an id lives in. What confirms, retires or replaces a lesson is written there, where its readers look."""

from handoff.errors import HandoffError
from handoff.facts.ledger import active_facts
from handoff.memory.index import Index
from handoff.memory.lesson_ids import SHORTEST_ID, bare_id
from handoff.memory.memory import Memory
from handoff.repo.packages import package_label
from handoff.text.strings import listing


def memory_with_id(memory: Memory, typed: str) -> Memory:
    """Return the memory with a lesson or an entry whose id starts like this. If none has one, that is the given one."""
    name = bare_id(typed)
    if not memory.repo.packages or len(name) < SHORTEST_ID:
        return memory

    def find(index: Index) -> list[str]:
        items = index.of(None).items_with_id(name)
        # A line that only forgets a lesson may have been left behind by one that was moved.
        stating = [item for item in items if item.id not in item.retires] or items
        return sorted({*(item.package for item in stating), *index.of(None).packages_with_entry(name)})

    packages = memory.read_index(find) or _with_unlogged_fact(memory, name)
    if len(packages) == 1:
        return memory.of(packages[0])
    if packages and memory.package not in packages:
        places = listing([package_label(package) for package in packages], 3)
        raise HandoffError(f"ids in {places} start with {typed!r}", "give more of the id, or name the folder with -C")
    return memory


def _with_unlogged_fact(memory: Memory, name: str) -> list[str]:
    """A fact that was typed into a handoff is in no log yet."""

    def if_it_has(each: Memory) -> str | None:
        facts = active_facts(each) if each.handoff.kept_by_hand else []
        return each.package if any(fact.id.startswith(name) for fact in facts) else None

    return [package for package in memory.read_each(memory.packages_in_view, if_it_has) if package is not None]
