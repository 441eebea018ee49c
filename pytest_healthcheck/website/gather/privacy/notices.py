"""What one page tells a visitor about privacy: its banners, and its links to policies."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.address import Address
from pytest_healthcheck.website.gather.privacy.banner import Banner, banners_in
from pytest_healthcheck.website.gather.privacy.elements import (
    CONTENT,
    ancestors,
    is_inside,
    label_of,
    names_of,
)
from pytest_healthcheck.website.gather.privacy.wording import is_named, says

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_LONGEST_LABEL = 60
_LINKS_OF_AN_UNMARKED_FOOTER = 15


class Place(StrEnum):
    FOOTER = "footer"
    BANNER = "banner"
    ELSEWHERE = "elsewhere"


@dataclass(frozen=True)
class PolicyLink:
    url: str
    place: Place
    to_privacy_policy: bool
    to_cookie_policy: bool


@dataclass(frozen=True)
class Notices:
    banners: tuple[Banner, ...] = ()
    """What a visitor meets first, then any panels of settings."""
    links: tuple[PolicyLink, ...] = ()


def read_notices(html: str, url: str, address: Address) -> Notices:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html, scripting=True)
    if base := tree.css_first("base[href]"):
        url = address.resolve(url, base.attributes["href"] or "") or url
    banners = dict(banners_in(tree))
    anchors, links = tree.css("a[href]"), []
    has_footer = tree.css_first("footer:not(article footer), [role=contentinfo]") is not None
    last = () if has_footer else anchors[-_LINKS_OF_AN_UNMARKED_FOOTER:]
    for anchor in anchors:
        written = (anchor.attributes["href"] or "").strip()
        target = address.resolve(url, written) if written not in ("", "#") else None
        if target is None or not urls.is_http(target):
            continue
        privacy, cookies = _leads_to(label_of(anchor), urls.path_of(target))
        if not (privacy or cookies):
            continue
        if any(above in banners for above in ancestors(anchor)):
            place = Place.BANNER
        else:
            place = Place.FOOTER if _is_in_footer(anchor, anchor in last) else Place.ELSEWHERE
        # Among other content, a link that only says "Cookies" leads to an article or a recipe.
        if place is Place.ELSEWHERE and " " not in label_of(anchor):
            cookies = is_named("cookie-path", urls.path_of(target))
        if privacy or cookies:
            links.append(PolicyLink(target, place, privacy, cookies))
    return Notices(tuple(banners.values()), tuple(dict.fromkeys(links)))


def _leads_to(label: str, path: str) -> tuple[bool, bool]:
    """Tell whether a link leads to a privacy policy, and whether to a cookie policy."""
    label = label if len(label) <= _LONGEST_LABEL else ""
    return (
        says("privacy-policy", label) or is_named("privacy-path", path),
        says("cookie-policy", label) or is_named("cookie-path", path),
    )


def _is_in_footer(anchor: "LexborNode", is_among_the_last: bool) -> bool:
    if is_inside(anchor, "footer", "contentinfo"):
        return True
    if any(is_named("footer", names_of(above)) for above in ancestors(anchor)):
        return True
    return is_among_the_last and not is_inside(anchor, *CONTENT, "header")
