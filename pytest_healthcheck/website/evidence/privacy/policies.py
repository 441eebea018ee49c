"""Follows the links to the privacy and cookie policies, and reads their text."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Cause, Response, State
from pytest_healthcheck.website.crawl.decoding import decode, holds_html, may_hold_html
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.evidence.privacy.banner import banners_in
from pytest_healthcheck.website.evidence.privacy.element_text import runs_scripts, text_of
from pytest_healthcheck.website.evidence.privacy.notices import Place, PolicyLink
from pytest_healthcheck.website.evidence.privacy.practices import Practices
from pytest_healthcheck.website.evidence.privacy.wording import (
    is_known_language,
    is_policy_title,
    normalize,
    text_matches,
)
from pytest_healthcheck.website.net.fetcher import Fetcher

_MAX_POLICIES = 12
_MAX_LEGAL_NOTICES = 3
_LATIN = re.compile(r"[\W\d_]*[a-z][\W\da-z_ßæœ]*")
_MAX_BANNER_LENGTH = 3000
_BOILERPLATE = "nav, footer:not(main footer), [role=navigation], [role=contentinfo]"
# Where Cookiebot, OneTrust, iubenda, Termly, CookieYes and Usercentrics fill in a policy.
_FILLED_BY_A_SCRIPT = (
    "#CookieDeclaration, #ot-sdk-cookie-policy, .otnotice, .iub-body-embed, [name=termly-embed], "
    ".cky-audit-table-element, .uc-embed, iframe[src*=polic i], iframe[src*=privacy i]"
)


class Policy(Struct, frozen=True):
    subject: str
    response: Response
    linked_from: str
    links: tuple[PolicyLink, ...]
    text: str = ""
    """Normalized, and without the navigation, the footer and the banner."""
    headings: tuple[str, ...] = ()
    why_unread: str = ""
    """Why some or all of its text is not known. It completes a sentence about the subject."""
    is_a_section: bool = False
    """It is a section of the legal notice, and has no link of its own."""

    @property
    def is_broken(self) -> bool:
        return self.response.state is State.BROKEN

    @property
    def on_privacy(self) -> bool:
        is_titled = any(map(is_policy_title, self.headings[:1]))
        return is_titled or any(link.to_privacy_policy for link in self.links)

    @property
    def on_cookies(self) -> bool:
        return any(link.to_cookie_policy for link in self.links)

    @property
    def is_an_article(self) -> bool:
        """Outside the footer and the banner, "Privacy" or "Cookies" may link to an article."""
        # A heading in another script is beyond the word lists, so the link decides.
        if self.places != {Place.ELSEWHERE} or not _LATIN.fullmatch("".join(self.headings[:1])):
            return False
        return not any(
            is_policy_title(t) or text_matches("cookie-policy", t) for t in self.headings[:2]
        )

    @property
    def places(self) -> frozenset[Place]:
        return frozenset(link.place for link in self.links)


class Policies(Struct, frozen=True):
    all: tuple[Policy, ...]

    @property
    def working(self) -> list[Policy]:
        """Those that are not known to be broken."""
        return [policy for policy in self.all if not policy.is_broken]


@gatherer
def policies(practices: Practices, pages: Pages, fetcher: Fetcher) -> Policies:
    start = practices.notices[practices.start]
    if start.has_scripted_footer and not any(link.place is Place.FOOTER for link in start.links):
        raise Skip("a script fills in the footer, so reading its links needs a browser")
    found = [(path, link) for path, each in practices.notices.items() for link in each.links]
    found.sort(key=lambda pair: pair[1].place is Place.ELSEWHERE)
    by_url: dict[str, tuple[str, list[PolicyLink]]] = {}
    for path, link in found:
        by_url.setdefault(link.url, (path, []))[1].append(link)
    read = []
    for url, (path, links) in list(by_url.items())[:_MAX_POLICIES]:
        response, html = _open(url, pages, fetcher)
        subject = pages.address.subject(url)
        policy = Policy(subject, response, path, tuple(links), *_read(response, html))
        if any(link.scripted for link in links):
            policy = replace(policy, headings=(), why_unread="displays it with a script")
        read.append(policy)
    if is_known_language(start.language):
        read = [policy for policy in read if not policy.is_an_article]
    if not any(policy.on_privacy for policy in read):
        read += _in_legal_notices(practices, pages, fetcher)
    return Policies(tuple(read))


def _in_legal_notices(practices: Practices, pages: Pages, fetcher: Fetcher) -> Iterator[Policy]:
    linked = {url: path for path, each in practices.notices.items() for url in each.legal_notices}
    for url, path in list(linked.items())[:_MAX_LEGAL_NOTICES]:
        response, html = _open(url, pages, fetcher)
        text, headings, unread = _read(response, html)
        if any(is_policy_title(heading.lstrip("0123456789.§) ")) for heading in headings):
            links = (PolicyLink(url, Place.ELSEWHERE, True, False, scripted=False),)
            subject = pages.address.subject(url)
            yield Policy(subject, response, path, links, text, headings, unread, is_a_section=True)


def _open(url: str, pages: Pages, fetcher: Fetcher) -> tuple[Response, str]:
    """Return a policy's response and HTML, from the crawl if possible. Follow a redirect stub."""
    if (page := pages.crawl.page(url)) and page.redirects_to:
        url, page = page.redirects_to, pages.crawl.page(page.redirects_to)
    response = pages.crawl.response(url)
    if page is not None:
        return response, page.text
    if response.ok or (response.failure and response.failure.cause is Cause.NOT_REQUESTED):
        response = fetcher.get(url, read=lambda each: each.ok and may_hold_html(each))
    is_readable = response.ok and holds_html(response)
    return response, decode(response.body, response.headers)[0] if is_readable else ""


def _read(response: Response, html: str) -> tuple[str, tuple[str, ...], str]:
    from selectolax.lexbor import LexborHTMLParser

    if not html:
        return "", (), "is not HTML" if response.ok else response.outcome
    tree = LexborHTMLParser(html, scripting=True)
    for node, _ in banners_in(tree):
        # A policy's own wrapper may look like a banner, with a button to withdraw consent.
        if node.css_first("h1") is None and len(text_of(node)) < _MAX_BANNER_LENGTH:
            node.attrs["data-banner"] = ""
    text = text_of(tree.body, f"{_BOILERPLATE}, [data-banner]") if tree.body else ""
    titles = tree.css(":is(h1, h2, h3, h4):not([data-banner] *, nav *, footer *)")
    headings = tuple(normalize(text_of(title)).strip("¶# ") for title in titles)
    is_filled = tree.css_first(_FILLED_BY_A_SCRIPT) or (not text and runs_scripts(tree))
    return normalize(text), headings, "is filled in by a script" if is_filled else ""
