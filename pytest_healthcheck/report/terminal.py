"""The report as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.gate import Verdict
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.status import Status, worst
from pytest_healthcheck.core.width import display_width
from pytest_healthcheck.report import charts, digest, recommendations, summary
from pytest_healthcheck.report.digest import Cluster, sentence
from pytest_healthcheck.report.table import Table, table_of
from pytest_healthcheck.report.text import count, one_line

_ASCII = str.maketrans({"✓": "[ok]", "⚠": "[!]", "✗": "[x]", "—": "-", "·": "|", "…": "..."})
_SIGNS = {"FAIL": "✗", "WARN": "⚠", "PASS": "✓"}
# A finding that does not count is not a success either.
_FINDING_SIGNS = {**_SIGNS, "PASS": "-"}

# For each impact: how many causes get lines of their own, and how many findings of one cause.
_MAX_CAUSES = {Impact.BROKEN: 25, Impact.RISK: 12, Impact.ADVICE: 3}
_MAX_FINDINGS = {Impact.BROKEN: 10, Impact.RISK: 5, Impact.ADVICE: 1}
_MAX_TARGETS_IN_DETAIL = 2
_MAX_SKIP_REASONS = 2
_MAX_RECOMMENDATIONS = 3
_MAX_REMARKS = 5
_MAX_IN_FULL = 200
_MAX_CELL_WIDTH = 40


class Verbosity(Enum):
    TOTALS = auto()
    BRIEF = auto()
    FULL = auto()


class Line(Struct, frozen=True):
    text: str = ""
    tone: str = ""
    """A status or a gate's verdict."""
    bold: bool = False
    aside: str = ""
    """Follows the text, without its colour."""


def lines(report: Report, verbosity: Verbosity) -> list[Line]:
    return [
        replace(line, text=one_line(line.text), aside=one_line(line.aside))
        for line in _lines(report, verbosity)
    ]


def to_ascii(text: str) -> str:
    return text.translate(_ASCII).encode("ascii", "backslashreplace").decode()


def _lines(report: Report, verbosity: Verbosity) -> Iterator[Line]:
    clusters, table = digest.clusters(report), table_of(report)
    leads_with_findings = verbosity is not Verbosity.TOTALS and not (table and table.is_whole_run)
    yield Line(summary.counts_line(report), bold=True)
    if leads_with_findings:
        for impact in reversed(Impact):
            yield from _section([c for c in clusters if c.impact is impact], report)
    yield Line()
    targets = [target for target in summary.ranked(report) if not target.presentation.tabular]
    if len(targets) > _MAX_TARGETS_IN_DETAIL and verbosity is Verbosity.BRIEF:
        yield from _many_targets(targets, report)
    else:
        yield from (line for target in targets for line in _target(target, report, verbosity))
    if table:
        issues = [] if leads_with_findings else clusters
        yield from _table(table, issues, report, verbosity)
    if verbosity is not Verbosity.TOTALS:
        yield from _fixed(report, _MAX_IN_FULL if verbosity is Verbosity.FULL else _MAX_REMARKS)
        yield from _recommendations(report, verbosity)
    yield from _overall(report)


def _section(clusters: Sequence[Cluster], report: Report) -> Iterator[Line]:
    """List the causes of one impact. Those past the limit fold into one line."""
    if not clusters:
        return
    impact = clusters[0].impact
    yield Line()
    yield Line(digest.HEADINGS[impact], bold=True)
    for cluster in clusters[: _MAX_CAUSES[impact]]:
        yield from _cluster(cluster, report)
    folded: Counter[str] = Counter()
    for cluster in clusters[_MAX_CAUSES[impact] :]:
        folded[cluster.result.id] += len(cluster.findings)
    if folded:
        checks = ", ".join(f"{check} ({number:,})" for check, number in folded.items())
        yield Line(f"  … and {folded.total():,} more (-v lists them): {checks}")


def _cluster(cluster: Cluster, report: Report) -> Iterator[Line]:
    name = cluster.result.id + (f" ({cluster.target.name})" if len(report.targets) > 1 else "")
    listed = cluster.itemized(_MAX_FINDINGS[cluster.impact])
    if not listed:
        fix = f" — {cluster.fix}" if cluster.findings[0].shared_cause else ""
        yield _finding_line(cluster.status, f"{name}: {cluster.summary}", fix)
    for finding in listed:
        fix = f" — {finding.fix}" if finding.fix and cluster.impact is Impact.BROKEN else ""
        yield _finding_line(cluster.status_of(finding), f"{name}: {sentence(finding)}", fix)
    if listed and (rest := len(cluster.findings) - len(listed)):
        yield Line(f"    … and {rest:,} more: {cluster.label}")


def _finding_line(status: Status, text: str, aside: str = "") -> Line:
    tone = "" if status is Status.PASS else status
    return Line(f"  {_FINDING_SIGNS[status]} {text}", tone, aside=aside)


def _title(target: TargetReport, report: Report) -> Line:
    about = summary.coverage(target)
    return Line(summary.title(target, report) + (f" ({about})" if about else ""), bold=True)


def _many_targets(targets: Sequence[TargetReport], report: Report) -> Iterator[Line]:
    for target in targets:
        yield _title(target, report)
        groups = (
            f"{target.presentation.heading(group)}: {summary.state(results)}"
            for group, results in target.groups.items()
        )
        yield Line(f"  {' · '.join(groups)}", target.status)
    yield from _skips([result for target in targets for result in target.results])
    yield Line()


def _target(target: TargetReport, report: Report, verbosity: Verbosity) -> Iterator[Line]:
    yield _title(target, report)
    yield Line(summary.passed(target.results))
    for group, results in target.groups.items():
        status = worst(result.status for result in results)
        if status is Status.SKIP and verbosity is not Verbosity.FULL and digest.is_blocked(target):
            continue
        checks = _checks_by_state(results) if verbosity is Verbosity.BRIEF else ""
        heading = f"{target.presentation.heading(group)}: {status}"
        yield Line(heading, status, bold=True, aside=checks and f" — {checks}")
        if verbosity is Verbosity.FULL:
            yield from (line for result in results for line in _in_full(result))
    if verbosity is Verbosity.BRIEF:
        yield from _skips(target.results)
    yield Line()


def _checks_by_state(results: Sequence[Result]) -> str:
    by_sign: dict[str, list[str]] = {}
    for result in sorted(results, key=lambda result: (-result.status.rank, not result.findings)):
        name, state = result.id.removeprefix(f"{result.group}."), summary.state([result])
        if state == "PASS" and result.new:
            by_sign.setdefault("not counted:", []).append(name)
        elif state != "SKIP":
            remarks = [scale.value for scale in charts.scales([result])]
            # A pass is not the whole story if some things could not be verified.
            remarks += [result.detail] if state == "PASS" and result.listed else []
            by_sign.setdefault(_sign(state), []).append(name + "".join(f" ({r})" for r in remarks))
    return " · ".join(f"{sign} {', '.join(names)}" for sign, names in by_sign.items())


def _sign(state: str) -> str:
    return _SIGNS.get(state, f"[{state}]")


def _skips(results: Sequence[Result]) -> Iterator[Line]:
    """Give the reason for every check that applies but could not run, and count most others."""
    skips = digest.skips(results)
    limit = max(_MAX_SKIP_REASONS, len(digest.skips(result for result in results if result.gap)))
    for ids, reason in skips[:limit]:
        yield Line(f"[SKIP] {summary.names(ids)}: {reason}")
    if rest := sum(len(ids) for ids, _ in skips[limit:]):
        yield Line(f"[SKIP] {count(rest, 'more check')} (-v gives the reasons)")


def _in_full(result: Result) -> Iterator[Line]:
    yield Line(f"  {_sign(summary.state([result]))} {result.id}: {result.name}", result.status)
    yield Line(f"      expected: {result.expected}")
    yield Line(f"      found:    {result.detail}")
    findings = sorted(result.findings, key=lambda finding: finding.baselined)
    yield from (line for finding in findings[:_MAX_IN_FULL] for line in _finding_in_full(finding))
    if len(findings) > _MAX_IN_FULL:
        yield Line(f"        … and {len(findings) - _MAX_IN_FULL:,} more")
    yield from _capped([Line(f"        · {item}") for item in result.listed], _MAX_IN_FULL)
    if result.new and result.fix:
        yield Line(f"      fix:      {result.fix}")


def _finding_in_full(finding: ReportedFinding) -> Iterator[Line]:
    also = ", ".join(map(str, finding.locations[1:5]))
    text = "; ".join(filter(None, (sentence(finding), also and f"also {also}", finding.fix)))
    yield Line(f"        [{'known' if finding.baselined else finding.impact}] {text}")
    yield from (Line(f"            {detail}") for detail in finding.details)


def _table(
    table: Table, clusters: Sequence[Cluster], report: Report, verbosity: Verbosity
) -> Iterator[Line]:
    yield Line(table.title, bold=True)
    yield Line(table.totals)
    if verbosity is not Verbosity.TOTALS and table.rows:
        yield from _grid(table)
    issues = [
        _finding_line(
            cluster.status_of(finding),
            f"{cluster.impact}: {cluster.target.name} ({cluster.result.id}): {sentence(finding)}",
            f" — {finding.fix or cluster.result.fix}",
        )
        for cluster in clusters
        if cluster.target.presentation.tabular
        for finding in cluster.findings
    ]
    if issues:
        yield Line("Issues", bold=True)
    is_full = verbosity is Verbosity.FULL
    yield from _capped(issues, len(issues) if is_full else _MAX_IN_FULL)
    remarks = [Line(f"  · {remark}") for remark in table.remarks]
    yield from _capped(remarks, _MAX_IN_FULL if is_full else _MAX_REMARKS)
    for target in report.targets:
        if target.presentation.tabular and is_full:
            for result in target.results:
                sign = _sign(summary.state([result]))
                yield Line(f"  {sign} {result.target} ({result.id}): {result.detail}")
        elif target.presentation.tabular and not target.presentation.columns:
            yield from _skips(target.results) if verbosity is Verbosity.BRIEF else ()
    yield Line()


def _grid(table: Table) -> Iterator[Line]:
    rows = [table.columns, *([one_line(c, _MAX_CELL_WIDTH) for c in r.cells] for r in table.rows)]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    for cells, tone in zip(rows, ["", *(row.state for row in table.rows)], strict=True):
        padded = (c + " " * (w - display_width(c)) for c, w in zip(cells, widths, strict=True))
        yield Line(f"| {' | '.join(padded)} |", tone, bold=not tone)


def _fixed(report: Report, limit: int) -> Iterator[Line]:
    if report.fixed:
        yield Line(f"Fixed since the baseline: {len(report.fixed):,}", "PASS", bold=True)
    fixed = [Line(f"  ✓ {summary.fixed(known)}", "PASS") for known in report.fixed]
    yield from _capped(fixed, limit)


def _recommendations(report: Report, verbosity: Verbosity) -> Iterator[Line]:
    plan, is_full = recommendations.recommend(report), verbosity is Verbosity.FULL
    if is_full or any(target.presentation.lists_recommendations for target in report.targets):
        if plan.first or plan.install or not report.gate.gaps:
            yield from _lists(plan, report, _MAX_IN_FULL if is_full else _MAX_RECOMMENDATIONS)
    elif plan.first:
        yield Line(f"Recommended next step: {plan.first.how} ({plan.first.check})", bold=True)
    if plan.next_steps:
        yield Line("Next Steps", bold=True)
        yield from (Line(f"  {step.purpose}: {step.command}") for step in plan.next_steps)


def _lists(plan: recommendations.Recommendations, report: Report, limit: int) -> Iterator[Line]:
    yield Line("Recommendations", bold=True)
    for name, items, nothing in plan.lists:
        cut = f" (the first {limit} of {len(items):,})" if len(items) > limit else ""
        yield Line(f"  {name}{cut}" if items else f"  {nothing}")
        for item in items[:limit]:
            target = f"{item.target}: " if len(report.targets) > 1 else ""
            where = f"{target}{one_line(item.where, 100)}" + (f"; {item.why}" if item.why else "")
            yield Line(f"    [{item.impact}] {item.check} ({where}): {item.how}")
    yield Line("  Install to Unlock" if plan.install else f"  {recommendations.NO_INSTALLS}")
    yield from (Line(f"    {i.command} — adds {', '.join(i.unlocks)}") for i in plan.install)


def _overall(report: Report) -> Iterator[Line]:
    if report.tools:
        yield Line(f"Tools: {summary.tools(report)}")
    yield from (Line(notice, "WARN") for notice in report.notices)
    if report.files:
        yield Line(f"Reports: {', '.join(report.files.values())}")
    verdict, outcome = report.gate.verdict, summary.outcome(report)
    yield Line(f"Overall: {verdict} ({summary.totals(report)})", verdict, bold=True)
    yield from _capped([Line(f"  · {gap}", "ERROR") for gap in report.gate.gaps], _MAX_REMARKS)
    if verdict is not Verdict.INCOMPLETE:
        text = f"{outcome.headline}. {outcome.explanation}".replace("`", "")
        yield Line(text.strip(), outcome.verdict)


def _capped(items: Sequence[Line], limit: int) -> Sequence[Line]:
    rest = len(items) - limit
    return [*items[:limit], Line(f"  … and {count(rest, 'more line')}")] if rest > 0 else items
