"""Chooses the pages that the browser visits."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.crawl.not_found import NotFoundBehaviour
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.target.site import Site

_MAX_CANDIDATES = 300
# axe-core needs minutes for a longer page, and a shorter one shows the same template.
_MAX_PAGE_BYTES = 500_000
_LAYOUT = (
    "body, header, nav, main, article, section, aside, footer, div, form, table, iframe, video"
)
_NUMBERS = re.compile(r"\d+")


class SampledPage(Struct, frozen=True):
    """A page for the browser, which the crawl need not have reached."""

    url: str
    path: str


class Sample(Struct, frozen=True):
    pages: tuple[SampledPage, ...]
    """The start page, then those that the user named, then those picked for a full audit."""
    errors: tuple[str, ...] = ()
    """A message for each named page that cannot be tested."""


@gatherer
def choose_pages(
    pages: Pages, site: Site, fetcher: Fetcher, not_found: NotFoundBehaviour, settings: Settings
) -> Sample:
    named, errors = [], []
    for written in site.pages:
        try:
            named.append(_named_page(written, pages, fetcher, not_found))
        except CheckError as error:
            errors.append(f"the page {written}, which was named for the browser, {error}")
    taken = {pages.start, *filter(None, (pages.get(page.url) for page in named))}
    picked = _pick(pages, taken, settings.limits.browser_pages - 1) if settings.full else []
    start, *others = (SampledPage(page.url, page.path) for page in (pages.start, *picked))
    return Sample(tuple(dict.fromkeys((start, *named, *others))), tuple(errors))


def _named_page(
    written: str, pages: Pages, fetcher: Fetcher, not_found: NotFoundBehaviour
) -> SampledPage:
    """A path starts at the origin, or else at the audited folder."""
    address = pages.address
    url = address.resolve(address.root, written)
    if url and written.startswith("/") and address.is_internal(url) and not address.in_scope(url):
        url = address.resolve(address.root, f".{written}")
    if url is None or not address.is_internal(url):
        raise CheckError("is not on the audited site")
    page, response = pages.get(url), pages.crawl.response(url)
    if page is None:
        response = not_found.unless_soft_404(fetcher.get(url))
    # A checkout that redirects to the sign-in page has not been tested by opening that page.
    final_url = (page and page.redirects_to) or response.url
    if urls.stem_of(final_url).rstrip("/") != urls.stem_of(url).rstrip("/"):
        raise CheckError(f"redirects to {address.subject(final_url)}")
    if response.state is State.BROKEN or not response.status or response.status >= 400:
        raise CheckError(response.outcome)
    if page is None and not response.is_html:
        raise CheckError("is not an HTML page")
    return (
        SampledPage(page.url, page.path)
        if page
        else SampledPage(final_url, address.subject(final_url))
    )


def _pick(pages: Pages, taken: set[Page], count: int) -> list[Page]:
    """Pick one page of each template, and then more from each section in turn."""
    unvisited = (page for page in pages if page not in taken and page not in pages.partials)
    candidates = _candidates([p for p in unvisited if not (p.redirects_to or p.is_error_page)])
    blocks = {page: _layout_blocks(page) for page in candidates}
    unseen = Counter(chain.from_iterable(blocks.values()))
    covered, picked = frozenset().union(*map(_layout_blocks, taken)), list[Page]()
    while blocks and len(picked) < count:
        for block in covered:
            del unseen[block]
        # The page that adds the most layout blocks, weighted by how many pages use them.
        picked.append(max(blocks, key=lambda page: sum(unseen[block] for block in blocks[page])))
        covered = blocks.pop(picked[-1])
    return picked


def _candidates(pages: Sequence[Page]) -> list[Page]:
    """Take pages from each section and depth in turn, to limit how many are parsed again."""
    sections: dict[tuple[str, int], list[Page]] = {}
    for page in (page for page in pages if page.body.length <= _MAX_PAGE_BYTES):
        folders = page.path.rstrip("/").split("/")[1:-1]
        sections.setdefault(("".join(folders[:1]), len(folders)), []).append(page)
    in_turn = chain.from_iterable(zip_longest(*sections.values()))
    return [page for page in in_turn if page is not None][:_MAX_CANDIDATES]


def _layout_blocks(page: Page) -> frozenset[str]:
    """Return the page's layout blocks. Pages of one template share them, whatever their text."""
    from selectolax.lexbor import LexborHTMLParser

    def name(tag: str | None, classes: str | None) -> str:
        return _NUMBERS.sub("", ".".join([tag or "", *(classes or "").split()[:1]]))

    blocks = LexborHTMLParser(page.text).css(_LAYOUT)
    return frozenset(name(block.tag, block.attributes.get("class")) for block in blocks)
