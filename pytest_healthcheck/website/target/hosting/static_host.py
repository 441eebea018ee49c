"""Serves a built folder to browsers on loopback, as a static host would."""

import gzip
import io
import re
import shutil
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from typing import Any

from pytest_healthcheck.website.target.hosting.replies import reply_to
from pytest_healthcheck.website.target.hosting.router import Router

_COMPRESSIBLE = re.compile(r"^text/|json|xml|wasm")


@contextmanager
def static_host(router: Router) -> Iterator[str]:
    """Serve a host's folder, and yield the URL of its start page."""
    with _Server(router) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}{router.host.files.base}"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, router: Router) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.router = router

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients close the connection once they have read enough.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        with reply_to(self.server.router, self.path) as reply:
            headers, body, size = reply.headers, reply.file, reply.size
            # A real host compresses text, and Lighthouse would blame the site if we did not.
            is_browser = "Sec-Fetch-Dest" in self.headers
            if body and is_browser and _COMPRESSIBLE.search(headers["content-type"]):
                packed = gzip.compress(body.read(), 6)
                body, size, headers["content-encoding"] = io.BytesIO(packed), len(packed), "gzip"
            self._send_head(reply.status, headers, size)
            if body and self.command == "GET":
                shutil.copyfileobj(body, self.wfile, 1 << 20)

    do_HEAD = do_GET

    def _send_head(self, status: int, headers: dict[str, str], length: int) -> None:
        self.send_response_only(status)
        for name, value in (*headers.items(), ("Content-Length", str(length))):
            self.send_header(name, value.encode().decode("latin-1"))
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
