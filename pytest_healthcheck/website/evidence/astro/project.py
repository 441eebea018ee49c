"""An Astro project's folders and config."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.crawl.start_page import StartPage
from pytest_healthcheck.website.target.folder import walk_files
from pytest_healthcheck.website.target.jsconfig.values import Call, Unknown, Value, get, items
from pytest_healthcheck.website.target.site import Site
from pytest_healthcheck.website.target.stack.detect import STARLIGHT
from pytest_healthcheck.website.target.stack.published_url import as_base, script_config


class AstroProject(Struct, frozen=True):
    folder: Path
    root: Path
    """The audited root. Reported paths are relative to it."""
    config_file: Path
    config: Value

    def relative(self, path: Path) -> str:
        start = self.root if path.is_relative_to(self.root) else self.folder
        return Path(os.path.relpath(path, start)).as_posix()

    def directory(self, key: str, default: str) -> Path:
        """Return the folder that a config key such as ``srcDir`` sets."""
        value = require_known(get(self.config, key), key)
        return Path(os.path.normpath(self.folder / (value if isinstance(value, str) else default)))

    @property
    def base(self) -> str:
        value = require_known(get(self.config, "base"), "base")
        return as_base(value) if isinstance(value, str) else "/"

    @property
    def starlight(self) -> Call | Unknown | None:
        """The ``starlight()`` integration, or an unreadable entry that might be it."""
        integrations = items(get(self.config, "integrations"))
        unreadable = (item for item in integrations if type(item) is Unknown)
        return call_of(STARLIGHT, integrations) or next(unreadable, None)


@gatherer
def astro_project(site: Site, start_page: StartPage, settings: Settings) -> AstroProject:
    # Raises if the site is unreachable, which blocks these checks like all others.
    start_page.require_reachable()
    stack = site.stack
    if stack is None or not stack.is_astro or stack.config is None:
        raise Skip("no astro.config file was found")
    return AstroProject(stack.folder, settings.root, stack.config, script_config(stack, settings))


def require_known(value: Value, what: str) -> Value:
    """Return the value, or skip the check that needs it."""
    if isinstance(value, Unknown):
        raise Skip(f"{what} cannot be read: {value.reason}")
    return value


def call_of(package: str, values: tuple[Value, ...]) -> Call | None:
    return next((v for v in values if isinstance(v, Call) and v.package == package), None)


def files_under(folder: Path) -> Iterator[Path]:
    """List a folder's files, except dot files. A missing folder has none."""

    def on_error(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise CheckError(f"{error.filename} cannot be read: {error.strerror}")

    return walk_files(folder, lambda name: name[0] == "." or name == "node_modules", on_error)
