"""Runs one tool on each sampled page. An error on one page does not lose the others' results."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic, Self, TypeVar

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.crawl.access import within_session

T = TypeVar("T")


class PageResults(Struct, Generic[T], frozen=True):
    pages: Mapping[str, T]
    """By site path."""
    errors: tuple[str, ...] = ()
    """One message for each page that has no result."""
    blocked: tuple[str, ...] = ()
    """The hosts that the pages tried to contact and the gateway refused."""
    caveats: tuple[str, ...] = ()
    """Conditions that may have inflated the measured times."""
    withheld: tuple[str, ...] = ()
    """The site paths that the pages were not allowed to request, as that may change data."""

    @classmethod
    def collect(cls, sample: Sample, gateway: Gateway, audit: Callable[[SampledPage], T]) -> Self:
        pages: dict[str, T] = {}
        errors, earlier = [*sample.errors], len(gateway.refused)
        earlier_withheld = len(gateway.withheld)
        for page in sample.pages:
            try:
                pages[page.path] = within_session(gateway.fetcher, partial(audit, page))
            except CheckError as error:
                errors.append(f"{page.path}: {error}")
                # A tool that fails on the start page would most likely hang on the others too.
                if not pages:
                    raise CheckError(errors[-1]) from error
        blocked = tuple(sorted(set(gateway.refused[earlier:])))
        withheld = set(map(gateway.address.subject, gateway.withheld[earlier_withheld:]))
        return cls(pages, tuple(errors), blocked, withheld=tuple(sorted(withheld)))
