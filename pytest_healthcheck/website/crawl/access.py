"""Which pages a crawl was kept out of, and whether that means that its session was lost."""

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import parse_qsl

from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.redaction import is_secret_header
from pytest_healthcheck.http.response import Headers
from pytest_healthcheck.website.crawl.crawl_result import Crawl, Gap
from pytest_healthcheck.website.crawl.frontier import is_file
from pytest_healthcheck.website.crawl.parsing import ParseOptions, parse
from pytest_healthcheck.website.crawl.sign_in import is_sign_in_page
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.session import Session

T = TypeVar("T")

_MANY_ADDRESSES = 3
_MIN_RUN_OF_DENIALS = 5
_SAMPLED_PAGES = 8
# A members' area or an edit link on each page is normal. Only a site that is mostly closed is not.
_MIN_CLOSED = 10
_MAX_CLOSED_PER_PAGE = 3


def with_access(crawl: Crawl, fetcher: Fetcher) -> Crawl:
    """Add to a crawl which URLs denied access, and what that says about its session."""
    behind_sign_in = _behind_sign_in(crawl)
    forbidden = (url for url, each in crawl.responses.items() if each.status in (401, 403))
    crawl = replace(crawl, denied=(*behind_sign_in, *forbidden))
    lost = _lost_session(crawl, fetcher, meets_sign_in=bool(behind_sign_in))
    pages = [url for url in crawl.denied if not is_file(url)]
    paths = len(set(map(urls.path_of, pages)))
    is_mostly_closed = paths >= _MIN_CLOSED and paths > _MAX_CLOSED_PER_PAGE * len(
        crawl.distinct_pages
    )
    # With a session, a sign-in page is never expected.
    gaps = pages if is_mostly_closed else behind_sign_in if crawl.address.signed_in else ()
    return replace(
        crawl,
        gaps={
            **crawl.gaps,
            **dict.fromkeys(_diverted(crawl), Gap.SAME_PAGE),
            **dict.fromkeys(gaps, Gap.CLOSED),
        },
        lost_session=lost,
        session_unproven=crawl.address.signed_in and not fetcher.session.protected_page,
    )


def _diverted(crawl: Crawl) -> list[str]:
    """Return the URLs that redirect to one inner page, such as /maintenance, if most do."""
    by_target: dict[str, list[str]] = {}
    denied = set(crawl.denied)
    for url, response in crawl.responses.items():
        target = response.location or ""
        if target in crawl.pages and not is_file(url) and url not in denied:
            by_target.setdefault(urls.stem_of(target), []).append(url)
    by_target.pop(urls.stem_of(crawl.address.url), None)
    largest = max(by_target.values(), key=len, default=[])
    paths = len(set(map(urls.path_of, largest)))
    is_most = paths >= _MIN_CLOSED and paths > len(crawl.distinct_pages)
    return largest if is_most and not crawl.address.from_folder else []


def _behind_sign_in(crawl: Crawl) -> list[str]:
    start = crawl.pages.get(crawl.address.url)
    # A form in the header of every page makes none of them a sign-in page.
    forms_count = not (start and start.has_sign_in_form)
    behind = list(crawl.sign_in_in_place)
    returning: dict[str, list[str]] = {}
    for url in (url for url, response in crawl.responses.items() if response.location):
        final = crawl.response(url)
        page = crawl.pages.get(final.url)
        if not urls.is_http(final.url) or _same_page(url, final.url):
            continue
        if forms_count and page and page.has_sign_in_form:
            behind.append(url)
        elif leads_back(final.hops[0].location or "", url):
            returning.setdefault(final.url.partition("?")[0], []).append(url)
    # A sign-in on another host cannot be read, but many addresses lead there and ask to return.
    behind += (url for each in returning.values() if len(each) >= _MANY_ADDRESSES for url in each)
    return behind


def _lost_session(crawl: Crawl, fetcher: Fetcher, *, meets_sign_in: bool) -> str:
    """Return the evidence that the credentials stopped working during a crawl, if there is any."""
    signed_in, denied = crawl.address.signed_in, [url for url in crawl.denied if not is_file(url)]
    has_credentials = any(is_secret_header(name) for name, _ in fetcher.credentials)
    if crawl.outage or not (signed_in or (has_credentials and denied)):
        return ""
    seen = [page.url for page in crawl.distinct_pages if not page.has_sign_in_form]
    sample = _sample(crawl.address.url, seen)
    protected, now_denied = _probe(fetcher, sample)
    fetcher.session.protected_page = protected
    subject = crawl.address.subject
    if now_denied and not protected:
        return f"{subject(now_denied)} was accessible at first, and no longer is"
    if signed_in and not protected and (replaced := _now_alike(crawl, fetcher, sample)):
        return f"{' and '.join(map(subject, replaced))} now return one and the same page"
    is_run = len(denied) >= _MIN_RUN_OF_DENIALS
    # An account may lack some permissions. That is plausible only if it is known to be signed in.
    is_unexplained = signed_in and not protected and (is_run or meets_sign_in)
    if denied and (is_unexplained or (is_run and len(denied) > len(seen))):
        first = f"{subject(denied[0])}{f' and {len(denied) - 1:,} more' if denied[1:] else ''}"
        return f"access to {first} was denied (a sign-in page, 401 or 403)"
    recovered = (url for url in denied[:1] + denied[1:][-1:] if not _is_denied(fetcher, url))
    return next((f"access to {subject(url)} was denied for a while" for url in recovered), "")


def within_session(fetcher: Fetcher, work: Callable[[], T]) -> T:
    """Do some work after the crawl, and repeat it after a new sign-in if the session ended."""
    page = fetcher.session.protected_page
    while True:
        try:
            result = work()
        except CheckError:
            if page is None or not _is_denied(fetcher, page):
                raise
        else:
            if page is None or not _is_denied(fetcher, page):
                return result
        if not fetcher.session.renew():
            lost = fetcher.address.subject(page)
            raise CheckError(f"the session was lost: {lost} is no longer accessible")


def _probe(fetcher: Fetcher, pages: list[str]) -> tuple[str | None, str | None]:
    """Return a page that is accessible only with the session, and one that is now denied."""
    # A cookie is the session. Another header may only open a preview to all of its visitors.
    others = tuple(line for line in fetcher.credentials if line[0].lower() != "cookie")
    kept = others if fetcher.address.signed_in else ()
    anonymous, now_denied = replace(fetcher, credentials=kept, session=Session()), None
    for url in pages:
        if _is_denied(fetcher, url):
            now_denied = now_denied or url
        elif _is_denied(anonymous, url):
            return url, now_denied
    return None, now_denied


def _now_alike(crawl: Crawl, fetcher: Fetcher, pages: list[str]) -> tuple[str, ...]:
    """Find two pages that differed, and no longer do: a notice of expiry may have any status."""
    options = ParseOptions(crawl.address, fetcher.client.limits.page_nesting, wants_signature=True)

    def signature(url: str, headers: Headers, body: bytes) -> bytes:
        return parsed.signature if (parsed := parse(options, url, headers, body)) else url.encode()

    first_with: dict[bytes, tuple[str, bytes]] = {}
    # Without rendering, all the pages of an app are the same shell.
    for url in () if crawl.rendered else pages:
        page, now = crawl.pages[url], fetcher.get(url, follow=False)
        if now.ok:
            was = signature(url, page.header_lines, page.body.read())
            other, other_was = first_with.setdefault(
                signature(url, now.headers, now.body), (url, was)
            )
            if other_was != was and not _same_page(url, other):
                return other, url
    return ()


def _sample(start: str, pages: list[str]) -> list[str]:
    spread = pages[:: len(pages) // _SAMPLED_PAGES + 1]
    return list(dict.fromkeys([start] * (start in pages) + spread))


def _is_denied(fetcher: Fetcher, url: str) -> bool:
    response = fetcher.get(url, follow=False)
    if response.is_redirect or response.status in (401, 403, 404):
        return True
    return is_sign_in_page(response, fetcher.client.limits.page_nesting)


def _same_page(url: str, other: str) -> bool:
    """Whether a redirect only tidies an address. A wiki's sign-in page differs by its query."""
    same_path = urls.stem_of(url).rstrip("/") == urls.stem_of(other).rstrip("/")
    return same_path and url.partition("?")[2] == other.partition("?")[2]


def leads_back(location: str, url: str) -> bool:
    """Whether a redirect's query has the address to return to, or is an OAuth request."""
    query = dict(parse_qsl(location.partition("?")[2]))
    is_single_sign_on = "redirect_uri" in query or "SAMLRequest" in query
    return is_single_sign_on or not {url, urls.target_of(url)}.isdisjoint(query.values())
