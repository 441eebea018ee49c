"""Runs one custom check on a few pages or files, for the check's own tests."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck import options
from pytest_healthcheck.core.check import Check
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.runner.api import AuditReport, run_suites
from pytest_healthcheck.runner.catalogue import load_suites, suite_of

__all__ = ["CheckResult", "run_check"]

_REGISTRY = "agents:\n  - name: agent\n    path: subject\n    status: active\n"


class CheckResult(Struct, frozen=True):
    status: str
    """``PASS``, ``WARN``, ``FAIL`` or ``SKIP``."""
    detail: str
    findings: list[dict[str, Any]]
    """As in the JSON report."""

    @property
    def codes(self) -> list[tuple[str, str, str]]:
        """Each finding's status, code and subject."""
        return [(each["status"], each["code"], each["subject"]) for each in self.findings]


def run_check(
    check: Check,
    *,
    pages: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    files: Mapping[str, str | bytes] | None = None,
    limits: Mapping[str, object] | None = None,
) -> CheckResult:
    """Judge a check with the real crawler or project reader. A crash raises AssertionError.

    :param pages: the HTML of a site by path, including ``/``.
    :param headers: sent with every page.
    :param files: the files of a project or an agent, or the other files of a site.
    :param limits: the check's thresholds.
    """
    __tracebackhide__ = True
    if pages is not None and "/" not in pages:
        raise ValueError("pages needs a start page at '/'")
    tree = {**(files or {}), **{_file_of(path): html for path, html in (pages or {}).items()}}
    if headers:
        tree["_headers"] = "/*\n" + "".join(f"  {name}: {v}\n" for name, v in headers.items())
    with tempfile.TemporaryDirectory(prefix="healthcheck-") as temporary:
        top = Path(temporary).resolve()
        _write(top / "subject", tree)
        _write(top, {".aget/registry/agents.yaml": _REGISTRY})
        settings = Settings(
            root=top / "subject",
            start=top / "subject",
            dir=top / "subject" if pages is not None else None,
            registry=top / ".aget/registry/agents.yaml",
            no_external=True,
            no_browser=True,
            checks={check.id: {k.replace("_", "-"): v for k, v in (limits or {}).items()}},
        )
        report = _run(check, settings)
    (result,) = report.results
    if result.status is Status.ERROR or result.gap == "blocked":
        raise AssertionError(f"{check.id} did not finish: {result.detail}")
    (entry,) = AuditReport(report).data["checks"]
    return CheckResult(entry["status"], entry["detail"], entry["findings"])


def _run(check: Check, settings: Settings) -> Report:
    suite = suite_of(check, load_suites(options.SUITES, Settings()).values())
    if (suite.name == "website") != (settings.dir is not None):
        raise ValueError("pass `pages` to a website check, and only `files` to any other")
    suites = {suite.name: replace(suite, checks=(check,))}
    return run_suites(suites, settings, "")


def _file_of(path: str) -> str:
    name = unquote(path).lstrip("/")
    if path.endswith("/"):
        return f"{name}index.html"
    return name if name.endswith((".html", ".htm")) else f"{name}.html"


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        file = Path(os.path.normpath(folder / name))
        if not file.is_relative_to(folder):
            raise ValueError(f"{name!r} must be a relative path inside the project")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
