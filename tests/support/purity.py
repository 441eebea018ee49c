"""Records what a check does to the world outside its evidence while it is judged."""

import os
import sys
import threading
from contextlib import contextmanager
from functools import wraps
from unittest.mock import patch

from msgspec.structs import replace

from pytest_healthcheck.website.crawl.spool import Spooled

AUDITED_EVENTS = ("open", "os.", "socket.", "subprocess.", "_thread.start", "shutil.", "tempfile.")
# Python raises no audit event for these.
UNAUDITED_CALLS = (
    *((os, name) for name in ("stat", "lstat", "access", "readlink")),
    (Spooled, "read"),
)

_state = threading.local()


def watched(check, effects):
    """Return the check, changed to append each use of the disk or the network to ``effects``."""

    @wraps(check.function)
    def function(**evidence):
        items = []
        try:
            with _recording(effects):
                items.extend(check.function(**evidence))
        finally:
            # The engine keeps what a check found before it raised.
            yield from items

    return replace(check, function=function)


@contextmanager
def _recording(effects):
    patches = [patch.object(on, name, _recorded(getattr(on, name))) for on, name in UNAUDITED_CALLS]
    for each in patches:
        each.start()
    _state.effects = effects
    try:
        yield
    finally:
        _state.effects = None
        for each in patches:
            each.stop()


def _recorded(function):
    def call(*args, **options):
        _record(function.__qualname__, args)
        return function(*args, **options)

    return call


def _record(event, args):
    if (effects := getattr(_state, "effects", None)) is None:
        return
    _state.effects = None  # Looking at the stack raises audit events too.
    try:
        frame, callers = sys._getframe(), []
        while frame := frame.f_back:
            callers.append(frame.f_code.co_filename)
        if "<frozen importlib._bootstrap>" not in callers:
            effects.append(f"{event} {args[:1]}")
    finally:
        _state.effects = effects


sys.addaudithook(lambda event, args: event.startswith(AUDITED_EVENTS) and _record(event, args))
