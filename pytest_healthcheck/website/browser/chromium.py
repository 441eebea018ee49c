"""Starts a headless Chromium that can reach the network only through the gateway."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.processes import (
    Child,
    Program,
    started,
    temporary_folder,
    timeout_error,
)

# Chromium exits when its debugging pipe (descriptors 3 and 4) closes. With our end of its
# standard input as that pipe, it ends with this process, even if this process is killed.
_EXIT_WITH_PARENT = ("/bin/sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>/dev/null', "sh")
# A text field makes Chromium download a dictionary, and no flag prevents that.
_PREFERENCES = {
    "browser": {"enable_spellchecking": False},
    "spellcheck": {"dictionaries": [], "dictionary": ""},
}


class Debugger(Struct, frozen=True):
    """The DevTools endpoint of a running Chromium."""

    port: int
    path: str

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}{self.path}"


def flags(gateway: Gateway, settings: Settings) -> list[str]:
    """Return Chromium's command-line flags, which are the same whichever tool drives it."""
    lines = files(__package__).joinpath("flags.txt").read_text("utf-8").splitlines()
    fixed = [line for line in lines if line.startswith("--")]
    # A repeated flag replaces the earlier one, so the features go into a single list.
    features = [line for line in lines if line[:1].isalpha()]
    fixed += [f"--disable-features={','.join(features)}", *gateway.flags]
    # Chromium refuses to start its sandbox as root.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return fixed if settings.browser_sandbox and not is_root else [*fixed, "--no-sandbox"]


@contextmanager
def new_profile() -> Iterator[Path]:
    with temporary_folder() as folder:
        (folder / "Default").mkdir()
        (folder / "Default" / "Preferences").write_text(json.dumps(_PREFERENCES), "utf-8")
        yield folder


def command_line(
    chromium: Program, profile: Path, gateway: Gateway, settings: Settings
) -> tuple[str, ...]:
    """Return the command that starts Chromium without writing to the user's home folder."""
    command = (*chromium.command, *flags(gateway, settings), f"--user-data-dir={profile}")
    if sys.platform == "win32":
        return (*command, "about:blank")
    # Crash reports, the font cache and a new certificate store are kept outside the profile.
    variables = ["BREAKPAD_DUMP_LOCATION", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"]
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    # An existing store holds the certificate authorities that the user trusts.
    if not os.path.isdir(os.path.join(data, "pki")):
        variables.append("XDG_DATA_HOME")
    private = (f"{name}={profile / 'home'}" for name in variables)
    return ("/usr/bin/env", *private, *command, "about:blank")


@contextmanager
def starting(
    chromium: Program, gateway: Gateway, settings: Settings
) -> Iterator[Callable[[], Debugger]]:
    """Run Chromium with a new profile during the block. Yield a function that waits for it."""
    prefix = () if sys.platform == "win32" else _EXIT_WITH_PARENT
    with new_profile() as profile:
        command = (*prefix, *command_line(chromium, profile, gateway, settings))
        program = replace(chromium, command=command)
        with started(program, "--remote-debugging-port=0", stdin=subprocess.PIPE) as child:
            yield lambda: _wait_for_debugger(child, profile, settings.limits.browser_seconds)


def _wait_for_debugger(child: Child, profile: Path, seconds: float) -> Debugger:
    deadline = time.monotonic() + seconds
    while child.process.poll() is None:
        with suppress(OSError, ValueError):
            port, path = (profile / "DevToolsActivePort").read_text("utf-8").split()
            return Debugger(int(port), path)
        if time.monotonic() > deadline:
            raise timeout_error("starting Chromium", seconds, "browser-seconds")
        time.sleep(0.02)
    failure = child.failure()
    if "sandbox" in child.output("stderr").lower():
        raise CheckError(
            f"{failure} (if this machine cannot run a sandbox, set browser-sandbox = false)"
        )
    raise failure
