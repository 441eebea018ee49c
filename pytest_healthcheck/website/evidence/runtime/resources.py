"""The files that pages load and that a browser could not use. Each file is read once."""

import re
import time
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import Cause, Response, State, failed_response
from pytest_healthcheck.website.crawl.decoding import decode
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Crawl, Pages
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.evidence.links.faults import LinkFault, outcome_of
from pytest_healthcheck.website.evidence.links.impact import met_by_visitors
from pytest_healthcheck.website.evidence.links.targets import PAGE_INSTEAD_OF_FILE, Links
from pytest_healthcheck.website.evidence.locations import locate
from pytest_healthcheck.website.evidence.privacy.trackers import TrackerTable
from pytest_healthcheck.website.evidence.runtime.refusals import Refusal, refusal_of
from pytest_healthcheck.website.evidence.runtime.tags import (
    Blocked,
    FileUse,
    LoadedTags,
    imported_files,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

_IMAGE_BYTES = 2048
# A compressed body could not be decoded from its first bytes.
_IMAGE_HEADERS = {"Range": f"bytes=0-{_IMAGE_BYTES - 1}", "Accept-Encoding": "identity"}
_IMAGE_FILE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)(?:$|\?)", re.IGNORECASE)
_INLINE = {"script": "inline script", "style": "inline style"}


class FileFault(Struct, frozen=True):
    code: str
    subject: str
    message: str
    locations: tuple[Location, ...]
    impact: Impact = Impact.BROKEN


class UnusableFiles(Struct, frozen=True):
    faults: tuple[FileFault, ...]
    """Not the missing files that the crawl found, which ``InternalLinks`` has."""
    checked: int
    unverified: tuple[str, ...]
    """A message for each file that could not be read."""


class _Reading(Struct, frozen=True):
    """What is kept of a file."""

    response: Response
    refusals: Mapping[FileUse, Refusal | None]
    imports: tuple[tuple[FileUse, Location], ...] = ()


@gatherer
def unusable_files(
    tags: LoadedTags,
    links: Links,
    pages: Pages,
    table: TrackerTable,
    fetcher: Fetcher,
    progress: Progress,
) -> UnusableFiles:
    address, crawl = pages.address, pages.crawl
    in_markup = _uses_in_markup(tags, links, crawl)
    import_map = dict(entry for _, page in tags.pages for entry in page.import_map)
    imported: dict[FileUse, list[Location]] = {}
    readings: dict[FileUse, _Reading] = {}
    pending = list(in_markup)
    while pending:
        by_url: dict[tuple[str, bool], list[FileUse]] = {}
        for use in pending:
            by_url.setdefault((use.url, use.destination == "image"), []).append(use)
        progress.show(f"reading {len(by_url):,} scripts, stylesheets and images")
        for reading in parallel_map(
            lambda uses: _read(uses, crawl, fetcher, import_map), by_url.values()
        ):
            readings |= dict.fromkeys(reading.refusals, reading)
            for use, location in reading.imports:
                imported.setdefault(use, []).append(location)
        pending = [use for use in imported if use not in readings and address.is_internal(use.url)]

    faults, unverified = list(_blocked_by_csp(tags, crawl, table)), {}
    for use, reading in readings.items():
        response = reading.response
        subject, refusal = address.subject(use.url), reading.refusals[use]
        if response.state is State.UNVERIFIED:
            unverified[subject] = f"{subject} {response.outcome}"
        elif response.state is State.BROKEN and address.is_internal(use.url):
            refusal = Refusal("missing", outcome_of(response, address))
        if refusal:
            locations = (*locate(in_markup.get(use, ())), *imported.get(use, ()))
            fault = FileFault(refusal.code, subject, refusal.message, locations)
            faults.append((fault, use.url if use.destination == "image" else ""))
    checked = len({use.url for use in readings}) - len(unverified)
    graded = tuple(_lower_unseen_images(faults, links, pages))
    return UnusableFiles(graded, checked, tuple(sorted(unverified.values())))


def _lower_unseen_images(
    faults: list[tuple[FileFault, str]], links: Links, pages: Pages
) -> Iterator[FileFault]:
    """Each fault comes with its URL if it is an image's. One that nothing shows is a risk."""
    images = {
        reference: LinkFault("image", reference.url, "")
        for reference in links.to(url for _, url in faults if url)
        if reference.kind is Kind.IMAGE
    }
    shown = {each.subject for each in met_by_visitors(links, images, pages)}
    for fault, url in faults:
        yield replace(fault, impact=Impact.RISK) if url and url not in shown else fault


def _uses_in_markup(
    tags: LoadedTags, links: Links, crawl: Crawl
) -> dict[FileUse, list[tuple[CrawledFile, Reference | str]]]:
    """Return the files to read. Another host's is read only if integrity or CORS applies to it."""
    found: dict[FileUse, list[tuple[CrawledFile, Reference | str]]] = {}
    for page, read in tags.pages:
        for use, written in read.uses:
            found.setdefault(use, []).append((page, written))
    references = (each for each in links.to(links.internal) if _is_read(each))
    for document, reference in links.uses(references):
        use = FileUse(reference.url, "quirks-style" if reference.kind is Kind.STYLE else "image")
        found.setdefault(use, []).append((document, reference))

    def is_worth_reading(use: FileUse) -> bool:
        if not crawl.address.is_internal(use.url):
            return bool(use.integrity or use.cors)
        response = links.internal.get(use.url)
        # A module that is imported is needed, even if the crawl saw it only as a preload.
        if response is None or use.destination == "module":
            return True
        page = crawl.page(use.url)
        return response.state is not State.BROKEN and not (page and page.title)

    return {use: users for use, users in found.items() if is_worth_reading(use)}


def _is_read(reference: Reference) -> bool:
    """Select the images, and the stylesheets that others import."""
    if reference.element == "css":
        # With a fragment, it is an SVG font or filter.
        is_image = _IMAGE_FILE.search(reference.url) and not reference.fragment
        return reference.kind is Kind.STYLE or bool(is_image)
    return reference.kind in (Kind.IMAGE, Kind.ICON) and reference.element != "use"


def _read(
    uses: list[FileUse], crawl: Crawl, fetcher: Fetcher, import_map: Mapping[str, str]
) -> _Reading:
    address, response = crawl.address, _request(uses, crawl, fetcher)
    is_script = any(use.destination in ("script", "module") for use in uses)
    if response.ok and response.is_html and is_script and crawl.made_up.ok:
        response = replace(response, failure=PAGE_INSTEAD_OF_FILE)
    refusals: dict[FileUse, Refusal | None] = dict.fromkeys(uses)
    same_origin = address.is_internal(response.url)
    if response.ok and response.status != 204:
        refusals = {use: refusal_of(use, response, same_origin=same_origin) for use in uses}
    imports = []
    if response.ok and is_script and same_origin:
        code = decode(response.body, response.headers)[0]
        for use, specifier in imported_files(code, response.url, import_map, address):
            line = code.count("\n", 0, code.find(specifier)) + 1
            imports.append((use, Location(address.subject(response.url), line)))
    return _Reading(replace(response, body=b""), refusals, tuple(imports))


def _request(uses: list[FileUse], crawl: Crawl, fetcher: Fetcher) -> Response:
    url, known = uses[0].url, crawl.response(uses[0].url)
    if sheet := crawl.stylesheets.get(known.url):
        return replace(known, body=sheet.body.read())
    if crawl.address.is_host_service(url):
        return failed_response(url, Cause.NOT_REQUESTED, "is a service of the host")
    if time.monotonic() >= crawl.deadline:
        return failed_response(url, Cause.NOT_REQUESTED, "was not read (limits.crawl-seconds)")
    if uses[0].destination != "image":
        origin = urls.origin_of(crawl.address.production or crawl.address.url)
        is_external = not crawl.address.is_internal(known.url)
        return fetcher.get(
            url, headers={"Accept": "*/*"} | ({"Origin": origin} if is_external else {})
        )
    response = fetcher.get(url, headers=_IMAGE_HEADERS, limit=(_IMAGE_BYTES, ""))
    if response.status == 416:
        # No range can be served from an empty file.
        return replace(response, status=200, body=b"")
    is_cut = response.failure is not None and response.failure.cause is Cause.LIMIT
    return replace(response, failure=None) if is_cut and response.body else response


def _blocked_by_csp(
    tags: LoadedTags, crawl: Crawl, table: TrackerTable
) -> Iterator[tuple[FileFault, str]]:
    # A rendered page has tags that scripts added, to which other rules apply.
    if crawl.rendered:
        return
    found: dict[Blocked, list[tuple[CrawledFile, Reference | str]]] = {}
    for page, read in tags.pages:
        for each in read.blocked:
            found.setdefault(replace(each, needle=""), []).append((page, each.needle))
    for blocked, uses in found.items():
        kind, url = blocked.kind, blocked.url
        is_tracker = urls.is_http(url) and table.of_url(url, is_script=kind == "script")
        fault = FileFault(
            "csp",
            crawl.address.subject(url) or _INLINE[kind],
            f"is blocked by the page's Content-Security-Policy ({blocked.directive})",
            locate(uses),
            Impact.RISK if is_tracker else Impact.BROKEN,
        )
        yield fault, url if kind == "image" else ""
