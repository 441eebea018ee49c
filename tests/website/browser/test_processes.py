"""Time-outs, interruptions and the lock: whatever happens, nothing is left running."""

import asyncio
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import Progress
from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.website.browser.lock import measurement_lock
from pytest_healthcheck.website.browser.processes import Program, output_of, run_to_completion
from pytest_healthcheck.website.browser.session import Browser
from pytest_healthcheck.website.checks import a11y, vitals
from tests.support.site import gathered, judge_site
from tests.website.browser.pages import PATIENT, page

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

FROZEN = page("<script>for (;;);</script>")


@pytest.fixture
def children(monkeypatch):
    """Give the test its own temporary folder, and list the command lines that name it."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)

        def running():
            found = []
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    command = (process / "cmdline").read_bytes()
                    if folder.encode() in command + (process / "environ").read_bytes():
                        found.append(command)
            return found

        yield running
        deadline = time.monotonic() + 60
        while running() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert running() == []


def left_on_disk():
    return [name for name in os.listdir(tempfile.gettempdir()) if not name.endswith(".lock")]


def test_a_program_that_ignores_signals_is_ended_with_its_children(children):
    stubborn = Program("tool", ("/bin/sh", "-c", "trap '' INT TERM; sleep 600 & sleep 600"))
    with pytest.raises(CheckError, match=r"tool did not finish in 0.3 s \(limits.some-seconds\)"):
        output_of(stubborn, seconds=0.3, limit="some-seconds")
    assert left_on_disk() == []


def test_a_program_that_lingers_is_ended_once_its_output_is_complete(children):
    script = "printf part; sleep 0.3; printf ' and end'; sleep 600"
    with run_to_completion(
        Program("tool", ("/bin/sh", "-c", script)),
        seconds=240,
        limit="",
        exits=(0,),
        is_complete=lambda output: output.endswith("end"),
    ) as child:
        assert child.output() == "part and end"
    assert left_on_disk() == []


def test_a_batch_file_is_not_given_what_it_would_run():
    with pytest.raises(CheckError, match="batch file"):
        output_of(Program("tool", ("pa11y.CMD",)), "http://127.0.0.1/?a&b", seconds=1, limit="")


@pytest.mark.parametrize(
    ("check", "limit"), [(vitals.lcp, "lighthouse"), (a11y.pa11y, "pa11y")], ids=["lh", "pa11y"]
)
def test_a_frozen_page_is_an_error_that_names_the_limit(npm_tools, children, check, limit):
    result = judge_site(check, {"/": FROZEN}, limits=replace(PATIENT, **{f"{limit}_seconds": 4}))
    assert result.status == "ERROR"
    assert f"(limits.{limit}-seconds)" in result.detail
    assert left_on_disk() == []


def test_the_browser_outlives_a_frozen_page_and_leaves_this_thread_alone(browser, children):
    threads = set(threading.enumerate())
    with gathered(Browser, {"/": page(), "/frozen": FROZEN}, limits=PATIENT) as shared:
        url = shared.gateway.address.url
        with pytest.raises(CheckError, match=r"limits\.browser-seconds"):
            structs.replace(shared, seconds=2).visit(lambda visit: visit.open(f"{url}frozen"))
        assert shared.visit(lambda visit: visit.page.evaluate("6 * 7")) == 42
        assert asyncio.run(asyncio.sleep(0, "a loop of its own")) == "a loop of its own"
    assert not {"playwright", "gateway"} & {t.name for t in set(threading.enumerate()) - threads}
    assert left_on_disk() == []


@pytest.mark.parametrize(
    ("selected", "ending"),
    [
        ("lcp", "SIGINT"),
        ("axe", "SIGINT"),
        ("pa11y", "SIGINT"),
        ("axe or pa11y or reject", "SIGINT"),
        ("axe", "SIGKILL"),
    ],
)
def test_an_interrupted_run_leaves_no_process_and_no_command_line_holds_the_secret(
    browser, npm_tools, audit, children, serve, selected, ending
):
    loading = threading.Event()

    def hold(request):
        if request.headers["Sec-Fetch-Dest"]:
            loading.set()
            site.stopping.wait()
        return page()

    site = serve({"/": hold})
    (audit.folder / "healthcheck.toml").write_text(
        f'[[sites]]\nurl = "{site.url}"\nheaders = {{ X-Key = "open-sesame-123" }}\n'
    )
    process = audit.start("--healthcheck=website", "--healthcheck-no-external", "-k", selected)
    try:
        assert loading.wait(240)
        assert any(b"--headless" in command for command in children())
        assert not any(b"sesame" in command for command in children())
    finally:
        process.send_signal(signal.Signals[ending])
        run = audit.finish(process)
    assert run.gate == "INCOMPLETE"


def test_measurements_wait_for_each_other_but_not_for_ever(children):
    brief = Limits(lock_seconds=0.1)
    with (
        measurement_lock(brief, Progress()),
        pytest.raises(CheckError, match=r"limits\.lock-seconds"),
    ):
        measurement_lock(brief, Progress()).__enter__()
    with measurement_lock(brief, Progress()):
        assert len(os.listdir(tempfile.gettempdir())) == 1
