"""One visit: requesting a URL and parsing its page. It runs in the main process or in a worker."""

import threading
from functools import partial

from msgspec import Struct

from pytest_healthcheck.http.response import Cause, Response
from pytest_healthcheck.website.crawl.decoding import holds_html, may_hold_html
from pytest_healthcheck.website.crawl.frontier import is_file
from pytest_healthcheck.website.crawl.parsing import Parsed, ParseOptions, parse
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import Fetcher

_LASTING_CAUSES = (Cause.NOT_REQUESTED, Cause.LIMIT, Cause.INVALID, Cause.UNDECODABLE)
# Threads that take turns in the middle of large pages parse them a tenth more slowly.
_PARSING = threading.Lock()


class Visit(Struct, frozen=True):
    response: Response
    is_page: bool = False
    is_stylesheet: bool = False
    parsed: Parsed | None = None
    """A page has none if it is nested too deeply."""


def download(fetcher: Fetcher, url: str) -> Response:
    """Request one URL. A redirect's target is a visit of its own."""
    if is_file(url):
        response = fetcher.probe(url, follow=False)
        if not (response.ok and response.is_html):
            return response
    return fetcher.get(url, follow=False, read=partial(_is_worth_reading, fetcher.address))


def examine(options: ParseOptions, response: Response) -> Visit:
    if not _is_worth_reading(options.address, response):
        return Visit(response)
    if _is_stylesheet(response):
        return Visit(response, is_stylesheet=True)
    if not holds_html(response):
        return Visit(response)
    with _PARSING:
        parsed = parse(options, response.url, response.headers, response.body)
    return Visit(response, is_page=True, parsed=parsed)


def is_troubled(response: Response) -> bool:
    """Whether a response may call for a retry, a pause or fewer requests."""
    has_failed = response.failure is not None and response.failure.cause not in _LASTING_CAUSES
    return has_failed or response.status in (408, 429) or response.status >= 500


def _is_worth_reading(address: Address, response: Response) -> bool:
    is_page = may_hold_html(response) and address.in_scope(response.url)
    return response.ok and (is_page or _is_stylesheet(response))


def _is_stylesheet(response: Response) -> bool:
    return response.headers.media_type == "text/css"
