"""How often redaction errs, on a file of labelled lines.

    python benchmarks/redaction.py LINES.tsv [--show]

The columns are `text` and `secret`, which is the credential in the text, or empty for a harmless line.
"""

import sys
from pathlib import Path

from handoff.text.secrets import redact


def errors(path):
    """The harmless lines that are altered and the credentials that are missed, each with how many there were."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]
    harmless, secret = [text for text, held in rows if not held], [row for row in rows if row[1]]
    altered = [redact(text) for text in harmless if redact(text) != text]
    # A credential counts as missed if eight characters of it in a row are left, or all of a shorter one.
    missed = [
        redact(text)
        for text, held in secret
        if any(
            held[at : at + 8] in redact(text) and text.count(held[at : at + 8]) == 1
            for at in range(max(len(held) - 7, 1))
        )
    ]
    return (altered, len(harmless)), (missed, len(secret))


if __name__ == "__main__":
    for name, (lines, total) in zip(("harmless altered", "credentials missed"), errors(Path(sys.argv[1])), strict=True):
        print(f"{name}: {len(lines)} of {total}", *(lines if "--show" in sys.argv else []), sep="\n  ")
