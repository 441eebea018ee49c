"""Which URLs the crawl visits, in which order, and which it skips."""

import re
from collections import Counter, deque
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.crawl.crawl_result import Gap
from pytest_healthcheck.website.crawl.variants import Combinations
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_FILE = re.compile(
    r"\.(?:a?png|avif|bmp|gif|ico|jpe?g|svg|tiff?|webp|woff2?|[ot]tf|eot|m?js|json|map|wasm|xml"
    r"|txt|csv|pdf|epub|docx?|xlsx?|pptx?|zip|t?gz|bz2|xz|7z|tar|whl|jar|deb|rpm|dmg|exe|msi|iso"
    r"|bin|mp[34]|m4[av]|og[gv]|wav|web[ma]|mov|vtt|webmanifest)$",
    re.IGNORECASE,
)
# Addresses that turn out not to be pages do not count against the cap, but they need a bound too.
_ATTEMPTS_PER_PAGE = 10
_STYLESHEETS_PER_PAGE = 3


class QueuedUrl(Struct, frozen=True):
    url: str
    depth: int
    redirects: int = 0
    is_retry: bool = False


class Frontier:
    """Hands out each URL once. ``skip`` is called with each that is withheld, and the reason."""

    def __init__(
        self,
        address: Address,
        settings: Settings,
        allows: Callable[[str], bool],
        skip: Callable[[str, Gap | None, str], None],
    ) -> None:
        self._address, self._limits = address, settings.limits
        self._allows, self._skip = allows, skip
        # A built folder is finite, so all of it is checked by default.
        is_unbounded = settings.full or address.from_folder
        self.max_pages = settings.max_pages or (100_000 if is_unbounded else 1_000)
        self.cap_message = (
            f"is beyond the cap of {self.max_pages:,} pages (--healthcheck-max-pages)"
        )
        # Stylesheets import each other, so they can be as endless as pages.
        self.max_stylesheets = self.max_pages * _STYLESHEETS_PER_PAGE + 100
        self._attempts_left = max(self.max_pages * _ATTEMPTS_PER_PAGE, 100)
        self._combinations = Combinations(settings.limits)
        self.seen: set[str] = set()
        self._pages: deque[QueuedUrl] = deque()
        self._files: deque[QueuedUrl] = deque()

    def __len__(self) -> int:
        return len(self._pages) + len(self._files)

    def add(self, queued: QueuedUrl, *, loaded: bool = False) -> None:
        """Queue a URL. One that a page loads is checked even after the page cap."""
        url = queued.url
        if url in self.seen or not self._address.is_internal(url):
            return
        self.seen.add(url)
        (self._files if loaded or is_file(url) else self._pages).append(queued)

    def retry(self, queued: QueuedUrl) -> None:
        self._files.append(replace(queued, is_retry=True))

    def next(self, *, include_pages: bool) -> QueuedUrl | None:
        while True:
            is_page = bool(include_pages and self._pages and self._attempts_left)
            if not is_page and not self._files:
                return None
            queued = (self._pages if is_page else self._files).popleft()
            if not queued.is_retry and (refusal := self._refusal(queued)):
                self._skip(queued.url, *refusal)
            else:
                self._attempts_left -= is_page
                return queued

    def abandon(self, gap: Gap, message: str) -> None:
        for queue in (self._pages, self._files):
            while queue:
                self._skip(queue.popleft().url, gap, message)

    def _refusal(self, queued: QueuedUrl) -> tuple[Gap | None, str] | None:
        limits, path = self._limits, urls.path_of(queued.url)
        if self._address.is_host_service(queued.url):
            return None, "is a service of the host"
        if refusal := self._address.refusal(queued.url):
            return None, refusal
        if not self._allows(queued.url):
            return Gap.ROBOTS, "is disallowed by robots.txt"
        if queued.redirects > limits.redirects:
            return None, "is past the redirect limit (limits.redirects)"
        if is_file(queued.url):
            return None
        if queued.depth > limits.depth:
            return Gap.DEPTH, f"is more than {limits.depth} clicks deep (limits.depth)"
        if _repeats_a_segment(path, limits.repeated_segments):
            times = f"{limits.repeated_segments} times (limits.repeated-segments)"
            return Gap.TRAP, f"repeats a path segment more than {times}"
        return (
            None
            if self._combinations.admits(queued.url)
            else (Gap.TRAP, self._combinations.message)
        )


def is_file(url: str) -> bool:
    """Whether the name suggests something other than a page or a stylesheet."""
    return bool(_FILE.search(urls.path_of(url)))


def _repeats_a_segment(path: str, max_repeats: int) -> bool:
    segments = [segment for segment in path.split("/") if segment]
    return len(segments) > max_repeats and max(Counter(segments).values()) > max_repeats
