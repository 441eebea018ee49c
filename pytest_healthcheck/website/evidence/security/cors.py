"""How the site responds to requests that claim to come from another origin."""

from collections.abc import Iterator
from itertools import product

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

# RFC 2606: nobody can own this name, so it is on no list of trusted origins.
_FOREIGN_ORIGIN = "https://healthcheck.invalid"
_MAX_SAMPLES = 10


class CorsResponse(Struct, frozen=True):
    path: str
    origin: str
    """The request's Origin header."""
    allowed: str
    with_credentials: bool


class CorsResponses(Struct, frozen=True):
    all: tuple[CorsResponse, ...]
    failed_requests: tuple[str, ...]


@gatherer
def cors_responses(fetcher: Fetcher, crawl: Crawl) -> CorsResponses:
    address = fetcher.address
    address.require_host("security")

    def send(probe: tuple[str, str]) -> Response:
        return fetcher.get(probe[0], follow=False, headers={"Origin": probe[1]}, read=False)

    probes = list(product(list(_samples(crawl))[:_MAX_SAMPLES], (_FOREIGN_ORIGIN, "null")))
    found, failed_requests = [], []
    for (url, origin), response in zip(probes, parallel_map(send, probes), strict=True):
        if not response.status or response.status == 429:
            failed_requests.append(f"{address.subject(url)} {response.outcome}")
            continue
        # Fetch compares the joined lines, byte for byte.
        allowed = ", ".join(response.headers.all("access-control-allow-origin"))
        credentials = response.headers.all("access-control-allow-credentials") == ["true"]
        found.append(CorsResponse(address.subject(url), origin, allowed, credentials))
    if not found:
        raise CheckError(f"requested with an Origin header, {failed_requests[0]}")
    return CorsResponses(tuple(found), tuple(dict.fromkeys(failed_requests)))


def _samples(crawl: Crawl) -> Iterator[str]:
    """Return the start page, and one URL of each kind that shows a sign of CORS or of an API."""
    yield crawl.address.url
    seen = set()
    for url, response in sorted(crawl.responses.items()):
        if not response.ok or not crawl.address.is_internal(url):
            continue
        headers = response.headers
        signs = tuple(line for line in headers if line[0].startswith("access-control-"))
        varies = "origin" in ",".join(headers.all("vary")).lower()
        is_data = "json" in headers.media_type or "/api/" in url
        kind = (signs, varies, is_data, headers.media_type)
        if (signs or varies or is_data) and kind not in seen and url != crawl.address.url:
            seen.add(kind)
            yield url
