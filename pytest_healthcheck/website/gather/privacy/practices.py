"""What a site does about tracking and consent, from all that could be seen of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings, Tracker
from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.page import Page
from pytest_healthcheck.website.gather.pages import Pages
from pytest_healthcheck.website.gather.privacy.banner import Banner
from pytest_healthcheck.website.gather.privacy.notices import Notices, Place, read_notices
from pytest_healthcheck.website.gather.privacy.served import ServedCookies
from pytest_healthcheck.website.gather.privacy.sightings import Cookie, Load, obeys_consent_mode
from pytest_healthcheck.website.gather.privacy.tags import Tags
from pytest_healthcheck.website.gather.privacy.trackers import (
    OWN_TRACKING,
    TrackerTable,
    mention_of,
)
from pytest_healthcheck.website.gather.privacy.wording import categories_in, folded, is_named, says

_PAGES_READ_FOR_NOTICES = 6
_LINES_FOR_A_TRACKER = 3
_OPENING_OF_A_LABEL = 40


@dataclass(frozen=True)
class Practices:
    start: str
    loads: tuple[Load, ...]
    cookies: tuple[Cookie, ...]
    """Those that are set before any click."""
    notices: Mapping[str, Notices]
    """By path, for a few pages. The start page comes first."""
    ticked: tuple[str, ...]
    """The labels of a banner's boxes that give consent in advance."""
    unseen_banner: str
    """Why there may be a banner that could not be seen."""
    always_applies: bool

    @property
    def banner(self) -> tuple[str, Banner] | None:
        """The first banner, with its page's path."""
        shown = ((path, each.banners[0]) for path, each in self.notices.items() if each.banners)
        return next(shown, None)

    @property
    def needing_consent(self) -> list[Tracker]:
        """Each tracker that needs consent, whether or not it waits for it."""
        met: tuple[Load | Cookie, ...] = (*self.loads, *self.cookies)
        return list(dict.fromkeys(m.tracker for m in met if m.tracker and m.needs_consent))

    @property
    def unasked(self) -> list[Load]:
        return [load for load in self.loads if load.unasked and load.needs_consent]

    @property
    def trackers(self) -> dict[Tracker, list[Location]]:
        """Each vendor that tracks, with or without cookies, and where it was met."""
        met: tuple[Load | Cookie, ...] = (*self.loads, *self.cookies)
        found: dict[Tracker, list[Location]] = {}
        for each in met:
            if (
                each.tracker
                and each.tracker is not OWN_TRACKING
                and each.tracker.purpose != "consent"
            ):
                found.setdefault(each.tracker, []).append(each.at)
        return found

    def tracking_unasked(self) -> Iterator[tuple[str, Location]]:
        """Name each tracker that loads, or whose cookie is set, before any consent."""
        met: tuple[Load | Cookie, ...] = (*self.unasked, *self.cookies)
        return ((m.tracker.name, m.at) for m in met if m.tracker and m.needs_consent)

    def require_tracking(self) -> None:
        if not (self.needing_consent or self.ticked or self.always_applies):
            raise Skip("no tracker or cookie that needs consent was found")


@gatherer
def practices(
    pages: Pages, tags: Tags, served: ServedCookies, table: TrackerTable, settings: Settings
) -> Practices:
    loads = list(_tagged(tags, table))
    notices = _notices(pages, loads)
    labels = (label for each in notices.values() for b in each.banners for label in b.ticked)
    return Practices(
        start=pages.start.path,
        loads=tuple(loads),
        cookies=tuple(_served(served, table, pages.address.host)),
        notices=notices,
        ticked=tuple(dict.fromkeys(label for label in labels if _gives_consent(label, table))),
        unseen_banner=_banner_script(tags, loads),
        always_applies=settings.conventions == "all",
    )


def _tagged(tags: Tags, table: TrackerTable) -> Iterator[Load]:
    """Give the markup's trackers. A consent platform may hold back a tag that looks live."""
    tracker_of = cache(table.of_url)
    located: dict[Tracker, int] = {}
    for page, read in tags.pages:
        found = [(tracker_of(tag.url, is_script=tag.is_script), tag) for tag in read.tags]
        is_managed = any(tracker and tracker.purpose == "consent" for tracker, _ in found)
        for tracker, tag in found:
            if tracker is None:
                continue
            located[tracker] = located.get(tracker, 0) + 1
            wants_line = located[tracker] <= _LINES_FOR_A_TRACKER
            at = page.at(tag.written.partition("&")[0]) if wants_line else Location(page.path)
            is_told_to_wait = read.consent_mode and obeys_consent_mode(tracker)
            yield Load(tracker, at, unasked=not (tag.waits or is_managed or is_told_to_wait))


def _served(served: ServedCookies, table: TrackerTable, host: str) -> Iterator[Cookie]:
    for cookie, paths in served.paths.items():
        tracker = table.of_cookie(cookie.name, cookie.domain or host)
        # The crawl follows links, and one of them may be a banner's Accept.
        unasked = (path for path in paths if not is_named("consent-link", path))
        yield from (Cookie(cookie.name, tracker, Location(path)) for path in unasked)


def _notices(pages: Pages, loads: list[Load]) -> dict[str, Notices]:
    """Read the start page, and a few more only while a footer's link or a banner is lacking."""
    tracked = pages.get(loads[0].at.where) if loads else None
    step = len(pages.indexable) // _PAGES_READ_FOR_NOTICES + 1
    found: dict[str, Notices] = {}
    chosen: list[Page] = [pages.start, tracked or pages.start, *pages.indexable[::step]]
    for page in dict.fromkeys(chosen):
        has_link = any(link.place is Place.FOOTER for n in found.values() for link in n.links)
        lacks_banner = page is tracked and not any(each.banners for each in found.values())
        if lacks_banner or not has_link:
            found[page.path] = read_notices(page.text, page.url, pages.address)
    return found


def _gives_consent(label: str, table: TrackerTable) -> bool:
    """Judge a box by how its label opens: a description that follows may speak of anything."""
    opening = folded(label)[:_OPENING_OF_A_LABEL]
    categories = categories_in(opening)
    if "necessary" in categories or says("opt-out", opening):
        return False
    trackers = (tracker for tracker in table.trackers if tracker.purpose != "consent")
    return bool(categories) or any(mention_of(tracker).search(opening) for tracker in trackers)


def _banner_script(tags: Tags, loads: list[Load]) -> str:
    if platform := next((load for load in loads if load.tracker.purpose == "consent"), None):
        return f"{platform.tracker.name} draws it, which takes a browser"
    scripts = {tag.url for _, read in tags.pages for tag in read.tags if tag.is_script}
    is_scripted = any(read.handles_consent for _, read in tags.pages) or any(
        is_named("consent-code", urls.path_of(url)) for url in scripts
    )
    return "a script may draw it, which takes a browser" if is_scripted else ""
