"""The merge driver, and `resolve`, which does the same after the fact."""

from pathlib import Path

from handoff.documents.conflicts import Merged, Sides, conflict_line, sides_of
from handoff.documents.merge_handoff import merge_handoffs
from handoff.documents.merge_log import merge_logs
from handoff.documents.splice import newline_of
from handoff.errors import HandoffError
from handoff.workspace import files
from handoff.workspace.encoding import decode
from handoff.workspace.files import Snapshot
from handoff.workspace.git import literal, merge_text
from handoff.workspace.lock import locked
from handoff.workspace.repository import LOG_LIMIT, Workspace, find_root

LOG, HANDOFF = "log", "handoff"


def _merge(workspace: Workspace, kind: str, sides: Sides, newline: bytes) -> Merged:
    plain = Sides(*(side.replace(b"\r\n", b"\n") for side in sides))
    if kind == LOG:
        merged = merge_logs(plain, merge_text)
    else:
        merged = merge_handoffs(plain, merge_text, workspace.config.handoff_bytes)
    return merged._replace(data=_with_line_ends(merged.data, sides, newline))


def _with_line_ends(data: bytes, sides: Sides, newline: bytes) -> bytes:
    """In a file of mixed line ends, each line gets back the end that it had."""
    if sides.ours.count(b"\r\n") in (0, sides.ours.count(b"\n")):
        return data.replace(b"\n", newline)
    had_crlf = {line[:-1] for side in sides[1:] for line in side.split(b"\n") if line.endswith(b"\r")}
    *lines, last = data.split(b"\n")
    ends = (newline if not line else b"\r\n" if line in had_crlf else b"\n" for line in lines)
    return b"".join(line + end for line, end in zip(lines, ends, strict=True)) + last


def _drive(workspace: Workspace, kind: str, paths: list[Path]) -> bool:
    """Merge git's three temporary files into ours. True if nothing is left for a person to decide."""
    base, ours, theirs = (files.read(path, path.name, LOG_LIMIT, workspace.config.encoding) for path in paths)
    sides = Sides(base.data, ours.data, theirs.data)
    if any(map(conflict_line, sides[1:])):
        raise HandoffError("a side has conflict markers of its own", "run `handoff resolve`")
    merged = _merge(workspace, kind, sides, newline_of(ours.data or theirs.data))
    files.replace(ours, merged.data, ours.path.with_name(ours.path.name + ".new"))
    return merged.clean


def run_driver(arguments: list[str]) -> int:
    """`handoff merge-driver KIND BASE OURS THEIRS`. The configured command acts on the word it prints."""
    kind, *paths = arguments
    is_clean = _drive(Workspace(find_root(Path.cwd())), kind, [Path(path).absolute() for path in paths])
    print("merged" if is_clean else "conflict")
    return 0 if is_clean else 1


def resolve(workspace: Workspace) -> dict[str, int]:
    """For each file that was in conflict, the line of what is still undecided, or 0."""
    outcome = {}
    with locked(workspace.store):
        for kind, file in ((LOG, workspace.read_log()), (HANDOFF, workspace.read_handoff())):
            name = workspace.relative(file.path)
            is_unmerged = bool(workspace.git.status_of(name).unmerged)
            sides = _sides(workspace, name, file, is_unmerged)
            if sides is None:
                continue
            merged = _merge(workspace, kind, sides, newline_of(file.data))
            files.replace(file, merged.data, workspace.store.path("staged-merge"))
            outcome[file.name] = conflict_line(merged.data)
            if is_unmerged and not outcome[file.name]:
                workspace.git.run("add", "--", *literal([name]))
    return outcome


def _sides(workspace: Workspace, name: str, file: Snapshot, is_unmerged: bool) -> Sides | None:
    """Git's own record of the three versions is best. The markers serve if someone has edited since."""
    recorded = _recorded_sides(workspace, name, "--unmerged" if is_unmerged else "--resolve-undo")
    if not conflict_line(file.data):
        # Git takes UTF-16 for binary, and leaves our side with no markers.
        is_untouched = recorded and is_unmerged and file.data == recorded.ours and "-16" in file.form.encoding
        return recorded if is_untouched else None
    marked = sides_of(file.data)
    if recorded is None:
        return marked
    known = {line for side in recorded for line in side.splitlines()}
    present = {*marked.ours.splitlines(), *marked.theirs.splitlines()}
    new_on_a_side = known - set(recorded.base.splitlines())
    is_as_git_left_it = present <= known and new_on_a_side <= present
    return recorded if is_as_git_left_it else marked._replace(base=recorded.base if is_unmerged else marked.base)


def _recorded_sides(workspace: Workspace, name: str, option: str) -> Sides | None:
    rows = workspace.git.paths("ls-files", "-z", option, "--", *literal([name]))
    blobs = {fields[2]: fields[1] for row in rows if (fields := row.partition("\t")[0].split())}
    if not {"2", "3"} <= blobs.keys():
        return None
    raw = (workspace.git.output("cat-file", "blob", blobs[stage]) if stage in blobs else b"" for stage in "123")
    return Sides(*(decode(side or b"", name, workspace.config.encoding)[0] for side in raw))
