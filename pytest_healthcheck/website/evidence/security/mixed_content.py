"""What pages that are served over HTTPS load over plain HTTP (W3C Mixed Content)."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.website.crawl.page import CrawledFile, Page
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import LOADED, Kind, Reference
from pytest_healthcheck.website.evidence.locations import locate
from pytest_healthcheck.website.evidence.security.protections import Protections
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# Browsers trust these without TLS.
_LOOPBACK = re.compile(r"(?:.+\.)?localhost|127\.[\d.]+|::1")
_BLOCKED_KINDS = (Kind.SCRIPT, Kind.STYLE, Kind.FRAME, Kind.FONT)


class InsecureLoad(Struct, frozen=True):
    url: str
    is_blocked: bool
    locations: tuple[Location, ...]


class InsecureLoads(Struct, frozen=True):
    all: tuple[InsecureLoad, ...]
    forms: tuple[InsecureLoad, ...]
    """The plain-HTTP addresses that forms are sent to."""
    upgraded: bool
    """Some pages are exempt, because their CSP has upgrade-insecure-requests."""


@page_reader(InsecureLoads)
def read_insecure_actions(tree: "LexborHTMLParser", source: PageSource) -> tuple[str, ...]:
    nodes = source.elements.named("form", "button", "input")
    written = (n.attrs.get("action" if n.tag == "form" else "formaction") or "" for n in nodes)
    return tuple(each for each in written if each.strip().lower().startswith("http://"))


@gatherer
def insecure_loads(crawl: Crawl, protections: Protections) -> InsecureLoads:
    address = crawl.address
    _require_https(address)

    @cache
    def insecure_url(reference: Reference) -> str | None:
        if address.from_folder and not reference.written.strip().lower().startswith("http:"):
            return None
        response = crawl.response(reference.url)
        for url in (
            each.url for each in (*response.hops, response) if each.url.startswith("http:")
        ):
            if not _is_trusted(url, address):
                return url
        return None

    found: dict[str, list[tuple[CrawledFile, Reference]]] = {}
    actions: dict[str, list[tuple[CrawledFile, str]]] = {}
    for document in _not_upgraded(crawl, protections):
        for written in document.read(read_insecure_actions) if isinstance(document, Page) else ():
            if (url := urls.absolute(written)) and not _is_trusted(url, address):
                actions.setdefault(url, []).append((document, written))
        for reference in document.references:
            if reference.kind in LOADED and (url := insecure_url(reference)):
                found.setdefault(url, []).append((document, reference))
    loads = tuple(
        InsecureLoad(url, any(_is_blocked(reference) for _, reference in uses), locate(uses))
        for url, uses in found.items()
    )
    forms = tuple(InsecureLoad(url, False, locate(uses)) for url, uses in actions.items())
    return InsecureLoads(loads, forms, any(each.upgrades_requests for each in protections))


def _require_https(address: Address) -> None:
    # The markup of a folder that is published over HTTPS can be judged without its host.
    if address.from_folder:
        if not (address.production or "").startswith("https:"):
            raise Skip("the folder has no HTTPS production URL")
    else:
        address.require_https()
        if not address.is_https:
            raise Skip("the site is not served over HTTPS")


def _is_trusted(url: str, address: Address) -> bool:
    host = urls.host_of(url)
    return bool(_LOOPBACK.fullmatch(host)) and not (address.is_https and host == address.host)


def _is_blocked(reference: Reference) -> bool:
    return reference.kind in _BLOCKED_KINDS or reference.element in ("object", "embed")


def _not_upgraded(crawl: Crawl, protections: Protections) -> Iterator[CrawledFile]:
    """Return the pages that do not upgrade their requests, and the stylesheets that they load."""
    pending: list[CrawledFile] = [
        page for each in protections if not each.upgrades_requests for page in each.pages
    ]
    unseen = dict(crawl.stylesheets)
    for document in pending:
        yield document
        for reference in document.references if unseen else ():
            if reference.kind is Kind.STYLE and (
                sheet := unseen.pop(crawl.response(reference.url).url, None)
            ):
                pending.append(sheet)
