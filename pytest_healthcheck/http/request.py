"""A request, with the limits that apply to it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.http.resolver import Resolver, system_resolver
from pytest_healthcheck.http.response import Response


class Request(Opaque, Struct, frozen=True):
    method: str
    url: str
    """Absolute and in ASCII. Its path and query are sent exactly as they are."""
    headers: Sequence[tuple[str, str]]
    size_limit: tuple[int, str]
    """The maximum size of the decoded body, and the name by which a message cites that limit."""
    time_limit: tuple[float, str]
    """The maximum duration of one attempt in seconds, and the name of that limit."""
    wants_body: Callable[[Response], bool] = lambda response: True
    """Decides from the status and the headers whether to download the body."""
    body: bytes | None = None
    may_repeat: bool = True
    connections: int = 1
    """How many connections may be open to this origin at once."""
    resolver: Resolver = system_resolver
