"""reStructuredText, AsciiDoc and underlined headings as plain Markdown. Every line keeps its number."""

import re

from handoff.text import markdown

_RULE = r"([=\-~^#*+\"'`])\1{2,}\s*"
_DEEPEST = 6


def as_markdown(text: str, path: str) -> str:
    lines = text.split("\n")
    if path.lower().endswith((".adoc", ".asciidoc")):
        return "\n".join(_from_asciidoc(lines))
    if path.lower().endswith(".rst"):
        return "\n".join(map(_from_rst_line, _without_rst_blocks(_with_rst_headings(lines))))
    return "\n".join(_with_markdown_headings(lines, start=markdown.lines_of_front_matter(text)))


def _with_markdown_headings(lines: list[str], start: int) -> list[str]:
    """Only a lone short line is taken for a heading: people also put a rule right below a paragraph or a field."""
    lines, quoted = list(lines), markdown.quoted_lines(lines)
    for number in range(start, len(lines) - 1):
        is_alone = number == start or not lines[number - 1].strip()
        rule = re.fullmatch(r"(=|-)\1{2,}\s*", lines[number + 1])
        if rule and is_alone and number not in quoted and re.fullmatch(r"\w.{0,120}", lines[number]):
            is_sentence = rule[1] == "-" and re.search(r": |[.:]\s*$", lines[number])
            if not is_sentence:
                lines[number : number + 2] = [f"{'#' if rule[1] == '=' else '##'} {lines[number]}", ""]
    return lines


def _with_rst_headings(lines: list[str]) -> list[str]:
    """A heading's level is the order in which its style first comes."""
    converted, styles = list(lines), []
    for number, line in enumerate(lines[:-1]):
        rule = re.fullmatch(_RULE, lines[number + 1])
        if rule and line.strip() and not re.fullmatch(_RULE, line):
            has_overline = number > 0 and converted[number - 1].strip() == rule[0].strip()
            if (rule[1], has_overline) not in styles:
                styles.append((rule[1], has_overline))
            level = min(styles.index((rule[1], has_overline)) + 1, _DEEPEST)
            converted[number : number + 2] = [f"{'#' * level} {line.strip()}", ""]
            if has_overline:
                converted[number - 1] = ""
    return converted


def _without_rst_blocks(lines: list[str]) -> list[str]:
    """Blank directives, comments and code: all that is indented below `..` or `::`."""
    kept = []
    opened_at: int | None = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if opened_at is not None and (not line.strip() or indent > opened_at):
            kept.append("")
            continue
        is_directive = re.match(r"\s*\.\.(?: |$)", line) is not None
        opened_at = indent if is_directive or line.rstrip().endswith("::") else None
        kept.append("" if is_directive else re.sub(r"::\s*$", ":", line))
    return kept


def _from_rst_line(line: str) -> str:
    line = re.sub(r"^:([^:]{2,30}): ", r"\1: ", line)
    line = re.sub(r"`([^`<]{1,200})<[^`>]{1,500}>`_+", lambda link: link[1].strip(), line)
    return line.replace("``", "`")


def _from_asciidoc(lines: list[str]) -> list[str]:
    converted, fence = [], ""
    for line in lines:
        if fence:
            fence = "" if line.strip() == fence else fence
            converted.append("")
        elif re.fullmatch(r"([-./+])\1{3,}\s*", line):
            fence = line.strip()
            converted.append("")
        elif re.match(r"//|\[[^\]]*\]\s*$|\w+::|\|===|:(?!status:|date:)[\w!-]+:", line):
            converted.append("")
        else:
            marked = re.sub(r"^={1,6}(?= )", lambda marks: "#" * len(marks[0]), line)
            converted.append(re.sub(r"^:(\w+):", r"\1:", marked))
    return converted
