"""Whether pages work: a 200 is not enough if the browser cannot use the response."""

import dataclasses
from collections.abc import Iterable

from msgspec.structs import replace

from pytest_healthcheck.core.check import check
from pytest_healthcheck.core.finding import Finding, Findings, Note, Partial, fail, warn
from pytest_healthcheck.core.impact import Impact, broken, risk
from pytest_healthcheck.website.checks.browsing import limitations
from pytest_healthcheck.website.crawl.reference import LOADED, Kind
from pytest_healthcheck.website.evidence.links.broken import InternalLinks
from pytest_healthcheck.website.evidence.runtime.blank import BlankPages
from pytest_healthcheck.website.evidence.runtime.declared_files import DeclaredFiles
from pytest_healthcheck.website.evidence.runtime.errors import LoadErrors
from pytest_healthcheck.website.evidence.runtime.leftovers import Leftovers
from pytest_healthcheck.website.evidence.runtime.resources import FileFault, UnusableFiles

_FIXES = {
    "wrong-type": "Have the server send the right Content-Type for this kind of file.",
    "integrity": "Build the page again with the file's current hash, or remove `integrity`.",
    "cors": 'Add crossorigin="anonymous", and load the file from a host that allows CORS.',
    "csp": "Add the source, the nonce or the current hash to that directive.",
    "not-an-image": "Publish the real image. For Git LFS, fetch the files before the build.",
    "invalid-manifest": "Correct the manifest's JSON.",
}


@check(
    "runtime.resources",
    expected="A browser can use each script, stylesheet and visible image. Other files warn.",
    fix="Restore the file, or correct its address in the template.",
    codes={
        "missing": broken("missing file"),
        "wrong-type": broken("wrong media type"),
        "integrity": broken("integrity mismatch"),
        "cors": broken("refused across origins"),
        "csp": broken("blocked by the CSP"),
        "not-an-image": broken("not an image"),
        "invalid-manifest": risk("invalid manifest"),
    },
)
def resources(links: InternalLinks, unusable: UnusableFiles, declared: DeclaredFiles) -> Findings:
    """The files that pages load are usable.

    A browser drops a script, a stylesheet or an image that is missing, has the wrong media type,
    fails its integrity check or is blocked by the page's own policy, and shows no error.
    """
    for link in links.broken:
        if link.kinds & (LOADED - {Kind.FRAME}):
            impact = link.impact or Impact.BROKEN
            found = _finding(
                FileFault("missing", link.subject, link.message, link.locations, impact)
            )
            yield dataclasses.replace(
                found, count=link.count, fix=link.fix, shared_cause=link.shared_cause
            )
    yield from map(_finding, (*unusable.faults, *declared.faults))
    yield Note(f"{unusable.checked:,} file{'s' * (unusable.checked != 1)} read")
    yield from _not_verified(unusable.unverified)


@check(
    "runtime.errors",
    expected="Pages load without an uncaught exception or a failed request. A third party's warn.",
    fix="Open the page with the browser's console, and fix the first error that it shows.",
    codes={
        "exception": broken("uncaught exception"),
        "third-party-exception": risk("exception in a third party's script"),
        "failed-request": broken("failed request"),
        "refused": broken("refused by the browser"),
    },
)
def errors(found: LoadErrors, links: InternalLinks) -> Findings:
    """Pages load without errors in the browser.

    An uncaught exception stops the rest of its script, so menus, forms or the content itself
    never start to work.
    """
    # The browser also requests a print stylesheet, which only the markup shows to be one.
    stylesheets = {link.subject: link.impact for link in links.broken if link.kinds == {Kind.STYLE}}
    for fault in (fault for page in found.pages.values() for fault in page.faults):
        is_for_print = stylesheets.get(fault.subject) is Impact.RISK
        yield _finding(replace(fault, impact=Impact.RISK) if is_for_print else fault)
    yield from _not_verified(text for page in found.pages.values() for text in page.unverified)
    yield from limitations(found)


@check(
    "runtime.blank",
    expected="Each linked page has text, media or a form in its main content.",
    fix="Restore the page's content, or remove the page and the links to it.",
    codes={"blank": broken("blank page")},
)
def blank(found: BlankPages) -> Findings:
    """No linked page is blank.

    When a build cannot get a page's content, it often publishes the empty template.
    """
    for page in found.pages:
        if page.has_content_elsewhere:
            message = "has nothing in its main content"
            yield warn("blank", page.path, message, at=page.linked_from, impact=Impact.RISK)
        else:
            yield fail("blank", page.path, "is blank", at=page.linked_from)
    yield from _not_verified(found.unverified)


@check(
    "runtime.leftovers",
    expected="No address points at localhost. `undefined`, `null` or a template tag in a title, "
    "description or address warns.",
    fix="Set the missing value in the content or the site's configuration, and build again.",
    codes={
        "localhost": broken("development address"),
        "title": risk("placeholder in a title"),
        "description": risk("placeholder in a description"),
        "address": risk("placeholder in an address"),
    },
)
def leftovers(found: Leftovers) -> Findings:
    """Nothing from development is left in the pages.

    An address on localhost works only on its author's machine, and a value that was never set
    shows up in browser tabs, search results and links.
    """
    for each in found.all:
        code, subject, at = each.code, each.subject, each.locations
        if code == "localhost":
            message = f"is not reachable for visitors, but is used in {each.example}"
            fix = "Use a relative address, or build with the site's public address."
            is_broken = each.is_certain and found.is_public
            impact = Impact.BROKEN if is_broken else Impact.RISK
            make = fail if is_broken else warn
            yield make(code, subject, message, at=at, fix=fix, cause="localhost", impact=impact)
        elif code == "address":
            yield warn(code, subject, "has a value that was not set", at=at, cause="broken")
        else:
            yield warn(code, subject, f'is in the {code} "{each.example}"', at=at)
    if found.is_local:
        yield Note("localhost is allowed, because the site has no public production address")


def _finding(fault: FileFault) -> Finding:
    """With this cause, a file that several checks find unusable is reported once."""
    return (fail if fault.impact is Impact.BROKEN else warn)(
        fault.code,
        fault.subject,
        fault.message,
        at=fault.locations,
        fix=_FIXES.get(fault.code, ""),
        cause="broken",
        impact=fault.impact,
    )


def _not_verified(messages: Iterable[str]) -> Findings:
    if listed := tuple(dict.fromkeys(messages)):
        yield Note(f"{len(listed):,} not verified", listed)
        yield Partial()
