"""The website suite: one crawl, judged in seven dimensions."""

from pytest_healthcheck.core.check import checks_in
from pytest_healthcheck.core.suite import Suite
from pytest_healthcheck.website.checks import (
    a11y,
    astro,
    links,
    performance,
    privacy,
    site,
    starlight,
    vitals,
)
from pytest_healthcheck.website.checks.security import disclosure, headers, subresources, transport
from pytest_healthcheck.website.gather.site import Site
from pytest_healthcheck.website.gather.targets import targets

SUITE = Suite(
    name="website",
    # In the order of the report: site, seo, performance, links, privacy, a11y, security, content.
    checks=checks_in(
        site,
        vitals,
        performance,
        links,
        privacy,
        a11y,
        headers,
        transport,
        disclosure,
        subresources,
        astro,
        starlight,
    ),
    subjects=(Site,),
    targets=targets,
)
