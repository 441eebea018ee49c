"""Starts a worker, and calls it from any thread.

A worker is a plain child process, not one of ``multiprocessing``: that would fork a process
that has threads, or import the user's main module again.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, cast

from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.parsing import ParseOptions
from pytest_healthcheck.website.crawl.visit import Visit
from pytest_healthcheck.website.net.fetcher import Fetcher

_PIPE_BYTES = 2**20
# glibc would return each page's memory to the system, and then allocate it again for the next.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "64000000", "MALLOC_MMAP_THRESHOLD_": "32000000"}


class WorkerProcess:
    def __init__(self, options: ParseOptions, fetcher: Fetcher | None, threads: int) -> None:
        self.is_ready = False
        self._waiting: dict[int, SimpleQueue[list[Visit]]] = {}
        self._lock, self._write_lock = threading.Lock(), threading.Lock()
        # -P keeps the current folder, which may be the audited project, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={
                **_KEEP_MEMORY,
                **os.environ,
                "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            },
        )
        self._calls = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)
        for pipe in (self._calls, self._results):
            _enlarge(pipe)
        setup = options, fetcher, threads
        threading.Thread(target=self._collect, args=(setup,), daemon=True).start()

    def visit(self, batch: Sequence[str | Response]) -> list[Visit]:
        """Return the visits of the first few items, or none if the process has died."""
        caller, answer = threading.get_ident(), SimpleQueue[list[Visit]]()
        with self._lock:
            if not self.is_ready:
                return []
            self._waiting[caller] = answer
        with suppress(OSError, ValueError):
            self._send((caller, batch))
        return answer.get()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._write_lock:
            self._calls.write(data)
            self._calls.flush()

    def _collect(self, setup: object) -> None:
        with suppress(Exception), self._calls, self._results:
            self._send(setup)
            pickle.load(self._results)
            self.is_ready = True
            while True:
                caller, visits = pickle.load(self._results)
                self._waiting.pop(caller).put(visits)
        with self._lock:
            self.is_ready = False
            for answer in self._waiting.values():
                answer.put([])


def _enlarge(pipe: IO[bytes]) -> None:
    """Let a pipe hold whole pages, or the worker waits for our busy threads at each 64 KB."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
