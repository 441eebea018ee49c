"""Every link target, with its response."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import Unavailable
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import Cause, Failure, Response, State, failed_response
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Crawl, Pages
from pytest_healthcheck.website.crawl.partials import PLACEHOLDER
from pytest_healthcheck.website.crawl.reference import DECLARED, Kind, Reference
from pytest_healthcheck.website.evidence.links.cache import LinkCache
from pytest_healthcheck.website.evidence.security.tls import unless_browsers_complete_the_chain
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.many_hosts import request_all

_NEVER_HTML = (Kind.IMAGE, Kind.ICON, Kind.SCRIPT, Kind.STYLE, Kind.FONT, Kind.SOCIAL_IMAGE)
PAGE_INSTEAD_OF_FILE = Failure(Cause.SOFT_404, "returns a page instead of the file (soft 404)")
_MIN_HOSTS_FOR_OUTAGE = 3


class Links(Struct, frozen=True):
    """An index of the site's references. Their uses are looked up on demand, for faults only."""

    references: Mapping[str, Sequence[Reference]]
    """The distinct references that the link checks cover, by URL."""
    internal: Mapping[str, Response]
    """The final response for each internal URL. After a redirect it may be from another host."""
    documents: tuple[CrawledFile, ...]

    def uses(self, wanted: Iterable[Reference]) -> Iterator[tuple[CrawledFile, Reference]]:
        """Yield each use of these references, ordered by the path of the page or stylesheet."""
        sought = set(wanted)
        for document in self.documents if sought else ():
            for reference in filter(sought.__contains__, document.references):
                yield document, reference

    def to(self, targets: Iterable[str]) -> Iterator[Reference]:
        return chain.from_iterable(self.references.get(url, ()) for url in targets)

    def destination(self, url: str) -> str:
        return self.internal[url].url if url in self.internal else url


class ExternalResponses(Struct, frozen=True):
    by_url: Mapping[str, Response]
    """Includes the external URLs that internal ones redirect to."""
    out_of_time: bool
    cached: int = 0
    """The number of further URLs, which were not requested because they worked recently."""
    cache_error: str = ""


@gatherer
def links(pages: Pages) -> Links:
    crawl = pages.crawl
    documents = sorted((*pages, *crawl.stylesheets.values()), key=lambda document: document.path)
    distinct = dict.fromkeys(
        chain.from_iterable(_checkable_references(each, pages) for each in documents)
    )
    references: dict[str, list[Reference]] = {}
    for reference in distinct:
        if reference.kind not in DECLARED:
            references.setdefault(reference.url, []).append(reference)
    linked = filter(crawl.address.is_internal, sorted(references))
    internal = {url: crawl.response(url) for url in linked}
    if crawl.made_up.ok:
        for url, response in internal.items():
            is_file = all(each.kind in _NEVER_HTML for each in references[url])
            if response.status == 200 and response.is_html and is_file:
                internal[url] = replace(response, failure=PAGE_INSTEAD_OF_FILE)
    return Links(references, internal, tuple(documents))


@gatherer
def external_responses(
    fetcher: Fetcher, crawl: Crawl, links: Links, settings: Settings, progress: Progress
) -> ExternalResponses:
    if fetcher.no_external:
        raise Unavailable("--healthcheck-no-external contacts no other host")
    ends = set(map(links.destination, links.references))
    wanted = sorted(url for url in ends if urls.is_http(url) and not crawl.address.is_internal(url))
    late = Failure(Cause.NOT_REQUESTED, "was not reached in time (limits.crawl-seconds)")
    cache = LinkCache(fetcher, settings.link_cache_days)
    cached, done = cache.working(wanted), count(1)

    def verify(url: str) -> Response:
        if time.monotonic() >= crawl.deadline:
            return Response(url, failure=late)
        progress.show(f"external link {next(done):,} of {len(wanted) - len(cached):,}")
        response = _unless_localhost(url, fetcher.probe(url))
        return unless_browsers_complete_the_chain(response, fetcher.client.limits)

    responses = request_all(verify, (url for url in wanted if url not in cached), fetcher)
    if _all_unreachable(responses.values()):
        # Either those hosts are gone or the network is down. Links that worked tell which.
        one_for_each_host = {urls.host_of(url): url for url in sorted(cached)}
        sample = list(one_for_each_host.values())[:_MIN_HOSTS_FOR_OUTAGE]
        cached.difference_update(sample)
        responses |= request_all(verify, sample, fetcher)
    _require_network(responses.values())
    return ExternalResponses(
        {url: responses[url] for url in wanted if url in responses},
        out_of_time=any(response.failure is late for response in responses.values()),
        cached=len(cached),
        cache_error=cache.update(responses),
    )


def _checkable_references(document: CrawledFile, pages: Pages) -> Iterable[Reference]:
    """Leave out a partial's relative links, since the page that includes it is unknown."""
    if document not in pages.partials:
        return document.references
    absolute = (each for each in document.references if each.written.startswith(("/", "http")))
    return (each for each in absolute if not PLACEHOLDER.search(each.written))


def _unless_localhost(url: str, response: Response) -> Response:
    """A link to localhost refers to the reader's machine, so it cannot be verified here."""
    if response.state is State.BROKEN and f".{urls.host_of(url)}".endswith(".localhost"):
        return failed_response(url, Cause.NOT_REQUESTED, "is on the reader's own machine")
    return response


def _all_unreachable(responses: Collection[Response]) -> bool:
    """Whether links were requested, and no host responded."""
    causes = {each.failure.cause for each in responses if each.failure}
    responded = any(each.hops or not each.failure for each in responses)
    return bool(causes - {Cause.NOT_REQUESTED}) and not responded


def _require_network(responses: Collection[Response]) -> None:
    failures = [each.failure for each in responses if each.failure and not each.hops]
    tried = len(responses) - sum(failure.cause is Cause.NOT_REQUESTED for failure in failures)
    by_proxy = [failure for failure in failures if failure.cause is Cause.PROXY]
    if by_proxy and len(by_proxy) == tried:
        raise Unavailable(f"no external link was verified: each {by_proxy[0].message}")
    unreachable = set()
    for response in responses:
        cause = response.failure.cause if response.failure else None
        if response.status or response.hops or cause is Cause.CERTIFICATE:
            return
        if cause is not Cause.NOT_REQUESTED:
            unreachable.add(urls.host_of(response.url))
    if len(unreachable) >= _MIN_HOSTS_FOR_OUTAGE:
        raise Unavailable(f"the network is down: none of {len(unreachable)} other hosts responded")
