"""The cookies that the site's own answers set. The crawl sends none back, so it never consents."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, time

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.gather.arrival import Arrival
from pytest_healthcheck.website.gather.pages import Crawl
from pytest_healthcheck.website.gather.privacy.set_cookie import SetCookie, parse_set_cookie


@record
class ServedCookies:
    paths: Mapping[SetCookie, tuple[str, ...]]
    """Where each is set. Lifetimes are left out, since they differ from answer to answer."""


@gatherer
def served_cookies(arrival: Arrival, crawl: Crawl, settings: Settings) -> ServedCookies:
    now, address = datetime.combine(settings.today, time(), UTC), crawl.address
    paths: dict[SetCookie, dict[str, None]] = {}
    for answer in (*arrival.answer.hops, arrival.answer, *crawl.answers.values()):
        lines = answer.headers.all("set-cookie")
        if not lines or not address.is_own_host(answer.url) or answer.is_challenge:
            continue
        for cookie in filter(None, map(parse_set_cookie, lines)):
            if not cookie.is_deletion(now):
                lasting = replace(cookie, max_age=None, expires=None)
                paths.setdefault(lasting, {})[address.subject(answer.url)] = None
    return ServedCookies({cookie: tuple(sorted(where)) for cookie, where in paths.items()})
