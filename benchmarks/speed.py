"""Whole-process CPU time as a multiple of `python -c pass`, and peak memory. POSIX only.

    python benchmarks/speed.py [--runs 15] [--sizes 4000,400000] [--no-cases]

CPU time is user plus system, with git and other children. Each run is paired with a run of bare
Python, and the figure is the median of the ratios. Caches are warm unless a row says otherwise.

The repository has 200 files. A generated log has a fact in every fourth entry, and a package's has 400 lines. The
prompt has words that the log has too. The pull brings an entry and a State that were typed by hand. The `end` closes
no task, so it does not look up whose tasks they are, which is one more scan of the log.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from statistics import median

from generated_log import WORDS, generate

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from sandbox import BIN, sandbox

# A child's peak memory starts from its parent's, so a small process does the starting.
STARTER = """
import os, sys
to_file = (os.POSIX_SPAWN_OPEN, 1, "../output", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[to_file])
_, status, usage = os.wait4(pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
HANDOFF = str(BIN / "handoff")
PAYLOADS = {
    "start": {"source": "startup"},
    "prompt": {"prompt": f"Fix the refund test, which fails in {WORDS[300]} after the {WORDS[900]} change"},
    "file": {"tool_input": {"file_path": "src/module_150.py"}},
    "stop": {"last_assistant_message": "Done."},
}
SHELL_CALL = {"tool_name": "Bash", "tool_input": {"command": "cd src && python -m pytest -q 2>&1 | tail -5"}}
QUESTION = f"why did the refund {WORDS[300]} time out after the {WORDS[900]} deploy?"
serial = count()


def cost(box, command, payload=None):
    """CPU seconds and peak megabytes."""
    starter = (sys.executable, "-S", "-c", STARTER)
    sent = json.dumps({"session_id": "bench"} | (payload or PAYLOADS[command[-1]])) if "hook" in command else ""
    result = box.run(
        *starter, *command, stdin=None, input=sent.encode(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    status, seconds, peak = result.stdout.split()
    if int(status):
        sys.exit(f"{command} failed: {result.stderr.decode()}")
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def measure(box, runs, make_command, prepare=lambda: None, payload=None):
    """The median multiple of bare Python, and the highest peak."""
    samples = []
    for _ in range(runs + 1):
        prepare()
        seconds, peak = cost(box, make_command(), payload)
        samples.append((seconds / cost(box, [sys.executable, "-c", "pass"])[0], peak))
    return median(ratio for ratio, _ in samples[1:]), max(peak for _, peak in samples[1:])


def handoff(*arguments):
    return lambda: [HANDOFF, *arguments]


def set_up(box, lines, by_hand=False):
    for number in range(200):
        box.write(f"src/module_{number}.py", "".join(f"value_{number}_{n} = compute({n})\n" for n in range(100)))
    box.write("WORKLOG.md", generate(lines, by_hand))
    box.commit("Start")
    box.run("handoff", "init", "--no-hooks")
    box.run("handoff", "end", "Set up", "--state", "Fine", "--next", "Go on")
    box.commit("Hand off")
    box.write("src/module_0.py", "changed = True\n")
    cost(box, [HANDOFF, "hook", "claude", "start"])


def by_size(lines, runs, by_hand):
    with sandbox() as box:
        set_up(box, lines, by_hand)
        for index in box.path.glob(".handoff/index-*"):  # `init` has built one
            index.unlink()
        first_build = cost(box, [HANDOFF, "recall", QUESTION])
        commands = {
            "prompt hook": handoff("hook", "claude", "prompt"),
            "file hook": handoff("hook", "claude", "file"),
            "stop hook": handoff("hook", "claude", "stop"),
            "start hook": handoff("hook", "claude", "start"),
            "`start`": handoff("start"),
            "`search`": handoff("search", WORDS[900]),
            "`search -i`, two words": handoff("search", "-i", f"{WORDS[900]}|{WORDS[2000]}"),
            "`grep`": lambda: [shutil.which("grep"), "-Hn", WORDS[900], "WORKLOG.md"],
            "`recall`": handoff("recall", QUESTION),
            "`end`": lambda: [HANDOFF, "end", f"Session {next(serial)}", "--done", "Work", "--learned", "A fact"],
        }
        figures = {name: measure(box, runs, command) for name, command in commands.items()}

        def pull():
            log = box.path / "WORKLOG.md"
            log.write_bytes(log.read_bytes().replace(b"\n## ", b"\n## 2020-01-01 Pulled %d\n\n## " % next(serial), 1))
            box.write("HANDOFF.md", (box.path / "HANDOFF.md").read_text().replace("Fine", "Fine."))
            box.commit("Pulled")

        figures["first `start` after a pull"] = measure(box, runs, handoff("start"), pull)
        return figures, first_build


def with_cold_caches(runs):
    with sandbox() as box:
        set_up(box, 4000)
        box.run("handoff", "init")
        box.commit("Hooks")

        def session():
            box.write("edited.py", str(next(serial)))
            box.run("handoff", "end", f"Session {next(serial)}", "--decision", "This way")
            box.commit("A session")

        def pull():
            box.run("git", "checkout", "-qB", "theirs")
            session()
            box.run("git", "checkout", "-q", "main")
            box.run("git", "pull", "-q", "--ff-only", ".", "theirs", stderr=subprocess.DEVNULL)

        def first_edit():
            for path in box.path.glob(".handoff/session-*"):
                path.unlink()
            cost(box, start())
            box.write("edited.py", str(next(serial)))

        start = handoff("hook", "claude", "start")
        yield "start hook, first after an `end` and a commit", measure(box, runs, start, session)
        yield "start hook, first after a pull that ran git's hooks", measure(box, runs, start, pull)
        yield "stop hook that reminds", measure(box, runs, handoff("hook", "claude", "stop"), first_edit)


def with_cited_facts(runs):
    with sandbox() as box:
        set_up(box, 4000)
        facts = (
            f"- Fact {n} is {WORDS[n]}. `src/module_{n % 100 + 1}.py:{n // 100 * 9 + 1}-{n // 100 * 9 + 5}`"
            for n in range(500)
        )
        box.write("../facts.md", "# Facts\n## Learned\n" + "\n".join(facts))
        box.run("handoff", "end", "--file", "../facts.md", stderr=subprocess.DEVNULL)
        for number in range(1, 11):
            path = box.path / f"src/module_{number}.py"
            path.write_text(path.read_text().replace("2)", "2, 0)").replace("1)", "1, 0)").replace("9)", "9, 0)"))
        box.commit("Make fifty facts stale")
        yield "`start` with 500 cited facts, 50 stale", measure(box, runs, handoff("start"))
        edited = measure(box, runs, handoff("start"), lambda: box.write("edited.py", str(next(serial))))
        yield "the same, after an edit", edited


def with_pending_files(runs):
    with sandbox() as box:
        set_up(box, 4000)
        box.run("handoff", "init", "--no-hooks", "--pull-requests")
        box.commit("Pull requests")
        yield "start hook, no file pending", measure(box, runs, handoff("hook", "claude", "start"))
        box.run("handoff", "end", "One", "--done", "Work", "--state", "Fine", "--decision", "This way")
        (written,) = box.path.glob("worklog.d/*")
        for number in range(499):
            box.write(f"worklog.d/{number}.md", written.read_text().replace(written.stem[-8:], f"w{number:07}"))
        box.commit("Waiting")
        yield "start hook, 500 files pending", measure(box, runs, handoff("hook", "claude", "start"))


def with_guards(runs):
    with sandbox() as box:
        set_up(box, 400_000)
        guards = (f"`{WORDS[n]} publish`" if n % 2 else f"`{WORDS[n]}.copy` in `src/`" for n in range(100, 300))
        lessons = (f"- Way {n} fails. Guard: {guard}" for n, guard in enumerate(guards))
        box.write("../guards.md", "# Guards\n## Dead ends\n" + "\n".join(lessons))
        box.run("handoff", "end", "--file", "../guards.md", stderr=subprocess.DEVNULL)
        cost(box, [HANDOFF, "recall", QUESTION])  # completes the index
        before, after = (
            measure(box, runs, handoff("hook", "claude", event), payload=SHELL_CALL) for event in ("before", "file")
        )
        yield "hook before a command, 200 guards and 400,000 lines", before
        yield "hook after that command", after
        yield "both together", (before[0] + after[0], max(before[1], after[1]))
        quoting = SHELL_CALL | {"tool_input": {"command": f"git commit -m 'No {WORDS[101]} publish'"}}
        before = measure(box, runs, handoff("hook", "claude", "before"), payload=quoting)
        yield "hook before a command that quotes a guard", before


def with_packages(runs):
    with sandbox() as box:
        set_up(box, 4000)
        names = [f"packages/service-{number:03}" for number in range(200)]
        log = generate(400, by_hand=False)
        for number, name in enumerate(names):
            box.write(f"{name}/main.py", "")
            box.write(f"{name}/WORKLOG.md", re.sub(r"(?<=handoff id=)\w{3}", f"p{number:02x}", log))
            shutil.copy(box.path / "HANDOFF.md", box.path / name)
        box.write(".handoff.toml", f"packages = {json.dumps(names, indent=4)}\n")
        box.commit("Packages")
        box.run("handoff", "init", "--no-hooks")
        box.commit("Wiring")
        for where, folder in (("at the root", box.path), ("in one", box.path / names[100])):
            session = {"session_id": where, "cwd": str(folder)}
            for event, payload in {**PAYLOADS, "before": SHELL_CALL}.items():
                hook = handoff("hook", "claude", event)
                yield f"{event} hook, 200 packages, {where}", measure(box, runs, hook, payload=payload | session)
            yield f"`recall`, 200 packages, {where}", measure(box, runs, handoff("-C", str(folder), "recall", QUESTION))


def across_repositories(runs):
    with sandbox() as box:
        set_up(box, 4000)
        commands = {"search": WORDS[900], "recall": QUESTION}
        for name, text in commands.items():
            yield f"`{name}`, one repository", measure(box, runs, handoff(name, text))
        for number in range(49):
            copy = shutil.copytree(box.path, box.path.with_name(f"copy{number}"), ignore=shutil.ignore_patterns("src"))
            box.run("handoff", "-C", str(copy), "end", "Listed", stderr=subprocess.DEVNULL)
        for name, text in commands.items():
            yield f"`{name} --all-repos`, 50", measure(box, runs, handoff(name, text, "--all-repos"))


def in_a_large_repository(runs):
    with sandbox() as box:
        for number in range(50_000):
            box.write(f"packages/{number // 100}/{number}.txt", "")
        set_up(box, 4000)
        yield "prompt hook, 50,000 files", measure(box, runs, handoff("hook", "claude", "prompt"))
        yield "stop hook, 50,000 files", measure(box, runs, handoff("hook", "claude", "stop"))
        yield "`git status`, 50,000 files", measure(box, runs, lambda: [shutil.which("git"), "status"])


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--sizes", default="4000,400000")
    parser.add_argument("--no-cases", action="store_true", help="skip the many facts and the many files")
    arguments = parser.parse_args()
    sizes = [int(size) for size in arguments.sizes.split(",")]
    forms = [[by_size(size, arguments.runs, by_hand) for size in sizes] for by_hand in (False, True)]
    heads = [f"{size:,}" for size in sizes]
    print_row("Path", *heads, "Growth", *(f"By hand, {head}" for head in heads), "Growth", "Peak MB")
    print("|---" * (2 * len(sizes) + 4) + "|")
    for name in forms[0][0][0]:
        ratios = [[figures[name][0] for figures, _ in form] for form in forms]
        cells = (f"{ratio:.1f}" for row in ratios for ratio in (*row, row[-1] / row[0]))
        print_row(name, *cells, f"{max(form[-1][0][name][1] for form in forms):.0f}")
    seconds = (cell for form in forms for cell in (*(f"{build[0]:.1f} s" for _, build in form), ""))
    print_row("first index build", *seconds, f"{max(form[-1][1][1] for form in forms):.0f}")
    if not arguments.no_cases:
        print("\n| Case | Multiple | Peak MB |\n|---|---|---|")
        for cases in (
            with_cold_caches,
            with_cited_facts,
            with_pending_files,
            with_guards,
            with_packages,
            across_repositories,
            in_a_large_repository,
        ):
            for name, (ratio, peak) in cases(arguments.runs):
                print_row(name, f"{ratio:.1f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
