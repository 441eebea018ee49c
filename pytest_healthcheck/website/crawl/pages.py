"""The crawl as evidence: ``Crawl`` for all that was seen, ``Pages`` for checks of pages."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from pytest_healthcheck.core.errors import Blocked, CheckError
from pytest_healthcheck.core.evidence import Needs, Progress, gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import Cause, Response, failed_response
from pytest_healthcheck.website.crawl.access import with_access
from pytest_healthcheck.website.crawl.crawl_result import Crawl, Gap
from pytest_healthcheck.website.crawl.not_found import NotFoundBehaviour, not_found_behaviour
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.partials import partial_files
from pytest_healthcheck.website.crawl.readers import readers_for
from pytest_healthcheck.website.crawl.rendering import Renderer
from pytest_healthcheck.website.crawl.robots import Robots
from pytest_healthcheck.website.crawl.sitemap import Sitemaps
from pytest_healthcheck.website.crawl.spool import Spool
from pytest_healthcheck.website.crawl.start_page import StartPage
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.target.folder import Folder
from pytest_healthcheck.website.target.site import Site

__all__ = ["Crawl", "Page", "Pages"]


@dataclass(frozen=True)
class Pages:
    """A site's HTML pages, each once, sorted by path."""

    all: tuple[Page, ...]
    start: Page
    """The start page, or where it leads if it is a redirect stub."""
    crawl: Crawl
    partials: frozenset[Page] = frozenset()
    """Includes and fallback shells in a built folder, that nothing links to."""

    def __iter__(self) -> Iterator[Page]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    @cached_property
    def indexable(self) -> tuple[Page, ...]:
        """The pages that are not error pages, redirect stubs, partials or ``noindex``."""
        return tuple(page for page in self.all if page.indexable and page not in self.partials)

    @property
    def address(self) -> Address:
        return self.crawl.address

    @property
    def complete(self) -> bool:
        """False if a limit or an unresponsive server kept the crawl from part of the site."""
        return self.crawl.complete

    def get(self, url: str) -> Page | None:
        """Return the page that a URL or a site path leads to, through any HTTP redirects."""
        resolved = self.address.resolve(self.address.url, url)
        return self.crawl.page(resolved) if resolved else None


@gatherer
def crawl_site(
    fetcher: Fetcher,
    start_page: StartPage,
    site: Site,
    not_found: NotFoundBehaviour,
    robots: Robots,
    sitemaps: Sitemaps,
    renderer: Renderer,
    settings: Settings,
    needs: Needs,
    progress: Progress,
    cleanup: ExitStack,
) -> Crawl:
    from pytest_healthcheck.website.crawl.crawler import Crawler

    folder = Folder(site.dir) if site.dir is not None else None

    def listed() -> Iterator[str]:
        yield from (entry.url for entry in sitemaps.entries if entry.url)
        for path in folder.pages(settings.html) if folder else ():
            yield fetcher.address.root + path

    spool = Spool()
    cleanup.callback(spool.close)

    def crawl(start: Response, not_found: NotFoundBehaviour) -> Crawl:
        crawler = Crawler(fetcher, settings, robots, not_found, readers_for(needs), renderer, spool)
        found = crawler.crawl(start, listed, lambda text: progress.show(f"{site.name}: {text}"))
        fetcher.session.remember_secrets()
        return with_access(_with_unlisted(found, folder) if folder else found, fetcher)

    first = crawl(start_page.response, not_found)
    # Any page may have been seen as a signed-out visitor sees it, so all are crawled again.
    try:
        if not (first.lost_session and fetcher.session.renew()):
            return first
    except CheckError as error:
        return replace(first, lost_session=f"{first.lost_session}; {error}")
    start = fetcher.get(fetcher.address.url, follow=False)
    if not start.ok:
        return first
    fetcher.withheld.clear()
    start = replace(start, hops=start_page.response.hops)
    return replace(crawl(start, not_found_behaviour(fetcher)), signed_in_again=True)


def _with_unlisted(crawl: Crawl, folder: Folder) -> Crawl:
    """Record the folders whose pages are unknown."""
    responses = {
        url: failed_response(url, Cause.NOT_REQUESTED, f"cannot be listed: {cause}")
        for path, cause in folder.unlisted.items()
        if not crawl.address.excludes(url := crawl.address.root + path)
    }
    if not responses:
        return crawl
    gaps = {**crawl.gaps, **dict.fromkeys(responses, Gap.UNREADABLE)}
    return replace(crawl, responses={**crawl.responses, **responses}, gaps=gaps)


@gatherer
def crawled_pages(crawl: Crawl, sitemaps: Sitemaps) -> Pages:
    if crawl.lost_session:
        raise Blocked("the session was lost")
    if crawl.unrendered:
        raise Blocked("the site is an empty script shell, and was not rendered")
    start = crawl.pages.get(crawl.address.url)
    if start is None:
        raise Blocked(f"the start page {crawl.response(crawl.address.url).outcome}")
    visited = {start}
    while start.redirects_to and (onward := crawl.page(start.redirects_to)):
        if onward in visited:
            break
        visited.add(start := onward)
    partials = partial_files(crawl, (entry.url for entry in sitemaps.entries if entry.url))
    return Pages(tuple(crawl.distinct_pages), start, crawl, partials)
