"""The options of a project's ``starlight()`` integration."""

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.evidence.astro.project import AstroProject, call_of, require_known
from pytest_healthcheck.website.target.jsconfig.values import (
    Call,
    Record,
    Unknown,
    Value,
    get,
    items,
)

ROOT_LOCALE = "root"
VERSIONS_PLUGIN = "starlight-versions"


class Starlight(Struct, frozen=True):
    project: AstroProject
    options: Value

    @property
    def plugins(self) -> tuple[Value, ...]:
        return items(get(self.options, "plugins"))

    def plugin(self, package: str) -> Call | None:
        return call_of(package, self.plugins)

    @property
    def unreadable_plugin(self) -> Unknown | None:
        """An entry of the plugin list that cannot be read, and so could be any plugin."""
        return next((plugin for plugin in self.plugins if type(plugin) is Unknown), None)


class Locales(Struct, frozen=True):
    keys: tuple[str, ...]
    """Each is its folder's name, except ``root``, which has no folder."""
    default: str

    def prefix(self, locale: str) -> str:
        return "" if locale == ROOT_LOCALE else f"{locale}/"

    def split(self, path: str) -> tuple[str, str]:
        """Split a slug or a file's path into its locale and the rest."""
        first, _, rest = path.partition("/")
        return (first, rest) if first in self.keys and first != ROOT_LOCALE else (ROOT_LOCALE, path)


class Versions(Struct, frozen=True):
    """The archives of starlight-versions. Each is a folder in its locale."""

    slugs: tuple[str, ...]

    def of(self, slug: str) -> str | None:
        """Return the version that a slug without its locale belongs to. None is the current one."""
        return next((v for v in self.slugs if f"{slug}/".startswith(f"{v}/")), None)


@gatherer
def starlight(project: AstroProject) -> Starlight:
    integration = project.starlight
    if integration is None:
        raise Skip(f"{project.config_file.name} does not use the starlight() integration")
    options = integration.argument() if isinstance(integration, Call) else integration
    return Starlight(project, options)


@gatherer
def locales(site: Starlight) -> Locales:
    configured = require_known(get(site.options, "locales"), "locales")
    if not isinstance(configured, Record):
        return _astro_locales(require_known(get(site.project.config, "i18n"), "i18n"))
    require_known(configured.rest, "locales")
    keys = tuple(key for key, value in configured.fields.items() if value) or (ROOT_LOCALE,)
    default = require_known(get(site.options, "defaultLocale"), "defaultLocale")
    if keys == (ROOT_LOCALE,) or not isinstance(default, str):
        default = keys[0] if len(keys) == 1 else ROOT_LOCALE
    return Locales(keys, default)


def _astro_locales(i18n: Value) -> Locales:
    """Read Astro's own ``i18n`` option, which Starlight uses if it has no ``locales``."""
    default = require_known(get(i18n, "defaultLocale"), "i18n")
    prefixed = require_known(get(i18n, "routing", "prefixDefaultLocale"), "i18n")
    keys, default_key = [], ROOT_LOCALE
    for locale in items(get(i18n, "locales")):
        key = str(require_known(locale if isinstance(locale, str) else get(locale, "path"), "i18n"))
        if default in (key, *items(get(locale, "codes"))):
            key = default_key = key if prefixed else ROOT_LOCALE
        keys.append(key)
    return Locales(tuple(keys) or (ROOT_LOCALE,), default_key)


@gatherer
def versions(site: Starlight) -> Versions:
    plugin = site.plugin(VERSIONS_PLUGIN)
    listed = items(get(plugin.argument(), "versions")) if plugin else ()
    slugs = (require_known(get(version, "slug"), "the list of versions") for version in listed)
    return Versions(tuple(slug.strip("/") for slug in slugs if isinstance(slug, str)))
