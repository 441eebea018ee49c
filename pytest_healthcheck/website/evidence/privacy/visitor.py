"""A first-time visitor in the browser, who records trackers and cookies."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Tracker
from pytest_healthcheck.website.browser.sample import SampledPage
from pytest_healthcheck.website.browser.session import Visit, playwright_error
from pytest_healthcheck.website.evidence.privacy.detections import (
    Cookie,
    TrackerLoad,
    obeys_consent_mode,
)
from pytest_healthcheck.website.evidence.privacy.screen import (
    OPEN_SHADOW_ROOTS,
    Screen,
    read_screen,
)
from pytest_healthcheck.website.evidence.privacy.trackers import TrackerTable
from pytest_healthcheck.website.evidence.privacy.wording import ConsentAction, name_matches
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_BANNER_SECONDS = 4
_PANEL_SECONDS = 2
_QUIET_SECONDS = 1
# gtag.js is idle until it is configured. A default may be given for some regions only, so any
# default that denies counts.
_IS_STORAGE_DENIED = """() => {
  const all = (kind) => Array.from(window.dataLayer ?? []).filter((order) => order?.[0] === kind);
  if (all("js").length && !all("config").length) return true;
  const orders = all("consent");
  const states = ["analytics_storage", "ad_storage"].map((key) => {
    const given = (kind) => orders.filter((o) => o[1] === kind).map((o) => o[2]?.[key]);
    return given("update").findLast(Boolean) ?? given("default").find((s) => s === "denied");
  });
  return states.includes("denied") && !states.includes("granted");
}"""
# What Google's tags add to a request while both kinds of storage are denied.
_SENT_WHILE_DENIED = "gcs=G100"


class Traffic(Struct, frozen=True):
    loads: tuple[TrackerLoad, ...] = ()
    cookies: tuple[Cookie, ...] = ()
    lacks_consent_script: bool = False
    """A consent script failed to load, so the page did not behave as it does for visitors."""
    lacks_library: bool = False
    """A script other than a tracker failed to load, so the page's own code may have stopped."""

    @property
    def tracks(self) -> bool:
        seen: tuple[TrackerLoad | Cookie, ...] = (*self.loads, *self.cookies)
        return any(each.needs_consent for each in seen)


class Visitor:
    def __init__(
        self, visit: Visit, page: SampledPage, address: Address, table: TrackerTable
    ) -> None:
        self._visit, self._page, self._address, self._table = visit, page, address, table
        self._counted_from = 0
        self._loaded: set[str] = set()
        visit.context.on("response", lambda response: self._loaded.add(response.url))

    async def open_page(self) -> Screen:
        """Open the page. Wait for a banner if there is any sign of tracking or consent."""
        await self._visit.context.add_init_script(OPEN_SHADOW_ROOTS)
        await self._visit.open(self._page.url)
        traffic = await self.traffic()
        expects_banner = (
            traffic.tracks
            or any(load.is_platform for load in traffic.loads)
            or name_matches("banner", await self._visit.page.content())
        )
        seconds = _BANNER_SECONDS if expects_banner and not traffic.lacks_consent_script else 0
        return await self.look(lambda screen: screen.banners, seconds)

    async def return_to_page(self) -> None:
        await self._visit.open(self._page.url)

    async def look(
        self, until: Callable[[Screen], object] = bool, seconds: float = _PANEL_SECONDS
    ) -> Screen:
        return await read_screen(self._visit.page, self._address, until, seconds)

    async def open_settings(self, screen: Screen) -> Screen:
        """Return the screen with the banner's settings open, if it has any."""
        if not await screen.press(ConsentAction.SETTINGS):
            return screen
        await self._visit.settle(quiet=0.2)
        if not self._address.is_internal(self._address.audited(self._visit.page.url)):
            # The settings are a link to another site, whose banner is not judged.
            await self.return_to_page()
            return await self.look(lambda now: now.banners)
        return await self.look(lambda now: any(banner.has_switches for banner in now.banners))

    async def move_and_scroll(self) -> None:
        """Trigger the trackers that wait for user activity. Activity is not consent."""
        mouse = self._visit.page.mouse
        await mouse.move(5, 300)
        await mouse.wheel(0, 600)
        await self._visit.settle(quiet=_QUIET_SECONDS)

    async def start_counting(self) -> None:
        """Forget the requests so far, and drop tracking cookies to see whether they come back."""
        for cookie in (await self.traffic()).cookies:
            if cookie.needs_consent:
                await self._visit.context.clear_cookies(name=cookie.name)
        self._counted_from = len(self._visit.requests)

    async def traffic(self) -> Traffic:
        """Return the trackers that were requested, blocked or not, and the cookies now stored."""
        at, requests = Location(self._page.path), self._visit.requests[self._counted_from :]
        requested = [
            (each, self._table.of_url(each.url, is_script=each.kind == "script"))
            for each in requests
            if urls.is_http(each.url)
        ]
        failed = [
            (r.url, t) for r, t in requested if r.kind == "script" and r.url not in self._loaded
        ]
        lacks_consent_script = any(_handles_consent(url, tracker) for url, tracker in failed)
        is_denied = any(_SENT_WHILE_DENIED in each.url for each in requests)
        with suppress(playwright_error()):
            is_denied = is_denied or await self._visit.page.evaluate(_IS_STORAGE_DENIED)

        def load(tracker: Tracker, url: str) -> TrackerLoad:
            ran = url in self._loaded
            # A tag manager that ran is judged by what it loaded.
            is_exempt = (is_denied and obeys_consent_mode(tracker)) or (
                ran and tracker.purpose == "tag-manager"
            )
            before_consent = not (is_exempt or lacks_consent_script)
            return TrackerLoad(
                tracker, at, before_consent, ran, hosted=not self._address.is_own_host(url)
            )

        loads = dict.fromkeys(load(tracker, each.url) for each, tracker in requested if tracker)
        lacks_library = any(tracker is None for _, tracker in failed)
        return Traffic(tuple(loads), await self._cookies(at), lacks_consent_script, lacks_library)

    async def _cookies(self, at: Location) -> tuple[Cookie, ...]:
        cookies = []
        for stored in await self._visit.context.cookies():
            name, domain = stored["name"], stored["domain"].removeprefix(".")
            is_foreign = not f".{self._address.host}".endswith(f".{domain}")
            tracker = self._table.of_cookie(name, domain, third_party=is_foreign)
            cookies.append(Cookie(name, tracker, at))
        return tuple(cookies)


def _handles_consent(url: str, tracker: Tracker | None) -> bool:
    if tracker is not None:
        return tracker.purpose == "consent"
    # Advertisers pass the visitor's consent along in the query.
    return name_matches("consent-code", url.partition("?")[0])
