"""Checks facts against the code as it is now, and ranks them."""

from datetime import datetime
from typing import NamedTuple

from handoff.documents import markdown
from handoff.documents.fact_lines import Cited, places_suffix
from handoff.facts import locate
from handoff.facts.ledger import DAY, Fact
from handoff.facts.locate import Finding, locate_all
from handoff.facts.trees import Tree
from handoff.history.unrecorded import dirty_work
from handoff.workspace.files import stamp_of
from handoff.workspace.git import literal
from handoff.workspace.repository import Workspace

INTACT, UNCITED, CHANGED, GONE, EXPIRED, RETIRED = "intact", "uncited", "changed", "gone", "expired", "retired"
_MOST_VERSIONS = 12


class Checked(NamedTuple):
    fact: Fact
    status: str
    findings: list[Finding]

    @property
    def is_live(self) -> bool:
        return self.status in (INTACT, UNCITED)

    @property
    def needs_review(self) -> bool:
        return self.status in (CHANGED, GONE)

    @property
    def only_formatting(self) -> bool:
        verdicts = {finding.verdict for finding in self.findings}
        return verdicts - {locate.INTACT} == {locate.REFORMATTED}

    @property
    def verdict(self) -> str:
        """In words. A hash can show that code is unchanged, never that a fact is true."""
        if self.status == CHANGED:
            return "cited code changed" + (" (only formatting)" if self.only_formatting else "")
        return {INTACT: "cited code unchanged", GONE: "cited code is gone"}.get(self.status, self.status)

    @property
    def line(self) -> str:
        """As Markdown, with the citations where the code stands now."""
        text, rest = self.fact.text, []
        for cited, found in zip(self.fact.citations, self.findings, strict=True):
            if f"`{cited.label}`" in text:
                text = text.replace(f"`{cited.label}`", f"`{found.place.label}`")
            else:
                rest.append(found.place)
        return markdown.escape(text + places_suffix(tuple(rest)))

    def cites(self, path: str) -> bool:
        """`path` is a file or a folder; `.` is the root."""
        cited = {place.path for place in self.fact.citations} | {found.path for found in self.findings}
        return any(path in (".", name) or name.startswith(path + "/") for name in cited)


def check_facts(workspace: Workspace, facts: list[Fact], now: datetime) -> list[Checked]:
    """Best first."""
    days = workspace.config.expiry_days
    citations = list(dict.fromkeys(cited for fact in facts if not fact.retired for cited in fact.citations))
    findings = dict(zip(citations, _findings(workspace, citations), strict=True))
    failing = [
        cited
        for fact in facts
        if not fact.retired and not fact.is_recent(now, days)
        for cited in fact.citations
        if findings[cited].verdict != locate.INTACT
    ]
    long_failing = _failing_since(workspace, failing, findings, int(now.timestamp()) - days * DAY)
    checked = []
    for fact in facts:
        found = [findings.get(cited) or Finding(RETIRED, *cited[:3]) for cited in fact.citations]
        has_run_out = not fact.is_recent(now, days) and (not found or not long_failing.isdisjoint(fact.citations))
        checked.append(Checked(fact, RETIRED if fact.retired else EXPIRED if has_run_out else _status(found), found))
    return _ranked(checked[::-1], set(dirty_work(workspace)) if citations else set())


def _status(findings: list[Finding]) -> str:
    verdicts = {finding.verdict for finding in findings}
    if not verdicts:
        return UNCITED
    return INTACT if verdicts == {locate.INTACT} else GONE if verdicts == {locate.GONE} else CHANGED


def _ranked(checked: list[Checked], changing: set[str]) -> list[Checked]:
    def rank(item: Checked) -> tuple[bool, bool, bool, bool, int, float]:
        fact = item.fact
        is_at_hand = any(found.path in changing for found in item.findings)
        is_current = item.status not in (EXPIRED, RETIRED)
        return is_current, fact.pinned, is_at_hand, fact.explicit, fact.times, fact.confirmed

    return sorted(checked, key=rank, reverse=True)


def _findings(workspace: Workspace, citations: list[Cited]) -> list[Finding]:
    if not citations or not workspace.git.exists:
        return locate_all(Tree(workspace), citations)
    paths = sorted({*dirty_work(workspace), *(cited.path for cited in citations)})
    state = repr((workspace.git.status.head, paths, [stamp_of(f"{workspace.root}/{path}") for path in paths]))
    known = workspace.store.kept("findings", state) or {}
    names = [cited.label + cited.anchor for cited in citations]
    if new := {name: cited for name, cited in zip(names, citations, strict=True) if name not in known}:
        known.update(zip(new, locate_all(Tree(workspace), list(new.values())), strict=True))
        workspace.store.keep("findings", state, known)
    return [Finding(*known[name]) for name in names]


def _failing_since(
    workspace: Workspace, citations: list[Cited], findings: dict[Cited, Finding], cutoff: int
) -> set[Cited]:
    """The citations that no commit since `cutoff` would have passed. History that does not reach back says no."""
    if not citations:
        return set()
    git = workspace.git
    oldest = git.read("rev-list", "-1", "--first-parent", f"--before=@{max(cutoff, 0)} +0000", "HEAD")
    if not oldest:
        return set()

    def compute() -> list[Cited]:
        paths = literal(sorted({path for cited in citations for path in (cited.path, findings[cited].path)})[:200])
        touching = git.read("rev-list", f"-{_MOST_VERSIONS}", f"{oldest}..HEAD", "--", *paths).split()
        left = citations
        for commit in dict.fromkeys([oldest, git.status.head, *touching]):
            found = locate_all(Tree(workspace, commit), left)
            left = [cited for cited, then in zip(left, found, strict=True) if then.verdict != locate.INTACT]
        return left

    key = repr((oldest, git.status.head, citations))
    return {Cited(*fields) for fields in workspace.store.cached("long-failing", key, compute)}
