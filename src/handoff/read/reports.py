"""`log` as a report: which entries it takes, and their Markdown."""

import re
from collections.abc import Iterable, Iterator

from handoff.errors import HandoffError
from handoff.formats.entry import Entry, Section, SectionText
from handoff.formats.entry_items import changed_files, items_of
from handoff.formats.freeform.topics import topic_of
from handoff.formats.metadata import Kind, without_hidden
from handoff.sessions.history.commits import FileChange
from handoff.sessions.history.marking import step_of
from handoff.text import markdown
from handoff.text.file_names import names_file

_BY_TOPIC = {section.name.lower(): section for section in Section if section != Section.KEPT}


def sections_named(typed: str) -> list[Section]:
    names = (re.sub(r"[ -]", "_", name.strip().lower()) for name in typed.split(","))
    return list(dict.fromkeys(map(_section_named, names)))


def _section_named(name: str) -> Section:
    topic = name if name in _BY_TOPIC else topic_of(name.replace("_", " "), exact=True)
    if not topic or topic not in _BY_TOPIC:
        known = ", ".join(_BY_TOPIC).replace("_", "-")
        raise HandoffError(f"there is no section {name!r}", f"choose from {known}")
    return _BY_TOPIC[topic]


def has_changed(entry: Entry, path: str) -> bool:
    """Return whether an entry changed a file, or one in a folder. A hand-written one has to name it."""
    if not entry.metadata.accounts_for_work:
        return not entry.is_ours and (names_file(entry.source, path) or f"{path}/" in entry.source)
    listed = changed_files(items_of(entry))
    if any(path in (".", name) or name.startswith(f"{path}/") for name in listed):
        return True
    # A long list is cut, and then only the hashes know.
    work, is_cut = entry.metadata.work, " more" in entry.body(Section.CHANGES)
    return is_cut and step_of(FileChange(path, "", "")).path in {step.path for step in work.files + work.dirty}


def _section_of(entry: Entry, text: SectionText) -> Section | None:
    if entry.is_ours:
        return next((section for section in Section if section == text.name), None)
    return _BY_TOPIC.get(topic_of(text.name) or "") if text.name else Section.DONE


def by_section(entries: Iterable[Entry], sections: list[Section]) -> str:
    """Return the entries' bullets under each of these headings, oldest first, as for a stand-up."""
    bullets: dict[Section, list[str]] = {section: [] for section in sections}
    for entry in list(entries)[::-1]:
        for section, text in _bullets_of(entry):
            if text and section in bullets:
                bullets[section].append(text)
    return "\n\n".join(_listed(section, texts) for section, texts in bullets.items() if texts)


def _bullets_of(entry: Entry) -> Iterator[tuple[Section, str]]:
    if entry.kind not in (Kind.FACTS, Kind.NOTE):
        yield Section.DONE, markdown.escape_inline(entry.title)
    for text in entry.sections:
        if section := _section_of(entry, text):
            body = without_hidden(text.body).strip()
            bullets = markdown.bullets(body) if body.startswith("- ") else [body]
            yield from ((section, bullet) for bullet in bullets)


def _listed(section: Section, texts: list[str]) -> str:
    return "\n".join([f"### {section}\n", *map(markdown.bullet, dict.fromkeys(texts))])


def in_full(entry: Entry, sections: list[Section]) -> str:
    """Return an entry as Markdown for a pull request: without comments, and with only these sections, if any."""
    head, *rest = entry.sections
    if sections:
        kept = [text.text for text in rest if _section_of(entry, text) in sections]
    else:
        kept = [text.text for text in rest if text.name != Section.KEPT]
    return re.sub(r"\A(.*)\n{3,}", "\\1\n\n", without_hidden("\n".join([head.text, *kept]))).strip()
