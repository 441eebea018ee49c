"""Faults of internal links that reach a page: redirect chains, nofollow and missing anchors."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from urllib.parse import unquote

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.crawl.script_files import ScriptFiles
from pytest_healthcheck.website.evidence.links.buttons import button_hrefs
from pytest_healthcheck.website.evidence.links.faults import LinkFault, locate
from pytest_healthcheck.website.evidence.links.graph import canonical_page
from pytest_healthcheck.website.evidence.links.scripted_anchors import ScriptedAnchors
from pytest_healthcheck.website.evidence.links.targets import Links


class RedirectChains(Struct, frozen=True):
    hops: Mapping[LinkFault, int]


class NofollowLinks(Struct, frozen=True):
    faults: tuple[LinkFault, ...]


class MissingAnchors(Struct, frozen=True):
    faults: tuple[LinkFault, ...]
    unverified: tuple[str, ...]
    """Anchors that are not in the markup, but that a script may create or handle."""
    limits_hit: tuple[str, ...] = ()
    """The limits that kept some scripts from being searched for the missing anchors."""


@gatherer
def redirect_chains(links: Links, pages: Pages) -> RedirectChains:
    address, chains, hops = pages.address, {}, {}
    responses = {address.given: pages.crawl.response(address.given), **links.internal}
    for url, response in responses.items():
        if stops := _redirect_targets(response, pages):
            message = f"takes {len(stops)} hops: {' -> '.join(map(address.subject, stops))}"
            chains[url] = LinkFault("chain", address.subject(url), message)
            hops[chains[url].subject] = len(stops)
    # Single redirects are common and pass by default, so their lines are not looked up.
    long = (url for url, chain in chains.items() if hops[chain.subject] > 1)
    located = locate(links, {reference: chains[reference.url] for reference in links.to(long)})
    by_subject = {chain.subject: chain for chain in (*chains.values(), *located)}
    return RedirectChains({chain: hops[subject] for subject, chain in by_subject.items()})


@gatherer
def nofollow_links(links: Links, pages: Pages) -> NofollowLinks:
    faults = {}
    marked = (reference for reference in links.to(links.internal) if reference.nofollow)
    for document, reference in links.uses(marked):
        page = pages.crawl.page(reference.url)
        # A page's link to itself, such as a comment's Reply link, passes on no ranking anyway.
        if page and page.indexable and page is not document and not canonical_page(page, pages):
            faults[reference] = LinkFault("nofollow", page.path, "is linked with nofollow")
    return NofollowLinks(locate(links, faults))


@gatherer
def missing_anchors(links: Links, pages: Pages, scripts: ScriptFiles) -> MissingAnchors:
    faults, unverified = {}, set()
    scripted = lru_cache(maxsize=1)(partial(ScriptedAnchors, scripts=scripts))
    # A script may insert a partial into any page.
    included = {name for page in pages.partials if not page.title for name in page.ids}
    for reference, page, name in _unmatched_fragments(links, pages):
        subject = f"{page.path}#{name}"
        if name in included or scripted(page).may_handle(name):
            unverified.add(subject)
        elif reference.written[:1] != "#" or reference.written not in button_hrefs(page):
            faults[reference] = LinkFault("missing-anchor", subject, "anchor not found")
    limits_hit = tuple(sorted(scripts.limits_hit)) if faults else ()
    return MissingAnchors(locate(links, faults), tuple(sorted(unverified)), limits_hit)


def _redirect_targets(response: Response, pages: Pages) -> list[str]:
    """List the target of each HTTP redirect and redirect stub. A broken link has none."""
    stops: list[str] = []
    while response.state is not State.BROKEN:
        stops += [str(hop.location) for hop in response.hops]
        stub = pages.crawl.pages.get(response.url)
        if stub is None or stub.redirects_to is None or stub.redirects_to in stops:
            return stops
        stops.append(stub.redirects_to)
        response = pages.crawl.response(stub.redirects_to)
    return []


def _unmatched_fragments(links: Links, pages: Pages) -> Iterator[tuple[Reference, Page, str]]:
    """Yield the links whose fragment matches no element of the target, by HTML's rules."""
    for url, response in links.internal.items():
        references = [each for each in links.references[url] if each.fragment]
        page = pages.crawl.page(url) if references else None
        # A redirect's own fragment replaces the link's (RFC 9110 10.2.2).
        if not page or any("#" in hop.headers.get("location") for hop in response.hops):
            continue
        ids = page.ids
        for reference in (each for each in references if each.fragment not in ids):
            # What follows :~: is text to highlight, not a name.
            name = unquote(re.sub("[\t\n\r]", "", reference.fragment).partition(":~:")[0])
            if reference.kind is Kind.LINK and name not in ids and name.lower() not in ("", "top"):
                yield reference, page, name
