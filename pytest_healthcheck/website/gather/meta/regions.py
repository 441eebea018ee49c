"""Tells a page's own content from what surrounds it on every page."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_CHROME_TAGS = frozenset({"nav", "footer", "dialog"})
_CHROME_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "doc-toc"}
)
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top)[-_]?)?"
    r"(?:nav(?:bar|igation)?|menu|sidebar|header|masthead|footer|breadcrumbs?|toc)(?:\s|$)",
    re.IGNORECASE,
)
_CALLOUT = re.compile(r"starlight-aside|note|admonition|callout|alert|topic", re.IGNORECASE)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAYBE_CHROME = "nav,footer,dialog,aside,[role],[hidden],[aria-hidden],[style]"


class Main:
    """The ``<main>`` element, else the only ``<article>``, else the body."""

    def __init__(self, tree: "LexborHTMLParser") -> None:
        marked = tree.css_first("main:not([hidden]), [role=main]")
        if marked is None and len(articles := tree.tags("article")) == 1:
            marked = articles[0] if articles[0].css_first("h1") else None
        self.node = marked or tree.body
        self._is_body = marked is None

    def chrome(self) -> "list[LexborNode]":
        """List the navigation, sidebars and footers inside it, and what is hidden."""
        if self.node is None:
            return []
        found = self.node.css(_MAYBE_CHROME + ",header,div,ul" * self._is_body)
        own = self.node.mem_id
        return [node for node in found if node.mem_id != own and self._is_chrome(node)]

    def holds(self, node: "LexborNode") -> bool:
        """Whether an element is part of the content."""
        step: LexborNode | None = node
        while step is not None and self.node is not None and step.is_element_node:
            if step.mem_id == self.node.mem_id:
                return True
            if self._is_chrome(step):
                return False
            step = step.parent
        return False

    def _is_chrome(self, node: "LexborNode") -> bool:
        tag, attributes = node.tag, node.attributes
        role = attributes.get("role")
        if tag in _CHROME_TAGS or role in _CHROME_ROLES:
            return True
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        if tag == "aside":
            return not _CALLOUT.search(f"{names} {role}")
        if self._is_body and (
            tag == "header" or (tag in ("div", "ul") and _CHROME_NAME.search(names))
        ):
            return True
        # A tab that is not open is one click away, and search engines read it.
        return role != "tabpanel" and _hides(node)


def is_hidden(node: "LexborNode") -> bool:
    """Whether the markup hides an element, by itself or through an ancestor."""
    step: LexborNode | None = node
    # A hidden body is one that a script is about to show.
    while step is not None and step.is_element_node and step.tag != "body":
        if _hides(step) or (step.tag == "dialog" and "open" not in step.attributes):
            return True
        step = step.parent
    return False


def _hides(node: "LexborNode") -> bool:
    attributes = node.attributes
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    style = attributes.get("style")
    return attributes.get("aria-hidden") == "true" or bool(style and _UNSEEN_STYLE.search(style))
