"""Programs that run another one, such as `sudo` and `npx`, and where that other one stands among their words."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple


class _Wrapper(NamedTuple):
    with_values: str = ""  # its options that take the next word
    runs_nothing: str = ""  # options and subcommands with which it runs no other program
    operands: int = 0  # of its own, before the program


_SHELL = _Wrapper("-o +o -O -eo -euo -euxo --rcfile -ExecutionPolicy", "-n -s")
_NPX = _Wrapper("-p --package -w --workspace --prefix --registry --cache", "-c --call")
_UV = _Wrapper(
    "-p --python -w --with --with-editable --with-requirements --from --extra --group --only-group --no-group "
    "--package --project --directory --env-file --index --index-url"
)
_PACKAGE_MANAGER = _Wrapper(
    "-C --dir --cwd -F --filter --package",
    "add audit bin cache config create dedupe env import info init install link list ls node pack patch publish "
    "remove rm test unlink update upgrade version why",
)
_WRAPPERS = {
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U -r -t -Eu -Hu -iu --user --group --chdir", "-l -e -v -V --list"),
    "doas": _Wrapper("-u", "-C"),
    "env": _Wrapper("-u -C --unset --chdir", "-S"),
    "command": _Wrapper(runs_nothing="-v -V -pv -pV"),
    "exec": _Wrapper("-a"),
    "time": _Wrapper("-f -o --format --output"),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n", "-p"),
    "timeout": _Wrapper("-s -k --signal --kill-after", operands=1),
    "flock": _Wrapper("-w -E --timeout", operands=1),
    "stdbuf": _Wrapper("-i -o -e"),
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "dotenv": _Wrapper("-e -v -f", "-p"),
    "conda run": _Wrapper("-n -p --name --prefix --cwd"),
    "direnv exec": _Wrapper(operands=1),
    "rustup run": _Wrapper(operands=1),
    "python": _Wrapper("-W -X", "-c -"),
    "node": _Wrapper("-r --require --import", "-e -p -c --eval --print --check -"),
    **dict.fromkeys(("builtin", "nohup", "setsid", "caffeinate", "cross-env", "corepack", "source", "."), _Wrapper()),
    **dict.fromkeys(("bundle exec", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run"), _Wrapper()),
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "pwsh", "powershell"), _SHELL),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec"), _NPX),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    "pipx run": _Wrapper("--spec --python"),
    **dict.fromkeys(("pnpm", "pnpm exec", "pnpm dlx", "yarn", "yarn run", "yarn exec", "yarn dlx"), _PACKAGE_MANAGER),
}
# Programs that take options before their subcommand, and those of the options that take the next word.
_BEFORE_SUBCOMMAND = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "cargo": "-C -Z --config --color",
    "npm": "-C -w --workspace --prefix --registry --loglevel",
    "docker": "-c -H -l --context --host --config --log-level",
    "kubectl": "-n -s --namespace --context --kubeconfig --cluster --user --server --as",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "aws": "--profile --region --endpoint-url --output",
    "uv": "--directory --project",
    **dict.fromkeys(("pnpm", "yarn"), _PACKAGE_MANAGER.with_values),
    **dict.fromkeys(("terraform", "tofu"), ""),
}
_MOST_LAYERS = 50
_ONLY_TELL = ("--help", "--version")
# What follows these is a message or a pattern, even if it looks like an option.
_TAKES_TEXT = ("-m", "-am", "--message", "-e", "--grep", "--title", "--body")
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


def program_name(word: str) -> str:
    """Return a program's name in lower case, without its folder."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def layers_of(words: list[str]) -> Iterator[list[str]]:
    """Yield a command's words, and then what is left behind each variable and wrapper in turn."""
    for _ in range(_MOST_LAYERS):
        if not words:
            return
        yield words
        words = _inner(words)


def line_given_to_shell(words: list[str]) -> str | None:
    """Return the line that a command has a shell run, as `bash -c` and `eval` do."""
    program = program_name(words[0])
    if program == "eval":
        return " ".join(words[1:])
    if _WRAPPERS.get(program) is not _SHELL:
        return None
    operands = _behind_options(words[1:], _SHELL)
    options = words[1 : len(words) - len(operands)]
    has_line = any(re.fullmatch("-[a-mo-z]*c[elux]*|-[Cc]ommand", option) for option in options)
    return operands[0] if has_line and operands else None


def commands_given_to_find(words: list[str]) -> Iterator[list[str]]:
    rest = iter(words)
    for word in rest:
        if word in _FIND_RUNS:
            yield list(takewhile(lambda word: word not in (";", "+"), rest))


def from_subcommand(words: list[str]) -> list[str]:
    """Return a command's arguments without the options before its subcommand, as in `git -C api push`."""
    with_values = _BEFORE_SUBCOMMAND.get(program_name(words[0]))
    return words[1:] if with_values is None else _behind_options(words[1:], _Wrapper(with_values))


def places_for_options(arguments: list[str]) -> list[int]:
    """Return the positions among any program's arguments at which an option would count as one."""
    end = arguments.index("--") + 1 if "--" in arguments else len(arguments)
    return [at for at in range(end) if at == 0 or arguments[at - 1] not in _TAKES_TEXT]


def _inner(words: list[str]) -> list[str]:
    if "=" in words[0] and re.match(r"[A-Za-z_]\w*\+?=", words[0]):
        return words[1:]
    if line_given_to_shell(words) is not None:
        return []
    program = program_name(words[0])
    program = "python" if program.rstrip("0123456789.") in ("python", "py") else program
    wrapper, rest = _WRAPPERS.get(program), words[1:]
    subcommand, *after = _behind_options(rest, wrapper or _Wrapper()) or [""]
    if f"{program} {subcommand}" in _WRAPPERS:
        wrapper, rest = _WRAPPERS[f"{program} {subcommand}"], after
    return _behind_options(rest, wrapper)[wrapper.operands :] if wrapper else []


def _behind_options(words: list[str], wrapper: _Wrapper) -> list[str]:
    at = 0
    while at < len(words):
        word = words[at]
        if word in _ONLY_TELL or word in wrapper.runs_nothing.split():
            return []
        if word == "--":
            return words[at + 1 :]
        if not word.startswith(("-", "+")):
            break
        at += 2 if word in wrapper.with_values.split() else 1
    return words[at:]
