"""Whether an agent is where the registry says, and which version it runs."""

import errno
import os
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileMissing, FileTooLarge, FileUnreadable
from pytest_healthcheck.fleet.evidence.registry import Agent
from pytest_healthcheck.fleet.evidence.version import (
    VERSION_FILE,
    Version,
    declared_version,
    parse_version,
)


class AccessProblem(Struct, frozen=True):
    """The first problem met while following a registry entry to the agent's version."""

    code: str
    subject: str
    message: str
    at: tuple[Location, ...] = ()


class AgentAccess(Struct, frozen=True):
    problem: AccessProblem | None = None
    declared: str = ""
    """``aget_version`` as written."""

    @property
    def version(self) -> Version | None:
        return parse_version(self.declared)


class AgentFolder(Struct, frozen=True):
    """The folder of an agent that is accessible."""

    folder: Path
    version: Version | None


@gatherer
def agent_access(agent: Agent, settings: Settings) -> AgentAccess:
    entry, at = agent.entry, (agent.listed_at,)
    if entry.retired:
        raise Skip(f"the registry lists it as {entry.status.lower()}")
    if agent.folder is None:
        return AgentAccess(AccessProblem("no-path", "entry", entry.problem, at))
    for folder, subject, shown, missing in (
        (agent.folder, "folder", f"{entry.path} ", "no-folder"),
        (agent.folder / ".aget", ".aget/", "", "no-aget"),
    ):
        try:
            _verify_readable(folder)
        except FileUnreadable as error:
            code = missing if isinstance(error, FileMissing) else "unreadable"
            return AgentAccess(AccessProblem(code, subject, f"{shown}{error}", at if shown else ()))
    try:
        return AgentAccess(declared=declared_version(agent.folder, settings.limits.file_bytes))
    except FileTooLarge as error:
        raise CheckError(f"{VERSION_FILE} {error}") from None
    except FileUnreadable as error:
        code = "no-version-file" if isinstance(error, FileMissing) else "bad-version-file"
        return AgentAccess(AccessProblem(code, VERSION_FILE, str(error)))


@gatherer
def agent_folder(agent: Agent, access: AgentAccess) -> AgentFolder:
    if agent.folder is None or access.problem is not None:
        raise Skip("the agent is not accessible")
    return AgentFolder(agent.folder, access.version)


def _verify_readable(folder: Path) -> None:
    """Raise FileUnreadable unless the folder can be both listed and entered."""
    try:
        with os.scandir(os.path.join(folder, ".")):
            return
    except ValueError:
        raise FileMissing("is not a valid path") from None
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise FileMissing("is a loop of symbolic links") from None
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise FileUnreadable(f"cannot be read: {error.strerror}") from None
    if os.path.exists(folder):
        raise FileMissing("is a file, not a folder")
    if os.path.islink(folder):
        raise FileMissing(f"is a link to {os.readlink(folder)}, which does not exist")
    raise FileMissing("does not exist")
