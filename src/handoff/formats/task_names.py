"""When two wordings are the same task.

Markdown and priority make no difference, and a task may gain or lose a tag, a link or a remark.
Two wordings that each have a word the other lacks are two tasks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from handoff.text.ids import plain_key

_LEVEL = r"(?:high(?:est)?|medium|med|normal|low(?:est)?|top|[0-4])"
# These say nothing but priority wherever they stand. "Low" alone may be what a task is about.
_PLAIN_PRIORITY = rf"(?:p[0-4]|{_LEVEL}[ -]pri(?:o|ority)?|pri(?:o|ority)?[:=/ ]*(?:{_LEVEL}|p[0-4]))"
_PRIORITY = (
    rf"(?:{_PLAIN_PRIORITY}|(?!\d){_LEVEL}|urgent|asap|critical|important|blocked|optional|wip|new|todo"
    r"|긴급|높음|보통|중간|낮음|緊急|紧急|高|中|低)"
)
_OPEN, _CLOSE, _INSIDE = r"[\[(（【]", r"[\])）】](?!\()", r"[^\[\]()（）【】\n]"
_SIGN = r"[^\w\[\]()（）【】`./-]"  # an emoji, an asterisk or a space
_BRACKETED_PRIORITY = rf"{_OPEN}{_SIGN}*+(?:{_PRIORITY}(?:{_SIGN}|[/-])*+){{0,3}}{_CLOSE}"
# A hyphen that joins two words, as in "Low-level", is no separator.
_LEADING_PRIORITY = rf"{_BRACKETED_PRIORITY}|{_PRIORITY}\** ?(?:[:：–—]|-(?!\w))|p[0-4]\b(?!-\w)"
_ORDINAL = r"\(?\d{1,2}[.):] |#\d{1,2}[.)] "
_LEAD = rf"(?i)^(?:{_ORDINAL}|{_LEADING_PRIORITY}|- |(?!#\d){_SIGN})+"
_TAG = rf"(?:{_OPEN}{_INSIDE}{{1,32}}{_CLOSE}|#\d+:){_SIGN}*"
_LINK = r"\[([^\[\]]+)\]\([^()]*\)"
_REMARK = r"\n| ?[(（\[]| [-–—]+ |[—→]| ?->|[:;,.](?=\s)|[：；，。]| (?=[^\w\s`*_\"'&/+#.~-])"
# Such a task has no number, tag or priority, and the patterns that find those are slow to compile.
_ONLY_WORDS = r"[A-Za-z]{2}[\w ,.'/`]*"
_MOST_REMARKS = 8


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


@lru_cache(maxsize=4096)
def task_key(text: str) -> str:
    """Return a key that ignores Markdown and priority, and case unless the task is about case. It is never stored."""
    text = _without_priority(text).replace("`", "")
    words = re.findall(r"\w+", text)[1:]
    is_about_case = len(set(words)) > len({word.casefold() for word in words})
    if is_about_case:
        return plain_key(text) + " ".join(words)
    return plain_key(text)


def _without_priority(text: str) -> str:
    """Return a task without its number, its leading emoji and its priority. Its other tags stay."""
    if re.fullmatch(_ONLY_WORDS, text):
        return text
    tags, rest = _split_tags(re.sub(_LEAD, "", text))
    tags = re.sub(f"(?i){_BRACKETED_PRIORITY}", "", tags)
    rest = re.sub(rf"(?i) ?{_OPEN}{_PLAIN_PRIORITY}{_CLOSE}", "", re.sub(_LEAD, "", rest))
    return (tags + rest).strip() or text


def _split_tags(text: str) -> tuple[str, str]:
    """Return the tags that open a task, such as `[api]`, and the rest."""
    found = re.match(f"(?:{_TAG})+", text)
    if not found:
        return "", text
    return found[0], text[found.end() :]


def _shorter_keys(text: str) -> list[str]:
    """Return the keys of a task without the links, tags and remarks that may have been added to it, longest first."""
    whole = _without_priority(text)
    unlinked = re.sub(_LINK, r"\1", whole)
    _, untagged = _split_tags(unlinked)
    keys = set()
    for form in {whole, unlinked, untagged}:
        remarks = list(re.finditer(_REMARK, form[:400]))[:_MOST_REMARKS]
        shorter = [form, *(form[: remark.start()] for remark in remarks)]
        keys |= {task_key(wording) for wording in shorter if wording.strip()}
    return sorted(keys - {task_key(text)}, key=lambda key: (-len(key), key))


def keys_of(text: str) -> list[str]:
    """Return a task's key, and then those of its shorter wordings."""
    return [task_key(text), *_shorter_keys(text)]


def bare_wording(text: str) -> str:
    """Return the words with which a task starts, as they are written, without its priority, tags and remarks."""
    _, untagged = _split_tags(re.sub(_LEAD, "", text))
    return re.split(_REMARK, untagged, maxsplit=1)[0].strip() or text.partition("\n")[0]


def with_age(task: str, days: int) -> str:
    """Return a task as the briefing shows an old one."""
    first, newline, rest = task.partition("\n")
    return f"{first} (open for {days:,} days){newline}{rest}"


def without_age(text: str) -> str:
    return re.sub(r" \(open for [\d,]+ days\)", "", text)


def tasks_containing(typed: str, tasks: Iterable[str]) -> list[str]:
    """Return the tasks that have this text in them. A number must be whole: PAY-10 is no part of PAY-101."""
    pattern = re.escape(plain_key(typed.replace("`", "")))
    if pattern[:1].isdigit():
        pattern = rf"(?<!\d){pattern}"
    if pattern[-1:].isdigit():
        pattern = rf"{pattern}(?!\d)"
    return [task for task in tasks if re.search(pattern, plain_key(task.replace("`", "")))]


def _differ_in_words(one: str, other: str) -> bool:
    """Return whether each has a word that the other lacks, priority aside."""
    priority = rf"(?i)\b{_PRIORITY}\b"
    first, second = (set(words_of(re.sub(priority, "", _without_priority(text)))) for text in (one, other))
    return bool(first - second) and bool(second - first)


class TaskList:
    """Finds which of some tasks a text means."""

    def __init__(self, tasks: Iterable[str]) -> None:
        self._by_key = {task_key(task): task for task in tasks}

    @cached_property
    def _by_shorter_key(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for task in self._by_key.values():
            for key in _shorter_keys(task):
                found[key].append(task)
        return found

    def same(self, text: str) -> str | None:
        """Return the task that differs from a text only in Markdown or priority."""
        return self._by_key.get(task_key(text))

    def find(self, text: str) -> str | None:
        """Return the task that a text is, perhaps with a tag or a remark added to it or left out of it."""
        if not self._by_key:
            return None
        for key in keys_of(text):
            if key in self._by_key:
                return self._by_key[key]
        longer = self._by_shorter_key.get(task_key(text), [])
        return longer[0] if len(longer) == 1 else None

    def with_other_remark(self, text: str) -> str | None:
        """Return the only task that begins as this text does, and whose remark has been made longer or shorter."""
        for key in _shorter_keys(text):
            alike = [task for task in self._by_shorter_key.get(key, []) if not _differ_in_words(task, text)]
            if alike:
                return alike[0] if len(alike) == 1 else None
        return None
