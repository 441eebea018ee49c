"""What a site does about tracking and consent, combined from markup, headers and the browser."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core import textfile
from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings, Tracker
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.evidence.privacy.banner import Banner
from pytest_healthcheck.website.evidence.privacy.detections import (
    Cookie,
    TrackerLoad,
    obeys_consent_mode,
)
from pytest_healthcheck.website.evidence.privacy.notices import Notices, Place, read_notices
from pytest_healthcheck.website.evidence.privacy.observation import FirstVisit, Observation
from pytest_healthcheck.website.evidence.privacy.resource_tags import Tags
from pytest_healthcheck.website.evidence.privacy.response_cookies import ServedCookies
from pytest_healthcheck.website.evidence.privacy.trackers import (
    OWN_TRACKING,
    TrackerTable,
    name_pattern,
)
from pytest_healthcheck.website.evidence.privacy.wording import (
    categories_in,
    is_known_language,
    knows_policy_name,
    name_matches,
    normalize,
    text_matches,
)
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher

_MAX_NOTICE_PAGES = 6
_MAX_LINES_PER_TRACKER = 3
_LABEL_PREFIX_LENGTH = 40
_MAX_SCRIPTS = 10


class Practices(Struct, frozen=True):
    start: str
    loads: tuple[TrackerLoad, ...]
    cookies: tuple[Cookie, ...]
    """The cookies that are set before any click."""
    notices: Mapping[str, Notices]
    """By path, for a few pages. The start page comes first."""
    ticked: tuple[str, ...]
    """The labels of a banner's boxes that give consent in advance."""
    why_banner_unknown: str
    """Why there may be a banner that could not be seen."""
    observation: Observation | None
    always_applies: bool

    @property
    def banner(self) -> tuple[str, Banner] | None:
        """The first banner, with its page's path."""
        shown = ((path, each.banners[0]) for path, each in self.notices.items() if each.banners)
        return next(shown, None)

    @property
    def needing_consent(self) -> list[Tracker]:
        """Each tracker that needs consent, whether or not it waits for it."""
        seen: tuple[TrackerLoad | Cookie, ...] = (*self.loads, *self.cookies)
        return list(dict.fromkeys(m.tracker for m in seen if m.tracker and m.needs_consent))

    @property
    def before_consent(self) -> list[TrackerLoad]:
        return [load for load in self.loads if load.before_consent and load.needs_consent]

    @property
    def trackers(self) -> dict[Tracker, list[Location]]:
        """Each vendor that tracks, with or without cookies, and where it was met."""
        seen: tuple[TrackerLoad | Cookie, ...] = (*self.loads, *self.cookies)
        found: dict[Tracker, list[Location]] = {}
        for each in seen:
            if (
                each.tracker
                and each.tracker is not OWN_TRACKING
                and each.tracker.purpose != "consent"
            ):
                found.setdefault(each.tracker, []).append(each.at)
        return found

    @property
    def blocked_tag_manager(self) -> str:
        """The tag manager that was not seen to run, if nothing else starts without consent."""
        before_consent = self.before_consent
        is_alone = all(
            load.tracker.purpose == "tag-manager" and not load.ran for load in before_consent
        )
        if before_consent and is_alone and not any(cookie.needs_consent for cookie in self.cookies):
            return before_consent[0].tracker.name
        return ""

    @property
    def deferred_tracker(self) -> str:
        """A tracker that a script starts later, on a site with no sign of asking for consent."""
        if (
            self.observation
            or self.banner
            or self.why_banner_unknown
            or any(self.tracking_before_consent())
        ):
            return ""
        scripted = (load for load in self.loads if load.by_script and load.needs_consent)
        return next((load.tracker.name for load in scripted), "")

    def tracking_before_consent(self) -> Iterator[tuple[str, Location]]:
        """Yield each tracker that loads, or whose cookie is set, before any consent."""
        seen: tuple[TrackerLoad | Cookie, ...] = (*self.before_consent, *self.cookies)
        return ((m.tracker.name, m.at) for m in seen if m.tracker and m.needs_consent)

    def require_known_wording(self) -> None:
        """Skip if the site's language has no word list, so that nothing is reported as missing."""
        self._require(is_known_language)

    def require_known_policy_name(self) -> None:
        """Skip if a link to the privacy policy cannot be recognised in the site's language."""
        self._require(knows_policy_name)

    def _require(self, is_known: Callable[[str], bool]) -> None:
        language = self.notices[self.start].language
        if not is_known(language):
            raise Skip(f"policies cannot be recognised in the site's language ({language})")

    def require_tracking(self) -> None:
        if not (self.needing_consent or self.ticked or self.always_applies):
            raise Skip("no tracker or cookie that needs consent was found")


@gatherer
def practices(
    pages: Pages,
    tags: Tags,
    served: ServedCookies,
    observation: Observation | None,
    table: TrackerTable,
    fetcher: Fetcher,
    settings: Settings,
) -> Practices:
    visits = observation.pages if observation else {}
    tagged = list(_tagged(tags, table))
    notices = _notices(pages, tagged, visits)
    banners = [banner for each in notices.values() for banner in each.banners]
    banners += (panel for visit in visits.values() for panel in visit.settings.banners)
    labels = dict.fromkeys(label for banner in banners for label in banner.ticked)
    cookies = [cookie for visit in visits.values() for cookie in visit.before.cookies]
    unseen = _why_banner_not_shown(visits, pages) if visits else _scripted_banner(tags, tagged)
    if tagged and not (visits or banners or unseen):
        unseen = _banner_in_own_scripts(pages, notices[pages.start.path], fetcher)
    return Practices(
        start=pages.start.path,
        loads=tuple(_loads(tagged, visits)),
        cookies=(*cookies, *_served(served, table, pages.address.host)),
        notices=notices,
        ticked=tuple(label for label in labels if _gives_consent(label, table)),
        why_banner_unknown=unseen,
        observation=observation,
        always_applies=settings.conventions == "all",
    )


def _loads(tagged: list[TrackerLoad], visits: Mapping[str, FirstVisit]) -> Iterator[TrackerLoad]:
    """On a page that the browser visited, the markup adds only disabled tags and line numbers."""
    lines = {(load.tracker, load.at.where): load.at for load in tagged}
    for path, visit in visits.items():
        before = {load.tracker for load in visit.before.loads}
        later: tuple[TrackerLoad | Cookie, ...] = (*visit.accepted.loads, *visit.accepted.cookies)
        for load in visit.before.loads:
            yield replace(load, at=lines.get((load.tracker, path), load.at))
        for tracker in dict.fromkeys(each.tracker for each in later):
            if tracker and tracker not in before:
                yield TrackerLoad(
                    tracker, lines.get((tracker, path), Location(path)), before_consent=False
                )
    # What the browser observed for a tag applies to the same tag on the other pages.
    seen = {tracker for tracker, path in lines if path in visits}
    for load in tagged:
        yield replace(load, before_consent=False) if load.tracker in seen else load


def _tagged(tags: Tags, table: TrackerTable) -> Iterator[TrackerLoad]:
    """Return the markup's trackers. A consent platform may hold back a tag that looks active."""
    tracker_of = cache(table.of_url)
    located: dict[Tracker, int] = {}
    for page, read in tags.pages:
        found = [(tracker_of(tag.url, is_script=tag.is_script), tag) for tag in read.tags]
        is_managed = any(tracker and tracker.purpose == "consent" for tracker, _ in found)
        for tracker, tag in found:
            if tracker is None:
                continue
            located[tracker] = located.get(tracker, 0) + 1
            wants_line = located[tracker] <= _MAX_LINES_PER_TRACKER
            at = page.at(tag.written.partition("&")[0]) if wants_line else Location(page.path)
            uses_consent_mode = read.consent_mode and obeys_consent_mode(tracker)
            waits = tag.waits or is_managed or uses_consent_mode
            yield TrackerLoad(tracker, at, before_consent=not waits, by_script=tag.by_script)


def _served(served: ServedCookies, table: TrackerTable, host: str) -> Iterator[Cookie]:
    for cookie, paths in served.paths.items():
        tracker = table.of_cookie(cookie.name, cookie.domain or host)
        # The crawl follows links, and one of them may be a banner's Accept.
        before_consent = (path for path in paths if not name_matches("consent-link", path))
        yield from (Cookie(cookie.name, tracker, Location(path)) for path in before_consent)


def _notices(
    pages: Pages, tagged: list[TrackerLoad], visits: Mapping[str, FirstVisit]
) -> dict[str, Notices]:
    """Read the start page, and a few more only while a footer's link or a banner is missing."""
    found = {path: visit.notices for path, visit in visits.items()}
    tracked = pages.get(tagged[0].at.where) if tagged else None
    step = len(pages.indexable) // _MAX_NOTICE_PAGES + 1
    for page in dict.fromkeys((pages.start, tracked or pages.start, *pages.indexable[::step])):
        has_link = any(link.place is Place.FOOTER for n in found.values() for link in n.links)
        lacks_banner = page is tracked and not any(each.banners for each in found.values())
        if page is pages.start or lacks_banner or not has_link:
            written = read_notices(page.text, page.url, pages.address)
            found[page.path] = _as_shown(written, visits, page)
    return found


def _as_shown(written: Notices, visits: Mapping[str, FirstVisit], page: Page) -> Notices:
    """Only the browser knows which banner is shown. A collapsed footer's links still count."""
    if page.path not in visits:
        return written
    shown = visits[page.path].notices
    links = (link for link in written.links if link.place is not Place.BANNER or shown.banners)
    behind = (link for link in visits[page.path].settings.links if link.place is Place.BANNER)
    return Notices(
        shown.banners,
        tuple(dict.fromkeys((*shown.links, *behind, *links))),
        language=written.language,
        legal_notices=(*shown.legal_notices, *written.legal_notices),
    )


def _gives_consent(label: str, table: TrackerTable) -> bool:
    """Judge a box by the start of its label, because the description may mention anything."""
    opening = normalize(label)[:_LABEL_PREFIX_LENGTH]
    categories = categories_in(opening)
    if "necessary" in categories or text_matches("opt-out", opening):
        return False
    trackers = (tracker for tracker in table.trackers if tracker.purpose != "consent")
    return bool(categories) or any(name_pattern(tracker).search(opening) for tracker in trackers)


def _why_banner_not_shown(visits: Mapping[str, FirstVisit], pages: Pages) -> str:
    start = pages.start
    lacks_library = visits[start.path].before.lacks_library
    if lacks_library and read_notices(start.text, start.url, pages.address).banners:
        return "it is in the markup, but a script that it may need did not load"
    loads = [load for visit in visits.values() for load in visit.before.loads]
    for load in loads:
        # A tag manager that is configured to wait for consent usually loads the banner too.
        if load.tracker.purpose == "tag-manager" and not (load.ran or load.before_consent):
            return f"{load.tracker.name} did not load"
    platform = next((load for load in loads if load.is_platform and load.hosted), None)
    if any(visit.before.lacks_consent_script for visit in visits.values()):
        return f"{platform.tracker.name if platform else 'a consent script'} did not load"
    return f"{platform.tracker.name} showed none, as it may in some regions" if platform else ""


def _scripted_banner(tags: Tags, loads: list[TrackerLoad]) -> str:
    if platform := next((load for load in loads if load.is_platform), None):
        return f"{platform.tracker.name} draws it, which needs a browser"
    scripts = {tag.url for _, read in tags.pages for tag in read.tags if tag.is_script}
    is_scripted = any(read.handles_consent for _, read in tags.pages) or any(
        name_matches("consent-code", urls.path_of(url)) for url in scripts
    )
    return "a script may draw it, which needs a browser" if is_scripted else ""


def _banner_in_own_scripts(pages: Pages, start: Notices, fetcher: Fetcher) -> str:
    if start.has_scripted_footer:
        return "the script that fills in the footer may draw it, which needs a browser"
    scripts = (each.url for each in pages.start.references if each.kind is Kind.SCRIPT)
    own = [
        url for url in scripts if pages.address.is_internal(url) and pages.crawl.response(url).ok
    ]
    # A site's own code usually comes after its libraries.
    for url in own[-_MAX_SCRIPTS:]:
        if name_matches("banner", textfile.decode(fetcher.get(url).body).text):
            return f"{pages.address.subject(url)} may draw it, which needs a browser"
    return ""
