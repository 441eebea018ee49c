"""The interface through which gatherers make all their requests."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from pytest_healthcheck import __version__
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.http.client import Client
from pytest_healthcheck.http.decompression import ACCEPTED
from pytest_healthcheck.http.proxy import proxy_failure, proxy_for
from pytest_healthcheck.http.request import Request
from pytest_healthcheck.http.resolver import Resolver, system_resolver
from pytest_healthcheck.http.response import Cause, Failure, Response, State, failed_response
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import EXCLUDED, SERVER_CODE_HEADER, Address
from pytest_healthcheck.website.net.guard import permitted_addresses
from pytest_healthcheck.website.net.session import Session

ROBOT_NAME = "pytest-healthcheck"
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/{__version__})"

_DEFAULT_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,image/avif,image/webp,*/*;q=0.8",
    "Accept-Encoding": ACCEPTED,
}
_PROXY_STATUSES = {403, 407, 502, 503, 504}
# RFC 2606 reserves these for documentation.
_EXAMPLE_DOMAINS = (".example", ".example.com", ".example.net", ".example.org")


class Fetcher(Opaque, Struct, frozen=True):
    """Makes requests within all limits, from any thread. Failures are returned, never raised.

    Each hop is checked separately: credentials go to the audited origin only, and exclusions,
    ``--healthcheck-no-external`` and the address guard apply to redirects too.
    URLs are as ``Address.resolve`` returns them.
    """

    address: Address
    client: Client
    credentials: tuple[tuple[str, str], ...] = ()
    no_external: bool = False
    resolver: Resolver = system_resolver
    user_agent: str = USER_AGENT
    session: Session = field(default_factory=Session)
    withheld: dict[str, str] = field(default_factory=dict)
    """URLs that only their links mark as actions, with the reason. The crawl fills it."""

    def get(
        self,
        url: str,
        *,
        follow: bool = True,
        headers: Mapping[str, str] | None = None,
        read: bool | Callable[[Response], bool] = True,
        limit: tuple[int, str] | None = None,
    ) -> Response:
        """GET a URL.

        :param read: whether to read the body, or a function that decides from status and headers.
        :param limit: the maximum size, and the limit's name. By default ``limits.page-bytes``.
        """
        wanted = read if callable(read) else lambda response: read and not response.is_redirect
        send = partial(self._send, "GET", extra=headers or {}, wants_body=wanted, limit=limit)
        return self.follow(url, send) if follow else send(url)

    def probe(self, url: str, *, follow: bool = True) -> Response:
        """Find out whether a URL works, without downloading it."""
        send = partial(self._send, "HEAD", extra={}, wants_body=lambda response: False)
        response = self.follow(url, send) if follow else send(url)
        if response.state is State.ALIVE or response.status == 429:
            return response
        # Many servers handle HEAD incorrectly, and not only with 405.
        return self.get(url, follow=follow, read=False)

    def post_form(self, url: str, body: bytes, *, referer: str) -> Response:
        """Submit a form once. It is never retried, and a redirect is not followed."""
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Origin": urls.origin_of(referer),
            "Referer": referer,
        }
        return self._send("POST", url, extra=headers, wants_body=lambda _: True, body=body)

    def credentials_for(self, url: str) -> list[tuple[str, str]]:
        """Return the given headers and the session's cookies, for the audited origin only."""
        if not self.address.is_internal(url):
            return []
        cookies = [value for name, value in self.credentials if name.lower() == "cookie"]
        cookies += [self.session.cookies.header(url)] if self.session.cookies else []
        others = [(name, value) for name, value in self.credentials if name.lower() != "cookie"]
        return others + [("Cookie", "; ".join(filter(None, cookies)))] * any(cookies)

    def follow(self, url: str, send: Callable[[str], Response]) -> Response:
        """Follow redirects, taking each hop's response from ``send``."""
        return follow_redirects(url, send, self.client.limits.redirects)

    def refusal(self, url: str) -> str:
        """Return why a URL must not be requested, or an empty string if it may be."""
        if not urls.is_http(url):
            return "is not an http or https address"
        if refusal := self.address.refusal(url) or self.withheld.get(url):
            return refusal
        own = (self.address.host, urls.host_of(self.address.given))
        if self.address.is_internal(url) or (
            self.address.is_own_host(url) and urls.host_of(url) in own
        ):
            return ""
        if self.no_external:
            return "is on another host (--healthcheck-no-external)"
        return "is on an example host" if f".{urls.host_of(url)}".endswith(_EXAMPLE_DOMAINS) else ""

    def may_change_data(self, method: str, url: str) -> bool:
        """Whether the browser must hold back a request that a page makes to the audited site."""
        if not self.address.is_internal(url):
            return False
        if not self.address.signed_in:
            return self.refusal(url) not in ("", EXCLUDED)
        is_safe = method in ("GET", "HEAD", "OPTIONS") or self.address.allows(url)
        return not is_safe or bool(self.refusal(url))

    def _send(
        self,
        method: str,
        url: str,
        *,
        extra: Mapping[str, str],
        wants_body: Callable[[Response], bool],
        limit: tuple[int, str] | None = None,
        body: bytes | None = None,
    ) -> Response:
        if refusal := self.refusal(url):
            return failed_response(url, Cause.NOT_REQUESTED, refusal)
        limits, internal = self.client.limits, self.address.is_internal(url)
        guarded = partial(
            permitted_addresses, from_private=self.address.private, resolver=self.resolver
        )
        response = self.client.send(
            Request(
                method,
                url,
                [
                    *_DEFAULT_HEADERS.items(),
                    ("User-Agent", self.user_agent),
                    *self.credentials_for(url),
                    *extra.items(),
                ],
                size_limit=limit or (limits.page_bytes, "limits.page-bytes"),
                time_limit=(limits.request_seconds, "limits.request-seconds"),
                wants_body=wants_body,
                body=body,
                may_repeat=body is None,
                connections=limits.connections if internal else limits.external_connections,
                resolver=self.resolver if internal else guarded,
            )
        )
        if self.address.from_folder and internal and response.headers.get(SERVER_CODE_HEADER):
            return failed_response(url, Cause.NOT_REQUESTED, "is handled by server-side code")
        if internal:
            self.session.store_cookies(response)
        response = _unless_from_proxy(response, _PROXY_STATUSES - ({403} if internal else set()))
        return (
            self._with_location(response)
            if response.is_redirect and not response.failure
            else response
        )

    def _with_location(self, response: Response) -> Response:
        written = response.headers.get("location")
        location = urls.resolve(response.url, written)
        if location is None:
            message = f"redirects to {written}, which is not a valid URL"
            return replace(response, failure=Failure(Cause.INVALID, message))
        mapped = self.address.audited(location)
        # A preview that sends a path on to production is not a loop.
        return replace(response, location=location if mapped == response.url else mapped)


def _unless_from_proxy(response: Response, statuses: set[int]) -> Response:
    """Plain HTTP is not tunnelled, so a proxy's own error looks like the site's response."""
    if response.status not in statuses or not response.url.startswith("http:"):
        return response
    proxy = proxy_for(response.url)
    return replace(response, failure=proxy_failure(proxy, response.outcome)) if proxy else response


def follow_redirects(url: str, send: Callable[[str], Response], max_redirects: int) -> Response:
    hops: list[Response] = []
    response = send(url)
    while response.location is not None:
        hops.append(response)
        if failure := _redirect_failure(hops, max_redirects):
            return Response(response.url, failure=failure, hops=tuple(hops))
        response = send(response.location)
    return replace(response, hops=tuple(hops)) if hops else response


def _redirect_failure(hops: list[Response], max_redirects: int) -> Failure | None:
    if any(hop.url == hops[-1].location for hop in hops):
        if any(hop.headers.get("set-cookie") for hop in hops):
            return Failure(Cause.LIMIT, "redirects until its cookie is sent back")
        return Failure(Cause.LOOP, "redirects in a loop")
    if len(hops) <= max_redirects:
        return None
    # Fetch gives up after 20 redirects, so beyond those the link is broken for everyone.
    cause = Cause.LOOP if max_redirects >= 20 else Cause.LIMIT
    return Failure(cause, f"redirects more than {max_redirects} times (limits.redirects)")
