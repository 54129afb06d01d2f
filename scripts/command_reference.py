"""Prints docs/commands.md, from the help of each command."""

from collections import defaultdict
from typing import NamedTuple

import typer

from handoff.cli.app import COMMANDS, whole_app

INTRODUCTION = """\
# Commands

Made from `--help` by `make docs`. Commands work from any subfolder. Results go to stdout and remarks to stderr.
They exit 0 on success, 1 for "no match" or a failed check, and 2 on an error. Ctrl-C gives 130, but 2 once `end` has a
summary to save.
"""


class Option(NamedTuple):
    usage: str
    help: str


def option_of(parameter):
    usage = "/".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.metavar:
        usage += f" {parameter.metavar}"
    return Option(usage, parameter.help)


def options_of(command):
    return [option_of(each) for each in command.params if each.param_type_name == "option" and not each.hidden]


def as_block(options):
    width = max(len(option.usage) for option in options)
    rows = [f"{option.usage:{width}}  {option.help}" for option in options]
    return "\n".join(["```text", *rows, "```\n"])


def shared_options(commands):
    """Return the options that several commands have, by the names of those commands."""
    users = defaultdict(list)
    for name in COMMANDS:
        for option in options_of(commands[name]):
            users[option].append(name)
    shared = defaultdict(list)
    for option, names in users.items():
        if len(names) > 1:
            shared[", ".join(f"`{name}`" for name in names)].append(option)
    return shared


def section(name, command, shared):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    own = [option for option in options_of(command) if option not in shared]
    rows = [Option(each.metavar, each.help) for each in arguments] + own
    parts = [f"## {name}\n", " ".join(command.help.split()) + "\n"]
    return [*parts, as_block(rows)] if rows else parts


def reference():
    root = typer.main.get_command(whole_app())
    groups = shared_options(root.commands)
    shared = {option for options in groups.values() for option in options}
    general = [option for option in options_of(root) if "completion" not in option.usage]
    general += [Option("--install-completion/--show-completion", "For your shell."), Option("-h/--help", "Show help.")]
    parts = [INTRODUCTION, as_block(general)]
    for name in COMMANDS:
        parts += section(name, root.commands[name], shared)
    parts.append("## Shared options\n")
    for names, options in groups.items():
        parts += [f"{names}:\n", as_block(options)]
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
