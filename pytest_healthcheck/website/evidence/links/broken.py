"""Broken internal and external links."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import LOCAL_FILE, MISTYPED_SCHEME, Kind, Reference
from pytest_healthcheck.website.crawl.script_files import ScriptFiles
from pytest_healthcheck.website.evidence.links.causes import with_causes
from pytest_healthcheck.website.evidence.links.faults import LinkFault, locate, outcome_of
from pytest_healthcheck.website.evidence.links.font_fallbacks import font_fallbacks
from pytest_healthcheck.website.evidence.links.impact import met_by_visitors
from pytest_healthcheck.website.evidence.links.targets import ExternalResponses, Links
from pytest_healthcheck.website.evidence.links.unused_rules import in_unused_rules
from pytest_healthcheck.website.net.address import Address

_FILE_KINDS = {
    Kind.IMAGE: "an image",
    Kind.SOCIAL_IMAGE: "an image",
    Kind.SCRIPT: "a script",
    Kind.STYLE: "a stylesheet",
}
_BARE_HOST = re.compile(r"www\.[\w-]+\.\w|(?:[\w-]+\.)+(?:com|org|net|edu|gov|io)(?:/|$)")


class InternalLinks(Struct, frozen=True):
    broken: tuple[LinkFault, ...]
    """The most prominent first."""
    responses: Mapping[str, Response]
    font_fallbacks: tuple[str, ...]
    """Missing font files that a browser requests only if the preferred one fails."""
    unused_images: tuple[str, ...]
    """Missing images of CSS rules that match no page."""


class ExternalLinks(Struct, frozen=True):
    broken: tuple[LinkFault, ...]
    responses: ExternalResponses


@gatherer
def internal_links(links: Links, pages: Pages, scripts: ScriptFiles) -> InternalLinks:
    address = pages.address
    responses = {url: each for url, each in links.internal.items() if address.is_internal(each.url)}
    broken = _broken_targets(responses, address)
    faults = {reference: broken[reference.url] for reference in links.to(broken)}
    fallbacks = {faults.pop(each).subject for each in font_fallbacks(links, faults)}
    unused = {faults.pop(each).subject for each in in_unused_rules(links, faults, pages, scripts)}
    faults |= _invalid_links(links, internal=True)
    faults = dict(_pages_loaded_as_files(links, pages)) | _with_hints(faults, pages)
    met = met_by_visitors(links, faults, pages)
    for reference, fault in faults.items():
        faults[reference] = replace(fault, impact=Impact.BROKEN if fault in met else Impact.RISK)
    located = sorted(locate(links, with_causes(faults, pages)), key=_prominence)
    counted = {fault.subject for fault in faults.values()}
    listed = (tuple(sorted(subjects - counted)) for subjects in (fallbacks, unused))
    return InternalLinks(tuple(located), responses, *listed)


@gatherer
def external_links(external: ExternalResponses, links: Links, pages: Pages) -> ExternalLinks:
    broken = _broken_targets(external.by_url, pages.address)
    linked = (url for url in links.references if links.destination(url) in broken)
    faults = {each: broken[links.destination(each.url)] for each in links.to(linked)}
    faults |= _invalid_links(links, internal=False)
    return ExternalLinks(locate(links, faults), external)


def _prominence(fault: LinkFault) -> tuple[object, ...]:
    """Put links before files, then go by page, the start page first, and by line."""
    first = fault.locations[0]
    return Kind.LINK not in fault.kinds, first.where, first.line or 0, fault.subject


def _broken_targets(responses: Mapping[str, Response], address: Address) -> dict[str, LinkFault]:
    return {
        url: LinkFault(_code(response), address.subject(url), outcome_of(response, address))
        for url, response in responses.items()
        if response.state is State.BROKEN
    }


def _code(response: Response) -> str:
    if response.failure is not None:
        return response.failure.cause.value
    if response.status in (404, 410):
        return "not-found"
    return "client-error" if response.status < 500 else "server-error"


def _invalid_links(links: Links, *, internal: bool) -> dict[Reference, LinkFault]:
    """Local file paths and mistyped schemes count as internal, other invalid URLs as external."""
    faults = {}
    for reference in links.references.get("", ()):
        written = reference.written.strip()
        is_local = LOCAL_FILE.match(written)
        if bool(is_local or MISTYPED_SCHEME.match(written)) == internal:
            message = "is a file on its author's machine" if is_local else "is not a valid URL"
            faults[reference] = LinkFault("invalid", reference.written, message)
    return faults


def _pages_loaded_as_files(links: Links, pages: Pages) -> Iterator[tuple[Reference, LinkFault]]:
    """Find references such as ``<img src="/">``, which a template writes for an empty setting."""
    for reference in links.to(url for url, page in pages.crawl.pages.items() if page.title):
        # A fragment names an element of the page, such as an SVG symbol, or is a placeholder.
        if reference.kind in _FILE_KINDS and "#" not in reference.written:
            message = f"is a page, but is loaded as {_FILE_KINDS[reference.kind]}"
            yield reference, LinkFault("soft-404", pages.address.subject(reference.url), message)


def _with_hints(faults: Mapping[Reference, LinkFault], pages: Pages) -> dict[Reference, LinkFault]:
    """Name the likely mistake: a host without its scheme, or the wrong letter case."""
    by_lower_url = {url.lower(): page for url, page in pages.crawl.pages.items()}
    hinted = {}
    for reference, fault in faults.items():
        if fault.code != "not-found":
            continue
        if _BARE_HOST.match(reference.written):
            hinted[fault] = replace(fault, message=f"{fault.message} (https:// is missing?)")
        elif page := by_lower_url.get(reference.url.lower()):
            hinted[fault] = replace(fault, message=f"{fault.message} (did you mean {page.path}?)")
    return {reference: hinted.get(fault, fault) for reference, fault in faults.items()}
