"""Finds and reads a supervisor's registry."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.suite import NoTarget
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.core.yamltree import Node, YamlError, YamlMapping, YamlScalar, parse_yaml
from pytest_healthcheck.fleet.evidence.entries import RegistryEntry, entries_of, unlisted_entries

REGISTRY_FILES = (
    ".aget/registry/agents.yaml",
    ".aget/registry/FLEET_REGISTRY.yaml",
    ".aget/fleet/FLEET_STATE.yaml",
    ".aget/fleet/FLEET_REGISTRY.yaml",
    "FLEET_STATE.yaml",
    "FLEET_REGISTRY.yaml",
)


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    """The entry's name, followed by a number if an earlier entry has the same."""
    entry: RegistryEntry
    folder: Path | None
    listed_at: Location


class Registry(Struct, frozen=True):
    file: str
    """Relative to the root, if it is inside it."""
    supervisor: Path
    agents: tuple[Agent, ...]
    declared_active: YamlScalar | None
    """``metadata.active_agents``."""
    unlisted: tuple[RegistryEntry, ...]
    """These look like agents, but are not in a list of agents."""

    @property
    def checked(self) -> tuple[Agent, ...]:
        return tuple(agent for agent in self.agents if not agent.entry.retired)


class _NoAgentPaths(ConfigError):
    """The file can be read, but has no agent with a path."""


def registry_files(settings: Settings) -> list[Path]:
    if settings.registry is not None:
        return [settings.registry]
    return [
        settings.root / place for place in REGISTRY_FILES if os.path.lexists(settings.root / place)
    ]


def find_registry(settings: Settings) -> Registry:
    """Read the first registry that has an agent with a path."""
    # As in AGET's own scripts, the variable overrides the search.
    named = os.environ.get("AGET_FLEET_STATE")
    if named and settings.registry is None and "root" not in settings.given:
        settings = replace(settings, registry=Path(os.path.expanduser(named)))
    skipped = []
    for path in registry_files(settings):
        try:
            return _read(Path(os.path.abspath(path)), settings)
        except _NoAgentPaths as error:
            skipped.append(str(error))
    if skipped:
        raise ConfigError("; ".join(skipped))
    raise NoTarget(f"No fleet registry found. Create {REGISTRY_FILES[0]} first.")


def unique_names(names: Iterable[str]) -> Iterator[str]:
    """Number each repeat of a name, without taking a name that comes later."""
    names = list(names)
    taken = set(names)
    last: dict[str, int] = {}
    for name in names:
        unique = name
        while name in last and unique in taken:
            last[name] += 1
            unique = f"{name} ({last[name]})"
        last.setdefault(name, 1)
        taken.add(unique)
        yield unique


def _read(path: Path, settings: Settings) -> Registry:
    inside = path.is_relative_to(settings.root)
    file = (path.relative_to(settings.root) if inside else path).as_posix()
    document = _parse(path, file, settings)
    entries = entries_of(document)
    if not entries:
        line = (document.get("agents") or document).line
        raise _NoAgentPaths(f"{file}:{line} lists no agents under agents:, fleet: or portfolios:")
    if not any(entry.path for entry in entries):
        raise _NoAgentPaths(
            f"{file}:{entries[0].line} has no agent with a path: add path: to each entry"
        )
    supervisor = _supervisor(path, settings)
    names = unique_names(entry.name or "unnamed" for entry in entries)
    agents = tuple(
        Agent(name, entry, _folder(entry, supervisor), Location(file, entry.line))
        for name, entry in zip(names, entries, strict=True)
    )
    unlisted = unlisted_entries(document, entries)
    return Registry(file, supervisor, agents, _declared_active(document), unlisted)


def _parse(path: Path, file: str, settings: Settings) -> YamlMapping:
    try:
        document = parse_yaml(read_text(path, settings.limits.file_bytes).text, settings.limits)
    except FileUnreadable as error:
        raise ConfigError(f"{file} {error}") from None
    except YamlError as error:
        raise ConfigError(f"{file}:{error.line} cannot be read as YAML: {error}") from None
    if document is None:
        raise _NoAgentPaths(f"{file}:1 is empty, so it lists no agents")
    if not isinstance(document, YamlMapping):
        raise ConfigError(f"{file}:{document.line} is not a mapping with agents: or fleet:")
    return document


def _supervisor(registry: Path, settings: Settings) -> Path:
    """Return the root, unless the registry option names another supervisor's file."""
    if settings.registry is None or "root" in settings.given:
        return settings.root
    for folder in registry.parents[:2]:
        if folder.name == ".aget":
            return folder.parent
    return registry.parent if os.path.isdir(registry.parent / ".aget") else settings.root


def _folder(entry: RegistryEntry, supervisor: Path) -> Path | None:
    if not entry.path:
        return None
    try:
        return supervisor / os.path.expanduser(entry.path)
    except ValueError:
        return supervisor / entry.path


def _declared_active(document: YamlMapping) -> YamlScalar | None:
    metadata = document.get("metadata")
    count: Node | None = (
        metadata.get("active_agents") if isinstance(metadata, YamlMapping) else None
    )
    return count if isinstance(count, YamlScalar) and not count.is_null else None
