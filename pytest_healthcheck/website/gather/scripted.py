"""The links that the start page has once its scripts have run."""

from collections.abc import Callable

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.gather.elements import href_of
from pytest_healthcheck.website.gather.net.fetcher import Fetcher
from pytest_healthcheck.website.gather.pages import Pages


@record
class ScriptedLinks:
    read: Callable[[], list[str]]
    """Starts a browser. It raises Unavailable if there is none, and CheckError if it fails."""


@gatherer
def scripted_links(pages: Pages, fetcher: Fetcher, settings: Settings) -> ScriptedLinks:
    def read() -> list[str]:
        from selectolax.lexbor import LexborHTMLParser

        from pytest_healthcheck.website.gather.browser.render import rendering

        address, url = pages.address, pages.start.url
        with rendering(fetcher, settings) as render:
            tree = LexborHTMLParser(render(url))
        if base := tree.css_first("base[href]"):
            url = address.resolve(url, href_of(base)) or url
        written = (href_of(node) for node in tree.css("a[href], area[href]"))
        return [target for each in written if (target := address.resolve(url, each))]

    return ScriptedLinks(read)
