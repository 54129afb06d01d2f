"""List items, table rows and the marks that say whether they are finished."""

import re
from itertools import pairwise
from typing import NamedTuple

from handoff.text import markdown

_TICKS = "✅✔☑✓🗹"
_BOXES = "⬜☐🔲□◻"
_FINISHED = r"(?:done|completed?|finished|closed|resolved|shipped|merged|fixed|완료됨?|完了|済み?|已?完成)"
_UNFINISHED = (
    r"(?:open|to[ -]?do|pending|not (?:yet )?(?:started|done)|in progress|wip|blocked|next|진행 ?중|대기|미착수"
    r"|미완료|예정"
    r"|未着手|進行中|未完了|进行中|未开始|待办|未完成)"
)
_TASK_COLUMN = (
    r"(?i)task|item|to.?do|action|what|work|step|작업|할 ?일|항목|내용|목표|タスク|作業|項目|内容|任务|任務|事项"
)


class ListItem(NamedTuple):
    text: str
    listed: bool
    checked: bool | None = None  # None where it has no box or other mark

    @property
    def leads_in(self) -> bool:
        """Whether it ends in a colon, and so only introduces what follows."""
        return self.text.endswith((":", "："))


def cut(lines: list[str], starts: dict[int, bool]) -> list[ListItem]:
    """Return the items that start at these lines. True stands for a list item, and False for anything else."""
    numbers = {_number_of(lines[start]) for start in starts} - {0}
    items = []
    for start, end in pairwise([*sorted({0, *starts}), len(lines)]):
        if starts.get(start) and markdown.marker_of(lines[start]):
            items.append(_listed_item(lines[start:end], numbers))
        else:
            items.append(ListItem("\n".join(lines[start:end]).strip("\n").rstrip(), listed=False))
    return [item for item in items if item.text.strip("-*_ \n")]


def _number_of(line: str) -> int:
    """Return the number of a list item, or 0 if it has none."""
    digits = re.search(r"\d+", markdown.marker_of(line))
    return int(digits[0]) if digits else 0


def _listed_item(lines: list[str], numbers: set[int]) -> ListItem:
    marker = markdown.marker_of(lines[0])
    number = _number_of(lines[0])
    # In "404. That is what it returned", the number counts nothing.
    is_part_of_text = number > 9 and not numbers & {number - 1, number + 1}
    first = lines[0] if is_part_of_text else lines[0][len(marker) :]
    checked = None
    if box := re.match(r"\s*\\?\[([ xX]?)\\?\](?:\s+|$)", first):
        first = first[box.end() :]
        checked = box[1] in ("x", "X")
    rest = [re.sub(rf"^ {{1,{len(marker)}}}", "", line) for line in lines[1:]]
    return ListItem("\n".join([first, *rest]).strip(), listed=True, checked=checked)


def items_in_our_format(body: str) -> list[ListItem]:
    """Return the items of a list in our format, with their boxes read, and the paragraphs around them."""
    lines = markdown.with_plain_markers(body.split("\n"))
    return cut(lines, {block.start: bool(block.marker) for block in markdown.list_items(lines)})


def with_mark_as_box(item: ListItem) -> ListItem:
    """Read an emoji, a strike-through or a closing "(done)" as the item's box."""
    first = item.text.partition("\n")[0]
    if mark := re.match(rf"([{_TICKS}{_BOXES}])\ufe0f?\s*", first):
        return item._replace(text=item.text[mark.end() :], checked=mark[1] in _TICKS)
    if struck := re.match(r"~~([^~]+)~~", first):
        return item._replace(text=struck[1] + item.text[struck.end() :], checked=True)
    suffix = rf"(?i)(?: [{_TICKS}]\ufe0f?(?: ?{_FINISHED})?|(?: [-–—→]+ | ?[(（\[])\**{_FINISHED}\**[)）\]]?)[.!]?$"
    if item.checked is None and re.search(suffix, first[-200:]):
        return item._replace(checked=True)
    return item


def is_table(text: str) -> bool:
    return re.match(r"[^\n]*\|[^\n]*\n[ |]*:?-+:? *\|[-|: ]*(?:\n|$)", text) is not None


def table_rows(text: str, needs_task_column: bool = False) -> list[ListItem]:
    """Return each row of a table as a task, with its other cells as a remark."""
    header, _rule, *rows = map(_cells, text.split("\n"))
    rows = [row + [""] * (len(header) - len(row)) for row in rows if any(row)]
    named = [at for at, name in enumerate(header) if re.search(_TASK_COLUMN, name)]
    if needs_task_column and not named:
        return []
    column = max(named or range(len(header)), key=lambda at: sum(len(row[at]) for row in rows))
    return [_row(row, column) for row in rows]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def _row(cells: list[str], column: int) -> ListItem:
    others = [
        cell
        for at, cell in enumerate(cells)
        if at != column and cell.strip("-–— ") and not (at == 0 and cell.isdigit())
    ]
    task = with_mark_as_box(ListItem(cells[column], True))
    for cell in others:
        if re.fullmatch(rf"(?i)\W*{_FINISHED}\W*|[{_TICKS}].*|\[x\]", cell):
            task = task._replace(checked=True)
        elif re.fullmatch(rf"(?i)\W*{_UNFINISHED}\W*|[{_BOXES}].*|\[ \]", cell):
            task = task._replace(checked=False)
    return task._replace(text=f"{task.text} ({'; '.join(others)})".strip() if others else task.text)


def boxes_in(text: str) -> list[ListItem]:
    """Return every line of a text, at any depth, that has a box or a status emoji, but for those in code."""
    lines = text.split("\n")
    fenced = markdown.fenced_lines(lines)
    pattern = rf"\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[([ xX])\]\s+|([{_TICKS}{_BOXES}])\ufe0f?\s*)(\S.*)"
    found = (re.match(pattern, line) for number, line in enumerate(lines) if number not in fenced)
    return [ListItem(box[3].strip(), True, (box[1] or box[2]) in f"xX{_TICKS}") for box in found if box]


def with_open_subtasks(item: ListItem) -> list[ListItem]:
    """Return the item and, if it is finished, its open subtasks, which would otherwise go with it."""
    if not item.checked:
        return [item]
    open_subtask = r"(?m)\n *[-*+] \[ \] (.+)"
    subtasks = [ListItem(text, True, False) for text in re.findall(open_subtask, item.text)]
    return [item._replace(text=re.sub(open_subtask, "", item.text)), *subtasks]
