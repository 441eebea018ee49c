"""Finds the address that a built folder was made for."""

import re
from html import unescape
from pathlib import Path

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import Unreadable, read_text
from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.folder import Folder

_LOC = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)")
_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")


def detect_production_url(path: Path, limits: Limits) -> str | None:
    """Read it from the start page's canonical or og:url, else from the sitemap, else CNAME."""
    folder = Folder(path)
    if own := _declared(_text(path / "index.html", limits)):
        # A start page that leads on to /en/ names that page, which names itself too.
        for base, file in _splits(own, folder):
            if _declared(_text(file, limits)) == own:
                return base
    for name in _SITEMAPS:
        listed = (urls.absolute(unescape(loc)) for loc in _LOC.findall(_text(path / name, limits)))
        longest = max(filter(None, listed), key=len, default=None)
        if longest and (splits := _splits(longest, folder)):
            return splits[0][0]
    domain = _text(path / "CNAME", limits).strip()
    return urls.absolute(f"https://{domain}/") if re.fullmatch(r"[\w.-]+", domain) else None


def _splits(url: str, folder: Folder) -> list[tuple[str, Path]]:
    """List each base, shortest first, under which the URL names a file of the folder."""
    origin, path = urls.origin_of(url), urls.path_of(url)
    if not path.endswith(("/", ".html", ".htm", ".xml")):
        path += "/"
    cuts = [at + 1 for at, character in enumerate(path) if character == "/"]
    files = [(origin + path[:cut], folder.file_at(path[cut:])) for cut in cuts]
    return [(base, file) for base, file in files if file is not None]


def _declared(html: str) -> str | None:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html.partition("</head>")[0][:200_000])
    for selector, name in (("link[rel~=canonical i]", "href"), ('[property="og:url"]', "content")):
        node = tree.css_first(selector)
        if node is not None and (url := urls.absolute(node.attributes.get(name) or "")):
            return url
    return None


def _text(path: Path, limits: Limits) -> str:
    try:
        return read_text(path, limits.page_bytes).text
    except Unreadable:
        return ""
