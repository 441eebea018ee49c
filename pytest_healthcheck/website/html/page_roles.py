"""The role of each page on its site, which decides which checks apply to it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from pytest_healthcheck.core.dates import real_date
from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Note, Partial
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.crawl.readers import page_reader
from pytest_healthcheck.website.html.head import Head, read_head
from pytest_healthcheck.website.html.languages import primary
from pytest_healthcheck.website.net import urls

_PAGE_PARAMETER = re.compile(r"[?&](?:page|paged|pg|offset|start)=\d+")
_PAGE_FOLDER = re.compile(r"/(?:page|pagina|seite)/\d+/?$")
_BARE_NUMBER = re.compile(r"/(?:page[_-]?|index)?\d{1,3}/?$")
_LIST = re.compile(
    r"/(?:tags?|categor(?:y|ies|i[ae])|kategorien?|schlagwort|authors?|series)(?:/[^/]*)?/?$"
    r"|/archives?(?:/\d+)*/?$|/product-(?:category|tag)/|^/collections(?:/[^/]*)?/?$"
    r"|/(?:19|20)\d\d/(?:\d\d/){0,2}$|/(?:genindex[^/]*|py-modindex|sitemap)/?$"
)
_TOOL = re.compile(
    r"(?:[a-z]{2}(?:-\w+)?/)?(?:(?:shop|store)/)?"
    r"(?:search|suche|cerca|buscar|(?:log|sign)[-_]?(?:in|up)|register"
    r"|(?:forgot|lost|reset)-password|cart|basket|warenkorb|panier|carrello|carrito"
    r"|checkout|kasse|wish-?list|(?:my-)?account|mein-konto|mon-compte|mi-cuenta"
    r"|(?:wp-)?admin|wp-login)(?:\.php)?(?:/|$)"
)
_TITLE_SEPARATOR = re.compile(" [-|–—·] ")
OWNERSHIP_FILE = re.compile(
    r"/(?:google|yandex_|pinterest-|naver|baidu_verify_(?:code\w*-)?)[0-9a-zA-Z]*\d\w*\.html$"
    r"|/(?:google[0-9a-f]{16}(?:/|\.html)|(?:yandex_|baidu_verify_|naver)[\w-]{8,}\.html)$"
)
"""The files that search engines request as proof of ownership."""
_VERSION = re.compile(
    r"/(?:(?:v\d+(?:[.-][\dx]+)*|(?:(?:pre|version|release)-)?\d+(?:\.[\dx]+)+)"
    r"(?:[-.]?(?:a|b|rc|alpha|beta|dev)[.\d]*)?|latest|stable|next|dev|master|nightly)(?=/)"
)
_DATED_PATH = re.compile(r"/(?:19|20)\d\d[/-]\d\d[/-](?:\d\d[/-])?(?!\d\d/|page/)[^/]")
_BLOG_PATH = re.compile(r"/(?:blogs?|posts?|news|articles?|articoli|notizie|changelog|releases)/.")
_MANUAL_PATH = re.compile(r"/(?:docs?|documentation|guides?|manual|reference|help|wiki)/")
_POST_TYPES = frozenset({"BlogPosting", "NewsArticle", "LiveBlogPosting", "SocialMediaPosting"})
_LIST_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})


class PageRole(Struct, frozen=True, eq=False):
    page: Page
    head: Head
    is_variant: bool
    """It is another address of the page that its canonical names."""
    is_fallback: bool
    """It shows the original text in place of a missing translation."""
    is_continuation: bool
    """It is the second or a later page of a list."""
    is_list: bool
    is_tool: bool
    """A search form, a sign-in page, a cart or the like."""
    is_post: bool
    """It is a dated article, which is not expected to be kept up to date."""
    version: str
    """The version of the documentation that it belongs to, if its site has several."""
    is_archived: bool
    """It is a version's copy of a page that exists outside that version too."""


class PageRoles(Struct, frozen=True, dict=True):
    """The indexable pages."""

    all: tuple[PageRole, ...]
    pages: Pages

    def __iter__(self) -> Iterator[PageRole]:
        return iter(self.all)

    @cached_property
    def originals(self) -> tuple[PageRole, ...]:
        """The pages that are not copies of another page, and so do not repeat its faults."""
        return tuple(each for each in self.all if not (each.is_variant or each.is_fallback))

    @cached_property
    def shells(self) -> tuple[PageRole, ...]:
        """The pages whose body a script fills, if the crawl did not run scripts."""
        unrendered = () if self.pages.crawl.rendered else self.originals
        return tuple(each for each in unrendered if each.page.is_shell)

    @cached_property
    def with_body(self) -> tuple[PageRole, ...]:
        shells = set(self.shells)
        return tuple(each for each in self.originals if each not in shells)

    @property
    def skipped_shells(self) -> tuple[Note | Partial, ...]:
        """What a check of page bodies yields to list the script shells that it skipped."""
        if not (paths := tuple(each.page.path for each in self.shells)):
            return ()
        return Note(f"{len(paths):,} not judged because a script fills them", paths), Partial()

    def of(self, url: str) -> PageRole | None:
        """Return the role of the page that a URL leads to."""
        page = self.pages.crawl.page(url)
        return self._by_page.get(page) if page else None

    @cached_property
    def _by_page(self) -> dict[Page, PageRole]:
        return {each.page: each for each in self.all}


page_reader(PageRoles)(read_head)


@gatherer
def page_roles(pages: Pages) -> PageRoles:
    judged = [page for page in pages.indexable if not OWNERSHIP_FILE.search(page.path)]
    if not judged:
        raise Skip("no page is indexable")
    versions = {page: _version(page, pages) for page in judged}
    # One folder that is named like a version may just hold a release's notes.
    twins = Counter(version for version, has_twin in versions.values() if has_twin)
    sizes = Counter(version for version, _ in versions.values())
    found = []
    for page in judged:
        head, (version, has_twin) = page.read(read_head), versions[page]
        is_continuation = _first_of_series(page, pages) is not None
        is_list = is_continuation or _is_list(page, head)
        found.append(
            PageRole(
                page=page,
                head=head,
                is_variant=_is_variant(page, head, pages),
                is_fallback=_is_fallback(page, head),
                is_continuation=is_continuation,
                is_list=is_list,
                is_tool=bool(_TOOL.match(urls.stem_of(page.url), len(pages.address.root))),
                is_post=not is_list and page is not pages.start and _is_post(page, head),
                version=head.version or (version if sizes[version] > 1 or has_twin else ""),
                is_archived=has_twin and twins[version] > 1,
            )
        )
    return PageRoles(tuple(found), pages)


def _version(page: Page, pages: Pages) -> tuple[str, bool]:
    """Return the path's version folder, and whether the same path exists without it."""
    start = len(pages.address.root) - 1
    found = _VERSION.search(page.url, start)
    if found is None:
        return "", False
    return found[0], page.url[: found.start()] + page.url[found.end() :] in pages.crawl.pages


def _first_of_series(page: Page, pages: Pages) -> str | None:
    """Return the URL of the list that a page continues, without its trailing slash."""
    stem = urls.stem_of(page.url)
    if _PAGE_PARAMETER.search(page.url):
        return stem.rstrip("/")
    folder = _PAGE_FOLDER.search(stem)
    found = folder or _BARE_NUMBER.search(stem, len(pages.address.origin))
    if found is None:
        return None
    bare = stem[: found.start()]
    first = pages.crawl.pages.get(bare + "/") or pages.crawl.pages.get(bare)
    if first is None:
        return None
    # /blog/2/ continues /blog/ if it is a list too. /products/2/ is a page of its own.
    ours, theirs = page.read(read_head), first.read(read_head)
    name = _TITLE_SEPARATOR.split(first.title)[0]
    is_named_alike = page.title.startswith(name) or ours.heading == theirs.heading
    return bare if ours.is_teasers or (folder and is_named_alike) else None


def _is_list(page: Page, head: Head) -> bool:
    if _LIST.search(urls.stem_of(page.path)) or _LIST_TYPES.intersection(head.types):
        return True
    # The teasers under a short post are related posts.
    return head.is_teasers and not head.has_published_time and _POST_TYPES.isdisjoint(head.types)


def _is_variant(page: Page, head: Head, pages: Pages) -> bool:
    if len(head.canonicals) != 1 or not pages.address.is_internal(head.canonicals[0]):
        return False
    clean = pages.crawl.page(head.canonicals[0])
    if clean is None or clean is page or not clean.indexable:
        return False
    theirs = clean.read(read_head)
    if any(pages.crawl.pages.get(url) is page for url in theirs.canonicals):
        return False
    own, other = (urls.stem_of(each.url).rstrip("/").lower() for each in (page, clean))
    if page.digest == clean.digest or (_first_of_series(page, pages) or "").lower() == other:
        return True
    # A template that makes the start page every page's canonical often repeats its title too.
    same_heading = bool(head.heading) and head.heading == theirs.heading
    if own == other or clean is pages.start:
        return own == other
    return same_heading or (bool(page.title) and page.title == clean.title)


def _is_fallback(page: Page, head: Head) -> bool:
    """Starlight marks the original's text with its own language, under the locale's path."""
    outer, inner, path = head.language.lower(), head.main_language.lower(), page.path.lower()
    if not (outer and inner) or outer == inner:
        return False
    if primary(outer) == primary(inner):
        return "-" in outer and f"/{outer}/" in path
    return bool(head.alternates) or primary(outer) in map(primary, path.split("/"))


def _is_post(page: Page, head: Head) -> bool:
    path = urls.stem_of(page.path)
    if _DATED_PATH.search(path) and not _MANUAL_PATH.search(path):
        return True
    if real_date(head.published) is None:
        return False
    if _POST_TYPES.intersection(head.types) or _BLOG_PATH.search(path):
        return True
    # WordPress calls every page an article in Open Graph, but not in its JSON-LD.
    kinds = head.types or (head.og_type.title(),)
    is_article = head.has_published_time or "Article" in kinds
    return is_article and "TechArticle" not in head.types and not _MANUAL_PATH.search(path)
