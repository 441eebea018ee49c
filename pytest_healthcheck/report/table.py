"""Many small targets as one table: a row for each, and the counts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from pytest_healthcheck.core.presentation import Presentation
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import Result
from pytest_healthcheck.report import summary

NO_VERDICT = "-"

_HEALTH = {
    "PASS": "healthy",
    "WARN": "warning",
    "FAIL": "failed",
    "ERROR": "not checked",
    "NOT RUN": "not checked",
    "KNOWN": "known",
    "IGNORED": "ignored",
    "SKIP": "skipped",
}
_ALWAYS_COUNTED = ("healthy", "warning", "failed")


class Row(Struct, frozen=True):
    target: TargetReport
    state: str

    @property
    def health(self) -> str:
        return _HEALTH[self.state]

    @property
    def cells(self) -> tuple[str, ...]:
        states = {result.id: summary.state([result]) for result in self.target.results}
        checks = (states.get(check, "SKIP") for check in self.target.presentation.columns)
        return (self.target.name, *(NO_VERDICT if s == "SKIP" else s for s in checks), self.health)


class Table(Struct, frozen=True):
    title: str
    presentation: Presentation
    rows: tuple[Row, ...]
    remarks: tuple[str, ...]
    """What the table does not count: unchecked entries, and known and ignored findings."""
    is_whole_run: bool
    """There is no other target, so the findings follow the table instead of leading the report."""

    @staticmethod
    def health(state: str) -> str:
        return _HEALTH[state]

    @property
    def columns(self) -> tuple[str, ...]:
        checks = (check.rpartition(".")[2].title() for check in self.presentation.columns)
        return (self.presentation.kind, *checks, "Status")

    @property
    def counts(self) -> dict[str, int]:
        """The number of rows of each health."""
        found = Counter(row.health for row in self.rows)
        return {h: found[h] for h in _HEALTH.values() if found[h] or h in _ALWAYS_COUNTED}

    @property
    def size(self) -> int:
        """The number of rows that were not skipped."""
        return sum(row.health != "skipped" for row in self.rows)

    @property
    def totals(self) -> str:
        names = {"warning": "Warnings"}
        counts = (f"{names.get(h, h.capitalize())}: {n:,}" for h, n in self.counts.items())
        return f"{self.presentation.kind}s: {self.size:,}, {', '.join(counts)}"


def table_of(report: Report) -> Table | None:
    """Return the table, or None if no target is presented as one."""
    targets = [target for target in report.targets if target.presentation.tabular]
    if not targets:
        return None
    return Table(
        title=summary.title(targets[0], report),
        presentation=targets[0].presentation,
        rows=tuple(Row(t, summary.state(t.results)) for t in targets if t.presentation.columns),
        remarks=tuple(_remarks([result for target in targets for result in target.results])),
        is_whole_run=len(targets) == len(report.targets),
    )


def _remarks(results: Sequence[Result]) -> Iterator[str]:
    yield from (item for result in results for item in result.listed)
    known = [(r, finding) for r in results for finding in r.findings if finding.baselined]
    for result, finding in sorted(known, key=lambda pair: -pair[1].impact.rank):
        yield f"[known] {result.target} ({result.id}): {finding}"
    yield from (f"{r.target} ({r.id}): {r.ignored:,} ignored" for r in results if r.ignored)
