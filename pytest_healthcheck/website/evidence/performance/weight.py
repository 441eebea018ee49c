"""The bytes that a first visit to each page transfers."""

import zlib
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.browser.lighthouse import Lighthouse
from pytest_healthcheck.website.crawl.assets import Assets
from pytest_healthcheck.website.crawl.pages import Page, Pages
from pytest_healthcheck.website.evidence.performance.loads import Loads, PageLoads
from pytest_healthcheck.website.net.fetcher import Fetcher

# A browser loads a lazy image at once if it is near the top.
_NEAR_THE_TOP = 3
# Compressing a whole site takes seconds, so smaller pages are estimated at a typical ratio.
_MIN_BYTES_TO_COMPRESS = 500_000
_TYPICAL_RATIO = 5


class Weight(Struct, frozen=True):
    path: str
    total: int
    heaviest: tuple[str, int]
    """The subject and the bytes of loaded largest part."""


class Weights(Struct, frozen=True):
    pages: tuple[Weight, ...]
    unweighed: tuple[str, ...]
    """The loaded files whose size is unknown."""
    estimated: bool
    """Text counts as gzipped, as a real host would send a folder's files."""
    measured: tuple[str, ...]
    """The paths of the pages that Lighthouse weighed."""


@gatherer
def weights(
    pages: Pages, loads: Loads, assets: Assets, fetcher: Fetcher, lighthouse: Lighthouse | None
) -> Weights:
    address, unweighed = pages.address, set()
    measured = dict(_measured(lighthouse, pages)) if lighthouse else {}
    subject_of = cache(address.subject)

    @cache
    def size_of(url: str) -> int:
        asset = assets.by_url.get(url)
        if asset is None or asset.response.state is State.BROKEN:
            return 0
        if not asset.response.ok or asset.response.size is None:
            unweighed.add(asset.subject)
            return 0
        if address.from_folder and asset.internal and asset.response.headers.is_text:
            return len(zlib.compress(fetcher.get(url).body))
        return asset.response.size

    def weigh(page: Page, loaded: PageLoads) -> Weight:
        wanted = list(loaded.others)
        for place, picture in enumerate(loaded.pictures):
            if not picture.lazy or place < _NEAR_THE_TOP:
                wanted.append(_median_candidate(picture.candidates, assets))
        parts = {subject_of(url): size_of(url) for url in wanted}
        parts[page.path] = _gzipped_size(page) if address.from_folder else page.size
        return Weight(page.path, sum(parts.values()), max(parts.items(), key=lambda p: p[1]))

    added_up = [
        weigh(page, loaded) for page, loaded in loads.by_page.items() if page.path not in measured
    ]
    found = (*measured.values(), *added_up)
    return Weights(found, tuple(sorted(unweighed)), address.from_folder, tuple(measured))


def _measured(lighthouse: Lighthouse, pages: Pages) -> Iterator[tuple[str, Weight]]:
    """Lighthouse also sees the fonts that are used, and what scripts load."""
    address = pages.address
    for path, measurements in lighthouse.pages.items():
        if sent := measurements.first.weight:
            url, size = sent.heaviest
            yield path, Weight(path, sent.total, (address.subject(address.audited(url)), size))


def _median_candidate(candidates: Iterable[str], assets: Assets) -> str:
    """Choose from a srcset as a medium-sized screen would."""
    by_size = sorted(candidates, key=assets.size_of)
    return by_size[(len(by_size) - 1) // 2]


def _gzipped_size(page: Page) -> int:
    if page.size < _MIN_BYTES_TO_COMPRESS:
        return page.size // _TYPICAL_RATIO
    return len(zlib.compress(page.body.read(), 4))
