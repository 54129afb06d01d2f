"""Feeds the parsers mutated files for a while: `python scripts/fuzz.py [SECONDS] [SEED]`.

It stops at the first input that raises, breaks a rule or is slow, and prints it.
"""

import random
import sys
import time
from datetime import UTC, date, datetime
from pathlib import Path

from handoff.documents import entry, fact_lines, handoff_file, markdown
from handoff.documents.conflicts import Merged, Sides
from handoff.documents.handoff_reader import parse_handoff
from handoff.documents.merge_handoff import merge_handoffs
from handoff.documents.merge_log import merge_logs
from handoff.documents.periods import split_period
from handoff.documents.secrets import redact
from handoff.documents.splice import prepend
from handoff.documents.summary_reader import parse_summary
from handoff.documents.text import clean
from handoff.documents.words import terms
from handoff.documents.worklog import Worklog

HEAD = entry.render_head(datetime(2026, 1, 2, tzinfo=UTC), "New", entry.Byline("a"), {"id": "fuzzfuzz", "kind": "end"})
ENTRY = entry.compose(HEAD, {entry.DONE: ["- x"], entry.LEARNED: ["- y (`a:1`) <!-- handoff fact=abc at=1.a -->"]})
HANDOFF = handoff_file.blank()._replace(meta={"entry": "a"}, last="**x**", state="s", tasks=["a", "b\nc"], keep=["k"])
SEEDS = [path.read_text(encoding="utf-8") for path in (Path(__file__).parent.parent / "tests/fixtures").rglob("*.md")]
SEEDS += [
    ENTRY.replace("fuzzfuzz", "seedseed"),
    handoff_file.render(HANDOFF),
    "# T\n**Next:** a\n## 한 일\n- [x] b",
] * 8
PIECES = [
    *("\n", "\n\n", "\r\n", " ", "\t", "#", "## ", "### ", "```", "~~~", "<!--", "-->", "---\n", "- ", "> ", "|", "**"),
    *(
        ":",
        "\\",
        "`",
        "(",
        "[",
        "1.",
        "2026-02-30",
        "00",
        "99",
        "24:61",
        "+99:99",
        "29 Feb",
        "3월",
        "²",
        "٣",
        "İ",
        "\u2028",
    ),
    *(
        "<<<<<<< a\n",
        "=======\n",
        ">>>>>>> b\n",
        "token=",
        "format: 1\n",
        "<!-- handoff:entries -->\n",
        "&a",
        "*a",
        "{",
    ),
]


def mutated(chooser, text):
    for _ in range(chooser.randint(1, 8)):
        at, other = chooser.randint(0, len(text)), chooser.choice(SEEDS)
        start = chooser.randint(0, len(other))
        piece = chooser.choice([chooser.choice(PIECES), chooser.choice(PIECES) * 300, other[start : start + 200], ""])
        text = text[:at] + piece + text[at + chooser.choice([0, 0, 1, 20]) :]
    return text


def side_by_side(sides):
    return Merged(sides.ours + sides.theirs, False)


def exercise(text, other, base):
    log = Worklog(text.encode())
    for record in map(log.read, log.newest_first):
        fact_lines.parse_lines(record.source)
        assert record.text is not None and record.label is not None
    longer = Worklog(prepend(log.data, log.top, [ENTRY]))
    assert [longer.source(found) for found in longer.entries if found.id == "fuzzfuzz"] == [ENTRY.strip()]
    assert markdown.unescape(markdown.escape(clean(text))) == clean(text)
    parse_summary(text).mapped(redact).titled()
    handoff_file.render(parse_handoff(text))
    terms(split_period(text[:200], date(2024, 2, 29))[1])
    sides = Sides(*(side.replace("\r", "").encode() for side in (base, text, other)))
    merge_handoffs(sides, side_by_side, 6000)
    merged = merge_logs(sides, side_by_side).data
    new_words = (set(sides.ours.split()) | set(sides.theirs.split())) - set(sides.base.split())
    assert all(word in merged for word in new_words), "a merge lost a word"


def main(seconds=180, seed=0):
    chooser, deadline, runs = random.Random(seed), time.monotonic() + seconds, 0
    while (began := time.monotonic()) < deadline:
        base = chooser.choice(SEEDS)
        texts = mutated(chooser, base), mutated(chooser, base), base
        try:
            exercise(*texts)
            assert time.monotonic() - began < 2, "slow"
        except BaseException:
            print(f"after {runs:,} inputs:\n{texts!r}")
            raise
        runs += 1
    print(f"{runs:,} inputs, no fault")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
