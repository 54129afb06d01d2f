"""Fifteen sessions on python-frontmatter's code. At each start, the briefing alone must be enough to go on.

The briefings are in fixtures/story.md. After a deliberate change, delete it, run this test, and read the difference.
"""

import re
import shutil
import sys
from pathlib import Path

import frontmatter
from replay import Replay
from scratch import FIXTURES

EDIT = "frontmatter/edit.py"
# Each session adds the next function.
CODE = r"""import re
import yaml
def split(text):
    _, head, body = re.split(r"(?m)^---\r?\n", text, maxsplit=2)
    return head.splitlines(keepends=True), body

def find(lines, key):
    return next((n for n, line in enumerate(lines) if line.startswith(f"{key}:")), None)

def render(key, value):
    return yaml.safe_dump({key: value}, allow_unicode=True)

def extent(lines, start):
    return next((n for n in range(start + 1, len(lines)) if lines[n][0] not in " -"), len(lines))

def newline(text):
    return "\r\n" if "\r\n" in text else "\n"

def update(text, key, value):
    lines, body = split(text)
    at, end = find(lines, key), newline(text)
    span = slice(len(lines), None) if at is None else slice(at, extent(lines, at))
    lines[span] = [render(key, value).replace("\n", end)]
    return f"---{end}{''.join(lines)}---{end}{body}"

def update_file(path, key, value):
    path.write_bytes(update(path.read_bytes().decode(), key, value).encode())"""
GOAL = "Change one front matter key and leave every other byte of the file as it was."


class Story:
    def __init__(self, repo):
        self.repo, self.briefings, self.code, self.session = repo, [], [], None

    def begin(self, agent, prompt):
        number = int(self.session.id) + 1 if self.session else 1
        self.session = Replay(self.repo, agent, str(number), day=number)
        self.hear(f"Session {number}, {agent}: {prompt}", self.session.begin(prompt=prompt))

    def hear(self, moment, texts):
        self.briefings.append(f"<!-- {moment} -->\n" + "\n".join(texts).rstrip() + "\n")

    def build(self):
        self.code.append(CODE.split("\n\n")[len(self.code)])
        self.repo.write(EDIT, "\n\n".join(self.code) + "\n")

    def end(self, title, *arguments):
        self.session.minute += 30
        self.session.shell("end", title, *arguments)
        now = self.session.now["HANDOFF_NOW"]
        self.repo.commit(title, env={"GIT_AUTHOR_DATE": now, "GIT_COMMITTER_DATE": now})
        self.session.fire(3)


def test_fifteen_sessions(hooked):
    source = Path(frontmatter.__file__).parent
    shutil.copytree(source, hooked.path / "frontmatter", ignore=shutil.ignore_patterns("__pycache__"))
    hooked.session("Import the library", at="2026-02-28T09:00:00Z")
    story = Story(hooked)
    begin, build, end = story.begin, story.build, story.end
    # fmt: off
    begin("claude", "Plan an update() that edits one key in place")
    build()
    end("Plan in-place edits", "--goal", GOAL, "--state", "`split` separates the head from the body.",
        "--next", "Find the line of a key", "--next", "Keep comments in the head", "--next", "Support TOML heads")
    begin("claude", "Go on")
    build()
    end("Find a key", "--close", "1", "--state", "`find` gives a top-level key's line.",
        "--dead-end", "A ruamel.yaml round trip keeps comments, but it re-indents lists and rewraps long strings.")
    begin("claude", "Render the new value")
    build()
    end("Render one key", "--state", "`render` writes one key.",
        "--decision", "A missing key raises KeyError, so that a typo adds nothing.",
        "--learned", "Values are written with allow_unicode, so that Hangul stays readable. frontmatter/edit.py:10-11")
    begin("claude", "Values can span lines")
    build()
    end("Find where a value ends", "--state", "`extent` covers lists and folded strings.")
    begin("claude", "Windows files")
    build()
    end("Detect line ends", "--dead-end", "`util.u` cannot read our input: it turns CRLF into LF.",
        "--state", "All helpers are there; `update` is next.", "--next", "Write update()")

    begin("claude", "Write it")
    build()
    story.session.stop(last_assistant_message="update() is written. Should a missing key still raise?")
    story.session.prompt("No. Callers want to add a date to old posts, so append it.")
    story.session.stop(last_assistant_message="Understood: a missing key will be appended at the end of the head.")
    story.session.prompt("thanks")  # and the terminal is closed

    begin("codex", "Where were we?")
    end("Write update()", "--close", "Write update()", "--state", "`update` works on text.",
        "--decision", "A missing key is appended instead of raising KeyError: callers add dates to old posts.")
    begin("codex", "Add a version for files")
    build()
    end("Update a file", "--state", "`update_file` reads and writes bytes.", "--next", "Export update from the package")
    begin("codex", "Export it")
    hooked.write("frontmatter/__init__.py", hooked.read("frontmatter/__init__.py") + "\nfrom .edit import update\n")
    end("Export update", "--close", "Export update from the package", "--state", "`frontmatter.update` is public.")

    begin("claude", "To keep comments, why not load and dump with ruamel.yaml?")
    end("Check that comments survive", "--close", "Keep comments in the head",
        "--done", "Comments survive, since only the key's own lines are replaced.")

    begin("claude", "Now TOML")
    story.session.prompt("Only top-level TOML keys matter, tables can wait until someone asks.")
    story.session.stop(last_assistant_message="Then the TOML change is a second pattern in `find`.")
    story.hear("The same session, compacted", [story.session.context(story.session.fire(0, source="compact"))])
    end("Scope TOML", "--decision", "Only top-level TOML keys are edited; tables wait for a request.")

    begin("gemini", "Remember: we support Python 3.10")
    story.session.shell("remember", "The library supports Python 3.10.", "--pin")
    end("Note the oldest Python", "--state", "YAML is done. TOML is scoped, not begun.")
    begin("gemini", "Shorten render")
    hooked.edit(EDIT, "allow_unicode=True", "allow_unicode=True, width=1000")
    end("Do not wrap long values", "--done", "`render` keeps a long value on one line.")
    begin("claude", "Write the changelog")
    hooked.write("CHANGES.md", "Added `frontmatter.update`.\n")
    end("Announce update()", "--next", "Release")
    begin("claude", "What is left?")
    # fmt: on

    told = re.sub(r"(?<=\[)[a-z\d]{8}\b", "ID", "\n".join(story.briefings))
    assert len(story.briefings) == 16
    assert all(GOAL in text for text in story.briefings[1:])
    assert all("re-indents lists" in text for text in story.briefings[2:])
    assert all(text.index("is appended instead") < text.index("a typo adds") for text in story.briefings[7:])
    expected = FIXTURES / "story.md"
    if not expected.exists():
        expected.write_text(told, encoding="utf-8")
        raise AssertionError(f"{expected} was written anew: read it, then run this test again")
    assert told == expected.read_text(encoding="utf-8")

    check = r"import frontmatter; print(frontmatter.update('---\n# why\na: [1,  2]\nb: 1\n---\nx', 'b', '값'))"
    assert hooked.execute(sys.executable, "-c", check).out == "---\n# why\na: [1,  2]\nb: 값\n---\nx\n"
