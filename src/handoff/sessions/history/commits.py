"""Commits and uncommitted changes, each as the paths that it takes from one content to another."""

import hashlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from handoff.repo.git import OR_MISSING, PLAIN_DIFF, Git, as_lines, is_hash, literal
from handoff.text.ids import digest
from handoff.text.secrets import displayed

# Keeps one look at a long history cheap. Older commits are taken as recorded.
MOST_COMMITS = 5000
_LARGEST_HASHED = 16 * 1024 * 1024


class FileChange(NamedTuple):
    path: str
    old: str  # blob hashes; empty where the file does not exist
    new: str


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    email: str
    authored: int
    committed: int
    subject: str
    changes: list[FileChange]

    @property
    def identity(self) -> str:
        """What amending and rebasing keep."""
        return identity_of(str(self.authored), self.subject)


def identity_of(authored: str, subject: str) -> str:
    return digest(f"{authored} {subject}", 5)


def read_commits(git: Git, *arguments: str, revisions: Iterable[str] = ()) -> list[Commit]:
    """Return commits, newest first. `revisions` go by stdin, as there can be many; unknown ones are passed over."""
    layout = ("--format=%x00%H %P%n%ae%n%at %ct%n%s", "--raw", "--no-abbrev", "-z", "--root", *PLAIN_DIFF)
    feed = as_lines(revisions)
    fields = iter(git.run("log", *layout, "--ignore-missing", "--stdin", *arguments, feed=feed).text.split("\0"))
    commits: list[Commit] = []
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith(":"):
            _old_mode, _new_mode, old, new, _status = field.split(" ")
            path = next(fields)
            commits[-1].changes.append(FileChange(path, _blob_or_nothing(old), _blob_or_nothing(new)))
        elif field:
            commits.append(_parse_commit(field))
    return commits


def _parse_commit(header: str) -> Commit:
    """Return a commit that has no changes yet."""
    hashes, email, times, subject = header.split("\n", 3)
    commit, *parents = hashes.split()
    authored, committed = (int(time or 0) for time in times.split(" "))
    return Commit(
        hash=commit,
        parents=parents,
        email=email.lower(),
        authored=authored,
        committed=committed,
        subject=displayed(subject),
        changes=[],
    )


def _blob_or_nothing(blob: str) -> str:
    """Git gives a file that does not exist a hash of zeros."""
    return blob if blob.strip("0") else ""


def commits_since(git: Git, recorded: Iterable[str], folder: str = "") -> list[Commit]:
    """Return the commits of HEAD that come after the `recorded` ones, or those in a folder. Merges hold no work."""
    excluded = [f"^{commit}" for commit in recorded if is_hash(commit)]
    within = ("--full-history", "--", *literal([folder])) if folder else ()
    commits = read_commits(git, "--no-merges", f"-{MOST_COMMITS}", *within, revisions=["HEAD", *excluded])
    # A shallow clone's oldest commit seems to add every file.
    cut_off = git.shallow_commits
    return [commit for commit in commits if commit.hash not in cut_off]


def worktree_blob(path: Path, hash_length: int) -> str:
    """Return the hash that git would give this file, but for filters. Of a huge file only the start is read."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(os.readlink(path))
        elif stat.S_ISREG(status.st_mode):
            with path.open("rb") as stream:
                data = stream.read(_LARGEST_HASHED)
        else:
            data = b""
    except OSError:
        return ""
    size = max(len(data), status.st_size) if data else 0
    algorithm = "sha256" if hash_length == 64 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0" % size + data, usedforsecurity=False).hexdigest()


def reflog_position(git: Git) -> str:
    """Return a hash of the newest reflog entry, whose text may hold anything."""
    entry = git.run("log", "-g", "-1", "--date=unix", "--format=%H %gd %gs", ok=OR_MISSING).text.partition("\n")[0]
    return digest(entry, 12) if entry else ""


def made_here_since(git: Git, position: str) -> set[str] | None:
    """Return the identities of the commits made in this worktree since `position`; None if the reflog cannot tell."""
    rows = git.run(
        "log", "-g", f"-{MOST_COMMITS}", "--date=unix", "--format=%H %gd %gs%x00%at%x00%s", ok=OR_MISSING
    ).text
    made: set[str] = set()
    for row in filter(None, rows.split("\n")):
        entry, authored, subject = row.split("\0", 2)
        if digest(entry, 12) == position:
            return made
        if _makes_a_commit(entry):
            made.add(identity_of(authored, displayed(subject)))
    # With no position, the session is older than the whole reflog.
    return made if rows and not position else None


def _makes_a_commit(reflog_entry: str) -> bool:
    _hash, _selector, message = reflog_entry.split(" ", 2)
    action = message.partition(":")[0]
    if action.startswith(("commit", "cherry-pick", "revert", "am")):
        return True
    return action.endswith(("(reword)", "(squash)", "(fixup)"))
