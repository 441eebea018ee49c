"""The site's feeds: RSS, Atom and JSON Feed."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.dates import read_date, real_date
from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.http.response import Cause, Response, failed_response
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.html.page_roles import PageRoles
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

_USUAL_NAMES = ("feed.xml", "rss.xml", "atom.xml", "index.xml", "feed/")
_FEED_PATH = re.compile(r"/(?:feed|rss|atom)(?:\.xml|\.json|/)?$|\.(?:rss|atom)$")
_HTML = re.compile(r"<!doctype html|<html[\s>]|<body[\s>]|<h1[\s>]", re.IGNORECASE)
_XML_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)
_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")
_DATE_ELEMENTS = ("{*}pubDate", "{*}published", "{*}updated", "{*}date")
# A site can declare a feed for each tag, and for each post's comments.
_MAX_FEEDS = 200


class Feed(Struct, frozen=True):
    url: str
    response: Response
    """Without its body."""
    declared_by: Page | None = None
    is_html: bool = False
    """An HTML page was served instead, so the feed is missing."""
    problem: str = ""
    """Why it is invalid. Completes a sentence that starts with the feed."""
    line: int | None = None
    days: frozenset[date] = frozenset()
    """The days on which its entries were published or changed."""
    bad_date: str = ""
    """The first date of an entry that cannot be read."""
    links: tuple[str, ...] = ()
    """The addresses of its entries, as written."""

    @property
    def found(self) -> bool:
        return self.response.ok and not self.is_html


class Feeds(Struct, frozen=True):
    feeds: tuple[Feed, ...]
    """The declared feeds, or else those that are linked or found at a usual path."""
    posts: int
    unread: int


@gatherer
def feeds(roles: PageRoles, fetcher: Fetcher, settings: Settings) -> Feeds:
    declared: dict[str, Page] = {}
    for role in sorted(roles, key=lambda each: len(each.page.url)):
        for url in role.head.feeds:
            declared.setdefault(url, role.page)
    posts = sum(role.is_post for role in roles.originals)
    if declared:
        read = parallel_map(partial(_read, fetcher), list(declared)[:_MAX_FEEDS])
        found = [replace(feed, declared_by=declared[feed.url]) for feed in read]
        return Feeds(tuple(found), posts, len(declared) - len(found))
    if not posts and settings.conventions != "all":
        raise Skip("the site declares no feed and has no dated posts")
    address = fetcher.address
    linked = [url for url in roles.pages.crawl.responses if _FEED_PATH.search(url)][:10]
    guessed = dict.fromkeys((*linked, *(address.root + name for name in _USUAL_NAMES)))
    tried = parallel_map(partial(_read, fetcher), list(guessed))
    return Feeds(tuple(feed for feed in tried if feed.found), posts, 0)


def _read(fetcher: Fetcher, url: str) -> Feed:
    if not urls.is_http(url):
        return Feed(url, failed_response(url, Cause.INVALID, "is not an http or https URL"))
    response = fetcher.get(url)
    feed = Feed(url, replace(response, body=b""))
    if not response.ok:
        return feed
    start = decode(response.body[:4096]).text.lstrip()
    if not start:
        return replace(feed, problem="is empty")
    if start.startswith("{"):
        return _from_json(feed, decode(response.body).text)
    if not _XML_ROOT.search(start) and (response.is_html or _HTML.search(start)):
        return replace(feed, is_html=True)
    return _from_xml(feed, _self_describing(response))


def _self_describing(response: Response) -> bytes:
    """Return the body as UTF-8 if only its Content-Type names its encoding (RFC 7303 3.2)."""
    charset = _CHARSET.search(response.headers.get("content-type"))
    if charset is not None and b"encoding=" not in response.body[:100].replace(b"\0", b""):
        with suppress(LookupError, ValueError):
            return response.body.decode(charset[1]).encode()
    return response.body


def _from_xml(feed: Feed, body: bytes) -> Feed:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        cause = _cause(error.msg, body, error.lineno or 1)
        return replace(feed, problem=f"is not well-formed XML: {cause}", line=error.lineno)
    name = str(root.tag).rpartition("}")[2]
    if name not in ("rss", "feed", "RDF"):
        return replace(feed, problem=f"has the root <{name}>, not <rss> or <feed>")
    channel = root if name == "feed" else root.find("{*}channel")
    if channel is None or channel.find("{*}title") is None:
        return replace(feed, problem=f"has no {'<channel>' if channel is None else '<title>'}")
    entries = (*root.iterfind(".//{*}item"), *root.iterfind("{*}entry"))
    nodes = (node for each in entries for node in each.iterfind("{*}link"))
    written = (node.get("href") or node.text or "" for node in nodes)
    feed = replace(feed, links=tuple(filter(None, map(str.strip, written))))
    return _dated(feed, (each.findtext(tag) for each in entries for tag in _DATE_ELEMENTS))


def _cause(message: str, body: bytes, line: int) -> str:
    """libxml2 blames the CDATA section for a control character in it, and quotes the section."""
    at_fault = b"".join(body.split(b"\n")[line - 1 : line])
    if control := _CONTROL.search(at_fault):
        return f"it contains the control character U+{control[0][0]:04X}"
    return re.sub(r", line \d+, column \d+$", "", message).partition("\n")[0]


def _from_json(feed: Feed, text: str) -> Feed:
    try:
        items = json.loads(text).get("items")
    except (ValueError, RecursionError) as error:
        return replace(feed, problem=f"is not valid JSON: {error}")
    if not isinstance(items, list):
        return replace(feed, problem="is not a JSON Feed: it has no list of items")
    if not all(isinstance(item, dict) for item in items):
        return replace(feed, problem="has an item that is not an object")
    feed = replace(feed, links=tuple(str(item["url"]) for item in items if item.get("url")))
    keys = ("date_published", "date_modified")
    return _dated(feed, (str(item.get(key) or "") for item in items for key in keys))


def _dated(feed: Feed, dates: Iterable[str | None]) -> Feed:
    written = [text.strip() for text in dates if text and text.strip()]
    return replace(
        feed,
        days=frozenset(filter(None, map(real_date, written))),
        bad_date=next((text[:60] for text in written if read_date(text) is None), ""),
    )
