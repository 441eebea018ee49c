"""What a build left in pages by mistake: development addresses, and values that were not set."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.crawl.sitemap import Sitemaps
from pytest_healthcheck.website.evidence.feeds import Feeds
from pytest_healthcheck.website.evidence.locations import locate
from pytest_healthcheck.website.html.regions import MainContent
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_LOCAL = re.compile(
    r"\s*(?:https?:)?//((?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?:[:/?#]|$)",
    re.IGNORECASE,
)
_LOCAL_HINTS = ("localhost", "//127.", "//0.0.0.0", "//[::1]")
_OTHER_ADDRESSES = {
    'meta[property="og:url"]': "content",
    "link[rel~=alternate i]": "href",
    "form[action]": "action",
}
_BESIDES_LINKS = ":not(span, a, li, p):is([href], [src], meta[content], form[action])"
_ADDRESS_ATTRIBUTES = ("href", "src", "content", "action")
_TEMPLATE = r"\[object Object\]|\{\{[-\s]*[\w.$][^{}]*\}\}|\{%.+?%\}|<%=.+?%>|\$\{[\w.]+\}"
# In text, the word must be a whole part, as in "undefined | Shop".
_IN_TEXT = re.compile(rf"{_TEMPLATE}|(?:^|(?<=[|·•:–—-] ))(?:undefined|null)(?=$| [|·•–—-])")
_IN_ADDRESS = re.compile(rf"{_TEMPLATE}|(?:^|(?<=[/:=]))(?:undefined|null)(?=$|[/?&#])")
_PLACEHOLDER_HINTS = ("undefined", "null", "[object", "{{", "{%", "<%", "${", "%7B%7B")
_DESCRIPTIONS = 'meta:is([name=description i], [property="og:description"], [property="og:title"])'


class _Found(Struct, frozen=True):
    code: str
    subject: str
    written: str
    is_certain: bool = True


class Leftover(Struct, frozen=True):
    code: str
    subject: str
    example: str
    """The first address or text that has it."""
    is_certain: bool
    locations: tuple[Location, ...]


class Leftovers(Struct, frozen=True):
    all: tuple[Leftover, ...]
    is_public: bool
    """The site is known to be meant for a public address."""
    is_local: bool
    """It is known not to be, so localhost was not looked for."""


@page_reader(Leftovers)
def read_leftovers(tree: "LexborHTMLParser", source: PageSource) -> tuple[_Found, ...]:
    # Few pages have a leftover, so a search of their addresses for hints comes first.
    others = (node.attributes for node in tree.css(_BESIDES_LINKS))
    values = [each.get(name) or "" for each in others for name in _ADDRESS_ATTRIBUTES]
    addresses = "\n".join((*source.written, *values))
    hints = [hint for hint in _PLACEHOLDER_HINTS if hint in addresses]
    found = [*_in_texts(tree, source), *_in_addresses(tree, source, hints)]
    if any(hint in addresses for hint in _LOCAL_HINTS):
        found += _local_addresses(tree, source)
    return tuple(dict.fromkeys(found))


@gatherer
def leftovers(pages: Pages, sitemaps: Sitemaps, feeds: Feeds | None) -> Leftovers:
    address, crawl = pages.address, pages.crawl
    is_public = not _LOCAL.match(address.production) if address.production else not address.private
    is_local = not is_public and not (address.from_folder and address.production is None)
    uses: dict[tuple[str, str, bool], list[tuple[CrawledFile, Reference | str]]] = {}
    for page in pages:
        for seen in () if page in pages.partials else page.read(read_leftovers):
            code, subject = seen.code, seen.subject
            # A page may well be about null, and have that in its address.
            if not (code == "address" and subject.startswith("/") and pages.get(subject)):
                uses.setdefault((code, subject, seen.is_certain), []).append((page, seen.written))
    for sheet in crawl.stylesheets.values():
        for each in sheet.references:
            if host := _local_host(each.written, address):
                uses.setdefault(("localhost", host, False), []).append((sheet, each.written))
    found = [
        Leftover(code, subject, str(its_uses[0][1]), is_certain, locate(its_uses))
        for (code, subject, is_certain), its_uses in uses.items()
    ]
    listed = [(f.url, entry.written, entry.line) for f in sitemaps.files for entry in f.entries]
    listed += [
        (feed.url, url, None) for feed in (feeds.feeds if feeds else ()) for url in feed.links
    ]
    found += (
        Leftover("localhost", host, written, True, (Location(address.subject(file), line),))
        for file, written, line in listed
        if (host := _local_host(written, address))
    )
    kept = (each for each in found if not (is_local and each.code == "localhost"))
    return Leftovers(tuple(kept), is_public, is_local)


def _local_host(written: str, address: Address) -> str:
    """A preview may write its own address, which says nothing about the published site."""
    found = _LOCAL.match(written)
    is_preview = f"{written.strip()}/".partition("//")[2].startswith(
        address.origin.partition("//")[2] + "/"
    )
    return found[1].lower() if found and not is_preview else ""


def _local_addresses(tree: "LexborHTMLParser", source: PageSource) -> Iterator[_Found]:
    loaded = [each.written for each in source.references if each.kind is not Kind.LINK]
    for selector, name in _OTHER_ADDRESSES.items():
        loaded += (node.attributes.get(name) or "" for node in tree.css(selector))
    for written in loaded:
        if host := _local_host(written, source.address):
            yield _Found("localhost", host, written)
    main = MainContent(tree)
    for link in tree.css("a[href], area[href]"):
        written = link.attributes.get("href") or ""
        host = _local_host(written, source.address)
        # A link that spells out its address is an instruction to the reader.
        if host and not any(name in link.text().lower() for name in (host, "localhost")):
            # So may any link in the text of a tutorial.
            in_tutorial = main.contains(link) and main.node and main.node.css_first("pre, code")
            yield _Found("localhost", host, written, not in_tutorial)


def _in_texts(tree: "LexborHTMLParser", source: PageSource) -> Iterator[_Found]:
    title = tree.css_first("title:not(svg title)")
    texts = [("title", title.text())] if title else []
    for node in tree.head.css(_DESCRIPTIONS) if tree.head else ():
        code = "title" if node.attributes.get("property") == "og:title" else "description"
        texts.append((code, node.attributes.get("content") or ""))
    for code, text in texts:
        found = _IN_TEXT.search(" ".join(text.split())[:1000])
        # A page about the value has it in its address, or quotes it as code.
        if found and found[0] not in source.path.lower() and not _is_quoted(found[0], tree):
            yield _Found(code, found[0], text.strip()[:200])


def _is_quoted(text: str, tree: "LexborHTMLParser") -> bool:
    return any(text in node.text() for node in tree.css("code, pre"))


def _in_addresses(
    tree: "LexborHTMLParser", source: PageSource, hints: list[str]
) -> Iterator[_Found]:
    selectors = [f'[{name}*="{hint}"]' for hint in hints for name in ("href", "src")]
    selectors += (f'meta[property^="og:"][content^=http][content*="{hint}"]' for hint in hints)
    for node in tree.css(", ".join(selectors)) if hints else ():
        attributes = node.attributes
        written = attributes.get("href") or attributes.get("src") or attributes.get("content") or ""
        if written.startswith(("#", "javascript:", "data:")):
            continue
        found = _IN_ADDRESS.search(unquote(written[:2000]))
        if found and (
            node.tag != "a"
            or found[0].lower() not in node.text().lower()
            or ":" + found[0] in written
        ):
            url = source.resolve(written) or written
            yield _Found("address", source.address.subject(url), written)
