"""Reads the framework's version from ``.aget/version.json``."""

import json
import re
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.textfile import FileUnreadable, read_bytes

VERSION_FILE = ".aget/version.json"

_VERSION = re.compile(r"[vV]?(\d{1,9}(?:\.\d{1,9})*)(?:[-+.A-Za-z].*)?", re.ASCII)


class InvalidVersionFile(FileUnreadable):
    """The file's content is not a JSON object."""


class Version(Struct, frozen=True):
    text: str
    """As written, without a leading ``v``."""
    numbers: tuple[int, ...]

    @property
    def major(self) -> int:
        return self.numbers[0]

    @property
    def minor(self) -> int:
        return (*self.numbers, 0)[1]

    def covers(self, other: "Version") -> bool:
        """Whether this version includes the other: ``3.10`` covers ``3.10.2``."""
        padded = other.numbers + (0,) * len(self.numbers)
        return padded[: len(self.numbers)] == self.numbers


def parse_version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text.strip())
    return Version(match[0].lstrip("vV"), tuple(map(int, match[1].split(".")))) if match else None


def declared_version(agent: Path, limit: int) -> str:
    """Return ``aget_version`` as written, or an empty string. Raises FileUnreadable."""
    try:
        # Given bytes, json accepts Unicode only; AGET's own scripts fail on an invalid byte too.
        # Numbers stay text, because 3.10 would become 3.1 as a float.
        document = json.loads(
            read_bytes(agent / VERSION_FILE, limit), parse_float=str, parse_int=str
        )
    except UnicodeDecodeError as error:
        raise InvalidVersionFile(
            f"is not valid {error.encoding.upper()} at byte {error.start}"
        ) from None
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON: {error.msg} (line {error.lineno})"
        raise InvalidVersionFile(problem if error.doc.strip() else "is empty") from None
    except RecursionError:
        raise InvalidVersionFile("is nested too deeply to be read") from None
    if not isinstance(document, dict):
        raise InvalidVersionFile("is not a JSON object")
    value = document.get("aget_version")
    return value.strip() if isinstance(value, str) else ""
