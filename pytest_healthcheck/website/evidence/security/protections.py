"""The protective headers and meta tags of each page."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Headers
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.evidence.security import csp

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_PROTECTIVE = frozenset(
    {
        "content-security-policy",
        "content-security-policy-report-only",
        "permissions-policy",
        "referrer-policy",
        "strict-transport-security",
        "x-content-type-options",
        "x-frame-options",
    }
)
_NONCE = re.compile(r"'nonce-[A-Za-z0-9+/_-]+={0,2}'")


class Protection(Struct, frozen=True, dict=True):
    """One set of declarations, with the pages that share it."""

    headers: Headers
    metas: Headers
    """The meta tags that name one of those headers, whether or not browsers honour them."""
    pages: tuple[Page, ...]

    @cached_property
    def policies(self) -> tuple[csp.ContentSecurityPolicy, ...]:
        name = "content-security-policy"
        return csp.policies(self.headers.all(name), self.metas.all(name))

    @property
    def upgrades_requests(self) -> bool:
        return any("upgrade-insecure-requests" in policy.directives for policy in self.policies)


class Protections(Struct, frozen=True):
    all: tuple[Protection, ...]
    """The start page's comes first. Redirect stubs are left out."""

    def __iter__(self) -> Iterator[Protection]:
        return iter(self.all)


@page_reader(Protections)
def read_metas(tree: "LexborHTMLParser", source: PageSource) -> tuple[tuple[str, str], ...]:
    found = []
    for node in tree.head.css("meta") if tree.head else ():
        attributes = node.attributes
        name = (attributes.get("http-equiv") or "").lower()
        if name in _PROTECTIVE or (name := (attributes.get("name") or "").lower()) == "referrer":
            found.append((name, attributes.get("content") or ""))
    return tuple(found)


@gatherer
def protections(pages: Pages) -> Protections:
    alike: dict[tuple[Headers, Headers], list[Page]] = {}
    others = (page for page in pages if page is not pages.start and not page.redirects_to)
    for page in (pages.start, *others):
        headers = [line for line in page.header_lines if line[0] in _PROTECTIVE]
        key = (_with_one_nonce(*headers), _with_one_nonce(*page.read(read_metas)))
        alike.setdefault(key, []).append(page)
    return Protections(tuple(Protection(*key, tuple(group)) for key, group in alike.items()))


def _with_one_nonce(*lines: tuple[str, str]) -> Headers:
    """A nonce differs in each response, and the policy does not."""
    return Headers((name, _NONCE.sub("'nonce-0'", value)) for name, value in lines)
