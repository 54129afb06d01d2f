"""The command line. Only the module of the command that is asked for gets imported."""

import os
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from handoff import TYPED_IN, __version__
from handoff.cli.spinner import spinner
from handoff.errors import HandoffError

GROUPS = {
    "Start here": ("init", "start", "end", "search"),
    "During a session": ("status", "note"),
    "Look things up": ("recall", "why", "log", "show"),
    "Facts": ("remember", "facts", "confirm", "forget"),
    "Upkeep": ("check", "doctor", "resolve", "collect", "uninstall", "mcp"),
}
# The module of `commands` that has each command, as a function of the same name.
_MODULES = {
    "init": ("init",),
    "end": ("end",),
    "search": ("search",),
    "session": ("start", "status"),
    "note": ("note",),
    "recall": ("recall", "why"),
    "log": ("log", "show"),
    "facts": GROUPS["Facts"],
    "upkeep": GROUPS["Upkeep"],
}
COMMANDS = [name for names in GROUPS.values() for name in names]
# Rich help would read `[text]` as markup, draw boxes into pipes, and double the start-up time.
_SETTINGS: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False}
_CONTEXT = {"help_option_names": ["-h", "--help"]}


class _Grouped(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), self.commands[name].get_short_help_str(66)) for name in names])
        with formatter.section("Options"):
            formatter.write_dl([record for option in self.get_params(ctx) if (record := option.get_help_record(ctx))])


def _root(
    context: typer.Context,
    _folder: Annotated[str | None, typer.Option("-C", metavar="PATH", help="Run in this folder.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Memory for coding agents, in two Markdown files that git carries."""
    if version:
        print(f"handoff {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _with_commands(app: typer.Typer, names: list[str]) -> typer.Typer:
    for name in names:
        module = next(module for module, commands in _MODULES.items() if name in commands)
        function = getattr(import_module(f"handoff.cli.commands.{module}"), name)
        app.command(name, context_settings=_CONTEXT)(function)
    return app


def whole_app() -> typer.Typer:
    app = typer.Typer(cls=_Grouped, context_settings=_CONTEXT, **_SETTINGS)
    app.callback(invoke_without_command=True)(_root)
    return _with_commands(app, COMMANDS)


def run(arguments: list[str]) -> int:
    arguments = _change_folder([os.fsencode(argument).decode(errors="replace") for argument in arguments])
    is_completing = "_HANDOFF_COMPLETE" in os.environ
    if not arguments or arguments[0] not in COMMANDS or is_completing:
        return _invoke(whole_app(), "handoff", arguments)
    name, *options = arguments
    app = _with_commands(typer.Typer(add_completion=False, **_SETTINGS), [name])
    spinner.start()
    try:
        return _invoke(app, f"handoff {name}", options)
    finally:
        spinner.stop()


def _change_folder(arguments: list[str]) -> list[str]:
    """Obey each leading `-C PATH`, and return the other arguments."""
    while len(arguments) > 1 and arguments[0] == "-C":
        _, folder, *arguments = arguments
        if not os.path.isdir(folder):
            raise HandoffError(f"there is no folder {folder}", "check the path after -C")
        with suppress(FileNotFoundError):  # the shell's folder may have been deleted
            os.environ.setdefault(TYPED_IN, os.getcwd())
        os.chdir(folder)
    return arguments


def _invoke(app: typer.Typer, program: str, arguments: list[str]) -> int:
    try:
        status = typer.main.get_command(app).main(arguments, program, standalone_mode=False)
    except typer.TyperException as error:
        raise _usage_error(error, program, arguments) from None
    except SystemExit as stop:
        # Typer ends with 1 on a closed pipe, which here would mean "no match".
        if isinstance(stop.__context__, BrokenPipeError):
            return 0
        raise
    return status if isinstance(status, int) else 0


def _usage_error(error: typer.TyperException, program: str, arguments: list[str]) -> HandoffError:
    text = error.format_message() if hasattr(error, "format_message") else str(error)
    message = " ".join(text.split()).rstrip(".")
    has_text_with_dash = any(argument.startswith("-") and " " in argument for argument in arguments)
    if has_text_with_dash and "option" in message:
        return HandoffError(message, "put `--` before a text that starts with a dash")
    return HandoffError(message, f"see `{program} --help`")
