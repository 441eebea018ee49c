"""The site's pages for the baseline: which are alike, and which stored ones are gone."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.inventory import Inventory, InventoryPage, StoredPages
from pytest_healthcheck.http.response import Cause, Response
from pytest_healthcheck.website.crawl.access import leads_back
from pytest_healthcheck.website.crawl.crawl_result import Gap
from pytest_healthcheck.website.crawl.not_found import NotFoundBehaviour
from pytest_healthcheck.website.crawl.pages import Crawl, Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.robots import Robots
from pytest_healthcheck.website.html.page_roles import PageRole, PageRoles
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import ROBOT_NAME, Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_DIGITS = re.compile(r"\d+")
_OWN_LIMITS = (Gap.PAGE_CAP, Gap.DEPTH, Gap.TRAP, Gap.ROBOTS, Gap.TOO_LARGE, Gap.TIME)
_OUTAGE_SHARE = 0.1


class MissingPages(Struct, frozen=True):
    """The pages in the baseline that the crawl did not find as pages."""

    responses: Mapping[str, Response]
    """The final response of each, by path."""
    removed: tuple[str, ...]
    """Those whose removal is a fault."""
    stored: int
    """How many pages the baseline has for this site."""
    hidden: tuple[str, ...] = ()
    """The pages that it has as indexable, and that now say ``noindex``."""


@gatherer
def missing_pages(
    stored: StoredPages,
    crawl: Crawl,
    fetcher: Fetcher,
    robots: Robots,
    not_found: NotFoundBehaviour,
) -> MissingPages:
    address = crawl.address
    watched = stored.by_root.get(address.subject(address.root), {})
    if not (watched or stored.updating):
        raise Skip("the baseline has no list of this site's pages; update it")
    seen = {page.path for page in crawl.distinct_pages}
    missing = {
        path: url
        for path in watched
        if path not in seen and (url := urls.resolve(address.root, path)) and address.in_scope(url)
    }

    def request(url: str) -> Response:
        # After an incomplete crawl, requesting the rest would defeat the limit that was hit.
        is_allowed = address.from_folder or robots.allows(address.published(url), ROBOT_NAME)
        if url in crawl.responses or not (crawl.complete and is_allowed):
            return crawl.response(url)
        return not_found.unless_soft_404(fetcher.get(url))

    responses = dict(zip(missing, parallel_map(request, missing.values()), strict=True))
    removed = (path for path, response in responses.items() if watched[path] and _is_404(response))
    # An update accepts these changes.
    if stored.updating:
        return MissingPages(responses, (), len(watched))
    hidden = (
        page.path
        for page in crawl.distinct_pages
        if watched.get(page.path) and page.noindex and address.is_public and not page.redirects_to
    )
    return MissingPages(responses, tuple(removed), len(watched), tuple(hidden))


def _is_404(response: Response) -> bool:
    is_soft = response.failure is not None and response.failure.cause is Cause.SOFT_404
    return response.status == 404 or is_soft


@page_reader(Inventory)
def read_layout(tree: "LexborHTMLParser", source: PageSource) -> int:
    """Return a checksum of the outer elements, which the pages of one template share."""
    nodes = tree.css("body > :not(script), body > * > *, main > *")
    names = {
        f"{node.tag}.{(node.attributes.get('class') or '').partition(' ')[0]}" for node in nodes
    }
    return crc32(_DIGITS.sub("", " ".join(sorted(names))).encode("utf-8", "replace"))


@gatherer
def site_inventory(
    pages: Pages, roles: PageRoles | None, missing: MissingPages | None
) -> Inventory:
    crawl, responses = pages.crawl, missing.responses if missing else {}
    role_of = {role.page: role for role in roles or ()}
    gone = (
        path
        for path, response in responses.items()
        if _is_404(response) or response.status == 410 or _has_moved(response, crawl)
    )
    return Inventory(
        root=crawl.address.subject(crawl.address.root),
        pages={page.path: _described(page, role_of.get(page)) for page in pages},
        gone=frozenset(gone),
        outage=_outage(crawl, missing),
    )


def _described(page: Page, role: PageRole | None) -> InventoryPage:
    is_list = role is not None and role.is_list
    is_watched = role is not None and not (is_list or role.is_variant or "?" in page.path)
    # Most checks skip some kinds of page, so only pages of one kind are compared.
    kind = "other" if role is None else "list" if is_list else "content"
    folders = _DIGITS.sub("", page.path).rstrip("/").split("/")[1:-1]
    groups = (
        kind,
        f"{kind} in {'/'.join(folders)}",
        f"{kind} at depth {len(folders)} of {''.join(folders[:1])}",
        f"{kind} with layout {page.read(read_layout)}",
    )
    return InventoryPage(is_watched, is_list, groups)


def _has_moved(response: Response, crawl: Crawl) -> bool:
    is_renamed = response.url in crawl.pages
    return response.ok and (bool(response.hops) or is_renamed) and not _is_failing(response, crawl)


def _is_failing(response: Response, crawl: Crawl) -> bool:
    """Detect a response that comes from an outage or a lost session."""
    first = response.hops[0].url if response.hops else response.url
    is_closed = response.status in (401, 403) or first in crawl.denied
    is_closed |= bool(response.hops) and leads_back(response.url, first)
    is_gap = any(crawl.gaps.get(url) not in (None, *_OWN_LIMITS) for url in (first, response.url))
    return is_closed or is_gap or (response.status or 0) >= 500


def _outage(crawl: Crawl, missing: MissingPages | None) -> str:
    if missing:
        failing = sum(_is_failing(response, crawl) for response in missing.responses.values())
        if failing > max(1, _OUTAGE_SHARE * missing.stored):
            return f"{failing:,} of its {missing.stored:,} pages now fail or need a sign-in"
    errors = sum((response.status or 0) >= 500 for response in crawl.responses.values())
    if errors > max(2, len(crawl.distinct_pages)):
        return f"{errors:,} URLs return a server error"
    return ""
