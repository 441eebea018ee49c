"""Where each agent of the fleet is installed, and at which version."""

import os
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileUnreadable
from pytest_healthcheck.fleet.evidence.registry import Agent, Registry
from pytest_healthcheck.fleet.evidence.version import Version, declared_version, parse_version

_POLICY_FILE = ".aget/adoption_policy.json"


class InstalledAgent(Struct, frozen=True):
    agent: Agent
    identity: object
    """Equal for two paths that resolve to the same folder."""
    version: Version | None


class Installations(Struct, frozen=True):
    agents: tuple[InstalledAgent, ...]
    """The agents that have a path and are not retired."""


class AdoptionPolicy(Struct, frozen=True):
    """The supervisor wants its agents to keep up with it."""

    supervisor_version: Version | None


@gatherer
def installations(registry: Registry, settings: Settings) -> Installations:
    return Installations(
        tuple(
            InstalledAgent(agent, _identity(agent.folder), _version(agent.folder, settings))
            for agent in registry.checked
            if agent.folder is not None
        )
    )


@gatherer
def adoption_policy(registry: Registry, settings: Settings) -> AdoptionPolicy:
    if settings.conventions != "all" and not os.path.exists(registry.supervisor / _POLICY_FILE):
        raise Skip(f"the supervisor has no {_POLICY_FILE}")
    return AdoptionPolicy(_version(registry.supervisor, settings))


def _identity(folder: Path) -> object:
    try:
        status = folder.stat()
    except (OSError, ValueError):
        return os.path.normpath(folder)
    # Some network drives report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)


def _version(folder: Path, settings: Settings) -> Version | None:
    try:
        return parse_version(declared_version(folder, settings.limits.file_bytes))
    except FileUnreadable:
        return None
