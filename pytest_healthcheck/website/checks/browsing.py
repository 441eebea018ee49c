"""Shared by the checks on browser evidence: grading a metric, and notes on what was not seen."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.finding import Findings, Measure, Note, Partial, fail, warn
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.website.browser.measurements import TIMED, Measurements
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.thresholds import Thresholds


def grade_metric(
    results: PageResults[Measurements], limits: Thresholds, code: str, template: str, unit: str = ""
) -> Findings:
    """Grade a metric on each page. ``template`` describes it, with a format field for the value."""
    errors, passed, is_timed = {}, {}, limits.metric in TIMED
    for path, page in results.pages.items():
        try:
            reading, runs = page.median(limits.metric)
        except CheckError as error:
            errors[path] = f"{path}: {error}"
            continue
        slow_cpu = is_timed and page.first.slow_cpu
        yield Measure(path, reading.value, unit, *limits.bounds, is_noisy=slow_cpu)
        text = f"{template.format(reading.value)} {unit}".rstrip()
        if how := [f"median of {runs}"] * (runs > 1) + ["slow or busy CPU"] * slow_cpu:
            text += f" ({', '.join(how)})"
        status = limits.status(reading.value)
        if status is Status.PASS:
            passed[path] = text
            continue
        causes = f", caused by {', '.join(reading.causes)}" if reading.causes else ""
        yield (fail if status is Status.FAIL else warn)(
            code, path, f"has {text}{causes}", details=reading.details
        )
    if len(results.pages) > 1:
        listed = tuple(f"{path} has {text}" for path, text in passed.items())
        yield Note(f"{len(passed)} of {len(results.pages)} pages pass", listed)
    else:
        yield from map(Note, passed.values())
    if is_timed:
        yield from map(Note, results.caveats)
    measured = {path: page for path, page in results.pages.items() if path not in errors}
    yield from limitations(
        replace(results, pages=measured, errors=(*results.errors, *errors.values()))
    )


def limitations(results: PageResults[Any]) -> Iterator[Note | Partial]:
    """Name the pages that were tested, and what was not. Call it last: it raises for an error."""
    if results.pages:
        yield Note(f"tested in the browser: {', '.join(results.pages)}")
    yield Partial(sample=tuple(results.pages))
    if withheld := results.withheld:
        yield Note(f"{len(withheld):,} not requested, as they may change data", withheld)
    if results.blocked:
        hosts = (
            "1 other host" if len(results.blocked) == 1 else f"{len(results.blocked)} other hosts"
        )
        yield Note(f"loaded without {hosts}", tuple(f"blocked: {host}" for host in results.blocked))
    if errors := results.errors:
        yield Partial()
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        raise CheckError(errors[0] + more)
