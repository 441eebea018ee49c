"""Linked pages whose main content is empty. The browser opens those that a script might fill."""

from contextlib import suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Unavailable
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.session import Browser, LazyBrowser, Visit
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.evidence.privacy.element_text import text_of
from pytest_healthcheck.website.evidence.runtime.tags import is_executable
from pytest_healthcheck.website.html.regions import is_hidden

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAIN = "main:not([hidden]), [role=main]"
_MEDIA = (
    "img, svg, video, audio, canvas, iframe, frame, embed, object, form, select, textarea, "
    'input:not([type=hidden]), [style*="url("]'
)
_HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'
_HIDDEN_BUTTON = 'button:is(.hidden, .d-none, [class~="!hidden"])'
_AROUND_THE_CONTENT = f"{_MAIN}, header, nav, footer, aside, dialog, {_HIDDEN}"
_MIN_TEXT_ELSEWHERE = 200
_HAS_CONTENT = Path(__file__).with_name("blank.js")
# An application may fill the page on a timer, after the network has gone quiet.
_WAITS_FOR_CONTENT = 4


class _Scripts(Enum):
    NONE = auto()
    NO_PLACE = auto()
    """The page runs scripts, but its main content has no element that waits to be filled."""
    MAY_FILL = auto()


class _Empty(Struct, frozen=True):
    scripts: _Scripts
    has_content_elsewhere: bool


class BlankPage(Struct, frozen=True):
    path: str
    linked_from: tuple[Location, ...]
    has_content_elsewhere: bool
    """A heading or some text is outside the main content, so a visitor sees something."""


class BlankPages(Struct, frozen=True):
    pages: tuple[BlankPage, ...]
    unverified: tuple[str, ...]
    """A message for each empty page that a script may fill."""


@page_reader(BlankPages)
def read_emptiness(tree: "LexborHTMLParser", source: PageSource) -> _Empty | None:
    main = tree.css_first(_MAIN) or tree.body
    if main is None or _has_content(main):
        return None
    # Some templates have several main elements, or start with an empty one.
    if any(map(_has_content, tree.css(_MAIN)[1:])):
        return None
    scripts = _Scripts.NONE
    if any(is_executable(node.attributes) for node in source.elements.named("script")):
        inside = set(main.css("*")) - {main}
        has_place = not inside or inside - set(main.css("a, button, a *, button *"))
        scripts = _Scripts.MAY_FILL if has_place else _Scripts.NO_PLACE
    elsewhere = text_of(tree.body, _AROUND_THE_CONTENT) if tree.body else ""
    has_heading = any(text_of(h1) for h1 in tree.css("h1") if not is_hidden(h1))
    return _Empty(scripts, has_heading or len(elsewhere) >= _MIN_TEXT_ELSEWHERE)


@gatherer
def blank_pages(
    pages: Pages, lazy: LazyBrowser | None, settings: Settings, progress: Progress
) -> BlankPages:
    readings = {
        page: reading
        for page in pages
        if not (page.redirects_to or page.is_error_page) and (reading := page.read(read_emptiness))
    }
    linked, browser = _linked(set(readings), pages), None
    if lazy and any(readings[page].scripts is not _Scripts.NONE for page in linked):
        with suppress(Unavailable):
            browser = lazy.get()
    blank, unverified, visits_left = [], [], settings.limits.browser_pages
    for page, linked_from in linked.items():
        scripts, is_elsewhere = readings[page].scripts, readings[page].has_content_elsewhere
        doubt = "it needs a browser" if browser is None else "limits.browser-pages was reached"
        if scripts is not _Scripts.NONE and browser is not None and visits_left:
            visits_left -= 1
            progress.show(f"looking for content on {page.path}")
            try:
                has_content, doubt = browser.visit(partial(_render, page, browser))
            except CheckError as error:
                has_content, doubt = False, str(error)
            if has_content:
                continue
        if scripts is _Scripts.MAY_FILL and doubt:
            unverified.append(f"{page.path} is empty unless a script fills it: {doubt}")
        else:
            blank.append(BlankPage(page.path, linked_from, is_elsewhere))
    return BlankPages(tuple(blank), tuple(unverified))


def _has_content(main: "LexborNode") -> bool:
    first = main.css_first("h1, h2, p")
    if first is not None and first.text(strip=True) and not is_hidden(first):
        return True
    hidden = f"{_HIDDEN}, {_HIDDEN_BUTTON}"
    # A script or a stylesheet may reveal anything but a control.
    ignored = f":is(a, button):is({hidden})"
    inside_ignored = set(main.css(f"{ignored} *"))
    return bool(text_of(main, ignored)) or any(n not in inside_ignored for n in main.css(_MEDIA))


def _linked(wanted: set[Page], pages: Pages) -> dict[Page, tuple[Location, ...]]:
    """Return those of the pages that a visitor can reach, with the pages that link to them."""
    linking: dict[Page, dict[Location, None]] = {pages.start: {}} if pages.start in wanted else {}
    by_url = {url: pages.crawl.page(url) for url in pages.crawl.responses} if wanted else {}
    for page in pages if wanted else ():
        for reference in page.references:
            target = by_url.get(reference.url)
            if target in wanted and target and target is not page and reference.kind is Kind.LINK:
                linking.setdefault(target, {})[Location(page.path)] = None
    return {page: tuple(locations) for page, locations in linking.items()}


async def _render(page: Page, browser: Browser, visit: Visit) -> tuple[bool, str]:
    """Return whether the page shows content, and any reason to doubt that it does not."""
    await visit.open(page.url)
    script = _HAS_CONTENT.read_text("utf-8")
    for _ in range(_WAITS_FOR_CONTENT):
        if await visit.page.evaluate(script, [_MAIN, _MEDIA]):
            return True, ""
        await visit.settle()
    address = browser.gateway.address
    for request in visit.requests:
        is_own = address.is_internal(address.audited(request.url))
        if request.kind in ("script", "fetch", "xhr") and not is_own:
            return False, f"it depends on {request.url.partition('?')[0]}"
    return False, ""
