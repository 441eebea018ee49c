"""Maps a finding's places to files of the repository, for tools that annotate source code."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import ReportedFinding
from pytest_healthcheck.report.digest import page_of


class Repository(Struct, frozen=True):
    top: Path
    project: Path
    """The audited root, which may be a folder inside the repository."""
    config: Path | None

    @classmethod
    def of(cls, report: Report) -> "Repository":
        project = Path(os.path.realpath(report.root))
        top = next((f for f in (project, *project.parents) if os.path.lexists(f / ".git")), project)
        return cls(top, project, report.config)

    def files(self, target: TargetReport, finding: ReportedFinding) -> Iterator[Location]:
        """Yield the finding's places that are files, relative to the repository's root."""
        for at in finding.locations or (Location(finding.subject),):
            if target.presentation.has_pages and at.where.startswith("/"):
                candidates = _page_files(target, page_of(target, at.where))
            elif finding.locations:
                candidates = [self.project / at.where]
            else:
                candidates = [(target.folder or self.project) / at.where]
            if file := next(filter(None, map(self._relative, candidates)), None):
                yield Location(file, at.line)

    def fallback(self) -> Location:
        """Return a file for findings that have none: the configuration, else a top-level file."""
        candidates = [
            *([self.config] if self.config else []),
            *sorted(self.project.glob("README*")),
            *sorted(self.project.glob("[!.]*")),
            *sorted(self.top.glob("*")),
        ]
        return Location(next(filter(None, map(self._relative, candidates)), "."))

    def _relative(self, path: Path) -> str | None:
        # A dangling link is a file of the repository too.
        if not os.path.lexists(path) or os.path.isdir(path):
            return None
        path = Path(os.path.realpath(path.parent), path.name)
        return path.relative_to(self.top).as_posix() if path.is_relative_to(self.top) else None


def _page_files(target: TargetReport, page: str) -> list[Path]:
    if target.folder is None or not page.startswith(target.base):
        return []
    name = unquote(page.partition("?")[0].removeprefix(target.base)).lstrip("/")
    return [
        target.folder / name,
        target.folder / name / "index.html",
        target.folder / f"{name}.html",
    ]
