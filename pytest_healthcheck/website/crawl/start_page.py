"""The first request: it determines the audited address, and whether there is a site at all."""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import Blocked, CheckError
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.redaction import Secrets
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.client import Client
from pytest_healthcheck.http.response import Cause, Response, failed_response
from pytest_healthcheck.website.crawl.access import leads_back
from pytest_healthcheck.website.crawl.decoding import holds_html, may_hold_html
from pytest_healthcheck.website.crawl.sign_in import is_sign_in_page, start_session
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import USER_AGENT, Fetcher
from pytest_healthcheck.website.net.guard import is_private
from pytest_healthcheck.website.net.session import Session
from pytest_healthcheck.website.target.site import Site

NO_SESSION = "no-session"
"""The code of an error that is not the site's fault, and so is not a finding."""

_SIGN_IN_PATH = re.compile(r"(?:log|sign)[-_]?in|/(?:auth|sso|password)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?(---|\+\+\+)[ \t]*\r?\n(?:.*\n)*?\1[ \t]*\r?$", re.M)
_MAX_FRONT_MATTER_BYTES = 10_000
_OUTPUT_FOLDERS = ("_site", "dist", "public", "build", "out", "site", "docs")
_CERTIFICATE_FIX = (
    "Serve a current certificate for this host, with its whole chain. "
    "For your own certificate authority, set SSL_CERT_FILE."
)
_CREDENTIALS_FIX = "Sign in with [sites.login] or storage-state, or pass --healthcheck-header."


class StartPageError(Struct, frozen=True):
    """Why the start page cannot be audited."""

    code: str
    message: str
    fix: str = ""


class StartPage(Struct, frozen=True):
    """The start page's response, with its body and the redirects that led to it."""

    address: Address
    response: Response
    error: StartPageError | None

    def require_reachable(self) -> None:
        if self.error is not None:
            subject = "" if self.error.code == NO_SESSION else "the start page "
            raise Blocked(subject + self.error.message)


class FirstVisit(Struct, frozen=True):
    fetcher: Fetcher
    page: StartPage


@gatherer
def first_visit(
    site: Site, settings: Settings, progress: Progress, secrets: Secrets, cleanup: ExitStack
) -> FirstVisit:
    progress.show(f"{site.name}: connecting")
    given, client, hosting, known_headers = _connect(site, settings, cleanup)
    address = Address(
        url=given,
        given=given,
        root=urls.folder_of(given),
        production=site.production_url,
        from_folder=site.dir is not None,
        private=is_private(urls.host_of(given)),
        exclude=site.exclude,
        hosting=hosting,
        known_headers=known_headers,
        allow=site.allow,
        is_public=not site.private,
        signed_in=site.has_session,
    )
    cleanup.callback(client.close)
    agent, session = settings.user_agent or USER_AGENT, Session(secrets=secrets)
    fetcher = Fetcher(
        address, client, site.headers, settings.no_external, user_agent=agent, session=session
    )
    visit = _visit(fetcher, site)
    # The first response settles the origin, to which alone the password and the session may go.
    if not site.signs_in or not (visit.page.response.status or visit.page.response.hops):
        return visit
    try:
        start_session(visit.fetcher, site)
    except CheckError as error:
        return replace(
            visit, page=replace(visit.page, error=StartPageError(NO_SESSION, str(error)))
        )
    return _visit(fetcher, site)


def _visit(fetcher: Fetcher, site: Site) -> FirstVisit:
    address, given = fetcher.address, fetcher.address.given

    def send(url: str) -> Response:
        nonlocal fetcher
        if not _is_same_site(fetcher.address.url, url):
            return failed_response(url, Cause.NOT_REQUESTED, "is on another host")
        fetcher = replace(fetcher, address=replace(address, url=url))
        return fetcher.get(url, follow=False, read=may_hold_html)

    response = fetcher.follow(given, send)
    landed = replace(fetcher.address, root=_root(given, fetcher.address.url, response.body))
    error = _source_folder_error(site.dir, response) if site.dir is not None else None
    max_nesting = fetcher.client.limits.page_nesting
    error = error or _rejected_session(response, landed, max_nesting)
    page = StartPage(landed, response, error or _start_page_error(response, landed, max_nesting))
    return FirstVisit(replace(fetcher, address=landed), page)


@gatherer
def start_page(visit: FirstVisit) -> StartPage:
    return visit.page


@gatherer
def audited_address(page: StartPage) -> Address:
    return page.address


@gatherer
def shared_fetcher(visit: FirstVisit) -> Fetcher:
    """Return the fetcher of a reachable site. All evidence that needs it is blocked otherwise."""
    visit.page.require_reachable()
    return visit.fetcher


def _connect(
    site: Site, settings: Settings, cleanup: ExitStack
) -> tuple[str, Client, str, frozenset[str]]:
    """Return the start URL, its client and, for a built folder, the host that it is served as."""
    if site.dir is None:
        return str(site.url), Client(settings.limits), "", frozenset()
    from pytest_healthcheck.website.target.hosting.files import HostFiles
    from pytest_healthcheck.website.target.hosting.folder_client import FolderClient
    from pytest_healthcheck.website.target.hosting.hosts import detect_host
    from pytest_healthcheck.website.target.hosting.router import Router
    from pytest_healthcheck.website.target.hosting.static_host import static_host

    files = HostFiles(site.dir, settings, site.base, site.production_url or "")
    host, evidence = detect_host(files, site.host)
    hosting = host.label and f"{host.label} (from {evidence})"
    url = cleanup.enter_context(static_host(router := Router(host)))
    return (
        url,
        FolderClient(settings.limits, router, urls.origin_of(url)),
        hosting,
        host.known_headers,
    )


def _is_same_site(before: str, after: str) -> bool:
    """A start redirect may add https or change ``www``. Credentials follow it, so nothing else."""
    if not urls.is_http(after):
        return False
    if urls.host_of(before).removeprefix("www.") != urls.host_of(after).removeprefix("www."):
        return False
    if before.startswith("https:") != after.startswith("https:"):
        return after.startswith("https:")
    return urls.port_of(before) == urls.port_of(after)


def _root(given: str, landed: str, body: bytes) -> str:
    """Return the folder to crawl: the given one, unless the start page lies outside it."""
    origin, path = urls.origin_of(landed), urls.path_of(given)
    # "/docs" is a folder if the site treats it as one, and else a page.
    if not path.endswith("/") and (
        urls.path_of(landed).startswith(f"{path}/") or f"{path}/".encode() in body
    ):
        path += "/"
    root = urls.folder_of(origin + path)
    return root if f"{landed.partition('?')[0]}/".startswith(root) else urls.folder_of(landed)


def _source_folder_error(folder: Path, response: Response) -> StartPageError | None:
    """Detect a generator's input, which lacks everything that its layouts add."""
    if response.status == 404:
        code, message = "error", "is missing: the folder has no index.html"
    elif response.ok and _FRONT_MATTER.match(response.body):
        code, message = "not-html", "begins with front matter: the folder is a site's source"
    elif response.ok and _is_jekyll_source(folder):
        code, message = "not-html", "is not built: the folder is a Jekyll site's source"
    else:
        return None
    built = [name for name in _OUTPUT_FOLDERS if os.path.isfile(folder / name / "index.html")]
    hint = f", such as {built[0]}/ in this one" if built else ""
    return StartPageError(code, message, f"Build the site, and audit its output folder{hint}.")


def _is_jekyll_source(folder: Path) -> bool:
    """Its start page may be plain HTML. One stray page alone would be a fault of a built site."""
    if not os.path.isfile(folder / "_config.yml") or os.path.isfile(folder / ".nojekyll"):
        return False
    for file in filter(os.path.isfile, (*folder.glob("*.html"), *folder.glob("[!_]*/index.html"))):
        with suppress(OSError), file.open("rb") as page:
            if _FRONT_MATTER.match(page.read(_MAX_FRONT_MATTER_BYTES)):
                return True
    return False


def _rejected_session(
    response: Response, address: Address, max_nesting: int
) -> StartPageError | None:
    if not address.signed_in or response.is_challenge:
        return None
    if response.status in (401, 403):
        outcome = response.outcome
    elif response.ok and is_sign_in_page(response, max_nesting):
        outcome = "is a sign-in page" if not response.hops else "redirects to a sign-in page"
    else:
        return None
    return StartPageError(NO_SESSION, f"the session is not accepted: the start page {outcome}")


def _start_page_error(
    response: Response, address: Address, max_nesting: int
) -> StartPageError | None:
    if response.hops and response.url != address.url:
        return StartPageError(
            "other-host",
            f"redirects to another site, {response.url.partition('?')[0]}",
            "Audit that address. If it is a sign-in page, pass --healthcheck-header='Name: value'.",
        )
    if response.failure is not None:
        if response.failure.cause is Cause.CERTIFICATE:
            return StartPageError("certificate", response.outcome, _CERTIFICATE_FIX)
        return StartPageError("no-answer", response.outcome)
    if not response.ok:
        fix = _CREDENTIALS_FIX if response.status in (401, 403) or response.is_challenge else ""
        return StartPageError("error", response.outcome, fix)
    if not holds_html(response) or not response.body.strip():
        kind = response.headers.media_type or "of an unknown type"
        kind = "a feed or a sitemap" if response.is_html else kind
        empty = may_hold_html(response) and not response.body.strip()
        return StartPageError("not-html", "is empty" if empty else f"is {kind}, not HTML")
    if _is_detour(response, address.given) and is_sign_in_page(response, max_nesting):
        message = f"redirects to a sign-in page, {urls.path_of(response.url)}"
        return StartPageError("sign-in", message, _CREDENTIALS_FIX)
    return None


def _is_detour(response: Response, given: str) -> bool:
    """Distinguish a redirect to a sign-in page from one to a home page with a sign-in form."""
    if _SIGN_IN_PATH.search(given) or not response.hops:
        return False
    return bool(_SIGN_IN_PATH.search(urls.path_of(response.url))) or leads_back(response.url, given)
