"""Relays Chromium's connections, under the same rules as the crawl.

Most are tunnels, so the browser uses its own TLS and HTTP/2. A connection is intercepted only if
its requests must change: to add credentials, to map the production address onto the audited
site, or to go through an HTTP proxy. Plain HTTP to a live site is too, to hold back actions.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from ssl import SSLContext

from msgspec import Struct, field

from pytest_healthcheck.http.proxy import proxy_for
from pytest_healthcheck.http.resolver import Forbidden
from pytest_healthcheck.http.transport import tls_context
from pytest_healthcheck.website.browser.loop import in_daemon_thread
from pytest_healthcheck.website.browser.streams import (
    SOCKS_GRANTED,
    SOCKS_REFUSED,
    STREAM_ERRORS,
    HttpHead,
    Stream,
    connect,
    connect_through_proxy,
    host_and_port,
    proxy_authorization,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.guard import permitted_addresses

# See flags.txt.
_CHROMIUM_SERVICES = "chromium.invalid"


class Relay(Struct, frozen=True):
    fetcher: Fetcher
    identity: SSLContext
    """The certificate for intercepted HTTPS connections."""
    refused: list[str] = field(default_factory=list)
    """The host of each connection that was refused."""
    withheld: list[str] = field(default_factory=list)
    """The URL of each request that was not sent, because it may change data."""

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        browser = Stream(reader, writer)
        try:
            with suppress(*STREAM_ERRORS, Forbidden):
                site = self._site_at(*await browser.read_socks_request())
                await (self._intercept if self._must_intercept(site) else self._tunnel)(
                    browser, site
                )
        finally:
            writer.close()

    @asynccontextmanager
    async def dial(self, url: str, *, tls: bool = False) -> AsyncIterator[Stream]:
        """Connect towards a URL's host, or raise Forbidden. With ``tls``, verify it too."""
        limits, proxy = self.fetcher.client.limits, proxy_for(url)
        async with asyncio.timeout(limits.request_seconds):
            addresses, port = await in_daemon_thread(lambda: self._first_hop(url, proxy))
            stream = await connect(addresses, port, limits.connect_seconds)
        try:
            async with asyncio.timeout(limits.request_seconds):
                if proxy:
                    await connect_through_proxy(stream, proxy, url)
                if tls:
                    await stream.writer.start_tls(tls_context(), server_hostname=urls.host_of(url))
            yield stream
        finally:
            stream.writer.transport.abort()

    def _site_at(self, host: str, port: int) -> str:
        """Return the origin's root URL. SOCKS names no scheme, so it is guessed for other hosts."""
        address = self.fetcher.address
        for known in filter(None, (address.url, address.production)):
            if (urls.host_of(known), urls.port_of(known)) == (host, port):
                return urls.origin_of(known) + "/"
        site = urls.absolute(f"{'http' if port == 80 else 'https'}://{host_and_port(host, port)}/")
        if site is None:
            raise ConnectionError("invalid host")
        return site

    def _must_intercept(self, site: str) -> bool:
        address = self.fetcher.address
        if address.is_internal(site):
            changed = intercepts_site(self.fetcher)
        else:
            changed = (address.production or "").startswith(site)
        return changed or (site.startswith("http:") and proxy_for(site) is not None)

    def _first_hop(self, url: str, proxy: str | None) -> tuple[Sequence[str], int]:
        resolver = self.fetcher.resolver
        if proxy is None:
            return self._permitted(url), urls.port_of(url)
        # The proxy may resolve hosts that we cannot, but the address rules still apply.
        with suppress(OSError):
            self._permitted(url)
        if (hop := urls.absolute(proxy)) is None:
            raise ConnectionError("the proxy is not an http or https address")
        return resolver(urls.host_of(hop)), urls.port_of(hop)

    def _permitted(self, url: str) -> Sequence[str]:
        fetcher, host = self.fetcher, urls.host_of(url)
        if fetcher.address.is_internal(url):
            return fetcher.resolver(host)
        if host == _CHROMIUM_SERVICES:
            raise Forbidden("a service of Chromium's")
        try:
            if refusal := fetcher.refusal(url):
                raise Forbidden(refusal)
            private = fetcher.address.private
            return permitted_addresses(host, from_private=private, resolver=fetcher.resolver)
        except Forbidden:
            self.refused.append(host)
            raise

    async def _tunnel(self, browser: Stream, site: str) -> None:
        # An unreachable host is granted and then dropped, so its error differs from a refusal's.
        reply = SOCKS_GRANTED
        try:
            async with self.dial(site) as server:
                await browser.send(reply)
                reply = b""
                await _until_one_ends(
                    lambda: browser.copy_to(server), lambda: server.copy_to(browser)
                )
        except Forbidden:
            reply = SOCKS_REFUSED
        finally:
            browser.writer.write(reply)

    async def _intercept(self, browser: Stream, site: str) -> None:
        # Do not await between these two steps, or the TLS handshake is read as plain text.
        browser.writer.write(SOCKS_GRANTED)
        if site.startswith("https:"):
            await browser.writer.start_tls(self.identity)
        request = await browser.read_head()
        url = self._destination(site, request)
        async with self.dial(url, tls=url.startswith("https:")) as server:
            connection = _Connection(self, browser, server, site, urls.origin_of(url))
            await _until_one_ends(
                lambda: connection.forward_requests(request), connection.forward_responses
            )

    def _destination(self, site: str, request: HttpHead) -> str:
        _, target, _ = request.line.split(" ")
        if not target.startswith("/"):
            raise ConnectionError("the request's target is not a path")
        url = site + target[1:]
        return url if self.fetcher.address.is_internal(url) else self.fetcher.address.audited(url)

    def rewrite(self, site: str, request: HttpHead) -> str:
        """Rewrite a request for its real destination, and return that origin."""
        url = self._destination(site, request)
        origin, target = urls.origin_of(url), urls.target_of(url)
        request.update({"Host": origin.partition("//")[2]})
        method = "Upgrade" if request.get("Upgrade") else request.line.partition(" ")[0]
        if self.fetcher.may_change_data(method, url):
            self.withheld.append(url)
            raise ConnectionError("the request may change data")
        for name, value in self.fetcher.credentials_for(url):
            own = request.get(name) if name.lower() == "cookie" else ""
            request.update({name: _joined_cookies(value, own) if own else value})
        if url.startswith("http:") and (proxy := proxy_for(url)):
            request.update(proxy_authorization(proxy))
            target = url
        request.line = f"{request.line.partition(' ')[0]} {target} HTTP/1.1"
        return origin


def intercepts_site(fetcher: Fetcher) -> bool:
    address = fetcher.address
    is_plain_and_live = not (address.is_https or address.from_folder)
    return bool(fetcher.credentials) or address.signed_in or is_plain_and_live


def _joined_cookies(ours: str, browsers: str) -> str:
    names = {pair.partition("=")[0].strip() for pair in ours.split(";")}
    added = (pair for pair in browsers.split("; ") if pair.partition("=")[0] not in names)
    return "; ".join((ours, *added))


class _Connection(Struct):
    """An intercepted HTTP/1.1 keep-alive connection. Chromium does not pipeline requests."""

    relay: Relay
    browser: Stream
    server: Stream
    site: str
    """The origin that the browser requested."""
    origin: str
    _expects_head: bool = False

    async def forward_requests(self, request: HttpHead) -> None:
        # A request for another origin ends the connection, and Chromium repeats it on a new one.
        while self.relay.rewrite(self.site, request) == self.origin:
            if self.site != self.origin + "/" and request.get("Access-Control-Request-Method"):
                await self.browser.send(self._preflight_response(request))
            else:
                await self._forward(request)
            request = await self.browser.read_head()

    async def _forward(self, request: HttpHead) -> None:
        self._expects_head = True
        await self.server.send(bytes(request))
        if request.get("Upgrade"):
            await self.browser.copy_to(self.server)
        length = int(request.get("Content-Length") or 0)
        await self.server.send(await self.browser.reader.readexactly(length))

    def _preflight_response(self, request: HttpHead) -> bytes:
        """In production there would be no preflight, so the site need not know how to answer."""
        fields = [
            ("Access-Control-Allow-Origin", self.origin),
            ("Access-Control-Allow-Credentials", "true"),
            ("Access-Control-Allow-Methods", request.get("Access-Control-Request-Method")),
            ("Access-Control-Allow-Headers", request.get("Access-Control-Request-Headers")),
        ]
        return bytes(HttpHead("HTTP/1.1 204 No Content", fields))

    async def forward_responses(self) -> None:
        if self.site == self.origin + "/":
            await self.server.copy_to(self.browser)
            return
        while data := await self.server.read_some():
            if self._expects_head:
                self._expects_head = False
                data = await self._with_cors_headers(data)
            await self.browser.send(data)

    async def _with_cors_headers(self, data: bytes) -> bytes:
        """In production these files share the page's origin, so CORS must not stop them here."""
        while b"\r\n\r\n" not in data and len(data) < 1 << 20:
            data += await self.server.reader.readexactly(1)
        raw, _, body = data.partition(b"\r\n\r\n")
        response = HttpHead.parse(raw)
        response.update(
            {
                "Access-Control-Allow-Origin": self.origin,
                "Access-Control-Allow-Credentials": "true",
                "Cross-Origin-Resource-Policy": "cross-origin",
            }
        )
        return bytes(response) + body


async def _until_one_ends(*directions: Callable[[], Awaitable[None]]) -> None:
    tasks = [asyncio.ensure_future(direction()) for direction in directions]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
