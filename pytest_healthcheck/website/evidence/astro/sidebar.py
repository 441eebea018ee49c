"""Which pages a Starlight site's sidebars list."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from urllib.parse import unquote

from msgspec import Struct, field

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.evidence.astro.docs import DocRoute, DocRoutes, normal_slug
from pytest_healthcheck.website.evidence.astro.starlight import Locales, Starlight, Versions
from pytest_healthcheck.website.target.jsconfig.values import Unknown, Value, get, items
from pytest_healthcheck.website.target.stack.settings_files import read_data

_ABSOLUTE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_TOPICS_PLUGINS = ("starlight-sidebar-topics", "starlight-sidebar-topics-dropdown")


class _Menu(Struct):
    """One sidebar, flattened."""

    file: str
    slugs: set[str] = field(default_factory=set)
    directories: set[str] = field(default_factory=set)
    unreadable: str = ""

    def add(self, entries: Value, prefix: str = "") -> None:
        for entry in items(entries):
            slug = entry if isinstance(entry, str) else get(entry, "slug")
            link, directory = get(entry, "link"), get(entry, "autogenerate", "directory")
            children = get(entry, "items")
            if isinstance(slug, str):
                self.slugs.add(normal_slug(prefix + slug))
            elif isinstance(directory, str):
                self.directories.add((prefix + directory.strip("/")).rstrip("/"))
            elif isinstance(link, str) and not _ABSOLUTE.match(link):
                path = unquote(re.split(r"[?#]", link)[0]).removesuffix(".html")
                self.slugs.add(normal_slug(prefix + path.lstrip("/")))
            elif not isinstance(link, str) and not isinstance(children, tuple):
                self._record_unknown(slug, link, directory)
            if isinstance(children, tuple):
                self.add(children, prefix)
            elif not isinstance(slug, str) and not isinstance(directory, str):
                self._record_unknown(children)

    def _record_unknown(self, *values: Value) -> None:
        reasons = (value.reason for value in values if isinstance(value, Unknown))
        self.unreadable = self.unreadable or next(reasons, "")

    def lists(self, slug: str, path: str) -> bool:
        """``autogenerate`` matches file paths; all other items match slugs."""
        return slug in self.slugs or any(
            f"{path}/".startswith(f"{directory}/") or not directory
            for directory in self.directories
        )


class Sidebar(Struct, frozen=True):
    expected: tuple[DocRoute, ...]
    """The pages that belong in a sidebar, without fallbacks."""
    unlisted: tuple[DocRoute, ...]
    """Expected pages that no readable sidebar item lists."""
    unreadable: str
    """Why part of the sidebar, which might list them, cannot be read."""
    without_source: dict[str, str]
    """The slugs that are listed and have no source file, each with the file that lists it."""


@gatherer
def sidebar(
    site: Starlight, routes: DocRoutes, locales: Locales, versions: Versions, settings: Settings
) -> Sidebar:
    menus = {None: _current(site)} | {
        slug: _archived(site, slug, settings) for slug in versions.slugs
    }
    excluded = list(_excluded_globs(site))
    expected, unlisted, unreadable = [], [], ""
    for route in routes:
        version = versions.of(route.slug)
        if route.is_fallback or route.slug in ("", version) or _is_exempt(route, excluded):
            continue
        expected.append(route)
        if not menus[version].lists(route.slug, locales.split(route.doc.path)[1]):
            unlisted.append(route)
            unreadable = unreadable or menus[version].unreadable
    sources = {route.slug for route in routes}
    orphaned = {slug: menu.file for menu in menus.values() for slug in sorted(menu.slugs - sources)}
    return Sidebar(tuple(expected), tuple(unlisted), unreadable, orphaned)


def _current(site: Starlight) -> _Menu:
    menu = _Menu(site.project.relative(site.project.config_file))
    topics = next(filter(None, map(site.plugin, _TOPICS_PLUGINS)), None)
    entries = topics.argument() if topics else get(site.options, "sidebar")
    menu.add(entries)
    if entries is None:
        menu.directories.add("")
    if (plugin := site.unreadable_plugin) and not menu.unreadable:
        menu.unreadable = plugin.reason
    return menu


def _archived(site: Starlight, version: str, settings: Settings) -> _Menu:
    file = site.project.directory("srcDir", "src") / f"content/versions/{version}.json"
    menu = _Menu(site.project.relative(file))
    entries = get(read_data(file, settings.limits), "sidebar")
    menu.add(entries, f"{version}/")
    # Without the file, the plugin has not archived the sidebar yet.
    if not isinstance(entries, tuple):
        menu.directories.add("")
    return menu


def _excluded_globs(site: Starlight) -> Iterator[str]:
    """List globs for paths that a plugin navigates itself, or excludes from its sidebars."""
    if blog := site.plugin("starlight-blog"):
        prefix = get(blog.argument(), "prefix")
        yield f"/{prefix.strip('/') if isinstance(prefix, str) else 'blog'}/*"
    for topics in filter(None, map(site.plugin, _TOPICS_PLUGINS)):
        unlisted = getattr(get(topics.argument(1), "topics"), "fields", {}).values()
        for glob in items((get(topics.argument(1), "exclude"), *unlisted)):
            if isinstance(glob, str):
                yield glob.replace("**/", "*")


def _is_exempt(route: DocRoute, excluded: list[str]) -> bool:
    doc = route.doc
    return (
        doc.is_404
        or doc.text("template") == "splash"
        or get(doc.data, "sidebar", "hidden") is True
        # starlight-sidebar-topics uses this key for deliberately unlisted pages.
        or bool(doc.text("topic"))
        or any(
            fnmatchcase(f"/{slug}", glob) for glob in excluded for slug in (route.slug, doc.slug)
        )
    )
