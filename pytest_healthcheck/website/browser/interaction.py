"""Measures Interaction to Next Paint on real clicks and key presses, which Lighthouse cannot."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_healthcheck.core.evidence import Needs, Progress, gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.lock import measurement_lock
from pytest_healthcheck.website.browser.measurements import Measurements, Metric, Reading, Run
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.browser.session import Browser, Visit
from pytest_healthcheck.website.browser.thresholds import measure_with_repeats
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

if TYPE_CHECKING:
    from playwright.async_api import Route

_MAX_CONTROLS = 25
_CLICKING_SECONDS = 10


class Interactions(PageResults[Measurements], frozen=True):
    pass


@gatherer
def measure_interactions(
    browser: Browser, sample: Sample, settings: Settings, needs: Needs, progress: Progress
) -> Interactions:
    def measure(page: SampledPage) -> Run:
        with measurement_lock(settings.limits, progress):
            progress.show(f"clicking on {page.path}")
            # A service worker's requests would bypass the filter that allows only GET.
            work = partial(_slowest_interaction, page.url, browser.gateway.address)
            return Run({Metric.INP: browser.visit(work, service_workers=False)})

    return Interactions.collect(
        sample,
        browser.gateway,
        lambda page: measure_with_repeats(partial(measure, page), needs.thresholds),
    )


async def _slowest_interaction(url: str, address: Address, visit: Visit) -> Reading:
    page = visit.page
    await visit.context.route("**/*", partial(_allow_only_get, address))
    await visit.context.route_web_socket(lambda url: True, lambda socket: None)
    await page.add_init_script(path=Path(__file__).with_name("interaction.js"))
    await visit.open(url)

    async def step(name: str) -> None:
        await page.evaluate("(name) => __healthcheck.step(name)", name)

    if address.signed_in:
        # With a session, even a GET that a click sends can change data.
        await visit.context.route("**/*", lambda route: route.abort())
    await page.evaluate("__healthcheck.start()")
    await step("the Tab key")
    await page.keyboard.press("Tab")
    deadline = time.monotonic() + _CLICKING_SECONDS
    for _ in range(_MAX_CONTROLS):
        control = await page.evaluate("__healthcheck.nextControl()")
        if control is None or time.monotonic() > deadline:
            break
        await step(f"a click on {control['name']}")
        await page.mouse.click(control["x"], control["y"])
        if control["typable"]:
            await step(f"typing in {control['name']}")
            await page.keyboard.press("a")
        # This closes what the click opened, which would cover the other controls.
        await step("the Escape key")
        await page.keyboard.press("Escape")
    await page.keyboard.press(await page.evaluate("__healthcheck.finish()"))
    slowest = await page.evaluate("__healthcheck.slowest()")
    return Reading(slowest["duration"], (slowest["name"],) if slowest["name"] else ())


async def _allow_only_get(address: Address, route: "Route") -> None:
    """Our clicks must change nothing on the site."""
    url = urls.absolute(route.request.url)
    is_harmless = route.request.method == "GET" and not (url and address.excludes(url))
    await (route.continue_() if is_harmless else route.abort())
