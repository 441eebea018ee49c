"""The environment variables that a production build of a project would see."""

import os
import re
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.config import find_root
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.target.jsconfig.values import Record, Unknown, Value

# In rising precedence, as Vite and Next.js load them.
_DOTENV_FILES = (".env", ".env.production", ".env.local", ".env.production.local")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*))""", re.MULTILINE
)
_NOT_SECRET = re.compile(r"(?:\w+_)?(?:SITE|SITE_URL|BASE|BASE_PATH|BASE_URL)|CI|GITHUB_ACTIONS")


class Environment(Struct, frozen=True):
    process: Record
    with_dotenv: Record
    """The same, with defaults from the project's ``.env`` files."""


def environment(folder: Path, settings: Settings) -> Environment:
    # Another project's config could leak one of our secrets into the URL that we request.
    trusted = settings.root == find_root(Path.cwd().resolve())
    process: dict[str, Value] = {
        name: value
        if trusted or _NOT_SECRET.fullmatch(name)
        else Unknown(f"another project's config may not read the environment variable {name}")
        for name, value in os.environ.items()
    }
    process["NODE_ENV"] = "production"
    return Environment(Record(process), Record(_dotenv(folder, settings) | process))


def _dotenv(folder: Path, settings: Settings) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for file in _DOTENV_FILES:
        try:
            text = read_text(folder / file, settings.limits.file_bytes).text
        except FileUnreadable:
            continue
        for name, *alternatives in _ASSIGNMENT.findall(text):
            value = "".join(alternatives).strip()
            expands = Unknown(f"{name} in {file} refers to another variable")
            values[name] = expands if "$" in value else value
    return values
