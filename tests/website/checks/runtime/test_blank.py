import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.processes import Program
from pytest_healthcheck.website.browser.tools import find_tools
from pytest_healthcheck.website.checks.runtime import blank
from tests.support.browser import need_browser
from tests.support.site import judge_site, links_to, sitemap_of
from tests.website.browser.pages import PATIENT
from tests.website.checks.runtime.sites import page

MENU = f"<nav>{links_to('/', '/about')}</nav>"
SCRIPT = "<script>void 0</script>"


def about(html):
    return judge_site(blank, {"/": page(around=MENU), "/about": html}, no_browser=True)


@pytest.mark.parametrize(
    "html",
    [
        page("<button hidden>Back to top</button>", around=MENU),
        page('<button class="!hidden"><span></span><svg></svg></button>', SCRIPT, around=MENU),
        page("<div> <p></p> </div><!-- text -->", around=MENU),
        page("<style>p {}</style>", '<script type="application/ld+json">{}</script>'),
        "<!doctype html><title>About</title>",
    ],
)
def test_a_linked_page_with_no_content_fails(html):
    result = about(html)
    assert result.codes == [("FAIL", "blank", "/about")]
    assert [at.where for at in result.findings[0].locations] == ["/"]


@pytest.mark.parametrize(
    "html",
    [
        *map(page, ("Hi", '<img src="a.png">', "<form></form>", "<button>Play</button>")),
        page('<div style="background: url(a.png)"></div>'),
        page("<section hidden>A closed tab</section>"),
        page("", around="<main>Hi</main>"),
        f"<title>Index</title>{MENU}",
        '<meta http-equiv="refresh" content="0; url=/">',
        '<frameset><frame src="/"></frameset>',
    ],
)
def test_any_text_media_or_form_is_content(html):
    assert about(html).status == "PASS"


def test_a_heading_outside_the_main_content_makes_it_a_risk():
    assert about(page("", around="<h1>Soon</h1>")).impacts == [("risk", "blank", "/about")]


def test_a_page_that_nothing_links_to_is_not_judged(serve):
    site = serve({"/": page(), "/tags": page("")})
    site.routes["/sitemap.xml"] = sitemap_of(site.url, "/tags")
    assert judge_site(blank, site, no_browser=True).status == "PASS"


def test_without_a_browser_a_page_that_a_script_may_fill_is_listed():
    result = about(page('<div id="map"></div>', SCRIPT, around=MENU))
    assert (result.status, result.partial) == ("PASS", True)
    assert result.listed[0].startswith("/about is empty unless")


def test_the_browser_shows_whether_a_script_fills_the_page():
    need_browser()
    fill = "<script>setTimeout(() => app.attachShadow({mode: 'open'}).append('Hi'), 700)</script>"
    scripts = {"/filled": fill, "/empty": SCRIPT, "/embed": '<script src="//maps.test/"></script>'}
    site = {path: page(f'<div id="app"></div>{tag}', around=MENU) for path, tag in scripts.items()}
    result = judge_site(blank, {"/": page(links_to(*site)), **site}, limits=PATIENT)
    assert result.codes == [("FAIL", "blank", "/empty")]
    assert [each.split()[0] for each in result.listed] == ["/embed"]


@pytest.mark.parametrize(
    ("html", "status"),
    [(page("Hi", SCRIPT), "PASS"), (page(""), "FAIL"), (page("", SCRIPT), "ERROR")],
)
def test_chromium_starts_only_for_a_page_that_a_script_may_fill(html, status):
    need_browser()
    crashing = replace(find_tools(Settings()), chromium=Program("Chromium", ("false",)))
    assert judge_site(blank, {"/": page(around=MENU), "/about": html}, crashing).status == status
