"""How a Starlight site is searched, and what its Pagefind index holds."""

import json

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.record import record
from pytest_healthcheck.website.gather.astro.docs import Routes
from pytest_healthcheck.website.gather.astro.project import files_under, known
from pytest_healthcheck.website.gather.astro.served import Served
from pytest_healthcheck.website.gather.astro.starlight import VERSIONS_PLUGIN, Starlight
from pytest_healthcheck.website.gather.net.answer import State
from pytest_healthcheck.website.gather.script.values import Call, get

_ENTRY = "pagefind/pagefind-entry.json"
_SEARCH_WORDS = ("search", "algolia", "typesense", "orama")


@record
class Index:
    path: str
    problem: str = ""
    """Why it cannot be used. It completes a sentence that starts with the path."""
    pages: int = 0
    sources: int | None = None
    """How many pages the sources give it, if that is known."""
    sources_are_all: bool = False
    """No plugin or custom page can have added to them."""


@record
class Search:
    config: Location
    provider: str = ""
    """Empty if there is no search."""
    index: Index | None = None


@gatherer
def search(starlight: Starlight, routes: Routes | None, site: Served) -> Search:
    options, project = starlight.options, starlight.project
    at = Location(project.shown(project.config_file))
    for plugin in starlight.plugins:
        if isinstance(plugin, Call) and any(word in plugin.package for word in _SEARCH_WORDS):
            return Search(at, plugin.package)
    if isinstance(override := get(options, "components", "Search"), str):
        return Search(at, override)
    pagefind = known(get(options, "pagefind"), "pagefind")
    if pagefind is False or (pagefind is None and get(options, "prerender") is False):
        found = Search(at)
    else:
        found = Search(at, "Pagefind", _index(starlight, routes, site))
    if found.index is None or found.index.problem:
        known(starlight.unread_plugin or override, "another search")
    return found


def _index(starlight: Starlight, routes: Routes | None, site: Served) -> Index:
    url = site.root + _ENTRY
    path, answer = site.fetcher.address.subject(url), site.fetcher.get(url)
    if answer.state is State.UNVERIFIED:
        raise Skip(f"{path} {answer.outcome}")
    if not answer.ok:
        return Index(path, answer.outcome)
    try:
        languages = json.loads(answer.body)["languages"].values()
        pages = sum(int(language["page_count"]) for language in languages)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return Index(path, "is no Pagefind index")
    if routes is None:
        return Index(path, pages=pages)
    sources = sum(get(r.doc.data, "pagefind") is not False and not r.doc.is_404 for r in routes)
    custom_pages = files_under(starlight.project.place("srcDir", "src") / "pages")
    plain = all(isinstance(p, Call) and p.package == VERSIONS_PLUGIN for p in starlight.plugins)
    return Index(path, "", pages, sources, plain and not any(custom_pages))
