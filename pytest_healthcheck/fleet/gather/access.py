"""Whether an agent is where the registry says, and which version it runs."""

import errno
import os
from pathlib import Path

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.record import record
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import Missing, TooLarge, Unreadable
from pytest_healthcheck.fleet.gather.registry import Agent
from pytest_healthcheck.fleet.gather.version import (
    VERSION_FILE,
    Version,
    declared_version,
    parse_version,
)


@record
class Obstacle:
    """The first step on the way from the entry to the version that could not be taken."""

    code: str
    subject: str
    message: str
    at: tuple[Location, ...] = ()


@record
class Access:
    obstacle: Obstacle | None = None
    declared: str = ""
    """``aget_version`` as written."""

    @property
    def version(self) -> Version | None:
        return parse_version(self.declared)


@record
class Home:
    """The folder of an agent that is accessible."""

    folder: Path
    version: Version | None


@gatherer
def access(agent: Agent, settings: Settings) -> Access:
    entry, at = agent.entry, (agent.listed_at,)
    if entry.retired:
        raise Skip(f"the registry lists it as {entry.status.lower()}")
    if agent.folder is None:
        return Access(Obstacle("no-path", "entry", entry.defect, at))
    for folder, subject, shown, missing in (
        (agent.folder, "folder", f"{entry.path} ", "no-folder"),
        (agent.folder / ".aget", ".aget/", "", "no-aget"),
    ):
        try:
            _enter(folder)
        except Unreadable as error:
            code = missing if isinstance(error, Missing) else "unreadable"
            return Access(Obstacle(code, subject, f"{shown}{error}", at if shown else ()))
    try:
        return Access(declared=declared_version(agent.folder, settings.limits.file_bytes))
    except TooLarge as error:
        raise CheckError(f"{VERSION_FILE} {error}") from None
    except Unreadable as error:
        code = "no-version-file" if isinstance(error, Missing) else "bad-version-file"
        return Access(Obstacle(code, VERSION_FILE, str(error)))


@gatherer
def home(agent: Agent, found: Access) -> Home:
    if agent.folder is None or found.obstacle is not None:
        raise Skip("the agent is not accessible")
    return Home(agent.folder, found.version)


def _enter(folder: Path) -> None:
    """Prove that a folder can be both listed and entered."""
    try:
        with os.scandir(os.path.join(folder, ".")):
            return
    except ValueError:
        raise Missing("is not a valid path") from None
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise Missing("is a loop of symbolic links") from None
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise Unreadable(f"cannot be read: {error.strerror}") from None
    if os.path.exists(folder):
        raise Missing("is a file, not a folder")
    if os.path.islink(folder):
        raise Missing(f"is a link to {os.readlink(folder)}, which does not exist")
    raise Missing("does not exist")
