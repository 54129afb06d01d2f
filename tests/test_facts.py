import hashlib

import pytest

import handoff

MONEY = '''"""Money."""

RATE = 100


def to_cents(amount, currency="usd"):
    scaled = amount * RATE
    return int(round(scaled, 0))


def first(order):
    if order.is_empty:
        return None
    return order.lines[0]


def last(order):
    if order.is_closed:
        return None
    return order.lines[-1]
'''
FUNCTION = MONEY[MONEY.index("def to_cents") : MONEY.index("\n\ndef first")]
FIRST = MONEY[MONEY.index("def first") : MONEY.index("def last")]
LAST = MONEY[MONEY.index("def last") :]


@pytest.fixture
def cited(repo):
    repo.commit("money", {"src/money.py": MONEY})
    repo.fact = repo.run("remember", "Money is integer cents", "--cite", "src/money.py:6-8").out.strip()
    repo.commit("fact")
    return repo


def checked(repo, *arguments, **options):
    fact = repo.json("facts", "--all", *arguments, **options)[0]
    return fact["status"], *(f"{c['path']}:{c['start']}-{c['end']}" for c in fact["citations"])


def texts(repo, *arguments, **options):
    return [fact["text"] for fact in repo.json("facts", *arguments, **options)]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/money.py": MONEY + "\n\ndef other():\n    pass\n"}, ("intact", "src/money.py:6-8")),
        ({"src/money.py": "import os\nimport re\n" + MONEY}, ("intact", "src/money.py:8-10")),
        ({"src/money.py": MONEY.replace("\n", "\r\n")}, ("intact", "src/money.py:6-8")),
        ({"src/money.py": None, "lib/cash.py": MONEY}, ("intact", "lib/cash.py:6-8")),
        ({"src/money.py": MONEY.replace(FUNCTION, ""), "b.py": "A = 1\n" + FUNCTION}, ("intact", "b.py:2-4")),
        ({"src/money.py": MONEY.replace("scaled, 0", "scaled, 2")}, ("changed", "src/money.py:6-8")),
        ({"src/money.py": None, "cash.py": MONEY.replace("scaled, 0", "scaled, 2")}, ("changed", "cash.py:6-8")),
        ({"src/money.py": MONEY.replace(FUNCTION, "")}, ("gone", "src/money.py:6-8")),
        ({"src/money.py": None}, ("gone", "src/money.py:6-8")),
    ],
)
def test_edits(cited, files, expected, committed):
    for name, text in files.items():
        (cited.path / name).unlink() if text is None else cited.write(name, text)
    if committed:
        cited.commit()
        assert checked(cited.clone("shallow", "--depth", "1")) == expected
    assert checked(cited) == expected


def test_a_change_is_shown_as_it_is_and_as_it_was(cited):
    cited.edit("src/money.py", "scaled, 0", "scaled, 2")
    assert "not committed" in cited.run("facts").out
    commit = cited.commit("Keep fractions")
    shown = cited.run("facts").out
    for text in ("-     return int(round(scaled, 0))", "+     return int(round(scaled, 2))", f"{commit[:7]} Keep"):
        assert text in shown
    assert "formatting" not in shown
    briefing = cited.run("start").out
    assert "1 fact may no longer hold" in briefing
    assert "scaled, 2" in briefing
    assert "Keep in mind" not in briefing

    cited.run("confirm", cited.fact)
    assert checked(cited) == ("intact", "src/money.py:6-8")
    assert "cited code unchanged" in cited.run("facts").out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"usd"', "'usd'"),
        ("amount * RATE", "amount*RATE"),
        ('(amount, currency="usd")', '(\n    amount,\n    currency="usd",\n)'),
    ],
)
def test_reformatting_is_a_change_that_says_so(cited, old, new):
    cited.edit("src/money.py", old, new)
    assert checked(cited) == ("changed", f"src/money.py:6-{8 + new.count(chr(10))}")
    assert "only formatting" in cited.run("facts").out


def test_one_line_whose_value_changes_or_goes(repo):
    repo.write("conf.py", "A = 1\nTIMEOUT = 30\nwait(TIMEOUT)\n")
    repo.write("other.py", "TIMEOUT = 30\n")
    repo.run("remember", "Thirty seconds", "--cite", "conf.py:2")
    repo.edit("conf.py", "30", "60")
    assert checked(repo) == ("changed", "conf.py:2-2")
    repo.edit("conf.py", "TIMEOUT = 60\n", "")
    assert checked(repo)[0] == "gone"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n" * 6 + MONEY, ("intact", "src/money.py:25-25")),
        (MONEY.replace(FIRST + LAST, LAST + "\n\n" + FIRST), ("intact", "src/money.py:13-13")),
        (MONEY.replace(FIRST, ""), ("intact", "src/money.py:13-13")),
        (MONEY.replace("closed:\n        return None", "closed:\n        return 0"), ("changed", "src/money.py:19-19")),
        (MONEY.replace(LAST, ""), ("gone", "src/money.py:19-19")),
    ],
)
def test_a_line_that_occurs_twice_is_never_matched_to_its_twin(repo, text, expected):
    repo.write("src/money.py", MONEY)
    repo.run("remember", "Closed orders give None", "--cite", "src/money.py:19")
    repo.write("src/money.py", text)
    assert checked(repo) == expected


@pytest.mark.parametrize(
    "place", ["app.py:2", "app.py:0", "nope.py:1", "built/x.py:1", "../outside.py", ".git/HEAD", "built"]
)
def test_a_bad_citation_is_refused_but_kept_as_text_in_a_summary(repo, place):
    repo.commit("ignore", {".gitignore": "built/\n", "built/x.py": "1\n", "../outside.py": "1\n"})
    assert "cannot cite" in repo.run("remember", "x", "--cite", place, code=2).err
    if ":" in place:
        assert "without that citation" in repo.run("end", "T", "--learned", f"See `{place}`").err
        assert (texts(repo), checked(repo)) == ([f"See `{place}`"], ("uncited",))


def test_both_sides_of_day_28(repo):
    day = {
        0: "2026-01-01T10:00:00Z",
        27: "2026-01-29T09:59:00Z",
        28: "2026-01-29T10:01:00Z",
        99: "2026-04-10T00:00:00Z",
    }
    plain = repo.run("remember", "plain", at=day[0]).out.strip()
    repo.run("remember", "pinned", "--pin", at=day[0])
    repo.run("remember", "cited", "--cite", "app.py", at=day[0])

    def statuses(at):
        return {fact["text"]: fact["status"] for fact in repo.json("facts", "--all", at=at)}

    assert statuses(day[27]) == {"plain": "uncited", "pinned": "uncited", "cited": "intact"}
    assert statuses(day[28]) == {"plain": "expired", "pinned": "uncited", "cited": "intact"}
    assert [fact["text"] for fact in repo.json("start", at=day[28])["facts"]] == texts(repo, at=day[28])
    assert texts(repo, at=day[28]) == ["pinned", "cited"]
    repo.run("confirm", plain, at=day[99])
    assert statuses(day[99])["plain"] == "uncited"


def test_a_failing_fact_expires_28_days_after_it_began_to_fail(folder):
    def commit(day, text):
        folder.commit(day, {"a.py": text}, env={"GIT_COMMITTER_DATE": f"{day}T10:00:00Z"})

    folder.git("init", "-q")
    folder.run("init")
    commit("2026-01-01", "LIMIT = 1\n")
    folder.run("remember", "One", "--cite", "a.py:1", at="2026-01-01T10:00:00Z")
    folder.write("a.py", "LIMIT = 2\n")
    assert checked(folder, at="2026-06-01T00:00:00Z")[0] == "changed"
    commit("2026-06-01", "LIMIT = 2\n")
    assert checked(folder, at="2026-06-29T09:00:00Z")[0] == "changed"
    assert checked(folder, at="2026-06-29T11:00:00Z")[0] == "expired"
    commit("2026-07-01", "LIMIT = 1\n")
    assert checked(folder, at="2026-09-01T00:00:00Z")[0] == "intact"


def test_rank(repo):
    repo.session("Old", "--learned", "bullet, cited `app.py:1`", "--learned", "bullet, restated")
    repo.run("remember", "pinned", "--pin")
    repo.run("remember", "explicit, older")
    repo.run("remember", "explicit, newer")
    repo.run("end", "New", "--learned", "Bullet,  restated!", "--learned", "bullet, newest")
    ranked = ["pinned", "explicit, newer", "explicit, older", "bullet, restated", "bullet, newest"]
    assert texts(repo) == [*ranked, "bullet, cited"]
    repo.write("app.py", repo.read("app.py") + "more()\n")
    assert texts(repo)[1].startswith("bullet, cited")


def test_saying_it_again_makes_no_copy_and_a_near_copy_gets_a_remark(cited):
    assert cited.run("remember", "money is  INTEGER cents.").out.strip() == cited.fact
    assert checked(cited)[0] == "intact"
    assert cited.fact in cited.run("remember", "Money is in integer cents").err
    assert cited.run("remember", "Deploys happen on Fridays").err == ""
    assert len(texts(cited)) == 3


def test_replacing_and_forgetting(cited):
    flags = ["--kind", "convention", "--reason", "floats drift", "--agent", "codex", "--replaces", cited.fact]
    new = cited.json("remember", "Money is Decimal", *flags)
    assert (new["kind"], new["reason"], new["author"], new["agent"]) == (
        "convention",
        "floats drift",
        "Tester",
        "codex",
    )
    assert cited.read("HANDOFF.md").endswith("## Keep in mind\n\n- Money is Decimal\n")
    cited.run("forget", new["id"])
    cited.run("forget", new["id"])
    assert [fact["status"] for fact in cited.json("facts", "--all")] == ["retired"] * 2
    assert "Money" not in cited.read("HANDOFF.md") + cited.run("start").out
    cited.run("confirm", new["id"], code=2)
    cited.run("forget", "nosuchid", code=2)
    assert cited.json("remember", "Money is Decimal")["status"] == "uncited"


def test_facts_branch_and_merge_with_the_log(cited):
    cited.git("checkout", "-q", "-b", "topic")
    cited.write("new.py", "NEW_THING = 1\n")
    cited.run("remember", "Topic fact", "--cite", "new.py:1")
    cited.run("remember", "Said on both")
    cited.run("forget", cited.fact)
    cited.commit()
    cited.git("checkout", "-q", "main")
    assert texts(cited) == ["Money is integer cents"]
    cited.run("confirm", cited.fact)
    cited.run("remember", "Said on both")
    cited.commit()
    cited.git("merge", "--squash", "topic")
    cited.commit()
    fresh = cited.clone("fresh", "--depth", "1")
    assert {fact["text"]: fact["status"] for fact in fresh.json("facts")} == {
        "Topic fact": "intact",
        "Said on both": "uncited",
    }
    assert "Money" not in fresh.read("HANDOFF.md")


def test_editing_the_log_edits_the_fact(cited):
    cited.run("confirm", cited.fact)
    cited.edit("WORKLOG.md", "- Money is integer cents", "- Amounts are cents")
    assert (texts(cited), checked(cited)[0]) == (["Amounts are cents"], "intact")
    cited.write("WORKLOG.md", "".join(x for x in cited.read("WORKLOG.md").splitlines(True) if "Amounts" not in x))
    cited.run("end", "Later")
    assert texts(cited, "--all") == []
    assert "cents" not in cited.read("HANDOFF.md")


def test_keep_in_mind_by_hand(cited):
    cited.edit("HANDOFF.md", "- Money is integer cents (`src/money.py:6-8`)", "- Never deploy on Fridays")
    cited.edit("HANDOFF.md", "## Next\n", "## Next\n*   my own   layout\n")
    (listed, _) = cited.json("facts")
    cited.run("remember", "Another")
    assert cited.json("facts")[0] | {"author": None, "date": None, "entry": None} == listed
    assert (listed["text"], listed["pinned"]) == ("Never deploy on Fridays", True)
    assert all(text in cited.read("HANDOFF.md") for text in ("Fridays", "integer cents", "*   my own   layout"))


def test_by_path_and_by_diff(cited):
    cited.run("remember", "Greets", "--cite", "app.py:1")
    cited.commit()
    assert texts(cited, "src") == texts(cited, "money.py", cwd="src") == ["Money is integer cents"]
    cited.git("checkout", "-q", "-b", "topic")
    assert texts(cited, "--diff", "main") == []
    cited.session("Change", files={"app.py": "print('bye')\n"})
    assert texts(cited, "--diff", "main") == ["Greets"]
    cited.run("facts", "--diff", "--output=x", code=2)
    cited.run("check")
    assert "cited code changed" in cited.run("check", "--strict", code=1).out


def test_a_backup_copy_does_not_hide_an_edit(cited):
    cited.write("src/money.py.bak", MONEY)
    cited.edit("src/money.py", "scaled, 0", "scaled, 2")
    assert checked(cited) == ("changed", "src/money.py:6-8")
    assert "handoff confirm" in cited.run("remember", "Money is integer cents").err


def test_a_dedent_in_python_is_more_than_formatting(cited):
    cited.edit("src/money.py", "    return int", "return int")
    assert [(fact["status"], fact["only_formatting"]) for fact in cited.json("facts")] == [("changed", False)]


def test_restating_with_old_line_numbers_keeps_the_citation_on_the_code(repo):
    repo.write("src/money.py", MONEY)
    for title in ("Stated", "Restated"):
        repo.run("end", title, "--learned", "The rate is in `src/money.py:3`")
        repo.write("src/money.py", "import os\nimport re\nimport sys\n" + MONEY)
    assert checked(repo) == ("intact", "src/money.py:6-6")
    assert repo.read("HANDOFF.md").endswith("- The rate is in `src/money.py:6`\n")


def test_every_line_of_a_long_file_is_found_although_keys_collide():
    from handoff.facts.anchors import CodeFile, make_anchor
    from handoff.facts.in_file import find_exact

    text = "".join(f"{hashlib.sha256(bytes(n)).hexdigest()[:12]} = 1\n" for n in range(5000))
    before, after = CodeFile(text), CodeFile("import os\n" + text)
    assert len(before.by_key) < 5000
    assert [find_exact(after, make_anchor(before, n, 1), n) for n in range(5000)] == list(range(1, 5001))


@pytest.mark.parametrize(("megabytes", "status"), [(5, "intact"), (33, "unchecked")])
def test_a_cited_file_that_grows_large_does_not_make_its_fact_gone(cited, megabytes, status):
    cited.write("src/money.py", MONEY + ("#" * 1023 + "\n") * 1024 * megabytes)
    assert checked(cited) == (status, "src/money.py:6-8")
    briefing = cited.run("start").out
    assert "Money is integer cents" in briefing
    assert "may no longer hold" not in briefing
    assert ("cannot be checked" in briefing) == (status == "unchecked")


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(("stood_beside", "status"), [(False, "intact"), (True, "gone")])
def test_a_large_file_is_the_cited_one_renamed_unless_it_stood_beside_it(cited, is_committed, stood_beside, status):
    cited.commit()
    cited.write("src/large.py", MONEY + ("#" * 1023 + "\n") * 1024 * 5)
    if stood_beside:
        cited.commit()
    (cited.path / "src/money.py").unlink()
    if is_committed:
        cited.commit()
    assert checked(cited) == (status, "src/money.py:6-8" if stood_beside else "src/large.py:6-8")


@pytest.mark.parametrize("files", [5, 40])
def test_a_stale_fact_is_sought_only_in_the_files_that_have_one_of_its_lines(in_process, monkeypatch, files):
    from handoff.facts import locate

    repo, ranges = in_process, range(6)
    # Each range has a word of its own, so that the larger case has more words than git is asked for.
    words = {
        (file, n): "threshold_" + "".join(chr(ord("a") + digit) for digit in (*divmod(file, 10), n))
        for file in range(files)
        for n in ranges
    }
    all_words = f"# {' '.join(words.values())}\n"
    code = {file: "".join(f"{words[file, n]} = {n}\n" for n in ranges) + all_words for file in range(files)}
    repo.commit("code", {f"old/{file}.py": text for file, text in code.items()})
    handoff.open().end("Facts", learned=[f"Rule {file}-{n} `old/{file}.py:{n + 1}`" for file, n in words])
    repo.git("rm", "-rq", "old")
    repo.commit("move", {f"new/m{file}.py": text for file, text in code.items()})
    searched, find_exact = [], locate.find_exact
    monkeypatch.setattr(locate, "find_exact", lambda *arguments: searched.append(1) or find_exact(*arguments))
    found = {(fact.status, fact.citations[0].path, fact.citations[0].start) for fact in handoff.open().facts()}
    assert found == {("intact", f"new/m{file}.py", n + 1) for file, n in words}
    assert len(searched) < 2 * len(words)
