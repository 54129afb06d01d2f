"""How many summaries are read as they were meant, on a file of labelled ones.

    python benchmarks/summaries.py SUMMARIES.json [--show]

Each is `{text, open, new, state, dead_ends, decisions, learned}`: the numbers of the tasks below that stay open, and a
phrase of each new task, of the new State (or null) and of each line of those three sections.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from sandbox import sandbox

TASKS = [
    *("Fix rounding in partial refunds", "Add an index on orders.created_at"),
    *("Write the migration guide", "결제 실패 알림 보내기"),
]
STATE = "Staging is down"


def misreadings(box, meant):
    """What went wrong. Those that close or replace something start with an exclamation mark."""

    def answer(*arguments, **options):
        return json.loads(
            box.run(
                "handoff", *arguments, "--json", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options
            ).stdout
        )

    def holds(texts, phrase):
        return any(
            phrase.casefold().replace("`", "") in text.casefold().replace("`", "").replace("**", "") for text in texts
        )

    box.run("git", "checkout", "-q", ".")
    answer("start")
    answer("end", stdin=None, input=meant["text"].encode())
    status, sections = answer("status"), answer("show")["text"].split("\n### ")
    for number, task in enumerate(TASKS, 1):
        if holds(status["next"], task) != (number in meant["open"]):
            yield f"!closed {number}" if number in meant["open"] else f"left {number} open"
    yield from (f"no task {phrase}" for phrase in meant["new"] if not holds(status["next"], phrase))
    yield from (
        f"extra task {task}" for task in status["next"] if not any(holds([task], said) for said in TASKS + meant["new"])
    )
    if not holds([status["state"]], meant["state"] or STATE):
        yield "State was not read" if meant["state"] else "!State was replaced"
    for name in ("Dead ends", "Decisions", "Learned"):
        there = [section for section in sections if section.startswith(name)]
        yield from (
            f"not under {name}" for said in meant.get(name.lower().replace(" ", "_"), []) if not holds(there, said)
        )


def main():
    summaries = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    with sandbox() as box:
        box.run("handoff", "init", "--no-hooks")
        box.run("handoff", "end", "Plan", "--state", STATE, *(part for task in TASKS for part in ("--next", task)))
        box.commit("Plan")
        results = [list(misreadings(box, meant)) for meant in summaries]
    for meant, wrong in zip(summaries, results, strict=True):
        if wrong and "--show" in sys.argv:
            print(meant["text"], "=>", wrong, end="\n\n")
    harmful = sum(any(fault.startswith("!") for fault in wrong) for wrong in results)
    print(f"{results.count([])} of {len(results)} read as meant; {harmful} closed or replaced something by mistake")


if __name__ == "__main__":
    main()
