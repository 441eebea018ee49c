"""A fault of a link target, and the pages and lines that link to it."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.evidence.links.targets import Links
from pytest_healthcheck.website.net.address import Address

# Finding a line means searching a page. Past this much source, locations have no line.
_MAX_SEARCHED_BYTES = 500_000_000
_MAX_LINES_OF_A_FAULT = 1000


class LinkFault(Struct, frozen=True):
    code: str
    subject: str
    message: str
    locations: tuple[Location, ...] = ()
    count: int = 0
    """The number of pages and stylesheets that use the link."""
    kinds: frozenset[Kind] = frozenset()
    """How they use it."""
    impact: Impact | None = None
    """Always set for a broken internal link."""
    shared_cause: str = ""
    fix: str = ""


def locate(links: Links, faults: Mapping[Reference, LinkFault]) -> tuple[LinkFault, ...]:
    """Return each distinct fault with its locations."""
    users: dict[LinkFault, dict[CrawledFile, Reference]] = {}
    kinds: dict[LinkFault, set[Kind]] = {}
    for document, reference in links.uses(faults):
        kinds.setdefault(faults[reference], set()).add(reference.kind)
        users.setdefault(faults[reference], {}).setdefault(document, reference)
    located, searched = [], 0
    for fault, documents in users.items():
        locations: list[Location] = []
        for document, reference in documents.items():
            # Reports show the first location, so it gets twice the budget.
            budget = _MAX_SEARCHED_BYTES * (1 if locations else 2)
            if searched < budget and len(locations) < _MAX_LINES_OF_A_FAULT:
                searched += document.body.length
                locations.append(document.at(reference))
            else:
                locations.append(Location(document.path))
        used_as = frozenset(kinds[fault])
        located.append(
            replace(fault, locations=tuple(locations), count=len(documents), kinds=used_as)
        )
    return tuple(located)


def outcome_of(response: Response, address: Address) -> str:
    """Describe a response, and the redirect that led to it."""
    if not response.hops or response.outcome.startswith("redirects"):
        return response.outcome
    return f"redirects to {address.subject(response.url)}, which {response.outcome}"
