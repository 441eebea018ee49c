"""What pages load: scripts, styles, images, fonts, frames and media, on any host."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.decoding import decode
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import LOADED, Kind, Reference
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.many_hosts import request_all
from pytest_healthcheck.website.net.parallel import parallel_map


class Asset(Struct, frozen=True):
    url: str
    subject: str
    kind: Kind
    internal: bool
    response: Response
    """After redirects, with ``size`` as sent. It is unverified if it was not requested."""
    used_by: tuple[CrawledFile, ...]
    """The pages and internal stylesheets that refer to it."""
    reference: Reference
    """As written in the first of those."""
    css: str = ""
    """A stylesheet's text."""


class Assets(Struct, frozen=True):
    by_url: Mapping[str, Asset]
    """Keyed as ``Reference.url`` is."""

    def __iter__(self) -> Iterator[Asset]:
        return iter(self.by_url.values())

    def size_of(self, url: str) -> int:
        """Return a working asset's transfer size, or 0 if it is not known."""
        asset = self.by_url.get(url)
        return (asset.response.size or 0) if asset and asset.response.ok else 0

    def of(self, document: CrawledFile) -> list[Asset]:
        """List the assets that a page refers to directly, each once."""
        found = (each.url for each in document.references if each.kind in LOADED)
        return [self.by_url[url] for url in dict.fromkeys(found) if url in self.by_url]


@gatherer
def assets(pages: Pages, fetcher: Fetcher) -> Assets:
    crawl, address = pages.crawl, pages.address
    uses = _uses((*pages, *crawl.stylesheets.values()))

    def measure(url: str) -> tuple[Response, str]:
        known = crawl.response(url) if address.is_internal(url) else fetcher.probe(url)
        if sheet := crawl.stylesheets.get(known.url):
            return known, sheet.text
        is_text = known.headers.is_text and not known.is_html
        # Only a GET shows how text is compressed, and how long a chunked response is.
        if not known.ok or not (
            is_text or (known.size is None and uses[url][0].kind is Kind.IMAGE)
        ):
            return known, ""
        response = fetcher.get(known.url)
        css = decode(response.body, response.headers)[0] if uses[url][0].kind is Kind.STYLE else ""
        return replace(response, body=b"", hops=known.hops), css

    inside = [url for url in uses if address.is_internal(url)]
    measured = dict(zip(inside, parallel_map(measure, inside), strict=True))
    measured |= request_all(measure, [url for url in uses if url not in measured], fetcher)
    return Assets(
        {
            url: Asset(
                url=url,
                subject=address.subject(url),
                kind=reference.kind,
                internal=address.is_internal(url),
                response=measured[url][0],
                used_by=tuple(documents),
                reference=reference,
                css=measured[url][1],
            )
            for url, (reference, documents) in sorted(uses.items())
        }
    )


def _uses(documents: Iterable[CrawledFile]) -> dict[str, tuple[Reference, list[CrawledFile]]]:
    uses: dict[str, tuple[Reference, list[CrawledFile]]] = {}
    for document in documents:
        for reference in document.references:
            if reference.kind in LOADED and reference.url:
                first, users = uses.setdefault(reference.url, (reference, []))
                if first.kind is Kind.PRELOAD and users[:1] == [document]:
                    uses[reference.url] = reference, users
                if not users or users[-1] is not document:
                    users.append(document)
    return uses
