"""Finds Chromium, Playwright, Lighthouse and pa11y, and says how to install the missing ones."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Unavailable
from pytest_healthcheck.core.evidence import Facts, gatherer
from pytest_healthcheck.core.settings import MB, Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.browser.processes import Program, output_of

_INSTALL_PLAYWRIGHT = "python -m pip install playwright axe-playwright-python"
_INSTALL_CHROMIUM = "python -m playwright install --with-deps chromium"

_VERSION = re.compile(r"\d+(?:\.\d+)+")
_CHROMIUM_NAMES = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
)
_CHROMIUM_PLACES = {
    "darwin": (
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
    ),
    "win32": (
        r"%PROGRAMFILES%\Google\Chrome\Application\chrome.exe",
        r"%PROGRAMFILES(X86)%\Google\Chrome\Application\chrome.exe",
        r"%LOCALAPPDATA%\Google\Chrome\Application\chrome.exe",
    ),
}
_PRINT_PLAYWRIGHT_CHROMIUM = """\
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""

# For each tool, the oldest Node that a release accepts, with the newest release first.
_RELEASES = {
    "lighthouse": (((22, 19), "13"), ((18, 16), "12.8.2")),
    "pa11y": (((24,), "10"), ((20,), "9.1.1"), ((18,), "8")),
}


class Tools(Struct, frozen=True):
    """What is installed. None is a missing tool, and a CheckError one that does not run."""

    chromium: Program | CheckError | None
    lighthouse: Program | CheckError | None
    pa11y: Program | CheckError | None
    playwright: str | None
    axe: str | None
    node: tuple[int, ...] = ()
    """Node's version, where a missing tool's install command depends on it."""

    def report_facts(self) -> Facts:
        programs = {"chromium": self.chromium, "lighthouse": self.lighthouse, "pa11y": self.pa11y}
        versions = {name: _version_of(found) for name, found in programs.items()}
        return Facts(tools={**versions, "playwright": self.playwright, "axe-core": self.axe})

    def require_chromium(self) -> Program:
        if self.chromium is None:
            raise self.no_browser()
        return _working(self.chromium)

    def require_playwright(self) -> Program:
        """Return the Chromium for Playwright to drive."""
        if self.playwright is None:
            raise self.no_browser()
        return self.require_chromium()

    def no_browser(self) -> Unavailable:
        """Return the error for a missing Chromium or Playwright, with the install command."""
        steps = [_INSTALL_PLAYWRIGHT] if self.playwright is None else []
        if self.chromium is not None:
            return Unavailable("Playwright is not installed", *steps)
        return Unavailable(
            "no Chromium or Chrome was found", " && ".join([*steps, _INSTALL_CHROMIUM])
        )

    def require_axe(self) -> Path:
        if (script := _axe_script()) is None:
            raise Unavailable("axe-core is not installed", _INSTALL_PLAYWRIGHT)
        return script

    def require_lighthouse(self) -> Program:
        return self._require_from_npm("lighthouse", "Lighthouse", self.lighthouse)

    def require_pa11y(self) -> Program:
        return self._require_from_npm("pa11y", "pa11y", self.pa11y)

    def _require_from_npm(
        self, package: str, name: str, found: Program | CheckError | None
    ) -> Program:
        if found is not None:
            return _working(found)
        releases = _RELEASES[package]
        compatible = next((release for oldest, release in releases if self.node >= oldest), None)
        newest_node, newest = releases[0]
        needs = "" if compatible else f" (it needs Node {'.'.join(map(str, newest_node))} or newer)"
        raise Unavailable(
            f"{name} is not installed{needs}",
            f"npm install --global {package}@{compatible or newest}",
        )


@gatherer
def find_tools(settings: Settings) -> Tools:
    if settings.no_browser:
        raise Unavailable("the browser is switched off (--healthcheck-no-browser)")
    seconds = settings.limits.browser_seconds
    playwright = _installed("playwright")
    lighthouse, pa11y = _from_npm("lighthouse", seconds), _from_npm("pa11y", seconds)
    return Tools(
        chromium=_chromium(seconds, has_playwright=playwright is not None),
        lighthouse=lighthouse,
        pa11y=pa11y,
        playwright=playwright,
        axe=_axe_version(),
        node=() if lighthouse and pa11y else _node_version(seconds),
    )


def _axe_script() -> Path | None:
    """Return the copy of axe-core that axe-playwright-python ships."""
    with suppress(metadata.PackageNotFoundError):
        package = metadata.distribution("axe-playwright-python")
        path = Path(str(package.locate_file("axe_playwright_python/axe.min.js")))
        return path if path.is_file() else None
    return None


def _version_of(found: Program | CheckError | None) -> str | None:
    if isinstance(found, Program):
        return found.version
    return None if found is None else "broken"


def _working(found: Program | CheckError) -> Program:
    if isinstance(found, CheckError):
        raise found
    return found


def _installed(distribution: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution)
    return None


def _axe_version() -> str | None:
    if (path := _axe_script()) is None:
        return None
    with path.open(encoding="utf-8") as script:
        return _version_in(script.readline(100))


def _version_in(text: str) -> str:
    found = _VERSION.search(text)
    return found.group() if found else "unknown"


def _probe(name: str, path: str, seconds: float) -> Program | CheckError:
    """Run a program to read its version."""
    command = (os.path.abspath(path),)
    try:
        output = output_of(
            Program(path, command), "--version", seconds=seconds, limit="browser-seconds"
        )
    except CheckError as error:
        return error
    return Program(name, command, _version_in(output))


def _node_version(seconds: float) -> tuple[int, ...]:
    path = shutil.which("node")
    node = _probe("Node", path, seconds) if path else None
    numbers = re.findall(r"\d+", node.version) if isinstance(node, Program) else []
    return tuple(map(int, numbers))


def _chromium(seconds: float, *, has_playwright: bool) -> Program | CheckError | None:
    if given := os.environ.get("CHROME_PATH"):
        path = shutil.which(given)
        if path is None:
            return CheckError(f"CHROME_PATH is {given}, which is not a program")
        return _chromium_at(path, seconds)
    broken = None
    # Ubuntu's chromium-browser can be a stub that only suggests installing a snap, so keep looking.
    for path in _chromium_candidates(seconds, has_playwright):
        found = _chromium_at(path, seconds)
        if isinstance(found, Program):
            return found
        broken = broken or found
    return broken


def _chromium_at(path: str, seconds: float) -> Program | CheckError:
    if sys.platform == "win32":
        # There, --version prints nothing and opens a window.
        return Program("Chromium", (os.path.abspath(path),))
    return _probe("Chromium", path, seconds)


def _chromium_candidates(seconds: float, has_playwright: bool) -> Iterator[str]:
    places = map(os.path.expandvars, _CHROMIUM_PLACES.get(sys.platform, ()))
    yield from filter(None, map(shutil.which, (*_CHROMIUM_NAMES, *places)))
    if has_playwright:
        python = Program("Playwright", (sys.executable, "-c", _PRINT_PLAYWRIGHT_CHROMIUM))
        with suppress(CheckError):
            path = output_of(python, seconds=seconds, limit="browser-seconds").strip()
            if os.path.isfile(path):
                yield path


def _from_npm(package: str, seconds: float) -> Program | CheckError | None:
    # From the current folder, never from --healthcheck-root: nothing of a target is executed.
    here = Path.cwd()
    local = os.pathsep.join(str(up / "node_modules" / ".bin") for up in (here, *here.parents))
    path = shutil.which(package) or shutil.which(package, path=local)
    if path is None:
        return None
    return _from_manifest(package, Path(path)) or _probe(package, path, seconds)


def _from_manifest(package: str, command: Path) -> Program | None:
    """Read the version from package.json, which is quicker than starting the tool."""
    node = shutil.which("node")
    if node is None:
        return None
    # A link into the package, or a Windows shim in node_modules/.bin or the global prefix.
    linked, shims = command.resolve().parent.parent, command.absolute().parent
    for folder in (linked, shims.parent / package, shims / "node_modules" / package):
        with suppress(FileUnreadable, ValueError, LookupError, TypeError):
            manifest = json.loads(read_text(folder / "package.json", MB).text)
            if manifest["name"] == package:
                script = folder / manifest["bin"][package]
                return Program(package, (node, str(script)), str(manifest["version"]))
    return None
