"""Makes the two files where they are missing, and pins the paths of adopted ones."""

import json
import re
from pathlib import Path

from handoff.formats.handoff_file import meta_line
from handoff.install import marked_block, packages
from handoff.install.parts import BlockPart, Part
from handoff.memory.layout import Place, layout_of
from handoff.memory.memory import Memory
from handoff.repo.config import CONFIG_NAME, HANDOFF_NAME, WORKLOG_NAME, load_config, read_settings
from handoff.repo.packages import ROOT
from handoff.repo.repo import Repo
from handoff.repo.templates import template

_MODE_LINE = re.compile(r"(?m)^[ \t]*pull_requests[ \t]*=[ \t]*\w+")


class NewFilePart(Part):
    """One of the two files. It is made if it is missing, and never changed or removed."""

    def __init__(self, repo: Repo, place: Place, text: str) -> None:
        super().__init__(repo, place.name)
        self._path, self._text = place.path, text

    def path(self) -> Path:
        return self._path

    def install(self, text: str | None) -> str | None:
        return self._text if text is None else text

    def remove(self, text: str) -> str | None:
        return text


class ConfigPart(BlockPart):
    """Keeps the mode, the packages and the paths of adopted files in `.handoff.toml`, for every clone."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo, CONFIG_NAME, "")

    def position(self, text: str) -> int:
        return 0

    def install(self, text: str | None) -> str | None:
        known = read_settings(self.repo.root)
        lines = self._missing_paths(known)
        mode = self.repo.config.pull_requests
        if "pull_requests" in self.repo.chosen and known.get("pull_requests") != mode:
            setting = f"pull_requests = {json.dumps(mode)}"
            if text and _MODE_LINE.search(text):
                text = _MODE_LINE.sub(setting, text, count=1)
            else:
                lines.append(setting)
        new_packages = self._new_packages()
        if new_packages and "packages" not in known:
            lines += packages.list_lines(new_packages)
        elif text:
            for package in new_packages:
                text = packages.with_listed(text, package)
        if not lines:
            return text
        self.block = template("paths.toml", settings="\n".join(marked_block.inner_lines(text or "") + lines))
        return super().install(text)

    def _new_packages(self) -> list[str]:
        if "packages" not in self.repo.chosen:
            return []
        return sorted({*self.repo.config.packages} - {*load_config(self.repo.root).packages})

    def _missing_paths(self, known: dict[str, object]) -> list[str]:
        """Return a line for each of the two files that has an unusual path and no setting."""
        config = self.repo.config
        paths = (("handoff", config.handoff, HANDOFF_NAME), ("worklog", config.worklog, WORKLOG_NAME))
        return [
            f"{key} = {json.dumps(name, ensure_ascii=False)}"
            for key, name, default in paths
            if name != default and key not in known
        ]

    def remove(self, text: str) -> str | None:
        """Take our block out, but leave the packages, which say where the memory is, and what someone has added."""
        found = marked_block.find_block(text)
        lines = found[0].splitlines(keepends=True)[1:-1] if found else []
        # `collect` needs the paths for as long as entries wait.
        keys = "pull_requests" if layout_of(self.repo, ROOT).has_pending_files else "handoff|worklog|pull_requests"
        theirs = "".join(line for line in lines if not re.match(f"(?:{keys}) =", line))
        rest = super().remove(text)
        if not theirs:
            return rest
        return theirs + (rest or "")


def missing_files(memory: Memory) -> list[Part]:
    commit = meta_line("commit", memory.repo.git.status.head[:7])
    wanted = (
        (memory.layout.handoff, template("HANDOFF.md", commit=f"{commit}\n" if commit else "")),
        (memory.layout.log, template("WORKLOG.md")),
    )
    return [NewFilePart(memory.repo, place, text) for place, text in wanted if not place.path.exists()]
