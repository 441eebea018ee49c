"""One page's privacy notices: its banners, and its links to policies."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.website.crawl.elements import href_of
from pytest_healthcheck.website.evidence.privacy.banner import Banner, banners_in
from pytest_healthcheck.website.evidence.privacy.element_text import (
    CONTENT,
    ancestors,
    identifiers_of,
    is_inside,
    label_of,
    runs_scripts,
    text_of,
)
from pytest_healthcheck.website.evidence.privacy.wording import (
    is_policy_title,
    name_matches,
    text_matches,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_HANDLER = re.compile(r"click|toggle|-target|modal|open")
_NOT_CONTAINERS = ("script", "link", "style", "img", "input", "a", "i", "hr")
_MAX_LABEL_LENGTH = 60
_IMPLICIT_FOOTER_LINKS = 15


class Place(StrEnum):
    FOOTER = "footer"
    BANNER = "banner"
    ELSEWHERE = "elsewhere"


class PolicyLink(Struct, frozen=True):
    url: str
    place: Place
    to_privacy_policy: bool
    to_cookie_policy: bool
    scripted: bool
    """A script shows the policy, so the URL is that of the linking page."""


class Notices(Struct, frozen=True):
    banners: tuple[Banner, ...] = ()
    """The main banner, then any settings panels."""
    links: tuple[PolicyLink, ...] = ()
    has_scripted_footer: bool = False
    """The footer is an empty element, for a script to fill."""
    language: str = ""
    """As the page declares it."""
    legal_notices: tuple[str, ...] = ()
    """The targets of links such as "Imprint"."""


def read_notices(html: str, url: str, address: Address) -> Notices:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html, scripting=True)
    if base := tree.css_first("base[href]"):
        url = address.resolve(url, href_of(base)) or url
    banners = dict(banners_in(tree))
    anchors, links = tree.css("a, footer button"), []
    has_footer = tree.css_first("footer:not(article footer), [role=contentinfo]") is not None
    last = () if has_footer else anchors[-_IMPLICIT_FOOTER_LINKS:]
    legal: dict[str, None] = {}
    for anchor in anchors:
        written = (anchor.attributes.get("href") or "#").strip()
        # A theme's placeholder link leads to "#" or to the front page.
        in_page = written.startswith(("#", "javascript:")) or written == "/"
        target = address.resolve(url, "" if in_page else written)
        if target is None or not urls.is_http(target):
            continue
        label = label_of(anchor)
        privacy, cookies = _leads_to(label, "" if in_page else urls.path_of(target))
        if not (privacy or cookies):
            if not in_page and text_matches("legal-notice", label):
                legal[target] = None
            continue
        scripted = in_page and not any(node.id == written[1:] for node in tree.css("[id]"))
        if scripted and not _opens_something(anchor, written):
            continue
        if any(above in banners for above in ancestors(anchor)):
            place = Place.BANNER
        else:
            place = Place.FOOTER if _is_in_footer(anchor, anchor in last) else Place.ELSEWHERE
        if not address.is_internal(target) and _is_vendor_policy(anchor, target, place):
            continue
        links.append(PolicyLink(target, place, privacy, cookies, scripted))
    language = (tree.root.attributes.get("lang") if tree.root else None) or ""
    distinct = tuple(dict.fromkeys(links))
    return Notices(
        tuple(banners.values()), distinct, _has_scripted_footer(tree), language, tuple(legal)
    )


def _is_vendor_policy(anchor: "LexborNode", url: str, place: Place) -> bool:
    """Detect a link to the policy of a vendor, such as a spam filter or a CAPTCHA."""
    if not name_matches("vendor-policy", urls.host_of(url)):
        return False
    # A vendor's own sites link to its policy in their footers.
    sentence = text_of(anchor.parent) if anchor.parent else ""
    return place is not Place.FOOTER or "captcha" in sentence.lower()


def _opens_something(anchor: "LexborNode", written: str) -> bool:
    """Distinguish an application's route or a dialog's button from a placeholder link."""
    has_handler = any(_HANDLER.search(name) for name in anchor.attributes)
    return written.startswith(("#/", "#!/")) or anchor.tag == "button" or has_handler


def _has_scripted_footer(tree: "LexborHTMLParser") -> bool:
    containers = [
        node
        for node in tree.css("body :empty, footer, body :is([id*=footer i], [class*=footer i])")
        if node.tag not in _NOT_CONTAINERS and "footer" in f"{node.tag} {node.attributes}".lower()
    ]
    is_filled = any(node.css_first("a, img") or text_of(node) for node in containers)
    return bool(containers) and not is_filled and runs_scripts(tree)


@lru_cache(maxsize=1024)
def _leads_to(label: str, path: str) -> tuple[bool, bool]:
    """Return whether a link leads to a privacy policy, and whether to a cookie policy."""
    label = label if len(label) <= _MAX_LABEL_LENGTH else ""
    return (
        is_policy_title(label) or name_matches("privacy-path", path),
        text_matches("cookie-policy", label) or name_matches("cookie-path", path),
    )


def _is_in_footer(anchor: "LexborNode", is_among_the_last: bool) -> bool:
    if is_inside(anchor, "footer", "contentinfo"):
        return True
    if any(name_matches("footer", identifiers_of(above)) for above in ancestors(anchor)):
        return True
    return is_among_the_last and not is_inside(anchor, *CONTENT, "header")
