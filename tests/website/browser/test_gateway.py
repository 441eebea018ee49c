"""What a real Chromium can reach, and who gets the credentials."""

import base64
import hashlib
import socket
import threading
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.gateway import open_gateway
from pytest_healthcheck.website.browser.session import Browser, launch_browser
from pytest_healthcheck.website.browser.tools import find_tools
from pytest_healthcheck.website.net.fetcher import Fetcher
from tests.support.files import write_tree
from tests.support.server import Reply, redirect
from tests.support.site import gathered
from tests.website.browser.pages import PATIENT, page

pytestmark = pytest.mark.usefixtures("browser")

SECRET = ("X-Preview-Key: open-sesame-123", "Cookie: preview=open-sesame-456")
OPEN_TO_ALL = Reply("ok", headers={"Access-Control-Allow-Origin": "*"})
TRY = "(url) => fetch(url).then((answer) => answer.text(), () => 'failed')"


def visit(browser, script="0", argument=None):
    """Open the start page, and return a script's result with the URLs that were requested."""

    async def work(visit):
        await visit.open(browser.gateway.address.url)
        result = await visit.page.evaluate(script, argument)
        await visit.settle()
        return result, [request.url for request in visit.requests]

    return browser.visit(work)


@contextmanager
def browser_with(site, change, **options):
    """Return a browser whose rules come from a changed fetcher."""
    settings = Settings(limits=PATIENT)
    with (
        gathered(Fetcher, site, **options) as fetcher,
        open_gateway(change(fetcher)) as gateway,
        launch_browser(find_tools(settings).require_playwright(), gateway, settings) as browser,
    ):
        yield browser


def allowing(path, fetcher):
    return replace(fetcher, address=replace(fetcher.address, allow=(path,)))


def only_loopback(fetcher):
    """Whatever a test names, nothing but its own servers can be reached."""

    def resolver(host):
        if host != "127.0.0.1":
            raise socket.gaierror(host)
        return [host]

    return replace(fetcher, resolver=resolver)


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_credentials_reach_the_site_on_every_request_and_no_other_host(serve, authority, secure):
    third = serve(default=OPEN_TO_ALL)
    site = serve(
        {
            "/": Reply(page('<img src="/away" alt="">'), headers={"Set-Cookie": "own=1"}),
            "/away": redirect(f"{third.url}/landed"),
            "/echo": lambda request: str(len(request.body)),
        },
        tls=authority.issue().context() if secure else None,
    )
    script = f"""async () => [
        await (await fetch('/echo', {{method: 'POST', body: 'x'.repeat(300000)}})).text(),
        await ({TRY})('/away'),
        await ({TRY})('{third.url}/direct'),
    ]"""
    with browser_with(
        site,
        lambda fetcher: allowing("/echo", only_loopback(fetcher)),
        header=SECRET,
        no_external=False,
    ) as browser:
        assert visit(browser, script)[0] == ["300000", "ok", "ok"]
    assert all(request.headers["X-Preview-Key"] == "open-sesame-123" for request in site.requests)
    assert site.requests[-1].headers["Cookie"] == "preview=open-sesame-456; own=1"
    assert {"/landed", "/direct"} == set(third.asked())
    assert not any("sesame" in str(request.headers) for request in third.requests)


def test_a_web_socket_gets_the_credentials_too(serve):
    def accept(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        proof = base64.b64encode(hashlib.sha1(key.encode()).digest())
        word = request.headers["X-Preview-Key"].encode()
        request.handler.wfile.write(
            b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: %b\r\n\r\n" % proof
        )
        request.handler.rfile.read(8)
        request.handler.wfile.write(bytes([0x81, len(word)]) + word)

    script = """() => new Promise((done) => {
        const socket = new WebSocket(`ws://${location.host}/live`);
        socket.onopen = () => socket.send('hi');
        socket.onmessage = socket.onerror = (event) => done(event.data);
    })"""
    with gathered(
        Browser, {"/": page(), "/live": accept}, header=SECRET[:1], limits=PATIENT
    ) as browser:
        assert visit(browser, script)[0] == "open-sesame-123"


def test_no_external_opens_no_connection_and_still_records_the_request(serve):
    with (
        socket.create_server(("127.0.0.1", 0)) as third,
        socket.socket(type=socket.SOCK_DGRAM) as stun,
    ):
        stun.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{third.getsockname()[1]}"
        body = f"""<link rel="preconnect" href="http://{place}">
            <iframe src="http://{place}/frame"></iframe><img src="/away"><script>
            new WebSocket('ws://{place}/');
            navigator.sendBeacon('http://{place}/beacon');
            new Worker(URL.createObjectURL(new Blob(["fetch('http://{place}/worker')"])));
            const call = new RTCPeerConnection(
                {{iceServers: [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}]}});
            call.createDataChannel('');
            call.setLocalDescription();
            </script>"""
        site = {"/": page(body), "/away": redirect(f"http://{place}/landed")}
        with gathered(Browser, site, limits=PATIENT) as browser:
            result, requested = visit(browser, TRY, f"http://{place}/fetch")
        assert result == "failed"
        assert {f"http://{place}/{p}" for p in ("frame", "landed", "beacon", "fetch")} <= {
            *requested
        }
        third.setblocking(False)
        stun.setblocking(False)
        with pytest.raises(BlockingIOError):
            third.accept()
        with pytest.raises(BlockingIOError):
            stun.recv(1)


def test_chromium_requests_nothing_of_its_own_and_does_not_look_automated():
    form = '<form><input name="email"><input type="password"><textarea autofocus>Helo</textarea>'
    with gathered(Browser, {"/": page(form)}, limits=PATIENT) as browser:
        script = "() => new Promise((done) => setTimeout(done, 3000, navigator.webdriver))"
        assert visit(browser, script)[0] is False
        assert browser.gateway.refused == []
        assert "Headless" not in browser.user_agent


def test_a_public_site_cannot_lead_the_browser_to_a_private_address(serve):
    def as_public(fetcher):
        return replace(only_loopback(fetcher), address=replace(fetcher.address, private=False))

    inner = serve(default=OPEN_TO_ALL)
    with browser_with({"/": page()}, as_public, no_external=False) as browser:
        assert visit(browser, TRY, inner.url)[0] == "failed"
        assert browser.gateway.refused[0] == "127.0.0.1"
    assert inner.requests == []


def test_ssl_cert_file_is_trusted_and_an_unknown_authority_is_not(serve, authority):
    stranger = serve(default=OPEN_TO_ALL, tls=authority.issue(self_signed=True).context())
    site = serve({"/": page()}, tls=authority.issue().context())
    with browser_with(site, only_loopback, no_external=False) as browser:
        assert visit(browser, TRY, stranger.url)[0] == "failed"
        assert not browser.gateway.forces_http1
    assert stranger.requests == []


def test_credentials_are_not_sent_once_the_certificate_is_not_trusted(
    serve, authority, monkeypatch
):
    site = serve({"/": page()}, tls=authority.issue().context())
    with gathered(Browser, site, header=SECRET, limits=PATIENT) as browser:
        site.requests.clear()
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.issue(self_signed=True).certificate))
        with pytest.raises(CheckError, match="net::ERR_"):
            visit(browser)
    assert site.requests == []


def test_a_folder_is_served_for_its_production_address(tmp_path):
    production = "https://seeds.invalid/docs/"
    module = f'<script type="module" src="{production}app.js"></script>'
    files = {"index.html": page(module), "app.js": "window.loaded = true;", "a.txt": "here"}
    script = f"""async () => [
        window.loaded,
        await ({TRY})('{production}a.txt'),
        await ({TRY})('https://seeds.invalid/outside'),
        (await fetch('app.js')).headers.get('content-encoding'),
    ]"""
    folder = write_tree(tmp_path, files)
    with gathered(Browser, folder, production_url=production, limits=PATIENT) as browser:
        assert visit(browser, script)[0] == [True, "here", "failed", "gzip"]


def test_the_environments_proxy_carries_other_hosts(serve, monkeypatch):
    plain, heads = serve(default=OPEN_TO_ALL), []
    with socket.create_server(("127.0.0.1", 0)) as tunnels:

        def grant_a_tunnel():
            with tunnels.accept()[0] as connection:
                heads.append(connection.recv(4096))
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                heads.append(connection.recv(1))
            tunnels.close()

        threading.Thread(target=grant_a_tunnel, daemon=True).start()
        monkeypatch.setenv("http_proxy", plain.url.replace("//", "//ann:pass@"))
        monkeypatch.setenv("https_proxy", f"127.0.0.1:{tunnels.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        script = f"(urls) => Promise.all(urls.map({TRY}))"
        with browser_with({"/": page()}, only_loopback, no_external=False) as browser:
            assert (
                visit(browser, script, ["http://a.invalid/x", "https://b.invalid/"])[0][0] == "ok"
            )
    assert plain.asked() == ["http://a.invalid/x"]
    assert plain.requests[0].headers["Proxy-Authorization"] == "Basic YW5uOnBhc3M="
    assert heads[0].startswith(b"CONNECT b.invalid:443 ")
    assert heads[1] == b"\x16", "a TLS handshake follows"
