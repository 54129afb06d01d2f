"""Finds the entries of a hand-written log that starts each with a heading."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator

from handoff.formats.freeform.headings import Heading, Skeleton, Start, read_line
from handoff.formats.freeform.titles import counter_of, leads_with_date, title_of
from handoff.text.dates import WrittenDate, day_of

_SNAPSHOT = r"(?i)\b(?:as of|updated|since|until|due|deadline|by|to)\W{0,3}$|(?:更新|截至|업데이트|갱신)\W{0,3}$"
_SNAPSHOT_AFTER = r"\W{0,2}(?:기준|時点|現在)"
_DATE_LABEL = r"[\W_]{0,8}((?:[^\W\d_]+[ /]?){0,3})[\s*_:：|`(\[]{0,8}"
_NOT_A_START = r"(?i)last|generated|due|deadline|next|target|最終|最后|최종|마지막|마감"
_TIME_OF_DAY = r"\W{0,3}[012]?\d:[0-5]\d\b"
_CODED = rf"\W{{0,3}}([A-Z]{{1,4}}-?|(?i:phase|stage|milestone) )\d{{1,3}}\b|{_TIME_OF_DAY}"
_TEMPLATE = r"(?i)yyyy|\b(?:template|example|format)\W*$|템플릿|テンプレート|模板"
DATE_WORD = r"(?i)\W*(?:date|날짜|일자|日付|日時|日期)\W*"
DATE_REACH = 600  # how many bytes below a heading its date is sought

Chosen = dict[int, WrittenDate | None]  # the headings that start entries, by index, with each entry's date
Series = dict[tuple[int, str], set[int]]  # headings that are alike, by their level and what they share


def heading_starts(data: bytes, skeleton: Skeleton, chosen: Chosen) -> list[Start]:
    """Return entries for the chosen headings, each running to the next heading that is not part of it."""
    headings = skeleton.headings
    repeats = Counter(heading.text for heading in headings)
    starts = []
    for index in sorted(chosen):
        heading = headings[index]
        limit = len(data)
        for later in range(index + 1, len(headings)):
            other = headings[later]
            # A heading that recurs, like "Next", belongs to the entry whatever its level.
            is_part = other.level > heading.level or repeats[other.text] > 1 or re.fullmatch(DATE_WORD, other.text)
            if later in chosen or not is_part:
                limit = other.start
                break
        title = title_of(heading.text, heading.written)
        starts.append(Start(heading.start, limit, title, written=chosen[index], counter=counter_of(heading.text)))
    return starts


def dated_headings(data: bytes, skeleton: Skeleton) -> Chosen:
    """Return headings that are dated in their own line or in the lines just below, and their like."""
    headings = skeleton.headings
    dated: Chosen = {index: heading.written for index, heading in enumerate(headings) if _is_dated(heading)}
    if all(written and written.doubtful for written in dated.values()):
        dated = {}
    chosen = _outermost(headings, dated)
    chosen |= _dated_in_body(data, headings, chosen)
    if chosen.keys() - dated.keys():
        chosen = _outermost(headings, chosen)
    return _with_siblings(headings, _titles_instead(headings, chosen))


def opens_with_date(heading: Heading) -> bool:
    return heading.written is not None and leads_with_date(heading.text, heading.written)


def body_of(data: bytes, headings: list[Heading], index: int) -> bytes:
    """Return the text between a heading and the next one."""
    end = headings[index + 1].start if index + 1 < len(headings) else len(data)
    return data[headings[index].end : end]


def _is_dated(heading: Heading) -> bool:
    """Return whether a heading's date says when an entry was written, unlike that of "Status as of 3 May"."""
    written = heading.written
    if written is None:
        return False
    before = heading.text[: written.start]
    after = heading.text[written.end :]
    if re.search(_SNAPSHOT, before) or re.match(_SNAPSHOT_AFTER, after):
        return False
    is_set_apart = before.endswith(("(", "（")) or not after.strip(" )）]*")
    return not written.is_brief or is_set_apart or opens_with_date(heading)


def _titles_instead(headings: list[Heading], chosen: Chosen) -> Chosen:
    """Choose the titles instead, where each has one section with a date in passing."""
    sections = _one_under_each_title(headings, chosen)
    if not sections or any(opens_with_date(headings[index]) for index in chosen):
        return chosen
    if len(sections) == 1:
        [(title, section)] = sections.items()
        if headings[section].written:
            return chosen
        if section > title + 1:
            # A lone date far down a document does not make it a session.
            return {}
    return {title: chosen[section] for title, section in sections.items()}


def _one_under_each_title(headings: list[Heading], chosen: Chosen) -> dict[int, int]:
    """Return the chosen heading under each first-level one, or nothing unless each has exactly one."""
    titles = [index for index, heading in enumerate(headings) if heading.level == 1]
    sections = sorted(chosen)
    titles_so_far = [bisect_right(titles, section) for section in sections]
    if titles_so_far != list(range(1, len(titles) + 1)):
        return {}
    return dict(zip(titles, sections, strict=True))


def _outermost(headings: list[Heading], dated: Chosen) -> Chosen:
    """Drop dated sub-headings of an entry, and a dated title that only holds the entries."""
    children = _children(headings, dated)
    is_nesting_common = sum(map(len, children.values())) * 3 > len(children)
    chosen: Chosen = {}
    for parent, inner in children.items():
        may_be_title = len(children) == 1 or parent == 0
        if inner and may_be_title and not opens_with_date(headings[parent]):
            chosen |= _outermost(headings, {index: dated[index] for index in inner})
            continue
        chosen[parent] = dated[parent]
        # A sub-heading that opens with another day may be an entry whose level slipped.
        other_days = [index for index in inner if day_of(dated[index]) != day_of(dated[parent])]
        slipped = [index for index in other_days if opens_with_date(headings[index])]
        if len(slipped) > 1 or is_nesting_common or headings[parent].level == 1:
            chosen |= {index: dated[index] for index in slipped}
    return chosen


def _children(headings: list[Heading], dated: Chosen) -> dict[int, list[int]]:
    """Return each dated heading that is under no other, with the dated ones under it."""
    children: dict[int, list[int]] = {}
    parent = None
    for index, heading in enumerate(headings):
        if parent is not None and heading.level <= headings[parent].level:
            parent = None
        if index not in dated:
            continue
        if parent is None:
            parent = index
            children[parent] = []
        else:
            children[parent].append(index)
    return children


def _usual_level(headings: list[Heading], chosen: Chosen) -> int:
    [(level, _)] = Counter(headings[index].level for index in chosen).most_common(1)
    return level


def _dated_in_body(data: bytes, headings: list[Heading], chosen: Chosen) -> Chosen:
    """Return undated headings with a line such as `Date: 2025-03-06` below them, at the level that has most."""
    by_level: dict[int, Chosen] = defaultdict(dict)
    for index in _outside_entries(headings, chosen):
        if written := body_date(body_of(data, headings, index)[:DATE_REACH]):
            # Under a heading that only says "Date", the date is the parent's.
            is_label = index > 0 and re.fullmatch(DATE_WORD, headings[index].text)
            owner = index - 1 if is_label else index
            by_level[headings[owner].level][owner] = written
    levels = list(by_level)
    if chosen:
        usual = _usual_level(headings, chosen)
        levels = [level for level in levels if level == usual or len(by_level[level]) > len(chosen)]
    if not levels:
        return {}
    most = max(len(by_level[level]) for level in levels)
    tied = [level for level in levels if len(by_level[level]) == most]
    # Of two series the inner one holds the entries. Of two lone headings, the outer one is the entry.
    return by_level[max(tied) if most > 1 else min(tied)]


def _outside_entries(headings: list[Heading], chosen: Chosen) -> Iterator[int]:
    """Yield the headings that are neither chosen nor under one that is."""
    entry_level = None
    for index, heading in enumerate(headings):
        if index in chosen:
            entry_level = heading.level
        elif entry_level is None or heading.level <= entry_level:
            entry_level = None
            yield index


def body_date(body: bytes) -> WrittenDate | None:
    """Return the date that one of an entry's first lines gives it."""
    lines = [line for line in body.split(b"\n") if line.strip()]
    for line in lines[:6]:
        if b"20" not in line and b"19" not in line:
            continue
        text, written = read_line(line)
        if written and not written.is_brief and _dates_its_entry(text, written):
            return written
    return None


def _dates_its_entry(line: str, written: WrittenDate) -> bool:
    before = line[: written.start]
    label = re.fullmatch(_DATE_LABEL, before[:60])
    if label is None or re.search(_NOT_A_START, label[1]):
        return False
    if label[1]:
        return re.search("[:：|]", before) is not None
    # With no label, only a date on its own counts: `- 2025-03-06: did this` is an entry of another shape.
    return len(line[written.end :].strip(" *_)")) < 12 and not re.search(r"^[-*+] |[|\t]", line)


def _with_siblings(headings: list[Heading], chosen: Chosen) -> Chosen:
    """Add undated headings that are plainly of the same series as the dated ones."""
    if not chosen:
        return chosen
    level = _usual_level(headings, chosen)
    are_counted = sum(counter_of(headings[index].text) is not None for index in chosen) * 2 > len(chosen)
    alike = _alike_in_between(headings, chosen)
    siblings: Chosen = {}
    for index, heading in enumerate(headings):
        if index in chosen or heading.level != level or re.search(_TEMPLATE, heading.text):
            continue
        is_counted_too = are_counted and counter_of(heading.text) is not None
        if is_counted_too or re.match(_TIME_OF_DAY, heading.text) or index in alike:
            siblings[index] = None
    return chosen | siblings


def _alike_in_between(headings: list[Heading], chosen: Chosen) -> set[int]:
    """Return the headings between the first entry and the last that are built like most entries."""
    between = range(min(chosen) + 1, max(chosen))
    are_dated_below = sum(headings[index].written is None for index in chosen) * 2 > len(chosen)
    if are_dated_below:
        # A heading that most entries have, like "Rationale", is a part of them.
        repeats = Counter(heading.text for index, heading in enumerate(headings) if index not in chosen)
        return {index for index in between if repeats[headings[index].text] <= max(1, len(chosen) / 2)}
    first_parts = Counter(_first_part(headings, index) for index in chosen)
    usual = {part for part, times in first_parts.items() if part and times * 2 >= len(chosen)}
    return {index for index in between if _first_part(headings, index) in usual}


def _first_part(headings: list[Heading], index: int) -> str:
    """Return the first sub-heading under a heading."""
    below = headings[index + 1 : index + 2]
    return below[0].text if below and below[0].level > headings[index].level else ""


def undated_headings(data: bytes, skeleton: Skeleton) -> Chosen:
    """Return a series of numbered sessions, or of sections that all have the same parts."""
    headings = skeleton.headings
    series = _counted_series(headings) or _coded_series(headings) or _series_by_opening(data, headings)
    longest = max(series.values(), key=len, default=set())
    return {index: None for index in longest if not re.search(_TEMPLATE, headings[index].text)}


def _counted_series(headings: list[Heading]) -> Series:
    """Group headings such as `Session 3`."""
    series: Series = defaultdict(set)
    for index, heading in enumerate(headings):
        if counter_of(heading.text) is not None:
            series[heading.level, ""].add(index)
    return series


def _coded_series(headings: list[Heading]) -> Series:
    """Group headings that open with a code, such as `P1`, or with a time of day."""
    series: Series = defaultdict(set)
    for index, heading in enumerate(headings):
        if code := re.match(_CODED, heading.text):
            series[heading.level, code[1] or "time"].add(index)
    return _prevailing(series, headings)


def _series_by_opening(data: bytes, headings: list[Heading]) -> Series:
    """Group headings by the label or the sub-heading that their sections open with."""
    series: Series = defaultdict(set)
    for index, heading in enumerate(headings):
        body = body_of(data, headings, index)[:300].lstrip()
        if label := re.match(rb"(?:[-*] )?\**([^\n:*]{2,24})\**:", body):
            series[heading.level, label[1].decode(errors="ignore")].add(index)
        elif part := _first_part(headings, index):
            series[heading.level, part].add(index)
    return _prevailing(series, headings)


def _prevailing(series: Series, headings: list[Heading]) -> Series:
    """Return those that take in most headings of their level. A page about something else has a few that look alike."""
    siblings = Counter(heading.level for heading in headings)
    return {
        (level, shared): found for (level, shared), found in series.items() if len(found) > max(1, siblings[level] / 2)
    }
