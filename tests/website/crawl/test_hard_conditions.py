"""Hostile and failing servers: each run ends, in bounded memory, with the limit named."""

import faulthandler
import gzip
import os
import socket
import struct
import tempfile
import time
import tracemalloc
import zlib
from itertools import count

import brotli
import pytest
import zstandard

from pytest_healthcheck.core.settings import MB, Limits
from pytest_healthcheck.website.checks import links
from pytest_healthcheck.website.checks.seo.crawling import sitemap
from pytest_healthcheck.website.checks.seo.discovery import feed
from pytest_healthcheck.website.checks.site import coverage
from pytest_healthcheck.website.crawl import visit
from tests.support.server import Reply, redirect
from tests.support.site import in_turn, judge_site, judge_site_all, links_to

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HEALTHY = {f"/{n}": f"Page {n}" for n in range(10)}
LIMITED = Reply(status=429, headers={"Retry-After": "3600"})


@pytest.fixture(autouse=True)
def capped():
    """Fail a test that holds over 150 MB, and end the run if one hangs."""
    faulthandler.dump_traceback_later(180, exit=True, file=2)
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    # Python crashes if tracing stops while native code allocates, as an abandoned visit may.
    with visit._PARSING:
        tracemalloc.stop()
    faulthandler.cancel_dump_traceback_later()
    assert peak < 150 * MB


def crawl(site, **settings):
    return judge_site_all([coverage, links.internal], site, **settings).values()


def site_with(route):
    return {"/": links_to("/hard", *HEALTHY), "/hard": route, **HEALTHY}


def never_ending(head, chunk, pause):
    def route(request):
        request.handler.wfile.write(head)
        while not request.handler.server.owner.stopping.wait(pause):
            request.handler.wfile.write(chunk)

    return route


def reset(request):
    request.handler.connection.setsockopt(
        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
    )
    request.handler.connection.close()


@pytest.mark.parametrize("head", [HEAD + b"X-Slow: ", HEAD + b"\r\n"], ids=["headers", "body"])
def test_a_drip_ends_at_the_request_limit(head):
    site = site_with(never_ending(head, b"x", 0.05))
    covered, linked = crawl(site, limits=Limits(request_seconds=1))
    assert (covered.status, linked.codes) == ("WARN", [])
    assert "/hard does not respond in full within 1 s (limits.request-seconds)" in covered.detail


def test_an_endless_body_ends_at_the_size_limit():
    covered, linked = crawl(site_with(never_ending(HEAD + b"\r\n", b"x" * 65_536, 0)))
    assert (covered.codes, linked.codes) == ([("WARN", "too-large", "/")], [])
    assert "limits.page-bytes" in covered.detail


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_a_compression_bomb_is_not_unpacked(coding):
    if coding == "br":
        packer = brotli.Compressor(quality=1)
        pack, finish = packer.process, packer.finish
    else:
        packer = zstandard.ZstdCompressor().compressobj()
        packer = zlib.compressobj(1, wbits=31) if coding == "gzip" else packer
        pack, finish = packer.compress, packer.flush
    bomb = b"".join(map(pack, [bytes(MB)] * 200)) + finish()
    covered, _ = crawl(site_with(Reply(bomb, headers={"Content-Encoding": coding})))
    assert covered.codes == [("WARN", "too-large", "/")]


def test_one_reset_is_retried():
    covered, _ = crawl(site_with(in_turn(reset, "Page")))
    assert covered.detail == "12 pages"


def test_persistent_resets_leave_a_page_unverified():
    covered, linked = crawl(site_with(reset))
    assert (covered.codes, linked.codes) == ([("WARN", "no-answer", "/")], [])


def test_a_server_that_dies_is_an_error_and_breaks_no_link(serve):
    paths = [f"/{n}" for n in range(500)]
    server = serve({"/": links_to(*paths), **{path: f"Page {path[1:]}" for path in paths}})
    server.routes["/20"] = lambda request: server.stop()
    covered, linked = crawl(server)
    assert (covered.status, linked.codes) == ("ERROR", [])
    assert "did not respond" in covered.detail


def test_a_period_of_429_is_waited_out():
    routes = {path: in_turn(LIMITED, text) for path, text in HEALTHY.items()}
    covered, _ = crawl({"/": links_to(*routes), **routes}, limits=Limits(retry_after_seconds=0.1))
    assert (covered.status, covered.detail) == ("PASS", "11 pages")


@pytest.mark.parametrize("status", [429, 503])
def test_a_rate_limit_slows_the_crawl_and_costs_no_page(status):
    last = 0.0

    def limited(request):
        nonlocal last
        if time.monotonic() - last < 0.04:
            return Reply(status=status)
        last = time.monotonic()
        return HEALTHY[request.path]

    site = {"/": links_to(*HEALTHY), **dict.fromkeys(HEALTHY, limited)}
    covered, linked = crawl(site)
    assert (covered.detail, linked.detail) == ("11 pages", "10 checked")


def test_a_persistent_429_is_an_error_and_the_host_is_abandoned(serve):
    paths = [f"/{n}" for n in range(500)]
    server = serve({"/": links_to(*paths), **dict.fromkeys(paths, LIMITED)})
    covered, linked = crawl(server, limits=Limits(retry_after_seconds=0.01))
    assert (covered.status, linked.codes) == ("ERROR", [])
    assert len(server.requests) < 150


def endless(make):
    return lambda request: make(request) if request.path.startswith("/e") else Reply(status=404)


def test_a_calendar_ends_at_the_depth_limit(serve):
    month = endless(lambda request: links_to(f"/e?{int(request.path[3:]) + 1}"))
    covered, _ = crawl(serve({"/": links_to("/e?0")}, default=month))
    assert covered.codes == [("WARN", "depth", "/")]
    assert "limits.depth" in covered.detail


def test_session_ids_end_at_the_page_cap(serve):
    ids = count()
    fresh = endless(lambda request: links_to(*(f"/e?sid={next(ids)}" for _ in range(5))))
    server = serve({"/": links_to("/e")}, default=fresh)
    covered, _ = crawl(server, max_pages=30)
    assert covered.codes == [("WARN", "page-cap", "/")]
    assert len(server.requests) < 60


def test_endless_redirects_are_one_broken_link(serve):
    server = serve({"/": links_to("/e")}, default=endless(lambda r: redirect(f"{r.path}e")))
    _, linked = crawl(server)
    assert linked.codes == [("WARN", "loop", "/e")]


def test_a_slow_site_ends_at_the_time_limit():
    site = site_with(never_ending(HEAD + b"\r\n", b"x", 0.05))
    covered, _ = crawl(site, limits=Limits(crawl_seconds=0.5, request_seconds=3600))
    assert covered.status == "ERROR"
    assert "limits.crawl-seconds" in covered.detail


@pytest.mark.parametrize("closing", ["", "</div>"])
def test_a_page_nested_100_000_deep_is_left_unread(closing):
    covered, _ = crawl(site_with("<div>" * 100_000 + closing * 100_000))
    assert covered.codes == [("WARN", "too-large", "/")]
    assert "limits.page-nesting" in covered.detail


def test_a_long_page_of_unclosed_items_is_not_nested():
    _, linked = crawl(site_with("<li><br>" * 6_000 + links_to("/gone")))
    assert linked.codes == [("WARN", "not-found", "/gone")]


def test_a_page_of_100_000_links_ends_at_the_page_cap(serve):
    server = serve({"/": links_to(*(f"/{n}" for n in range(100_000)))})
    covered, linked = crawl(server, max_pages=10)
    assert (covered.codes, linked.status) == ([("WARN", "page-cap", "/")], "FAIL")
    assert len(server.requests) < 200


@pytest.mark.parametrize("tags", ["<div/>", "<span><div></span>", "<div></b>"])
def test_nesting_by_tags_that_close_nothing_is_left_unread(tags):
    covered, _ = crawl(site_with(tags * 100_000))
    assert "limits.page-nesting" in covered.detail


@pytest.mark.parametrize("tags", ["<svg>" + "<path/>" * 6_000, "<b><div></b></div><br>" * 6_000])
def test_drawings_and_crossed_tags_are_not_nested(tags):
    _, linked = crawl(site_with(links_to("/gone") + tags))
    assert linked.codes == [("WARN", "not-found", "/gone")]


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("zstd", zstandard.compress),
    ],
)
def test_a_compressed_body_that_is_cut_off_is_broken(coding, compress):
    body = compress(links_to(*HEALTHY).encode())[:-12]
    _, linked = crawl(site_with(Reply(body, headers={"Content-Encoding": coding})))
    assert linked.codes == [("WARN", "undecodable", "/hard")]


def test_endless_imports_end_at_the_page_cap(serve):
    ids = count()

    def sheet(request):
        return Reply(f'@import "{next(ids)}.css"; @import "{next(ids)}.css";', type="text/css")

    server = serve({"/": '<link rel="stylesheet" href="/a.css">Text'}, default=sheet)
    covered, _ = crawl(server, max_pages=10)
    assert covered.codes == [("WARN", "page-cap", "/")]
    assert len(server.requests) < 300


def test_a_site_of_mostly_unread_pages_is_an_error():
    site = {"/": links_to("/a", "/b"), "/a": "x" * 2000, "/b": "x" * 2000}
    covered, _ = crawl(site, limits=Limits(page_bytes=1000))
    assert covered.status == "ERROR"
    assert "most pages were not read" in covered.detail


def test_endless_sitemap_indexes_are_not_a_pass(serve):
    def index(request):
        ends = (f"{server.url}{request.path[:-4]}{n}.xml" for n in range(5))
        entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in ends)
        namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return Reply(f'<sitemapindex xmlns="{namespace}">{entries}</sitemapindex>', type="text/xml")

    server = serve({"/": "Home", "/robots.txt": Reply(status=404)}, default=index)
    assert judge_site(sitemap, server).codes == [("WARN", "too-many", "/sitemap.xml")]


def test_a_feed_that_does_not_respond_is_an_error():
    home = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">Home'
    assert judge_site(feed, {"/": home, "/feed.xml": reset}).status == "ERROR"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("size", [10, 100_000])
def test_a_full_temporary_folder_is_named(monkeypatch, size):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: open("/dev/full", "w+b", 0))  # noqa: SIM115
    covered, _ = crawl({"/": "x" * size})
    assert covered.status == "ERROR"
    assert "temporary folder" in covered.detail
    assert "No space left on device" in covered.detail


def test_a_missing_temporary_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    covered, _ = crawl({"/": "Home"})
    assert (covered.status, str(tmp_path / "gone") in covered.detail) == ("ERROR", True)
