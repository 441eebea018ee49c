"""Finds and reads the files that configure a built folder's host."""

import os
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.target.jsconfig.values import Unknown, Value
from pytest_healthcheck.website.target.stack.settings_files import read_data


class HostFiles(Struct, frozen=True):
    built: Path
    settings: Settings
    base: str = "/"
    production: str = ""
    """The URL that the folder is published at, if known."""

    def has(self, *names: str) -> str:
        """Return the first of these names that the built folder has, or an empty string."""
        return next((name for name in names if os.path.exists(self.built / name)), "")

    def nearest(self, *names: str) -> Path | None:
        """Find a file in the built folder, or above it up to the project's root."""
        above = (f for f in self.built.parent.parents if f.is_relative_to(self.settings.root))
        folders = (self.built, self.built.parent, *above)
        return next(filter(os.path.isfile, (f / name for f in folders for name in names)), None)

    def text(self, name: str | Path) -> str:
        """Return a file of the built folder, or an empty string if there is none."""
        file = self.built / name
        try:
            limit = self.settings.limits.file_bytes
            return read_text(file, limit).text if os.path.isfile(file) else ""
        except FileUnreadable as error:
            raise CheckError(f"cannot read the host's rules: {file.name} {error}") from None

    def config(self, name: str) -> Value:
        """Parse the nearest TOML or JSON file of this name."""
        file = self.nearest(name)
        config = read_data(file, self.settings.limits) if file else None
        if isinstance(config, Unknown):
            raise CheckError(f"cannot read the host's rules: {config.reason}")
        return config
