"""A tracker or a cookie that was detected in the markup, in a header or in the browser."""

from msgspec import Struct

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Tracker


class TrackerLoad(Struct, frozen=True):
    """A tracker or consent platform that a page loads, now or after consent."""

    tracker: Tracker
    at: Location
    before_consent: bool
    """It loads without the visitor's consent, and consent mode does not deny storage."""
    ran: bool = False
    """The browser loaded it, so its cookies could be seen."""
    hosted: bool = False
    """The browser requested it from another host."""
    by_script: bool = False
    """A script of the page decides when it loads."""

    @property
    def is_platform(self) -> bool:
        return self.tracker.purpose == "consent"

    @property
    def needs_consent(self) -> bool:
        return not (self.is_platform or self.tracker.cookieless)


class Cookie(Struct, frozen=True):
    name: str
    tracker: Tracker | None
    at: Location

    @property
    def needs_consent(self) -> bool:
        return self.tracker is not None and self.tracker.purpose != "consent"


def obeys_consent_mode(tracker: Tracker) -> bool:
    return tracker.name in ("Google Analytics", "Google Ads", "Google Tag Manager")
