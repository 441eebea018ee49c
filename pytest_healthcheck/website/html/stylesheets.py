"""What CSS makes a browser download: web fonts, and background images."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.website.crawl.crawl_result import Crawl
from pytest_healthcheck.website.crawl.css_urls import STRING, urls_in
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.reference import Kind

_TOKEN = re.compile(
    rf"(?P<comment>/\*.*?(?:\*/|\Z))|\\.|{STRING}|url\([^()\"']*+\)|[{{}};]",
    re.DOTALL | re.IGNORECASE,
)
_ALWAYS_APPLIES = re.compile(r"@layer\b|@media\s+(?:only\s+)?(?:screen|all)$", re.IGNORECASE)
_PSEUDO_ELEMENT = re.compile(r"::?(?:before|after)\b", re.IGNORECASE)
_ICON = re.compile(r":(?:before|after)\b|icon", re.IGNORECASE)
_ICON_FILE = re.compile(r"(?<![a-z])icon|icomoon|fontello", re.IGNORECASE)
_PRIVATE_GLYPH = re.compile(r"""content\s*:\s*["'](?:\\[ef][0-9a-f]{3}|[\ue000-\uf8ff])""", re.I)
_FONT_FACE = re.compile("@font-face", re.IGNORECASE)
# Without this bound, unclosed braces would make each rule longer than the one before.
_MAX_NESTING = 8


class Face(Struct, frozen=True):
    family: str
    display: str

    @property
    def swaps(self) -> bool:
        """Whether text is shown at once, in another font."""
        return self.display in ("swap", "optional", "fallback")


class FontUse(Struct, frozen=True):
    value: str
    """In lower case."""
    is_icon: bool
    """It styles generated content or an icon's class, and no text of the page."""


class Background(Struct, frozen=True):
    selector: str
    written: str


_Rule = tuple[tuple[str, ...], dict[str, str]]
"""Its preludes, those of the enclosing rules first, and its declarations."""


def stylesheets_of(page: CrawledFile, crawl: Crawl) -> list[CrawledFile]:
    """List the site's stylesheets that a page links or imports, directly or not."""
    found = [page]
    for document in found:
        linked = (each.url for each in document.references if each.kind is Kind.STYLE)
        sheets = (crawl.stylesheets.get(crawl.response(url).url) for url in linked)
        found.extend(sheet for sheet in sheets if sheet and sheet not in found)
    return found[1:]


def faces_in(css: str) -> Iterator[Face]:
    """Return each ``@font-face`` that downloads a file: ``local()`` and ``data:`` do not."""
    for preludes, declared in _rules(css) if _FONT_FACE.search(css) else ():
        family = declared.get("font-family", "").strip("\"'")
        if preludes[-1].lower() == "@font-face" and family and _file(declared.get("src", "")):
            yield Face(family, declared.get("font-display", "").lower())


def sources_in(css: str) -> Iterator[list[str]]:
    """Return each ``@font-face``'s URLs as written, in the order in which a browser tries them."""
    for preludes, declared in _rules(css):
        if preludes[-1].lower() == "@font-face":
            yield [url for url, _ in urls_in(declared.get("src", ""))]


def icon_files_in(css: str) -> Iterator[str]:
    """Return the families whose file is named for icons, or whose stylesheet is an icon table."""
    is_table = len(_PRIVATE_GLYPH.findall(css)) * 2 > css.count("{")
    for preludes, declared in _rules(css):
        file = _file(declared.get("src", "")).rpartition("/")[2]
        if preludes[-1].lower() == "@font-face" and (is_table or _ICON_FILE.search(file)):
            yield declared.get("font-family", "").strip("\"'")


def font_uses_in(css: str) -> Iterator[FontUse]:
    """Return each rule's fonts, and each custom property, which may hold some."""
    for preludes, declared in _rules(css):
        if preludes[-1].lower() != "@font-face":
            is_icon = "speak" in declared or all(map(_ICON.search, preludes[-1].split(",")))
            for name, value in declared.items():
                if name in ("font", "font-family") or name.startswith("--"):
                    yield FontUse(value.lower(), is_icon and not name.startswith("--"))


def backgrounds_in(css: str) -> list[Background]:
    """List the background images of the rules that apply on every screen."""
    images: dict[str, str] = {}
    for (*around, selector), declared in _rules(css) if "url(" in css else ():
        if not selector.startswith("@") and all(map(_ALWAYS_APPLIES.match, around)):
            for name, value in declared.items():
                if name in ("background", "background-image"):
                    images[selector] = _file(value)
    return [Background(_PSEUDO_ELEMENT.sub("", key), url) for key, url in images.items() if url]


def selectors_by_url(css: str) -> dict[str, list[str]]:
    """Return the selectors of the rules that name each URL. An at-rule's is empty."""
    found: dict[str, list[str]] = {}
    for preludes, declared in _rules(css):
        for written, _ in urls_in(";".join(declared.values())):
            found.setdefault(written, []).append(preludes[-1] * (preludes[-1][:1] != "@"))
    return found


def _file(value: str) -> str:
    """Return the first file that a value names. Any others are mostly its fallbacks."""
    return next((url for url, _ in urls_in(value) if url[:5].lower() != "data:"), "")


def _rules(css: str) -> Iterator[_Rule]:
    open_rules: list[_Rule] = []
    text, at = "", 0
    for token in _TOKEN.finditer(css):
        text, at, mark = text + css[at : token.start()], token.end(), token[0]
        if mark not in ("{", "}", ";"):
            text += " " if token["comment"] else mark
            continue
        if mark == "{":
            around, _ = open_rules[-1] if open_rules else ((), {})
            open_rules.append(((*around[-_MAX_NESTING:], text.strip()), {}))
        elif open_rules:
            name, _colon, value = text.partition(":")
            _, declarations = open_rules[-1]
            declarations[name.strip().lower()] = value.strip()
            if mark == "}":
                yield open_rules.pop()
        text = ""
