"""The controller's hooks: decides the gate, sets the exit code and has the reports written."""

import sys
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.case import Case
from pytest_healthcheck.core.gate import Gate, Verdict
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.report import json_format
from pytest_healthcheck.runner.console import Console
from pytest_healthcheck.runner.outcomes import ATTRIBUTE
from pytest_healthcheck.runner.outputs import Outputs
from pytest_healthcheck.runner.plan import Plan
from pytest_healthcheck.runner.tally import Tally

_COMMAND = "pytest-healthcheck"
_SUCCESS = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)


class Reporter:
    def __init__(
        self, config: pytest.Config, plan: Plan, cases: Mapping[str, Case], outputs: Outputs
    ) -> None:
        self._config, self._plan, self._cases, self._outputs = config, plan, cases, outputs
        self._tally = Tally(plan, cases)
        self._stopped = ""
        self._report: Report | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        outcome = yield
        if not self._config.pluginmanager.has_plugin("dsession"):
            self._select(item.nodeid for item in session.items)
        return outcome

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Iterable[str]) -> None:
        self._select(ids)

    def _select(self, nodeids: Iterable[str]) -> None:
        selected = {nodeid for nodeid in nodeids if nodeid in self._cases}
        self._tally.selected = selected
        if self._config.getoption("lf", False) or self._config.getoption("stepwise", False):
            return
        suites = {self._cases[nodeid].suite.name for nodeid in selected}
        empty = [name for name in self._plan.activation.suites if name not in suites]
        if empty or not suites:
            of = f" of the {empty[0]} suite" if empty else ""
            self._stopped = f"no check{of} is selected; see -m, -k and --deselect"
            raise pytest.UsageError(self._stopped)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._tally.add(report)
        if sent := getattr(report, ATTRIBUTE, None):
            # pytest keeps each report, and this copy of a large site's findings would be waste.
            setattr(report, ATTRIBUTE, {"result": {"status": sent["result"]["status"]}})

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, Any] | None:
        # report.outcome stays as it is: pytest-html knows no other values.
        sent = getattr(report, ATTRIBUTE, None)
        status = sent["result"]["status"] if sent else None
        if status == "WARN" and report.passed:
            return "passed", "w", ("WARN", {"yellow": True})
        return ("failed", "E", "ERROR") if status == "ERROR" and report.failed else None

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped = str(excinfo.value) or "interrupted by Ctrl-C"

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped = f"pytest crashed: {excinfo.exconly().splitlines()[0]}"

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """Decide before other plugins write their files, and write ours before the summary."""
        if not self._outputs.is_audit:
            return (yield)
        stopped = self._stopped or str(session.shouldfail or session.shouldstop or "")
        report = self._tally.report(stopped)
        if session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            reason = (stopped or "pytest reported a usage error",)
            report = replace(report, gate=Gate(Verdict.INCOMPLETE, reason, reason))
        else:
            report = self._outputs.update_baseline(self._plan, report)
        failed = session.exitstatus not in _SUCCESS
        report = replace(report, program=_program())
        self._report = report = replace(report, files=self._outputs.shown, pytest_failed=failed)
        if not report.gate.passes(strict=report.strict):
            _fail(session)
        problems = []
        try:
            return (yield)
        except OSError as error:
            problems.append(self._outputs.discard_draft(error))
        finally:
            if problems := problems + self._outputs.write(report):
                notices = (*report.notices, *problems)
                self._report = replace(report, notices=notices, pytest_failed=True)
                _fail(session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter, exitstatus: int
    ) -> Generator[None]:
        if self._report is None or exitstatus == pytest.ExitCode.USAGE_ERROR:
            return (yield)
        console = Console(terminalreporter, self._plan.settings.summary)
        with console.without_repeats(self._cases):
            yield
        console.show(self._report)
        return None

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        if self._report is not None:
            json_format.enrich(json_report, self._report)


def _program() -> str:
    """Whoever installed only the command has no ``pytest`` on their path."""
    return _COMMAND if Path(sys.argv[0]).stem == _COMMAND else "pytest"


def _fail(session: pytest.Session) -> None:
    if session.exitstatus in _SUCCESS:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
