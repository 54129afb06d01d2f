"""Files as people save them."""

import unicodedata

import pytest
from scratch import posix_only

from handoff.repo.files import decode

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: b"\xff\xfe" + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be, no bom": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: b"\0\0\xfe\xff" + text.encode("utf-32-be"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same_and_is_kept(repo, form):
    save = FORMS[form]
    repo.run("end", "환불", "--state", "좋음", "--next", "반올림", "--next", "문서", "--learned", "인사 `app.py:1`")
    repo.write(".handoff.toml", "# 설정\nexpiry_days = 30\n")
    commands = ("log", "status", "facts", "search 반올림", "recall 반올림")
    expected = [repo.json(*command.split()) for command in commands]
    log = repo.read("WORKLOG.md")
    for name in ("WORKLOG.md", "HANDOFF.md", ".handoff.toml"):
        repo.write(name, save(repo.read(name)))
    assert [repo.json(*command.split()) for command in commands] == expected

    repo.run("end", "--close", "반올림", stdin=save("# 둘째\n## 다음 할 일\n- 배포\n"))
    repo.run("remember", "새 사실")
    assert (repo.titles(), repo.tasks()) == (["Facts", "둘째", "환불"], ["문서", "배포"])
    top = log.index("\n## ") + 1
    written = repo.bytes("WORKLOG.md")
    assert written.startswith(save(log[:top]))
    assert written.endswith(save(log[top:]).removeprefix(save("")))
    if form not in ("decomposed", "no final newline"):
        assert save("- [ ] 배포\n").removeprefix(save("")) in repo.bytes("HANDOFF.md")
    assert form != "crlf" or b"\n" not in (written + repo.bytes("HANDOFF.md")).replace(b"\r\n", b"")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("first_line", ["환불 기록", "가계부", "上周", "Журнал"])
def test_utf_16_without_a_bom_may_start_with_any_character(bare, encoding, first_line):
    entry = "## 2025-01-01 Old\n- done\n"
    bare.write("WORKLOG.md", f"{first_line}\n\n{entry}".encode(encoding))
    bare.run("end", "New")
    assert bare.titles() == ["New", "Old"]
    written = bare.bytes("WORKLOG.md").decode(encoding)
    assert written.startswith(f"{first_line}\n\n## ")
    assert written.endswith(f"\n\n{entry}")


@pytest.mark.parametrize("appended", [b"\0" * 64, "- from PowerShell\r\n".encode("utf-16-le") * 9])
def test_zero_bytes_at_its_end_leave_a_log_utf_8(bare, appended):
    bare.write("WORKLOG.md", b"## 2025-01-01 Old\n- done.\n" + appended)
    assert bare.titles() == ["Old"]


@pytest.mark.parametrize("pasted", ["It gave a\0\nand more", "It gave ab\n\0and more", "환불 기록\0\n끝"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_stray_zero_beside_a_line_end_leaves_a_text_utf_8(start, pasted):
    for before in ("", " "):  # so that it stands at an even offset and at an odd one
        for after in ("", " "):
            text = before + pasted + after
            assert decode((start + text).encode(), "stdin").text == text


@pytest.mark.parametrize(("encoding", "word"), [("cp949", "환불"), ("shift_jis", "返金"), ("latin-1", "café")])
def test_a_legacy_encoding_needs_the_setting(bare, encoding, word):
    original = f"## 2025-01-01 {word}\n".encode(encoding)
    bare.write("WORKLOG.md", original)
    error = bare.run("log", code=2).err
    assert all(text in error for text in ("WORKLOG.md is not UTF-8", "encoding =", ".handoff.toml"))
    bare.write(".handoff.toml", f'encoding = "{encoding}"\n')
    bare.run("end", stdin=f"# New {word}\n".encode(encoding))
    bare.run("end", "Emoji 🎉")
    assert bare.titles() == ["Emoji 🎉", f"New {word}", word]
    assert bare.bytes("WORKLOG.md").endswith(original)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('branch: "main"', 'branch: "main\n: [: stray'),
        ("---\n\n# Handoff", "# Handoff"),
        ('branch: "main"', 'branch: "main"\nbranch: no'),
        ("format: 1", "format: 1\n\tcontent: {"),
        ("format: 1", "format: one"),
        ("---\nformat", "format"),
    ],
)
def test_broken_front_matter_loses_nothing(repo, old, new):
    repo.run("end", "One", "--state", "fine", "--next", "task")
    repo.edit("HANDOFF.md", old, new)
    assert (repo.tasks(), repo.json("status")["state"]) == (["task"], "fine")
    repo.run("end", "Two")
    assert repo.tasks() == ["task"]
    repo.run("check")


@pytest.mark.parametrize(
    ("name", "old", "new"), [("HANDOFF.md", "format: 1", "format: 2"), ("WORKLOG.md", "kind=end", "kind=end format=2")]
)
def test_a_newer_format_is_read_but_not_written(repo, name, old, new):
    repo.run("end", "One", "--next", "task")
    repo.edit(name, old, new)
    assert repo.tasks() == ["task"]
    for command in ("end x", "note x", "remember x"):
        assert "upgrade" in repo.run(*command.split(), code=2).err


@pytest.mark.parametrize(
    "setting", ["handoff_bytes = 'big'", "expiry_days = 0", "encoding = 'hex'", "worklog = 3", "= ="]
)
def test_a_bad_setting_is_named(repo, setting):
    repo.write(".handoff.toml", setting)
    assert ".handoff.toml" in repo.run("status", code=2).err


@posix_only
def test_a_locale_that_is_not_utf8(repo):
    repo.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    repo.write("환불.py", "A = 1\n")
    repo.run("end", "환불 ✓", "--learned", "하나 `환불.py:1`")
    assert "`환불.py`" in repo.run("show", "1").out
    assert (repo.titles(), repo.json("facts")[0]["status"]) == (["환불 ✓"], "intact")


def test_one_line_in_another_encoding_is_named(bare):
    bare.write("WORKLOG.md", "## 2025-01-01 환불 처리\n".encode() + "- café\n".encode("latin-1"))
    assert "UTF-8 except at line 2" in bare.run("log", code=2).err


def test_a_comment_in_the_front_matter(repo):
    repo.run("end", "One", "--learned", "First fact")
    repo.edit("HANDOFF.md", "format: 1\n", "format: 1\n# my comment\n")
    repo.run("remember", "Second fact")
    repo.run("check")
    assert "# my comment" in repo.read("HANDOFF.md")
