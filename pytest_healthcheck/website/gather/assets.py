"""What pages load: scripts, styles, images, fonts, frames and media, on any host."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.website.gather.crawl.decoding import decode
from pytest_healthcheck.website.gather.net.answer import Answer
from pytest_healthcheck.website.gather.net.fetcher import Fetcher
from pytest_healthcheck.website.gather.net.parallel import parallel_map
from pytest_healthcheck.website.gather.outside import ask_all
from pytest_healthcheck.website.gather.page import Document
from pytest_healthcheck.website.gather.pages import Pages
from pytest_healthcheck.website.gather.reference import LOADED, Kind, Reference


@record
class Asset:
    url: str
    subject: str
    kind: Kind
    internal: bool
    answer: Answer
    """After redirects, with ``size`` as sent. Its ``state`` is unverified if it was not asked."""
    used_by: tuple[Document, ...]
    """The pages and internal stylesheets that refer to it."""
    reference: Reference
    """As the first of those has it, for ``used_by[0].at(reference)``."""
    css: str = ""
    """A stylesheet's text."""


@record
class Assets:
    by_url: Mapping[str, Asset]
    """Keyed as ``Reference.url`` is."""

    def __iter__(self) -> Iterator[Asset]:
        return iter(self.by_url.values())

    def size_of(self, url: str) -> int:
        """Give the bytes that a working asset is sent in, or 0 if they are not known."""
        asset = self.by_url.get(url)
        return (asset.answer.size or 0) if asset and asset.answer.ok else 0

    def of(self, document: Document) -> list[Asset]:
        """List what a page refers to itself, each once."""
        found = (each.url for each in document.references if each.kind in LOADED)
        return [self.by_url[url] for url in dict.fromkeys(found) if url in self.by_url]


@gatherer
def assets(pages: Pages, fetcher: Fetcher) -> Assets:
    crawl, address = pages.crawl, pages.address
    uses = _uses((*pages, *crawl.stylesheets.values()))

    def measure(url: str) -> tuple[Answer, str]:
        known = crawl.answer(url) if address.is_internal(url) else fetcher.probe(url)
        if sheet := crawl.stylesheets.get(known.url):
            return known, sheet.text
        is_text = known.headers.is_text and not known.is_html
        # Only a GET shows how text is compressed, and how long a chunked answer is.
        if not known.ok or not (
            is_text or (known.size is None and uses[url][0].kind is Kind.IMAGE)
        ):
            return known, ""
        answer = fetcher.get(known.url)
        css = decode(answer.body, answer.headers)[0] if uses[url][0].kind is Kind.STYLE else ""
        return replace(answer, body=b"", hops=known.hops), css

    inside = [url for url in uses if address.is_internal(url)]
    measured = dict(zip(inside, parallel_map(measure, inside), strict=True))
    measured |= ask_all(measure, [url for url in uses if url not in measured], fetcher)
    return Assets(
        {
            url: Asset(
                url=url,
                subject=address.subject(url),
                kind=reference.kind,
                internal=address.is_internal(url),
                answer=measured[url][0],
                used_by=tuple(documents),
                reference=reference,
                css=measured[url][1],
            )
            for url, (reference, documents) in sorted(uses.items())
        }
    )


def _uses(documents: Iterable[Document]) -> dict[str, tuple[Reference, list[Document]]]:
    uses: dict[str, tuple[Reference, list[Document]]] = {}
    for document in documents:
        for reference in document.references:
            if reference.kind in LOADED and reference.url:
                first, users = uses.setdefault(reference.url, (reference, []))
                if first.kind is Kind.PRELOAD and users[:1] == [document]:
                    uses[reference.url] = reference, users
                if not users or users[-1] is not document:
                    users.append(document)
    return uses
