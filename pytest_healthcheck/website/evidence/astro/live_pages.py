"""Requests pages of the audited site by their slugs."""

from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.http.response import Cause, Failure, Response, State
from pytest_healthcheck.website.crawl.crawl_result import Crawl
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.evidence.astro.docs import normal_slug
from pytest_healthcheck.website.evidence.astro.project import AstroProject
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.target.jsconfig.values import get


class LivePage(Struct, frozen=True):
    """The response that a visitor gets at a URL."""

    path: str
    response: Response
    refresh_target: str | None = None
    """The target of the page's meta refresh, which is how a static build redirects."""
    is_fallback: bool = False
    """Its ``<main>`` declares a different language from the page."""


class LivePages(Struct, frozen=True):
    root: str
    """The audited URL of the project's base."""
    suffix: str
    """What follows a slug in a page's URL."""
    fetcher: Fetcher
    crawl: Crawl

    def url_of(self, slug: str) -> str:
        return self.root + (quote(slug, errors="replace") + self.suffix if slug else "")

    def slug_at(self, url: str) -> str | None:
        if not f"{url}/".startswith(self.root):
            return None
        return normal_slug(unquote(urls.stem_of(url)[len(self.root) :]))

    def get(self, url: str) -> LivePage:
        """Request a page. The site's catch-all page counts as a soft 404."""
        path, response = self.fetcher.address.subject(url), self.fetcher.get(url)
        if not response.ok:
            return LivePage(path, response)
        title, refresh, is_fallback = _parse(response.body)
        made_up = self.crawl.made_up
        is_home = self.slug_at(response.url) == "" and not response.hops
        if made_up.ok and not is_home and title == _parse(made_up.body)[0]:
            soft = Failure(Cause.SOFT_404, "returns the site's page for unknown paths")
            return LivePage(path, replace(response, failure=soft))
        refresh_target = self.fetcher.address.resolve(response.url, refresh) if refresh else None
        return LivePage(path, response, refresh_target, is_fallback)

    def follow(self, url: str) -> LivePage:
        """Request a page and follow its meta refresh."""
        page = self.get(url)
        target = page.refresh_target
        return replace(page, response=self.get(target).response) if target else page

    def response(self, url: str) -> Response:
        """Return a link's response, reusing the crawl's if it has one."""
        crawled = self.crawl.response(url)
        return crawled if crawled.state is not State.UNVERIFIED else self.get(url).response


@gatherer
def live_pages(project: AstroProject, fetcher: Fetcher, pages: Pages) -> LivePages:
    address, config, crawl = fetcher.address, project.config, pages.crawl
    if address.production is not None and address.from_folder:
        root = address.audited(address.production)
    else:
        base = address.origin + project.base
        root = base if any(f"{url}/".startswith(base) for url in crawl.pages) else address.root
    if get(config, "trailingSlash") == "never":
        suffix = ""
    else:
        suffix = ".html" if get(config, "build", "format") == "file" else "/"
    return LivePages(root, suffix, fetcher, crawl)


def _parse(body: bytes) -> tuple[str, str, bool]:
    """Return a page's title and heading, its refresh's target, and whether it is a fallback."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(decode(body).text)

    def attribute(selector: str, name: str) -> str:
        node = tree.css_first(selector)
        return (node.attributes.get(name) or "") if node is not None else ""

    title = "\n".join(node.text() for node in tree.css("head > title, h1"))
    refresh = attribute("meta[http-equiv=refresh i]", "content").partition("=")[2].strip("'\" ")
    main = attribute("main", "lang").lower()
    return title, refresh, main not in ("", attribute("html", "lang").lower())
