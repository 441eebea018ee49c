"""A response or a failure, and what it means for a link."""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from http import HTTPStatus
from typing import Self
from urllib.parse import quote_from_bytes

from msgspec import Struct
from msgspec.structs import replace

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
# 999 is what LinkedIn returns to any robot.
_ACCESS_DENIED = frozenset({401, 403, 407, 408, 429, 999})
_CHALLENGES = {
    "cf-mitigated": ("challenge",),
    "x-vercel-mitigated": ("challenge",),
    "x-amzn-waf-action": ("challenge", "captcha"),
    "sg-captcha": ("challenge",),
}
_ASCII = bytes(range(0x20, 0x7F))
_HTML_TYPES = ("text/html", "application/xhtml+xml")


class Headers(tuple[tuple[str, str], ...]):
    """The header lines as received, never joined. Names are in lower case."""

    __slots__ = ()

    @classmethod
    def from_bytes(cls, raw: Iterable[tuple[bytes, bytes]]) -> Self:
        lines = []
        for raw_name, value in raw:
            name = raw_name.decode("latin-1").lower()
            # A browser escapes a Location's bytes as they are, whatever their encoding.
            is_url = name == "location"
            text = quote_from_bytes(value, _ASCII) if is_url else value.decode("latin-1")
            lines.append((name, text))
        return cls(lines)

    def get(self, name: str) -> str:
        """Return the first value of a lower-case name, or an empty string."""
        for key, value in self:
            if key == name:
                return value
        return ""

    def all(self, name: str) -> list[str]:
        return [value for key, value in self if key == name]

    @property
    def media_type(self) -> str:
        return self.get("content-type").partition(";")[0].partition(",")[0].strip().lower()

    @property
    def is_text(self) -> bool:
        kind = self.media_type
        return kind.startswith("text/") or kind.endswith(("script", "json", "xml"))

    @property
    def content_encoding(self) -> str:
        return ", ".join(self.all("content-encoding")).lower()


class HeaderMap(Mapping[str, str]):
    """A read-only mapping that ignores letter case. Repeated lines are joined with commas."""

    def __init__(self, lines: Headers) -> None:
        self._values = {name: ", ".join(lines.all(name)) for name, _ in lines}

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class Cause(StrEnum):
    """Why a request got no usable response."""

    UNKNOWN_HOST = "unknown-host"
    REFUSED = "refused"
    CERTIFICATE = "certificate"
    LOOP = "loop"
    INVALID = "invalid"
    SOFT_404 = "soft-404"
    TIMEOUT = "timeout"
    DROPPED = "dropped"
    """A reset, a response that is not HTTP, or no route to the host."""
    PROXY = "proxy"
    """The proxy failed or refused, which says nothing about the site."""
    UNDECODABLE = "undecodable"
    LIMIT = "limit"
    """A limit of our own cut the body or the redirects short."""
    NOT_REQUESTED = "not-asked"
    """It is excluded, forbidden, or beyond where the crawl went."""


_BREAKS_A_LINK = frozenset(
    {
        Cause.UNKNOWN_HOST,
        Cause.REFUSED,
        Cause.CERTIFICATE,
        Cause.LOOP,
        Cause.INVALID,
        Cause.SOFT_404,
        Cause.UNDECODABLE,
    }
)


class Failure(Struct, frozen=True):
    cause: Cause
    message: str
    """Completes a sentence that starts with the URL."""


class State(StrEnum):
    ALIVE = "alive"
    BROKEN = "broken"
    UNVERIFIED = "unverified"


class Response(Struct, frozen=True):
    url: str
    """Where the response came from, after any redirects that were followed."""
    status: int = 0
    """0 if no status line was received."""
    headers: Headers = Headers()
    body: bytes = b""
    """Decoded. Empty where it was not read, and in the responses that the crawl keeps."""
    size: int | None = None
    """The body's bytes as sent: counted if it was read, else from Content-Length."""
    failure: Failure | None = None
    location: str | None = None
    """Where it redirects to, resolved and mapped onto the audited address."""
    hops: tuple["Response", ...] = ()
    """The redirects that led here."""

    @property
    def ok(self) -> bool:
        return self.failure is None and 200 <= self.status < 300 and not self.is_challenge

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS and bool(self.headers.get("location"))

    @property
    def is_challenge(self) -> bool:
        """Whether a bot filter responded instead of the site."""
        for name, value in self.headers:
            if name in _CHALLENGES and value.lower() in _CHALLENGES[name]:
                return True
        return False

    @property
    def is_html(self) -> bool:
        return self.headers.media_type in _HTML_TYPES

    @property
    def state(self) -> State:
        if self.failure is not None:
            return State.BROKEN if self.failure.cause in _BREAKS_A_LINK else State.UNVERIFIED
        if self.status in _ACCESS_DENIED or self.is_challenge:
            return State.UNVERIFIED
        return State.ALIVE if self.status < 400 else State.BROKEN

    @property
    def outcome(self) -> str:
        """Complete a sentence that starts with the URL, as in ``returns 404 Not Found``."""
        if self.failure is not None:
            return self.failure.message
        if self.is_challenge:
            return f"returns a bot challenge ({self.status})"
        try:
            return f"returns {self.status} {HTTPStatus(self.status).phrase}"
        except ValueError:
            return f"returns {self.status}"

    def with_body(self, body: bytes, size: int, max_bytes: int, limit: str) -> "Response":
        """Add the decoded body, cut at the named limit, and its size as sent."""
        if len(body) > max_bytes:
            failure = Failure(Cause.LIMIT, f"is larger than {max_bytes:,} bytes ({limit})")
            return replace(self, body=body[:max_bytes], failure=failure)
        return Response(self.url, self.status, self.headers, body, size)

    def without_body(self, headers: Headers | None = None) -> "Response":
        """Return this hop alone, as a crawl keeps it. ``headers`` are equal ones to share."""
        lines = self.headers if headers is None else headers
        return Response(self.url, self.status, lines, b"", self.size, self.failure, self.location)


def failed_response(url: str, cause: Cause, message: str) -> Response:
    return Response(url, failure=Failure(cause, message))
