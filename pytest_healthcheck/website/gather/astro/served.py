"""Asks the audited site for the pages that the sources promise, or must not give."""

from dataclasses import replace
from urllib.parse import quote, unquote

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.astro.docs import normal_slug
from pytest_healthcheck.website.gather.astro.project import AstroProject
from pytest_healthcheck.website.gather.crawl.result import Crawl
from pytest_healthcheck.website.gather.net.answer import Answer, Cause, Failure, State
from pytest_healthcheck.website.gather.net.fetcher import Fetcher
from pytest_healthcheck.website.gather.pages import Pages
from pytest_healthcheck.website.gather.script.values import get


@record
class Shown:
    """What a visitor gets at an address."""

    path: str
    answer: Answer
    moves_to: str | None = None
    """Where the page's meta refresh leads. A static build redirects in this way."""
    is_fallback: bool = False
    """Its main text is marked as another language than the page."""


@record
class Served:
    root: str
    """The audited URL of the project's base."""
    ending: str
    """What follows a slug in a page's URL."""
    fetcher: Fetcher
    crawl: Crawl

    def url_of(self, slug: str) -> str:
        return self.root + (quote(slug, errors="replace") + self.ending if slug else "")

    def slug_at(self, url: str) -> str | None:
        if not f"{url}/".startswith(self.root):
            return None
        return normal_slug(unquote(urls.stem_of(url)[len(self.root) :]))

    def show(self, url: str) -> Shown:
        """Get a page. Where the site answers every path, its stand-in page is no page."""
        path, answer = self.fetcher.address.subject(url), self.fetcher.get(url)
        if not answer.ok:
            return Shown(path, answer)
        title, refresh, is_fallback = _read(answer.body)
        made_up = self.crawl.made_up
        is_home = self.slug_at(answer.url) == "" and not answer.hops
        if made_up.ok and not is_home and title == _read(made_up.body)[0]:
            soft = Failure(Cause.SOFT_404, "gives the page of a path that does not exist")
            return Shown(path, replace(answer, failure=soft))
        moves_to = self.fetcher.address.resolve(answer.url, refresh) if refresh else None
        return Shown(path, answer, moves_to, is_fallback)

    def arrive(self, url: str) -> Shown:
        """Get a page, and where it leads on to."""
        shown = self.show(url)
        return replace(shown, answer=self.show(shown.moves_to).answer) if shown.moves_to else shown

    def answer(self, url: str) -> Answer:
        """Give a link's answer, from the crawl if that has one."""
        crawled = self.crawl.answer(url)
        return crawled if crawled.state is not State.UNVERIFIED else self.show(url).answer


@gatherer
def served(project: AstroProject, fetcher: Fetcher, pages: Pages) -> Served:
    address, config, crawl = fetcher.address, project.config, pages.crawl
    if address.production is not None and address.from_folder:
        root = address.audited(address.production)
    else:
        base = address.origin + project.base
        root = base if any(f"{url}/".startswith(base) for url in crawl.pages) else address.root
    if get(config, "trailingSlash") == "never":
        ending = ""
    else:
        ending = ".html" if get(config, "build", "format") == "file" else "/"
    return Served(root, ending, fetcher, crawl)


def _read(body: bytes) -> tuple[str, str, bool]:
    """Give a page's title and heading, its refresh's target, and whether it is a fallback."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(body.decode("utf-8", "replace"))

    def attribute(selector: str, name: str) -> str:
        node = tree.css_first(selector)
        return (node.attributes.get(name) or "") if node is not None else ""

    title = "\n".join(node.text() for node in tree.css("head > title, h1"))
    refresh = attribute("meta[http-equiv=refresh i]", "content").partition("=")[2].strip("'\" ")
    main = attribute("main", "lang").lower()
    return title, refresh, main not in ("", attribute("html", "lang").lower())
