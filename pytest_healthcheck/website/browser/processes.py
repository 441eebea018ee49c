"""Runs external programs, and makes sure that they end, even after a time-out or Ctrl-C."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.05
_MAX_CAUSE_LENGTH = 300
_MAX_TMPDIR_LENGTH = 60
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_ERROR_LINE = re.compile(r"FATAL|\w*Error\b.*:|[Ee]rror encountered|error while loading")
_CMD_SYNTAX = re.compile(r'[&|<>^%"]')


class Program(Struct, frozen=True):
    name: str
    command: tuple[str, ...]
    version: str = "unknown"


class Child(Struct, frozen=True):
    """A started program. It writes to files, because a grandchild can hold a pipe open."""

    name: str
    process: subprocess.Popen[bytes]
    folder: Path

    def output(self, stream: str = "stdout") -> str:
        return (self.folder / stream).read_text("utf-8", "replace")

    def failure(self) -> CheckError:
        """Describe how the program ended, with the most informative line of its output."""
        text = _COLOURS.sub("", self.output("stderr") or self.output())
        lines = [line.strip() for line in text.splitlines() if line.strip()] or ["no output"]
        cause = next((line for line in lines if _ERROR_LINE.search(line)), lines[-1])
        code = self.process.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return CheckError(f"{self.name} {ending}: {cause[:_MAX_CAUSE_LENGTH]}")


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Provide a private folder for a program's files."""
    folder = Path(tempfile.mkdtemp(prefix="healthcheck-"))
    try:
        yield folder
    finally:
        # A browser that is closing can still write to its profile.
        deadline = time.monotonic() + _GRACE_SECONDS
        shutil.rmtree(folder, ignore_errors=True)
        while folder.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def started(program: Program, *arguments: str, stdin: int = subprocess.DEVNULL) -> Iterator[Child]:
    """Start a program, and terminate it and all its children at the end of the block.

    It starts in an empty folder, so it reads no project's configuration and writes to none.
    """
    command = [*program.command, *arguments]
    _refuse_shell_syntax(command)
    with temporary_folder() as folder:
        with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env={**os.environ, "TMPDIR": _tmpdir(folder)},
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise CheckError(f"{program.name} could not start: {error}") from error
        try:
            yield Child(program.name, process, folder)
        finally:
            _terminate(process)


def output_of(
    program: Program, *arguments: str, seconds: float, limit: str, exits: Sequence[int] = (0,)
) -> str:
    with run_to_completion(program, *arguments, seconds=seconds, limit=limit, exits=exits) as child:
        return child.output()


@contextmanager
def run_to_completion(
    program: Program,
    *arguments: str,
    seconds: float,
    limit: str,
    exits: Sequence[int],
    is_complete: Callable[[str], bool] = lambda output: False,
) -> Iterator[Child]:
    """Run a program, and keep its files during the block.

    :param limit: the time-out's key.
    :param is_complete: recognises the whole output of a program that is slow to exit.
    """
    deadline = time.monotonic() + seconds
    with started(program, *arguments) as child:
        while (code := child.process.poll()) is None and not is_complete(child.output()):
            if time.monotonic() > deadline:
                raise timeout_error(program.name, seconds, limit)
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(_POLL_SECONDS)
        if code is not None and (code not in exits or not child.output().strip()):
            raise child.failure()
        yield child


def timeout_error(what: str, seconds: float, limit: str) -> CheckError:
    return CheckError(f"{what} did not finish in {seconds:g} s (limits.{limit})")


def _tmpdir(folder: Path) -> str:
    """Use our folder for Chromium's temporary files, unless a socket path in it is too long."""
    return str(folder) if len(os.fsencode(folder)) <= _MAX_TMPDIR_LENGTH else "/tmp"


def _refuse_shell_syntax(command: Sequence[str]) -> None:
    """Windows runs a batch file through cmd.exe, which would read a page's URL as commands."""
    if command[0].lower().endswith((".bat", ".cmd")) and any(map(_CMD_SYNTAX.search, command[1:])):
        raise CheckError(f"{command[0]} is a batch file, and cannot be given this URL safely")


def _terminate(process: subprocess.Popen[bytes]) -> None:
    try:
        if process.stdin is not None:
            process.stdin.close()
        if process.poll() is None:
            # pa11y closes its browser, which is in another process group, only on SIGINT.
            _signal_group(process, force=False)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
    finally:
        _signal_group(process, force=True)
        process.wait()


def _signal_group(process: subprocess.Popen[bytes], *, force: bool) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGINT)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
