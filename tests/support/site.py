"""Judges website checks against routes on a real loopback server, or against a built folder.

    judge_site(title, {"/": "<title>Hi</title>"}).codes
    judge_site(internal, server, max_pages=3, thresholds={"fail-at": 1})
    with gathered(Pages, {"/": "<h1>Hi</h1>"}) as pages: ...

A site is a dict of routes, a running Server, a URL or a folder. Other keywords are Settings.
No other host is contacted unless a test passes ``no_external=False``.
"""

from contextlib import ExitStack, contextmanager
from pathlib import Path

from pytest_healthcheck.core.evidence import Evidence, Needs, reach
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.gather.targets import targets
from tests.support.judging import judge_all
from tests.support.server import Server


def judge_site(check, site, *given, thresholds=None, **settings):
    if thresholds:
        settings["checks"] = {check.id: thresholds}
    return judge_site_all([check], site, *given, **settings)[check.id]


def judge_site_all(checks, site, *given, **settings):
    """Judge several checks on one crawl, and give the results by id."""
    with _subject(site, settings) as subject:
        return judge_all(checks, *subject, *given)


@contextmanager
def gathered(kind, site, *given, **settings):
    """Give one kind of evidence, while its server and its spool are open."""
    with _subject(site, settings) as subject:
        evidence = Evidence(Needs(reach([kind])), *subject, *given)
        try:
            yield evidence.get(kind)
        finally:
            evidence.close()


def links_to(*targets):
    """Make the HTML of a page with one link on each line."""
    return "\n".join(f'<a href="{target}">link</a>' for target in targets)


@contextmanager
def _subject(site, options):
    with ExitStack() as servers:
        if isinstance(site, dict):
            site = servers.enter_context(Server(site))
        place = {"dir": site} if isinstance(site, Path) else {"url": (getattr(site, "url", site),)}
        settings = Settings(**{"no_external": True, **place, **options})
        yield targets(settings)[0].subject, settings
