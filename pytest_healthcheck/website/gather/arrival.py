"""The first request: it settles the audited address, and whether there is a site at all."""

import os
import re
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pytest_healthcheck.core.errors import Blocked
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.address import Address
from pytest_healthcheck.website.gather.crawl.decoding import holds_html, may_hold_html
from pytest_healthcheck.website.gather.net.answer import Answer, Cause, unanswered
from pytest_healthcheck.website.gather.net.fetcher import Fetcher
from pytest_healthcheck.website.gather.net.guard import is_private
from pytest_healthcheck.website.gather.site import Site

_SIGN_IN_PATH = re.compile(r"(?:log|sign)[-_]?in|/(?:auth|sso|password)\b", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rb"""<input[^<>]*\stype=["']?password""", re.IGNORECASE)
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?(---|\+\+\+)[ \t]*\r?\n(?:.*\n)*?\1[ \t]*\r?$", re.M)
_LONGEST_FRONT_MATTER = 10_000
_OUTPUT_FOLDERS = ("_site", "dist", "public", "build", "out", "site", "docs")
_CERTIFICATE_FIX = (
    "Serve a current certificate for this host, with its whole chain. "
    "For an authority of your own, set SSL_CERT_FILE."
)
_CREDENTIALS_FIX = "Pass the credentials with --healthcheck-header='Name: value'."


@record
class Obstacle:
    """Why the start page cannot be audited."""

    code: str
    message: str
    fix: str = ""


@record
class Arrival:
    """The start page's answer, with its body and the redirects that led to it."""

    fetcher: Fetcher
    answer: Answer
    obstacle: Obstacle | None


@gatherer
def arrive(site: Site, settings: Settings, progress: Progress, cleanup: ExitStack) -> Arrival:
    from pytest_healthcheck.website.gather.net.client import Client

    progress.show(f"{site.name}: connecting")
    given = _start_url(site, settings, cleanup)
    address = Address(
        url=given,
        given=given,
        root=urls.folder_of(given),
        production=site.production_url,
        from_folder=site.dir is not None,
        private=is_private(urls.host_of(given)),
        exclude=site.exclude,
    )
    client = Client(settings.limits)
    cleanup.callback(client.close)
    fetcher = Fetcher(address, client, site.headers, settings.no_external)

    def send(url: str) -> Answer:
        nonlocal fetcher
        if not _is_same_site(fetcher.address.url, url):
            return unanswered(url, Cause.NOT_ASKED, "is on another host")
        fetcher = replace(fetcher, address=replace(address, url=url))
        return fetcher.get(url, follow=False, read=may_hold_html)

    answer = fetcher.follow(given, send)
    landed = replace(fetcher.address, root=_root(given, fetcher.address.url, answer.body))
    obstacle = _unbuilt(site.dir, answer) if site.dir is not None else None
    return Arrival(replace(fetcher, address=landed), answer, obstacle or _obstacle(answer, landed))


@gatherer
def audited_address(arrival: Arrival) -> Address:
    return arrival.fetcher.address


@gatherer
def shared_fetcher(arrival: Arrival) -> Fetcher:
    """Give the fetcher of a reachable site. All evidence that needs it is blocked otherwise."""
    if arrival.obstacle is not None:
        raise Blocked(f"the start page {arrival.obstacle.message}")
    return arrival.fetcher


def _start_url(site: Site, settings: Settings, cleanup: ExitStack) -> str:
    if site.dir is None:
        return str(site.url)
    from pytest_healthcheck.website.gather.hosting.rules import read_rules
    from pytest_healthcheck.website.gather.hosting.static_host import static_host

    return cleanup.enter_context(static_host(site.dir, site.base, read_rules(site.dir, settings)))


def _is_same_site(before: str, after: str) -> bool:
    """A start redirect may add https or change ``www``. Credentials follow it, so no more."""
    if not urls.is_http(after):
        return False
    if urls.host_of(before).removeprefix("www.") != urls.host_of(after).removeprefix("www."):
        return False
    if before.startswith("https:") != after.startswith("https:"):
        return after.startswith("https:")
    return urls.port_of(before) == urls.port_of(after)


def _root(given: str, landed: str, body: bytes) -> str:
    """Give the folder to crawl: the given one, unless the start page lies outside it."""
    origin, path = urls.origin_of(landed), urls.path_of(given)
    # "/docs" is a folder if the site treats it as one, and else a page.
    if not path.endswith("/") and (
        urls.path_of(landed).startswith(f"{path}/") or f"{path}/".encode() in body
    ):
        path += "/"
    root = urls.folder_of(origin + path)
    return root if f"{landed.partition('?')[0]}/".startswith(root) else urls.folder_of(landed)


def _unbuilt(folder: Path, answer: Answer) -> Obstacle | None:
    """A generator's input lacks all that its layouts add, so an audit of it would be untrue."""
    if answer.status == 404:
        code, message = "error", "is missing: the folder has no index.html"
    elif answer.ok and _FRONT_MATTER.match(answer.body):
        code, message = "not-html", "begins with front matter: the folder is a site's source"
    elif answer.ok and _is_jekyll_source(folder):
        code, message = "not-html", "is not built: the folder is a Jekyll site's source"
    else:
        return None
    built = [name for name in _OUTPUT_FOLDERS if os.path.isfile(folder / name / "index.html")]
    hint = f", such as {built[0]}/ in this one" if built else ""
    return Obstacle(code, message, f"Build the site, and audit its output folder{hint}.")


def _is_jekyll_source(folder: Path) -> bool:
    """Its start page may be plain HTML. One stray page alone would be a fault of a built site."""
    if not os.path.isfile(folder / "_config.yml") or os.path.isfile(folder / ".nojekyll"):
        return False
    for file in filter(os.path.isfile, (*folder.glob("*.html"), *folder.glob("[!_]*/index.html"))):
        with suppress(OSError), file.open("rb") as page:
            if _FRONT_MATTER.match(page.read(_LONGEST_FRONT_MATTER)):
                return True
    return False


def _obstacle(answer: Answer, address: Address) -> Obstacle | None:
    if answer.hops and answer.url != address.url:
        return Obstacle(
            "other-host",
            f"redirects to another site, {answer.url.partition('?')[0]}",
            "Audit that address. If it is a sign-in page, pass --healthcheck-header='Name: value'.",
        )
    if answer.failure is not None:
        if answer.failure.cause is Cause.CERTIFICATE:
            return Obstacle("certificate", answer.outcome, _CERTIFICATE_FIX)
        return Obstacle("no-answer", answer.outcome)
    if not answer.ok:
        fix = _CREDENTIALS_FIX if answer.status in (401, 403) or answer.is_challenge else ""
        return Obstacle("error", answer.outcome, fix)
    if not holds_html(answer) or not answer.body.strip():
        kind = answer.headers.media_type or "of no known type"
        kind = "a feed or a sitemap" if answer.is_html else kind
        empty = may_hold_html(answer) and not answer.body.strip()
        return Obstacle("not-html", "is empty" if empty else f"is {kind}, not HTML")
    if moves_to_sign_in(address.given, answer.url) and _PASSWORD_FIELD.search(answer.body):
        message = f"redirects to a sign-in page, {urls.path_of(answer.url)}"
        return Obstacle("sign-in", message, _CREDENTIALS_FIX)
    return None


def moves_to_sign_in(asked: str, landed: str) -> bool:
    return bool(_SIGN_IN_PATH.search(urls.path_of(landed))) and not _SIGN_IN_PATH.search(asked)
