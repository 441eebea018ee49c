"""Groups findings for people to read: one entry for each cause, the most harmful first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.status import Status, worst

Standing = Literal["new", "repeated", "known"]
"""A repeated finding is new, but another check reports its cause."""

HEADINGS = {Impact.BROKEN: "Broken", Impact.RISK: "Risks", Impact.ADVICE: "Advice"}
_SUBJECTS_NAMED = 3


class Cluster(Struct, frozen=True):
    """A check's findings that share a code, an impact, a standing and any ``shared_cause``."""

    target: TargetReport
    result: Result
    standing: Standing
    findings: tuple[ReportedFinding, ...]

    @property
    def impact(self) -> Impact:
        return self.findings[0].impact

    @property
    def label(self) -> str:
        first = self.findings[0]
        return first.shared_cause or self.result.labels.get(first.code, first.code)

    @property
    def repairs(self) -> int:
        return 1 if self.findings[0].shared_cause else len(self.findings)

    @property
    def fix(self) -> str:
        """The findings' own fix if they agree on one, else the check's."""
        fixes = {finding.fix for finding in self.findings}
        return (fixes.pop() if len(fixes) == 1 else "") or self.result.fix

    @property
    def status(self) -> Status:
        return worst(map(self.status_of, self.findings))

    def status_of(self, finding: ReportedFinding) -> Status:
        """Return what the finding does to the gate: PASS if it does not count."""
        if self.result.status is Status.PASS or not self.result.counts(finding):
            return Status.PASS
        return Status.FAIL if self.result.fails_by_number else finding.status

    @property
    def harm(self) -> tuple[int, ...]:
        """Sorts by impact, then by the verdict, then by the number of places."""
        own_status = worst(finding.own_status for finding in self.findings)
        places = sum(finding.count for finding in self.findings)
        blocks_all = is_blocked(self.target)
        return self.impact.rank, blocks_all, self.status.rank, own_status.rank, places

    @property
    def is_by_page(self) -> bool:
        """Whether each finding is about one page, as with a fault in a shared template."""
        return self.target.presentation.has_pages and all(
            at.where == finding.subject for finding in self.findings for at in finding.locations
        )

    @property
    def is_uniform(self) -> bool:
        """Whether the findings differ only in their subjects."""
        return len({(finding.message, finding.worse) for finding in self.findings}) == 1

    @property
    def summary(self) -> str:
        findings = self.findings
        if len(findings) == 1:
            return sentence(findings[0])
        if self.is_uniform:
            named, first = _SUBJECTS_NAMED, ", ".join(f.subject for f in findings[:_SUBJECTS_NAMED])
        else:
            named, first = 1, sentence(findings[0])
        rest = f", and {len(findings) - named:,} more" if len(findings) > named else ""
        return f"{self.label} ({len(findings):,}): {first}{rest}"

    def itemized(self, limit: int) -> Sequence[ReportedFinding]:
        """Return the findings to list one by one. If there are none, ``summary`` covers them."""
        if len(self.findings) == 1:
            return self.findings
        if self.repairs == 1:
            return ()
        if self.impact is Impact.BROKEN:
            return () if self.is_by_page and self.is_uniform else self.findings[:limit]
        return () if self.is_by_page or len(self.findings) > limit else self.findings


def clusters(report: Report, standings: Iterable[Standing] = ("new",)) -> list[Cluster]:
    """Return the clusters of all targets, the most harmful first."""
    found = (c for target in report.targets for c in _clusters(target) if c.standing in standings)
    return sorted(found, key=lambda cluster: cluster.harm, reverse=True)


def _clusters(target: TargetReport) -> Iterator[Cluster]:
    for result in target.results:
        findings: Iterable[ReportedFinding] = result.findings
        if not target.presentation.has_pages:
            findings = sorted(
                findings, key=lambda f: [(at.where, at.line or 0) for at in f.locations]
            )
        groups: dict[tuple[Standing, str, Impact, str], list[ReportedFinding]] = {}
        for f in findings:
            standing = _standing(target, result, f)
            groups.setdefault((standing, f.code, f.impact, f.shared_cause), []).append(f)
        yield from (Cluster(target, result, key[0], tuple(group)) for key, group in groups.items())


def _standing(target: TargetReport, result: Result, finding: ReportedFinding) -> Standing:
    if finding.baselined:
        return "known"
    return "repeated" if target.is_repeated(result, finding) else "new"


def sentence(finding: ReportedFinding) -> str:
    return f"{finding}; worse: {finding.worse}" if finding.worse else str(finding)


def places(target: TargetReport, finding: ReportedFinding) -> Sequence[Location]:
    """Return the finding's locations. Without any, its subject may be the page or file."""
    is_place = finding.subject.startswith("/") or not target.presentation.has_pages
    return finding.locations or ((Location(finding.subject),) if is_place else ())


def page_of(target: TargetReport, where: str) -> str:
    """Return the page of a place. A browser's finding adds a space and a selector to the path."""
    if where in target.paths:
        return where
    prefixes = (where[:index] for index, character in enumerate(where) if character == " ")
    return next((prefix for prefix in prefixes if prefix in target.paths), where)


def is_blocked(target: TargetReport) -> bool:
    """Whether one fault, such as an unreachable site, kept the other checks from running."""
    return any(result.gap == "blocked" for result in target.results)


def skips(results: Iterable[Result]) -> list[tuple[list[str], str]]:
    """Group the ids of skipped checks by reason. Checks that apply but could not run come first."""
    by_reason: dict[str, list[str]] = {}
    for result in sorted(results, key=lambda result: not result.gap):
        if result.status is Status.SKIP:
            by_reason.setdefault(result.detail, []).append(result.id)
    return [(ids, reason) for reason, ids in by_reason.items()]
