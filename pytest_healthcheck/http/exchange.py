"""One request and its response, over httpx.

Requests go straight to the transport. An ``httpx.Client`` would add only what must not happen
here: it shares cookies between sites, raises on an invalid Location, and logs every URL.
"""

from collections.abc import Iterable
from contextlib import closing, suppress
from functools import lru_cache

import httpx
from msgspec.structs import replace

from pytest_healthcheck.http.decompression import Undecodable, decoded
from pytest_healthcheck.http.request import Request
from pytest_healthcheck.http.response import Cause, Failure, Headers, Response, failed_response
from pytest_healthcheck.http.transport import GuardedTransport, RequestFailed

# Reading a short unwanted body costs less than opening a new connection.
_MAX_DRAINED_BYTES = 32_768

_parsed_origin = lru_cache(maxsize=256)(httpx.URL)


def exchange(request: Request, transport: GuardedTransport) -> Response:
    response = Response(request.url)
    try:
        with closing(transport.handle_request(_to_httpx(request, transport.origin))) as received:
            headers = Headers.from_bytes(received.headers.raw)
            length = headers.get("content-length")
            size = int(length) if length.isdecimal() else None
            response = Response(request.url, received.status_code, headers, size=size)
            if request.method != "HEAD" and request.wants_body(response):
                return _with_body(response, received.iter_raw(), request)
            if request.method == "HEAD" or (size is not None and size <= _MAX_DRAINED_BYTES):
                # The status is already known, so a failure here costs only the connection.
                with suppress(RequestFailed):
                    _read(received.iter_raw(), _MAX_DRAINED_BYTES)
            return response
    except RequestFailed as error:
        return replace(response, failure=error.failure)
    except httpx.InvalidURL:
        return failed_response(request.url, Cause.INVALID, "is not a valid URL")


def _to_httpx(request: Request, origin: str) -> httpx.Request:
    # httpx would quote a path by its own rules, so the target bypasses its URL class.
    url, target = _parsed_origin(origin), request.url[len(origin) :]
    headers = {b"host": (b"Host", url.netloc)}
    for name, value in request.headers:
        headers[name.lower().encode()] = name.encode(), value.encode()
    if request.body is not None:
        headers[b"content-length"] = b"Content-Length", b"%d" % len(request.body)
    return httpx.Request(
        request.method,
        url,
        headers=list(headers.values()),
        stream=httpx.ByteStream(request.body or b""),
        extensions={"target": target, "time_limit": request.time_limit},
    )


def _read(chunks: Iterable[bytes], max_bytes: int) -> bytes:
    """Read to the end, or until there are more than ``max_bytes``."""
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        size += len(chunk)
        if size > max_bytes:
            break
    return b"".join(parts)


def _with_body(response: Response, chunks: Iterable[bytes], request: Request) -> Response:
    max_bytes = request.size_limit[0]
    sent = _read(chunks, max_bytes)
    try:
        body = decoded(sent, response.headers.content_encoding, max_bytes)
    except Undecodable as coding:
        message = f"is sent as {coding}, but cannot be decoded"
        return replace(response, failure=Failure(Cause.UNDECODABLE, message))
    return response.with_body(body, len(sent), *request.size_limit)
