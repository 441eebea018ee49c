"""A Starlight site's search provider and its Pagefind index."""

import json

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.evidence.astro.docs import DocRoutes
from pytest_healthcheck.website.evidence.astro.live_pages import LivePages
from pytest_healthcheck.website.evidence.astro.project import files_under, require_known
from pytest_healthcheck.website.evidence.astro.starlight import VERSIONS_PLUGIN, Starlight
from pytest_healthcheck.website.target.jsconfig.values import Call, get

_ENTRY = "pagefind/pagefind-entry.json"
_SEARCH_WORDS = ("search", "algolia", "typesense", "orama")


class PagefindIndex(Struct, frozen=True):
    path: str
    problem: str = ""
    """Why it cannot be used. It completes a sentence that starts with the path."""
    pages: int = 0
    sources: int | None = None
    """The number of source pages that should be indexed, if known."""
    sources_are_complete: bool = False
    """No plugin or custom page can have added more pages."""


class Search(Struct, frozen=True):
    config: Location
    provider: str = ""
    """Empty if there is no search."""
    index: PagefindIndex | None = None


@gatherer
def search(starlight: Starlight, routes: DocRoutes | None, site: LivePages) -> Search:
    options, project = starlight.options, starlight.project
    at = Location(project.relative(project.config_file))
    for plugin in starlight.plugins:
        if isinstance(plugin, Call) and any(word in plugin.package for word in _SEARCH_WORDS):
            return Search(at, plugin.package)
    if isinstance(override := get(options, "components", "Search"), str):
        return Search(at, override)
    pagefind = require_known(get(options, "pagefind"), "pagefind")
    if pagefind is False or (pagefind is None and get(options, "prerender") is False):
        found = Search(at)
    else:
        found = Search(at, "Pagefind", _index(starlight, routes, site))
    if found.index is None or found.index.problem:
        require_known(starlight.unreadable_plugin or override, "another search")
    return found


def _index(starlight: Starlight, routes: DocRoutes | None, site: LivePages) -> PagefindIndex:
    url = site.root + _ENTRY
    path, response = site.fetcher.address.subject(url), site.fetcher.get(url)
    if response.state is State.UNVERIFIED:
        raise Skip(f"{path} {response.outcome}")
    if not response.ok:
        return PagefindIndex(path, response.outcome)
    try:
        languages = json.loads(response.body)["languages"].values()
        pages = sum(int(language["page_count"]) for language in languages)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return PagefindIndex(path, "is not a Pagefind index")
    if routes is None:
        return PagefindIndex(path, pages=pages)
    sources = sum(get(r.doc.data, "pagefind") is not False and not r.doc.is_404 for r in routes)
    custom_pages = files_under(starlight.project.directory("srcDir", "src") / "pages")
    plain = all(isinstance(p, Call) and p.package == VERSIONS_PLUGIN for p in starlight.plugins)
    return PagefindIndex(path, "", pages, sources, plain and not any(custom_pages))
