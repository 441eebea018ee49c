"""The pages of a Starlight site, as Astro's content loader reads them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.core.textfile import FileTooLarge, FileUnreadable, read_text
from pytest_healthcheck.core.yamltree import YamlError, YamlLimit, parse_yaml
from pytest_healthcheck.website.evidence.astro.project import files_under
from pytest_healthcheck.website.evidence.astro.starlight import Locales, Starlight
from pytest_healthcheck.website.target.jsconfig.values import Record, Value, from_json, get
from pytest_healthcheck.website.target.stack.settings_files import (
    first_file,
    from_yaml,
    text_or_empty,
)

MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd", ".mdwn", ".mdx", ".mdoc")

_FRONTMATTER = re.compile(r"\A(?:\s*\n)?(---|\+\+\+)(.*?\n)(?:---|\+\+\+)", re.DOTALL)
_CUSTOM_SLUGS = re.compile(r"docsLoader\(\s*\{[^}]*generateId")
_COLLECTIONS = [
    f"{stem}.{end}" for stem in ("content.config", "content/config") for end in ("ts", "mjs", "js")
]


class Doc(Struct, frozen=True):
    file: str
    """Relative to the audited root."""
    path: str
    """Relative to the collection's folder, without the extension."""
    slug: str
    """With its locale. Empty for the root's home page."""
    data: Value
    header: str
    """The source up to the end of the frontmatter."""
    problem: str = ""
    """Why the frontmatter cannot be read. It completes a sentence that starts with the file."""

    def text(self, key: str) -> str:
        value = get(self.data, key)
        return value.strip() if isinstance(value, str) else ""

    def at(self, key: str) -> Location:
        found = re.search(rf"^{key}\s*[:=]", self.header, re.MULTILINE)
        return Location(self.file, self.header.count("\n", 0, found.start()) + 1 if found else None)

    @property
    def is_draft(self) -> bool:
        return get(self.data, "draft") is True

    @property
    def is_404(self) -> bool:
        return self.slug.rpartition("/")[2] == "404"


class Docs(Struct, frozen=True):
    all: tuple[Doc, ...]
    has_custom_slugs: bool
    """The collection generates its slugs with custom code."""

    @property
    def published(self) -> tuple[Doc, ...]:
        return tuple(doc for doc in self.all if not doc.is_draft)


class DocRoute(Struct, frozen=True):
    """A page of the built site."""

    doc: Doc
    locale: str
    slug: str
    """Without the locale."""
    is_fallback: bool = False
    """It shows the default locale's file, because there is no translation."""


class DocRoutes(Struct, frozen=True):
    by_slug: dict[str, DocRoute]
    """Keyed by slug, including the locale."""

    def __iter__(self) -> Iterator[DocRoute]:
        return iter(self.by_slug.values())


@gatherer
def docs(site: Starlight, settings: Settings) -> Docs:
    source = site.project.directory("srcDir", "src")
    folder = source / "content/docs"
    config = text_or_empty(first_file(source, _COLLECTIONS), settings.limits.file_bytes)
    # A collection without a loader, as before Astro 5, also leaves out folders named with "_".
    first = 0 if config and "loader" not in config.lower() else -1
    files = [
        file
        for file in files_under(folder)
        if file.suffix in MARKDOWN
        and not any(name[0] == "_" for name in file.relative_to(folder).parts[first:])
    ]
    if not files:
        raise Skip(f"{site.project.relative(folder)} contains no pages")
    found = (_doc(file, folder, site.project.relative(file), settings.limits) for file in files)
    return Docs(tuple(found), has_custom_slugs=_CUSTOM_SLUGS.search(config) is not None)


@gatherer
def routes(docs: Docs, locales: Locales) -> DocRoutes:
    if docs.has_custom_slugs:
        raise Skip("slugs cannot be read: the docs collection generates them with generateId")
    found = {doc.slug: DocRoute(doc, *locales.split(doc.slug)) for doc in docs.published}
    for route in [route for route in found.values() if route.locale == locales.default]:
        for locale in locales.keys:
            slug = (locales.prefix(locale) + route.slug).rstrip("/")
            found.setdefault(slug, DocRoute(route.doc, locale, route.slug, is_fallback=True))
    return DocRoutes(found)


def slug_of(path: str) -> str:
    """Slugify a file's path as github-slugger does, segment by segment."""

    def is_kept(character: str) -> bool:
        category = unicodedata.category(character)
        return character in "/- " or category[0] in "LM" or category in ("Nd", "Nl", "Pc")

    return normal_slug("".join(filter(is_kept, path.lower())).replace(" ", "-"))


def normal_slug(slug: str) -> str:
    slug = unicodedata.normalize("NFC", slug.strip("/"))
    return "" if slug == "index" else slug.removesuffix("/index")


def _doc(file: Path, folder: Path, relative: str, limits: Limits) -> Doc:
    path = file.relative_to(folder).with_suffix("").as_posix()
    try:
        header, data = _frontmatter(read_text(file, limits.file_bytes).text, limits)
    except (FileTooLarge, YamlLimit) as error:
        raise CheckError(f"{relative}: {error}") from None
    except FileUnreadable as error:
        problem = str(error)
    except YamlError as error:
        problem = f"has frontmatter that is not valid YAML: {error} (line {error.line})"
    except (ValueError, RecursionError) as error:
        problem = f"has frontmatter that is not valid TOML: {error}"
    else:
        custom = get(data, "slug")
        slug = normal_slug(custom) if custom and isinstance(custom, str) else slug_of(path)
        return Doc(relative, path, slug, data, header)
    return Doc(relative, path, slug_of(path), Record(), "", problem)


def _frontmatter(text: str, limits: Limits) -> tuple[str, Value]:
    found = _FRONTMATTER.match(text)
    if found is None:
        return "", Record()
    if found[1] == "+++":
        return found[0], from_json(tomllib.loads(found[2]))
    first_line = text.count("\n", 0, found.start(2)) + 1
    return found[0], from_yaml(parse_yaml(found[2], limits, first_line))
