"""Finds an agent's symbolic links, and has the operating system follow each."""

import errno
import os
from fnmatch import fnmatchcase

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.fleet.evidence.access import AgentFolder

_SKIPPED = frozenset({".git", "node_modules", ".venv", "venv"})
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})


class BrokenLink(Struct, frozen=True):
    path: str
    target: str
    loops: bool


class Symlinks(Struct, frozen=True):
    count: int
    broken: tuple[BrokenLink, ...]
    unreadable: tuple[tuple[str, str], ...]
    """Each folder that could not be listed or link that could not be followed, with the cause."""


@gatherer
def symlinks(agent: AgentFolder, settings: Settings) -> Symlinks:
    found, unreadable = _walk(str(agent.folder), settings.agent_skip_folders)
    broken = []
    for path in found:
        try:
            if link := _broken(os.path.join(agent.folder, path), path):
                broken.append(link)
        except OSError as error:
            unreadable.append((path, str(error.strerror)))
    return Symlinks(len(found), tuple(broken), tuple(unreadable))


def _walk(root: str, skipped: tuple[str, ...]) -> tuple[list[str], list[tuple[str, str]]]:
    found, unreadable, pending = [], [], [""]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                entries = list(listing)
            if folder and any(entry.name in _ENVIRONMENT_MARKERS for entry in entries):
                continue
            for entry in entries:
                if _is_skipped(folder, entry.name, skipped):
                    continue
                if entry.is_symlink():
                    found.append(folder + entry.name)
                elif entry.is_dir():
                    pending.append(f"{folder}{entry.name}/")
        except FileNotFoundError:
            continue  # A running agent removed the folder after we saw its name.
        except OSError as error:
            unreadable.append((folder, str(error.strerror)))
    return found, unreadable


def _is_skipped(folder: str, name: str, globs: tuple[str, ...]) -> bool:
    return name in _SKIPPED or any(
        fnmatchcase(text, glob.rstrip("/")) for glob in globs for text in (name, folder + name)
    )


def _broken(link: str, shown: str) -> BrokenLink | None:
    try:
        # Resolving the path as text would accept missing/../real, which no program can open.
        os.stat(link)
    except PermissionError:
        raise
    except OSError as error:
        return BrokenLink(shown, os.readlink(link), loops=error.errno == errno.ELOOP)
    return None
