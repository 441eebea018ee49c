"""What a page makes a browser download, as opposed to all that it mentions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.markup import srcset_urls
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Crawl, Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.html.lines import line_of
from pytest_healthcheck.website.html.regions import select
from pytest_healthcheck.website.html.stylesheets import Background, backgrounds_in

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_FETCHED_WHOLE = (Kind.SCRIPT, Kind.STYLE, Kind.PRELOAD, Kind.FRAME)
_CLASS_OR_ID = re.compile(r"(?<=[.#])[\w-]+")
# Finding the pages that show a background means parsing them again, so small ones are skipped.
_MIN_BACKGROUND_BYTES = 10_000


class Picture(Struct, frozen=True):
    """An ``<img>`` with any ``<picture>`` around it, a background or a poster."""

    candidates: tuple[str, ...]
    """The URLs from which a current browser chooses one."""
    line: int | None = None
    lazy: bool = False
    urgent: bool = True
    """It is explicitly eager or high-priority, or it cannot be lazy."""


class PageLoads(Struct, frozen=True):
    pictures: tuple[Picture, ...]
    others: tuple[str, ...]
    """Scripts, stylesheets, frames, preloads, and media that play by themselves."""


class Loads(Struct, frozen=True):
    by_page: Mapping[Page, PageLoads]


@page_reader(Loads)
def read_loads(tree: "LexborHTMLParser", source: PageSource) -> PageLoads:
    # The references show which searches of the tree can find anything.
    mentioned = [each for each in source.references if each.element != "a"]
    elements = {each.element for each in mentioned}
    others = [each.written for each in mentioned if each.kind in _FETCHED_WHOLE]
    may_idle = source.elements.named("script", "iframe")
    idle = {node.attributes.get("src") for node in may_idle if _is_idle(node.attributes)}
    backdrops = list(_own_backgrounds(tree)) if "css" in elements else []
    for node in source.elements.named("video", "audio"):
        backdrops.append(node.attributes.get("poster") or "")
        playing = node if "src" in node.attributes else node.css_first("source[src]")
        if playing and "autoplay" in node.attributes:
            others.append(playing.attributes.get("src") or "")
    pictures = [_image(node, source) for node in source.elements.named("img")]
    pictures += (_picture([written], source) for written in backdrops)
    return PageLoads(
        tuple(picture for picture in pictures if picture.candidates),
        _resolved((written for written in others if written not in idle), source),
    )


@gatherer
def loads(pages: Pages) -> Loads:
    crawl = pages.crawl

    @cache
    def large_backgrounds(sheet: CrawledFile) -> list[Background]:
        large = {
            each.written: each.url
            for each in sheet.references
            if each.kind is Kind.IMAGE
            and (crawl.response(each.url).size or 0) > _MIN_BACKGROUND_BYTES
        }
        found = backgrounds_in(sheet.text) if large else ()
        return [
            replace(each, written=large[each.written]) for each in found if each.written in large
        ]

    def with_stylesheets(page: Page) -> PageLoads:
        loads = page.read(read_loads)
        others = _with_imports(loads.others, crawl)
        sheets = filter(None, map(crawl.stylesheets.get, others))
        offered = [each for sheet in sheets for each in large_backgrounds(sheet)]
        shown = (Picture((url,)) for url in _shown_on(page, offered))
        return PageLoads((*loads.pictures, *shown), others)

    return Loads({page: with_stylesheets(page) for page in pages if not page.redirects_to})


def _is_idle(attributes: Mapping[str, str | None]) -> bool:
    """Whether a script is for old browsers or waits for consent, or a frame is lazy."""
    is_lazy = (attributes.get("loading") or "").lower() == "lazy"
    return is_lazy or "nomodule" in attributes or attributes.get("type") == "text/plain"


def _image(node: "LexborNode", source: PageSource) -> Picture:
    attributes, parent = node.attributes, node.parent
    offers = [attributes.get("srcset") or ""]
    if parent is not None and parent.tag == "picture":
        offers[:0] = (each.attributes.get("srcset") or "" for each in parent.css("source"))
    written = next(filter(None, map(srcset_urls, offers)), [attributes.get("src") or ""])
    loading = (attributes.get("loading") or "").lower()
    urgent = loading == "eager" or (attributes.get("fetchpriority") or "").lower() == "high"
    return replace(_picture(written, source), lazy=loading == "lazy", urgent=urgent)


def _picture(written: list[str], source: PageSource) -> Picture:
    # The source may have "&amp;" where the attribute's value has "&".
    return Picture(_resolved(written, source), line_of(written[0].partition("&")[0], source.text))


def _own_backgrounds(tree: "LexborHTMLParser") -> Iterator[str]:
    for node in tree.css('[style*="url(" i]'):
        yield from (each.written for each in backgrounds_in(f"*{{{node.attributes['style']}}}"))
    for node in tree.tags("style"):
        yield from _shown_in(tree, backgrounds_in(node.text()))


def _shown_on(page: Page, backgrounds: list[Background]) -> list[str]:
    from selectolax.lexbor import LexborHTMLParser

    def may_match(selector: str) -> bool:
        names = _CLASS_OR_ID.findall(selector)
        return not names or any(name in page.text for name in names)

    likely = [each for each in backgrounds if may_match(each.selector)]
    return list(_shown_in(LexborHTMLParser(page.text, scripting=True), likely)) if likely else []


def _shown_in(tree: "LexborHTMLParser", backgrounds: Iterable[Background]) -> Iterator[str]:
    return (each.written for each in backgrounds if select(tree, each.selector))


def _with_imports(wanted: Iterable[str], crawl: Crawl) -> tuple[str, ...]:
    found = list(wanted)
    for url in found:
        if sheet := crawl.stylesheets.get(url):
            imports = (each.url for each in sheet.references if each.kind is Kind.STYLE)
            found.extend(each for each in imports if each not in found)
    return tuple(found)


def _resolved(written: Iterable[str], source: PageSource) -> tuple[str, ...]:
    found = (source.resolve(each) for each in written if each.strip() and each[:5] != "data:")
    return tuple(dict.fromkeys(filter(None, found)))
