"""The missing files and pages that web manifests and feeds name."""

import json
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core import textfile
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.evidence.feeds import Feeds
from pytest_healthcheck.website.evidence.links.faults import outcome_of
from pytest_healthcheck.website.evidence.links.targets import PAGE_INSTEAD_OF_FILE
from pytest_healthcheck.website.evidence.runtime.resources import FileFault
from pytest_healthcheck.website.evidence.runtime.tags import LoadedTags
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map


class DeclaredFiles(Struct, frozen=True):
    faults: tuple[FileFault, ...]


@gatherer
def declared_files(
    tags: LoadedTags, feeds: Feeds | None, crawl: Crawl, fetcher: Fetcher
) -> DeclaredFiles:
    address, faults = crawl.address, []
    named: dict[str, list[Location]] = {}
    images = set()
    manifests = sorted({page.manifest for _, page in tags.pages if page.manifest})
    for response in parallel_map(fetcher.get, filter(address.is_internal, manifests)):
        at = Location(address.subject(response.url))
        try:
            for written, is_image in _named_in(response) if response.ok else ():
                url = address.resolve(response.url, written) or ""
                named.setdefault(url, []).append(at)
                images |= {url} if is_image else set()
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            message = f"is not a valid web manifest: {error}"
            faults.append(FileFault("invalid-manifest", at.where, message, (), Impact.RISK))
    for feed in feeds.feeds if feeds else ():
        for written in feed.links:
            url = address.resolve(feed.url, written) or ""
            named.setdefault(url, []).append(Location(address.subject(feed.url)))

    def request(url: str) -> Response:
        response = crawl.response(url) if url in crawl.responses else fetcher.probe(url)
        is_fallback = url in images and response.ok and response.is_html
        return replace(response, failure=PAGE_INSTEAD_OF_FILE) if is_fallback else response

    # After a crawl that was cut short, requesting every entry of a feed would bypass its limit.
    wanted = [
        url for url in named if address.is_internal(url) and (crawl.complete or url in images)
    ]
    for url, response in zip(wanted, parallel_map(request, wanted), strict=True):
        if response.state is State.BROKEN:
            message, locations = outcome_of(response, address), tuple(named[url])
            faults.append(
                FileFault("missing", address.subject(url), message, locations, Impact.RISK)
            )
    return DeclaredFiles(tuple(faults))


def _named_in(response: Response) -> Iterator[tuple[str, bool]]:
    """Yield each address in a manifest, and whether it is an image's."""
    manifest = json.loads(textfile.decode(response.body).text)
    for owner in (manifest, *(manifest.get("shortcuts") or ())):
        for image in (*(owner.get("icons") or ()), *(owner.get("screenshots") or ())):
            if image.get("src"):
                yield str(image["src"]), True
        if url := owner.get("start_url") or (owner is not manifest and owner.get("url")):
            yield str(url), False
