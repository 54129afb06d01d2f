"""Seeded property tests. They call the functions behind the commands, as a process per case would be slow."""

from datetime import UTC, datetime, timedelta

from hypothesis import assume, example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scratch import FIXTURES, examples, is_one_insertion

from handoff.formats import handoff_file
from handoff.formats.conflicts import Sides, conflict_line
from handoff.formats.entry import Byline, Entry, Section
from handoff.formats.freeform.placeholders import is_placeholder
from handoff.formats.handoff_reader import parse_handoff
from handoff.formats.hashes import text_hash
from handoff.formats.merge.handoff import merge_handoffs
from handoff.formats.merge.log import merge_logs
from handoff.formats.metadata import Metadata
from handoff.formats.splice import prepend
from handoff.formats.summary import Summary
from handoff.formats.worklog import Worklog
from handoff.memory.memory import open_memory
from handoff.memory.merging import merge_text
from handoff.sessions.session import Caller
from handoff.text import markdown
from handoff.text.strings import clean
from handoff.write.end import end_session

TRAPS = [
    *("\n", "\n\n", "  ", "\t", "\r\n", "```", "~~~", "````", "## ", "# ", "### Learned", "- ", "> ", "1. ", "[x] "),
    *("<!--", "-->", "<pre>", "---", "===", "\\", "2026-01-02", "| a |", "Agent: x", "## Next", "한글", "\x1b[31m"),
    "\n## 2030-01-01 10:00 +00:00 — forged\n<!-- handoff id=aaaaaaaa kind=end -->\n",
    "\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
    " <!-- handoff fact=aaaaaaaa -->",
    "<!-- handoff:earlier -->",
]
any_text = st.lists(st.sampled_from(TRAPS) | st.text(max_size=6), max_size=12).map("".join)
SAMPLES = [path.read_bytes() for path in sorted((FIXTURES / "logs").glob("*.md"))]


def our_entry(number, minute):
    moment, name = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=minute), f"id{number:06}"
    said = {Section.DONE: ["- same", "- lines"], Section.NEXT: ["- in", "- each"]}
    return (
        Entry(name).written(moment, f"entry {number}", Byline(), Metadata({"id": name, "kind": "end"}), said).source
        + "\n"
    )


def squeezed(text):
    return "".join(clean(text).split())


@examples(500)
@given(any_text.map(clean))
def test_escaping_can_be_undone(text):
    assert markdown.unescape(markdown.escape(text)) == text


def test_any_text_survives_end_then_show(in_process):
    in_process.session("Older", "--done", "untouched")
    files = {name: in_process.bytes(name) for name in ("WORKLOG.md", "HANDOFF.md")}

    @examples(150)
    @given(any_text, any_text, any_text, any_text, any_text)
    def check(title, done, state, task, notes):
        assume(not any(is_placeholder(clean(text)) for text in (state, task) if squeezed(text)))
        for name, content in files.items():
            in_process.write(name, content)
        summary = Summary(title, done=(done, "last"), state=state, next=(task,), notes=(notes,))
        end_session(open_memory(), Caller(), summary)

        log = Worklog(in_process.bytes("WORKLOG.md"))
        new, old = map(log.read, log.newest_first)
        assert old.text.endswith("- untouched")
        for text in (*clean(title).strip().split("\n"), done, state, task, notes):
            assert squeezed(text) in squeezed(new.text)
        assert not conflict_line(log.data)
        tokens = MarkdownIt().parse(log.data.decode())
        assert sum(token.type == "heading_open" and token.tag == "h2" for token in tokens) == 2
        handoff = parse_handoff(in_process.read("HANDOFF.md"))
        assert (handoff.meta["entry"], handoff.problem, handoff.other) == (new.id, "", [])
        assert squeezed(markdown.unescape(handoff.state)) == squeezed(state)
        assert [squeezed(markdown.unescape(text)) for text in handoff.tasks] == [squeezed(task)] * bool(squeezed(task))

    check()


@examples(400)
@example(b"## Session: 2025-02-17\n- a\n# Notes - 28/03/2025\n## Aim\nb\n\n# Notes - 02/04/2025\n## Aim\nc\n")
@given(st.lists(any_text.map(str.encode) | st.sampled_from(SAMPLES), max_size=3).map(b"".join))
def test_prepending_keeps_every_old_byte_and_every_old_entry(data):
    before = Worklog(data)
    result = prepend(data, before.top, [our_entry(1, 0)])
    assert is_one_insertion(data, result)
    after = Worklog(result)
    (new,) = (found for found in after.spans if found.id == "id000001")
    assert after.source(new) == our_entry(1, 0).strip()
    if b"<!-- handoff" not in data:
        assert [after.source(e) for e in after.spans if e != new] == [before.source(e) for e in before.spans]


steps = st.tuples(
    st.sampled_from(["end", "end", "by hand", "close", "merge", "squash"]), st.booleans(), st.integers(0, 99)
)


@examples(150)
@given(st.sampled_from([b"# Log\n", *SAMPLES[:12]]), st.lists(steps, max_size=20))
def test_random_histories_on_two_branches_lose_and_double_nothing(start, history):
    blank = handoff_file.render(handoff_file.blank()._replace(meta={"format": "1"})).encode()
    base = (start, blank)
    branches = [base, base]
    titles, opened, closed = [], set(), set()

    def merged(ours, theirs):
        log = merge_logs(Sides(base[0], ours[0], theirs[0]), merge_text)
        handoff = merge_handoffs(Sides(base[1], ours[1], theirs[1]), merge_text, 6000)
        assert log.clean
        assert handoff.clean
        return log.data, handoff.data

    for number, (action, side, choice) in enumerate([*history, ("merge", False, 0)]):
        log, handoff = branches[side][0], parse_handoff(branches[side][1].decode())
        if action in ("merge", "squash"):
            theirs = branches[not side]
            branches[side] = merged(branches[side], theirs)
            base = theirs if action == "merge" else base
            continue
        parsed = Worklog(log)
        is_ours = action != "by hand" or not any(found.hidden for found in parsed.spans)
        text = our_entry(number, choice) if is_ours else f"## 2026-03-01 — entry {number}\n- same\n"
        log = prepend(log, parsed.top, [text])
        titles.append(f"entry {number}")
        tasks, gone = [*handoff.tasks, f"task {number}"], []
        opened.add(tasks[-1])
        if action == "close":
            gone = [tasks.pop(choice % len(tasks))]
            closed.update(gone)
        meta = {"entry": str(number), "updated": f"2026-03-01T00:{number:02}", "branch": str(side)}
        new = handoff._replace(meta=meta).with_text("state", f"state {number}").with_text("last", f"last {number}")
        new = new.with_tasks(tasks, {}, [*map(text_hash, gone), *handoff.closed])
        branches[side] = (log, handoff_file.render(new).encode())

    log, old = Worklog(branches[0][0]), Worklog(start)
    assert sorted(found.title for found in log.spans) == sorted(titles + [found.title for found in old.spans])
    assert {old.source(found) for found in old.spans} <= {log.source(found) for found in log.spans}
    assert all(log.source(found).endswith("- in\n- each") for found in log.spans if found.hidden)
    assert sorted(parse_handoff(branches[0][1].decode()).tasks) == sorted(opened - closed)


@examples(400)
@given(
    st.lists(any_text.map(str.encode) | st.sampled_from(SAMPLES), max_size=3).map(b"".join),
    st.lists(st.tuples(st.integers(0, 3), st.just("") | any_text), max_size=6),
)
def test_a_log_reads_the_same_when_only_its_new_top_is_scanned(data, writes):
    log = Worklog(data)
    for minute, (number, by_hand) in enumerate(writes):
        entry = our_entry(number, minute)
        (new,) = Worklog(entry.encode()).spans
        replaced = next(((span.start, span.end) for span in log.spans if span.id == new.id), None)
        data = prepend(log.data, log.top, [entry + by_hand], replaced)
        log, whole = Worklog(data, before=log), Worklog(data)
        assert (log.spans, log.top, log.newest_first) == (whole.spans, whole.top, whole.newest_first)
