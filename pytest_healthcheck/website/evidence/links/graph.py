"""Which pages a visitor can reach from the start page, and in how many clicks."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError, Skip, Unavailable
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.crawl.elements import href_of
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.crawl.script_files import ScriptFiles
from pytest_healthcheck.website.evidence.links.buttons import button_targets, menu_targets
from pytest_healthcheck.website.html.page_roles import OWNERSHIP_FILE
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher

_CLICKS = {Kind.LINK: 1, Kind.CHOICE: 1, Kind.REFRESH: 0, Kind.FRAME: 0}
_ANY_PATH = {**_CLICKS, Kind.RELATED: 1, Kind.MEDIA: 0}
_PAGING = re.compile(
    r"/(?:pages?|pagina|seite)[-_/]?\d+(?:/|\.html?|/index\.html)?$|/index\d+\.html$"
    r"|[?&](?:page|paged|pg|offset|start)=\d+"
)
_PAGE_NUMBER = re.compile(r"(.*)/(\d{1,3})")
# A search page is reached through a form or a script.
_SEARCH = re.compile(r"/(?:search|suche|cerca|recherche|buscar)(?:/|\.html|/index\.html)?$")
# Each page is parsed again. Switchers and cards are usually close to the start page.
_MAX_SEARCHED_FOR_BUTTONS = 100


class Depths(Struct, frozen=True):
    clicks: Mapping[Page, int]
    """For each page that is reachable by links."""
    parents: Mapping[Page, Page]
    """Each page's predecessor on a shortest path."""
    variants: frozenset[Page] = frozenset()
    """The pages whose canonical page is judged instead."""


class Orphans(Struct, frozen=True):
    pages: tuple[Page, ...]
    listed_in: str
    render_error: str = ""
    """Why the start page could not be rendered, if its menus seem to be scripted."""
    behind_buttons: tuple[Page, ...] = ()
    """Pages that a visitor reaches with a scripted control, but a search engine does not."""


@gatherer
def depths(pages: Pages, settings: Settings) -> Depths:
    found = _walk(pages, _CLICKS, paging_is_free=settings.conventions != "all")
    variants = (page for page in found.clicks if canonical_page(page, pages) in found.clicks)
    return replace(found, variants=frozenset(variants))


@gatherer
def orphans(pages: Pages, scripts: ScriptFiles, fetcher: Fetcher, settings: Settings) -> Orphans:
    crawl = pages.crawl
    if not crawl.listed:
        raise Skip("there is no sitemap or built folder to list the site's pages")
    if not crawl.complete:
        raise Skip("the crawl was cut short, so a link to any page may have been missed")
    reached = _reached(pages)
    unlinked = found = _unreached(pages, reached)
    by_button = _button_targets(pages, reached, scripts) if unlinked else []
    if by_button:
        found = _unreached(pages, _reached(pages, by_button))
    left, render_error = set(found), ""
    behind_buttons = tuple(page for page in unlinked if page not in left)
    if found and not crawl.rendered and _seems_scripted(pages, len(found)):
        try:
            scripted = _rendered_links(pages, fetcher, settings)
        except (Unavailable, CheckError) as error:
            scripted, render_error = list(_links_of_partials(pages)), str(error)
        found = _unreached(pages, _reached(pages, (*by_button, *scripted)))
    listed_in = "built folder" if crawl.address.from_folder else "sitemap"
    return Orphans(found, listed_in, render_error, behind_buttons)


def canonical_page(page: Page, pages: Pages) -> Page | None:
    """Return the other page that this one is a variant of, such as /p for /p?view=print."""
    for other in map(pages.crawl.page, _canonicals(page)):
        if other and other is not page:
            same_path = urls.stem_of(other.url).rstrip("/") == urls.stem_of(page.url).rstrip("/")
            # A template that makes the start page every page's canonical is a mistake.
            if same_path or (other is not pages.start and other.title == page.title):
                return other
    return None


def _button_targets(pages: Pages, reached: Mapping[Page, int], scripts: ScriptFiles) -> list[str]:
    nearest = islice(reached, _MAX_SEARCHED_FOR_BUTTONS)
    targets = dict.fromkeys(url for page in nearest for url in button_targets(page, pages.address))
    targets |= dict.fromkeys(menu_targets(pages.start, pages.address, scripts))
    return [url for url in targets if (page := pages.crawl.page(url)) and page not in reached]


def _rendered_links(pages: Pages, fetcher: Fetcher, settings: Settings) -> list[str]:
    """Start a browser, and return the start page's links after its scripts have run."""
    from selectolax.lexbor import LexborHTMLParser

    from pytest_healthcheck.website.browser.render import rendering

    address, url = pages.address, pages.start.url
    with rendering(fetcher, settings) as render:
        tree = LexborHTMLParser(render(url))
    if base := tree.css_first("base[href]"):
        url = address.resolve(url, href_of(base)) or url
    written = (href_of(node) for node in tree.css("a[href], area[href]"))
    return [target for each in written if (target := address.resolve(url, each))]


def _links_of_partials(pages: Pages) -> Iterator[str]:
    """Resolve the links in partials as if a script had inserted them into the start page."""
    for include in pages.partials:
        written = (each.written for each in include.references if each.kind is Kind.LINK)
        yield from filter(None, (pages.address.resolve(pages.start.url, each) for each in written))


def _seems_scripted(pages: Pages, orphans: int) -> bool:
    """Detect menus that scripts may build. Only those are worth starting a browser for."""
    is_cut_off = orphans * 2 > len(pages.indexable) or any(not p.is_shell for p in pages.partials)
    return is_cut_off and "<script" in pages.start.text.lower()


def _reached(pages: Pages, also_linked: Iterable[str] = ()) -> Mapping[Page, int]:
    return _walk(pages, _ANY_PATH, paging_is_free=False, also_from=also_linked).clicks


def _unreached(pages: Pages, reached: Mapping[Page, int]) -> tuple[Page, ...]:
    crawl = pages.crawl
    known = {_normalized(url) for url, page in crawl.pages.items() if page in reached}
    known |= {_normalized(url) for page in reached for url in _canonicals(page)}
    found: dict[str, Page] = {}
    for page in filter(None, map(crawl.page, crawl.listed)):
        is_copy = any(crawl.page(url) in reached for url in _canonicals(page))
        # An archive's later pages are unreachable only because its first page is.
        is_exempt = any(each.search(page.url) for each in (_PAGING, OWNERSHIP_FILE, _SEARCH))
        exempt = is_copy or is_exempt or page in pages.partials
        if page.indexable and not exempt and _normalized(page.url) not in known:
            found.setdefault(_normalized(page.url), page)
    return tuple(found.values())


def _walk(
    pages: Pages, costs: Mapping[Kind, int], *, paging_is_free: bool, also_from: Iterable[str] = ()
) -> Depths:
    """Search breadth first. Steps that cost no click go to the front of the queue."""
    page_at: Callable[[str], Page | None] = cache(pages.crawl.page)
    normalized = cache(_normalized)
    start = pages.crawl.pages[pages.address.url]
    clicks = dict.fromkeys((start, *filter(None, map(page_at, also_from))), 0)
    parents, done, queue = {}, set(), deque(clicks)
    while queue:
        page = queue.popleft()
        if page in done:
            continue
        done.add(page)
        for url, kind in dict.fromkeys(map(attrgetter("url", "kind"), page.references)):
            if kind not in costs or (target := page_at(url)) is None:
                continue
            if target in clicks and clicks[target] <= clicks[page]:
                continue
            is_free = paging_is_free and _is_next_page(page, target, normalized)
            cost = 0 if is_free else costs[kind]
            if target not in clicks or clicks[page] + cost < clicks[target]:
                clicks[target], parents[target] = clicks[page] + cost, page
                (queue.append if cost else queue.appendleft)(target)
    return Depths(clicks, parents)


def _is_next_page(source: Page, target: Page, normalized: Callable[[str], str]) -> bool:
    """Detect pagination. A bare number counts only in sequence: /blog/ to /blog/2/ to /blog/3/."""
    if _PAGING.search(target.url):
        return True
    found = _PAGE_NUMBER.fullmatch(normalized(target.url))
    if found is None:
        return False
    archive, before = found[1], int(found[2]) - 1
    return normalized(source.url) in (f"{archive}/{before}", archive if before == 1 else None)


def _normalized(url: str) -> str:
    """Return one form for /a, /a/, /a.html and /a/index.html."""
    return urls.stem_of(url).rstrip("/") + "".join(url.partition("?")[1:])


def _canonicals(page: Page) -> list[str]:
    return [each.url for each in page.references if each.kind is Kind.CANONICAL and each.url]
