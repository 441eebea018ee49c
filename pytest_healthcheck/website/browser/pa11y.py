"""Runs pa11y against WCAG 2 AA."""

import json
from pathlib import Path
from typing import Any

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import Progress
from pytest_healthcheck.core.finding import Detail
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.website.browser.chromium import command_line, new_profile
from pytest_healthcheck.website.browser.gateway import Gateway
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.processes import Program, output_of
from pytest_healthcheck.website.browser.sample import Sample, SampledPage
from pytest_healthcheck.website.browser.tools import Tools
from pytest_healthcheck.website.browser.violations import MAX_EXAMPLES, Violation, shortened

_PAGE_RUNNER = Path(__file__).with_name("pa11y_page.cjs")


class Pa11y(PageResults[tuple[Violation, ...]], frozen=True):
    pass


def run_pa11y(
    tools: Tools, sample: Sample, gateway: Gateway, settings: Settings, progress: Progress
) -> Pa11y:
    pa11y, browser = tools.require_pa11y(), tools.require_chromium()
    gateway.require_cookie_session("pa11y")

    def audit(page: SampledPage) -> tuple[Violation, ...]:
        progress.show(f"pa11y on {page.path}")
        with new_profile() as folder:
            config = folder / "pa11y.json"
            config.write_text(json.dumps(_config(browser, gateway, settings, folder)), "utf-8")
            output = output_of(
                pa11y,
                *("--standard=WCAG2AA", "--reporter=json", f"--config={config}"),
                page.url,
                seconds=settings.limits.pa11y_seconds,
                limit="pa11y-seconds",
                exits=(0, 2),
            )
        violations, final_url, status = read_issues(output)
        gateway.require_own_page(final_url, status)
        return violations

    return Pa11y.collect(sample, gateway, audit)


def _config(browser: Program, gateway: Gateway, settings: Settings, folder: Path) -> dict[str, Any]:
    executable, *arguments = command_line(browser, folder, gateway, settings)
    return {
        "runners": ["htmlcs", str(_PAGE_RUNNER)],
        "hideElements": "[data-healthcheck-hidden]",
        # Longer than our own time-out: it matters only if this process is killed.
        "timeout": round(2 * settings.limits.pa11y_seconds * 1000),
        **({"userAgent": gateway.user_agent} if gateway.user_agent else {}),
        "chromeLaunchConfig": {
            "executablePath": executable,
            "ignoreDefaultArgs": True,
            "args": arguments,
            # Over a pipe, Chromium exits as soon as pa11y does.
            "pipe": True,
        },
    }


def _example(issue: dict[str, Any]) -> Detail:
    markup = shortened(str(issue.get("context") or ""))
    return Detail(str(issue["selector"]), markup, facts=(("Problem", str(issue["message"])),))


def read_issues(output: str) -> tuple[tuple[Violation, ...], str, int]:
    """Return the errors by rule, then the URL and the status of the page that was audited."""
    try:
        by_rule: dict[str, list[dict[str, Any]]] = {}
        for issue in json.loads(output):
            if issue["type"] == "error":
                by_rule.setdefault(issue["code"], []).append(issue)
        page = by_rule.pop("page")[0]["runnerExtras"]
        violations = tuple(
            Violation(
                str(rule),
                str(issues[0]["message"]),
                tuple(str(issue["selector"]) for issue in issues),
                examples=tuple(map(_example, issues[:MAX_EXAMPLES])),
            )
            for rule, issues in by_rule.items()
        )
        return violations, str(page["url"]), int(page["status"])
    except (ValueError, LookupError, TypeError) as error:
        raise CheckError(f"pa11y's output is not a JSON report ({error!r:.100})") from error
