"""Visits URLs on one thread for each connection and, once a site proves large, in workers.

Some of the threads pass their work to a worker process and wait for it, so the limit on
connections holds for all processes together. What a worker leaves undone is done here, so results
never depend on one.

Workers always parse. They make the requests too where those cost more than the waiting, which is
in a folder or on a private address, and only as long as there is no state to share: a session,
a request rate, or a host in trouble.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, PriorityQueue
from typing import Generic, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.website.crawl.parsing import ParseOptions
from pytest_healthcheck.website.crawl.visit import Visit, download, examine, is_troubled
from pytest_healthcheck.website.crawl.worker_process import WorkerProcess
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import settle
from pytest_healthcheck.website.net.session import Session

T = TypeVar("T")

# By this many pages or bytes, the visits cost about as much as starting a process.
LARGE_SITE_URLS, LARGE_SITE_BYTES = 200, 1_000_000
_MAX_WORKERS = 3
_MAX_BATCH = 16


class _Job(Struct, Generic[T], frozen=True, order=True):
    order: int
    url: str
    future: Future[T]


class VisitPool(Generic[T]):
    """``finish`` turns each visit into its result, on the pool's threads."""

    def __init__(
        self, fetcher: Fetcher, options: ParseOptions, finish: Callable[[Visit], T], renders: bool
    ) -> None:
        self._fetcher, self._options, self._finish = fetcher, options, finish
        address, limits = fetcher.address, fetcher.client.limits
        is_paced = limits.requests_per_second and not address.from_folder
        self._shares_requests = address.private and not (address.signed_in or is_paced or renders)
        self._threads = limits.connections
        self._jobs: PriorityQueue[_Job[T]] = PriorityQueue()
        self._order, self._bytes = count(), 0
        self._workers: list[WorkerProcess] = []
        self._may_start_workers, self._closed = True, False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        for number in range(self._threads):
            threading.Thread(target=self._work, args=(number,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._may_start_workers, self._closed = False, True
        for _ in range(self._threads):
            self.submit("")
        for worker in self._workers:
            worker.stop()

    def submit(self, url: str) -> Future[T]:
        job = _Job(next(self._order), url, Future[T]())
        self._jobs.put(job)
        if job.order == LARGE_SITE_URLS:
            self._start_workers()
        return job.future

    def _start_workers(self) -> None:
        with self._lock, suppress(OSError):
            if self._may_start_workers:
                self._may_start_workers = False
                fetcher = replace(self._fetcher, session=Session())
                setup = self._options, fetcher if self._shares_requests else None, self._threads
                for _ in range(min(free_cores(), self._threads - 1)):
                    self._workers.append(WorkerProcess(*setup))

    def _work(self, number: int) -> None:
        while (job := self._jobs.get()) and not self._closed:
            worker = self._worker_of(number)
            if worker and self._shares_requests and not self._fetcher.client.has_retried:
                self._delegate(worker, self._batch(job))
            else:
                settle(job.future, partial(self._visit, job.url, worker))

    def _worker_of(self, thread: int) -> WorkerProcess | None:
        """Return a thread's worker. This process keeps few threads, since it records as well."""
        if not self._workers or thread < self._threads / (len(self._workers) + 2):
            return None
        worker = self._workers[thread % len(self._workers)]
        return worker if worker.is_ready else None

    def _visit(self, url: str, worker: WorkerProcess | None) -> T:
        response = download(self._fetcher, url)
        if is_troubled(response):
            self._shares_requests = False
        self._bytes += len(response.body)
        if self._bytes >= LARGE_SITE_BYTES and self._may_start_workers:
            self._start_workers()
        visits = worker.visit([response]) if worker and response.body else None
        return self._finish(visits[0] if visits else examine(self._options, response))

    def _batch(self, first: _Job[T]) -> list[_Job[T]]:
        """Take more jobs, but leave enough for the other threads."""
        jobs = [first]
        with suppress(Empty):
            for _ in range(min(self._jobs.qsize() // (2 * self._threads), _MAX_BATCH - 1)):
                jobs.append(self._jobs.get_nowait())
        return jobs

    def _delegate(self, worker: WorkerProcess, jobs: list[_Job[T]]) -> None:
        visits = worker.visit([job.url for job in jobs]) if not self._closed else []
        if visits and is_troubled(visits[-1].response):
            self._shares_requests = False
            visits.pop()
        for job in jobs[len(visits) :]:
            self._jobs.put(job)
        for job, visit in zip(jobs, visits, strict=False):
            settle(job.future, partial(self._finish, visit))


def free_cores() -> int:
    """Count the cores beyond our own, of which each xdist worker has only its share."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    sharers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT") or 1)
    return min((cores or 1) // sharers - 1, _MAX_WORKERS)
