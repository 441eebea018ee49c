"""The cookies that the site's responses set. The crawl sends none back, so it never consents."""

from collections.abc import Mapping
from datetime import UTC, datetime, time

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.crawl.start_page import StartPage
from pytest_healthcheck.website.evidence.privacy.set_cookie import SetCookie, parse_set_cookie


class ServedCookies(Struct, frozen=True):
    paths: Mapping[SetCookie, tuple[str, ...]]
    """Where each is set. Lifetimes are omitted, because they differ between responses."""


@gatherer
def served_cookies(start_page: StartPage, crawl: Crawl, settings: Settings) -> ServedCookies:
    now, address = datetime.combine(settings.today, time(), UTC), crawl.address
    paths: dict[SetCookie, dict[str, None]] = {}
    for response in (*start_page.response.hops, start_page.response, *crawl.responses.values()):
        lines = response.headers.all("set-cookie")
        if not lines or not address.is_own_host(response.url) or response.is_challenge:
            continue
        for cookie in filter(None, map(parse_set_cookie, lines)):
            if not cookie.is_deletion(now):
                lasting = replace(cookie, max_age=None, expires=None)
                paths.setdefault(lasting, {})[address.subject(response.url)] = None
    return ServedCookies({cookie: tuple(sorted(where)) for cookie, where in paths.items()})
