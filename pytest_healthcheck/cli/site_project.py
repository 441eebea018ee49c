"""Finds the site in a repository, and the commands that build it."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.website.target.stack.settings_files import text_or_empty

_SUBFOLDERS = ("website", "site", "docs", "www", "web")
_OUTPUT_FOLDERS = ("dist", "build", "public", "_site", "site", "out", "docs", ".")
_REQUIREMENTS = ("requirements-docs.txt", "docs/requirements.txt", "requirements.txt")
_STATIC_EXPORT = re.compile(r"""output\s*:\s*["'`]export""")
_NODE_COMMANDS = {
    "pnpm-lock.yaml": ("corepack enable", "pnpm install --frozen-lockfile", "pnpm run build"),
    "yarn.lock": ("corepack enable", "yarn install", "yarn run build"),
    "package-lock.json": ("npm ci", "npm run build"),
}


class SiteProject(Struct, frozen=True):
    """Paths are relative to the repository's root, with forward slashes."""

    generator: str = ""
    folder: str = "."
    output: str = ""
    """The built folder. Empty for a site that needs its own server."""
    tool: str = ""
    build: tuple[str, ...] = ()
    url: str = ""
    serve: str = ""


def find_site(root: Path, start: Path) -> SiteProject | None:
    generators = tomllib.loads((files(__package__) / "generators.toml").read_text("utf-8"))
    for folder in dict.fromkeys((start, root, *(root / name for name in _SUBFOLDERS))):
        for name, row in generators.items():
            if marker := next(
                (file for glob in row["markers"] for file in folder.glob(glob)), None
            ):
                return _generated(root, folder, name, row, marker)
    for name in _OUTPUT_FOLDERS:
        if os.path.isfile(root / name / "index.html"):
            return SiteProject(output=name)
    return None


def _generated(root: Path, folder: Path, name: str, row: Any, marker: Path) -> SiteProject:
    relative = folder.relative_to(root)
    build = tuple(row.get("build") or _node_commands(folder, root))
    if row["tool"] == "python" and (pins := next(_requirements(folder), None)):
        build = (f"pip install --requirement {pins}", *build)
    site = SiteProject(name, relative.as_posix(), "", row["tool"], build)
    if "serve" in row and not _STATIC_EXPORT.search(text_or_empty(marker, Limits.file_bytes)):
        return replace(site, url=row["url"], serve=in_folder(site.folder, row["serve"]))
    return replace(site, output=(relative / row["output"]).as_posix())


def _requirements(folder: Path) -> Iterator[str]:
    """Installed first, the project's own pins are kept by the commands that follow."""
    return (name for name in _REQUIREMENTS if os.path.isfile(folder / name))


def in_folder(folder: str, command: str) -> str:
    return command if folder == "." else f"cd {shlex.quote(folder)} && {command}"


def _node_commands(folder: Path, root: Path) -> tuple[str, ...]:
    for place in (folder, root):
        for lock_file, commands in _NODE_COMMANDS.items():
            if os.path.isfile(place / lock_file):
                return commands
    return ("npm install", "npm run build")
