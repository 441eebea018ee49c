"""Finds a site's project by its marker files. No script is parsed here."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import ConfigError, did_you_mean
from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.website.target.jsconfig.values import Record, Unknown, Value, get
from pytest_healthcheck.website.target.stack.settings_files import (
    first_file,
    read_data,
    text_or_empty,
)

STARLIGHT = "@astrojs/starlight"
STACK_GROUPS = frozenset({"astro", "starlight"})

_GROUPS = {"astro": frozenset({"astro"}), "astro-starlight": STACK_GROUPS}
# npm init sets the homepage to the repository's page, which is not the project's site.
_REPOSITORY_PAGE = re.compile(
    r"#readme$|^https?://(?:(?:www\.)?(?:github|gitlab)\.com|[^/]+/package)/"
)
_SCRIPTS = ("mjs", "js", "ts", "mts", "cjs", "cts")
_HUGO_FORMATS = ("toml", "yaml", "yml", "json")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies")


class Stack(Struct, frozen=True):
    name: str
    framework: str
    """The same as ``name``, except for Netlify, where it is the stack in the base folder."""
    folder: Path
    config: Path | None
    """The framework's marker file. A stack chosen by the user may have none."""

    @property
    def is_astro(self) -> bool:
        return "astro" in self.groups

    @property
    def groups(self) -> frozenset[str]:
        """The groups of checks that only this stack has."""
        return _GROUPS.get(self.framework, frozenset())


def detect_stack(settings: Settings, built: Path | None = None) -> Stack | None:
    """Find the first match: around a built folder, then from the current folder up to the root."""
    names = _candidates(settings.stack)
    for folder in _folders(settings, built):
        if stack := _match(folder, names, settings.limits):
            return stack
    return Stack(names[0], names[0], settings.start, None) if settings.stack else None


def hugo_configs(folder: Path) -> list[Path]:
    """List the files that can set ``baseURL`` for a production build, highest priority first."""
    places = (folder / "config/production", folder / "config/_default", folder)
    names = [f"{stem}.{format}" for stem in ("hugo", "config") for format in _HUGO_FORMATS]
    return [file for place in places if (file := first_file(place, names))]


def hugo_base_url(config: Path, limits: Limits) -> Value:
    table = read_data(config, limits)
    if not isinstance(table, Record):
        return table if isinstance(table, Unknown) else None
    return next((value for key, value in table.fields.items() if key.lower() == "baseurl"), None)


def _candidates(name: str | None) -> list[str]:
    if name is None:
        return list(_MARKERS)
    if name.lower() not in _MARKERS:
        hint = did_you_mean(name, _MARKERS) or f" (choose from {', '.join(_MARKERS)})"
        raise ConfigError(f"stack: unknown stack {name!r}{hint}")
    return [name.lower()]


def _folders(settings: Settings, built: Path | None) -> Iterator[Path]:
    for start in (built.parent, settings.start) if built else (settings.start,):
        if start is settings.start and not start.is_relative_to(settings.root):
            start = settings.root
        yield start
        yield from (folder for folder in start.parents if folder.is_relative_to(settings.root))


def _match(folder: Path, names: list[str], limits: Limits) -> Stack | None:
    for name in names:
        # If the user chose Starlight, package.json does not have to list it.
        marker = _MARKERS["astro" if names == ["astro-starlight"] else name]
        if config := marker(folder, limits):
            stack = Stack(name, name, folder, config)
            return _with_framework(stack, limits) if name == "netlify" else stack
    return None


def _with_framework(netlify: Stack, limits: Limits) -> Stack:
    base = get(read_data(netlify.folder / "netlify.toml", limits), "build", "base")
    # Netlify resolves even "/docs" against the repository root.
    folder = netlify.folder / base.lstrip("/") if isinstance(base, str) else netlify.folder
    others = [name for name in _MARKERS if name != "netlify"]
    inner = _match(Path(os.path.normpath(folder)), others, limits)
    return replace(inner, name="netlify") if inner else netlify


def _script(stem: str) -> Callable[[Path, Limits], Path | None]:
    return lambda folder, limits: first_file(folder, (f"{stem}.{end}" for end in _SCRIPTS))


def _starlight(folder: Path, limits: Limits) -> Path | None:
    config = _MARKERS["astro"](folder, limits)
    package = read_data(folder / "package.json", limits) if config else None
    if config and isinstance(package, Unknown):
        return config if STARLIGHT in text_or_empty(config, limits.file_bytes) else None
    listed = any(isinstance(get(package, table, STARLIGHT), str) for table in _DEPENDENCIES)
    return config if listed else None


def _hugo(folder: Path, limits: Limits) -> Path | None:
    for config in hugo_configs(folder):
        # Other tools use these names too: a config.json with a baseURL often configures an API.
        is_hugo = config.parent != folder or config.suffix == ".toml"
        is_hugo = is_hugo or os.path.isdir(folder / "content")
        if config.stem == "hugo" or (is_hugo and isinstance(hugo_base_url(config, limits), str)):
            return config
    return None


def _generic(folder: Path, limits: Limits) -> Path | None:
    package = folder / "package.json"
    homepage = get(read_data(package, limits), "homepage")
    if isinstance(homepage, Unknown):
        # Match anyway, so that reading the URL reports what is wrong with the file.
        return package if "homepage" in text_or_empty(package, limits.file_bytes) else None
    is_site = homepage and isinstance(homepage, str) and not _REPOSITORY_PAGE.search(homepage)
    return package if is_site else None


_MARKERS: dict[str, Callable[[Path, Limits], Path | None]] = {
    "astro-starlight": _starlight,
    "astro": _script("astro.config"),
    "hugo": _hugo,
    "netlify": lambda folder, limits: first_file(folder, ["netlify.toml"]),
    "nextjs": _script("next.config"),
    "gatsby": _script("gatsby-config"),
    "generic": _generic,
}
