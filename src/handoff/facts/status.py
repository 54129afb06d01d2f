"""Checks facts against the code as it is now, and ranks them."""

import re
from datetime import datetime
from posixpath import dirname
from typing import NamedTuple

from handoff.facts import locate, trees
from handoff.facts.finding import ELSEWHERE, GONE, INTACT, REFORMATTED, UNCHECKED, Finding
from handoff.facts.ledger import DAY, Fact, active, last_entry_time, lately_active
from handoff.facts.other_branches import found_on_other_branches
from handoff.formats.fact_line import Cited, places_suffix
from handoff.memory.memory import Memory
from handoff.memory.work_tree import dirty_work
from handoff.repo.files import stamp_of
from handoff.repo.git import literal
from handoff.repo.memo import Memo
from handoff.text import markdown

_MOST_PATHS_TRACED = 200  # a command line has a limit
UNCITED, CHANGED, EXPIRED, RETIRED = "uncited", "changed", "expired", "retired"  # or as its citations are found
_MOST_VERSIONS = 12
_EXPIRED_BEFORE = Memo("expired-before", int)
_FINDINGS = Memo("findings", dict[str, Finding])
_LONG_FAILING = Memo("long-failing", list[Cited])


class Checked(NamedTuple):
    fact: Fact
    status: str
    findings: list[Finding]
    is_personal: bool = False
    package: str = ""  # whose log has it
    repo: str = ""  # only across repositories

    @property
    def is_live(self) -> bool:
        return self.status in (INTACT, UNCITED, UNCHECKED)

    @property
    def needs_review(self) -> bool:
        return self.status in (CHANGED, GONE)

    @property
    def only_formatting(self) -> bool:
        verdicts = {finding.verdict for finding in self.findings}
        return verdicts - {INTACT} == {REFORMATTED}

    @property
    def verdict(self) -> str:
        """In words. A hash can show that code is unchanged, never that a fact is true."""
        if self.status == CHANGED:
            return "cited code changed" + (" (only formatting)" if self.only_formatting else "")
        if self.status == ELSEWHERE:
            return f"cited code is on branch {next(found.branch for found in self.findings if found.branch)}"
        if self.status == UNCHECKED:
            return "cited file is too large, unreadable or not fetched, so it cannot be checked"
        return {INTACT: "cited code unchanged", GONE: "cited code is gone"}.get(self.status, self.status)

    @property
    def line(self) -> str:
        """As Markdown, with the citations where the code stands now."""
        text, rest = self.fact.text, []
        for cited, found in zip(self.fact.citations, self.findings, strict=True):
            # A range is cited up to the file's end, so the text may name a longer one.
            typed = rf"`{re.escape(cited.path)}:{cited.start}-\d+`"
            spans = [f"`{cited.label}`", *re.findall(typed, self.fact.text)]
            if span := next((span for span in spans if span in text), ""):
                text = text.replace(span, f"`{found.place.label}`")
            else:
                rest.append(found.place)
        return markdown.escape(text + places_suffix(tuple(rest)))

    @property
    def cited_paths(self) -> set[str]:
        """The files that it cites, then and now, and the folders above them. `.` is the root."""
        paths = set()
        for place in (*self.fact.citations, *(found.place for found in self.findings)):
            path = place.path
            while path and path not in paths:
                paths.add(path)
                path = dirname(path) or "."
        return paths

    def cites(self, path: str) -> bool:
        """Return whether the fact cites this file, or one in this folder."""
        return path in self.cited_paths


def check_facts(memory: Memory, facts: list[Fact], at: datetime | None = None) -> list[Checked]:
    """Return the facts with their status, best first. They expire as of now, or as of `at`."""
    if not facts:
        return []
    in_force = [fact for fact in facts if not fact.retired]
    citations = list(dict.fromkeys(cited for fact in in_force for cited in fact.citations))
    findings = dict(zip(citations, _findings(memory, citations), strict=True))
    findings |= found_on_other_branches(memory, findings)
    expired = _expired(memory, in_force, findings, at or memory.repo.now)
    checked = []
    for fact in reversed(facts):
        found = [findings.get(cited) or Finding(RETIRED, cited) for cited in fact.citations]
        if fact.retired:
            status = RETIRED
        elif fact in expired:
            status = EXPIRED
        else:
            status = _status(found)
        checked.append(Checked(fact, status, found, package=memory.package))
    return _ranked(checked, set(dirty_work(memory)) if citations else set())


def _expired(memory: Memory, facts: list[Fact], findings: dict[Cited, Finding], now: datetime) -> set[Fact]:
    """Return the facts that nobody has confirmed lately, and that are uncited or have failed their check as long."""
    days = memory.repo.config.expiry_days
    old = [fact for fact in facts if not fact.is_recent(now, days)]
    failing = [cited for fact in old for cited in fact.citations if findings[cited].fails]
    long_failing = _failing_since(memory, failing, findings, int(now.timestamp()) - days * DAY)
    return {fact for fact in old if not fact.citations or not long_failing.isdisjoint(fact.citations)}


def _status(findings: list[Finding]) -> str:
    verdicts = {finding.verdict for finding in findings}
    if not verdicts:
        return UNCITED
    if ELSEWHERE in verdicts:
        return ELSEWHERE
    if any(finding.fails for finding in findings):
        return GONE if verdicts == {GONE} else CHANGED
    return UNCHECKED if UNCHECKED in verdicts else INTACT


def _ranked(checked: list[Checked], changing: set[str]) -> list[Checked]:
    def rank(item: Checked) -> list[float]:
        fact = item.fact
        is_at_hand = any(found.place.path in changing for found in item.findings)
        return [
            item.status not in (EXPIRED, RETIRED),
            fact.pinned,
            is_at_hand,
            fact.explicit,
            fact.times,
            fact.confirmed,
        ]

    return sorted(checked, key=rank, reverse=True)


def _findings(memory: Memory, citations: list[Cited]) -> list[Finding]:
    if not citations:
        return []
    if not memory.repo.git.exists:
        return locate.locate_all(trees.Tree(memory), citations)
    paths = sorted({*dirty_work(memory), *(cited.path for cited in citations)})
    state = repr((memory.repo.git.status.head, paths, [stamp_of(f"{memory.repo.root}/{path}") for path in paths]))
    known = _FINDINGS.of(memory.package).peek(memory.repo, state) or {}
    names = [cited.label + cited.anchor for cited in citations]
    if new := {name: cited for name, cited in zip(names, citations, strict=True) if name not in known}:
        known.update(zip(new, locate.locate_all(trees.Tree(memory), list(new.values())), strict=True))
        _FINDINGS.of(memory.package).put(memory.repo, state, known)
    return [known[name] for name in names]


def _failing_since(memory: Memory, citations: list[Cited], findings: dict[Cited, Finding], cutoff: int) -> set[Cited]:
    """Return the citations that no commit since `cutoff` would have passed; none if history is shorter."""
    if not citations:
        return set()
    git = memory.repo.git
    oldest = git.run("rev-list", "-1", "--first-parent", f"--before=@{max(cutoff, 0)} +0000", "HEAD").text
    if not oldest:
        return set()

    def compute() -> list[Cited]:
        paths = sorted({path for cited in citations for path in (cited.path, findings[cited].place.path)})
        pathspecs = literal(paths[:_MOST_PATHS_TRACED])
        touching = git.run("rev-list", f"-{_MOST_VERSIONS}", f"{oldest}..HEAD", "--", *pathspecs).text.split()
        left = citations
        for commit in dict.fromkeys([oldest, git.status.head, *touching]):
            found = locate.locate_all(trees.Tree(memory, commit), left)
            left = [cited for cited, then in zip(left, found, strict=True) if then.fails]
        return left

    key = repr((oldest, git.status.head, citations))
    return set(_LONG_FAILING.of(memory.package).get(memory.repo, key, compute))


def live_lines(memory: Memory, facts: list[Fact]) -> list[str]:
    """Return the lines for Keep in mind, best first."""
    repo = memory.repo
    return [item.line for item in check_facts(memory, active(facts, repo.now, repo.config.expiry_days)) if item.is_live]


def expired_since_last_entry(memory: Memory, checked: list[Checked]) -> int:
    """Return how many facts have expired since the last entry, given those that still stand, checked."""
    repo, then = memory.repo, last_entry_time(memory)
    days = repo.config.expiry_days
    uncited = (fact for fact in active(lately_active(memory), then, days) if not fact.citations)
    cited = [item.fact for item in checked if item.status == EXPIRED]

    def expired_before() -> int:
        return sum(item.status == EXPIRED for item in check_facts(memory, cited, at=then))

    expired = sum(not fact.is_recent(repo.now, days) for fact in uncited)
    if not cited:
        return expired
    key = repr((cited, then, repo.git.status.head))
    return expired + len(cited) - _EXPIRED_BEFORE.of(memory.package).get(repo, key, expired_before)
