"""Reads the scripts, frames and pixels in a page's markup, and whether each waits for consent."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.evidence.privacy.wording import name_matches
from pytest_healthcheck.website.net import urls

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_EXECUTABLE_TYPES = re.compile(
    r"|module|text/partytown|(?:text|application)/(?:x-)?(?:java|ecma)script"
)
_DATA_TYPES = re.compile(r"json|template|html|importmap|speculationrules")
# Frameworks ship a page's text in a script, code samples included.
_PAGE_DATA = re.compile(r"\s*\(?(?:self\.__next_f|window\.__\w+\s*=)")
_LOADS = re.compile(r"createElement|\.src\s*=|document\.write|import\s*\(|sendBeacon")
_QUOTED_URL = re.compile(
    r"""["'`](?:(?:https?:)?//|\.)((?:[\w-]{1,63}\.){1,5}[a-z]{2,20}(?:/[^\s"'`\\<>]{0,200})?)"""
    r"""|["'`](/?[\w./-]{1,200}\.js)["'`]"""
)
_MAY_WAIT = re.compile(
    r"consent|cookie|accept|storage|[\"']click|onclick|function\s+(?!gtag\b)\w+\s*\("
    r"|(?:const|let|var)\s+\w+\s*=\s*(?:function|\(\)\s*=>)",
    re.IGNORECASE,
)
_DENIED_BY_DEFAULT = re.compile(
    r"""["']consent["']\s*,\s*["']default["'][^)]{0,600}?_storage["']?\s*:\s*["']denied"""
)


# gtag.js does nothing until it is given a property to report to.
_CONFIGURED_LATER = re.compile(
    r"""(?:function\s+(?!gtag\b)\w+|\bif)\s*\([^{}]{0,200}\{[^}]{0,1000}gtag\(\s*["']config"""
)


class ResourceTag(Struct, frozen=True):
    url: str
    written: str
    is_script: bool
    waits: bool
    """Its tag is disabled until consent, or a script decides whether it loads."""
    by_script: bool
    """A script decides when it loads, on a condition that is not known."""


class PageTags(Struct, frozen=True):
    tags: tuple[ResourceTag, ...]
    handles_consent: bool
    """A script mentions consent, so it may draw a banner."""
    consent_mode: bool
    """Google's tags may be configured to store nothing until the visitor agrees."""


class _Code(Struct, frozen=True):
    """The URLs that an inline script loads, whether each may wait, and any sign of consent."""

    sources: tuple[tuple[str, bool], ...]
    handles_consent: bool
    consent_mode: bool


class Tags(Struct, frozen=True):
    pages: tuple[tuple[Page, PageTags], ...]


@page_reader(Tags)
def read_tags(tree: "LexborHTMLParser", source: PageSource) -> PageTags:
    tags: list[ResourceTag] = []
    handles_consent = consent_mode = False
    for node in source.elements.named("script", "iframe", "img", "link"):
        attributes, is_script = node.attributes, node.tag in ("script", "link")
        if node.tag == "link" and attributes.get("as") != "script":
            continue
        found, held, in_code = list(_sources(attributes)), node.tag == "link", []
        if node.tag == "script":
            kind = (attributes.get("type") or "").partition(";")[0].strip().lower()
            if _DATA_TYPES.search(kind):
                continue
            code, held = _read_code(node.text()), not _EXECUTABLE_TYPES.fullmatch(kind)
            found += code.sources
            in_code = [] if held else [written for written, _ in code.sources]
            handles_consent |= code.handles_consent
            consent_mode |= code.consent_mode
            # Consent mode's defaults may be in a separate file, before Google's tags.
            if name_matches("consent-code", attributes.get("src") or ""):
                consent_mode |= not any("googletagmanager" in tag.url for tag in tags)
        for written, waits in found:
            url = source.resolve(written) if is_script or "//" in written else None
            if url and urls.is_http(url):
                by_script = node.tag == "link" or (waits and written in in_code)
                written = written.removeprefix("//")
                tags.append(ResourceTag(url, written, is_script, held or waits, by_script))
    return PageTags(tuple(dict.fromkeys(tags)), handles_consent, consent_mode)


@gatherer
def gather_tags(pages: Pages) -> Tags:
    return Tags(tuple((page, page.read(read_tags)) for page in pages if not page.redirects_to))


def _sources(attributes: Mapping[str, str | None]) -> Iterator[tuple[str, bool]]:
    """Consent tools keep a URL in an attribute such as ``data-src`` until the visitor agrees."""
    for name, value in attributes.items():
        if value and name in ("src", "href"):
            yield value, False
        elif value and name.startswith("data-") and "src" in name:
            yield value, True


@lru_cache(maxsize=32)
def _read_code(code: str) -> _Code:
    consent_mode = "gtag" in code and bool(_CONFIGURED_LATER.search(code))
    consent_mode |= bool(_DENIED_BY_DEFAULT.search(code))
    if _PAGE_DATA.match(code):
        return _Code((), False, consent_mode)
    waits = bool(_MAY_WAIT.search(code))
    quoted = _QUOTED_URL.findall(code) if _LOADS.search(code) else ()
    sources = tuple((f"//{hosted}" if hosted else file, waits) for hosted, file in quoted)
    return _Code(sources, name_matches("consent-code", code), consent_mode)
