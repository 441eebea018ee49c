"""Scripts from other sites whose content is not meant to change."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.evidence.locations import locate
from pytest_healthcheck.website.evidence.security.signatures import SIGNATURES
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.domains import site_of

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# A release, in the path. "/v3/" names an API whose script changes, and a query busts caches.
_VERSION = re.compile(r"\d\.\d+\.\d|@v?\d|[a-z]-\d+\.\d+(?:\.min)?\.m?js$")
# A polyfill service builds a script for each browser, so no single hash matches.
_BUILT_FOR_EACH_BROWSER = re.compile(r"/v\d/polyfill(?:\.min)?\.js$")
# A browser loads a script unchecked unless it knows one of the algorithms.
_HASH = re.compile(r"(?:^|\s)sha(?:256|384|512)-[A-Za-z0-9+/_-]", re.IGNORECASE)


class ScriptTag(Struct, frozen=True):
    url: str
    written: str
    has_integrity: bool


class CdnScript(Struct, frozen=True):
    url: str
    is_pinned: bool
    unchecked: tuple[Location, ...]
    """Where it is loaded without a usable ``integrity``."""


class CdnScripts(Struct, frozen=True):
    all: tuple[CdnScript, ...]


@page_reader(CdnScripts)
def read_external_scripts(tree: "LexborHTMLParser", source: PageSource) -> tuple[ScriptTag, ...]:
    return tuple(_tags(tree, source))


@gatherer
def cdn_scripts(pages: Pages) -> CdnScripts:
    unchecked: dict[str, list[tuple[Page, str]]] = {}
    for page in pages:
        for tag in page.read(read_external_scripts):
            uses = unchecked.setdefault(tag.url, [])
            if not tag.has_integrity:
                uses.append((page, tag.written))
    found = []
    for url, uses in sorted(unchecked.items()):
        if _BUILT_FOR_EACH_BROWSER.search(urls.path_of(url)):
            continue
        is_pinned = bool(_VERSION.search(urls.path_of(url)))
        if _is_package_cdn(url) or (is_pinned and _is_cross_site(url, pages.address)):
            found.append(CdnScript(url, is_pinned, locate(uses)))
    return CdnScripts(tuple(found))


def _tags(tree: "LexborHTMLParser", source: PageSource) -> Iterator[ScriptTag]:
    external = {
        each.written: each.url
        for each in source.references
        if each.kind is Kind.SCRIPT and each.url and not source.address.is_internal(each.url)
    }
    for node in tree.tags("script") if external else ():
        attributes = node.attributes
        written, kind = attributes.get("src") or "", (attributes.get("type") or "").strip().lower()
        if written in external and (kind in ("", "module") or "script" in kind):
            yield ScriptTag(
                external[written], written, bool(_HASH.search(attributes.get("integrity") or ""))
            )


def _is_package_cdn(url: str) -> bool:
    return f".{urls.host_of(url)}".endswith(tuple(f".{cdn}" for cdn in SIGNATURES["package-cdns"]))


def _is_cross_site(url: str, address: Address) -> bool:
    own = {site_of(urls.host_of(each)) for each in (address.url, address.production) if each}
    return site_of(urls.host_of(url)) not in own
