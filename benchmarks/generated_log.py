"""A made-up log of any length, in the format that `end` writes or as people write one by hand."""

import random
from datetime import datetime, timedelta
from itertools import accumulate, product

from handoff.documents import entry, fact_lines
from handoff.documents.text import make_id
from handoff.workspace.templates import template

_REAL = "refund cache retry index token queue schema worker timeout deploy parser session 환불 배포 오류 테스트"
_SYLLABLES = ("ba", "ce", "di", "fo", "gu", "ka", "le", "mi", "no", "pu", "ra", "se", "ti", "vo", "zu", "lan", "mor")
# Word frequencies fall off as they do in prose, so some query words are in most entries.
WORDS = _REAL.split() + ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_WEIGHTS = list(accumulate(1 / (rank + 8) for rank in range(len(WORDS))))


def generate(lines, by_hand=False):
    chooser = random.Random(0)

    def sentence(length):
        return " ".join(chooser.choices(WORDS, cum_weights=_WEIGHTS, k=length)).capitalize()

    def bullets(count):
        return [f"- {sentence(chooser.randint(6, 14))}." for _ in range(count)]

    parts, total = [template("WORKLOG.md") if not by_hand else "# Worklog\n"], 0
    moment = datetime.now().astimezone() - timedelta(hours=3)
    while total < lines:
        sections = {entry.DONE: bullets(5), entry.DECISIONS: bullets(2), entry.STATE: [sentence(15)]}
        sections |= {entry.NEXT: bullets(2), entry.CHANGES: [f"- Files: `src/{chooser.choice(WORDS)}.py`"]}
        seed = str(total).encode()
        if by_hand:
            head = f"## {moment:%Y-%m-%d} — {sentence(5)}"
        else:
            marks = {"id": make_id(seed), "kind": "end", "by": "abcde", "head": chooser.randbytes(6).hex()}
            head = entry.render_head(moment, sentence(5), entry.Byline("claude", "You", "main", "4be1c09"), marks)
            if chooser.random() < 0.25:
                fact = fact_lines.FactLine(fact_lines.STATED, make_id(seed + b"fact"), sentence(10))
                sections[entry.LEARNED] = [fact_lines.render_line(fact)]
        parts.append(entry.compose(head, sections))
        total += parts[-1].count("\n") + 1
        moment -= timedelta(hours=4)
    return "\n".join(parts)
