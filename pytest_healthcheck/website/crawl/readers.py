"""Page readers: how a dimension gets facts of its own from the one parse of each page.

A reader is a module-level function of the parsed tree and a ``PageSource``. It runs only when a
selected check needs the evidence that it names, and on a large site in another process. So its
result must be small and picklable, and its module light to import::

    @dataclass(frozen=True)
    class Titles:
        by_path: Mapping[str, str]

    @page_reader(Titles)
    def read_title(tree: LexborHTMLParser, source: PageSource) -> str:
        node = tree.css_first("head > title")
        return node.text() if node else ""

    @gatherer
    def titles(pages: Pages) -> Titles:
        return Titles({page.path: page.read(read_title) for page in pages.indexable})

The tree is parsed as with scripts on, so ``<noscript>`` holds text. Readers share the tree: one
that changes it must say ``mutates=True``. A reader that raises makes ``page.read`` raise, so
only the checks that need it end in an error.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from pytest_healthcheck.core.evidence import Needs
from pytest_healthcheck.http.response import Headers
from pytest_healthcheck.website.crawl.elements import Elements
from pytest_healthcheck.website.crawl.reference import Reference
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

T = TypeVar("T")


class PageSource(Struct, frozen=True):
    """What a reader knows about a page besides its tree."""

    url: str
    base: str
    """What references are resolved against: the URL, or ``<base href>``."""
    headers: Headers
    text: str
    """The decoded HTML."""
    references: tuple[Reference, ...]
    written: tuple[str, ...]
    """The references as they are written, with those of other schemes, such as ``mailto:``."""
    indexable: bool
    address: Address
    elements: Elements
    """Faster than searching the tree, for all but the most common elements."""

    @property
    def path(self) -> str:
        return self.address.subject(self.url)

    def resolve(self, written: str) -> str | None:
        """Resolve a reference as the crawl does. None if it is not a valid URL."""
        return self.address.resolve(self.base, written)


ReadFunction = Callable[["LexborHTMLParser", PageSource], T]


class Reader(Struct, frozen=True):
    function: ReadFunction[Any]
    mutates: bool


class Crashed(Struct, frozen=True):
    """Replaces the result of a reader that raised."""

    error: str


_READERS: dict[Reader, tuple[type, ...]] = {}


def page_reader(
    *evidence: type, mutates: bool = False
) -> Callable[[ReadFunction[T]], ReadFunction[T]]:
    """Run the function on each page whenever any of these evidence types is needed."""

    def register(function: ReadFunction[T]) -> ReadFunction[T]:
        _READERS[Reader(function, mutates)] = evidence
        return function

    return register


def readers_for(needs: Needs) -> tuple[Reader, ...]:
    """List the readers that the selected checks need, those that change the tree last."""
    wanted = [reader for reader, kinds in _READERS.items() if any(k in needs for k in kinds)]
    return tuple(sorted(wanted, key=lambda reader: reader.mutates))
