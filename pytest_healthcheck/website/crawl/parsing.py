"""Turns one page's body into facts. It runs in the main process or in a worker."""

import re
import traceback
from hashlib import sha256
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from pytest_healthcheck.http.response import Headers
from pytest_healthcheck.website.crawl.decoding import decode
from pytest_healthcheck.website.crawl.elements import Elements
from pytest_healthcheck.website.crawl.markup import (
    action_links,
    anchors_in,
    has_sign_in_form,
    mentions_in,
    refresh_target,
    resolved,
)
from pytest_healthcheck.website.crawl.nesting import is_deeper_than
from pytest_healthcheck.website.crawl.readers import Crashed, PageSource, Reader
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_ERROR_PAGE = re.compile(r"/(?:40[0134x]|410|50[0-9x]|_?not[-_]?found)(?:\.html?|/|/index\.html)?$")
_ERROR_WORDS = re.compile(r"not.found|40[0134]|410|50[0-9]|error", re.IGNORECASE)
_SEARCH_ROBOTS = ("robots", "googlebot", "bingbot")
_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable")
_INVISIBLE = ["script", "style", "noscript", "template"]
_MAX_STUB_SECONDS = 10
_MAX_SCRIPTED_STUB_LENGTH = 20_000
_MAX_STUB_TEXT = 300
_SETS_LOCATION = re.compile(r"location(?:\.replace\(|\.assign\(|(?:\.href)?\s*=[^=])")
# The second form is what Quarto writes for aliases.
_IMMEDIATE_REDIRECT = re.compile(
    r"""\s*+(?:(?:window\.|document\.)?location(?:\.replace\(|\.assign\(|(?:\.href)?\s*=)\s*+"""
    r"""["']([^"'\\#][^"'\\]*+)["'](?:\s*\+\s*(?:window\.)?location\.(?:hash|search))*+\)?;?\s*$"""
    r"""|var redirects = \{"":"([^"\\]++)")"""
)
_LITERAL_REDIRECT = re.compile(
    r"""location(?:\.replace\(|\.assign\(|(?:\.href)?\s*=)\s*["']([^\s"'\\#+;()]++)["']\s*+(?!\+)"""
)
_TIMER = re.compile(r"\bset(?:Timeout|Interval)\(.*?,\s*(\d+)\s*\)", re.DOTALL)
_MAX_LINKS_OF_A_WALL = 5
# Such as a request's id, a time or an IP address.
_VARYING = re.compile(r"\b(?:[0-9a-f-]{12,}|\d+(?:[:.]\d+){2,}|\d{10,}\.\d+)\b")
_MAX_SHELL_TEXT = 100
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #main, app-root"


class ParseOptions(Struct, frozen=True):
    """The options that all pages of a crawl share."""

    address: Address
    max_nesting: int
    readers: tuple[Reader, ...] = ()
    wants_signature: bool = False


class Parsed(Struct, frozen=True):
    digest: bytes
    references: tuple[Reference, ...]
    anchors: str
    """One per line: a set of strings for each page would be most of the crawl's memory."""
    title: str
    redirects_to: str | None
    noindex_meta: bool
    noindex_header: bool
    is_error_page: bool
    is_shell: bool
    has_sign_in_form: bool
    has_internal_links: bool
    action_links: frozenset[str]
    """The hrefs of links whose markup says that they change data."""
    signature: bytes
    """Equal for pages that show the same text, apart from their own path. May be empty."""
    readings: tuple[object, ...]


def parse(options: ParseOptions, url: str, headers: Headers, body: bytes) -> Parsed | None:
    """Return a page's facts, or None if it is nested too deeply."""
    text, encoding = decode(body, headers)
    if is_deeper_than(text, options.max_nesting):
        return None
    tree = LexborHTMLParser(text, scripting=True, options=LexborDocumentOptions.WO_EVENTS)
    address, elements = options.address, Elements(tree)
    base = _base(elements, url, address)
    anchors = anchors_in(tree)
    # Links to a heading of the page itself are numerous, and need no further check.
    own = {f"#{anchor}" for anchor in anchors} if base == url else ()
    mentions = mentions_in(tree, elements, own)
    directives, refresh = _metas(elements, headers)
    refresh = refresh or _scripted_refresh(tree, elements, text)
    if refresh is not None:
        mentions[refresh[1], Kind.REFRESH, "meta", False] = None
    references = tuple(resolved(mentions, base, address, encoding))

    onward = address.resolve(base, refresh[1]) if refresh else None
    is_stub = refresh is not None and refresh[0] <= _MAX_STUB_SECONDS and onward != url
    title, is_live, asks_to_sign_in = (
        _title(tree),
        not address.from_folder,
        has_sign_in_form(elements),
    )
    inside = (
        each for each in references if each.kind is Kind.LINK and address.is_internal(each.url)
    )
    links = len(list(islice(inside, _MAX_LINKS_OF_A_WALL + 1)))
    may_be_wall = is_live and (links <= _MAX_LINKS_OF_A_WALL or asks_to_sign_in)
    parsed = Parsed(
        digest=sha256(body).digest(),
        references=references,
        anchors="\n".join(sorted(anchors)),
        title=title,
        redirects_to=onward if is_stub else None,
        noindex_meta=_says_noindex(directives),
        noindex_header=(address.from_folder or not address.is_preview)
        and _header_says_noindex(headers),
        is_error_page=_is_error_page(url, title, address),
        is_shell=not is_stub and not links and _is_shell(tree),
        has_sign_in_form=asks_to_sign_in,
        has_internal_links=bool(links),
        action_links=frozenset(action_links(tree) if is_live else ()),
        signature=_signature(tree, url) if options.wants_signature or may_be_wall else b"",
        readings=(),
    )
    if not options.readers:
        return parsed
    written, indexable = tuple([mention[0] for mention in mentions]), is_indexable(parsed, address)
    source = PageSource(url, base, headers, text, references, written, indexable, address, elements)
    return replace(parsed, readings=_readings(options.readers, tree, source))


def is_indexable(parsed: Parsed, address: Address) -> bool:
    hidden = address.is_public and (parsed.noindex_meta or parsed.noindex_header)
    return not (hidden or parsed.redirects_to or parsed.is_error_page)


def _base(elements: Elements, url: str, address: Address) -> str:
    node = next((node for node in elements.named("base") if "href" in node.attributes), None)
    base = address.resolve(url, node.attributes["href"] or "") if node else None
    return base if base and urls.is_http(base) else url


def _title(tree: LexborHTMLParser) -> str:
    node = tree.css_first("title:not(svg title)")
    return " ".join(node.text().split()) if node else ""


def _metas(elements: Elements, headers: Headers) -> tuple[str, tuple[float, str] | None]:
    """Return the directives to search engines, and the refresh."""
    directives, refresh = [], refresh_target(headers.get("refresh"))
    for node in elements.named("meta"):
        attributes = node.attributes
        content = attributes.get("content") or ""
        if (attributes.get("name") or "").strip().lower() in _SEARCH_ROBOTS:
            directives.append(content)
        elif (attributes.get("http-equiv") or "").lower() == "refresh":
            refresh = refresh or refresh_target(content)
    return ",".join(directives), refresh


def _scripted_refresh(
    tree: LexborHTMLParser, elements: Elements, text: str
) -> tuple[float, str] | None:
    """Read a stub that redirects by script, or that has a refresh in ``<noscript>``."""
    if len(text) > _MAX_SCRIPTED_STUB_LENGTH or not _SETS_LOCATION.search(text):
        return None
    for node in elements.named("script"):
        if found := _IMMEDIATE_REDIRECT.match(node.text()):
            return 0, found[1] or found[2]
    # A whole page, or an application, may redirect only the visitors without scripts.
    if len(_visible_text(tree)) > _MAX_STUB_TEXT or tree.css_first(_MOUNT_POINTS):
        return None
    fallback = "".join(node.text() for node in elements.named("noscript"))
    return _metas(Elements(LexborHTMLParser(fallback)), Headers())[1] or _timed_redirect(elements)


def _timed_redirect(elements: Elements) -> tuple[float, str] | None:
    """Read a timer that leads to one fixed URL, on a page that has no controls to start it."""
    code = "\n".join(node.text() for node in elements.named("script"))
    targets, timer = set(_LITERAL_REDIRECT.findall(code)), _TIMER.search(code)
    if not timer or len(targets) != 1 or elements.named("button", "input", "select", "canvas"):
        return None
    return float(timer[1]) / 1000, targets.pop()


def _says_noindex(directives: str) -> bool:
    words = re.sub(r":\s*", ":", directives.lower()).replace(",", " ").split()
    return "noindex" in words or "none" in words


def _header_says_noindex(headers: Headers) -> bool:
    for value in headers.all("x-robots-tag"):
        robot, colon, rest = value.lower().partition(":")
        if not colon or "," in robot or robot.startswith(_DIRECTIVES_WITH_VALUES):
            robot, rest = "robots", value
        if robot.strip() in _SEARCH_ROBOTS and _says_noindex(rest):
            return True
    return False


def _is_error_page(url: str, title: str, address: Address) -> bool:
    """Distinguish a host's error page from an article about a status code, such as /http/404/."""
    found = _ERROR_PAGE.search(url)
    if found is None or url == address.url:
        return False
    folder = url[len(address.root) : found.start()]
    in_root_or_locale = re.fullmatch(r"(?:[a-z]{2}(?:[-_][A-Za-z]{2,4})?)?", folder)
    return bool(in_root_or_locale or (url.endswith("/404.html") and _ERROR_WORDS.search(title)))


def _visible_text(tree: LexborHTMLParser) -> str:
    shown = tree.clone()
    shown.strip_tags(_INVISIBLE, recursive=True)
    return " ".join(shown.body.text(separator=" ").split()) if shown.body else ""


def _is_shell(tree: LexborHTMLParser) -> bool:
    """Whether a page with no internal link is empty until a script fills it."""
    if tree.css_first('script:not([type*="json"])') is None:
        return False
    text = _visible_text(tree)
    if not text:
        return tree.css_first("body :is(img, iframe, video, form), frameset") is None
    has_content = tree.css_first("h1, h2, article") is not None
    is_waiting = len(text) <= _MAX_SHELL_TEXT and not has_content
    return is_waiting and tree.css_first(_MOUNT_POINTS) is not None


def _signature(tree: LexborHTMLParser, url: str) -> bytes:
    text = f"{_title(tree)}\n{_visible_text(tree)}"
    target = urls.target_of(url)
    for echo in (url, target, unquote(target), urls.path_of(url)):
        text = text.replace(echo, "") if len(echo) > 1 else text
    # The start page's path is a lone slash.
    text = " ".join(word for word in text.split() if word != "/")
    text = _VARYING.sub("", text)
    pictures = [node.attributes.get("src") or "" for node in tree.css("img, iframe, video")]
    text += " ".join(source.rpartition("/")[2].partition("?")[0] for source in pictures)
    return sha256(text.encode(errors="replace")).digest()


def _readings(
    readers: tuple[Reader, ...], tree: LexborHTMLParser, source: PageSource
) -> tuple[object, ...]:
    readings = []
    for reader in readers:
        shared = not reader.mutates or reader is readers[-1]
        try:
            readings.append(reader.function(tree if shared else tree.clone(), source))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            readings.append(Crashed(f"{type(error).__name__}: {error} ({where})"))
    return tuple(readings)
