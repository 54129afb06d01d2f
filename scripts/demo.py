"""Plays three sessions, a search and a hint in a scratch repository."""

import json
import shlex
import subprocess

from sandbox import sandbox

MONEY = "def to_cents(amount):\n    return round(amount * 100)\n"
PROMPT = "Put a Redis lock around payouts"
FIRST_SUMMARY = (
    *("Make refunds idempotent", "--done", "Retries reuse the order id as the key."),
    *("--dead-end", "A lock in Redis expired in the middle of a call."),
    *("--learned", "Money is stored as integer cents. `src/money.py:1-2`"),
    *("--goal", "No customer is ever refunded twice."),
    *("--state", "Works in staging. `test_partial_refund` still fails."),
    *("--next", "Fix rounding in partial refunds", "--next", "환불 영수증 문구 고치기"),
)


def main():
    with sandbox() as box:

        def show(*arguments):
            print(f"\n$ handoff {shlex.join(arguments)}", flush=True)
            box.run("handoff", *arguments, stdout=None)

        def hook(event, **payload):
            options = {"stdin": None, "input": json.dumps(payload | {"session_id": "demo"}).encode()}
            reply = box.run("handoff", "hook", "claude", event, stdout=subprocess.PIPE, **options).stdout
            return json.loads(reply)["hookSpecificOutput"]["additionalContext"]

        box.write("src/money.py", MONEY)
        box.commit("Start the shop")
        show("init", "--agent", "claude", "--agent", "codex")

        print("\n# First session: Claude Code. With its hooks, `start` happens by itself.")
        show("start", "--agent", "claude")
        box.write("src/refunds.py", "def refund(order):\n    return pay_back(order, key=order.id)\n")
        box.commit("Key refunds by order id")
        show("end", *FIRST_SUMMARY, "--agent", "claude")
        box.commit("Hand off")

        print("\n# Second session: Codex, which knows nothing but this.")
        show("start", "--agent", "codex")
        box.write("src/rounding.py", "def share(cents, parts):\n    return cents // parts\n")
        show("end", "Round partial refunds down", "--close", "1", "--state", "All tests pass.", "--agent", "codex")

        box.commit("Round partial refunds down")

        print("\n# Third session. The first one's dead end is back, under Tried and decided, before anyone asks.")
        show("start", "--agent", "claude")

        print("\n# Later: had anyone tried Redis?")
        show("search", "-i", "redis")

        print("\n# Much later, on another branch. Forty newer decisions have pushed that dead end out.")
        box.run("git", "checkout", "-qb", "reports")
        newer = (
            f"--decision=Report {number} is cached for {number} minutes, as it is slow to build."
            for number in range(40)
        )
        box.run("handoff", "end", "Cache the reports", "--goal", "Fast reports.", "--close", "1", *newer)
        box.commit("Cache the reports")
        box.run("handoff", "end", "Tidy up", "--done", "Renamed the report classes.")
        hook("start")
        print(f"# The user types: {PROMPT}\n# The prompt hook adds:\n")
        print(hook("prompt", prompt=PROMPT))


if __name__ == "__main__":
    main()
