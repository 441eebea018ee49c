"""Reads how a page loads its scripts and stylesheets, and what its own CSP blocks."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.evidence.runtime.imports import imports_in
from pytest_healthcheck.website.evidence.security import csp
from pytest_healthcheck.website.evidence.security.csp_sources import (
    Subresource,
    blocking_directive,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

JAVASCRIPT_TYPES = re.compile(
    r"(?:text|application)/(?:x-)?(?:java|ecma)script|text/(?:javascript1\.[0-5]|jscript|livescript)"
)
_DOCTYPE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+(<!doctype[^>]*>)", re.IGNORECASE | re.DOTALL)
_RELATIVE = ("./", "../", "/", "http://", "https://")

Destination = Literal["script", "module", "data", "style", "quirks-style", "image"]
"""What a browser expects a file to be. ``data`` is a JSON or CSS module."""


class FileUse(Struct, frozen=True):
    url: str
    destination: Destination
    integrity: str = ""
    cors: bool = False
    """The browser requests it in CORS mode."""


class Blocked(Struct, frozen=True):
    """A file or an inline block that the page's own CSP does not allow."""

    kind: str
    url: str
    """Empty for an inline block."""
    needle: str
    """Finds it in the source."""
    directive: str


class PageTags(Struct, frozen=True):
    uses: tuple[tuple[FileUse, str], ...]
    """Each with its URL as written."""
    blocked: tuple[Blocked, ...]
    import_map: tuple[tuple[str, str], ...]
    manifest: str


class LoadedTags(Struct, frozen=True):
    pages: tuple[tuple[Page, PageTags], ...]


@page_reader(LoadedTags)
def read_loaded_tags(tree: "LexborHTMLParser", source: PageSource) -> PageTags:
    policies = csp.policies(source.headers.all("content-security-policy"))
    uses: list[tuple[FileUse, str]] = []
    blocked: list[Blocked] = []
    import_map: dict[str, str] = {}
    manifest = ""
    for node in source.elements.named("meta", "script", "link", "style", "img"):
        if node.tag == "img" and not policies:
            continue
        attributes = node.attributes
        if node.tag == "meta":
            # A policy applies only to what follows it, and only from within the head.
            name = (attributes.get("http-equiv") or "").lower()
            if name == "content-security-policy" and node.parent == tree.head:
                policies += csp.policies((), [attributes.get("content") or ""])
        elif (attributes.get("rel") or "").lower() == "manifest":
            manifest = manifest or source.resolve(attributes.get("href") or "") or ""
        elif destination := _destination(node.tag, attributes, source):
            if destination == "data":
                import_map |= _import_map(node.text(), source)
            else:
                uses += _uses(node, destination, source, import_map)
            blocked += _blocked(node, policies, source) if policies else ()
    return PageTags(tuple(uses), tuple(blocked), tuple(import_map.items()), manifest)


@gatherer
def loaded_tags(pages: Pages) -> LoadedTags:
    visited = (page for page in pages if not page.redirects_to and page not in pages.partials)
    return LoadedTags(tuple((page, page.read(read_loaded_tags)) for page in visited))


def imported_files(
    code: str, base: str, import_map: Mapping[str, str], address: Address
) -> Iterator[tuple[FileUse, str]]:
    """Yield the files that a script imports, each with its specifier."""
    for each in imports_in(code):
        specifier = each.specifier
        url = address.resolve(base, specifier) if specifier.startswith(_RELATIVE) else None
        if (url := import_map.get(url or specifier, url)) and urls.is_http(url):
            yield FileUse(url, "module" if each.is_javascript else "data", cors=True), specifier


def is_executable(attributes: Mapping[str, str | None]) -> bool:
    """Whether a current browser runs a ``<script>`` with these attributes."""
    kind = (attributes.get("type") or "").strip().lower()
    is_classic = not kind or bool(JAVASCRIPT_TYPES.fullmatch(kind))
    return kind == "module" or (is_classic and "nomodule" not in attributes)


def _destination(
    tag: str | None, attributes: Mapping[str, str | None], source: PageSource
) -> Destination | None:
    kind = (attributes.get("type") or "").strip().lower()
    if tag == "script":
        if is_executable(attributes):
            return "module" if kind == "module" else "script"
        return "data" if kind == "importmap" else None
    if tag == "img":
        return "image"
    relations = (attributes.get("rel") or "").lower().split()
    is_active = "stylesheet" in relations and "alternate" not in relations
    if (tag == "style" or is_active) and kind in ("", "text/css") and "disabled" not in attributes:
        doctype = _DOCTYPE.match(source.text)
        is_xml = "xml" in source.headers.media_type
        return "style" if is_xml or (doctype and not _is_quirks(doctype[1])) else "quirks-style"
    return None


@lru_cache(maxsize=16)
def _is_quirks(doctype: str) -> bool:
    """The parser does not expose its mode, but only in quirks mode can a table be in a <p>."""
    from selectolax.lexbor import LexborHTMLParser

    return LexborHTMLParser(f"{doctype}<p><table>").css_first("p table") is not None


def _address_of(node: "LexborNode") -> str:
    return node.attributes.get("href" if node.tag == "link" else "src") or ""


def _uses(
    node: "LexborNode", destination: Destination, source: PageSource, import_map: Mapping[str, str]
) -> Iterator[tuple[FileUse, str]]:
    attributes, written = node.attributes, _address_of(node)
    url = source.resolve(written) or ""
    if node.tag == "script" and not written:
        yield from imported_files(node.text(), source.base, import_map, source.address)
    elif written.strip() and destination != "image" and urls.is_http(url):
        cors = destination == "module" or "crossorigin" in attributes
        yield FileUse(url, destination, attributes.get("integrity") or "", cors), written


def _blocked(
    node: "LexborNode", policies: tuple[csp.ContentSecurityPolicy, ...], source: PageSource
) -> Iterator[Blocked]:
    attributes, written = node.attributes, _address_of(node)
    kind = {"script": "script", "img": "image"}.get(node.tag or "", "style")
    url = (source.resolve(written) or "") if written.strip() else ""
    text = "" if written else node.text()
    # With a srcset, the browser may never request the src.
    if (url or text.strip()) and "srcset" not in attributes:
        nonce = (attributes.get("nonce") or "") if kind != "image" else ""
        resource = Subresource(kind, url, text, nonce, attributes.get("integrity") or "")
        if directive := blocking_directive(policies, resource, source.address):
            needle = written or text.strip().partition("\n")[0]
            yield Blocked(
                kind, url[:5] if url.startswith("data:") else url, needle[:200], directive
            )


def _import_map(text: str, source: PageSource) -> dict[str, str]:
    """Return the entries that name one module. A relative key is resolved, like its uses."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        return {
            (key.startswith(_RELATIVE) and source.resolve(key)) or key: source.resolve(url) or ""
            for key, url in json.loads(text).get("imports", {}).items()
        }
    return {}
