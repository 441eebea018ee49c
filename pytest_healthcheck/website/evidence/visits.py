"""The browser's visits that measure no time. They mostly wait, so they run side by side.

All have ended when their gatherer returns, so none shares the processor with Lighthouse or INP.
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import Needs, Progress, gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.inspection import Inspections, inspect_pages
from pytest_healthcheck.website.browser.interaction import Interactions
from pytest_healthcheck.website.browser.lighthouse import Lighthouse
from pytest_healthcheck.website.browser.lock import measurement_lock
from pytest_healthcheck.website.browser.pa11y import Pa11y, run_pa11y
from pytest_healthcheck.website.browser.sample import Sample
from pytest_healthcheck.website.browser.session import Browser, LazyBrowser
from pytest_healthcheck.website.browser.tools import Tools
from pytest_healthcheck.website.evidence.privacy.observation import Observation, observe
from pytest_healthcheck.website.evidence.privacy.trackers import TrackerTable
from pytest_healthcheck.website.net.parallel import Threads, wait_for

T = TypeVar("T")


class _Visits(Struct, frozen=True):
    outcomes: Mapping[type, object]
    """Each kind of evidence, or the exception that is raised for the checks that need it."""

    def get(self, kind: type[T]) -> T:
        if isinstance(outcome := self.outcomes[kind], Exception):
            raise outcome
        return cast("T", outcome)


@gatherer
def _visits(
    tools: Tools,
    browser: LazyBrowser,
    sample: Sample,
    gateway: Gateway,
    table: TrackerTable,
    settings: Settings,
    needs: Needs,
    progress: Progress,
) -> _Visits:
    in_browser: dict[type, Callable[[Browser], object]] = {
        Inspections: lambda own: inspect_pages(own, tools, sample, needs, progress),
        Observation: lambda own: observe(own, sample, table, progress),
    }
    outcomes: dict[type, object] = {}
    jobs: dict[type, Callable[[], object]] = {}
    with ExitStack() as held:
        if tools.chromium and (Lighthouse in needs or Interactions in needs):
            # Another xdist worker may be measuring its site.
            held.enter_context(measurement_lock(settings.limits, progress))
        # Ctrl-C reaches only the first job, and pa11y's program must be ended then.
        if Pa11y in needs:
            jobs[Pa11y] = partial(run_pa11y, tools, sample, gateway, settings, progress)
        for kind in filter(needs.__contains__, in_browser):
            try:
                # What a gateway refused must be told apart from what it refused the others.
                own = replace(browser.get(), gateway=held.enter_context(gateway.separate()))
                jobs[kind] = partial(in_browser[kind], own)
            except (CheckError, Skip) as error:
                outcomes[kind] = error
        # If one visit signed in again, another could not tell that it had seen the sign-in page.
        in_turn = gateway.fetcher.session.protected_page is not None
        results = map(_outcome, jobs.values()) if in_turn else _side_by_side(*jobs.values())
        return _Visits(outcomes | dict(zip(jobs, results, strict=True)))


@gatherer
def inspections(visits: _Visits) -> Inspections:
    return visits.get(Inspections)


@gatherer
def observation(visits: _Visits) -> Observation:
    return visits.get(Observation)


@gatherer
def pa11y(visits: _Visits) -> Pa11y:
    return visits.get(Pa11y)


def _side_by_side(*jobs: Callable[[], object]) -> list[object]:
    """Run the first job on this thread, and each other on its own."""
    with Threads(len(jobs)) as threads:
        others = [threads.submit(_outcome, job) for job in jobs[1:]]
        return [*map(_outcome, jobs[:1]), *map(wait_for, others)]


def _outcome(job: Callable[[], object]) -> object:
    try:
        return job()
    except Exception as error:
        return error
