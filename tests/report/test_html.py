"""The HTML report, used from file:// in real Chromium."""

import csv
import io

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import PageSummary
from pytest_healthcheck.core.finding import Detail
from pytest_healthcheck.report import formats, html_data
from tests.support.files import write_tree
from tests.support.projects import FAILS, HARNESS, WARNS, fleet
from tests.support.reports import found, report, result
from tests.support.viewer import chromium, open_in

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
VIEWS = ("overview", "findings", "pages", "checks", "recommendations")
PIXEL = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
PATHS = [f"/library/{n:03}.html" for n in range(530)]
ELEMENT = f"{PATHS[400]} main > p"
CONTRAST = Detail("p.note", "<p class=note>Hi</p>", PIXEL, (("Text", "#999999"), ("Ratio", "2.8")))


def documentation():
    """A large site, where page 400 has four faults, each at the end of a long list."""
    audited = report(
        result("seo.description", "FAIL", *(found(path, impact="advice") for path in PATHS)),
        result("seo.title", "WARN", *(found(path) for path in PATHS[:401])),
        result("links.internal", "WARN", found("/gone", at=PATHS[384:401], impact="broken")),
        result(
            "a11y.axe",
            "WARN",
            found("=contrast", at=ELEMENT, details=(CONTRAST,), fix="See https://a.example/x."),
        ),
        result("links.external", "PASS", listed=("https://far.example/ was not verified",)),
        facts={"url": "https://docs.example/"},
    )
    pages = [PageSummary(path, f"Page {n}", 400 + 100 * n) for n, path in enumerate(PATHS)]
    pages.append(PageSummary("/clean.html", "Clean", 300))
    return replace(audited, targets=(replace(audited.targets[0], pages=tuple(pages)),))


def five_sites():
    advice = [found("/", status="FAIL", code=f"c{n}", impact="advice") for n in range(8)]
    links = [found(f"/{n}", at="/", impact="broken") for n in range(9)]
    return report(
        *(result("seo.social", "FAIL", *advice, target=name) for name in ("one", "two", "three")),
        result("links.internal", "FAIL", *links, target="worst"),
        result("site.reachable", "FAIL", found("/", "returns 503", impact="broken"), target="down"),
        result("seo.social", "SKIP", gap="blocked", target="down"),
    )


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(audited, fragment="", **options):
        path = tmp_path / "report.html"
        path.write_text(formats.render("html", audited), "utf-8")
        return open_in(browser, path, fragment, **options)

    return show


def go(page, view):
    page.click(f"nav a[href^='#{view}']")


def texts(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def is_on_first_screen(locator):
    return locator.evaluate("e => e.getBoundingClientRect().bottom <= innerHeight")


def test_a_search_finds_every_fault_of_a_page_and_shows_each_match(show):
    with show(documentation()) as page:
        for query in (PATHS[400], f"https://docs.example{PATHS[400]}", "LIBRARY/400"):
            page.fill("#search", query)
            assert len(texts(page, ".cause")) == len(texts(page, ".cause mark")) == 4
        go(page, "checks")
        assert len(texts(page, ".check")) == 4
        go(page, "findings")
        for query, causes in (("400.html title", 1), ("far.example", 1), ("#999999", 1), ("(", 0)):
            page.fill("#search", query)
            assert len(texts(page, ".cause")) == causes
        page.fill("#search", "clean")
        assert page.inner_text(".empty:visible") == "No finding matches. See 1 matching page"


def test_no_list_is_cut(show):
    with show(documentation()) as page:
        page.click("#broken .line a")
        page.click(".where .show-more")
        assert len(texts(page, ".places li")) == 17
        go(page, "findings")
        page.click("#section-advice")
        page.click(".cause > .show-more")
        assert page.locator(".rows > li").count() == 530


def test_a_search_of_a_report_that_was_cut_says_so(show, monkeypatch):
    monkeypatch.setattr(html_data, "MAX_PLACES", 100)
    with show(documentation()) as page:
        page.fill("#search", PATHS[500])
        assert "849 least harmful findings had to be left out" in page.inner_text(".empty:visible")
        page.fill("#search", "/gone")
        assert len(texts(page, ".cause")) == 1


def test_the_table_of_pages_sorts_and_leads_to_a_pages_findings(show):
    with show(documentation(), "#pages") as page:
        assert page.inner_text("#pages h2").endswith("531")
        page.click("#sort-size")
        assert texts(page, "tbody tr:first-child :is(a, .size)") == [PATHS[-1], "53 kB"]
        page.keyboard.press("Enter")
        assert texts(page, "tbody tr:first-child :is(a, .size)") == ["/clean.html", "300 B"]
        assert len(downloaded(page, "#pages .csv")) == 1 + 531
        page.click("#sort-risk")
        page.click("tbody a")
        assert page.inner_text(".scope code") == PATHS[400]
        assert len(texts(page, ".cause")) == 4
        assert page.get_attribute("text=Open the page", "href").endswith(f"example{PATHS[400]}")


def test_any_list_downloads_as_the_same_csv_that_the_option_writes(show):
    audited = documentation()
    header, *written = csv.reader(io.StringIO(formats.render("csv", audited)))
    with show(audited, "#findings") as page:
        *findings, listed = downloaded(page, ".filters .csv")
        assert (findings, listed[4]) == ([header, *written], "LISTED")
        assert len(downloaded(page, "[data-tone=broken] .csv")) == 1 + 17
        page.fill("#search", PATHS[400])
        assert downloaded(page, ".filters .csv")[1:] == [r for r in written if PATHS[400] in r[7]]
        assert "'=contrast" in [row[6] for row in written]


def test_a_browser_finding_has_its_picture_markup_colours_and_a_link_to_help(show):
    with show(documentation(), "#findings?check=a11y.axe") as page:
        assert page.eval_on_selector(".detail img", "image => image.naturalWidth") == 1
        assert page.inner_text(".detail pre") == CONTRAST.markup
        colour = page.eval_on_selector(".swatch", "e => getComputedStyle(e).backgroundColor")
        assert colour == "rgb(153, 153, 153)"
        assert page.get_attribute("#findings .fix a", "href") == "https://a.example/x"


def test_only_an_embedded_image_is_a_picture():
    remote = found("/", details=(Detail(picture="https://tracker.example/pixel.png"),))
    assert "tracker.example" not in formats.render("html", report(result("a.b", "WARN", remote)))


@pytest.mark.parametrize("options", [{}, PHONE, {"java_script_enabled": False}])
def test_the_first_screen_has_the_verdict_and_the_worst_of_five_sites(show, options):
    with show(five_sites(), **options) as page:
        assert page.inner_text("#gate").split("\n") == ["FAIL", "10 things are broken"]
        assert texts(page, "#broken .source b") == ["down", "worst"]
        assert "returns 503" in page.inner_text("#broken")
        assert texts(page, ".ranking a")[:2] == ["down", "worst"]
        assert is_on_first_screen(page.locator("#broken .source").last)
        assert options is PHONE or is_on_first_screen(page.locator(".ranking a").last)


def test_without_scripts_all_that_is_broken_can_be_unfolded_and_no_control_is_dead(show):
    with show(five_sites(), java_script_enabled=False) as page:
        page.click("#broken summary")
        assert len(texts(page, "#broken code")) == 10
        assert texts(page, ":is(button, input, nav)") == []


def test_unchecked_known_and_ignored_agents_look_neither_failed_nor_healthy(show):
    states = {
        "failed": {"status": "FAIL"},
        "not checked": {"status": "ERROR", "gap": "not-run"},
        "known": {"status": "PASS", "findings": (found("x", baselined=True),)},
        "ignored": {"status": "PASS", "ignored": 1},
        "healthy": {"status": "PASS"},
    }
    agents = [
        result("agent.accessible", suite="fleet", target=f"agent {n}", **fields)
        for n, fields in enumerate(states.values())
    ]
    with show(report(*reversed(agents)), **PHONE) as page:
        assert texts(page, ".tiles a") == [f"agent {n}\n{s}" for n, s in enumerate(states)]
        assert "Healthy: 1, Warnings: 0, Failed: 1, Not checked: 1" in page.inner_text(".totals")
        tints = "tiles => tiles.map(tile => getComputedStyle(tile).backgroundColor)"
        failed, *others, healthy = page.eval_on_selector_all(".tiles a", tints)
        assert not {failed, healthy} & set(others)


def test_a_strict_run_that_warns_is_red(show):
    with show(report(result("seo.title", "WARN", found("/")), strict=True)) as page:
        assert page.inner_text("#gate").split("\n") == ["FAIL", "1 check warned in a strict run"]


@pytest.mark.parametrize("options", [{}, PHONE])
def test_the_toolbar_covers_neither_a_jumps_target_nor_the_focused_row(show, options):
    checks = [result(f"g{n // 10}.c{n}", "WARN", found("/")) for n in range(60)]
    clearance = "e => e.getBoundingClientRect().top - toolbar.getBoundingClientRect().bottom"
    with show(report(*checks), **options) as page:
        page.evaluate("window.toolbar = document.querySelector('.toolbar')")
        page.click(".card >> nth=3")
        assert 0 <= page.eval_on_selector("#group-0-4", clearance) < 50
        for _ in range(5):
            page.keyboard.press("Shift+Tab")
            assert page.eval_on_selector("summary:focus", clearance) >= 0


def test_a_real_run_of_all_suites_is_accessible_and_back_needs_one_press(browser, audit, serve):
    from axe_playwright_python.sync_playwright import Axe

    site = serve({"/": '<title>Home</title><a href="/known">a</a><a href="/fixed">b</a>'})
    write_tree(audit.folder, {**HARNESS, **fleet("alpha", "beta")})
    args = ["--healthcheck=all", f"--healthcheck-url={site.url}", "--healthcheck-no-browser"]
    args += ["--healthcheck-no-external", "--healthcheck-baseline=known.json"]
    audit(*args, "--healthcheck-baseline-update")
    site.routes["/"] = '<title>Home</title><a href="/known">a</a><a href="/new">b</a>'
    write_tree(audit.folder, {**WARNS, **FAILS, "agents/beta/.aget/version.json": "[]"})
    assert "mine.html" in audit(*args, "--html=mine.html").output
    with open_in(browser, audit.folder / "mine.html", **PHONE) as page:
        page.click("text=1 fixed")
        assert texts(page, ".rows code") == ["/fixed"]
        page.click("#section-known")
        assert "/known" in texts(page, ".rows code")
        page.go_back()
        assert page.is_visible("#gate")
        page.go_back()
        assert page.url == "about:blank"
        page.go_forward()

        for view in VIEWS:
            go(page, view)
            page.evaluate("document.querySelectorAll('.view details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            for _ in ("light", "dark"):
                rules = Axe().run(page, context="#healthcheck").response["violations"]
                assert [(view, rule["id"], rule["nodes"][0]["html"]) for rule in rules] == []
                page.click("#theme")
        go(page, "pages")
        assert "Home" in page.inner_text("#pages tbody")
        go(page, "checks")
        page.click("#pytest > summary")
        assert "test_structure[S3]" in page.inner_text("#results-table")


def test_a_failed_test_of_the_project_turns_the_page_red(browser, audit):
    write_tree(audit.folder, {**HARNESS, "test_own.py": "def test_own(): assert False"})
    run = audit("--healthcheck=harness", ".", "--healthcheck-html=r.html")
    assert (run.exit, run.gate) == (1, "PASS")
    with open_in(browser, audit.folder / "r.html") as page:
        assert page.inner_text(".verdict") == "FAIL"
        assert "1 of the project's own tests failed" in page.inner_text(".gate")
