"""A page's headings."""

from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.html.lines import Lines
from pytest_healthcheck.website.html.page_roles import PageRoles
from pytest_healthcheck.website.html.regions import MainContent, is_hidden

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_HEADINGS = "h1,h2,h3,h4,h5,h6"
_LEVELS = {str(level): level for level in range(1, 7)}


class Jump(Struct, frozen=True):
    """A heading that is more than one level below the one before it."""

    before: int
    level: int
    text: str
    line: int | None


class Outline(Struct, frozen=True):
    h1s: int
    """The number of visible H1s that have text."""
    has_empty_h1: bool
    worst_jump: Jump | None


class Outlines(Struct, frozen=True):
    pages: tuple[tuple[Page, Outline], ...]


@page_reader(Outlines)
def read_outline(tree: "LexborHTMLParser", source: PageSource) -> Outline:
    nodes = source.elements.named(*_HEADINGS.split(","))
    if tree.css_first("[role=heading]"):
        nodes = tree.css(f"{_HEADINGS},[role=heading]:not({_HEADINGS})")
    headings = [(_level(node), node) for node in nodes]
    tops = [node for level, node in headings if level == 1]
    named = [node for node in tops if _has_text(node)]
    # A page whose only H1 is hidden shows it by script, or on another screen size.
    h1s = sum(not is_hidden(node) for node in named) or min(len(named), 1)
    return Outline(h1s, len(named) < len(tops), _worst_jump(headings, tree, source))


@gatherer
def outlines(roles: PageRoles) -> Outlines:
    return Outlines(tuple((each.page, each.page.read(read_outline)) for each in roles.with_body))


def _level(node: "LexborNode") -> int:
    # ARIA: a heading with no level of its own is of level 2.
    own = _LEVELS.get((node.tag or "")[1:], 2)
    return _LEVELS.get(node.attributes.get("aria-level") or "", own)


def _has_text(node: "LexborNode") -> bool:
    labelled = '[alt]:not([alt=""]), [aria-label], [aria-labelledby]'
    return bool(node.text().strip() or node.css_first(labelled))


def _worst_jump(
    headings: "list[tuple[int, LexborNode]]", tree: "LexborHTMLParser", source: PageSource
) -> Jump | None:
    # Headings before the H1, such as a kicker, are not part of its outline.
    first = next((at for at, (level, _) in enumerate(headings) if level == 1), 0)
    if all(low <= high + 1 for (high, _), (low, _) in pairwise(headings[first:])):
        return None
    main, jumps, own, previous = MainContent(tree), [], 0, 0
    for level, node in headings[first:]:
        if level == 1 or main.contains(node):
            # A sidebar's heading is never at fault, but it may bridge a gap.
            if own and level > max(own, previous) + 1 and not is_hidden(node):
                jumps.append((max(own, previous), level, node))
            own = level
        previous = level
    if not jumps:
        return None
    before, level, node = max(jumps, key=lambda jump: jump[1] - jump[0])
    text = " ".join(node.text().split()).rstrip("¶#\u200b ")[:60]
    return Jump(before, level, text, Lines(tree, source.text).of(node))
