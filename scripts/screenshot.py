"""Runs the real command in a pseudo-terminal of 80 columns, and saves what it shows as an SVG."""

import io
import os
import pty
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from demo import FIRST_SUMMARY, MONEY
from rich.console import Console
from rich.text import Text
from sandbox import sandbox


def on_terminal(box, arguments):
    leader, follower = pty.openpty()
    box.run("handoff", *arguments, stdout=follower, env={"TERM": "xterm-256color", "COLUMNS": "80"})
    os.close(follower)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(leader, 65536):
            shown += chunk
    return Text.from_ansi(shown.decode().replace("\r\n", "\n").rstrip())


def main(target):
    console = Console(record=True, width=80, file=io.StringIO())
    with sandbox() as box:
        box.env["HANDOFF_NOW"] = "2026-12-25T14:03:00+09:00"
        box.write("src/money.py", MONEY)
        box.commit("Start the shop")
        box.run("handoff", "init", "--no-hooks")
        box.run("handoff", "end", *FIRST_SUMMARY, "--agent", "claude")
        box.commit("Hand off")
        for arguments in (["status"], ["search", "-i", "redis"], ["facts"]):
            if arguments == ["facts"]:
                box.write("src/money.py", MONEY.replace("round(amount * 100)", "Decimal(amount)"))
                box.commit("Use Decimal")
            console.print(
                Text(f"$ handoff {shlex.join(arguments)}", "bold magenta"), on_terminal(box, arguments), "", sep="\n"
            )
    picture = console.export_svg(title="handoff", unique_id="handoff")
    # Some viewers drop leading spaces otherwise.
    Path(target).write_text(picture.replace("<text ", '<text xml:space="preserve" '), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
