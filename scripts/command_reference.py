"""Prints docs/commands.md, from the help of each command."""

import typer

from handoff.cli.app import COMMANDS, whole_app

INTRODUCTION = """\
# Commands

Made from `--help` by `make docs`.

Commands work from any subfolder. They exit 0 on success, 1 for "no match" or a failed check, and 2 on an
error. Ctrl-C gives 130, but 2 once `end` has a summary to save.
Results go to stdout and remarks to stderr. The JSON keys are in [Files and config](format.md#json).
"""


def reference():
    root = typer.main.get_command(whole_app())
    context = root.make_context("handoff", [], resilient_parsing=True, terminal_width=100)
    parts = [INTRODUCTION, f"```text\n{context.get_help()}\n```\n"]
    for name in COMMANDS:
        help_text = root.commands[name].make_context(name, [], parent=context, resilient_parsing=True).get_help()
        parts.append(f"## {name}\n\n```text\n{help_text}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
