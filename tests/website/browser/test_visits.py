"""The visits that measure no time run side by side, and keep out of each other's results."""

import tempfile
import threading
from dataclasses import replace

import pytest
from msgspec import structs

from pytest_healthcheck.core.evidence import Progress
from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.website.browser.lock import measurement_lock
from pytest_healthcheck.website.browser.processes import Program
from pytest_healthcheck.website.browser.tools import find_tools
from pytest_healthcheck.website.checks import a11y, privacy, runtime, vitals
from tests.support.members import Members, with_login
from tests.support.members import page as members_page
from tests.support.site import judge_site, judge_site_all
from tests.website.browser.pages import BLOCK, PATIENT, page

pytestmark = pytest.mark.usefixtures("browser")


def is_browser(request):
    return bool(request.headers["Sec-Fetch-Dest"])


def test_the_visits_overlap_and_each_is_told_only_what_it_was_refused(npm_tools, serve):
    all_three = threading.Barrier(3, timeout=200)
    other = serve()
    # Only the privacy visit scrolls, and only pa11y names itself.
    script = f"""<script>
      addEventListener('wheel', () => {{ fetch('{other.url}'); fetch('/logout'); }});
      if (navigator.userAgent.includes('pa11y')) fetch('/x?do=delete');
    </script>"""

    def home(request):
        if is_browser(request):
            all_three.wait()
        return page(script)

    checks = [runtime.errors, a11y.pa11y, privacy.reject]
    errors, pa11y, reject = judge_site_all(checks, {"/": home}, limits=PATIENT).values()
    assert (errors.status, errors.listed) == ("PASS", ())
    assert (pa11y.status, pa11y.listed) == ("PASS", ("/x?do=delete",))
    assert reject.detail == "no banner was shown"


def test_only_the_visits_that_are_needed_are_made(npm_tools, serve):
    site = serve({"/": page()})
    judge_site_all([runtime.errors, a11y.axe], site, limits=PATIENT)
    assert len([*filter(is_browser, site.requests)]) == 1


@pytest.mark.parametrize(
    ("change", "statuses"),
    [
        ({"pa11y": Program("pa11y", ("false",))}, ["ERROR", "PASS"]),
        ({"pa11y": None}, ["SKIP", "PASS"]),
        ({"playwright": None}, ["PASS", "SKIP"]),
    ],
)
def test_a_broken_or_missing_tool_leaves_the_other_visits_alone(npm_tools, change, statuses):
    tools = structs.replace(find_tools(Settings()), **change)
    results = judge_site_all([a11y.pa11y, a11y.axe], {"/": page()}, tools, limits=PATIENT)
    assert [result.status for result in results.values()] == statuses


def test_no_visit_runs_beside_the_measurement_of_another_worker(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    site, limits = serve({"/": page()}), replace(PATIENT, lock_seconds=0.1)
    with measurement_lock(Limits(), Progress()):
        axe, _ = judge_site_all([a11y.axe, vitals.inp], site, limits=limits).values()
    assert "limits.lock-seconds" in axe.detail
    assert not any(map(is_browser, site.requests))


def test_a_session_that_ends_is_renewed_for_every_visit(npm_tools, serve):
    app = Members(0)

    def home(request):
        if is_browser(request) and len(app.issued) == 1:
            app.sessions.clear()
            return app(request)
        return members_page("Home", "<img src=data:,>")

    app.routes["/"] = home
    server = serve(default=app)
    results = judge_site_all([a11y.axe, a11y.pa11y], server, limits=PATIENT, **with_login(server))
    for result in results.values():
        assert [f for f in result.findings if "image-alt" in f.subject or "H37" in f.subject]
    assert len(app.posts) == 2


def test_a_slow_processor_does_not_hide_what_a_short_timer_does():
    late = f"onload = () => setTimeout(() => {{ {BLOCK} setTimeout(() => missing(), 300); }})"
    result = judge_site(runtime.errors, {"/": page(f"<script>{late}</script>")}, limits=PATIENT)
    assert result.codes == [("FAIL", "exception", "ReferenceError: missing is not defined")]
