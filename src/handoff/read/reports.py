"""`log` as a report: which entries it takes, and their Markdown."""

import re
from collections.abc import Iterable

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
    names = [re.sub(r"[ -]", "_", name.strip().lower()) for name in typed.split(",")]
    found = [_BY_TOPIC.get(name) or _BY_TOPIC.get(topic_of(name.replace("_", " "), exact=True) or "") for name in names]
    if None in found:
        known = ", ".join(name.replace("_", "-") for name in _BY_TOPIC)
        raise HandoffError(f"there is no section {names[found.index(None)]!r}", f"choose from {known}")
    return list(dict.fromkeys(filter(None, found)))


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
        if Section.DONE in bullets and entry.title and entry.kind not in (Kind.FACTS, Kind.NOTE):
            bullets[Section.DONE].append(markdown.escape_inline(entry.title))
        for text in entry.sections[entry.is_ours :]:
            if (section := _section_of(entry, text)) in bullets and section:
                body = without_hidden(text.body).strip()
                bullets[section] += markdown.bullets(body) if body.startswith("- ") else [body]
    lists = ((section, dict.fromkeys(filter(None, texts))) for section, texts in bullets.items())
    return "\n\n".join("\n".join([f"### {name}\n", *map(markdown.bullet, texts)]) for name, texts in lists if texts)


def in_full(entry: Entry, sections: list[Section]) -> str:
    """Return an entry as Markdown for a pull request: without comments, and with only these sections, if any."""
    head, *rest = entry.sections
    kept = [
        text.text for text in rest if (_section_of(entry, text) in sections if sections else text.name != Section.KEPT)
    ]
    return re.sub(r"\A(.*)\n{3,}", "\\1\n\n", without_hidden("\n".join([head.text, *kept]))).strip()
