"""The web fonts that pages declare, and the hints that make them load early."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.crawl.assets import Asset, Assets
from pytest_healthcheck.website.crawl.page import CrawledFile
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.evidence.performance.font_roles import FontRoles, roles_of
from pytest_healthcheck.website.html.lines import line_of
from pytest_healthcheck.website.html.stylesheets import Face, faces_in
from pytest_healthcheck.website.net import urls

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_PRELOAD_HEADER = re.compile(r"<[^<>]*+>(?=[^<]*\bpreload\b)(?=[^<]*\bas=\"?font)([^<]*)", re.I)
# A font service's stylesheet URL lists its fonts. Its file URLs change, so none can be preloaded.
_SERVICES = {"fonts.googleapis.com": "fonts.gstatic.com", "fonts.bunny.net": "fonts.bunny.net"}


class Declaration(Struct, frozen=True):
    face: Face
    at: Location


class FontHints(Struct, frozen=True):
    declarations: tuple[Declaration, ...]
    """The fonts of the page's own ``<style>`` elements."""
    preloads: tuple[bool, ...]
    """Whether each preloaded font has ``crossorigin``, without which it is fetched again."""
    connections: tuple[str, ...]


class Fonts(Struct, frozen=True):
    declarations: tuple[Declaration, ...]
    preloaded: bool
    """Some page preloads a font, or connects early to the font service."""
    wasted_preloads: tuple[CrawledFile, ...]
    unread: tuple[str, ...]
    """Stylesheets that may declare more."""
    roles: FontRoles


@page_reader(Fonts)
def read_font_hints(tree: "LexborHTMLParser", source: PageSource) -> FontHints:
    links = " ".join(source.headers.all("link"))
    preloads = ["crossorigin" in rest.lower() for rest in _PRELOAD_HEADER.findall(links)]
    connections = []
    # The references show whether a search of the whole tree can find anything.
    mentions = {(each.element, each.kind) for each in source.references}
    scope = tree.head if tree.head and ("link", Kind.PRELOAD) not in mentions else tree
    for node in scope.css("link"):
        attributes = node.attributes
        relations = (attributes.get("rel") or "").lower().split()
        if "preload" in relations and (attributes.get("as") or "").lower() == "font":
            preloads.append("crossorigin" in attributes)
        elif "preconnect" in relations:
            url = source.resolve(attributes.get("href") or "") or ""
            connections += [urls.host_of(url)] if urls.is_http(url) else []
    styles = tree.tags("style") if any(element == "css" for element, _ in mentions) else ()
    faces = dict.fromkeys(face for node in styles for face in faces_in(node.text()))
    declared = (
        Declaration(each, Location(source.path, line_of(each.family, source.text)))
        for each in faces
    )
    return FontHints(tuple(declared), tuple(preloads), tuple(connections))


@gatherer
def fonts(pages: Pages, assets: Assets) -> Fonts:
    hints = {page: page.read(read_font_hints) for page in pages}
    found = [declaration for page in pages for declaration in hints[page].declarations]
    font_hosts, unread = set(), []
    for asset in assets:
        if asset.kind not in (Kind.STYLE, Kind.PRELOAD):
            continue
        if (host := _SERVICES.get(urls.host_of(asset.url))) and "family=" in asset.url:
            font_hosts.add(host)
            found += _declared_by(asset, _served_faces(asset.url), pages)
        elif asset.response.state is State.UNVERIFIED and asset.kind is Kind.STYLE:
            unread.append(asset.subject)
        elif asset.response.ok:
            found += _declared_by(asset, faces_in(asset.css), pages)
    hiding = {each.face.family: each.at.where for each in found if not each.face.swaps}
    return Fonts(
        declarations=tuple(found),
        preloaded=any(
            any(each.preloads) or font_hosts.intersection(each.connections)
            for each in hints.values()
        ),
        wasted_preloads=tuple(page for page, each in hints.items() if not all(each.preloads)),
        unread=tuple(unread),
        roles=roles_of(hiding, assets, pages, all_read=not unread),
    )


def _served_faces(url: str) -> Iterator[Face]:
    query = parse_qs(urlsplit(url).query)
    for listed in "|".join(query.get("family", ())).split("|"):
        yield Face(listed.partition(":")[0], query.get("display", [""])[-1].lower())


def _declared_by(asset: Asset, faces: Iterator[Face], pages: Pages) -> list[Declaration]:
    """Locate the fonts in the site's own stylesheet, or else at the link to an external one."""
    if sheet := pages.crawl.stylesheets.get(asset.response.url):
        return [Declaration(face, sheet.at(face.family)) for face in dict.fromkeys(faces)]
    written = asset.reference.written.partition("&")[0]
    return [Declaration(face, asset.used_by[0].at(written)) for face in dict.fromkeys(faces)]
