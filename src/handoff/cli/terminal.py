"""Rich output, for a person at a terminal. Rich is slow to load, so each function imports what it needs.

Users' text only ever goes in as `Text`. As markup or through rich's Markdown it would lose
`[x]`, `Vec<T>` and the underscores of `__init__.py`.
"""

import os
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from handoff.cli.spinner import spinner
from handoff.text.strings import without_controls

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table
    from rich.text import Text


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(
        markup=False, emoji=False, highlight=False, color_system=None if os.environ.get("NO_COLOR") else "auto"
    )


def plain(text: str, style: str = "") -> "Text":
    from rich.text import Text

    return Text(without_controls(text), style)


def inline(text: str, style: str = "") -> "Text":
    """Return text with code spans in colour and bold text in bold."""
    styled = plain("", style)
    for index, piece in enumerate(re.split(r"(`[^`\n]+`|(?<![\w*])\*\*[^*\n]+\*\*)", without_controls(text))):
        if index % 2 == 0:
            styled.append(piece)
        else:
            styled.append(*((piece, "cyan") if piece[0] == "`" else (piece[2:-2], "bold")))
    return styled


def grid(rows: Iterable[Iterable["RenderableType"]], labels: int = 1, gap: int = 1) -> "Table":
    """Return a table whose first `labels` columns keep their width, while the last wraps beside them."""
    from rich.table import Table

    table = Table.grid(padding=(0, gap))
    for _ in range(labels):
        table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def show(renderable: "RenderableType" = "", indent: int = 0) -> None:
    from rich.padding import Padding

    with spinner.hidden():
        _console().print(Padding(renderable, (0, 0, 0, indent), expand=False) if indent else renderable)


def show_heading(title: str, style: str = "bold") -> None:
    show()
    show(plain(title, style))


def show_markdown(text: str, indent: int = 0) -> None:
    in_fence = False
    for line in text.split("\n"):
        heading = re.match(r"#{1,6} (.*)", line)
        item = re.match(r"( *)([-*+]|\d+[.)]) (.*)", line)
        if line.lstrip().startswith("```") or in_fence:
            in_fence ^= line.lstrip().startswith("```")
            show(plain(line, "dim"), indent)
        elif heading:
            show(inline(heading[1], "bold"), indent)
        elif item:
            marker = "•" if len(item[2]) == 1 else item[2]
            show(grid([(plain(marker, "dim"), inline(item[3]))]), indent + min(len(item[1]), 12))
        else:
            show(inline(line.lstrip(" ")), indent + min(len(line) - len(line.lstrip(" ")), 12) if line else 0)
