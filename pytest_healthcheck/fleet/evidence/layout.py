"""The contents of an agent's ``.aget/`` root, and what the framework expects there."""

import os
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.fleet.evidence.access import AgentFolder

FolderState = Literal["filled", "empty", "missing", "unreadable"]


class Layout(Struct, frozen=True):
    files: tuple[str, ...]
    """The names of the files in the ``.aget/`` root."""
    known_files: tuple[str, ...]
    """Globs for the files that the agent's version keeps there."""
    required: Mapping[str, FolderState]
    """The folders that the agent's version requires."""


@gatherer
def layout(agent: AgentFolder) -> Layout:
    expected = _expected()
    current = agent.version is not None and agent.version.major >= 3
    known = expected["known-files"] + ([] if current else expected["known-below-3"])
    required = expected["required-from-3"] if current else []
    aget = agent.folder / ".aget"
    return Layout(
        # A broken link is not a file: the symlinks check reports it.
        files=tuple(name for name in sorted(os.listdir(aget)) if os.path.isfile(aget / name)),
        known_files=tuple(known),
        required={name: _state(agent.folder / name) for name in required},
    )


@cache
def _expected() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("layout.toml").read_text("utf-8"))


def _state(folder: Path) -> FolderState:
    try:
        with os.scandir(folder) as entries:
            return "filled" if any(entries) else "empty"
    except PermissionError:
        return "unreadable"
    except OSError:
        return "missing"
