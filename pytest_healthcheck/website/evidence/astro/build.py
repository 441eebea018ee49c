"""Compares an Astro project's output folder with its sources."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.evidence.astro.docs import MARKDOWN, DocRoutes, normal_slug
from pytest_healthcheck.website.evidence.astro.project import (
    AstroProject,
    files_under,
    require_known,
)
from pytest_healthcheck.website.target.folder import Folder
from pytest_healthcheck.website.target.jsconfig.values import get
from pytest_healthcheck.website.target.site import Site

_PAGE_SOURCES = (".astro", ".html", *MARKDOWN)
# Such a page is rendered on demand, or may return no body, so no file is written.
_MAY_WRITE_NOTHING = re.compile(r"\bprerender\s*=\s*(?!true\b)\S|\bnew Response\(|Astro\.rewrite\(")
_LOCAL = re.compile(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?![\w.-])")
_URL_ATTRIBUTES = ("src", "href", "srcset", "poster", "action", "component-url", "renderer-url")
_CSS_URL = re.compile(r"""url\(\s*["']?([^"')\s]+)""")
_CHUNK = re.compile(r"""\b(?:from|import)\s*\(?\s*["'`]\./([^"'`/]+\.[\w-]{8}\.js)["'`]""")
_FEED_URL = re.compile(r"<(?:loc|link)>([^<]+)")


class Build(Struct, frozen=True):
    folder: str
    routes: int
    missing_pages: tuple[tuple[str, str], ...]
    """Each route's path, with its source file."""
    missing_assets: tuple[tuple[str, Location], ...]
    local_origins: tuple[tuple[str, Location], ...]
    has_404: bool


@gatherer
def build(project: AstroProject, docs: DocRoutes | None, site: Site, settings: Settings) -> Build:
    output = _output(project, site)
    folder, limits = Folder(output), settings.limits
    routes = dict(_static_routes(project, limits))
    routes |= (
        {slug: r.doc.file for slug, r in docs.by_slug.items() if slug != "404"} if docs else {}
    )
    assets = get(project.config, "build", "assets")
    assets = assets.strip("/") if isinstance(assets, str) else "_astro"
    # Assets are recognised by their folder, because a base or a CDN prefix may precede it.
    asset = re.compile(rf"(?:^|/)({re.escape(assets)}/[^?#\s,]+)")
    own_hosts = _own_hosts(project, site)
    missing, local = [], []
    for file in files_under(output):
        for reference in _references(file, assets, limits):
            if origin := _LOCAL.match(reference):
                local.append((origin[0], Location(project.relative(file))))
            is_own = "//" not in reference or reference.startswith(own_hosts)
            if is_own and (found := asset.search(reference)) and not folder.file_at(found[1]):
                missing.append((found[1], Location(project.relative(file))))
    return Build(
        folder=project.relative(output),
        routes=len(routes),
        missing_pages=tuple(
            (f"/{slug}", file) for slug, file in routes.items() if not _has_page(folder, slug)
        ),
        missing_assets=tuple(dict.fromkeys(missing)),
        local_origins=tuple(dict.fromkeys(local)),
        has_404=_has_page(folder, "404"),
    )


def _output(project: AstroProject, site: Site) -> Path:
    if require_known(get(project.config, "output"), "output") == "server":
        raise Skip("the output is a server, which renders its pages on demand")
    output = site.dir or project.directory("outDir", "dist")
    # An adapter separates the static files from the server's.
    if get(project.config, "adapter") and os.path.isdir(output / "client"):
        output /= "client"
    if not any(file.suffix == ".html" for file in files_under(output)):
        raise Skip(f"there is no build in {project.relative(output)}/: run astro build")
    return output


def _own_hosts(project: AstroProject, site: Site) -> tuple[str, ...]:
    prefixes = (get(project.config, "build", "assetsPrefix"), site.production_url)
    return tuple(prefix for prefix in prefixes if prefix and isinstance(prefix, str))


def _static_routes(project: AstroProject, limits: Limits) -> Iterator[tuple[str, str]]:
    pages = project.directory("srcDir", "src") / "pages"
    for file in files_under(pages):
        path = file.relative_to(pages).with_suffix("")
        is_static = not any(part[0] == "_" or "[" in part for part in path.parts)
        is_page = is_static and file.suffix in _PAGE_SOURCES
        if is_page and not _MAY_WRITE_NOTHING.search(_text(file, limits)):
            yield normal_slug(path.as_posix()), project.relative(file)


def _has_page(folder: Folder, slug: str) -> bool:
    return folder.file_at(quote(slug, errors="surrogateescape") + "/") is not None


def _references(file: Path, assets: str, limits: Limits) -> Iterator[str]:
    if file.suffix == ".html":
        yield from _in_page(_text(file, limits))
    elif file.suffix == ".css":
        yield from _CSS_URL.findall(_text(file, limits))
    elif file.suffix == ".xml":
        yield from _FEED_URL.findall(_text(file, limits))
    elif file.suffix == ".js" and file.parent.name == assets:
        yield from (f"{assets}/{name}" for name in _CHUNK.findall(_text(file, limits)))


def _in_page(html: str) -> Iterator[str]:
    """List the URLs that a page uses, but not those that it only displays, as in code samples."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    for node in tree.css(", ".join(f"[{name}]" for name in _URL_ATTRIBUTES)):
        attributes = node.attributes
        for value in filter(None, map(attributes.get, _URL_ATTRIBUTES)):
            # A tutorial's link that spells out a local address refers to the reader's machine.
            if node.tag == "a" and _LOCAL.match(value) and value.split("/")[2] in node.text():
                continue
            yield from re.split(r"\s*,\s+", value) if "srcset" in attributes else (value,)
    for node in tree.css("meta[property^='og:'], meta[name='twitter:image']"):
        if (content := node.attributes.get("content") or "").startswith(("http", "/")):
            yield content
    for node in tree.css("style"):
        yield from _CSS_URL.findall(node.text())


def _text(file: Path, limits: Limits) -> str:
    try:
        return read_text(file, limits.page_bytes).text
    except FileUnreadable as error:
        raise CheckError(f"{file.name} {error}".replace("file-bytes", "page-bytes")) from None
