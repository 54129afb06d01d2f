"""The lessons in a decision record, a file of lessons, or someone's notes: each a claim with its rule or reason."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handoff.formats.freeform import record_status
from handoff.formats.freeform.document_names import Shape
from handoff.formats.freeform.document_parts import Article, Field, Role, articles_of, role_of
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.freeform.topics import topic_of
from handoff.text import markdown
from handoff.text.dates import find_date
from handoff.text.strings import clip, one_line, size

_ABOUT_LESSONS = (
    r"(?i)\b(?:decisions|decision log|lessons|learnings|gotchas?|pitfalls|caveats|insights|technical notes)\b"
    r"|^\W*notes\W*$"
)
_ABOUT_THE_FILE = r"(?i)\W*(?:index|(?:table of )?contents|(?:entry )?(?:format|template)|how to use\b.*|usage)\W*"
_UNDECIDED = r"(?:\W*\w+ )?questions\W*|\W*(?:open|pending|upcoming) decisions\W*"
_TEMPLATE_TEXT = (
    r"(?i)^this (?:file|document|log) (?:records|tracks|captures|contains|lists|is)\b|YYYY-MM-DD|^\[[^\]]*\]$"
)
_NUMBER = r"(?i)^(?:(?:ADR|lesson|decision)[ -]?\d+|\d{1,4}(?=[.):] )|0\d{2,3}(?= ))[\s.):—–-]*"
_LEADING_DATE = r"^[\[(]?\d{4}-\d\d-\d\d(?:[ T][\d:]+)?[\])]?[\s:—–-]*"
_CHOSEN = r"(?i)(?<!not )\b(?:chosen|selected|accepted)\b|✅"
_LEAST_BYTES = 20
_FIELD_BYTES = 700
_REST_BYTES = 20_000


class DocumentLesson(NamedTuple):
    line: int  # from 1
    heading: str
    text: str
    is_dead_end: bool = False
    status: str = ""
    date: str | None = None
    rest: str = ""  # of the fields that `text` has only the start of


def lessons_in(text: str, shape: Shape) -> list[DocumentLesson]:
    lines = _prose_lines(text)
    articles = articles_of(lines, is_one_record=shape == Shape.RECORD)
    if shape == Shape.RECORD:
        found = list(_record(_as_one(articles, text), text))
    else:
        ends = [*(article.start for article in articles[1:]), len(lines)]
        found = []
        for article, end in zip(articles, ends, strict=True):
            if shape == Shape.COLLECTION or any(map(_is_about_lessons, article.headings)):
                found += _lessons_of(article, "\n".join(lines[article.start : end]))
    return [lesson for lesson in found if size(lesson.text) >= _LEAST_BYTES and not is_placeholder(lesson.text)]


def _prose_lines(text: str) -> list[str]:
    """Return the lines, with front matter, comments and code left blank: code may show the wrong way."""
    lines = text.split("\n")
    blank = markdown.quoted_lines(lines) | set(range(markdown.lines_of_front_matter(text)))
    return ["" if number in blank else line for number, line in enumerate(lines)]


def _is_about_lessons(heading: str) -> bool:
    return topic_of(heading) in ("dead_ends", "decisions", "learned") or re.search(_ABOUT_LESSONS, heading) is not None


def _holds_no_lessons(heading: str) -> bool:
    is_a_plan = topic_of(heading, exact=True) in ("next", "added")
    return is_a_plan or re.fullmatch(f"{_ABOUT_THE_FILE}|{_UNDECIDED}", heading) is not None


def _as_one(articles: list[Article], text: str) -> Article:
    """Return a file's articles as one, with the title of its front matter if it has no other."""
    stated = re.search(r"(?m)^title: *(.+)", "\n".join(markdown.split_front_matter(text)[0]))
    title = stated[1].strip("\"' ") if stated else articles[-1].title
    return Article((title,), 0 if stated else articles[-1].start, [field for one in articles for field in one.fields])


def _lessons_of(article: Article, source: str) -> Iterator[DocumentLesson]:
    if any(map(_holds_no_lessons, article.headings)):
        return
    first, roles = article.fields[0], [field.role for field in article.fields]
    opens_with_a_list = markdown.starts_with_item(next(filter(str.strip, first.lines), ""))
    is_a_topic = len(article.headings) <= 2 and (not article.title or _names_only_a_topic(article.title))
    has_fields = not article.roles <= {None, Role.ABOUT}
    # A list whose every bullet starts with "Decision:" is still a list.
    is_a_series = is_a_topic and roles.count(Role.RULE) > 1
    if (has_fields and not is_a_series) or not (opens_with_a_list or is_a_topic):
        yield from _record(article, source)
    else:
        yield from _listed(article, source)


def _names_only_a_topic(heading: str) -> bool:
    return _is_about_lessons(heading) and len(heading.split()) <= 4 and not re.search(r"\d", heading)


def _record(article: Article, source: str) -> Iterator[DocumentLesson]:
    """Yield the lesson of a heading with its fields, and a dead end for each option that it rejects."""
    title = "" if _names_only_a_topic(article.title) else _bare(article.title)
    parts = [_text_of(article, role) for role in (Role.RULE, Role.REASON, None, Role.STORY)]
    if not any(parts) or title.startswith("~~"):
        return
    status = next(iter(record_status.statuses_in(source)), "")
    lesson = DocumentLesson(
        line=article.start + 1,
        heading=title,
        text=" — ".join(clip(part, _FIELD_BYTES) for part in (title, *parts) if part),
        is_dead_end=_is_failure(article, status),
        status=status,
        date=_date_of(article, source),
    )
    yield lesson._replace(rest=_beyond_the_start(parts))
    for field in article.fields:
        if field.role == Role.REJECTED and record_status.stands(status):
            for line, option in _statements(field):
                if not re.search(_CHOSEN, option):
                    text = f"Rejected for “{title}”: {option}" if title else f"Rejected: {option}"
                    yield lesson._replace(line=line, text=text, is_dead_end=True)


def _listed(article: Article, source: str) -> Iterator[DocumentLesson]:
    """Yield each bullet with what is nested in it. Below the document's own title, a paragraph is only a preamble."""
    lines = source.split("\n")[bool(article.title) :]
    field = Field(None, article.start + bool(article.title), lines)
    status = next(iter(record_status.statuses_in(source)), "") if Role.ABOUT in article.roles else ""
    is_a_topic = _names_only_a_topic(article.title)
    heading = "" if is_a_topic else _bare(article.title)
    for line, text in _statements(field, with_paragraphs=len(article.headings) > 2):
        if role_of(re.split("[:：]", text)[0]) != Role.ABOUT:
            date = _date_in(text[:30]) or _date_of(article, "")
            said = f"{heading}: {_bare(text)}" if heading else _bare(text)
            yield DocumentLesson(line, heading, said, _is_failure(article, status), status, date)


def _statements(field: Field, with_paragraphs: bool = True) -> Iterator[tuple[int, str]]:
    """Yield the bullets, the rows of tables and the paragraphs of a field, each with its line from 1."""
    for block in markdown.list_items(field.lines):
        line = field.start + block.start + 1
        if block.lines[0].startswith("|"):
            rows = [" — ".join(cell.strip() for cell in row.strip("| ").split("|")) for row in block.lines]
            texts = list(enumerate(rows, line))[2:]
        else:
            texts = [(line, block.text)] if block.marker or with_paragraphs else []
        for number, text in texts:
            if (plain := _plain(text.split("\n"))) and not plain.endswith(":") and not plain.startswith("~~"):
                yield number, plain


def _is_failure(article: Article, status: str) -> bool:
    return record_status.is_rejected(status) or any(topic_of(name) == "dead_ends" for name in article.headings)


def _text_of(article: Article, role: Role | None) -> str:
    lines = [line for field in article.fields if field.role == role for line in field.lines]
    return re.sub(_LEADING_DATE, "", _plain(lines))


def _beyond_the_start(parts: list[str]) -> str:
    """Return what is cut off these fields, from the word in which each is cut."""
    long = (part for part in parts if size(part) > _FIELD_BYTES)
    return clip(" ".join(part[clip(part, _FIELD_BYTES).rfind(" ") + 1 :] for part in long), _REST_BYTES)


def _plain(lines: list[str]) -> str:
    """Return lines as one, without markers, rules, emphasis, the targets of links and a template's own words."""
    bare = (re.sub(r"^[\s>]*(?:(?:[-*+]|\d+[.)])(?: +|$))?", "", line) for line in lines)
    text = " ".join(line for line in bare if line.strip("-=*_|: ") and not re.search(_TEMPLATE_TEXT, line))
    return one_line(re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text).replace("**", ""))


def _bare(text: str) -> str:
    return re.sub(_LEADING_DATE, "", re.sub(_NUMBER, "", text.replace("**", "")))


def _date_of(article: Article, source: str) -> str | None:
    """Return the date in a heading, in a field for it or for the status, or at the start of the rule."""
    stated = re.findall(r"(?im)^\W*(?:date|status|날짜|日付|日期)\W*?[:：.|\n]\s*(.*)", source)
    rules = [" ".join(field.lines).strip()[:30] for field in article.fields if field.role == Role.RULE]
    return next(filter(None, map(_date_in, [article.title, *stated, *rules, *reversed(article.headings)])), None)


def _date_in(text: str) -> str | None:
    written = find_date(text)
    return (written.iso() or "")[:10] if written and not written.is_brief else None
