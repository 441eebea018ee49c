"""Tracking as observed in a browser: before any click, after Accept, and after Reject."""

from functools import partial

from msgspec import Struct, field

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.browser.session import Browser, Visit
from pytest_healthcheck.website.evidence.privacy.notices import Notices
from pytest_healthcheck.website.evidence.privacy.trackers import TrackerTable
from pytest_healthcheck.website.evidence.privacy.visitor import Traffic, Visitor
from pytest_healthcheck.website.evidence.privacy.wording import ConsentAction


class FirstVisit(Struct, frozen=True):
    before: Traffic
    notices: Notices
    settings: Notices = field(default_factory=Notices)
    """With the banner's settings open."""
    accepted: Traffic = field(default_factory=Traffic)
    """After Accept, which reveals the trackers that wait for consent."""


class Observation(PageResults[FirstVisit], frozen=True):
    pass


def observe(
    browser: Browser, sample: Sample, table: TrackerTable, progress: Progress
) -> Observation:
    async def first_visit(page: SampledPage, visit: Visit) -> FirstVisit:
        visitor = Visitor(visit, page, browser.gateway.address, table)
        notices = (await visitor.open_page()).notices
        await visitor.move_and_scroll()
        before = await visitor.traffic()
        # Scrolling may show or hide the banner.
        screen = await visitor.look()
        notices = notices if notices.banners else screen.notices
        if not screen.banners:
            return FirstVisit(before, notices)
        screen = await visitor.open_settings(screen)
        settings = screen.notices
        if not screen.offers(ConsentAction.ACCEPT) and notices.banners[0].control(
            ConsentAction.ACCEPT
        ):
            await visitor.return_to_page()
            screen = await visitor.look(lambda now: now.banners)
        if await screen.press(ConsentAction.ACCEPT) or await screen.press(ConsentAction.DISMISS):
            await visit.settle()
        return FirstVisit(before, notices, settings, await visitor.traffic())

    def audit(page: SampledPage) -> FirstVisit:
        progress.show(f"cookies and consent on {page.path}")
        return browser.visit(partial(first_visit, page))

    return Observation.collect(sample, browser.gateway, audit)


class AfterReject(Struct, frozen=True):
    immediate: Traffic
    reloaded: Traffic
    asks_again: bool


class Rejection(PageResults[AfterReject], frozen=True):
    pass


@gatherer
def reject_all(
    observation: Observation,
    browser: Browser,
    sample: Sample,
    table: TrackerTable,
    progress: Progress,
) -> Rejection:
    async def reject(page: SampledPage, visit: Visit) -> AfterReject:
        visitor = Visitor(visit, page, browser.gateway.address, table)
        screen = await visitor.open_page()
        # Wait for the page load's own requests, or they would be attributed to the click.
        if not screen.banners or observation.pages[page.path].before.tracks:
            await visitor.move_and_scroll()
            screen = await visitor.look(lambda now: now.banners)
        if not screen.offers(ConsentAction.REJECT):
            screen = await visitor.open_settings(screen)
        await visitor.start_counting()
        if not await screen.press(ConsentAction.REJECT):
            raise CheckError("the Reject button was missing on a second visit")
        await visit.settle()
        immediate = await visitor.traffic()
        await visitor.return_to_page()
        await visitor.move_and_scroll()
        asks_again = (await visitor.look()).offers(ConsentAction.REJECT)
        return AfterReject(immediate, await visitor.traffic(), asks_again)

    def audit(page: SampledPage) -> AfterReject:
        progress.show(f"rejecting cookies on {page.path}")
        return browser.visit(partial(reject, page))

    seen = observation.pages
    pages = tuple(
        page for page in sample.pages if page.path in seen and _can_reject(seen[page.path])
    )
    if not pages:
        has_banner = any(first.notices.banners for first in seen.values())
        raise Skip("the banner has no Reject button" if has_banner else "no banner was shown")
    return Rejection.collect(Sample(pages), browser.gateway, audit)


def _can_reject(first: FirstVisit) -> bool:
    banners = (*first.notices.banners, *first.settings.banners)
    return any(ConsentAction.REJECT in banner.actions for banner in banners)
