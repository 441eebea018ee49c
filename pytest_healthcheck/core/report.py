"""Everything that a run found: the only input of every output format."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from pytest_healthcheck.core.baseline import KnownFinding
from pytest_healthcheck.core.evidence import Fact, PageSummary
from pytest_healthcheck.core.gate import Gate
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.presentation import Presentation
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.settings import Profile
from pytest_healthcheck.core.status import Status, worst


class TargetReport(Struct, frozen=True, dict=True):
    suite: str
    name: str
    facts: Mapping[str, Fact]
    """Such as ``pages``, ``complete``, ``url``, ``stack`` and ``path``."""
    results: tuple[Result, ...]
    """In catalogue order."""
    presentation: Presentation
    pages: tuple[PageSummary, ...] = ()
    folder: Path | None = None
    """Where its pages or files are on disk, if that is not the project's root."""
    base: str = "/"
    """The site path under which ``folder`` is served."""

    @property
    def groups(self) -> dict[str, tuple[Result, ...]]:
        names = dict.fromkeys(result.group for result in self.results)
        return {name: tuple(r for r in self.results if r.group == name) for name in names}

    @property
    def status(self) -> Status:
        return worst(result.status for result in self.results)

    @cached_property
    def impacts(self) -> dict[Impact, int]:
        """Count the new findings, the most harmful first. Those that share a cause count once."""
        causes = {
            (finding.impact, result.id, finding.code, finding.shared_cause or finding.subject)
            for result in self.results
            for finding in result.new
            if not self.is_repeated(result, finding)
        }
        counts = Counter(impact for impact, *_ in causes)
        return {impact: counts[impact] for impact in reversed(Impact)}

    def is_repeated(self, result: Result, finding: ReportedFinding) -> bool:
        """Whether another new finding has the same cause and subject, and rates it worse."""
        own = (result.id, finding.code)
        return self._reporters.get(self._cause_of(finding), own) != own

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(page.path for page in self.pages)

    @cached_property
    def _reporters(self) -> dict[tuple[str, str], tuple[str, str]]:
        shared = [(r, finding) for r in self.results for finding in r.new if finding.cause]
        shared.sort(key=lambda pair: (-pair[1].impact.rank, -pair[0].status.rank))
        return {self._cause_of(f): (result.id, f.code) for result, f in reversed(shared)}

    def _cause_of(self, finding: ReportedFinding) -> tuple[str, str]:
        """A file is the same whether it is named by its site path or from the folder."""
        return finding.cause, finding.subject.removeprefix(self.base)


class Report(Struct, frozen=True, dict=True):
    version: str
    gate: Gate
    targets: tuple[TargetReport, ...] = ()
    timestamp: datetime = field(default_factory=lambda: datetime.now(UTC))
    today: date = field(default_factory=date.today)
    profile: Profile = "audit"
    strict: bool = False
    deselected: int = 0
    tools: Mapping[str, str | None] = field(default_factory=dict)
    fixed: tuple[KnownFinding, ...] = ()
    """Baseline entries that are no longer found."""
    notices: tuple[str, ...] = ()
    """Remarks about the run itself."""
    program: str = "pytest"
    """What the user ran, for the commands that the report suggests."""
    all_suites: bool = False
    """The run was ``--healthcheck=all``."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The report files of this run, by format, relative to the working folder if inside it."""
    pytest_failed: bool = False
    """pytest exits non-zero. If the gate passes, the cause is elsewhere, such as another test."""
    root: Path = field(default_factory=Path)
    config: Path | None = None
    """The configuration file."""

    @cached_property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for target in self.targets for result in target.results)

    @cached_property
    def impacts(self) -> dict[Impact, int]:
        """Count the new findings, the most harmful first. Those that share a cause count once."""
        return {i: sum(target.impacts[i] for target in self.targets) for i in reversed(Impact)}

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(
            "not_run" if result.gap == "not-run" else result.status.lower()
            for result in self.results
        )
        keys = ("pass", "warn", "fail", "skip", "error", "not_run")
        return {**{key: counts[key] for key in keys}, "deselected": self.deselected}
