"""Requests a Starlight site's drafts, version roots and pagination links."""

from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.evidence.astro.docs import Doc, DocRoutes, Docs
from pytest_healthcheck.website.evidence.astro.live_pages import LivePage, LivePages
from pytest_healthcheck.website.evidence.astro.project import require_known
from pytest_healthcheck.website.evidence.astro.sidebar import Sidebar
from pytest_healthcheck.website.evidence.astro.starlight import (
    VERSIONS_PLUGIN,
    Locales,
    Starlight,
    Versions,
)
from pytest_healthcheck.website.net.parallel import parallel_map
from pytest_healthcheck.website.target.jsconfig.values import get

DIRECTIONS = ("prev", "next")

_THREADS = 8


class Draft(Struct, frozen=True):
    doc: Doc
    page: LivePage
    is_served: bool


class Drafts(Struct, frozen=True):
    all: tuple[Draft, ...]


@gatherer
def drafts(docs: Docs, routes: DocRoutes, site: LivePages) -> Drafts:
    def probe(doc: Doc) -> Draft:
        url = site.url_of(doc.slug)
        page, other = site.get(url), routes.by_slug.get(doc.slug)
        stays = site.slug_at(page.response.url) == doc.slug and page.refresh_target is None
        replaced = other is not None and (page.is_fallback or not other.is_fallback)
        return Draft(doc, page, page.response.ok and stays and not replaced)

    return Drafts(tuple(parallel_map(probe, [doc for doc in docs.all if doc.is_draft], _THREADS)))


class VersionRoots(Struct, frozen=True):
    by_version: dict[str, LivePage]
    """If the docs root redirects, it is included under the empty slug."""
    listed_at: Location


@gatherer
def version_roots(
    starlight: Starlight, versions: Versions, locales: Locales, site: LivePages
) -> VersionRoots:
    if not versions.slugs:
        require_known(starlight.unreadable_plugin, "the list of plugins")
        raise Skip(f"the site does not use {VERSIONS_PLUGIN}")
    prefix = locales.prefix(locales.default)
    roots = {slug: site.follow(site.url_of(prefix + slug)) for slug in versions.slugs}
    home = site.follow(site.root)
    if home.refresh_target or home.response.hops:
        roots[""] = home
    return VersionRoots(roots, Location(starlight.project.relative(starlight.project.config_file)))


class PagerLink(Struct, frozen=True):
    """A previous or next link that has no source file."""

    written: str
    at: Location
    response: Response | None
    """None if the link is not a valid URL."""
    omits_base: bool = False


class Pagination(Struct, frozen=True):
    enabled: bool
    links: tuple[PagerLink, ...]


@gatherer
def pagination(
    starlight: Starlight, routes: DocRoutes, sidebar: Sidebar, locales: Locales, site: LivePages
) -> Pagination:
    enabled = require_known(get(starlight.options, "pagination"), "pagination") is not False
    links = list(_frontmatter_links(routes, site))
    for slug, file in sidebar.without_source.items() if enabled else ():
        path = (locales.prefix(locales.default) + slug).rstrip("/")
        # A sidebar may also link to a file, which has no trailing slash.
        url = site.url_of(path) if "." not in path.rpartition("/")[2] else site.root + path
        links.append(PagerLink(f"/{slug}", Location(file), site.response(url)))
    return Pagination(enabled, tuple(links))


def _frontmatter_links(routes: DocRoutes, site: LivePages) -> Iterator[PagerLink]:
    address = site.fetcher.address
    for doc in (route.doc for route in routes if not route.is_fallback):
        for direction in DIRECTIONS:
            written = get(doc.data, direction, "link")
            if not isinstance(written, str):
                continue
            url = address.resolve(site.url_of(doc.slug), written)
            if url is None:
                yield PagerLink(written, doc.at(direction), None)
            elif address.is_internal(url) and site.slug_at(url) not in routes.by_slug:
                # Starlight adds the base to a sidebar's links, but not to these.
                omits_base = site.slug_at(site.root + written.lstrip("/")) in routes.by_slug
                yield PagerLink(written, doc.at(direction), site.response(url), omits_base)
