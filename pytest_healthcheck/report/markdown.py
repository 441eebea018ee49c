"""The report as Markdown: what is broken first, and the rest folded."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.status import worst
from pytest_healthcheck.report import digest, recommendations, summary
from pytest_healthcheck.report.digest import Cluster
from pytest_healthcheck.report.table import Table, table_of
from pytest_healthcheck.report.text import markdown as md
from pytest_healthcheck.report.text import one_line

# GitHub rejects a comment of more than 65,536 characters. The margin is for a bot's own words.
MAX_CHARACTERS = 64_000

_SIGNS = {"PASS": "✓", "WARN": "⚠", "FAIL": "✗"}
_FINDING_SIGNS = {"PASS": "", "WARN": "⚠ ", "FAIL": "✗ "}
_MAX_UNFOLDED = 10
_MAX_FINDINGS = 20
_LIST_LIMITS = (200, 50, 10, 3)


def render(report: Report) -> str:
    """Shorten every list until the report fits in a comment."""
    clusters, plan = digest.clusters(report), recommendations.recommend(report)
    for limit in _LIST_LIMITS:
        text = "\n\n".join(_Writer(report, clusters, plan, limit).blocks()) + "\n"
        if len(text) <= MAX_CHARACTERS:
            return text
    return text[: text.rfind("\n", 0, MAX_CHARACTERS - 100)] + "\n\nThe rest was cut to fit.\n"


class _Writer(Struct, frozen=True):
    report: Report
    clusters: Sequence[Cluster]
    plan: recommendations.Recommendations
    limit: int
    """The maximum number of items in each list."""

    def blocks(self) -> Iterator[str]:
        report, outcome, table = self.report, summary.outcome(self.report), table_of(self.report)
        yield f"# Health check: {outcome.verdict}"
        yield f"**{outcome.headline}.** {outcome.explanation}".strip()
        if report.targets:
            yield summary.counts_line(report)
        yield from self._list(md(text) for text in (*report.gate.gaps, *report.notices))
        if table and table.is_whole_run:
            yield from self._table(table)
            yield from ["## Issues"] if self.clusters else []
        for impact in reversed(Impact):
            yield from self._section(impact)
        fixed = self._list(md(summary.fixed(known)) for known in report.fixed)
        yield from _folded(f"Fixed since the baseline ({len(report.fixed):,})", fixed)
        if report.targets:
            yield from _folded("Recommendations", self._recommendations())
            yield from _folded(f"All checks: {summary.totals(report)}", self._checks(table))

    def _section(self, impact: Impact) -> Iterator[str]:
        """Show the start of the most harmful section, unless that is advice. Fold the rest."""
        items = [item for c in self.clusters if c.impact is impact for item in self._items(c)]
        heading = digest.HEADINGS[impact]
        if items and impact is self.clusters[0].impact and impact is not Impact.ADVICE:
            yield f"### {heading}"
            yield from self._list(items[:_MAX_UNFOLDED])
            yield from _folded(f"{heading}, continued", self._list(items[_MAX_UNFOLDED:]))
        else:
            yield from _folded(f"{heading} ({self.report.impacts[impact]:,})", self._list(items))

    def _items(self, cluster: Cluster) -> Iterator[str]:
        name = f"`{cluster.result.id}`"
        if len(self.report.targets) > 1:
            name += f" ({md(cluster.target.name)})"
        listed = cluster.itemized(min(_MAX_FINDINGS, self.limit))
        if not listed:
            fix = f"\n  - Fix: {md(cluster.fix)}" if cluster.fix else ""
            yield f"{_FINDING_SIGNS[cluster.status]}{name}: {md(cluster.summary)}{fix}"
        for number, finding in enumerate(listed):
            fix = finding.fix or ("" if number else cluster.result.fix)
            notes = [*map(str, finding.details), *([f"Fix: {fix}"] if fix else [])]
            sign = _FINDING_SIGNS[cluster.status_of(finding)]
            text = f"{sign}{name}: {md(digest.sentence(finding))}"
            yield "\n  - ".join([text, *map(md, notes)])
        if listed and (rest := len(cluster.findings) - len(listed)):
            yield f"{name}: and {rest:,} more: {md(cluster.label)}"

    def _checks(self, table: Table | None) -> Iterator[str]:
        report = self.report
        yield f"**Overall: {report.gate.verdict}**, with the {report.profile} profile"
        sections = [t for t in summary.ranked(report) if not t.presentation.tabular]
        for target in sections[: self.limit]:
            yield from self._target(target)
        if len(sections) > self.limit:
            yield f"{len(sections) - self.limit:,} more targets are not shown."
        if table and not table.is_whole_run:
            yield from self._table(table)
        if report.tools:
            yield f"Tools: {md(summary.tools(report))}"
        time = f"{report.timestamp:%Y-%m-%d %H:%M} UTC"
        yield f"Written by pytest-healthcheck {report.version}, {time}."

    def _target(self, target: TargetReport) -> Iterator[str]:
        yield f"## {md(summary.title(target, self.report))}"
        about = (summary.coverage(target), summary.passed(target.results))
        yield md(" · ".join(filter(None, about)))
        for group, results in target.groups.items():
            heading = md(target.presentation.heading(group))
            yield f"### {heading}: {worst(result.status for result in results)}"
            yield from self._list(
                f"{_sign(summary.state([result]))} `{result.id}` {md(result.name)}: "
                + md(result.detail)
                for result in sorted(results, key=lambda result: -result.status.rank)
            )

    def _table(self, table: Table) -> Iterator[str]:
        yield f"## {md(table.title)}"
        yield table.totals
        shown = table.rows
        if len(shown) > _MAX_UNFOLDED:
            worst_first = sorted(shown, key=lambda row: -summary.STATES.index(row.state))
            shown = tuple(worst_first[: self.limit])
        rows = [table.columns, ["---"] * len(table.columns)]
        rows += [[md(row.target.name), *row.cells[1:]] for row in shown]
        grid = ["\n".join(f"| {' | '.join(cells)} |" for cells in rows)]
        if len(table.rows) > _MAX_UNFOLDED:
            grid = _folded(f"{len(shown):,} of {len(table.rows):,} rows, worst first", grid)
        yield from grid
        yield from self._list(map(md, table.remarks))

    def _recommendations(self) -> Iterator[str]:
        plan, several = self.plan, len(self.report.targets) > 1
        for name, items, nothing in plan.lists:
            yield f"### {name}"
            yield from self._list(
                f"**{item.impact.capitalize()}**, {md(item.heading)}: `{item.check}`"
                + (f" ({md(item.target)})" if several else "")
                + f" at {md(item.where)}. {md(item.how)}"
                + (f" ({item.why})" if item.why else "")
                for item in items
            ) or [nothing]
        yield "### Install to Unlock"
        installs = (f"{_code(i.command)} adds {md(', '.join(i.unlocks))}" for i in plan.install)
        yield from self._list(installs) or [recommendations.NO_INSTALLS]
        if plan.next_steps:
            yield "### Next Steps"
            yield from self._list(f"{md(s.purpose)}: {_code(s.command)}" for s in plan.next_steps)

    def _list(self, items: Iterable[str]) -> list[str]:
        """Return the list as one block, or no block if it is empty."""
        lines = [f"- {item}" for item in items]
        if len(lines) > self.limit:
            lines[self.limit :] = [f"- and {len(lines) - self.limit:,} more"]
        return ["\n".join(lines)] if lines else []


def _folded(caption: str, blocks: Iterable[str]) -> list[str]:
    """The caption is HTML, so it must not contain a target's text."""
    inside = list(blocks)
    return [f"<details><summary>{caption}</summary>", *inside, "</details>"] if inside else []


def _sign(state: str) -> str:
    return _SIGNS.get(state, rf"\[{state}\]")


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{one_line(text)}{pad}{fence}"
