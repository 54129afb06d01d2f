"""How often the line that matters comes back, and how often a hint comes that nobody needs.

    python benchmarks/hints.py PROMPTS.tsv FOLDER_OF_LOGS [--half 0|1] [--show]

The columns are `file`, `prompt` (with \\n for a line end) and `gold`: a few words of the line that should come back,
or nothing for a prompt that needs no hint. Each prompt is the first of a new session, through the real hooks.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from sandbox import sandbox


def squeezed(text):
    return "".join(text.replace("*", "").split())


def outcomes(log, rows):
    """For each row, what is true of it."""
    with sandbox() as box:

        def run(*arguments, **payload):
            options = {"stdin": None, "input": json.dumps(payload).encode(), "stdout": subprocess.PIPE, "check": False}
            return json.loads(box.run("handoff", *arguments, **options).stdout or "{}")

        def told(event, **payload):
            return run("hook", "claude", event, **payload).get("hookSpecificOutput", {}).get("additionalContext", "")

        (box.path / "WORKLOG.md").write_bytes(log.read_bytes())
        box.commit("Log")
        for number, (prompt, gold) in enumerate(rows):
            briefing, hint = (
                told("start", session_id=f"s{number}"),
                told("prompt", session_id=f"s{number}", prompt=prompt),
            )
            # Or else the next briefing would quote this prompt as unrecorded talk.
            for session in box.path.glob(".handoff/session-*"):
                session.unlink()
            if not gold:
                yield prompt, {"a hint on a prompt that needs none": bool(hint)}
                continue
            hits = run("recall", "--json", "-n", "3", "--", prompt)["entries"]
            first = run("show", "--json", hits[0]["id"])["text"] if hits else ""
            yield (
                prompt,
                {
                    "the line that matters reaches the agent": squeezed(gold) in squeezed(briefing + hint),
                    "the same, where the briefing did not have it": None
                    if squeezed(gold) in squeezed(briefing)
                    else squeezed(gold) in squeezed(hint),
                    "recall: that line is in one of three excerpts": any(
                        squeezed(gold) in squeezed(hit["excerpt"]) for hit in hits
                    ),
                    "recall: hit@1": squeezed(gold) in squeezed(first),
                },
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only the even or the odd rows")
    parser.add_argument("--show", action="store_true", help="print each prompt with its outcome")
    arguments = parser.parse_args()
    rows = [f"{line}\t".split("\t")[:3] for line in arguments.prompts.read_text(encoding="utf-8").splitlines()[1:]]
    rows = rows if arguments.half is None else rows[arguments.half :: 2]
    true, asked = Counter(), Counter()
    for name in sorted({row[0] for row in rows}):
        own = [(prompt.replace("\\n", "\n"), gold) for file, prompt, gold in rows if file == name]
        for prompt, outcome in outcomes(arguments.logs / name, own):
            true.update(measure for measure, value in outcome.items() if value)
            asked.update(measure for measure, value in outcome.items() if value is not None)
            if arguments.show:
                print(list(outcome.values()), repr(prompt[:200]))
    print("| Measure | Prompts | Share |\n|---|---|---|")
    for measure, total in sorted(asked.items(), reverse=True):
        print(f"| {measure} | {true[measure]} of {total} | {true[measure] / total:.0%} |")


if __name__ == "__main__":
    main()
