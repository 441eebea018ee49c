"""One visit to each sampled page, which records load errors and, if it is needed, runs axe-core."""

from functools import partial

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import Needs, Progress, gatherer
from pytest_healthcheck.website.browser.axe import Axe, AxeResult, run_axe
from pytest_healthcheck.website.browser.page_load import PageLoad, load_page
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.browser.session import Browser, Visit
from pytest_healthcheck.website.browser.tools import Tools


class Inspection(Struct, frozen=True):
    load: PageLoad
    axe: AxeResult | str = "axe-core did not run"
    """A string is the reason why there is no result."""


class Inspections(PageResults[Inspection], frozen=True):
    pass


def inspect_pages(
    browser: Browser, tools: Tools, sample: Sample, needs: Needs, progress: Progress
) -> Inspections:
    library = tools.require_axe().read_text("utf-8") if Axe in needs and tools.axe else ""
    illustrated: set[str] = set()

    def inspect(page: SampledPage) -> Inspection:
        progress.show(f"loading {page.path} in the browser")
        loads: list[PageLoad] = []
        try:
            return browser.visit(partial(work, page, loads))
        except CheckError as error:
            # If it is axe-core that failed, what the page load showed still holds.
            if not loads:
                raise
            return Inspection(loads[0], str(error))

    async def work(page: SampledPage, loads: list[PageLoad], visit: Visit) -> Inspection:
        loads.append(await load_page(visit, page.url))
        if not library:
            return Inspection(loads[0])
        return Inspection(
            loads[0], await run_axe(visit, library, browser.gateway.address, illustrated)
        )

    return Inspections.collect(sample, browser.gateway, inspect)


@gatherer
def axe_results(tools: Tools, inspections: Inspections) -> Axe:
    tools.require_axe()
    found = {path: each.axe for path, each in inspections.pages.items()}
    errors = (f"{path}: {error}" for path, error in found.items() if isinstance(error, str))
    results = {path: result for path, result in found.items() if isinstance(result, AxeResult)}
    return Axe(
        results, (*inspections.errors, *errors), inspections.blocked, withheld=inspections.withheld
    )
