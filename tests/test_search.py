import shutil
import subprocess
import unicodedata

import pytest

GREP = shutil.which("grep")
IS_GNU = GREP and b"GNU grep)" in subprocess.run([GREP, "--version"], capture_output=True).stdout
LOG = """# Worklog

## 2026-01-03 — Refund API
- refund(order) costs $5.00; see a|b and [x] or back\\slash
- Refunds: 12 done, 345 left
\ttabbed_word, CamelCase and café

## 2026-01-02 — 환불 처리
- 환불은 끝났다 (refund)
- aaa abab a{2} x*y
- form\x20feed


## 2026-01-01 — Start
- nothing here)
- last line without a newline, refund"""
PATTERNS = [
    *("refund", "Refund", "^- ", "refund$", "^$", "", "환불", "a|b", r"a\|b", "(ab)+", r"(ab)\1", "a{2,}", r"a\{2"),
    *("[[:digit:]]{3}", "[^[:alpha:] -]$", "[][]", r"[\]", r"\<re", r"fund\>", r"\bAPI\b", r"\w+_\w+", r"\$5\."),
    *("a+?b", "here)", "caf.$", "[[:upper:]][[:lower:]]+[[:upper:]]", r"\s$|^\s", "[^a-z]{12}", "a{,1}b", "zzz"),
    *(
        "x*y",
        "(a|b)bab|Sta?rt",
        "ax?a+",
        r"costs? \$",
        r"^(\w+\s*|[-(),])+$",
        "([a-z]+ *)*[0-9]",
        "(a|ab){2,3}$|(a*)*z",
    ),
]
FLAGS = [
    *("-i", "-F", "-w", "-v", "-c", "-l", "-q", "-m1", "-m 0", "-A1", "-B 2", "-C1", "-C0", "-iw", "-vc", "-E -n -r"),
    *("-m2 -A3", "-v -C1 -m3", "-e Start -e", "-Fi -e 환불 -e", "-C2 -A0", "-cl"),
]


@pytest.mark.skipif(not IS_GNU, reason="needs GNU grep")
@pytest.mark.parametrize(
    "cases",
    [
        [[pattern] for pattern in PATTERNS],
        *([[*flags.split(), p] for p in ("refund", "a|b", "CAFÉ")] for flags in FLAGS),
    ],
    ids=["patterns", *FLAGS],
)
def test_matches_gnu_grep(folder, cases):
    folder.write("WORKLOG.md", LOG)
    for arguments in cases:
        dialect = [] if any(flag.startswith("-F") for flag in arguments) else ["-E"]
        expected = folder.execute(GREP, "-Hn", *dialect, *arguments, "WORKLOG.md", code=None)
        actual = folder.run("search", *arguments, code=None)
        assert (actual.returncode, actual.out) == (expected.returncode, expected.out), arguments


@pytest.mark.parametrize("pattern", ["(", "[a", "a\\", "[[:nope:]]", "[z-a]", "a{3,1}"])
def test_a_bad_pattern_is_an_error(folder, pattern):
    folder.write("WORKLOG.md", LOG)
    assert "-F" in folder.run("search", pattern, code=2).err


def test_hidden_comments_neither_match_nor_print(repo):
    repo.run("end", "Title", "--learned", "Greets (`app.py:1`)")
    repo.run("search", "handoff|kind=", code=1)
    assert "<!--" not in repo.run("search", "-C9", "Title").out + repo.run("search", "-v", "zzz").out
    number, text = repo.run("search", r"Greets.*\)$").out.split(":", 2)[1:]
    assert repo.read("WORKLOG.md").split("\n")[int(number) - 1].startswith(text.strip())


def test_line_numbers_and_context_hold_across_a_large_file(folder):
    folder.write("WORKLOG.md", "".join(f"line {n} {'é' * 40}\r\n" for n in range(1, 40001)))
    lines = folder.run("search", "-C1", "^line [0-9]*[05] é+$").out.replace("--\n", "").splitlines()
    assert len(lines) == 8000 * 3 - 1
    assert all(line[11:].replace(":", "-").split("-")[0] == line.split()[1] for line in lines)


@pytest.mark.parametrize(("in_file", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_composed_and_decomposed_hangul_match(folder, in_file, typed):
    folder.write("WORKLOG.md", unicodedata.normalize(in_file, LOG))
    assert folder.run("search", "-c", unicodedata.normalize(typed, "환불")).out == "WORKLOG.md:2\n"


def test_hints(folder):
    folder.write("WORKLOG.md", LOG)
    assert "-i" in folder.run("search", "REFUND", code=1).err
    assert "a|b" in folder.run("search", r"API\|Start", code=1).err
    assert folder.run("search", "zzz", code=1).err == ""


def test_by_entry(folder):
    folder.write("WORKLOG.md", LOG)
    heading, hit = folder.run("search", "--heading", "끝났다").out.splitlines()
    assert heading.startswith("2026-01-02  환불 처리")
    assert hit == "9:- 환불은 끝났다 (refund)"
    assert folder.run("search", "--entries", "끝났다").out == folder.run("show", "2").out
    assert [(hit["line"], hit["title"]) for hit in folder.json("search", "refund", "--until", "2026-01-01")] == [
        (16, "Start")
    ]
