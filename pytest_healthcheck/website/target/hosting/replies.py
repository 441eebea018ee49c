"""What a built folder's host replies to a request: the status, the headers and the open file."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from msgspec import Struct

from pytest_healthcheck.website.net.address import SERVER_CODE_HEADER
from pytest_healthcheck.website.target.hosting.router import Router

# Python's own table, not the machine's, so that responses are the same everywhere.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xhtml": "application/xhtml+xml",
}


class Reply(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    file: BinaryIO | None = None
    size: int = 0


@contextmanager
def reply_to(router: Router, target: str) -> Iterator[Reply]:
    """Yield the reply to a path with its query."""
    path, mark, query = f"/{target.lstrip('/')}".partition("?")
    route, headers = router.route(path, mark + query), router.headers(path)
    if route.location:
        yield Reply(route.status, headers | {"location": route.location})
        return
    if route.file is None:
        yield Reply(route.status, {SERVER_CODE_HEADER: "1"} if route.runs_code else {})
        return
    try:
        file = open(route.file, "rb", buffering=0)  # noqa: SIM115
    except OSError:
        yield Reply(500 if route.status == 200 else route.status, {})
        return
    with file:
        kind = _TYPES.get(route.file.suffix.lower(), "application/octet-stream")
        size = os.fstat(file.fileno()).st_size
        own = {"content-type": kind, "etag": f'W/"{size}"'}
        yield Reply(route.status, own | headers, file, size)
