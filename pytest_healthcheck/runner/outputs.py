"""The files that a run writes: reports, their placeholders at start-up, and the baseline."""

import os
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_healthcheck import __version__
from pytest_healthcheck.core.atomic import write_atomically
from pytest_healthcheck.core.baseline_file import update_baseline
from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.gate import Gate, Verdict
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.report import formats
from pytest_healthcheck.runner.notices import newly_accepted
from pytest_healthcheck.runner.plan import Plan

OWN_FORMATS = ("json", "html", "md", "sarif", "csv")


class Outputs:
    def __init__(self, config: pytest.Config) -> None:
        self._config, option = config, config.option
        self.is_audit = not (option.collectonly or option.setuponly or option.setupplan)
        self._files: list[tuple[str, Path]] = []
        self._draft: Path | None = None
        self._choose({kind: getattr(option, f"healthcheck_{kind}") for kind in OWN_FORMATS})

    def use(self, settings: Settings, *, audits_site: bool) -> None:
        """Take the files that the resolved settings ask for."""
        self._choose({kind: getattr(settings, kind) for kind in OWN_FORMATS})
        if settings.report and audits_site:
            dated = f"docs/website-health/report-{settings.today.isoformat()}.md"
            self._files.append(("md", settings.root / dated))
        if settings.baseline_update and settings.baseline and self.is_audit:
            _verify_writable(settings.baseline)
        inputs = (settings.baseline, settings.source, settings.registry, settings.ahrefs)
        taken = {os.path.realpath(path) for path in inputs if path is not None}
        for _, path in self._files:
            if os.path.realpath(path) in taken and not _is_stream(path):
                self._files = []
                raise ConfigError(
                    f"{path} is given both as a report file and as another report or an input"
                )
            taken.add(os.path.realpath(path))

    def _choose(self, named: dict[str, str | Path | None]) -> None:
        here = self._config.invocation_params.dir
        files = [(kind, here / os.path.expanduser(path)) for kind, path in named.items() if path]
        other_plugins = {"html": "htmlpath", "junit": "xmlpath"}
        if self._config.getoption("json_report", False):
            other_plugins["json-report"] = "json_report_file"
        for kind, name in other_plugins.items():
            path = self._config.getoption(name, None)
            if path and path.lower() != "none":
                files.append((kind, here / os.path.expanduser(os.path.expandvars(path))))
        self._files = list(dict.fromkeys(files)) if self.is_audit else []

    @property
    def shown(self) -> dict[str, str]:
        here = self._config.invocation_params.dir
        return {
            kind: (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
            for kind, path in self._files
            if kind in OWN_FORMATS
        }

    def write_placeholders(self, reason: str, *, existing_only: bool = False) -> None:
        """Replace each report, so that a killed run leaves no older green one behind."""
        report = Report(__version__, Gate(Verdict.INCOMPLETE, (reason,), (reason,)))
        # A pipe cannot be written twice, and holds no older report.
        files = [(k, p) for k, p in self._files if not _is_stream(p)]
        if existing_only:
            files = [
                (kind, path) for kind, path in files if kind in OWN_FORMATS and os.path.isfile(path)
            ]
        if problems := list(self._write(files, report)):
            raise ConfigError(problems[0])

    def redirect_pytest_html(self) -> None:
        """Have pytest-html write to a draft, which becomes the report in one step."""
        option = self._config.option
        if hasattr(option, "htmlpath") and any(kind == "html" for kind, _ in self._files):
            folder = tempfile.TemporaryDirectory(prefix="healthcheck-")
            self._config.add_cleanup(folder.cleanup)
            self._draft = Path(folder.name, "report.html")
            option.htmlpath, option.self_contained_html = str(self._draft), True

    def discard_draft(self, error: OSError) -> str:
        """Go on without pytest-html's part, and say why. Any other error is raised again."""
        frames = traceback.walk_tb(error.__traceback__)
        modules = {frame.f_globals.get("__package__") for frame, _ in frames}
        if self._draft is None or "pytest_html" not in modules:
            raise error
        self._draft.unlink(missing_ok=True)
        return _cannot_write(self._draft, error)

    def write(self, report: Report) -> list[str]:
        """Write every report, and say which could not be written."""
        problems = list(
            self._write([file for file in self._files if file[0] in OWN_FORMATS], report)
        )
        if self._draft is not None:
            self._silence_pytest_html()
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        if summary and os.environ.get("GITHUB_ACTIONS") == "true":
            try:
                with open(summary, "a", encoding="utf-8", errors="backslashreplace") as file:
                    file.write(formats.render("md", report))
            except OSError as error:
                problems.append(_cannot_write(Path(summary), error))
        return problems

    def update_baseline(self, plan: Plan, report: Report) -> Report:
        path = plan.settings.baseline
        if path is None or not plan.settings.baseline_update:
            return report
        updates = [(r.stored_target, r.id, r.update) for r in report.results if r.update]
        problem = next((f"{name}: {each.refusal}" for name, _, each in updates if each.refusal), "")
        if not problem:
            try:
                baseline = update_baseline(path, updates, plan.settings.limits.lock_seconds)
            except OSError as error:
                problem = _cannot_write(path, error)
            except ConfigError as error:
                problem = str(error)
            else:
                notice = f"Baseline written to {path}: {len(baseline.findings())} known."
                notices = (*report.notices, notice, *newly_accepted(plan.baseline, report.results))
                return replace(report, notices=notices)
        notice, gate = f"The baseline was not changed: {problem}.", report.gate
        verdict = Verdict.FAIL if gate.verdict is Verdict.FAIL else Verdict.INCOMPLETE
        gate = Gate(verdict, (*gate.reasons, notice), (*gate.gaps, notice))
        return replace(report, gate=gate, fixed=(), notices=(*report.notices, notice))

    def _write(self, files: list[tuple[str, Path]], report: Report) -> Iterator[str]:
        draft = self._draft.read_text("utf-8") if self._draft and self._draft.exists() else ""
        for kind, path in files:
            try:
                write_atomically(path, formats.render(kind, report, draft))
            except OSError as error:
                yield _cannot_write(path, error)

    def _silence_pytest_html(self) -> None:
        """It would announce the draft's path."""
        from pytest_html.basereport import BaseReport

        for plugin in self._config.pluginmanager.get_plugins():
            if isinstance(plugin, BaseReport):
                self._config.pluginmanager.unregister(plugin)


def _is_stream(path: Path) -> bool:
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError:
        return False


def _verify_writable(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise ConfigError(_cannot_write(path, error)) from None


def _cannot_write(path: Path, error: OSError) -> str:
    return f"cannot write {path}: {error.strerror or error}"
