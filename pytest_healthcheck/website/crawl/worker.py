"""A process that visits pages: pickles in on stdin, pickles out on stdout, until stdin ends."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import IO

from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.parsing import ParseOptions
from pytest_healthcheck.website.crawl.visit import Visit, download, examine, is_troubled
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import Threads

# After this long the rest of a batch is handed back, so that slow URLs do not wait for each other.
_BATCH_SECONDS = 0.05


class _Visitor:
    def __init__(self, options: ParseOptions, fetcher: Fetcher | None, results: IO[bytes]) -> None:
        self._options, self._fetcher, self._results = options, fetcher, results
        self._lock = threading.Lock()

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            self._results.write(data)
            self._results.flush()

    def answer(self, call: tuple[int, list[str | Response]]) -> None:
        try:
            self.send((call[0], self._visit(call[1])))
        except BaseException:
            # The main process repeats the work, and reports the error if it meets it too.
            os._exit(1)

    def _visit(self, batch: list[str | Response]) -> list[Visit]:
        visits, deadline = [], time.monotonic() + _BATCH_SECONDS
        for item in batch:
            if isinstance(item, str):
                assert self._fetcher is not None
                item = download(self._fetcher, item)
            visits.append(examine(self._options, item))
            if is_troubled(item) or time.monotonic() > deadline:
                break
        return visits


def main() -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    calls, results = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    options, fetcher, threads = pickle.load(calls)
    visitor = _Visitor(options, fetcher, results)
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    visitor.send("ready")
    with Threads(threads) as pool, suppress(EOFError):
        while True:
            pool.submit(visitor.answer, pickle.load(calls))


if __name__ == "__main__":
    main()
