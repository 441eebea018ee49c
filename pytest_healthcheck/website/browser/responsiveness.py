"""The best measure of responsiveness that the installed tools can give."""

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.browser.interaction import Interactions
from pytest_healthcheck.website.browser.lighthouse import Lighthouse
from pytest_healthcheck.website.browser.tools import Tools


class Responsiveness(Struct, frozen=True):
    results: Interactions | Lighthouse


class _OnlyLighthouse:
    """Gathered before Lighthouse, so that Lighthouse is skipped if Playwright is installed."""


class _Fallback(Struct, frozen=True):
    lighthouse: Lighthouse


@gatherer
def _only_lighthouse(tools: Tools) -> _OnlyLighthouse:
    if tools.playwright is not None:
        raise Skip("Playwright measures real interactions")
    return _OnlyLighthouse()


@gatherer
def _fallback(condition: _OnlyLighthouse, lighthouse: Lighthouse) -> _Fallback:
    return _Fallback(lighthouse)


@gatherer
def responsiveness(
    tools: Tools, interactions: Interactions | None, fallback: _Fallback | None
) -> Responsiveness:
    if interactions is not None:
        return Responsiveness(interactions)
    if fallback is not None:
        return Responsiveness(fallback.lighthouse)
    raise tools.no_browser()
