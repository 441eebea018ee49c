"""Everything that one crawl found."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from pytest_healthcheck.core.evidence import Facts, PageSummary
from pytest_healthcheck.http.response import Cause, Response, failed_response
from pytest_healthcheck.website.crawl.page import CrawledFile, Page
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import follow_redirects


class Gap(StrEnum):
    """Why an internal URL was not crawled."""

    PAGE_CAP = "page-cap"
    DEPTH = "depth"
    TRAP = "trap"
    ROBOTS = "robots"
    TOO_LARGE = "too-large"
    NO_RESPONSE = "no-answer"
    TIME = "time"
    SAME_PAGE = "same-page"
    CLOSED = "closed"
    UNREADABLE = "unreadable"


class Crawl(Struct, frozen=True):
    address: Address
    pages: Mapping[str, Page]
    """By URL. URLs that serve one file, such as /a/ and /a/index.html, share a page."""
    stylesheets: Mapping[str, CrawledFile]
    responses: Mapping[str, Response]
    """Each internal URL that was found, with its own response: redirects are not followed."""
    gaps: Mapping[str, Gap]
    listed: tuple[str, ...]
    """The pages that the sitemaps or the built folder list."""
    made_up: Response
    """The response, with its body, to a path that cannot exist."""
    max_redirects: int
    deadline: float
    """When the crawl's time runs out, on the monotonic clock."""
    rendered: bool = False
    unrendered: str = ""
    """Why a site that is an empty script shell could not be rendered."""
    sign_in_in_place: tuple[str, ...] = ()
    """The URLs that return a sign-in page with a success status."""
    denied: tuple[str, ...] = ()
    """Those, and the URLs that redirect to a sign-in page or return 401 or 403."""
    outage: bool = False
    """The start page stopped working during the crawl, and did not recover."""
    lost_session: str = ""
    """The evidence that the credentials stopped working."""
    signed_in_again: bool = False
    session_unproven: bool = False
    """There is a session, but no page that was tried needs it."""

    @property
    def complete(self) -> bool:
        return not (self.gaps or self.unrendered or self.lost_session)

    @property
    def distinct_pages(self) -> list[Page]:
        return [page for url, page in self.pages.items() if url == page.url]

    def response(self, url: str) -> Response:
        """Return a URL's final response, without a request. Its ``hops`` are the redirects."""
        return follow_redirects(url, self._own_response, self.max_redirects)

    def page(self, url: str) -> Page | None:
        """Return the page that a URL leads to, through any HTTP redirects."""
        return self.pages.get(url) or self.pages.get(self.response(url).url)

    def report_facts(self) -> Facts:
        pages = tuple(PageSummary(page.path, page.title, page.size) for page in self.distinct_pages)
        return Facts({"pages": len(pages), "complete": self.complete}, pages=pages)

    def _own_response(self, url: str) -> Response:
        return self.responses.get(url) or failed_response(
            url, Cause.NOT_REQUESTED, "was not requested"
        )
