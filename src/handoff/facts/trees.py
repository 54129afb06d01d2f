"""The files that citations are checked against: the work tree's, or a commit's."""

import os
import re
from collections.abc import Collection, Iterable

from handoff.errors import HandoffError
from handoff.facts.anchors import CodeFile
from handoff.memory.layout import memory_files
from handoff.memory.memory import Memory
from handoff.repo import files
from handoff.repo.git import OR_MISSING, OR_NO, literal

_LARGEST_CITED = 4 * files.MEGABYTE
_LARGEST_CHECKED = 32 * files.MEGABYTE  # a file may grow after it is cited
_MOST_FILES_WITHOUT_GIT = 5000
_MOST_PATTERNS = 200


class Tree:
    """The work tree, or with `commit` that commit."""

    def __init__(self, memory: Memory, commit: str = "") -> None:
        self._memory = memory
        self._commit = commit
        self._files: dict[str, CodeFile | None] = {}
        self._real: dict[str, str | None] = {}
        self._unreadable: set[str] = set()

    def prepare(self, paths: Iterable[str]) -> None:
        """Decide which paths may be read. A log from a clone could cite `.env` to have it shown."""
        real = {path: self._resolve(path) for path in set(paths) if path not in self._real}
        ignored = set() if self._commit else self._memory.repo.git.ignored(list(filter(None, real.values())))
        self._real |= {path: None if name in ignored else name for path, name in real.items()}

    def _resolve(self, path: str) -> str | None:
        try:
            name = self._memory.repo.relative(files.inside(self._memory.repo.root, path))
        except (HandoffError, ValueError):
            return None
        is_private = re.search(r"(?:^|/)\.env(?:\.(?!example|sample|template)[^/]*)?$", name)
        return None if is_private else name

    def may_read(self, path: str) -> bool:
        self.prepare([path])
        return self._real[path] is not None

    def file(self, path: str) -> CodeFile | None:
        """Return a text file, or None if there is none that may and can be read."""
        if path not in self._files:
            self.prepare([path])
            name = self._real[path]
            try:
                raw = self._read(name) if name else None
            except OSError:
                self._unreadable.add(path)
                raw = None
            self._files[path] = None if raw is None else _as_code_file(raw)
        return self._files[path]

    def is_unreadable(self, path: str) -> bool:
        """Return whether a file exists, but says nothing of its code: it is too large, closed to us or unfetched."""
        return self.file(path) is None and path in self._unreadable

    def is_too_large_to_cite(self, path: str) -> bool:
        file = self._memory.repo.root / path
        return not self._commit and os.path.isfile(file) and os.path.getsize(file) > _LARGEST_CITED

    def _read(self, name: str) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise OSError if it cannot be read."""
        git = self._memory.repo.git
        if self._commit:
            return self._read_from_git(name)
        path = self._memory.repo.root / name
        if not os.path.lexists(path) and git.left_out_by_sparse_checkout([name]):
            return self._read_from_git(name)
        if not path.is_file():
            return None
        if path.stat().st_size > _LARGEST_CHECKED:
            raise OSError(f"{name} is too large")
        return path.read_bytes()

    def _read_from_git(self, name: str) -> bytes | None:
        git = self._memory.repo.git
        content = git.file_at(self._commit, name)
        if content is None and (not self._commit or self._may_be_in_commit(name)):
            raise OSError(f"a partial clone has not fetched {name}")
        return content

    def _may_be_in_commit(self, name: str) -> bool:
        """A clone without trees cannot even tell."""
        listed = self._memory.repo.git.run("ls-tree", self._commit, "--", *literal([name]), ok=OR_MISSING)
        return not listed.is_yes or " blob " in listed.text

    def holding(self, words: set[str], vanished: Collection[str] = ()) -> list[str]:
        """Return the files that may hold one of these words. Our own two quote code, and are left out.

        So is a file that is too large to cite, unless it may be one of the `vanished` files under a new name.
        """
        if not words:
            return []
        is_memory = memory_files(self._memory.repo)
        paths = self._grep(words) if self._memory.repo.git.exists else self._walk()
        paths = [path for path in paths if not is_memory(path)]
        paths = [path for path in paths if not self.is_too_large_to_cite(path) or self._may_replace(path, vanished)]
        self.prepare(paths)
        return paths

    def _may_replace(self, path: str, vanished: Collection[str]) -> bool:
        return any(not self._stood_beside(path, old) for old in vanished)

    def _stood_beside(self, path: str, old: str) -> bool:
        """Return whether a file was there before another went, as a bundle that has a copy of its code is."""
        git = self._memory.repo.git
        if not git.exists:
            return False
        last_change = git.run("rev-list", "-1", "HEAD", "--", *literal([old]), ok=OR_MISSING).text.strip()
        commits = ["HEAD", f"{last_change}^"] if last_change else []
        listings = (git.run("ls-tree", "-z", commit, "--", *literal([path, old]), ok=OR_MISSING) for commit in commits)
        return any(len(listing.fields) == 2 for listing in listings)

    def _grep(self, words: set[str]) -> list[str]:
        # Git reads a file once for each pattern. With many, it is quicker to take every text file.
        patterns = sorted(words) if len(words) <= _MOST_PATTERNS else [""]
        options = ["-I", "-l", "-z", "-F", "--no-recurse-submodules"]
        for pattern in patterns:
            options += ["-e", pattern]
        # A partial clone cannot search a commit whose files it has not all fetched.
        ok = OR_MISSING if self._commit else OR_NO
        found = self._memory.repo.git.run("grep", *options, self._commit or "--untracked", ok=ok).fields
        return [path.removeprefix(f"{self._commit}:") for path in found]

    def _walk(self) -> list[str]:
        paths: list[str] = []
        for folder, inner, names in os.walk(self._memory.repo.root):
            inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
            paths += [self._memory.repo.relative(self._memory.repo.root / folder / name) for name in sorted(names)]
            if len(paths) > _MOST_FILES_WITHOUT_GIT:
                break
        return paths


def _as_code_file(raw: bytes) -> CodeFile | None:
    # Latin-1 reads any bytes, and a citation only needs to read them the same way each time.
    text = files.decode(raw, "", "latin-1", is_markdown=False).text
    return None if "\0" in text else CodeFile(text)
