"""What a page's markup makes a browser download, as opposed to all that it mentions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.gather.crawl.css import urls_in
from pytest_healthcheck.website.gather.crawl.markup import srcset_urls
from pytest_healthcheck.website.gather.pages import Page, Pages
from pytest_healthcheck.website.gather.readers import PageSource, page_reader
from pytest_healthcheck.website.gather.reference import Kind

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_OWN_BYTES = (Kind.SCRIPT, Kind.STYLE, Kind.PRELOAD, Kind.FRAME)
_NOT_FETCHED = 'script[nomodule], script[type="text/plain" i], iframe[loading=lazy i]'
_FETCHED = 'video[autoplay], audio[autoplay], video[poster], [style*="url(" i]'


class Picture(NamedTuple):
    """An ``<img>``, with its ``<picture>`` if it has one."""

    candidates: tuple[str, ...]
    """The URLs of which a current browser takes one."""
    written: str
    lazy: bool
    urgent: bool
    """Its author asks for it at once."""


class PageLoads(NamedTuple):
    pictures: tuple[Picture, ...]
    others: tuple[str, ...]
    """Scripts, stylesheets, frames, preloads, backgrounds, and media that play by themselves."""


@dataclass(frozen=True)
class Loads:
    by_page: Mapping[Page, PageLoads]


@page_reader(Loads)
def read_loads(tree: "LexborHTMLParser", source: PageSource) -> PageLoads:
    pictures = (_picture(node, source) for node in tree.tags("img"))
    others = [each.written for each in source.references if each.kind in _OWN_BYTES]
    # Most pages have none of these words, and a search of the text costs less than one of the tree.
    if any(word in source.text for word in ("nomodule", "text/plain", "<iframe")):
        idle = {node.attributes.get("src") for node in tree.css(_NOT_FETCHED)}
        others = [written for written in others if written not in idle]
    if any(each.element in ("css", "video", "audio", "source") for each in source.references):
        others += [written for node in tree.css(_FETCHED) for written in _fetched_by(node)]
    return PageLoads(
        tuple(picture for picture in pictures if picture.candidates), _resolved(others, source)
    )


@gatherer
def loads(pages: Pages) -> Loads:
    return Loads({page: page.read(read_loads) for page in pages if not page.redirects_to})


def _picture(node: "LexborNode", source: PageSource) -> Picture:
    attributes, parent = node.attributes, node.parent
    offers = [attributes.get("srcset") or ""]
    if parent is not None and parent.tag == "picture":
        offers[:0] = (each.attributes.get("srcset") or "" for each in parent.css("source"))
    written = next(filter(None, map(srcset_urls, offers)), [attributes.get("src") or ""])
    loading = (attributes.get("loading") or "").lower()
    urgent = loading == "eager" or (attributes.get("fetchpriority") or "").lower() == "high"
    return Picture(_resolved(written, source), written[0], loading == "lazy", urgent)


def _fetched_by(node: "LexborNode") -> Iterator[str]:
    attributes = node.attributes
    yield from [written for written, _ in urls_in(attributes.get("style") or "")][:1]
    yield attributes.get("poster") or ""
    if "autoplay" in attributes:
        playing = node if "src" in attributes else node.css_first("source[src]")
        yield (playing.attributes.get("src") or "") if playing else ""


def _resolved(written: list[str], source: PageSource) -> tuple[str, ...]:
    found = (source.resolve(each) for each in written if each.strip() and each[:5] != "data:")
    return tuple(dict.fromkeys(filter(None, found)))
