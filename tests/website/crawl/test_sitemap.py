import gzip

import pytest

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.robots import Robots
from pytest_healthcheck.website.crawl.sitemap import SitemapEntry, Sitemaps
from tests.support.server import Reply
from tests.support.site import gathered, sitemap_of

PRODUCTION = "https://site.test"
XML = sitemap_of(PRODUCTION, "/città").body
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def read(body, **settings):
    routes = {"/": "Hi", "/sitemap.xml": Reply(body, type="application/xml")}
    with gathered(Sitemaps, routes, production_url=PRODUCTION, **settings) as sitemaps:
        (file,) = sitemaps.files
        return file


def summary(file):
    return [entry.url.rpartition("/")[2] for entry in file.entries], [p.code for p in file.problems]


def test_an_index_named_in_robots_is_read_once_even_if_it_lists_itself(serve):
    server = serve({"/": "Hi", "/p": "Page"})
    listed = "".join(f"<sitemap><loc>{server.url}/{n}.xml</loc></sitemap>" for n in ("one", "map"))
    server.routes |= {
        "/robots.txt": Reply(f"Sitemap: {server.url}/map.xml", type="text/plain"),
        "/map.xml": Reply(f"<sitemapindex {NAMESPACE}>{listed}</sitemapindex>", type="text/xml"),
        "/one.xml": sitemap_of(server.url, "/p"),
    }
    with gathered(Pages, server) as pages:
        assert [page.path for page in pages] == ["/", "/p"]
    assert [server.asked().count(path) for path in ("/map.xml", "/one.xml")] == [1, 1]


@pytest.mark.parametrize(
    ("body", "problems"),
    [
        (XML, []),
        (XML.encode("utf-8-sig"), []),
        (XML.encode("utf-16"), []),
        (XML.replace("\n", "\r\n"), []),
        (gzip.compress(XML.encode()), []),
        (f"{PRODUCTION}/città\r\n\r\n", []),
        (f"<rss><channel><item><link>{PRODUCTION}/città</link></item></channel></rss>", []),
        (f"\n{XML}", ["leading-space"]),
        (XML.replace("</urlset>", ""), ["malformed"]),
        (XML.replace(NAMESPACE, ""), ["namespace"]),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "gzip", "text", "feed", "blank", "cut", "namespace"],
)
def test_each_form_gives_its_urls_and_its_problems(body, problems):
    assert summary(read(body)) == (["citt%C3%A0"], problems)


@pytest.mark.parametrize("body", ["", "Hello", "<root/>", "<", b"\x1f\x8bnot gzip at all"])
def test_anything_else_is_a_problem(body):
    entries, problems = summary(read(body))
    assert entries == []
    assert problems


def test_entries_keep_their_line_and_date():
    body = f"<urlset {NAMESPACE}>\n<url><loc> /a </loc><lastmod>2020-01-02</lastmod></url></urlset>"
    assert read(body).entries == (SitemapEntry("", "/a", "2020-01-02", 2),)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "file").write_text("expanded")
    entities = f'<!ENTITY a "expanded"><!ENTITY b SYSTEM "{(tmp_path / "file").as_uri()}">'
    urlset = f"<urlset {NAMESPACE}><url><loc>{PRODUCTION}/&a;&b;</loc></url></urlset>"
    (entry,) = read(f"<!DOCTYPE urlset [{entities}]>{urlset}").entries
    assert "expanded" not in entry.written


def test_a_gzip_bomb_stops_at_the_limit():
    file = read(gzip.compress(b" " * 1_000_000), limits=Limits(sitemap_bytes=10_000))
    assert "limits.sitemap-bytes" in file.response.outcome


def test_a_fallback_page_is_neither_robots_nor_a_sitemap(serve):
    server = serve(default="<!doctype html><h1>Home</h1>")
    with gathered(Robots, server) as robots, gathered(Sitemaps, server) as sitemaps:
        assert (robots.found, robots.is_html) == (False, True)
        assert (sitemaps.found, [file.is_html for file in sitemaps.files]) == (False, [True])
