"""Sorts what was found into quick wins, tech debt and tools to install, with next steps."""

import shlex
from collections.abc import Sequence

from msgspec import Struct

from pytest_healthcheck.core.check import Effort
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.report import digest
from pytest_healthcheck.report.digest import Cluster

MAX_QUICK_REPAIRS = 5

NO_INSTALLS = "Nothing to install: no selected check lacks a tool."


class Recommendation(Struct, frozen=True):
    check: str
    nodeid: str
    suite: str
    label: str
    heading: str
    target: str
    impact: Impact
    what: str
    how: str
    where: str
    why: str = ""
    """Why it is bigger than a quick win."""


class Install(Struct, frozen=True):
    command: str
    unlocks: tuple[str, ...]


class NextStep(Struct, frozen=True):
    purpose: str
    command: str


class Recommendations(Struct, frozen=True):
    quick_wins: tuple[Recommendation, ...]
    tech_debt: tuple[Recommendation, ...]
    install: tuple[Install, ...]
    next_steps: tuple[NextStep, ...]
    first: Recommendation | None
    """The one for the most harmful finding."""

    @property
    def lists(self) -> list[tuple[str, tuple[Recommendation, ...], str]]:
        """Each list with its heading, and the sentence to show if it is empty."""
        return [
            ("Quick Wins", self.quick_wins, "No quick wins: no new finding has a small fix."),
            ("Tech Debt", self.tech_debt, "No tech debt: no new finding needs a larger change."),
        ]


def recommend(report: Report) -> Recommendations:
    by_check: dict[str, list[Cluster]] = {}
    for cluster in digest.clusters(report):
        # An audit's thresholds say which findings are too few to act on.
        is_tolerated = report.profile == "audit" and cluster.result.status is Status.PASS
        if cluster.impact is Impact.BROKEN or not is_tolerated:
            by_check.setdefault(cluster.result.nodeid, []).append(cluster)
    items = [_recommendation(clusters) for clusters in by_check.values()]
    unlocks: dict[str, dict[str, None]] = {}
    for result in report.results:
        if result.install:
            unlocks.setdefault(result.install, {})[result.id] = None
    debt = tuple(item for item in items if item.why)
    return Recommendations(
        quick_wins=tuple(item for item in items if not item.why),
        tech_debt=debt,
        install=tuple(Install(command, tuple(ids)) for command, ids in unlocks.items()),
        next_steps=_steps(report, items, has_debt=bool(debt)),
        first=items[0] if items else None,
    )


def _recommendation(clusters: Sequence[Cluster]) -> Recommendation:
    """Recommend one fix for a check's clusters, which are sorted by harm."""
    first, *others = clusters
    result, presentation = first.result, first.target.presentation
    findings = [finding for cluster in clusters for finding in cluster.findings]
    # Other findings of a site share a template or a server setting, so one edit fixes them all.
    one_by_one = result.by_count or not presentation.has_pages
    why, repairs = "", sum(cluster.repairs for cluster in clusters)
    if one_by_one and repairs > MAX_QUICK_REPAIRS:
        why = f"{repairs:,} separate repairs"
    elif result.effort is Effort.TECH_DEBT:
        why = "takes more than one small edit"
    also = ", ".join(f"{cluster.label} ({len(cluster.findings):,})" for cluster in others)
    return Recommendation(
        check=result.id,
        nodeid=result.nodeid,
        suite=result.suite,
        label=first.label,
        heading=presentation.heading(result.group),
        target=result.target,
        impact=first.impact,
        what=first.summary + (f"; also {also}" if also else ""),
        how=first.fix,
        where=findings[0].subject + (f" and {len(findings) - 1:,} more" if findings[1:] else ""),
        why=why,
    )


def _steps(report: Report, items: list[Recommendation], *, has_debt: bool) -> tuple[NextStep, ...]:
    steps = []
    if items:
        ids = ",".join(list(dict.fromkeys(item.check for item in items))[:3])
        command = f"{report.program} --healthcheck-explain={shlex.quote(ids)}"
        steps.append(NextStep("Fix recipes", command))
    if has_debt:
        saved = report.files.get("json")
        purpose = "Issues for the tech debt"
        purpose += "" if saved else " (after a run with --healthcheck-json=report.json)"
        path = shlex.quote(saved or "report.json")
        steps.append(NextStep(purpose, f"{report.program} --healthcheck-issues={path}"))
    if not report.all_suites:
        steps.append(NextStep("Every suite of this project", f"{report.program} --healthcheck=all"))
    return tuple(steps)
