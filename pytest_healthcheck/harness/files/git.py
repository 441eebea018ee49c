"""Runs git's plumbing so that it starts nothing that a repository configures, and fetches nothing.

Only commands that read objects or the index are used. Those that compare the work tree would run
the repository's clean filters, and ``git log`` its pager and signature program.
"""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {
    # A partial clone fetches missing objects on demand. Older versions know only the second switch.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_USES_INDEX = ("diff-index", "ls-files")


class GitError(Exception):
    """Git is missing, failed or took too long."""


class GitCall:
    """A git process that works in the background, on files, so that it never waits for us."""

    def __init__(self, command: list[str], env: dict[str, str], stdin: bytes, seconds: float):
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._cleanup, self._failure = ExitStack(), ""
        try:
            with ExitStack() as cleanup, tempfile.TemporaryFile() as given:
                given.write(stdin)
                given.seek(0)
                self._output = cleanup.enter_context(tempfile.TemporaryFile())
                self._process = cleanup.enter_context(
                    subprocess.Popen(
                        command, stdin=given, stdout=self._output, stderr=subprocess.PIPE, env=env
                    )
                )
                cleanup.callback(self._process.kill)
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            self._failure = f"git cannot be started: {error.strerror}"

    def output(self) -> bytes:
        """Wait for git to end. Call it once. Every failure is raised here."""
        if self._failure:
            raise GitError(self._failure)
        with closing(self):
            has_ended = self._process.poll() is not None
            try:
                left = None if has_ended else self._deadline - time.monotonic()
                errors = self._process.communicate(timeout=left)[1]
            except subprocess.TimeoutExpired:
                raise GitError(f"git took over {self._seconds:g} s (limits.git-seconds)") from None
            if self._process.returncode:
                message = errors.decode(errors="replace").strip().partition("\n")[0]
                raise GitError(message.removeprefix("fatal: ").partition(" (or any")[0])
            self._output.seek(0)
            return self._output.read()

    def close(self) -> None:
        """End git if it is still at work."""
        self._cleanup.close()


class Git(Struct, frozen=True):
    root: Path
    seconds: float

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self.start(*arguments, stdin=stdin).output()

    def start(self, *arguments: str, stdin: bytes = b"") -> GitCall:
        # Inside a hook, variables such as GIT_DIR name the hook's repository and not this one.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_CEILING_"))
        }
        if arguments[0] not in _USES_INDEX:
            # diff-tree loads the index all the same, which is most of a call in a large project.
            environment["GIT_INDEX_FILE"] = ""
        command = ["git", "-C", str(self.root), *_OPTIONS, *arguments]
        return GitCall(command, environment | _ENVIRONMENT, stdin, self.seconds)
