"""Each fault and a clean page, judged by the real Lighthouse, pa11y and axe-core."""

import random
import struct
import time

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.check import checks_in
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.tools import find_tools
from pytest_healthcheck.website.checks import a11y, vitals
from pytest_healthcheck.website.checks.performance import page_weight
from tests.support.server import Reply
from tests.support.site import judge_site, judge_site_all, links_to
from tests.website.browser.pages import BLOCK, PATIENT, page

pytestmark = pytest.mark.usefixtures("browser", "npm_tools")

CHECKS = (*checks_in(vitals, a11y), page_weight)
SECRET = ("Authorization: Bearer open-sesame-123",)
# Times on a loaded machine. test_grading.py has the real thresholds.
UNDER_LOAD = {
    "performance.score": {"warn-under": 60},
    "performance.lcp": {"warn-at": 3.9},
    "performance.inp": {"warn-at": 499},
}


def protected(html):
    return lambda request: html if request.headers["Authorization"] else Reply("No", 401)


def noise():
    """Return a bitmap of 30 kB. Chromium does not count a plain image as content."""
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 30_054, 54, 40, 100, 100, 1, 24)
    return Reply(header + random.Random(2).randbytes(30_000), type="image/bmp")


def only_for_the_crawl(otherwise, body=""):
    return lambda request: otherwise if request.headers["Sec-Fetch-Dest"] else page(body)


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    # Playwright's own Chromium is found through the real home folder.
    monkeypatch.setenv("CHROME_PATH", find_tools(Settings()).require_chromium().command[0])
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home


def test_a_clean_protected_page_passes_leaks_nothing_and_leaves_the_home_folder_empty(
    serve, authority, empty_home
):
    third = serve(default=Reply("", type="text/javascript"))
    body = (
        '<label>Name <input></label> <button type="button">Sow</button>'
        '<iframe style="display: none"></iframe><div hidden><input></div>'
        f'<script async src="{third.url}/widget.js"></script>'
    )
    site = serve({"/": protected(page(body))}, tls=authority.issue().context())
    settings = Settings(limits=PATIENT, checks=UNDER_LOAD)
    results = judge_site_all(CHECKS, site, settings, header=SECRET)
    assert {id: r.detail for id, r in results.items() if r.status != "PASS"} == {}
    assert "HTTP/1.1" in results["performance.lcp"].detail
    agents = " ".join(request.headers["User-Agent"] for request in third.requests)
    assert all(tool in agents for tool in ("Mobile", "pa11y", "pytest-healthcheck"))
    assert not any("sesame" in str(request.headers) for request in third.requests)
    assert list(empty_home.rglob("*")) == []


def test_a_shift_soon_after_a_late_first_paint_counts(serve):
    def late_stylesheet(request):
        time.sleep(0.6)
        return Reply("p { color: #111 }", type="text/css")

    body = """<div style="height: 600px; background: #eee"></div>
        <script>requestAnimationFrame(() => setTimeout(() => {
            document.querySelector('h1').style.paddingTop = '400px';
        }, 200))</script>"""
    site = {"/": page(body, '<link rel="stylesheet" href="/a.css">'), "/a.css": late_stylesheet}
    # A FAIL would be confirmed by two more runs.
    settings = Settings(limits=PATIENT, checks={"performance.cls": {"fail-at": 9}})
    assert judge_site(vitals.cls, site, settings).codes == [("WARN", "shifts", "/")]


def test_each_fault_gets_its_verdict_and_no_other_host_is_contacted(serve):
    third = serve()
    body = f"""<p id="faint" style="color: #ccc; background: #fff">Hard to read</p>
        <input id="unlabelled" value="a-secret">
        <div id="hero" style="background: url(/hero.bmp) 0 / cover; height: 200px"></div>
        <button type="button" onclick="{BLOCK}">Sow</button>
        <div id="pushed" style="height: 600px; background: #eee"></div>
        <script async src="{third.url}/tracker.js"></script>
        <script>requestAnimationFrame(() => setTimeout(async () => {{
            await (await fetch('/late')).text();
            document.querySelector('h1').style.paddingTop = '400px';
        }}, 600))</script>"""
    # A megabyte that blocks rendering takes over 5 s on the simulated network.
    heavy = Reply(f"/* {random.Random(1).randbytes(500_000).hex()} */", type="text/css")
    html = page(body, '<link rel="stylesheet" href="/heavy.css">')
    site = {"/": html, "/heavy.css": heavy, "/late": "x" * 1_170_000, "/hero.bmp": noise()}
    results = judge_site_all(CHECKS, site, limits=PATIENT)

    assert results["performance.lcp"].codes == [("FAIL", "slow", "/")]
    assert results["performance.cls"].codes == [("FAIL", "shifts", "/")]
    assert "#pushed" in results["performance.cls"].detail
    assert results["performance.score"].status in ("WARN", "FAIL")
    assert "weighs 2.20 MB, of which /late is" in results["performance.page-weight"].detail
    assert results["performance.inp"].codes == [("FAIL", "slow", "/")]
    assert 'a click on button "Sow"' in results["performance.inp"].detail
    assert "score of 100" in results["performance.best-practices"].detail
    assert results["a11y.axe"].codes == [
        ("FAIL", "violation", "color-contrast"),
        ("FAIL", "violation", "label"),
    ]
    places = {at.where for found in results["a11y.pa11y"].findings for at in found.locations}
    assert (results["a11y.pa11y"].status, places) == ("FAIL", {"/ #faint", "/ #unlabelled"})
    assert results["a11y.lighthouse"].status == "WARN"

    def details(id):
        return [each for finding in results[id].findings for each in finding.details]

    contrast, label = details("a11y.axe")
    assert contrast.markup.startswith('<p id="faint"')
    assert contrast.facts[:4] == (
        ("Text", "Hard to read"),
        ("Text colour", "#cccccc"),
        ("Background", "#ffffff"),
        ("Contrast", "1.6:1, needs 4.5:1"),
    )
    assert label.markup == '<input id="unlabelled" value="…">'
    assert all(each.picture.startswith("data:image/jpeg;base64,/9j/") for each in (contrast, label))
    assert any(each.markup.startswith('<p id="faint"') for each in details("a11y.pa11y"))
    assert any('id="unlabelled"' in each.markup for each in details("a11y.lighthouse"))
    assert any('id="pushed"' in each.markup for each in details("performance.cls"))
    element, savings = details("performance.lcp")
    assert element.markup.startswith('<div id="hero"')
    assert element.facts[:2] == (("File", "/hero.bmp"), ("Size", "30 kB"))
    assert len(element.facts) == 6
    assert "caused by /hero.bmp (30 kB)" in results["performance.lcp"].detail
    assert "/heavy.css" in savings.facts[0][1]
    assert third.requests == []


def test_an_error_page_is_never_judged_in_place_of_the_page():
    site = {"/": only_for_the_crawl(Reply(page(), 403))}
    for result in judge_site_all(CHECKS, site, limits=PATIENT).values():
        assert result.status == "ERROR"
        assert "403" in result.detail


def test_another_site_is_never_judged_in_place_of_the_page(serve):
    sign_in = serve({"/": page()})
    site = {"/": page(head=f"<script>location = '{sign_in.url}/'</script>")}
    results = judge_site_all([a11y.axe, a11y.pa11y], site, no_external=False, limits=PATIENT)
    assert {r.detail for r in results.values()} == {
        f"/: the page redirected the browser to {sign_in.url}"
    }


def test_without_playwright_blocking_time_is_used_and_desktop_is_a_setting(serve):
    tools = replace(find_tools(Settings()), playwright=None)
    site = serve({"/": page()})
    result = judge_site(vitals.inp, site, tools, lighthouse_preset="desktop", limits=PATIENT)
    assert "a Total Blocking Time of" in result.detail
    assert "Mobile" not in site.requests[-1].headers["User-Agent"]


def test_axe_sees_past_a_strict_policy_into_frames_and_shadow_roots_on_each_template():
    shadow = '<div id="host"><template shadowrootmode="open"><input></template></div>'
    fading = "<style>main { animation: 600s in } @keyframes in { from { opacity: .1 } }</style>"
    site = {
        "/": page(links_to("/a", "/b", "/c"), fading),
        "/a": Reply(page(shadow), headers={"Content-Security-Policy": "default-src 'none'"}),
        "/b": page('<iframe title="Form" src="/form"></iframe>'),
        "/c": only_for_the_crawl(Reply(page(), 500), "<aside></aside>"),
        "/form": page("<input>"),
    }
    result = judge_site(a11y.axe, site, full=True, limits=PATIENT)
    assert result.codes == [("FAIL", "violation", "label")]
    places = [at.where for at in result.findings[0].locations]
    assert places == ["/a #host >> input", "/b iframe >> input", "/form input"]
    assert result.status == "ERROR"
    assert result.detail.startswith("/c: the page returned 500 to the browser")
