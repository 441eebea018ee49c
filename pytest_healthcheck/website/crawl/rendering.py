"""The interface by which a browser renders pages that are empty until a script fills them.

The crawl calls ``render`` only for a page that is such a shell: for the start page first, and
then from any of its threads. The HTML that comes back replaces the page's body: references, page
readers and lines all see it. ``browser/render.py`` supplies it.
"""

from collections.abc import Callable

from msgspec import Struct


class Renderer(Struct, frozen=True):
    render: Callable[[str], str]
    """Returns a URL's HTML once its scripts have run.

    It raises Unavailable if there is no browser, and CheckError if this one page fails.
    """
    close: Callable[[], None] = lambda: None
