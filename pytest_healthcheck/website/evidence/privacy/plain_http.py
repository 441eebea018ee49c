"""The site's responses over plain HTTP."""

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.start_page import StartPage
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.target.site import Site


class PlainHttp(Struct, frozen=True):
    responses: tuple[Response, ...]
    """In order. The last one either redirects to HTTPS or ends the chain."""


@gatherer
def request_over_http(fetcher: Fetcher, start_page: StartPage, site: Site) -> PlainHttp:
    address = fetcher.address
    address.require_https()
    response = start_page.response
    if address.given.startswith("https:"):
        url = plain_url(address, site.http_port)
        # With no production address, a redirect's target is read as it was written.
        plain = replace(fetcher, address=replace(address, given=url, production=None))

        def send(hop: str) -> Response:
            is_plain = hop.startswith("http:")
            return plain.get(hop, follow=False, read=False) if is_plain else Response(hop)

        response = plain.follow(url, send)
    return PlainHttp(tuple(a for a in (*response.hops, response) if a.url.startswith("http:")))


def plain_url(address: Address, port: int | None) -> str:
    """Return the start page's address over HTTP. Port 80 is assumed only for a site on 443."""
    if port is None and urls.port_of(address.given) != 443:
        raise Skip("the site's HTTP port is not known: set http-port, or audit the http:// address")
    host = urls.host_of(address.given)
    host = f"[{host}]" if ":" in host else host
    url = urls.absolute(f"http://{host}:{port or 80}{urls.target_of(address.given)}")
    if url is None or port == 0:
        raise CheckError(f"http-port must be from 1 to 65535, not {port}")
    return url
