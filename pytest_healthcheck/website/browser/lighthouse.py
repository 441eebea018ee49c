"""Runs Lighthouse: once for each page, and twice more to confirm a poor result."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import Needs, Progress, gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser import chromium
from pytest_healthcheck.website.browser.gateway import REFUSED, Gateway
from pytest_healthcheck.website.browser.lighthouse_details import with_details
from pytest_healthcheck.website.browser.lighthouse_report import (
    CATEGORIES,
    TraceLostError,
    read_report,
)
from pytest_healthcheck.website.browser.lock import measurement_lock
from pytest_healthcheck.website.browser.measurements import Measurements, Metric, Reading, Run
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.processes import run_to_completion
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.browser.thresholds import ResponseTime, measure_with_repeats
from pytest_healthcheck.website.browser.tools import Tools
from pytest_healthcheck.website.browser.trace import largest_image, layout_shift
from pytest_healthcheck.website.net.address import Address

_OPTIONS = (
    "--output=json",
    "--quiet",
    "--save-assets",
    "--locale=en-US",
    "--no-enable-error-reporting",
    "--disable-full-page-screenshot",
    # These affect no score, and bf-cache would load the page a second time.
    "--skip-audits=screenshot-thumbnails,final-screenshot,script-treemap-data,bf-cache",
    f"--only-categories={','.join(CATEGORIES.values())}",
)
_UNKNOWN_FORM = (ValueError, LookupError, TypeError, AttributeError)
_HTTP1_CAVEAT = "loaded over HTTP/1.1 to add the headers, which can be slower than HTTP/2"


class Lighthouse(PageResults[Measurements], frozen=True):
    pass


@gatherer
def run_lighthouse(
    tools: Tools,
    sample: Sample,
    gateway: Gateway,
    settings: Settings,
    needs: Needs,
    progress: Progress,
) -> Lighthouse:
    lighthouse, browser = tools.require_lighthouse(), tools.require_chromium()
    preset = ("--preset=desktop",) if settings.lighthouse_preset == "desktop" else ()
    gateway.require_cookie_session("Lighthouse")
    agent = (f"--emulated-user-agent={gateway.user_agent}",) if gateway.user_agent else ()
    thresholds = needs.thresholds
    if tools.playwright is None:
        thresholds += tuple(t.blocking for t in thresholds if isinstance(t, ResponseTime))

    def attempt(page: SampledPage) -> Run:
        with (
            measurement_lock(settings.limits, progress),
            chromium.starting(browser, gateway, settings) as wait_for_debugger,
        ):
            progress.show(f"Lighthouse on {page.path}")
            with run_to_completion(
                lighthouse,
                *(page.url, f"--port={wait_for_debugger().port}", *_OPTIONS, *preset, *agent),
                seconds=settings.limits.lighthouse_seconds,
                limit="lighthouse-seconds",
                # After a runtime error it exits 1, with a report that names the error.
                exits=(0, 1),
                # It saves the trace, prints the report, and then idles for seconds on a timer.
                is_complete=_is_json,
            ) as child:
                run, final_url = read_report(
                    child.output(), refused=REFUSED, judge_https=_needs_https(gateway.address)
                )
                gateway.require_own_page(final_url)
                return _completed(run, child.output(), child.folder, gateway.address)

    def measure(page: SampledPage) -> Run:
        try:
            return attempt(page)
        except TraceLostError:
            return attempt(page)

    results = Lighthouse.collect(
        sample,
        gateway,
        lambda page: measure_with_repeats(partial(measure, page), thresholds, always=settings.full),
    )
    warnings = (text for page in results.pages.values() for text in page.first.warnings)
    return replace(
        results, caveats=(*[_HTTP1_CAVEAT] * gateway.forces_http1, *dict.fromkeys(warnings))
    )


def _is_json(output: str) -> bool:
    try:
        return isinstance(json.loads(output), dict)
    except ValueError:
        return False


def _completed(run: Run, report: str, folder: Path, address: Address) -> Run:
    """Recompute CLS and add the details. A trace or audit in an unknown form changes nothing."""
    own, image = run.readings[Metric.CLS], ""
    for path in folder.glob("*.trace.json"):
        with suppress(*_UNKNOWN_FORM), path.open(encoding="utf-8") as trace:
            if isinstance(own, Reading) and (total := layout_shift(trace)) > own.value:
                run = replace(run, readings={**run.readings, Metric.CLS: replace(own, value=total)})
            trace.seek(0)
            image = largest_image(trace)
    with suppress(*_UNKNOWN_FORM):
        run = with_details(
            run, json.loads(report), image, lambda url: address.subject(address.audited(url))
        )
    return run


def _needs_https(address: Address) -> bool:
    try:
        address.require_https()
    except Skip:
        return False
    return True
