"""The markup that assistive technology depends on: text alternatives, language and zoom."""

import re
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.html.lines import Lines
from pytest_healthcheck.website.html.page_roles import PageRoles
from pytest_healthcheck.website.html.regions import is_hidden

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_VIEWPORT_PAIR = re.compile(r"(user-scalable|maximum-scale)\s*=\s*([^\s,;]+)")
_IMAGE_ROLE = re.compile(r"""role=["']?img""")
_NAMING_ATTRIBUTES = ("aria-label", "aria-labelledby", "title")
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")


class Element(Struct, frozen=True):
    source: str
    """A site path, a URL, or a placeholder for an element with neither."""
    line: int | None


class AccessibilityMarkup(Struct, frozen=True):
    images: tuple[Element, ...]
    """The images with no text alternative."""
    frames: tuple[Element, ...]
    """The frames with no accessible name."""
    zoom_lock: Element | None
    """The viewport setting that keeps the page from being enlarged to twice its size."""
    has_only_xml_lang: bool
    """``<html>`` has ``xml:lang`` without ``lang``, which counts only in a page served as XML."""


class SiteAccessibility(Struct, frozen=True):
    pages: tuple[tuple[Page, AccessibilityMarkup], ...]


@page_reader(SiteAccessibility)
def read_accessibility(tree: "LexborHTMLParser", source: PageSource) -> AccessibilityMarkup:
    images, frames, zoom_lock = [], [], None
    lines = Lines(tree, source.text)
    for node in source.elements.named("img", "input", "iframe", "frame", "meta"):
        attributes = node.attributes
        if node.tag == "meta":
            is_viewport = (attributes.get("name") or "").lower() == "viewport"
            lock = is_viewport and _zoom_lock(attributes.get("content") or "")
            zoom_lock = Element(lock, lines.of(node)) if lock else zoom_lock
        elif node.tag in ("img", "input"):
            if _lacks_alt(node) and _lacks_name(node):
                images.append(Element(_source(node, source), lines.of(node)))
        elif _lacks_name(node) and _is_reachable(node):
            frames.append(Element(_source(node, source), lines.of(node)))
    for node in tree.css("[role=img]:not(img)") if _IMAGE_ROLE.search(source.text) else ():
        title = node.css_first("title")
        if not (title and title.text().strip()) and _lacks_name(node):
            images.append(Element(f'<{node.tag} role="img">', lines.of(node)))
    root = tree.root.attributes if tree.root else {}
    only_xml = (
        "xml:lang" in root and not root.get("lang") and "xml" not in source.headers.media_type
    )
    return AccessibilityMarkup(tuple(images), tuple(frames), zoom_lock, only_xml)


@gatherer
def site_accessibility(roles: PageRoles) -> SiteAccessibility:
    return SiteAccessibility(
        tuple((each.page, each.page.read(read_accessibility)) for each in roles.originals)
    )


def _lacks_alt(node: "LexborNode") -> bool:
    """An empty alt marks decoration, which a button never is (ACT rules 23a2a8 and 59796f)."""
    attributes = node.attributes
    alt = attributes.get("alt") or ""
    if node.tag == "input":
        return (attributes.get("type") or "").lower() == "image" and not alt.strip()
    return "alt" not in attributes or alt.isspace()


def _lacks_name(node: "LexborNode") -> bool:
    attributes = node.attributes
    if any((attributes.get(name) or "").strip() for name in _NAMING_ATTRIBUTES):
        return False
    return attributes.get("role") not in ("presentation", "none") and not is_hidden(node)


def _is_reachable(frame: "LexborNode") -> bool:
    return frame.attrs.get("tabindex") != "-1" and frame.attrs.get("width") != "0"


def _source(node: "LexborNode", source: PageSource) -> str:
    attributes = node.attributes
    # A lazy loader keeps a placeholder in src.
    named = (attributes.get(name) for name in ("data-src", "src", "srcset"))
    written = next(filter(None, named), "").strip()
    if written.startswith("data:"):
        return f"data:{crc32(written.encode(errors='replace')):08x}"
    if not attributes.get("src") and not attributes.get("data-src"):
        written = written.partition(" ")[0]
    url = source.resolve(written) if written else None
    return source.address.subject(url) if url else written or f"<{node.tag}>"


def _zoom_lock(content: str) -> str:
    """Return the viewport setting that prevents zooming, if any (ACT rule b4f0c3)."""
    for name, value in _VIEWPORT_PAIR.findall(content.lower()):
        number = float(found[0]) if (found := _NUMBER.match(value)) else None
        if value in ("device-width", "device-height"):
            continue
        if name == "user-scalable":
            locks = value != "yes" if number is None else -1 < number < 1
        else:
            locks = number is None or 0 <= number < 2
        if locks:
            return f"{name}={value[:20]}"
    return ""
