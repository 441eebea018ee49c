"""Reads what is visible on an open page and in its frames, and presses a banner's buttons."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, cast

from msgspec import Struct

from pytest_healthcheck.website.browser.session import playwright_error
from pytest_healthcheck.website.evidence.privacy.banner import Banner
from pytest_healthcheck.website.evidence.privacy.notices import Notices, Place, read_notices
from pytest_healthcheck.website.evidence.privacy.wording import ConsentAction
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from playwright import async_api as pw

OPEN_SHADOW_ROOTS = """{
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attach.call(this, { ...options, mode: "open" });
  };
}"""

_POLL_SECONDS = 0.2
_FRAME_SECONDS = 10
_CLICK_MILLISECONDS = 3000


class _Document(Struct, frozen=True):
    """One document on the screen."""

    notices: Notices
    snapshot: "pw.JSHandle"


class Screen(Struct, frozen=True):
    documents: tuple[_Document, ...] = ()
    """The page, then its frames."""

    @property
    def notices(self) -> Notices:
        """Of a frame's links only a banner's count: its footer is not the page's."""
        return Notices(
            banners=self.banners,
            links=tuple(
                link
                for document in self.documents
                for link in document.notices.links
                if document is self.documents[0] or link.place is Place.BANNER
            ),
        )

    @property
    def banners(self) -> tuple[Banner, ...]:
        found = (banner for document in self.documents for banner in document.notices.banners)
        return tuple(sorted(found, key=lambda banner: banner.rank))

    def offers(self, action: ConsentAction) -> bool:
        return any(banner.control(action) for banner in self.banners)

    async def press(self, action: ConsentAction) -> bool:
        """Press the button for an action, preferring an open panel. Return False if none exists."""
        offers = [
            (banner.has_switches, document, control)
            for document in self.documents
            for banner in document.notices.banners
            if (control := banner.control(action)) and control.handle is not None
        ]
        if not offers:
            return False
        _, document, control = max(offers, key=lambda offer: offer[0])
        button = await _element(document.snapshot, control.handle)
        try:
            await button.click(timeout=_CLICK_MILLISECONDS)
        except playwright_error():
            # Either another overlay covers the button, or the click worked and removed it.
            with suppress(playwright_error()):
                await button.evaluate("button => button.click()")
        return True


async def read_screen(
    page: "pw.Page", address: Address, until: Callable[[Screen], object], seconds: float
) -> Screen:
    """Poll until the screen satisfies ``until`` and has stopped changing, or time runs out.

    The time is counted in polls, so a busy machine gets longer.
    """
    screen = Screen()
    for _ in range(2 + int(seconds / _POLL_SECONDS)):
        earlier = screen
        # A click may start a navigation, which ends the document that is being read.
        with suppress(playwright_error()):
            screen = Screen(tuple(await _documents(page.main_frame, address, floats=False)))
            if until(screen) and earlier.documents and screen.banners == earlier.banners:
                return screen
        await asyncio.sleep(_POLL_SECONDS)
    return (
        screen
        if screen.documents
        else Screen(tuple(await _documents(page.main_frame, address, False)))
    )


async def _documents(frame: "pw.Frame", address: Address, floats: bool) -> list[_Document]:
    snapshot = await frame.evaluate_handle(_script(), floats)
    html, frames = await snapshot.evaluate("snapshot => [snapshot.html, snapshot.frames]")
    documents = [_Document(read_notices(html, frame.url, address), snapshot)]
    for handle, inner_floats in frames:
        with suppress(TimeoutError, playwright_error()):
            async with asyncio.timeout(_FRAME_SECONDS):
                if inner := await (await _element(snapshot, handle)).content_frame():
                    documents += await _documents(inner, address, inner_floats)
    return documents


async def _element(snapshot: "pw.JSHandle", handle: int | None) -> "pw.ElementHandle":
    found = await snapshot.evaluate_handle("(snapshot, n) => snapshot.elements[n]", handle)
    return cast("pw.ElementHandle", found)


@cache
def _script() -> str:
    return files(__package__).joinpath("snapshot.js").read_text("utf-8").rstrip().removesuffix(";")
