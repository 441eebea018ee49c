"""Where a browser plugs into the crawl of a site whose pages are an empty script shell.

The crawl calls ``render`` only for a page that is such a shell: for the start page first, and
then from any of its threads. The HTML that comes back replaces the page's body: references, page
readers and lines all see it. The gatherer runs for each crawl, so it looks for no browser before
the first call.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.gather.net.fetcher import Fetcher


@record
class Renderer:
    render: Callable[[str], str]
    """Gives a URL's HTML once its scripts have run.

    It raises Unavailable if there is no browser, and CheckError if this one page fails.
    """
    close: Callable[[], None] = lambda: None


@gatherer
def renderer(fetcher: Fetcher, settings: Settings, cleanup: ExitStack) -> Renderer:
    own = cleanup.enter_context(ExitStack())

    @cache
    def started() -> Callable[[str], str]:
        from pytest_healthcheck.website.gather.browser.render import rendering

        return own.enter_context(rendering(fetcher, settings))

    return Renderer(lambda url: started()(url), own.close)
