"""How a site responds to a path that does not exist, so that soft 404s can be detected."""

import re
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Cause, Failure, Response
from pytest_healthcheck.website.crawl.decoding import decode, holds_html
from pytest_healthcheck.website.crawl.parsing import Parsed, ParseOptions, parse
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.crawl.script_files import ScriptFiles
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher

MADE_UP_NAME = "healthcheck-no-such-page-7c1e4b"

_ERROR_PATH = re.compile(r"404|not.?found|error", re.IGNORECASE)
_ROUTE = re.compile(r"""(?:==|case|path\s*:)\s*["'`](/[\w/.%-]+)["'`]""")
_SOFT_404 = Failure(Cause.SOFT_404, "returns the same page as a nonexistent path (soft 404)")
_APP_ROUTE = Failure(
    Cause.NOT_REQUESTED, "returns the app's fallback page, which only a script fills"
)


class NotFoundBehaviour(Struct, frozen=True, dict=True):
    options: ParseOptions
    response: Response
    page: Parsed | None
    """The made-up path's page, if it returned a success status."""
    scripts: ScriptFiles

    def judge_page(self, url: str, page: Parsed) -> Failure | None:
        """Judge a page by comparing it with the made-up path's."""
        if self.page is None or self.response.hops or page.signature != self.page.signature:
            return None
        # As with an HTTP redirect, one that an app's router makes may be intentional.
        if page.redirects_to is not None:
            led_to = urls.path_of(page.redirects_to)
            is_alike = page.redirects_to == self.page.redirects_to
            return _SOFT_404 if is_alike and _ERROR_PATH.search(led_to) else None
        # The fallback is a real page too, at its own address: the start page or /404.html.
        address = self.options.address
        homes = (address.url, address.root, address.root[:-1])
        if page.is_error_page or urls.stem_of(url) in map(urls.stem_of, homes):
            return None
        if _is_canonical(page, url) and not _is_canonical(self.page, self.response.url):
            return None
        is_routed = page.is_shell or urls.path_of(url).rstrip("/") in self._routes
        return _APP_ROUTE if is_routed else _SOFT_404

    @cached_property
    def _routes(self) -> frozenset[str]:
        """The paths at which the fallback page's router shows something else."""
        files = self.scripts.among(self.page.references if self.page else ())
        code = (decode(self.response.body, self.response.headers)[0], *files)
        return frozenset(route.rstrip("/") for each in code for route in _ROUTE.findall(each))

    def judge_redirect(self, response: Response) -> Failure | None:
        """Judge a redirect. One to the start page or a sign-in page may be intentional."""
        if not self.response.hops or not self.response.ok or response.location is None:
            return None
        path = urls.path_of(self.response.url)
        same = response.location.partition("?")[0] == self.response.url.partition("?")[0]
        is_own_address = urls.path_of(response.url).rstrip("/") == path.rstrip("/")
        return _SOFT_404 if same and _ERROR_PATH.search(path) and not is_own_address else None

    def unless_soft_404(self, response: Response) -> Response:
        """Judge a response that was requested after the crawl, and drop its body."""
        failure = self.judge_redirect(response.hops[-1]) if response.hops else None
        if failure is None and (page := _page(self.options, response)):
            failure = self.judge_page(response.url, page)
        return replace(response, body=b"", failure=response.failure or failure)


@gatherer
def not_found_behaviour(fetcher: Fetcher) -> NotFoundBehaviour:
    options = ParseOptions(
        fetcher.address, fetcher.client.limits.page_nesting, wants_signature=True
    )
    response = fetcher.get(fetcher.address.root + MADE_UP_NAME)
    return NotFoundBehaviour(options, response, _page(options, response), ScriptFiles(fetcher))


def _is_canonical(page: Parsed, url: str) -> bool:
    return any(each.kind is Kind.CANONICAL and each.url == url for each in page.references)


def _page(options: ParseOptions, response: Response) -> Parsed | None:
    if not (response.ok and holds_html(response)):
        return None
    return parse(options, response.url, response.headers, response.body)
