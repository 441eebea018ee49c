import pytest

from tests.support.files import write_tree
from tests.support.projects import FAILS, HARNESS, WARNS, fleet
from tests.support.viewer import open_report


@pytest.fixture
def dashboard(audit, serve):
    """A report of all three suites, asked for through pytest-html's own option."""
    site = serve({"/": '<title>Home</title><a href="/known">a</a><a href="/fixed">b</a>'})
    write_tree(audit.folder, {**HARNESS, **fleet("alpha", "beta")})
    args = ["--healthcheck=all", f"--healthcheck-url={site.url}", "--healthcheck-no-browser"]
    args += ["--healthcheck-no-external", "--healthcheck-baseline=known.json"]
    audit(*args, "--healthcheck-baseline-update")
    site.routes["/"] = '<title>Home</title><a href="/known">a</a><a href="/new">b</a>'
    write_tree(audit.folder, {**WARNS, **FAILS, "agents/beta/.aget/version.json": "[]"})
    run = audit(*args, "--html=mine.html")
    assert "Reports: " in run.output
    assert "mine.html" in run.output
    return audit.folder / "mine.html"


def test_the_controls_work_by_mouse_and_keyboard(dashboard):
    with open_report(dashboard) as page:
        assert page.inner_text("#gate").startswith("FAIL")
        assert "/fixed" in page.inner_text("[aria-labelledby=fixed]")
        visible = page.locator(".check:visible")
        everything = visible.count()

        page.press("[data-show=PASS]", "Enter")
        assert 0 < visible.count() < everything
        page.fill("#search", "/new")
        assert visible.count() == 1
        visible.locator("> summary").press("Enter")
        assert visible.locator(".findings:visible code").all_inner_texts() == ["/new"]
        visible.locator(".known > summary").click()
        assert visible.locator(".findings:visible code").all_inner_texts() == ["/new", "/known"]
        page.fill("#search", "no such text")
        assert page.inner_text("#no-match") == "No check matches."

        page.click(".grid a")
        assert visible.count() == everything
        assert "version.json" in page.inner_text(".check:target .body")

        page.click("#expand")
        assert page.locator(".check[open]").count() == everything
        background = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(background)
        page.click("#theme")
        assert page.evaluate(background) != light

        page.click("#pytest > summary")
        assert "test_structure[S3]" in page.inner_text("#results-table")


def test_it_is_accessible_in_both_themes_and_fits_a_phone(dashboard):
    with open_report(dashboard, viewport={"width": 360, "height": 740}) as page:
        from axe_playwright_python.sync_playwright import Axe

        page.evaluate(
            "document.querySelectorAll('#healthcheck details').forEach(d => d.open = true)"
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.eval_on_selector(".scroll:has(.agents)", "e => e.scrollWidth <= e.clientWidth")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page, context="#healthcheck").response["violations"]
            assert [(rule["id"], rule["nodes"][0]["html"]) for rule in found] == []
