"""Finds a page's references, by the rules of the HTML standard."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from pytest_healthcheck.website.crawl.css_urls import urls_in
from pytest_healthcheck.website.crawl.elements import Elements, href_of
from pytest_healthcheck.website.crawl.reference import (
    LOCAL_FILE,
    MISTYPED_SCHEME,
    Kind,
    Reference,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

Mention = tuple[str, Kind, str, bool]
"""A reference before it is resolved: as written, its kind, its element, and nofollow."""

_Attributes = Mapping[str, str | None]

_SOURCES = {
    "img": {"src": Kind.IMAGE},
    "script": {"src": Kind.SCRIPT},
    "iframe": {"src": Kind.FRAME},
    "frame": {"src": Kind.FRAME},
    "video": {"src": Kind.MEDIA, "poster": Kind.IMAGE},
    "audio": {"src": Kind.MEDIA},
    "source": {"src": Kind.MEDIA},
    "track": {"src": Kind.MEDIA},
    "embed": {"src": Kind.MEDIA},
    "object": {"data": Kind.MEDIA},
    "input": {"src": Kind.IMAGE},
    "image": {"href": Kind.IMAGE, "xlink:href": Kind.IMAGE},
    "use": {"href": Kind.IMAGE, "xlink:href": Kind.IMAGE},
}
_RELATIONS = {
    "stylesheet": Kind.STYLE,
    "canonical": Kind.CANONICAL,
    **dict.fromkeys(("icon", "apple-touch-icon", "mask-icon"), Kind.ICON),
    **dict.fromkeys(("preload", "modulepreload"), Kind.PRELOAD),
    **dict.fromkeys(("next", "prev", "search", "index", "help", "manifest"), Kind.RELATED),
}
_SOCIAL_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
# Where lazy loaders keep an image until it is scrolled to, and whether that is a srcset.
_LAZY_ATTRIBUTES = {
    **dict.fromkeys(("data-src", "data-lazy-src", "data-original"), False),
    **dict.fromkeys(("data-srcset", "data-lazy-srcset"), True),
}
_IMAGE_FILE = re.compile(r"[^{}?]+\.(?:avif|gif|jpe?g|png|svg|webp)(?:\?[^{}]*)?", re.IGNORECASE)
_STYLED = '[style*="url(" i]'
_CHOICES = "option:is([value^='/'], [value^='./'], [value^='../'], [value^=http i][value*='://'])"
_ACTION_MARKS = (
    "[data-method]:not([data-method=get i]), [data-turbo-method]:not([data-turbo-method=get i]), "
    "[data-confirm], [data-turbo-confirm], [onclick*='confirm(']"
)
_MAX_NOSCRIPT_LENGTH = 100_000

_C0_AND_SPACE = "".join(map(chr, range(0x21)))
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))
_CANDIDATE = re.compile(r"[\t\n\f\r ,]*+([^\t\n\f\r ]+)(?:(?<=,)|(?:[^,(]|\([^)]*+\)?)*+)")
_REFRESH = re.compile(r"\s*([\d.]+)(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(.*)", re.I | re.S)
_NOSCRIPT = re.compile("<noscript", re.IGNORECASE)
# The URL parser would change nothing in such a path, and most links on most sites are one.
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*+)++/?", re.ASCII)
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)


def anchors_in(tree: LexborHTMLParser) -> set[str]:
    """Return the names that a fragment can point to."""
    ids = {node.id or "" for node in tree.css("[id]")}
    return (ids | {node.attributes["name"] or "" for node in tree.css("a[name]")}) - {""}


def has_sign_in_form(elements: Elements) -> bool:
    """Whether a page asks for one existing password, or for a one-time code."""
    inputs = [node.attributes for node in elements.named("input")]
    passwords = [each for each in inputs if (each.get("type") or "").lower() == "password"]
    if len(passwords) == 1:
        return passwords[0].get("autocomplete") != "new-password"
    # A form to register may stand beside it. One to change a password asks for no name.
    has_name = any(each.get("autocomplete") == "username" for each in inputs)
    purposes = {each.get("autocomplete") for each in inputs}
    return "one-time-code" in purposes or (has_name and "current-password" in purposes)


def action_links(tree: LexborHTMLParser) -> set[str]:
    """Return the hrefs that occur only in links that ask for confirmation or change the method."""
    marked = {href_of(node) for node in tree.css(f"a[href]:is({_ACTION_MARKS})")}
    plain = tree.css(f"a[href]:not({_ACTION_MARKS})") if marked else ()
    return marked.difference(map(href_of, plain))


def mentions_in(
    tree: LexborHTMLParser, elements: Elements, skip: Container[str] = ()
) -> dict[Mention, None]:
    """Return the distinct mentions, links last. ``skip`` holds hrefs that need no check."""
    styled = (mentions_in_css(node.attributes["style"] or "") for node in tree.css(_STYLED))
    choices = (
        (node.attrs["value"] or "" for node in tree.css(_CHOICES))
        if elements.named("option")
        else ()
    )
    return dict.fromkeys(
        chain(
            _resources(elements),
            *styled,
            ((value, Kind.CHOICE, "option", False) for value in choices),
            _links(tree, "a", skip),
            _links(tree, "area", skip) if elements.named("area") else (),
        )
    )


def _links(tree: LexborHTMLParser, tag: str, skip: Container[str]) -> Iterator[Mention]:
    # Links are most of the work, so the selector engine sorts them, not Python.
    nodes = tree.css(f"{tag}[href]")
    if nodes and (marked := tree.css(f"{tag}[href][rel~=nofollow i]")):
        yield from ((href_of(node), Kind.LINK, tag, True) for node in marked)
        skipped = {node.mem_id for node in marked}
        nodes = [node for node in nodes if node.mem_id not in skipped]
    hrefs = dict.fromkeys([node.attrs.get("href") or href_of(node) for node in nodes])
    yield from [(href, Kind.LINK, tag, False) for href in hrefs if href not in skip]


def _resources(elements: Elements) -> Iterator[Mention]:
    for node in elements.named(*_SOURCES, "link", "meta", "style", "noscript"):
        tag, attributes = node.tag or "", node.attributes
        if tag == "style":
            yield from mentions_in_css(node.text())
        elif tag == "noscript":
            # To a browser that runs scripts this is text, but other visitors get the markup.
            inner = LexborHTMLParser(_NOSCRIPT.sub("<span", node.text()[:_MAX_NOSCRIPT_LENGTH]))
            yield from mentions_in(inner, Elements(inner))
        else:
            for written, kind in _of_element(tag, attributes):
                if written and written.strip():
                    yield written, kind, tag, False


def mentions_in_css(css: str) -> Iterator[Mention]:
    return ((written, kind, "css", False) for written, kind in urls_in(css))


def resolved(
    mentions: Iterable[Mention], base: str, address: Address, encoding: str = "utf-8"
) -> Iterator[Reference]:
    """Resolve mentions, omitting those with other schemes, such as ``mailto:``."""
    folders, origin = _folders_above(urls.folder_of(base)), urls.origin_of(base)
    known: dict[str, str | None] = {}
    for written, kind, element, nofollow in mentions:
        target, _, fragment = written.strip(_C0_AND_SPACE).partition("#")
        if _PLAIN_PATH.fullmatch(target):
            known[target] = address.audited(origin + target)
        elif target not in known:
            against, rest = _widest_base(base, folders, target)
            known[target] = _resolved(against, rest, address, encoding)
        if (url := known[target]) is not None:
            yield Reference(url, fragment, kind, element, written, nofollow)


@lru_cache(maxsize=256)
def _folders_above(url: str) -> Sequence[str]:
    """List the URL's folder and each one above it, the origin's last."""
    origin, segments = urls.origin_of(url), urls.path_of(url).split("/")
    return [f"{origin}{'/'.join(segments[:end])}/" for end in range(len(segments) - 1, 0, -1)]


def _widest_base(base: str, folders: Sequence[str], target: str) -> tuple[str, str]:
    """Restate a reference against the highest folder possible, so pages share cached results."""
    if target.startswith(("/", "http://", "https://")):
        return folders[-1], target
    if target.startswith("../"):
        rest, up = target[3:], 1
        while rest.startswith("../"):
            rest, up = rest[3:], up + 1
        return folders[min(up, len(folders) - 1)], f"./{rest}"
    return (base if target[:1] in ("", "?") else folders[0]), target


def srcset_urls(srcset: str) -> list[str]:
    """Split a srcset. A URL ends at whitespace and may contain commas."""
    return [url.rstrip(",") for url in _CANDIDATE.findall(srcset.rstrip("\t\n\f\r ,"))]


def refresh_target(content: str) -> tuple[float, str] | None:
    """Return the seconds and the URL of a refresh that leads to another page."""
    found = _REFRESH.match(content)
    if found is None:
        return None
    written = found[2].strip()
    if written[:1] in ("'", '"'):
        written = written[1:].partition(written[0])[0]
    written = written.lstrip(";,")
    return (float(found[1].partition(".")[0] or 0), written) if written else None


def _resolved(base: str, target: str, address: Address, encoding: str) -> str | None:
    if ":" in target and _OTHER_SCHEME.match(target):
        return "" if LOCAL_FILE.match(target) or MISTYPED_SCHEME.match(target) else None
    if not target.isascii() and not encoding.startswith("utf-"):
        # A query is sent in the page's own encoding, unlike a path.
        path, mark, query = target.partition("?")
        sent = query.encode(encoding, "xmlcharrefreplace")
        target = path + mark + quote(sent, _PRINTABLE)
    url = address.resolve(base, target)
    return "" if url is None else url if urls.is_http(url) else None


def _of_element(tag: str, attributes: _Attributes) -> Iterator[tuple[str | None, Kind]]:
    if tag == "meta":
        if (attributes.get("property") or attributes.get("name") or "").lower() in _SOCIAL_IMAGES:
            yield attributes.get("content"), Kind.SOCIAL_IMAGE
    elif tag == "link":
        yield from _of_link(attributes)
    else:
        for name, kind in _SOURCES.get(tag, {}).items():
            if (written := attributes.get(name)) and not written.startswith("#"):
                yield written, kind
    if tag == "img" and not _LAZY_ATTRIBUTES.keys().isdisjoint(attributes):
        yield from ((written, Kind.IMAGE) for written in _lazy_images(attributes))
    srcset = attributes.get("srcset") or attributes.get("imagesrcset")
    if srcset and tag in ("img", "source", "link"):
        yield from ((written, Kind.IMAGE) for written in srcset_urls(srcset))


def _lazy_images(attributes: _Attributes) -> Iterator[str]:
    """A script may give these attributes any meaning, so only an image file's name counts."""
    for name, is_srcset in _LAZY_ATTRIBUTES.items():
        value = attributes.get(name) or ""
        yield from filter(
            _IMAGE_FILE.fullmatch, srcset_urls(value) if is_srcset else [value.strip()]
        )


def _of_link(attributes: _Attributes) -> Iterator[tuple[str | None, Kind]]:
    relations = (attributes.get("rel") or "").lower().split()
    if "alternate" in relations and "hreflang" in attributes and not _is_feed(attributes):
        yield attributes.get("href"), Kind.TRANSLATION
    for relation in relations:
        if relation in _RELATIONS:
            yield attributes.get("href"), _RELATIONS[relation]


def _is_feed(attributes: _Attributes) -> bool:
    return "html" not in (attributes.get("type") or "html")
