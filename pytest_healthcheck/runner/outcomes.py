"""Runs a case as a test, and puts its result on pytest's report as plain data."""

import warnings
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from typing import Any

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core import warning
from pytest_healthcheck.core.case import ROOT_ID, Case
from pytest_healthcheck.core.changes import baseline_needs
from pytest_healthcheck.core.evidence import Evidence, Needs, Progress
from pytest_healthcheck.core.judge import judge
from pytest_healthcheck.core.redaction import Redactor, secrets_of
from pytest_healthcheck.core.result import to_plain
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.report.text import one_line
from pytest_healthcheck.runner.plan import Plan
from pytest_healthcheck.runner.progress import ProgressLine

ATTRIBUTE = "healthcheck"
"""On a test's report: ``{"result": ..., "facts": ...}``, in types that xdist can send."""

_WARNINGS = {
    "harness": warning.HarnessHealthWarning,
    "website": warning.WebsiteHealthWarning,
    "fleet": warning.FleetHealthWarning,
}


class Outcomes:
    """The pytest plugin of the process that runs checks. It holds one target's evidence."""

    def __init__(self, plan: Plan, cases: Mapping[str, Case], progress: ProgressLine) -> None:
        self._plan, self._cases, self._progress = plan, cases, progress
        self._redact = Redactor(secrets_of(plan.settings))
        self._selected: dict[str, list[Case]] = {}
        self._evidence: Evidence | None = None
        self._sent: dict[str, dict[str, Any]] = {}

    def select(self, cases: Iterable[Case]) -> None:
        for case in cases:
            if case.configured.severity != "off":
                self._selected.setdefault(case.scope, []).append(case)

    def run(self, case: Case) -> dict[str, Any]:
        """Judge a case, and return its result and its target's facts as plain data."""
        if self._evidence is None:
            selected = self._selected.get(case.scope, [case])
            needs = Needs(
                baseline_needs(case.suite, self._plan.baseline).union(
                    *(each.check.all_needs for each in selected)
                ),
                tuple(each.configured.thresholds for each in selected),
            )
            progress = Progress(lambda text: self._progress.show(self._redact(text)))
            self._evidence = Evidence(case.target.subject, self._plan.settings, needs, progress)
        try:
            result = judge(case, self._evidence, self._plan.baseline, self._redact)
        finally:
            self._progress.clear()
        sent: dict[str, Any] = to_plain(
            {"result": result, "facts": self._evidence.facts}, self._redact
        )
        # The list of pages is long, so it is sent only once.
        self._evidence.facts = replace(self._evidence.facts, pages=())
        return sent

    def test(self, case: Case) -> None:
        sent = self._sent[case.nodeid] = self.run(case)
        status = Status(sent["result"]["status"])
        detail = one_line(sent["result"]["detail"])
        if status is Status.SKIP:
            pytest.skip(detail)
        elif status is Status.WARN:
            category = _WARNINGS[case.suite.name]
            warnings.warn_explicit(f"{case.check.id}: {detail}", category, ROOT_ID, 0)
        elif status is not Status.PASS:
            pytest.fail(f"{case.check.id}: {detail}", pytrace=False)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.select(self._cases[i.nodeid] for i in session.items if i.nodeid in self._cases)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        case = self._cases.get(item.nodeid)
        if case is None:
            return (yield)
        following = self._cases.get(nextitem.nodeid) if nextitem else None
        # The verdict is data, so a project's warning filters must not change it.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", warning.HealthWarning)
            try:
                return (yield)
            finally:
                if following is None or following.scope != case.scope:
                    self.release()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        sent = self._sent.pop(item.nodeid, None)
        if sent is None:
            return (yield)
        result = sent["result"]
        item.user_properties += [
            ("healthcheck_status", result["status"]),
            ("healthcheck_message", one_line(result["detail"])),
        ]
        report = yield
        setattr(report, ATTRIBUTE, sent)
        if isinstance(report.longrepr, tuple):
            # A skip is otherwise placed in this file, under site-packages.
            report.longrepr = (ROOT_ID, 0, report.longrepr[2])
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self.release()

    def release(self) -> None:
        evidence, self._evidence = self._evidence, None
        if evidence is not None:
            # The verdicts stand, and a failed clean-up must not stop the other targets.
            with suppress(Exception):
                evidence.close()
