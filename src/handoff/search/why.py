"""`why`: from a file or a line, through its commits, to the entries that recorded them."""

import re
from collections.abc import Iterator

from handoff.documents import entry as entries
from handoff.documents import markdown
from handoff.documents.conflicts import conflict_line
from handoff.documents.entry import parse_marks
from handoff.documents.fact_lines import parse_place
from handoff.documents.worklog import Entry, Worklog
from handoff.errors import HandoffError
from handoff.facts.ledger import standing_facts
from handoff.facts.status import EXPIRED, Checked, check_facts
from handoff.history import accounts
from handoff.history.carried import carried_by
from handoff.history.commits import Commit, read_commits
from handoff.history.coverage import names_path
from handoff.history.unrecorded import current_change
from handoff.search.fact_hits import stale_labels
from handoff.search.index import searchable_lines
from handoff.search.results import Hit, Results, excerpt
from handoff.workspace import clock
from handoff.workspace.git import is_hash, literal
from handoff.workspace.repository import Workspace

_MOST_COMMITS = 30


def why(workspace: Workspace, typed: str, most: int) -> Results:
    place = parse_place(typed)
    path = workspace.name_of(place.path)
    if path is None:
        raise HandoffError(f"{typed} is outside the repository", "name a file inside it")
    lines = range(place.start, place.end + 1) if place.path != typed else None
    if lines is not None:
        _require_lines(workspace, path, lines)
    now, log = clock.now(), workspace.current_log()
    found = _best(workspace, log, path, lines, most)
    records = [log.read(entry) for entry in found]
    passages = [_telling_lines(record, path) for record in records]
    standing = standing_facts(workspace, now)
    labels = stale_labels(workspace, now, standing, [line for passage in passages for line in passage])
    hits = [
        Hit(record.id, record.date, record.title, record.line, excerpt(passage, labels, []))
        for record, passage in zip(records, passages, strict=True)
    ]
    cited = [fact for fact in standing if fact.citations]
    facts = [item for item in check_facts(workspace, cited, now) if item.cites(path) and item.status != EXPIRED]
    facts.sort(key=lambda item: not _cites_lines(item, path, lines))
    return Results(hits, facts, conflict=conflict_line(log.data))


def _cites_lines(item: Checked, path: str, lines: range | None) -> bool:
    here = (found for found in item.findings if found.path == path)
    return lines is not None and any(found.start <= lines[-1] and lines[0] <= found.end for found in here)


def _require_lines(workspace: Workspace, path: str, lines: range) -> None:
    file = workspace.root / path
    if not file.is_file():
        raise HandoffError(f"there is no file {path}", "name a file that exists, or leave out the line")
    total = len(file.read_bytes().splitlines())
    if not lines or lines[0] < 1 or lines[-1] > total:
        raise HandoffError(f"{path} has lines 1-{total}", "correct the line")


def _best(workspace: Workspace, log: Worklog, path: str, lines: range | None, most: int) -> list[Entry]:
    found: dict[Entry, None] = {}
    for entry in _candidates(workspace, log, path, lines):
        if not entry.holds_only_facts:
            found[entry] = None
        if len(found) == most:
            break
    return list(found)


def _candidates(workspace: Workspace, log: Worklog, path: str, lines: range | None) -> Iterator[Entry]:
    """Best first: what recorded the line's own commits, then the file's, then what only names the file."""
    git = workspace.git
    dirty = dict(git.status.dirty)
    blamed = _commits_of_lines(workspace, path, lines) if lines else []
    if path in dirty and (not lines or not blamed or not blamed[0].strip("0")):
        step = accounts.tokens_of([current_change(workspace, path, dirty[path])])
        yield from _first_to_see([entry for entry in log.newest_first if step.encode() in entry.marks])
    names = {path}
    hashes = [name for name in blamed if name.strip("0")]
    if git.status.head:
        follow = [] if (workspace.root / path).is_dir() else ["--follow"]
        rows = git.run("log", f"-{_MOST_COMMITS}", *follow, "--format=%H", "--name-only", "-z", "--", *literal([path]))
        fields = [field.strip("\n") for field in rows.split("\0")]
        hashes += filter(is_hash, fields)
        names |= {field for field in fields if field and not is_hash(field)}
    commits = read_commits(git, "--no-walk=unsorted", revisions=dict.fromkeys(hashes)) if hashes else []
    for commit in commits:
        yield from _recording(workspace, log, commit, names)
    for name in dict.fromkeys((path, *sorted(names)[:20], path.rpartition("/")[2])):
        mention = re.compile(rb"(?<![\w./-])(?:\./)?" + re.escape(name.encode(errors="replace")) + rb"(?![\w-]|\.\w)")
        encoded = name.encode(errors="replace")
        for entry in log.newest_first:
            if log.data.find(encoded, entry.start, entry.end) >= 0 and mention.search(log.data, entry.start, entry.end):
                yield entry


def _commits_of_lines(workspace: Workspace, path: str, lines: range) -> list[str]:
    """Who last wrote these lines, then who wrote them before. All zeros stands for an uncommitted edit."""
    git = workspace.git
    if not git.status.head or dict(git.status.dirty).get(path) == "":
        return []
    try:
        blame = git.run("blame", "--porcelain", "-w", "-M", "--no-textconv", f"-L{lines[0]},{lines[-1]}", "--", path)
    except HandoffError:
        return []
    hashes = list(dict.fromkeys(re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+", blame)))
    first = re.match(r"([0-9a-f]+) (\d+) .*?\nfilename ([^\n]+)", blame, re.DOTALL)
    if first and first[1].strip("0"):
        name = path if first[3].startswith('"') else first[3]
        earlier = git.read("log", "-10", "-s", "--format=%H", f"-L{first[2]},+1:{name}", first[1])
        hashes += filter(is_hash, earlier.split())
    return hashes


def _recording(workspace: Workspace, log: Worklog, commit: Commit, names: set[str]) -> Iterator[Entry]:
    work = commit._replace(changes=[change for change in commit.changes if not workspace.is_own(change.path)])
    token = accounts.commit_token(work)
    steps = [accounts.tokens_of([change]) for change in work.changes if change.path in names]
    found = [entry for entry in log.newest_first if _tells_of(log, entry, commit, token, steps, names)]
    sightings = [
        entry for entry in found if any(step in parse_marks(entry.marks.decode()).get("dirty", "") for step in steps)
    ]
    found = [entry for entry in found if entry not in sightings] + _first_to_see(sightings)
    # A squash, or a commit made after `end`, brings its entries along.
    change = next((change for change in commit.changes if change.path == workspace.log_name), None)
    if change and not found:
        carried = carried_by(workspace, change.old, change.new)
        ids = {*carried.hand_written[:3], *(marks["id"] for marks in carried.ours if _names_any(marks, names))}
        found = [entry for entry in log.newest_first if entry.id in ids]
    if not found:
        # Recorded while uncommitted, then reformatted before the commit.
        seen = [step[:7].encode() for step in steps]
        found = _first_to_see([entry for entry in log.newest_first if any(step in entry.marks for step in seen)])
    yield from found


def _tells_of(log: Worklog, entry: Entry, commit: Commit, token: str, steps: list[str], names: set[str]) -> bool:
    """A hand-written entry can only name the commit. Ours know it by its identity, or by what it did to the file."""
    if not entry.marks:
        return log.data.find(commit.hash[:7].encode(), entry.start, entry.end) >= 0
    if not any(part.encode() in entry.marks for part in (token[:5], " span=", *steps)):
        return False
    marks = parse_marks(entry.marks.decode())
    is_listed = any(other[:5] == token[:5] for other in accounts.listed(marks, "commits"))
    made_it = any(step in marks.get("files", "") + marks.get("dirty", "") for step in steps)
    return made_it or ((is_listed or commit.authored in accounts.span(marks)) and _names_any(marks, names))


def _first_to_see(newest_first: list[Entry]) -> list[Entry]:
    """An uncommitted change is marked on every entry until it is committed, but only one made it."""
    return newest_first[-1:]


def _names_any(marks: dict[str, str], names: set[str]) -> bool:
    return any(names_path(marks, name) for name in names)


def _telling_lines(record: entries.Record, path: str) -> list[str]:
    """What the entry says of the file, or else what it decided or did."""
    told = record.source.partition(f"\n### {entries.CHANGES}\n")[0]
    lines = searchable_lines(record.title, told)[1:]
    naming = [line for line in lines if path.rpartition("/")[2] in markdown.without_hidden(line)]
    reasons = [line for line in lines if line.startswith(entries.LEADS[entries.DECISIONS])][:1]
    return list(dict.fromkeys(filter(None, naming + reasons + lines)))[:2] or searchable_lines("", record.source)[1:3]
