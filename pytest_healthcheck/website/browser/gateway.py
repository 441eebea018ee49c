"""The SOCKS proxy on loopback through which Chromium reaches the network."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Unavailable
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.website.browser.loop import BackgroundLoop
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import USER_AGENT, Fetcher

if TYPE_CHECKING:
    from pytest_healthcheck.website.browser.relay import Relay

REFUSED = "ERR_SOCKS_CONNECTION_FAILED"
"""Chromium's error code for a request that the gateway refused."""


class Gateway(Opaque, Struct, frozen=True):
    address: Address
    port: int
    pins: tuple[str, ...]
    """The public keys that Chromium accepts regardless of their issuer."""
    forces_http1: bool
    """The site's HTTPS is intercepted to add credentials, so HTTP/2 is not available."""
    refused: list[str]
    """The host of each connection refused so far."""
    withheld: list[str]
    """The URL of each request that was held back so far, because it may change data."""
    fetcher: Fetcher
    separate: Callable[[], AbstractContextManager["Gateway"]]
    """Opens the gateway on another port, with its own ``refused`` and ``withheld``."""

    @property
    def url(self) -> str:
        return f"socks5://127.0.0.1:{self.port}"

    @property
    def user_agent(self) -> str:
        """The User-Agent that the user set, or an empty string."""
        return "" if self.fetcher.user_agent == USER_AGENT else self.fetcher.user_agent

    def require_cookie_session(self, tool: str) -> None:
        session = self.fetcher.session
        if session.local_storage and not (session.cookies and session.cookies.values()):
            raise Unavailable(f"{tool} cannot use a session that is kept in local storage")

    @property
    def flags(self) -> tuple[str, ...]:
        return (
            *([f"--user-agent={self.user_agent}"] if self.user_agent else []),
            f"--proxy-server={self.url}",
            f"--ignore-certificate-errors-spki-list={','.join(self.pins)}",
        )

    def require_own_page(self, url: str, status: int = 200) -> None:
        """Raise CheckError if the browser got an error page or ended up on another site."""
        if status >= 400:
            raise CheckError(f"the page returned {status} to the browser")
        final_url = urls.absolute(url)
        if final_url is None or not self.address.is_own_host(self.address.audited(final_url)):
            place = urls.origin_of(final_url) if final_url else "an address that did not load"
            raise CheckError(f"the page redirected the browser to {place}")


@gatherer
def shared_gateway(fetcher: Fetcher, cleanup: ExitStack) -> Gateway:
    return cleanup.enter_context(open_gateway(fetcher))


@contextmanager
def open_gateway(fetcher: Fetcher) -> Iterator[Gateway]:
    from pytest_healthcheck.website.browser.certificate import new_identity
    from pytest_healthcheck.website.browser.relay import Relay, intercepts_site
    from pytest_healthcheck.website.browser.streams import MAX_HEAD_BYTES

    address, identity = fetcher.address, new_identity()
    pins = [identity.pin]
    forces_http1 = address.is_https and intercepts_site(fetcher)
    has_own_roots = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    loop = BackgroundLoop("gateway")

    @contextmanager
    def listening() -> Iterator[Gateway]:
        relay = Relay(fetcher, identity.context)
        server = loop.run(
            asyncio.start_server(relay.serve, "127.0.0.1", limit=MAX_HEAD_BYTES, port=0)
        )
        try:
            port = server.sockets[0].getsockname()[1]
            records = relay.refused, relay.withheld
            yield Gateway(address, port, tuple(pins), forces_http1, *records, fetcher, listening)
        finally:
            loop.run(_close(server))

    with loop:
        if address.is_https and has_own_roots and not forces_http1:
            pins.append(loop.run(_verified_pin(Relay(fetcher, identity.context), address.url)))
        with listening() as gateway:
            yield gateway


async def _verified_pin(relay: "Relay", url: str) -> str:
    """Chromium does not read SSL_CERT_FILE, so verify the site's certificate on its behalf."""
    from pytest_healthcheck.website.browser.certificate import pin_of

    try:
        async with relay.dial(url, tls=True) as server:
            return pin_of(server.writer.get_extra_info("ssl_object").getpeercert(binary_form=True))
    except (OSError, EOFError, ValueError) as error:
        raise CheckError(f"cannot verify the site for the browser: {error!r}") from error


async def _close(server: asyncio.Server) -> None:
    server.close()
