"""Sorts what went wrong in the browser into the site's faults and the effects of the audit."""

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.browser.inspection import Inspections
from pytest_healthcheck.website.browser.page_load import BLOCKED, FailedRequest, PageLoad, Thrown
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.evidence.privacy.trackers import TrackerTable
from pytest_healthcheck.website.evidence.runtime.resources import FileFault
from pytest_healthcheck.website.evidence.security import csp
from pytest_healthcheck.website.evidence.security.csp_sources import (
    Subresource,
    blocking_directive,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_CSP_KINDS = {"script": "script", "stylesheet": "style", "image": "image", "font": "font"}
_DATA_KINDS = ("fetch", "xhr")


class PageErrors(Struct, frozen=True):
    faults: tuple[FileFault, ...]
    unverified: tuple[str, ...]
    """A message for each exception that the audit's own conditions may have caused."""


class LoadErrors(PageResults[PageErrors], frozen=True):
    pass


@gatherer
def load_errors(inspections: Inspections, pages: Pages, table: TrackerTable) -> LoadErrors:
    found = {
        path: _sort(path, each.load, pages, table, inspections.withheld)
        for path, each in inspections.pages.items()
    }
    return LoadErrors(found, inspections.errors, inspections.blocked, withheld=inspections.withheld)


def _sort(
    path: str, load: PageLoad, pages: Pages, table: TrackerTable, actions: tuple[str, ...]
) -> PageErrors:
    address, page = pages.address, pages.get(path)
    in_markup = {reference.url for reference in page.references} if page else set()
    requests = [
        _as_audited(request, url, address)
        for request in load.requests
        if (url := urls.absolute(request.url))
    ]
    withheld = [
        request
        for request in requests
        if _is_due_to_the_audit(request, address) or address.subject(request.url) in actions
    ]
    faults = [_request_fault(each, path, address) for each in requests if each not in withheld]

    def may_cause(request: FailedRequest, thrown: Thrown) -> bool:
        if request.kind not in ("script", *_DATA_KINDS) or thrown.kind == "SyntaxError":
            return False
        if thrown.in_promise or request.kind != "script":
            return thrown.in_promise
        # A page cannot rely on an async tag, and uses a tracker only through its global names.
        if table.of_url(request.url, is_script=True):
            return not request.is_async and thrown.kind == "ReferenceError"
        return not (request.is_async and request.url in in_markup)

    unverified = []
    for thrown in load.exceptions:
        fault = _exception_fault(thrown, path, address)
        if cause := next((each for each in withheld if may_cause(each, thrown)), None):
            missing = address.subject(cause.url.partition("?")[0])
            unverified.append(f"{path} throws {fault.subject}, but was loaded without {missing}")
        elif "WebGL" in thrown.message:
            unverified.append(f"{path} throws {fault.subject}, but the browser has no GPU")
        else:
            faults.append(fault)
    return PageErrors(tuple(faults), tuple(unverified))


def _as_audited(request: FailedRequest, url: str, address: Address) -> FailedRequest:
    """Map a production URL onto the audited site.

    Only here is such a file on another origin than its page, where ``integrity`` without
    ``crossorigin`` is refused. ``runtime.resources`` judges it as it is in production.
    """
    audited = address.audited(url)
    is_refused = not (request.status or request.error or request.policy)
    return replace(
        request, url=audited, error=BLOCKED if is_refused and audited != url else request.error
    )


def _is_due_to_the_audit(request: FailedRequest, address: Address) -> bool:
    """Whether the request might have worked for a visitor of the published site."""
    if request.policy:
        # 'self' and host names mean something else on a preview or a built folder.
        resource = Subresource(_CSP_KINDS.get(request.kind, "fetch"), request.url)
        is_elsewhere = address.is_preview or address.from_folder
        policies = csp.policies([request.policy])
        return is_elsewhere and not blocking_directive(policies, resource, address)
    if address.is_host_service(request.url):
        return True
    if request.status and Response(request.url, request.status).state is State.UNVERIFIED:
        return True
    if not address.is_internal(request.url):
        # Chromium hides the status of an error page that it gets in place of another host's file.
        return bool(request.error) and "BLOCKED_BY_ORB" not in request.error
    # A built folder lacks the server code that its host may run.
    is_static = request.method == "GET" and "." in urls.path_of(request.url).rpartition("/")[2]
    needs_a_server = (
        address.from_folder and request.kind in (*_DATA_KINDS, "ping") and not is_static
    )
    return needs_a_server or address.excludes(request.url) or BLOCKED in request.error


def _request_fault(request: FailedRequest, path: str, address: Address) -> FileFault:
    if request.status:
        code, message = "failed-request", Response(request.url, request.status).outcome
    elif request.policy:
        code, message = "refused", "is blocked by the page's Content-Security-Policy"
    elif request.error:
        code, message = "failed-request", f"fails to load ({request.error})"
    else:
        code, message = "refused", "is refused by the browser for its media type or its integrity"
    is_own = address.is_internal(request.url)
    is_needed = request.is_shown or request.kind in ("script", "stylesheet", *_DATA_KINDS)
    # The query of a data request or a third party's often differs in each visit.
    is_stable = is_own and request.kind not in _DATA_KINDS
    subject = address.subject(request.url if is_stable else request.url.partition("?")[0])
    impact = Impact.BROKEN if is_own and is_needed else Impact.RISK
    return FileFault(code, subject, message, (Location(path),), impact)


def _exception_fault(thrown: Thrown, path: str, address: Address) -> FileFault:
    url = address.audited(urls.absolute(thrown.url) or "")
    is_own, subject = address.is_internal(url), thrown.message.replace(address.origin, "")
    source = Location(address.subject(url), thrown.line) if url else Location(path)
    # A DOMException is the browser declining something, such as playing a video unasked.
    impact = Impact.BROKEN if is_own and thrown.kind != "DOMException" else Impact.RISK
    locations = (source,) if source.where == path else (source, Location(path))
    code = "exception" if is_own or not url else "third-party-exception"
    return FileFault(code, subject, "is thrown on load", locations, impact)
