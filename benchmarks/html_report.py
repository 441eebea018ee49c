"""Times the HTML report of a large site in Chromium: ``python -m benchmarks.html_report [PAGES]``.

It needs the tools of ``make tools``. Each page has five faults of its own, and seven shared ones.
"""

import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from pytest_healthcheck.core.evidence import PageSummary
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.report import formats
from tests.support.reports import found, report, result
from tests.support.viewer import chromium


def large_site(size: int) -> Report:
    paths = [f"/section-{n % 50}/an-article-with-a-long-name-{n}/" for n in range(size)]
    own = (
        result(f"seo.c{n}", "WARN", *(found(p, f"has fault {n} at {p}") for p in paths))
        for n in range(5)
    )
    shared = (found(f"/gone-{n}", at=paths, impact="broken") for n in range(7))
    audited = report(*own, result("links.internal", "FAIL", *shared))
    pages = tuple(PageSummary(path, f"The title of {path}", 30_000) for path in paths)
    return replace(audited, targets=(replace(audited.targets[0], pages=pages),))


def main(size: int) -> None:
    audited = large_site(size)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file, start = Path(folder, "report.html"), time.process_time()
        file.write_text(formats.render("html", audited), "utf-8")
        seconds = time.process_time() - start
        print(
            f"{size:,} pages: {file.stat().st_size / 1e6:.1f} MB, written in {seconds:.1f} s of CPU"
        )
        page = browser.new_context(offline=True).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def cpu() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return float(next(m["value"] for m in metrics if m["name"] == "ProcessTime"))

        for name, step in {
            "open": lambda: page.goto(file.as_uri()),
            "list the findings": lambda: page.click("nav a[href^='#findings']"),
            "list the pages": lambda: page.click("nav a[href^='#pages']"),
            "back to the findings": lambda: page.click("nav a[href^='#findings']"),
            "search": lambda: page.fill("#search", "name-1234/"),
        }.items():
            before, start = cpu(), time.perf_counter()
            step()
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            seconds = time.perf_counter() - start
            print(f"{name}: {seconds:.2f} s, with {cpu() - before:.2f} s of the renderer's CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
