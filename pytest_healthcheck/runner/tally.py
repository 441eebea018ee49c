"""Collects the results that arrive, and accounts for each selected check that sent none."""

from collections.abc import Collection, Mapping
from typing import Any

import pytest
from msgspec.structs import replace

from pytest_healthcheck import __version__
from pytest_healthcheck.core.case import Case
from pytest_healthcheck.core.evidence import Fact, PageSummary
from pytest_healthcheck.core.gate import decide
from pytest_healthcheck.core.redaction import Redactor, secrets_of
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import Result, result_from_plain, to_plain
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.runner.notices import idle_ignores, renamed_target
from pytest_healthcheck.runner.outcomes import ATTRIBUTE
from pytest_healthcheck.runner.plan import Plan


class Tally:
    def __init__(self, plan: Plan, cases: Mapping[str, Case]) -> None:
        self._plan, self._cases = plan, cases
        self._redact = Redactor(secrets_of(plan.settings))
        self.selected: Collection[str] = cases
        self._results: dict[str, Result] = {}
        self._facts: dict[str, Mapping[str, Fact]] = {}
        self._pages: dict[str, tuple[PageSummary, ...]] = {}
        self._tools: dict[str, str | None] = {}
        self._crashed_workers: dict[str, str] = {}
        self._failed_project_tests: set[str] = set()

    def record(self, case: Case, sent: Mapping[str, Any]) -> None:
        self._results[case.nodeid] = result_from_plain(sent["result"])
        self._facts[case.scope] = sent["facts"]["target"]
        self._tools |= sent["facts"]["tools"]
        if pages := sent["facts"]["pages"]:
            self._pages[case.scope] = tuple(PageSummary(**page) for page in pages)

    def add(self, report: pytest.TestReport) -> None:
        case = self._cases.get(report.nodeid)
        if case is None:
            if report.failed:
                self._failed_project_tests.add(report.nodeid)
            return
        if sent := getattr(report, ATTRIBUTE, None):
            self.record(case, sent)
        elif report.failed:
            cause = (report.longreprtext.strip().splitlines() or ["unknown"])[-1]
            if report.when in ("setup", "call", "teardown"):
                crash = getattr(report.longrepr, "reprcrash", None)
                cause = f"pytest's {report.when} failed: {crash.message if crash else cause}"
            else:
                self._crashed_workers[case.scope] = (
                    f"the worker that audited {case.target.name} crashed"
                )
            self._results[case.nodeid] = self._redacted(case.result(Status.ERROR, cause))
        elif report.skipped:
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else "no reason given"
            self._results[case.nodeid] = self._not_run(case, f"another plugin skipped it: {why}")

    def report(self, stopped: str) -> Report:
        """Build the report. ``stopped`` says why the run ended early, if it did."""
        by_target: dict[str, list[Case]] = {}
        for nodeid, case in self._cases.items():
            if nodeid in self.selected:
                by_target.setdefault(case.scope, []).append(case)
        targets = tuple(self._target(cases, stopped) for cases in by_target.values())
        results = [result for target in targets for result in target.results]
        settings = self._plan.settings
        notices = (*self._plan.notices, *idle_ignores(settings, results))
        if settings.agent is None:
            names = {self._redact(target.alias or target.name) for target in self._plan.targets}
            notices += tuple(renamed_target(self._plan.baseline, results, names))
        if failed := len(self._failed_project_tests):
            notices += (
                f"{failed} of the project's own tests failed; the gate does not count them.",
            )
        return Report(
            version=__version__,
            gate=decide(results, settings.require),
            targets=targets,
            today=settings.today,
            profile=settings.profile,
            strict=settings.strict,
            deselected=len(self._cases) - len(results),
            tools=dict(sorted(self._tools.items())),
            fixed=tuple(sorted(known for result in results for known in result.fixed)),
            notices=notices,
            all_suites=self._plan.activation.everything,
            root=settings.root,
            config=settings.source,
        )

    def _target(self, cases: list[Case], stopped: str) -> TargetReport:
        target, scope = cases[0].target, cases[0].scope
        cause = self._crashed_workers.get(scope) or stopped or "pytest ended before it"
        results = [self._results.get(case.nodeid) or self._not_run(case, cause) for case in cases]
        facts = {**to_plain(target.facts, self._redact), **self._facts.get(scope, {})}
        if any(result.gap == "not-run" for result in results):
            facts["complete"] = False
        return TargetReport(
            suite=target.suite,
            name=self._redact(target.name),
            facts=facts,
            results=tuple(results),
            presentation=cases[0].suite.subjects[type(target.subject)],
            pages=self._pages.get(scope, ()),
            folder=target.folder,
            base=target.base,
        )

    def _not_run(self, case: Case, cause: str) -> Result:
        return self._redacted(case.result(Status.ERROR, f"not run: {cause}", "not-run"))

    def _redacted(self, result: Result) -> Result:
        return replace(
            result, target=self._redact(result.target), detail=self._redact(result.detail)
        )
