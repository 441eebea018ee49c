"""The site's robots.txt (RFC 9309)."""

import re

from msgspec import Struct, field

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.http.response import Cause, Response
from pytest_healthcheck.website.crawl.robots_rules import RobotsRules, parse_robots
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import ROBOT_NAME, Fetcher

# RFC 9309 2.5: a crawler reads at least this much, and Google reads no more.
_MAX_BYTES = 500 * 1024
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?!\?|urlset|sitemap)", re.S)


class Robots(Struct, frozen=True):
    url: str
    response: Response
    found: bool = False
    is_html: bool = False
    """A page was served in its place, so the file is missing."""
    is_truncated: bool = False
    rules: RobotsRules = field(default_factory=RobotsRules)

    @property
    def names_us(self) -> bool:
        return ROBOT_NAME in self.rules.groups

    @property
    def sitemaps(self) -> tuple[str, ...]:
        """The Sitemap lines' values, as written."""
        return self.rules.sitemaps

    def allows(self, url: str, robot: str = "*") -> bool:
        return self.rules.allows(urls.target_of(url), robot)


@gatherer
def robots_txt(fetcher: Fetcher) -> Robots:
    address = fetcher.address
    # A folder that is published under a path can only have the file at its top level.
    url = f"{address.root}robots.txt" if address.from_folder else f"{address.origin}/robots.txt"
    response = fetcher.get(url, limit=(_MAX_BYTES, "RFC 9309"))
    is_truncated = response.failure is not None and response.failure.cause is Cause.LIMIT
    if not (response.ok or (is_truncated and response.status == 200)):
        return Robots(url, response)
    text = decode(response.body).text
    if _HTML.match(text):
        return Robots(url, response, is_html=True)
    # Half a rule would block more than the whole one.
    text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1] if is_truncated else text
    return Robots(url, response, found=True, is_truncated=is_truncated, rules=parse_robots(text))
