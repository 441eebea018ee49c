"""A site's shared Playwright browser, and a visit to a page in a fresh context."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser import chromium
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.loop import BackgroundLoop
from pytest_healthcheck.website.browser.processes import Program, timeout_error
from pytest_healthcheck.website.browser.tools import Tools
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import ROBOT_NAME

if TYPE_CHECKING:
    from playwright import async_api as pw

T = TypeVar("T")

_CLOSING_SECONDS = 5
_POLL_SECONDS = 0.02
_WAIT = "(seconds) => new Promise((done) => setTimeout(done, seconds * 1000))"
_NEVER_FINISH = frozenset({"eventsource", "media"})


class BrowserRequest(Struct, frozen=True):
    """A request that a page, a frame or a worker made, whether or not it was allowed."""

    url: str
    method: str
    kind: str
    """Playwright's resource type, such as ``script`` or ``image``."""


class Visit:
    """A blank page in a context with no cookies, cache or storage."""

    def __init__(self, page: "pw.Page", gateway: Gateway) -> None:
        self.page, self.context = page, page.context
        self.requests: list[BrowserRequest] = []
        """In the order in which they were made."""
        self._gateway = gateway
        self._pending: set[pw.Request] = set()
        self._traffic = asyncio.Event()
        self.context.on("request", self._on_request)
        self.context.on("requestfinished", self._on_request_done)
        self.context.on("requestfailed", self._on_request_done)

    async def open(self, url: str) -> None:
        """Load a page of the site and let it settle. An error page raises CheckError."""
        response = await self.page.goto(url, wait_until="domcontentloaded")
        await self.settle()
        self._gateway.require_own_page(self.page.url, response.status if response else 200)

    async def settle(self, quiet: float = 0.5, timeout: float = 10) -> None:
        """Wait for ``quiet`` seconds with no traffic, but at most ``timeout``: some pages poll."""
        try:
            async with asyncio.timeout(timeout):
                while self._pending or not await self._stays_quiet(quiet):
                    await asyncio.sleep(_POLL_SECONDS)
        except TimeoutError:
            # A page that is still busy is not ready to be read.
            await self._wait_in_page(0)

    async def _stays_quiet(self, seconds: float) -> bool:
        self._traffic.clear()
        waits = self._wait_in_page(seconds), self._traffic.wait()
        timer, traffic = map(asyncio.ensure_future, waits)
        try:
            await asyncio.wait((timer, traffic), return_when=asyncio.FIRST_COMPLETED)
            return not self._traffic.is_set() and timer.result()
        finally:
            timer.cancel()
            traffic.cancel()

    async def _wait_in_page(self, seconds: float) -> bool:
        """Wait on the page's own clock, so that a slow processor makes it miss no shorter timer.

        Return False if the page navigated meanwhile.
        """
        try:
            await self.page.evaluate(_WAIT, seconds)
        except playwright_error():
            return False
        return True

    def _on_request(self, request: "pw.Request") -> None:
        self.requests.append(BrowserRequest(request.url, request.method, request.resource_type))
        self._traffic.set()
        if request.resource_type not in _NEVER_FINISH:
            self._pending.add(request)

    def _on_request_done(self, request: "pw.Request") -> None:
        self._pending.discard(request)
        self._traffic.set()


class Browser(Opaque, Struct, frozen=True):
    """Chromium behind the site's gateway. Use ``Browser | None`` to make it optional."""

    gateway: Gateway
    seconds: float
    user_agent: str
    _loop: BackgroundLoop
    _browser: "pw.Browser"

    def visit(self, work: Callable[[Visit], Awaitable[T]], *, service_workers: bool = True) -> T:
        """Run ``async def work(visit)`` in a fresh context. Several threads may do so at once.

        A time-out, a crash or any error of Playwright's is raised as CheckError.
        """
        return self._loop.run(self._visit(work, service_workers))

    async def _visit(self, work: Callable[[Visit], Awaitable[T]], service_workers: bool) -> T:
        context = None
        try:
            async with asyncio.timeout(self.seconds):
                context = await self._browser.new_context(
                    viewport={"width": 1350, "height": 940},
                    user_agent=self.user_agent,
                    proxy={"server": self.gateway.url, "bypass": "<-loopback>"},
                    accept_downloads=False,
                    service_workers="allow" if service_workers else "block",
                )
                context.set_default_timeout(0)
                await _prepare(context, self.gateway)
                return await work(Visit(await context.new_page(), self.gateway))
        except TimeoutError:
            raise timeout_error(
                "the visit in the browser", self.seconds, "browser-seconds"
            ) from None
        except playwright_error() as error:
            raise CheckError(f"in the browser, {_first_line(error)}") from error
        finally:
            if context is not None:
                with suppress(TimeoutError, playwright_error()):
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)


async def _prepare(context: "pw.BrowserContext", gateway: Gateway) -> None:
    """Restore the session's local storage, and hold back the actions that the relay cannot see."""
    address, stored = gateway.address, gateway.fetcher.session.local_storage

    def is_action(url: str) -> bool:
        return gateway.fetcher.may_change_data("GET", urls.absolute(url) or "")

    async def withhold(route: "pw.Route") -> None:
        gateway.withheld.append(route.request.url)
        await route.abort()

    if stored:
        await context.add_init_script(
            f"if (location.origin === {json.dumps(address.origin)})"
            f"  for (const [key, value] of {json.dumps(list(stored.items()))})"
            "    if (localStorage.getItem(key) === null) localStorage.setItem(key, value);"
        )
    if address.is_https and not gateway.forces_http1:
        await context.route(is_action, withhold)


class LazyBrowser:
    """The shared browser, for a gatherer that may turn out not to need it."""

    def __init__(self, launch: Callable[[], Browser]) -> None:
        self._launch = launch
        self._launched: Browser | CheckError | None = None

    def get(self) -> Browser:
        """Raise Unavailable if a tool is missing. A start that failed is not repeated."""
        if self._launched is None:
            try:
                self._launched = self._launch()
            except CheckError as error:
                self._launched = error
        if isinstance(self._launched, CheckError):
            raise self._launched
        return self._launched


@gatherer
def lazy_browser(
    tools: Tools, gateway: Gateway, settings: Settings, cleanup: ExitStack
) -> LazyBrowser:
    return LazyBrowser(
        lambda: cleanup.enter_context(launch_browser(tools.require_playwright(), gateway, settings))
    )


@gatherer
def shared_browser(browser: LazyBrowser) -> Browser:
    return browser.get()


@contextmanager
def launch_browser(program: Program, gateway: Gateway, settings: Settings) -> Iterator[Browser]:
    """Start Chromium and Playwright at once. Playwright ends last, to remove its own files."""
    seconds = settings.limits.browser_seconds
    with (
        BackgroundLoop("playwright") as loop,
        ExitStack() as cleanup,
        chromium.starting(program, gateway, settings) as wait_for_debugger,
    ):
        try:
            from playwright.async_api import async_playwright

            playwright = loop.run(asyncio.wait_for(async_playwright().start(), seconds))
        except Exception as error:
            raise CheckError(f"Playwright could not start: {_first_line(error)}") from error
        cleanup.callback(lambda: loop.run(_stop(playwright)))
        debugger = wait_for_debugger()
        try:
            browser, agent = loop.run(asyncio.wait_for(_attach(playwright, debugger), seconds))
        except (TimeoutError, playwright_error()) as error:
            raise CheckError(f"Playwright cannot drive Chromium: {_first_line(error)}") from error
        yield Browser(gateway, seconds, gateway.user_agent or agent, loop, browser)


async def _attach(
    playwright: "pw.Playwright", debugger: chromium.Debugger
) -> tuple["pw.Browser", str]:
    browser = await playwright.chromium.connect_over_cdp(debugger.url, timeout=0)
    session = await browser.new_browser_cdp_session()
    # Sites show a headless browser no consent banner, or a challenge.
    agent = (await session.send("Browser.getVersion"))["userAgent"].replace("Headless", "")
    return browser, f"{agent} {ROBOT_NAME}"


async def _stop(playwright: "pw.Playwright") -> None:
    with suppress(TimeoutError, playwright_error()):
        await asyncio.wait_for(playwright.stop(), _CLOSING_SECONDS)


def playwright_error() -> type[Exception]:
    """Return Playwright's exception class. Playwright is optional and slow to import."""
    from playwright.async_api import Error

    return Error


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0] or type(error).__name__
