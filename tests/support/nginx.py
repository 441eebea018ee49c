"""Starts real nginx on loopback, with all of its files in one folder."""

import getpass
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.tools import missing, program

BROTLI = Path("/usr/lib/nginx/modules/ngx_http_brotli_filter_module.so")
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

# Run as root, nginx gives its workers to "nobody", who cannot enter pytest's folders.
_MAIN = """
{modules}
user {user};
daemon off;
pid nginx.pid;
events {{}}
http {{
    include /etc/nginx/mime.types;
    default_type application/octet-stream;
    access_log off;
    sendfile on;
    {temporary}
    {servers}
}}
"""


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def nginx(servers, scratch):
    """Run nginx with this text in its ``http`` block."""
    executable, needs_brotli = program("nginx"), "brotli on" in servers
    if needs_brotli and not BROTLI.exists():
        missing("libnginx-mod-http-brotli-filter is not installed")
    folder = Path(tempfile.mkdtemp(prefix="nginx-", dir=scratch))
    (folder / "nginx.conf").write_text(
        _MAIN.format(
            modules=f"load_module {BROTLI};" if needs_brotli else "",
            user=getpass.getuser(),
            temporary=" ".join(f"{name}_temp_path {name};" for name in _TEMPORARY),
            servers=servers,
        )
    )
    log = folder / "error.log"
    command = [executable, "-p", folder, "-c", "nginx.conf", "-e", log]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            # It writes its id once it listens.
            deadline = time.monotonic() + 30
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, "nginx did not start"
                time.sleep(0.01)
            yield
        finally:
            process.terminate()


@contextmanager
def static_site(root, scratch, directives=""):
    """Serve a folder over HTTP as nginx does by default, and give its URL."""
    [port] = free_ports(1)
    server = f'server {{ listen 127.0.0.1:{port}; root "{Path(root).resolve()}"; {directives} }}'
    with nginx(server, scratch):
        yield f"http://127.0.0.1:{port}/"
