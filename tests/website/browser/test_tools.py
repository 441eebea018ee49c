"""Finding the tools, and what a missing or broken one does to its checks."""

import json
import os
import sys

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.website.browser.chromium import flags
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.tools import Tools, find_tools
from pytest_healthcheck.website.checks import a11y, vitals
from tests.support.files import write_tree
from tests.support.site import gathered, judge_site, judge_site_all
from tests.website.browser.pages import page

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fakes programs with shell scripts")

CHECKS = [vitals.score, vitals.inp, a11y.axe, a11y.pa11y, a11y.lighthouse]
SITE = {"/": page()}
NOTHING = Tools(None, None, None, None, None)
CHROMIUM = "echo Chromium 150.0.1.2 built on Linux"


def versions():
    return find_tools(Settings()).report_facts().tools


def test_no_browser_skips_every_check_and_looks_for_no_tool(only_programs, tmp_path):
    only_programs("chromium", f"touch {tmp_path}/started")
    results = judge_site_all(CHECKS, SITE, no_browser=True).values()
    assert {(r.status, r.install) for r in results} == {("SKIP", "")}
    assert all("--healthcheck-no-browser" in result.detail for result in results)
    assert not (tmp_path / "started").exists()


def test_each_missing_tool_is_a_skip_with_its_install_command():
    results = judge_site_all(CHECKS, SITE, replace(NOTHING, node=(20, 20, 2)))
    playwright = (
        "python -m pip install playwright axe-playwright-python"
        " && python -m playwright install --with-deps chromium"
    )
    assert {result.status for result in results.values()} == {"SKIP"}
    assert {id: result.install for id, result in results.items()} == {
        "performance.score": "npm install --global lighthouse@12.8.2",
        "performance.inp": playwright,
        "a11y.axe": playwright,
        "a11y.pa11y": "npm install --global pa11y@9.1.1",
        "a11y.lighthouse": "npm install --global lighthouse@12.8.2",
    }


@pytest.mark.parametrize(
    ("node", "lighthouse", "pa11y"),
    [
        ("v18.20.4", "12.8.2", "8"),
        ("v22.18.0", "12.8.2", "9.1.1"),
        ("v22.19.0", "13", "9.1.1"),
        ("v24.1.0", "13", "10"),
    ],
)
def test_the_install_command_fits_the_installed_node(only_programs, node, lighthouse, pa11y):
    only_programs("node", f"echo {node}")
    only_programs("chromium", CHROMIUM)
    results = judge_site_all([vitals.lcp, a11y.pa11y], SITE).values()
    assert [result.install.rpartition("@")[2] for result in results] == [lighthouse, pa11y]


def test_without_node_the_skip_says_so(only_programs):
    assert "needs Node 22.19" in judge_site(vitals.lcp, SITE).detail
    assert [versions()[name] for name in ("chromium", "lighthouse", "pa11y")] == [None] * 3


def test_versions_come_from_the_program_or_its_package(only_programs, tmp_path, monkeypatch):
    only_programs("chromium", CHROMIUM)
    only_programs("node", "exit 1")
    only_programs("pa11y", "echo 9.0.1")
    manifest = {"name": "lighthouse", "version": "13.1.0", "bin": {"lighthouse": "cli/index.js"}}
    files = {"lighthouse/package.json": json.dumps(manifest), ".bin/lighthouse": ""}
    (write_tree(tmp_path / "node_modules", files) / ".bin/lighthouse").chmod(0o755)
    monkeypatch.chdir(tmp_path / "bin")
    found = versions()
    assert (found["chromium"], found["lighthouse"], found["pa11y"]) == (
        "150.0.1.2",
        "13.1.0",
        "9.0.1",
    )


def test_a_tool_in_the_audited_tree_is_not_run(only_programs, tmp_path):
    root = write_tree(tmp_path / "target", {"node_modules/.bin/pa11y": "#!/bin/sh\necho 9.0.0"})
    (root / "node_modules/.bin/pa11y").chmod(0o755)
    assert find_tools(Settings(root=root, start=root)).pa11y is None


def test_a_broken_chromium_is_skipped_for_one_that_runs(only_programs):
    only_programs("chromium", "echo Install the snap >&2; exit 1")
    assert versions()["chromium"] == "broken"
    only_programs("chrome", CHROMIUM)
    assert versions()["chromium"] == "150.0.1.2"


def test_chrome_path_wins_and_a_wrong_one_is_an_error(only_programs, monkeypatch):
    only_programs("chromium", CHROMIUM)
    only_programs("pa11y", "echo 9.0.1")
    monkeypatch.setenv("CHROME_PATH", str(only_programs("mine", "echo Chrome 151.0")))
    assert versions()["chromium"] == "151.0"
    monkeypatch.setenv("CHROME_PATH", "/no/such/chrome")
    result = judge_site(a11y.pa11y, SITE)
    assert result.status == "ERROR"
    assert "CHROME_PATH is /no/such/chrome" in result.detail


def faking(name, script):
    return name, f'[ "$1" = --version ] && echo 9.0.0 && exit\n{script}'


def test_a_tool_that_crashes_is_an_error_with_its_cause(only_programs):
    only_programs("chromium", CHROMIUM)
    only_programs(*faking("pa11y", r"printf 'x.js:1\nSyntaxError: old Node\n  at f\n' >&2; exit 1"))
    result = judge_site(a11y.pa11y, SITE)
    assert result.status == "ERROR"
    assert result.detail == "/: pa11y exited with code 1: SyntaxError: old Node"


def test_a_tool_that_prints_nothing_does_not_pass(only_programs):
    only_programs("chromium", CHROMIUM)
    only_programs(*faking("pa11y", "exit 0"))
    assert judge_site(a11y.pa11y, SITE).status == "ERROR"


def test_a_chromium_without_a_sandbox_says_what_to_set(only_programs):
    only_programs(*faking("chromium", "echo '[FATAL:zygote] No usable sandbox!' >&2; exit 5"))
    only_programs("lighthouse", "echo 12.0.0")
    result = judge_site(vitals.lcp, SITE)
    assert result.status == "ERROR"
    assert "No usable sandbox" in result.detail
    assert "browser-sandbox = false" in result.detail


def test_a_chromium_that_never_comes_up_is_an_error_that_names_the_limit(only_programs):
    only_programs(*faking("chromium", "sleep 600"))
    only_programs("lighthouse", "echo 12.0.0")
    result = judge_site(
        vitals.lcp, SITE, find_tools(Settings()), limits=Limits(browser_seconds=0.2)
    )
    assert result.status == "ERROR"
    assert "limits.browser-seconds" in result.detail


@pytest.mark.parametrize(
    ("user", "wanted", "sandboxed"), [(0, True, False), (1000, True, True), (1000, False, False)]
)
def test_the_sandbox_is_off_only_for_root_or_on_request(monkeypatch, user, wanted, sandboxed):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with gathered(Gateway, SITE) as gateway:
        assert ("--no-sandbox" not in flags(gateway, Settings(browser_sandbox=wanted))) is sandboxed
