"""Where a browser plugs into the crawl of a site whose pages are an empty script shell.

The crawl asks for ``Renderer`` and calls ``render`` only for a page that is such a shell, always
on the thread that runs the checks. The HTML that comes back replaces the page's body: references,
page readers and lines all see it. The gatherer runs for each crawl, so it must start no browser
before the first call.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pytest_healthcheck.core.errors import Unavailable
from pytest_healthcheck.core.evidence import gatherer


@dataclass(frozen=True)
class Renderer:
    render: Callable[[str], str]
    """Gives a URL's HTML once its scripts have run.

    It raises Unavailable if there is no browser, and CheckError if this one page fails.
    """


@gatherer
def renderer() -> Renderer:
    def render(url: str) -> str:
        raise Unavailable("no browser is available")

    return Renderer(render)
