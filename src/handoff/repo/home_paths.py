"""Paths that name this machine's folders, which mean nothing in another clone and give away a user name."""

import os
import re
from pathlib import Path

# A path starts where no other one goes on, or after an escaped line end. A flag such as -I may be joined to it.
_STARTS = r"(?:(?<![\w.~/\\-])|(?<=\\[nt]))(?P<flag>-[A-Za-z]*)?(?:file:///??)?"
# In a URL it follows the host. On the web that is a page's address, but for the files that Vite serves.
_STARTS_IN_URL = r"(?<!http)(?<!https)://[\w.:@%+-]*(?:/[\w-]+\+[\w.@%-]+)?/{0,2}?|/@fs/??"
_SLASH = r"(?:/|\\{1,2}|%2[Ff])"
_ENDS = r"(?![\w-]|\.\w)"
_REST = r"[^\s`'\"():,;<>|]+"


def without_home(root: Path, text: str) -> str:
    """Return a text with paths in the repository made relative, and with the home folder as `~`."""
    if not re.search(_SLASH, text):  # which spares compiling the patterns below
        return text
    home = Path(os.path.expanduser("~"))
    # A home such as /root or / names nobody, and may as well be a path on a server.
    homes = {home, home.resolve()} if len(home.parts) > 2 else set()
    roots = {root} | {home / root.relative_to(real) for real in homes if root.is_relative_to(real)}
    is_under_home = any(root.is_relative_to(folder) for folder in homes)

    def relative(found: re.Match[str]) -> str:
        # In a container the root may be /app, and /app/data may be a path in production.
        is_ours = is_under_home or os.path.lexists(root / found["rest"].rstrip("."))
        return (found["flag"] or "") + found["rest"] if is_ours else found[0]

    for folder in roots - homes:
        text = re.sub(rf"{_STARTS}{_pattern(folder)}[/\\]+(?P<rest>{_REST})", relative, text)
    for folder in homes:
        text = re.sub(rf"{_STARTS}{_pattern(folder)}{_ENDS}", r"\g<flag>~", text)
        text = re.sub(rf"({_STARTS_IN_URL}){_pattern(folder)}{_ENDS}", _as_tilde_in_url, text)
    return text


def _as_tilde_in_url(found: re.Match[str]) -> str:
    return found[1].removesuffix("/") + "/~"


def _pattern(folder: Path) -> str:
    """Return a pattern for a folder, written with either kind of slash, plain or escaped."""
    return _SLASH.join(map(re.escape, folder.as_posix().split("/")))
